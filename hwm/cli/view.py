"""The `view` command."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Exit, Option

from hwm.cli.options import BindingOption, JsonOption, ProblemArgument, SceneOption, load, with_settings
from hwm.cli.output import complain, print_json, say, tell
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.progress import IDLE, phase
from hwm.files.storage import check_writable, write_file

if TYPE_CHECKING:
    from hwm.records.viewer.show import Show


@with_settings(only=("seed", "robot", "shapes", "loops"))
def view(
    settings: Settings,
    subject: Annotated[
        str, Argument(metavar="TASK|RUN_DIR", help="As for `run`, or a folder that it wrote.")
    ],
    problem: ProblemArgument = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    out: Annotated[
        Path | None, Option("--out", metavar="F.html", help="Write one page, and serve nothing.")
    ] = None,
    port: Annotated[
        int, Option("--port", metavar="N", help="To serve on. [default: any free one]", show_default=False)
    ] = 0,
    as_json: JsonOption = False,
) -> None:
    """Show a task's start, or a run, in 3-D. A served task is drawn anew whenever its files are saved."""
    from hwm.records.viewer.page import page_of, require_viser
    from hwm.records.viewer.serving import serve

    require_viser()
    watched: set[Path] = set()

    def make() -> tuple[Show, list[Path]]:
        if Path(subject).is_dir():
            return _of_a_run(Path(subject)), []
        return _of_a_task(settings, subject, problem, binding, scene, watched), sorted(watched)

    def announce(address: str, show: Show) -> None:
        if show.failure and show.trajectory is None:
            complain(show.failure)
        if as_json:
            print_json({"url": address, "verdict": show.verdict})
        else:
            say(f"{show.title}: {show.verdict}, at {address} (Ctrl-C ends it)")

    if out is None:
        try:
            with phase(IDLE):
                serve(make, port, announce)
        except KeyboardInterrupt:
            raise Exit(0) from None
    if out.exists() and not _is_a_page(out):
        raise InputError(
            "This exists already, and is no page of hwm's.", file=out, hint="Choose another --out."
        )
    check_writable(out.parent)
    show = make()[0]
    write_file(out, page_of(show))
    if show.failure and show.trajectory is None:
        complain(show.failure)
    (tell if as_json else say)(f"Page: {out}")
    if as_json:
        print_json({"out": str(out), "verdict": show.verdict})


def _is_a_page(file: Path) -> bool:
    with file.open("rb") as stream:
        return b'<meta name="generator" content="hwm view">' in stream.read(300)


def _of_a_run(folder: Path) -> Show:
    from hwm.cli.replay import recorded_run
    from hwm.records.thoughts import read_thoughts
    from hwm.records.viewer.show import show_of_run

    return show_of_run(*recorded_run(folder), read_thoughts(folder))


def _of_a_task(
    settings: Settings,
    domain: str,
    problem: str | None,
    binding: str | None,
    scene: str | None,
    watched: set[Path],
) -> Show:
    """Adds the task's files to `watched`. A fault in one of them is shown, so that it can be mended."""
    from hwm.records.viewer.show import show_of_refusal, show_of_task
    from hwm.tasks.problem import BINDING_FILE

    given = [Path(name) for name in (domain, problem, binding, scene) if name and Path(name).is_file()]
    watched.update(
        given, (x for file in given for x in (file.with_suffix(".toml"), file.with_name(BINDING_FILE)))
    )
    try:
        task = load(domain, problem, binding, scene)
    except InputError as error:
        if len(given) < len(list(filter(None, (domain, problem, binding, scene)))) and not error.line:
            raise  # A name that is wrong cannot be mended by saving a file.
        return show_of_refusal(Path(problem or domain).stem, error)
    watched.update(
        task.files.values(), (x for looks in task.spec.looks.values() for x in looks.files.values())
    )
    return show_of_task(task, settings)
