"""The commands that help with files of one's own: `check` and `init`."""

from __future__ import annotations

from dataclasses import replace
from itertools import takewhile
from pathlib import Path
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
from hwm.cli.timeout import timed_phase, within_timeout
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.files.storage import write_file


@with_settings(without=("plan", "lookahead", "plan_every", "memory", "min_confidence", "gui"))
@within_timeout
def check(
    settings: Settings,
    domain: DomainArgument,
    problem: ProblemArgument = None,
    plan: Annotated[str | None, typer.Argument(metavar="[PLAN]", help="A plan from any source.")] = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    as_json: JsonOption = False,
) -> None:
    """Check the files, and a plan: its logic, its geometry, and how likely it is to work."""
    if plan is None and problem is not None and _is_whole_task(domain):
        problem, plan = None, problem
    if plan is None:
        _check_files(settings, domain, problem, binding, scene, as_json)
        return
    from hwm.api.checking import check_logic, check_plan, with_fault
    from hwm.symbolic.plan_file import OnlyProse, fault_of, read_plan
    from hwm.tasks.problem import Unbound

    try:
        settings, fault = replace(settings, plan=read_plan(plan)), None
    except OnlyProse as error:
        settings, fault = replace(settings, plan=()), fault_of(error)
    try:
        with timed_phase("reading the task"):
            task = load(domain, problem, binding, scene)
    except Unbound as error:
        found = check_logic(error.task, settings, error.message)
    else:
        found = check_plan(task, settings, lambda event: warn(event) if isinstance(event, str) else None)
    found = with_fault(found, fault)
    if as_json:
        for note in found.notes:
            tell(note)
        print_json(found.to_dict())
    else:
        say(str(found))
    raise typer.Exit(0 if found.valid else 1)


def _is_whole_task(name: str) -> bool:
    from hwm.bridges.kinder.suite import names_kinder_task
    from hwm.bridges.libero.suites import names_libero_task
    from hwm.tasks.catalogue import bundled_problems

    domain, _, title = name.lower().partition("/")
    return (
        names_libero_task(name)
        or names_kinder_task(name)
        or (not Path(name).is_file() and title in bundled_problems().get(domain, ()))
    )


def _check_files(
    settings: Settings,
    domain: str,
    problem: str | None,
    binding: str | None,
    scene: str | None,
    as_json: bool,
) -> None:
    from hwm.episode.episode import open_arena
    from hwm.tasks.layout.generate import RefusedStart
    from hwm.tasks.layout.goal import check_goal

    with timed_phase("reading the task"):
        task = load(domain, problem, binding, scene)
    try:
        with open_arena(task, settings) as (layout, _, _):
            for warning in layout.warnings:
                warn(warning)
            check_goal(task, layout, settings.breadth)
    except RefusedStart as refusal:
        _draw_refusal(task.name, settings.seed, refusal)
        raise
    files = {kind: str(file) for kind, file in task.files.items()}
    if as_json:
        print_json(
            {"valid": True, "errors": [], "warnings": [*task.warnings, *layout.warnings], "files": files}
        )
        return
    for kind, file in files.items():
        say(f"{kind:<8} {file}")
    bodies = {name: body for name, body in layout.scene.bodies.items() if name not in layout.scene.grounds}
    say(f"{'bodies':<8} " + ", ".join(f"{n} ({b.shape.kind})" for n, b in bodies.items()))
    say(f"The files are sound, and the scene of seed {settings.seed} can be laid out.", "bold green")


def _draw_refusal(name: str, seed: int, refusal: HwmError) -> None:
    from hwm.records.pictures.drawing import encode
    from hwm.records.run_folder import claimed_folder
    from hwm.records.viewer.page import still_of
    from hwm.records.viewer.show import show_of_refusal

    try:
        with claimed_folder(None, name, seed) as folder:
            write_file(folder / "refused.png", encode(still_of(show_of_refusal(name, refusal))))
        tell(f"The start as the files have it: {folder / 'refused.png'}. `hwm view` shows it in 3-D.")
    except HwmError as error:  # The refusal itself is what matters.
        warn(f"The refused start is not drawn: {error}")


def init(
    domain: Annotated[
        str, typer.Argument(metavar="DOMAIN|URDF", help="A PDDL domain file, or a robot's URDF.")
    ],
    problem: ProblemArgument = None,
    as_json: JsonOption = False,
) -> None:
    """Write a commented starter binding and scene, or for a URDF a robot file. Never overwrites."""
    from hwm.robot.description import write_robot_file
    from hwm.robot.urdf import is_urdf
    from hwm.tasks.starter import write_starters

    check = f"{domain} {problem or 'PROBLEM'}"
    if is_urdf(domain):
        written = list(filter(None, [write_robot_file(Path(domain))]))
        for file in written:
            tell(
                "\n".join(
                    line[2:] for line in takewhile(lambda line: line[0] == "#", file.read_text().splitlines())
                )
            )
            check = f"blocks/tower-3 --robot {file}"
    else:
        written = write_starters(domain, problem)
    if as_json:
        print_json({"written": [str(file) for file in written]})
    for file in [] if as_json else written:
        say(f"Wrote {file}")
    if written:
        tell(f"Edit what you need to, then run `hwm check {check}`.")
    else:
        tell("The starter files exist already, and were left as they are.")
