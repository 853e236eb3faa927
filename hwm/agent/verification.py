"""Checking a plan from any source: first its logic, then its geometry, by refining it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hwm.agent.agent import Agent
from hwm.errors import HwmError, InputError, NoPlan
from hwm.planning.agenda import Agenda, actions_of
from hwm.planning.feedback import Blockage
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.planner import SymbolicPlanner
from hwm.symbolic.repair import repair
from hwm.symbolic.task import PddlTask, Plan
from hwm.symbolic.validation import PlanError, validate
from hwm.world.breadth import Breadth


@dataclass(frozen=True, eq=False)
class Verification:
    """The result of checking a given plan: its faults, and a repair if one was found."""

    errors: tuple[PlanError, ...]
    """In the order of the steps. Refinement stops at the first fault, so at most one is geometric."""
    repair: Plan | None = None
    agenda: Agenda = ()
    """The plan as it was refined, or its repair if it has errors."""


@dataclass(frozen=True)
class Mender:
    """A planner whose answers stay as close to `plan` as they can."""

    plan: Plan
    planner: SymbolicPlanner

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        mended = repair(task, self.plan, self.planner, obstructions)
        if mended is None:
            raise NoPlan("The task has no plan.")
        return mended


class NoAlternative:
    """A planner that always raises `NoPlan`, so that the agent can use only the plan that it was given."""

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        raise NoPlan("Only the given plan may be used.")


def verify(agent: Agent, task: PddlTask, plan: Plan, planner: SymbolicPlanner | None = None) -> Verification:
    """Check a plan's logic and then its geometry, by preparing a fresh agent for it.

    With a `planner`, a faulty plan is repaired, and the repair refined.
    """
    errors = validate(task, plan)
    sound = plan[: errors[0].step - 1] if errors else plan
    mender = NoAlternative() if planner is None else Mender(plan, planner)
    blockages = agent.deliberator.blockages

    def refined(steps: Plan | None) -> Agenda | None:
        try:
            return agent.prepare(steps, planner=mender)
        except HwmError as error:
            if isinstance(error, InputError) or not (errors or blockages):
                raise
            return None  # The faults stand, even if the search for a repair ran out of time.

    agenda = refined(sound)
    if blockages:
        errors.insert(0, _error_of(blockages[0], agent.deliberator.refiner.breadth))
    elif errors:  # Only the steps before the first fault have been refined.
        agenda = refined(None)
    mended = actions_of(agenda) if errors and agenda is not None else None
    return Verification(tuple(errors), mended, agenda or ())


def _error_of(blockage: Blockage, breadth: Breadth) -> PlanError:
    kind: str = blockage.cause
    if kind in ("no-grasp", "no-path", "no-keyframes", "no-effect"):
        kind = "collision" if blockage.blockers else "unreachable"
    elif kind == "no-pose":
        kind = "unstable"
    elif kind == "hand-busy":
        kind = "precondition"
    message = str(blockage).removeprefix(f"step {blockage.step}, ")
    if not blockage.is_proved:
        message += f". {breadth.advice.removesuffix('.')}"
    return PlanError(blockage.step, kind, message, blockage.objects)
