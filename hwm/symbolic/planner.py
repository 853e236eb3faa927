"""From a task to a short, valid plan."""

from __future__ import annotations

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol, runtime_checkable

from hwm.errors import InputError, PlannerFailed
from hwm.files.storage import temporary_folder
from hwm.symbolic import exhaustive, fast_downward
from hwm.symbolic.deadline import checked_limit, time_limit
from hwm.symbolic.logic import Formula, State
from hwm.symbolic.obstructions import ObstructedTask, Obstruction
from hwm.symbolic.own_planner import Validated, import_planner
from hwm.symbolic.sandbox import MEMORY_LIMIT
from hwm.symbolic.shortening import shorten
from hwm.symbolic.space import Path, Space
from hwm.symbolic.task import PddlTask, Plan
from hwm.symbolic.unsolvable import conflicting_goals, hopeless_goals, no_plan
from hwm.symbolic.validation import validate

DEFAULT_ENGINE = "fast-downward"
LLM = "llm"
"""The name of a planner that is no engine: a language model proposes."""

_REMEMBERED_QUERIES = 64
_PATIENCE = 16  # Times the longest search so far, for one with obstructions.
_QUICKEST = 0.5  # [s] that any search counts as.


class SymbolicPlanner(Protocol):
    """What the agent needs of a task planner. Pass an object with this method as `planner`."""

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        """Return a plan that respects the obstructions. Raise `NoPlan` if there is none."""


@dataclass(frozen=True, eq=False)
class Example:
    """A problem of the same domain, and a plan that worked for it."""

    episode: int
    objects: Mapping[str, str]
    init: State
    goal: Formula
    plan: Plan


@runtime_checkable
class Pupil(Protocol):
    """A planner that wants to be shown solved problems from memory, as a language model does."""

    def study(self, examples: Sequence[Example]) -> None:
        """Called before the first plan is asked for, if the run has a memory. The most alike comes first."""


def pupil_of(planner: SymbolicPlanner) -> Pupil | None:
    """Return the planner, or the user's planner within it, if it takes examples; otherwise None."""
    own = planner.planner if isinstance(planner, Validated) else planner
    return own if isinstance(own, Pupil) else None


def planner_of(choice: str | SymbolicPlanner, timeout: float = 60) -> SymbolicPlanner:
    """Return the planner for an engine's name, a module:object, or a user's object.

    A user's planner is wrapped, so that its answers are validated.
    """
    if isinstance(choice, str):
        return Validated(import_planner(choice)) if names_own_planner(choice) else Planner(choice, timeout)
    return Validated(choice)


def names_own_planner(choice: object) -> bool:
    return isinstance(choice, str) and ":" in choice


class Planner:
    """Plans with one of unified-planning's engines. The same query always gets the same plan.

    `timeout`, in [s], caps each query, from grounding to shortening, and `memory`, in [bytes], the engine.
    """

    def __init__(self, engine: str = DEFAULT_ENGINE, timeout: float = 60, memory: int = MEMORY_LIMIT) -> None:
        if engine == LLM:
            raise InputError(
                "a language model cannot plan here", hint="It plans for `run`, `imagine` and `plan`."
            )
        if engine != DEFAULT_ENGINE:
            from hwm.symbolic.engines import installed_engines

            if engine not in (installed := installed_engines()):
                raise InputError(
                    f"there is no planner named '{engine}'",
                    hint=f"Installed: {', '.join(installed)}. Others come as packages, such as up-pyperplan.",
                )
        self.engine, self.timeout, self.memory = engine, checked_limit(timeout), memory
        self._longest = 0.0
        self._answers: dict[tuple[PddlTask, tuple[Obstruction, ...]], Plan] = {}

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        """Return a plan that respects the obstructions.

        Raises `NoPlan` if there is provably none, and `PlannerFailed` if the engine could not tell.
        """
        if task.satisfied(task.init):
            return ()
        query = (task, tuple(obstructions))
        if query not in self._answers:
            if len(self._answers) >= _REMEMBERED_QUERIES:
                del self._answers[next(iter(self._answers))]
            with time_limit(self.timeout):
                plan = self._solve(task, obstructions)
            # The copy leaves the task's cached groundings behind.
            self._answers[replace(task), query[1]] = plan
        return self._answers[query]

    def _solve(self, task: PddlTask, obstructions: Sequence[Obstruction]) -> Plan:
        obstructed = ObstructedTask(task, obstructions, strips=self.engine != DEFAULT_ENGINE)
        if hopeless := hopeless_goals(obstructed.task):
            raise no_plan(task, hopeless, together=False, obstructed=bool(obstructions))

        space = Space(obstructed)
        is_small = self.engine == DEFAULT_ENGINE and len(space.operators) <= exhaustive.MAX_OPERATORS
        if is_small and (settled := exhaustive.settle(space)) is not None:
            path, self._longest = settled.path, max(self._longest, _QUICKEST)
        else:
            path = self._by_engine(obstructed, space, bool(obstructions))
        if path is None:
            raise no_plan(task, conflicting_goals(task, space), together=True, obstructed=bool(obstructions))
        plan = tuple(operator.action for operator in path)
        assert not validate(task, plan), "the search in this process broke the plan"
        return plan

    def _by_engine(self, obstructed: ObstructedTask, space: Space, is_obstructed: bool) -> Path | None:
        # Obstructions hardly lengthen a search that succeeds, and one that cannot would use any time up.
        limit = (
            min(self.timeout, _PATIENCE * self._longest) if is_obstructed and self._longest else self.timeout
        )
        started = time.monotonic()
        found = self._search(obstructed.task, limit)
        self._longest = max(self._longest, _QUICKEST, time.monotonic() - started)
        if found is None:
            return None
        path = [space.operators[a] for a in map(obstructed.public, found) if a in space.operators]
        states = space.states(path)
        if len(states) <= len(found) or not space.goal.passes(states[-1]):
            raise PlannerFailed(f"the planner '{self.engine}' returned a plan that is not valid")
        return shorten(space, path)

    def _search(self, task: PddlTask, limit: float) -> Plan | None:
        with temporary_folder("hwm-planner-") as folder:
            if self.engine == DEFAULT_ENGINE:
                return fast_downward.search(task, folder, limit, self.memory)
            from hwm.symbolic.engines import search

            return search(task, self.engine, folder, limit, self.memory)
