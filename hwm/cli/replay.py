"""The `replay` command."""

from __future__ import annotations

import itertools
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from hwm.cli.options import JsonOption
from hwm.cli.output import print_json, say, tell
from hwm.files.storage import check_writable

if TYPE_CHECKING:
    from hwm.records.replay import Replay
    from hwm.records.trajectory import Trajectory
    from hwm.world.scene import Scene


def replay(
    folder: Annotated[Path, Argument(metavar="RUN_DIR", help="A folder that `hwm run` wrote.")],
    video: Annotated[bool, Option("--video", help="Film the replay as replay.mp4.")] = False,
    out: Annotated[
        Path | None, Option("--out", metavar="DIR", help="Where to put the video. [default: RUN_DIR]")
    ] = None,
    gui: Annotated[bool, Option("--gui", help="Watch in PyBullet's window.")] = False,
    as_json: JsonOption = False,
) -> None:
    """Re-simulate a run's commands, and compare the final state."""
    if video and (out or folder.is_dir()):
        check_writable(out or folder)
    again = replayed(folder, gui)
    found = again.comparison()
    if not as_json:
        farthest = f" ({found['farthest_object']})" if found["farthest_object"] else ""
        say(
            f"{'Reproduced' if found['reproduced'] else 'Not reproduced'}: after {found['commands']} commands, "
            f"objects end within {1000 * found['position_error']:.3f} mm of the record{farthest}, "
            f"and joints within {found['joint_error']:.5f} rad.",
            "bold green" if found["reproduced"] else "bold red",
        )
    if not found["reproduced"]:
        versions = again.result.get("versions", {})
        tell(f"It was recorded with hwm {versions.get('hwm')} and pybullet {versions.get('pybullet')}.")
    if video:
        from hwm.records.pictures.video import write_video

        names = itertools.chain(["replay.mp4"], (f"replay-{n}.mp4" for n in itertools.count(2)))
        file = next(path for name in names if not (path := (out or folder) / name).exists())
        tell("Drawing the video...")
        write_video(file, again.scene, again.replayed, again.result, again.studio)
        found["video"] = str(file)
        (tell if as_json else say)(f"Video: {file}")
    if as_json:
        print_json(found)
    raise typer.Exit(0 if found["reproduced"] else 1)


def replayed(folder: Path, gui: bool = False) -> Replay:
    from hwm.bridges.kinder import replay as in_kinder
    from hwm.bridges.libero import replay as in_libero
    from hwm.records.replay import replay as simulate_again

    if in_kinder.is_its_run(folder):
        return in_kinder.replay(folder, gui)
    return in_libero.replay(folder, gui) if in_libero.is_its_run(folder) else simulate_again(folder, gui)


def recorded_run(folder: Path) -> tuple[Scene, dict[str, Any], Trajectory]:
    """A stored run's scene, result and trajectory. Only that of another simulator has to be run again for them."""
    from hwm.bridges.kinder import replay as in_kinder
    from hwm.bridges.libero import replay as in_libero
    from hwm.records.replay import read_run

    if in_kinder.is_its_run(folder) or in_libero.is_its_run(folder):
        again = replayed(folder)
        return again.scene, again.result, again.recorded
    result, recorded, staging = read_run(folder)
    return staging.layout.scene, result, recorded
