"""What the domain allows and this robot and scene never do, told to the planner before it is first asked."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

from hwm.errors import NoPlan
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.task import Plan
from hwm.world.binding import Binding
from hwm.world.fixity import is_ruled_out_by_fixing
from hwm.world.relations import LOCATING, RELATIONS, Fact
from hwm.world.scene import Scene

_IMPOSSIBLE = "impossible-goal"


class _Ban(NamedTuple):
    """Why some actions are ruled out from the start."""

    kind: str
    """Of the failure, if no plan does without what is banned. It is `_IMPOSSIBLE` only on a proof."""
    reason: str


class StandingRules:
    """The obstructions that hold for a whole run: one thing in the hand, and no step that can never be made."""

    def __init__(self, binding: Binding, scene: Scene) -> None:
        self._binding, self._scene = binding, scene

    def at(self, facts: State) -> tuple[Obstruction, ...]:
        """For plans that start from `facts`."""
        if self._one_hand is None:
            return tuple(self._bans)
        return replace(self._one_hand, active=not facts.isdisjoint(self._binding.holdings)), *self._bans

    @cached_property
    def _one_hand(self) -> Obstruction | None:
        """A domain for several hands or hoists is planned with at most one thing held."""
        holdings, actions = self._binding.holdings.keys(), self._binding.task.ground_actions()
        if all(
            fact.hand
            for atom in holdings
            for fact in self._binding.meanings(atom)
            if fact.relation == "holding"
        ):
            return None
        takes = {a: e for a, e in actions.items() if e.adds & holdings and not e.deletes & holdings}
        locks = [(e.preconditions & e.deletes) | (e.forbidden & e.adds) for e in takes.values()]
        if not takes or frozenset.intersection(*locks):  # The domain sees to it itself.
            return None
        frees = frozenset(a for a, e in actions.items() if e.deletes & holdings and not e.adds & holdings)
        lack = "the task does not say by which hand" if self._scene.robot.arms else "the robot has one hand"
        reason = f"another thing is held, and {lack}"
        return Obstruction(frozenset(takes), frees, frozenset(takes), reason=reason)

    def refusal(self, facts: State, solve: Callable[[Sequence[Obstruction]], Plan]) -> NoPlan | None:
        """The error for a task that has no plan under these rules, shown by a plan that breaks one.

        `solve` plans from `facts` under some of the rules. It raises `NoPlan` if there is none even without any.
        """
        rules = self.at(facts)
        proved = [rule for rule in rules if self._kind_of(rule) == _IMPOSSIBLE]
        if len(proved) < len(rules):
            with suppress(
                NoPlan
            ):  # If the proved rules leave a plan, the goal is not shown to be impossible.
                return self._first_broken(rules, solve(proved))
        return self._first_broken(proved, solve(())) if rules else None

    def _first_broken(self, rules: Sequence[Obstruction], plan: Plan) -> NoPlan | None:
        for action in plan:
            for rule in (rule for rule in rules if rule.active and action in rule.blocked):
                kind = self._kind_of(rule)
                step = "the robot cannot make" if kind == _IMPOSSIBLE else "hwm has no way to make"
                way_out = (
                    "Give the domain a way to do it with one thing in the hand at a time."
                    if rule.cleared_by
                    else "Change that in the scene, or the goal."
                )
                message = f"Every plan needs a step that {step}, such as {action}: {rule.reason}."
                return NoPlan(f"{message}\n  {way_out}", kind=kind, objects=action.args)
            rules = advance(rules, action)
        return None

    def _kind_of(self, rule: Obstruction) -> str:
        return self._bans.get(rule, _IMPOSSIBLE)

    @cached_property
    def _bans(self) -> dict[Obstruction, str]:
        """Each with its kind of failure. An untyped domain may put a drawer on the table, or a can into a spoon."""
        binding, banned = self._binding, defaultdict[_Ban, set[Action]](set)
        given = binding.facts(binding.task.init)
        for action, effects in binding.task.ground_actions().items():
            for fact in () if effects.conditional else sorted(binding.facts(effects.adds) - given):
                if ban := self._ban_on(fact):
                    banned[ban].add(action)
                    break
        return {
            Obstruction(frozenset(actions), frozenset(), reason=ban.reason): ban.kind
            for ban, actions in banned.items()
        }

    def _ban_on(self, fact: Fact) -> _Ban | None:
        """Why no action that adds a fact is ever planned, if that is so."""
        bodies, relations = self._scene.bodies, self._binding.relations
        if fact.negated or fact.relation not in (*LOCATING, "holding"):
            return None
        if missing := [name for name in fact.args if name not in bodies]:
            return _Ban(_IMPOSSIBLE, f"{missing[0]} has no body")
        thing, place = bodies[fact.args[0]], bodies[fact.args[-1]]
        if is_ruled_out_by_fixing(self._scene, relations, fact):
            return _Ban(_IMPOSSIBLE, f"{thing.name} is fixed")
        if thing.fixed and not (fact.relation == "holding" and thing.shape.has_handle):
            reason = (
                f"{thing.name} is fixed, and '{fact.relation}' is brought about by moving what it names first"
            )
            return _Ban("no-skill", reason)
        usual = relations["in"] is RELATIONS["in"]  # A user's `in` may need no room.
        if fact.relation == "in" and usual and place.known and place.shape.cavity is None:
            if place.shape.is_convex:
                return _Ban(_IMPOSSIBLE, f"{place.name} has no room inside")
            return _Ban("no-room", f"room inside {place.name} was not found in its model")
        return None
