"""Turning a plan into the agent's agenda, and counting what that costs."""

from __future__ import annotations

import resource
import time
from collections.abc import Iterator
from contextlib import contextmanager

from hwm.agent.journal import Journal
from hwm.agent.state import AgentState
from hwm.planning.agenda import hints_of
from hwm.planning.deliberation import Deliberator
from hwm.symbolic.planner import SymbolicPlanner
from hwm.symbolic.task import Plan


def decide(
    deliberator: Deliberator,
    state: AgentState,
    journal: Journal,
    plan: Plan | None,
    planner: SymbolicPlanner | None = None,
    settled: bool = False,
) -> None:
    """`plan` is tried before a planner is asked. Raises `NoPlan`, and then leaves the agenda as it was.

    If the agenda is `settled`, its motion plans are tried first.
    """
    with planning(journal):
        decision = deliberator.decide(
            state.task,
            state.facts,
            state.belief,
            state.obstructions,
            plan,
            state.done,
            planner,
            hints_of(state.agenda) if settled else (),
        )
    state.agenda, state.obstructions = decision.agenda, decision.obstructions
    state.origin, state.taken = state.facts, []


@contextmanager
def planning(journal: Journal) -> Iterator[None]:
    """Count the time that is spent within as planning."""
    started, cpu = time.perf_counter(), cpu_seconds()
    try:
        yield
    finally:
        journal.planning_s += time.perf_counter() - started
        journal.planning_cpu_s += cpu_seconds() - cpu


def cpu_seconds() -> float:
    """Of this process, and of the children that it has waited for, such as planners."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
