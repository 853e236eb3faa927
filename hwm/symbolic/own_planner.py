"""A user's planner: found by its name, and held to the task."""

from __future__ import annotations

import os
import pkgutil
import sys
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

from hwm.errors import HwmError, InputError, PlannerFailed
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.plan_file import parse_answer, parse_plan
from hwm.symbolic.task import PddlTask, Plan
from hwm.symbolic.validation import InvalidPlan, validate

_FORMS = "Give module:object: a class or an object with `solve(task, obstructions)`, or such a function."


@dataclass(frozen=True)
class Validated:
    """Wraps a user's planner, so that only plans that are valid for the task come out of it."""

    planner: Any
    answers: list[Plan | None] = field(default_factory=list, compare=False)
    """The plan from each call of `solve`; None for a call that gave no valid one."""

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        self.answers.append(None)
        answer: object = self.planner.solve(task, obstructions)
        if isinstance(answer, str) or not isinstance(answer, Iterable):
            message = f"The planner returned {answer!r:.80}, and not a plan."
            raise InputError(message, hint="`solve` returns a tuple of hwm.Action, or raises hwm.NoPlan.")
        plan = parse_plan("\n".join(map(str, answer)))
        if errors := validate(task, plan):
            raise InvalidPlan("The planner's plan is not valid, so it was not followed.", plan, errors)
        self.answers[-1] = plan
        return plan


@dataclass(frozen=True)
class Imported:
    """A user's planner that was named as module:object.

    Its answer may be a text or a list of steps. A crash is reported as `PlannerFailed`, since the planner may
    be the thing that is being scored.
    """

    name: str
    answer: Callable[[PddlTask, Sequence[Obstruction]], Any]

    def solve(self, task: PddlTask, obstructions: Sequence[Obstruction] = ()) -> Plan:
        try:
            answer = self.answer(task, obstructions)
            text = answer if isinstance(answer, str) else "\n".join(map(str, answer or ()))
        except HwmError:
            raise
        except Exception as error:
            raise PlannerFailed(f"the planner {self.name} raised {type(error).__name__}: {error}") from error
        plan, fault = parse_answer(text)
        if fault is not None:
            raise InvalidPlan("The planner's answer is no plan.", plan, [fault])
        return plan


def import_planner(name: str) -> Imported:
    """Load the planner that `name` gives as module:object. The module may be in the current folder."""
    if os.getcwd() not in sys.path:
        sys.path.append(os.getcwd())
    try:
        found = pkgutil.resolve_name(name.replace(".py:", ":"))
        found = found() if isinstance(found, type) else found
    except Exception as error:  # Importing runs the user's code.
        message = f"The planner {name} cannot be loaded: {type(error).__name__}: {error}"
        raise InputError(message, hint=_FORMS) from None
    if not callable(answer := getattr(found, "solve", found)):
        raise InputError(f"{name} is no planner.", hint=_FORMS)
    return Imported(name, answer)
