"""Checking the logic of a plan from any source."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

from hwm.errors import HwmError, did_you_mean
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import format_atom, format_formula
from hwm.symbolic.syntax import counted
from hwm.symbolic.task import PddlTask

_MOST_FAULTS = 5  # In one message.


@dataclass(frozen=True)
class PlanError:
    """One fault of a plan: at which step, of which kind, and about which objects."""

    step: int
    """Counted from 1. An unmet goal is at the step after the last."""
    kind: str
    """`validate` gives unknown-action, arguments, precondition or goal-unmet. Other checks add their own."""
    message: str
    objects: tuple[str, ...] = ()


class InvalidPlan(HwmError):
    """A plan from a file, a user's planner or a language model has faults, which the message lists."""

    kind = "invalid-plan"

    def __init__(self, heading: str, plan: Sequence[Action], errors: Sequence[PlanError]) -> None:
        lines = [f"step {error.step}, {error.kind}: {error.message}" for error in errors[:_MOST_FAULTS]]
        lines += [f"and {len(errors) - _MOST_FAULTS} more"] * (len(errors) > _MOST_FAULTS)
        super().__init__(
            "\n  ".join([heading, *lines, "`hwm check` offers a repair."]), objects=errors[0].objects
        )
        self.plan = tuple(plan)


def validate(task: PddlTask, plan: Sequence[Action]) -> list[PlanError]:
    """Return the plan's faults in order; none if it is valid.

    A step whose precondition fails is still applied, so that one slip does not make every later step fail.
    A step that is no action of the task is skipped. Only the first fault is therefore certain.
    """
    errors = []
    state = task.init
    for step, action in enumerate(plan, 1):
        if task.effects(action) is None:
            errors.append(_misnamed(task, step, action))
            continue
        if not task.applicable(state, action):
            failing = task.failing(state, task.precondition(action))
            message = (
                f"{action} needs {' and '.join(map(format_formula, failing))}, {_which(failing)} not hold"
            )
            errors.append(PlanError(step, "precondition", message, task.objects_in(failing) or action.args))
        state = task.apply(state, action)
    if failing := task.failing(state, task.goal):
        message = f"the goal needs {' and '.join(map(format_formula, failing))}, {_which(failing)} not hold"
        errors.append(
            PlanError(len(plan) + 1, "goal-unmet", f"{message} at the end", task.objects_in(failing))
        )
    return errors


def _which(failing: Sequence[object]) -> str:
    return "which does" if len(failing) == 1 else "which do"


def _misnamed(task: PddlTask, step: int, action: Action) -> PlanError:
    schema = task.schemas.get(action.name)
    if schema is None:
        message = f"the domain has no action '{action.name}'. {did_you_mean(action.name, task.schemas)}"
        return PlanError(step, "unknown-action", message.strip(), action.args)
    if len(schema.parameters) != len(action.args):
        form = format_atom((schema.name, *(parameter.name for parameter in schema.parameters)))
        message = f"{action} has {counted(len(action.args), 'argument')}, but the action is {form}"
        return PlanError(step, "arguments", message, action.args)
    faults = {}
    for arg, parameter in zip(action.args, schema.parameters, strict=True):
        if arg not in task.objects:
            hint = did_you_mean(arg, task.grounder.members(parameter.type))
            faults[arg] = f"there is no object '{arg}'. {hint}".strip()
        elif not task.is_a(arg, parameter.type):
            faults[arg] = (
                f"'{arg}' is of type {task.objects[arg]}, but {parameter.name} needs a {parameter.type}."
            )
    return PlanError(step, "arguments", f"in {action}, {' '.join(faults.values())}", tuple(faults))
