"""`hwm.run`, `hwm.imagine`, `hwm.check` and `hwm.make_env`."""

from __future__ import annotations

import contextlib
import importlib.util
import os
import warnings
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, cast

from hwm.api.advised import AdvisedEpisode, run_advised
from hwm.api.checking import PlanCheck, check_logic, check_plan, with_fault
from hwm.api.consulting import consulting
from hwm.api.kernels import announced_compilation
from hwm.api.keywords import answer_from, settings_from
from hwm.api.loading import Task, as_task, load
from hwm.bridges.language.model import LanguageModel
from hwm.episode.record import Event, Interrupted
from hwm.episode.settings import Settings
from hwm.errors import HwmWarning, InputError
from hwm.records.result import Result, write_pictures, write_records
from hwm.records.run_folder import claimed_folder
from hwm.tasks.problem import Unbound

if TYPE_CHECKING:
    from hwm.bridges.task_env import TaskEnv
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
    task, chosen = as_task(task), settings_from({"seed": seed, **settings})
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
    episode = _outcome(as_task(task), chosen, goal, llm, execute=False).episode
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

    Any text is an answer: one with no plan in it is not valid.
    `task` may also be a pair of PDDL files. If nothing binds their predicates, the logic alone is checked.
    """
    steps, fault = answer_from(plan)
    chosen = settings_from({"seed": seed, "plan": steps, **settings})
    if chosen.plan is None:
        raise InputError("There is no plan to check.", hint="Give a file, a plan's text, or a list of steps.")
    try:
        loaded = load(*task) if isinstance(task, tuple) else as_task(task)
    except Unbound as error:
        found = check_logic(error.task, chosen, error.message)
    else:
        with announced_compilation():
            found = check_plan(loaded, chosen, pass_on_warnings)
    return with_fault(found, fault)


def make_env(task: Task | str, render_mode: str | None = None, **settings: Any) -> TaskEnv:
    """A Gymnasium environment in which a policy takes the MPC's place. Takes the other settings of `run`."""
    if importlib.util.find_spec("gymnasium") is None:
        raise InputError("hwm.make_env needs Gymnasium.", hint="Install hwm's extra `gym`.")
    import gymnasium

    env = gymnasium.make("hwm.gym:hwm/Task-v0", task=as_task(task), render_mode=render_mode, **settings)
    return cast("TaskEnv", env.unwrapped)


def _outcome(
    task: Task, settings: Settings, goal: str | None, llm: str | LanguageModel | None, execute: bool
) -> AdvisedEpisode:
    with consulting(llm, goal, settings.planner, settings.timeout) as advice, announced_compilation():
        return run_advised(task, settings, advice, pass_on_warnings, execute)


def pass_on_warnings(event: Event) -> None:
    if isinstance(event, str):
        warnings.warn(event, HwmWarning, stacklevel=7)
