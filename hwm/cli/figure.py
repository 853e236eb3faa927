"""The `figure` command."""

from __future__ import annotations

import re
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

from hwm.cli.options import JsonOption
from hwm.cli.output import print_json, say, tell
from hwm.cli.replay import replayed
from hwm.errors import InputError
from hwm.files.storage import check_writable

_Number = TypeVar("_Number")


def figure(
    folder: Annotated[Path, Argument(metavar="RUN_DIR", help="A folder that `hwm run` wrote.")],
    out: Annotated[Path, Option("--out", metavar="F.png|F.pdf|F.mp4")],
    steps: Annotated[
        str | None, Option("--steps", metavar="0,2,4", help="0 is the start. [default: six, evenly spread]")
    ] = None,
    camera: Annotated[
        str | None, Option("--camera", metavar="NAME|AZ,EL|X,Y,Z,X,Y,Z", help="[default: one that shows all]")
    ] = None,
    size: Annotated[str, Option("--size", metavar="WxH", help="Of each picture, in pixels.")] = "640x480",
    shadows: Annotated[bool, Option("--shadows/--no-shadows")] = True,
    as_json: JsonOption = False,
) -> None:
    """Draw chosen steps of a run for a paper or a talk, with nothing written on them."""
    from hwm.records.pictures.figure import Run, draw_figure

    if out.exists():
        raise InputError("This exists already.", file=out, hint="Choose another --out.")
    chosen, sides = steps and _numbers("--steps", steps, int), _numbers("--size", size, int)
    view = _numbers("--camera", camera, float) if camera and "," in camera else camera
    check_writable(out.parent)
    again = replayed(folder)
    tell("Drawing...")
    draw_figure(
        Run(again.scene, again.recorded, again.result["steps"], again.studio),
        out,
        chosen or None,
        view,
        sides,
        shadows,
    )
    if as_json:
        print_json({"out": str(out)})
    else:
        say(f"Figure: {out}")


def _numbers(option: str, text: str, kind: Callable[[str], _Number]) -> list[_Number]:
    try:
        return [kind(word) for word in re.split("[,xX]", text)]
    except ValueError:
        raise InputError(
            f"{option} cannot be {text!r}.", hint="Give numbers with commas between them."
        ) from None
