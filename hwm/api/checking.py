"""The answer to "will this plan work?": its faults, a repair, and its probability of success."""

from __future__ import annotations

import contextlib
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from hwm.episode.episode import run_episode
from hwm.episode.parts import planner_for
from hwm.episode.record import Event, Interrupted
from hwm.episode.settings import Settings
from hwm.errors import PlannerFailed
from hwm.records.plan import Plan
from hwm.symbolic.repair import repair
from hwm.symbolic.syntax import counted
from hwm.symbolic.task import PddlTask
from hwm.symbolic.validation import InvalidPlan, PlanError, validate
from hwm.tasks.problem import Problem


@dataclass(frozen=True, repr=False)
class PlanCheck:
    """What `hwm.check` returns: a plan's faults, a repair, and its probability of success."""

    plan: Plan
    errors: tuple[PlanError, ...]
    """Each has a `step`, counted from 1, a `kind`, a `message` and `objects`."""
    repair: Plan | None
    """A whole valid plan, if this one has errors and the task has a plan."""
    probability: float | None
    """The chance that it succeeds when run: 0 if it is not valid, else None if only its logic was checked."""
    step_probabilities: tuple[float, ...] = ()
    geometry_checked: bool = True
    notes: tuple[str, ...] = ()

    @property
    def valid(self) -> bool:
        return not self.errors

    def to_dict(self) -> dict[str, Any]:
        """What `hwm check --json` prints."""
        return {
            "valid": self.valid,
            "probability": self.probability,
            "errors": [asdict(error) | {"objects": list(error.objects)} for error in self.errors],
            "repair": None if self.repair is None else [str(action) for action in self.repair],
            "plan": [str(action) for action in self.plan],
            "step_probabilities": list(self.step_probabilities),
            "geometry_checked": self.geometry_checked,
            "notes": list(self.notes),
        }

    def __repr__(self) -> str:
        lines = [f"step {error.step}, {error.kind}: {error.message}" for error in self.errors]
        lines += [
            f"{number:>4}  {chance:.3f}  {self.plan[number - 1]}"
            for number, chance in enumerate(self.step_probabilities, 1)
        ]
        verdict = "valid" if self.valid else f"not valid: {counted(len(self.errors), 'error')}"
        lines += [f"The plan is {verdict}.", *self.notes]
        if self.repair is not None:
            lines += [f"A repair, of {counted(len(self.repair), 'step')}:", str(self.repair)]
        elif self.errors:
            lines.append("No repair was found.")
        return "\n".join(lines)


def with_fault(found: PlanCheck, fault: PlanError | None) -> PlanCheck:
    """Return the check with `fault` as its only error, if there is one: the text held no plan to check."""
    return found if fault is None else replace(found, errors=(fault,), probability=0.0)


def check_plan(problem: Problem, settings: Settings, on_event: Callable[[Event], None]) -> PlanCheck:
    """Check `settings.plan` in the scene of `settings.seed`."""
    episode = run_episode(problem, settings, on_event, execute=False, repair=True)
    found, confidence, plan = episode.verification, episode.confidence, Plan(settings.plan or ())
    if isinstance(episode.failure, Interrupted):
        raise KeyboardInterrupt
    if found is None:
        assert episode.failure is not None
        raise episode.failure
    if confidence is None:
        mended = None if found.repair is None else Plan(found.repair)
        return PlanCheck(plan, found.errors, mended, 0.0, geometry_checked=settings.geometric_feedback)
    whole = settings.geometric_feedback and all(
        len(e.motion_plans) == len(e.subgoal.moves) for e in episode.agenda
    )
    notes = str(confidence), *(f"It would help to {advice}." for advice in confidence.advice)
    return PlanCheck(plan, (), None, confidence.probability, confidence.steps, whole, notes)


def check_logic(task: PddlTask, settings: Settings, why: str) -> PlanCheck:
    """Check `settings.plan` against the PDDL alone. `why` says what keeps the geometry from being checked."""
    plan, mended = Plan(settings.plan or ()), None
    if errors := tuple(validate(task, plan)):
        with contextlib.suppress(PlannerFailed, InvalidPlan):
            mended = repair(task, plan, planner_for(settings))
    note = f"Only the logic was checked, since there is no binding: {why.rstrip('.')}."
    return PlanCheck(
        plan, errors, None if mended is None else Plan(mended), 0.0 if errors else None, (), False, (note,)
    )
