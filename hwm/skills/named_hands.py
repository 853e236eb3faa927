"""The moves of an action that says which hands take, give or let go."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import replace

from hwm.skills.handover import handover, letting_go, taking_over
from hwm.skills.skill import Change
from hwm.world.relations import Fact
from hwm.world.subgoal import Move


def by_named_hands(change: Change, moves_for: Callable[[Change], tuple[Move, ...]]) -> tuple[Move, ...]:
    """`moves_for` gives the moves of a change that names no hand. What passes between hands comes before those."""
    passing: list[Move] = []
    facts = {fact for fact in change.facts if not fact.hand}
    givers, takers = dict[str, tuple[str, ...]](), dict[str, tuple[str, ...]]()
    for name in sorted({fact.args[0] for fact in change.facts if fact.hand and fact.args}):
        gives, takes = _hands(change.facts, name, True), _hands(change.facts, name, False)
        keeps = tuple(hand for hand in _hands(change.before, name, False) if hand not in (*gives, *takes))
        if gives and takes:
            passing += handover(name, gives[0], takes[0])
        elif keeps and takes:
            passing += handover(name, keeps[0], takes[0])[0], taking_over(name, takes[0])
        elif keeps:
            passing += [letting_go(name, hand) for hand in gives]
        else:
            facts.add(Fact("holding", (name,), negated=bool(gives)))
            (givers if gives else takers)[name] = gives or takes

    def by_its_hands(move: Move) -> Move:
        if move.takes and (hands := takers.get(move.subject)):
            return replace(
                move, hands=hands, effects=tuple(Fact("holding", (move.subject,), hand=x) for x in hands)
            )
        return replace(move, hands=givers.get(move.held_before or "", ()))

    # The hand that takes a thing is not the one that holds what that lies in.
    held = None if takers and change.held not in givers else change.held
    before, after = (frozenset(f._replace(hand="") for f in own) for own in (change.before, change.after))
    rest = moves_for(replace(change, facts=frozenset(facts), before=before, after=after, held=held))
    return (*passing, *map(by_its_hands, rest))


def _hands(facts: Iterable[Fact], name: str, negated: bool) -> tuple[str, ...]:
    return tuple(sorted(f.hand for f in facts if f.hand and f[:3] == ("holding", (name,), negated)))
