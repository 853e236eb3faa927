"""`hwm.plan`: the symbolic level alone. It imports no geometry."""

from __future__ import annotations

import os
import warnings
from collections.abc import Callable
from typing import TYPE_CHECKING

from hwm.api.consulting import Consultation, consulting, consults, to_stderr
from hwm.api.sources import symbolic_task_from
from hwm.bridges.language.model import LanguageModel
from hwm.errors import HwmWarning
from hwm.records.plan import Plan
from hwm.symbolic.deadline import time_limit
from hwm.symbolic.planner import DEFAULT_ENGINE, Planner, planner_of

if TYPE_CHECKING:
    from hwm.api.loading import Task
    from hwm.symbolic.planner import SymbolicPlanner
    from hwm.symbolic.task import PddlTask


def plan(
    task: Task | str | os.PathLike[str],
    problem: str | os.PathLike[str] | None = None,
    *,
    planner: str | SymbolicPlanner = DEFAULT_ENGINE,
    timeout: float = 60,
    goal: str | None = None,
    llm: str | LanguageModel | None = None,
) -> Plan:
    """The symbolic plan of a loaded task, a bundled problem, or a domain and a problem file.

    Files need no binding. Raises `NoPlan` if there is none, and `PlannerFailed` if the planner cannot tell.
    `timeout`, in [s], bounds the whole call. `goal` and `llm` are as in `run`, but with no scene only the logic is
    checked, and a model's answers have a limit of their own.
    """

    def read() -> PddlTask:
        if not isinstance(task, str | os.PathLike):
            return task.task
        symbolic = symbolic_task_from(task, problem, needs_goal=goal is None)
        for warning in symbolic.warnings:
            warnings.warn(warning, HwmWarning, stacklevel=4)
        return symbolic

    return read_and_plan(read, planner, timeout, goal, llm, to_stderr)[1]


def read_and_plan(
    read: Callable[[], PddlTask],
    planner: str | SymbolicPlanner,
    timeout: float,
    goal: str | None,
    llm: str | LanguageModel | None,
    tell: Callable[[str], None],
) -> tuple[PddlTask, Plan, Consultation | None]:
    """Call `read` and plan for its task. Return the task, the plan, and any language model's consultation.

    Reading counts against `timeout` too.
    """
    with time_limit(timeout):
        task = read()
        solver = None if consults(llm, goal, planner) else planner_of(planner, timeout)
        if isinstance(solver, Planner):
            return task, Plan(solver.solve(task)), None
    if solver is not None:  # A user's own takes the time that it takes.
        return task, Plan(solver.solve(task)), None
    with consulting(llm, goal, planner, None, tell, timeout) as advice:
        assert advice is not None
        return task, Plan(advice.plan(task)), advice
