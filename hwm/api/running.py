"""`hwm.run`, `hwm.imagine`, `hwm.check` and `hwm.make_env`."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from hwm.api.advised import Outcome, run_advised
from hwm.api.checking import PlanCheck, check_logic, check_plan
from hwm.api.consulting import consulting
from hwm.api.kernels import announced_compilation
from hwm.api.keywords import settings_from
from hwm.api.loading import Task, load
from hwm.bridges.language.model import LanguageModel
from hwm.episode.record import Event, Interrupted
from hwm.episode.settings import Settings
from hwm.errors import HwmWarning, InputError
from hwm.records.result import Result, write_pictures, write_records
from hwm.records.run_folder import claimed_folder
from hwm.tasks.problem import Unbound

if TYPE_CHECKING:
    from hwm.bridges.gym_env import TaskEnv
    from hwm.records.imagination import Imagination


def run(
    task: Task | str,
    seed: int = 0,
    out: str | os.PathLike[str] | None = None,
    video: bool = False,
    *,
    goal: str | None = None,
    llm: str | LanguageModel | None = None,
    **settings: Any,
) -> Result:
    """Plan a task and carry it out in the simulator. The same seed gives the same run.

    `settings` are the options of `hwm run`; `planner`, `predictor`, `controller` and `perception` take a name
    or an object. Nothing is written unless `out` or `video` is given. Bad input raises `InputError`; a missed
    goal, or no plan, is a result with a `failure`. `llm` is a language model or its URL, which states the `goal`
    that is given in words, and with `planner="llm"` proposes the plans.
    """
    task, chosen = _as_task(task), settings_from({"seed": seed, **settings})
    saving = out is not None or video
    with claimed_folder(out, task.name, chosen.seed) if saving else contextlib.nullcontext() as folder:
        outcome = _outcome(task, chosen, goal, llm, execute=True)
        result, interrupted = outcome.result(), isinstance(outcome.episode.failure, Interrupted)
        if folder is not None:
            write_records(result, folder)
            write_pictures(result, folder, video and not interrupted)
    if interrupted:
        raise KeyboardInterrupt  # Or Ctrl-C could not stop a loop over seeds.
    return result


def imagine(
    task: Task | str,
    seed: int = 0,
    *,
    goal: str | None = None,
    llm: str | LanguageModel | None = None,
    **settings: Any,
) -> Imagination:
    """Look once, plan, and predict the whole plan's keyframes. Nothing moves. Takes the settings of `run`."""
    from hwm.records.imagination import Imagination

    chosen = settings_from({"seed": seed, **settings})
    episode = _outcome(_as_task(task), chosen, goal, llm, execute=False).episode
    if isinstance(episode.failure, Interrupted):
        raise KeyboardInterrupt
    return Imagination(episode)


def check(
    task: Task | str | tuple[str | os.PathLike[str], str | os.PathLike[str]],
    plan: str | os.PathLike[str] | Iterable[object],
    seed: int = 0,
    **settings: Any,
) -> PlanCheck:
    """Check a plan, given as a file, a text or a list of steps. Nothing moves. Takes the settings of `run`.

    `task` may also be a pair of PDDL files. If nothing binds their predicates, the logic alone is checked.
    """
    chosen = settings_from({"seed": seed, "plan": plan, **settings})
    if chosen.plan is None:
        raise InputError("There is no plan to check.", hint="Give a file, a plan's text, or a list of steps.")
    try:
        loaded = load(*task) if isinstance(task, tuple) else _as_task(task)
    except Unbound as error:
        return check_logic(error.task, chosen, error.message)
    with announced_compilation():
        return check_plan(loaded, chosen, _pass_on_warnings)


def make_env(task: Task | str, render_mode: str | None = None, **settings: Any) -> TaskEnv:
    """A Gymnasium environment in which a policy takes the MPC's place. Takes the other settings of `run`."""
    if importlib.util.find_spec("gymnasium") is None:
        raise InputError("hwm.make_env needs Gymnasium.", hint="Install hwm's extra `gym`.")
    from hwm.bridges.gym_env import create_env

    for key in settings.keys() & {"seed", "controller"}:
        hint = "Give the seed to reset(); the policy is the controller."
        raise InputError(f"An environment takes no '{key}'.", hint=hint)
    return create_env(_as_task(task), settings_from(settings), render_mode)


def _outcome(
    task: Task, settings: Settings, goal: str | None, llm: str | LanguageModel | None, execute: bool
) -> Outcome:
    with consulting(llm, goal, settings.planner, settings.timeout) as advice, announced_compilation():
        return run_advised(task, settings, advice, _pass_on_warnings, execute)


def _as_task(task: Task | str) -> Task:
    if isinstance(task, str | os.PathLike):
        return load(task)
    if not isinstance(task, Task):
        raise InputError(
            f"{task!r:.80} is not a task.", hint="Give what hwm.load returns, or a bundled name."
        )
    return task


def _pass_on_warnings(event: Event) -> None:
    if isinstance(event, str):
        warnings.warn(event, HwmWarning, stacklevel=7)
