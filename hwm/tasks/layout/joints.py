"""How far each drawer, door and button has moved at the start."""

from __future__ import annotations

from collections.abc import Mapping

from hwm.tasks.layout.roles import Roles
from hwm.tasks.problem import Problem
from hwm.world.relations import LATCH
from hwm.world.scene import Body

# The share of its travel at which an open joint starts: well open, and short of its stop.
_OPEN = 0.95
# The same for one that is neither open nor closed, about midway between the two.
_AJAR = 0.4


def starting_travel(problem: Problem, roles: Roles, bodies: Mapping[str, Body]) -> dict[str, float]:
    """Each joint's share of its travel. What `:init` leaves out is false, so not `closed` may mean open."""
    truths = _stated_truths(problem)
    travel = {}
    for name, body in bodies.items():
        if body.shape.joint is None:
            continue
        is_open, is_closed = truths.get(("open", name)), truths.get(("closed", name))
        if body.shape.joint.free:
            travel[name] = 0.0
        elif body.shape.is_button:
            travel[name] = LATCH if truths.get(("pressed", name)) else 0.0
        elif is_open is None and is_closed is None:
            # No action will open it, so it is of use as a container only if it is open already.
            travel[name] = _OPEN if name in roles.containers else 0.0
        elif is_open is False and is_closed is False:
            travel[name] = _AJAR
        else:
            travel[name] = _OPEN if is_open or is_closed is False else 0.0
    return travel


def _stated_truths(problem: Problem) -> dict[tuple[str, ...], bool]:
    """Whether `:init` makes each relation true. That a list of them is false says nothing of any one."""
    truths: dict[tuple[str, ...], bool] = {}
    for atom, facts in problem.binding.observable.items():
        is_stated = atom in problem.task.init
        if is_stated or len(facts) == 1:
            truths |= {(fact.relation, *fact.args): is_stated != fact.negated for fact in facts}
    return truths
