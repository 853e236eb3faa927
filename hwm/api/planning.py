"""`hwm.plan`: the symbolic level alone. It imports no geometry."""

from __future__ import annotations

import os
import warnings
from typing import TYPE_CHECKING

from hwm.api.consulting import consulting, consults
from hwm.api.sources import symbolic_task_from
from hwm.bridges.language.model import LanguageModel
from hwm.errors import HwmWarning
from hwm.records.plan import Plan
from hwm.symbolic.deadline import time_limit
from hwm.symbolic.planner import DEFAULT_ENGINE, Planner, planner_of

if TYPE_CHECKING:
    from hwm.api.loading import Task
    from hwm.symbolic.planner import SymbolicPlanner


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
    with time_limit(timeout):
        if isinstance(task, str | os.PathLike):
            symbolic = symbolic_task_from(task, problem, needs_goal=goal is None)
            for warning in symbolic.warnings:
                warnings.warn(warning, HwmWarning, stacklevel=2)
        else:
            symbolic = task.task
        solver = None if consults(llm, goal, planner) else planner_of(planner, timeout)
        if isinstance(solver, Planner):
            return Plan(solver.solve(symbolic))
    if solver is not None:  # A user's own takes the time that it takes.
        return Plan(solver.solve(symbolic))
    with consulting(llm, goal, planner, None, planning=timeout) as advice:
        assert advice is not None
        return Plan(advice.plan(symbolic))
