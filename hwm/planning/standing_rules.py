"""What the domain allows and this robot and scene never do, told to the planner before it is first asked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

from hwm.errors import NoPlan
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.task import Action, Plan, State
from hwm.world.binding import Binding
from hwm.world.relations import LOCATING, RELATIONS, Fact
from hwm.world.scene import Scene


class StandingRules:
    def __init__(self, binding: Binding, scene: Scene) -> None:
        self._binding, self._scene = binding, scene

    def at(self, facts: State) -> tuple[Obstruction, ...]:
        """For plans that start from `facts`."""
        if self._one_hand is None:
            return self._bans
        return replace(self._one_hand, active=not facts.isdisjoint(self._binding.holdings)), *self._bans

    @cached_property
    def _one_hand(self) -> Obstruction | None:
        """A domain for several hands or hoists is planned with at most one thing held."""
        holdings, actions = self._binding.holdings.keys(), self._binding.task.ground_actions()
        takes = {a: e for a, e in actions.items() if e.adds & holdings and not e.deletes & holdings}
        locks = [(e.preconditions & e.deletes) | (e.forbidden & e.adds) for e in takes.values()]
        if not takes or frozenset.intersection(*locks):  # The domain sees to it itself.
            return None
        frees = frozenset(a for a, e in actions.items() if e.deletes & holdings and not e.adds & holdings)
        reason = "another thing is held, and the robot has one hand"
        return Obstruction(frozenset(takes), frees, frozenset(takes), reason=reason)

    @cached_property
    def _bans(self) -> tuple[Obstruction, ...]:
        """An untyped domain has actions that put a drawer on the table, or a can into a spoon."""
        binding, banned = self._binding, defaultdict[str, set[Action]](set)
        given = binding.facts(binding.task.init)
        for action, effects in binding.task.ground_actions().items():
            for fact in () if effects.conditional else sorted(binding.facts(effects.adds) - given):
                if reason := self._impossible(fact):
                    banned[reason].add(action)
                    break
        return tuple(Obstruction(frozenset(own), frozenset(), reason=why) for why, own in banned.items())

    def _impossible(self, fact: Fact) -> str | None:
        bodies = self._scene.bodies
        if fact.negated or fact.relation not in (*LOCATING, "holding"):
            return None
        if missing := [name for name in fact.args if name not in bodies]:
            return f"{missing[0]} has no body"
        thing, place = bodies[fact.args[0]], bodies[fact.args[-1]]
        if thing.fixed and not (fact.relation == "holding" and thing.shape.has_handle):
            return f"{thing.name} is fixed"
        usual = self._binding.relations["in"] is RELATIONS["in"]  # A user's `in` may need no room.
        if fact.relation == "in" and usual and place.known and place.shape.cavity is None:
            return f"{place.name} has no room inside"
        return None


def broken_rule(rules: Sequence[Obstruction], plan: Plan) -> NoPlan | None:
    """For a task whose plans all break a rule, the error that shows it by one of them."""
    for action in plan:
        for rule in (rule for rule in rules if rule.active and action in rule.blocked):
            way_out = (
                "Give the domain a way to do it with one thing in the hand at a time."
                if rule.cleared_by
                else "Change that in the scene, or the goal."
            )
            message = f"Every plan needs a step that the robot cannot make, such as {action}: {rule.reason}."
            return NoPlan(f"{message}\n  {way_out}", kind="impossible-goal", objects=action.args)
        rules = advance(rules, action)
    return None
