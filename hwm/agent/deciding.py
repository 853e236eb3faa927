"""Turning a plan into the agent's agenda, and counting what that costs."""

from __future__ import annotations

import resource
import time

from hwm.agent.journal import Journal
from hwm.agent.state import AgentState
from hwm.planning.deliberation import Deliberator
from hwm.symbolic.planner import SymbolicPlanner
from hwm.symbolic.task import Plan


def decide(
    deliberator: Deliberator,
    state: AgentState,
    journal: Journal,
    plan: Plan | None,
    planner: SymbolicPlanner | None = None,
) -> None:
    """`plan` is tried before a planner is asked. Raises `NoPlan`, and then leaves the agenda as it was."""
    started, cpu = time.perf_counter(), _cpu_seconds()
    try:
        decision = deliberator.decide(
            state.task, state.facts, state.belief, state.obstructions, plan, state.done, planner
        )
    finally:
        journal.planning_s += time.perf_counter() - started
        journal.planning_cpu_s += _cpu_seconds() - cpu
    state.agenda, state.obstructions = decision.agenda, decision.obstructions
    state.origin, state.taken = state.facts, []


def _cpu_seconds() -> float:
    """Of this process, and of the planners' processes that it has waited for."""
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime
