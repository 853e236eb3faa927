"""The commands that help with files of one's own: `check` and `init`."""

from __future__ import annotations

from typing import Annotated

import typer

from hwm.cli.options import (
    BindingOption,
    DomainArgument,
    JsonOption,
    ProblemArgument,
    SceneOption,
    load,
    with_settings,
)
from hwm.cli.output import print_json, say, tell, warn
from hwm.lab.settings import Settings


@with_settings(only=("seed", "robot"))
def check(
    settings: Settings,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the files, and that their scene can be laid out."""
    from hwm.lab.episode import open_arena
    from hwm.world.layout.goal import check_goal

    task = load(domain, problem, binding, scene)
    with open_arena(task, settings) as (layout, _, _):
        for warning in layout.warnings:
            warn(warning)
        check_goal(task, layout)
    files = {kind: str(file) for kind, file in task.files.items()}
    if as_json:
        print_json(
            {"valid": True, "errors": [], "warnings": [*task.warnings, *layout.warnings], "files": files}
        )
        return
    for kind, file in files.items():
        say(f"{kind:<8} {file}")
    bodies = layout.scene.bodies
    say(f"{'bodies':<8} " + ", ".join(f"{n} ({b.shape.kind})" for n, b in bodies.items() if n != "table"))
    say(f"The files are sound, and the scene of seed {settings.seed} can be laid out.", "bold green")


def init(
    domain: Annotated[str, typer.Argument(metavar="DOMAIN", help="A PDDL domain file.")],
    problem: ProblemArgument = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented starter binding and scene. Never overwrites."""
    from hwm.world.files.starter import write_starters

    written = write_starters(domain, problem)
    if as_json:
        print_json({"written": [str(file) for file in written]})
    for file in [] if as_json else written:
        say(f"Wrote {file}")
    if written:
        tell(f"Edit what you need to, then run `hwm check {domain} {problem or 'PROBLEM'}`.")
    else:
        tell("The starter files exist already, and were left as they are.")
