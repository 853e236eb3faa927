"""Taking out of a container what has to leave it, before anything is put in and gets in the way."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hwm.errors import NoPlan, PlannerFailed
from hwm.planning.feedback import Feedback
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.task import Plan
from hwm.world.relations import Fact
from hwm.world.scene import Scene

_DETOUR = 4  # More actions that are worth it for a drawer or a cupboard, where the hand has the least room.


def emptied_first(
    scene: Scene,
    feedback: Feedback,
    facts: frozenset[Fact],
    plan: Plan,
    solve: Callable[[Sequence[Obstruction]], Plan],
) -> tuple[Plan, list[Obstruction]]:
    """Such a plan, with the obstructions that keep it so. If there is none about as short, it is the one given."""
    holders = {fact.args[0]: fact.args[1] for fact in facts if fact.relation == "in"}
    filled, leaving, late = set[str | None](), list[tuple[str, str]](), set[str]()
    for move in (move for action in plan for move in feedback.moves_of(action)):
        if (holder := holders.pop(move.subject, None)) is not None:
            leaving.append((move.subject, holder))
            late |= {holder} & filled
        if move.relation == "in":
            filled.add(move.target)
    if not late:
        return plan, []
    rules = [feedback.filling(holder, name) for name, holder in leaving if holder in filled]
    try:
        better = solve(rules)
    except (NoPlan, PlannerFailed):
        return plan, []
    most = len(plan) + _DETOUR * len(late.intersection(scene.jointed))
    return (better, rules) if len(better) <= most else (plan, [])
