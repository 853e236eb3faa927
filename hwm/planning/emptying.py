"""Taking out of a container what has to leave it, before anything is put in and gets in the way."""

from __future__ import annotations

from collections.abc import Callable, Sequence

from hwm.errors import NoPlan, PlannerFailed
from hwm.planning.feedback import Feedback
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.task import Plan
from hwm.world.relations import Fact
from hwm.world.scene import Scene
from hwm.world.subgoal import Move

_DETOUR = 4  # More actions that are worth it for a drawer or a cupboard, where the hand has the least room.


def emptied_first(
    scene: Scene,
    feedback: Feedback,
    facts: frozenset[Fact],
    plan: Plan,
    solve: Callable[[Sequence[Obstruction]], Plan],
) -> tuple[Plan, list[Obstruction]]:
    """Such a plan, with the obstructions that keep it so. If there is none about as short, it is the one given."""
    moves = [move for action in plan for move in feedback.moves_of(action)]
    if not (late := emptied_late(facts, moves)):
        return plan, []
    holders, filled = _holders(facts), {move.target for move in moves if move.relation == "in"}
    leaving = dict.fromkeys(move.subject for move in moves if move.subject in holders)
    rules = [feedback.filling(holders[name], name) for name in leaving if holders[name] in filled]
    try:
        better = solve(rules)
    except (NoPlan, PlannerFailed):
        return plan, []
    most = len(plan) + _DETOUR * len(late.intersection(scene.jointed))
    return (better, rules) if len(better) <= most else (plan, [])


def emptied_late(facts: frozenset[Fact], moves: Sequence[Move]) -> set[str]:
    """The containers into which something is put before all that is to leave them has."""
    holders, filled, late = _holders(facts), set[str | None](), set[str]()
    for move in moves:
        if (holder := holders.pop(move.subject, None)) is not None and holder in filled:
            late.add(holder)
        if move.relation == "in":
            filled.add(move.target)
    return late


def _holders(facts: frozenset[Fact]) -> dict[str, str]:
    return {fact.args[0]: fact.args[1] for fact in facts if fact.relation == "in"}
