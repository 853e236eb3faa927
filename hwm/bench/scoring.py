"""Scoring other people's plans and planners: validity, physical feasibility and execution, each apart."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from hwm.agent.verification import NoAlternative
from hwm.bench.suites import Case
from hwm.episode.episode import run_episode
from hwm.episode.record import Episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.text import read_text
from hwm.symbolic.own_planner import Validated, import_planner
from hwm.symbolic.plan_file import fault_of, parse_answer
from hwm.symbolic.validation import InvalidPlan, PlanError, validate
from hwm.tasks.problem import Problem

Scores = dict[str, bool]


def plan_files(folder: Path, cases: Sequence[Case]) -> dict[Case, Path | None]:
    """Return each problem's plan file, or None: NAME.* in a subfolder named for its domain, or else in `folder`."""
    if not folder.is_dir():
        raise InputError(
            "there is no such folder", file=folder, hint="Give one with a plan for each problem."
        )
    found = {case: _plan_file(folder, Path(case.name)) for case in cases}
    if not any(found.values()):
        hint = f"Name each file after its problem, as in {Path(cases[0].name).name}.plan."
        raise InputError("no file here is named after one of the problems", file=folder, hint=hint)
    return found


def _plan_file(folder: Path, name: Path) -> Path | None:
    title = name.name.lower().removesuffix(".pddl")
    for place in filter(Path.is_dir, (folder / name.parent.name, folder)):
        files = sorted(f for f in place.iterdir() if f.is_file() and title in _titles(f))
        if files[1:]:
            message = f"{' and '.join(file.name for file in files)} are both for {name}"
            raise InputError(message, file=place, hint="Keep only one of them.")
        if files:
            return files[0]
    return None


def _titles(file: Path) -> set[str]:
    return {file.name.lower(), file.stem.lower(), file.stem.lower().removesuffix(".pddl")}


def score_plan(problem: Problem, settings: Settings, file: Path | None) -> tuple[Episode, Scores]:
    """Run the plan in `file`. Return the episode, and whether the plan is `valid` and `feasible`.

    The agent may retry, skip and redo the plan's steps, but no planner comes to its aid.
    """
    try:
        plan, fault = parse_answer(read_text(file, "plan") if file else "")
    except InputError as error:  # The answer is at fault, and not the set-up.
        plan, fault = (), fault_of(error)
    fault = fault if file else PlanError(1, "unreadable", "there is no file for this problem")
    episode = run_episode(problem, replace(settings, plan=plan, planner=NoAlternative()), execute=not fault)
    if fault:
        episode.failure = InvalidPlan("The answer is no plan.", plan, [fault])
    valid = not fault and not validate(problem.task, plan)
    return episode, {"valid": valid, "feasible": valid and episode.confidence is not None}


def score_planner(problem: Problem, settings: Settings) -> tuple[Episode, Scores]:
    """Run with a user's planner. Return the episode, and whether its first plan is `valid` and `feasible`.

    The planner is then asked again, with what geometry found, as hwm's own would be.
    """
    planner = Validated(import_planner(str(settings.planner)))
    episode = run_episode(problem, replace(settings, planner=planner))
    first = next(iter(planner.answers), None)
    feasible = episode.confidence is not None and first == episode.journal.plan
    return episode, {"valid": first is not None, "feasible": feasible}
