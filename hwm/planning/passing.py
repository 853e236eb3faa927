"""Repairs for a robot with several hands: passing a thing to another, and holding one out for another to work on."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

from hwm.planning.agenda import moves_of
from hwm.planning.hand_choice import gets_to
from hwm.planning.impasse import Impasse, Insertion
from hwm.skills.decomposition import moves_to
from hwm.skills.handover import handover, holding_out
from hwm.world.relations import Fact, support
from hwm.world.subgoal import Move
from hwm.world.surfaces import ground_under

_LONG = 0.12  # [m]. What is shorter leaves two hands so little room that it is better set down in between.


def hand_over(impasse: Impasse) -> Iterator[Insertion]:
    """Where only another hand gets a thing to its place, that takes it: in the air, or from the ground between them.

    A handover in the air that the task asks for, and that finds no way, is made by the ground too.
    """
    scene, (move, state), index = (
        impasse.scene,
        (impasse.dead_end.move, impasse.dead_end.state),
        impasse.dead_end.index,
    )
    moves = moves_of(impasse.agenda)
    for first in range(max(0, index - 2), min(index + 1, len(moves) - 2)):
        if (offer := moves[first]).is_holding_out and moves[first + 2].is_letting_go and offer.partner:
            yield Insertion(
                first, _by_the_ground(impasse, offer.subject, offer.hands[0], offer.partner), replaces=3
            )
            return
    holders = state.holders(move.subject)
    if not (move.releases and move.relocates) or move.hands or move.partner or len(holders) != 1:
        return
    for taker in (hand for hand in state.holders(None) if gets_to(scene, state, move, hand)):
        ways = [
            handover(move.subject, holders[0], taker),
            _by_the_ground(impasse, move.subject, holders[0], taker),
        ]
        is_long = state.shape(scene, move.subject).size.max() > _LONG
        yield from (Insertion(index, way) for way in (ways if is_long else ways[::-1]))


def hold_out(impasse: Impasse) -> Iterator[Insertion]:
    """Where a move is about something that another hand holds, that brings it to where both reach."""
    scene, move, state, index = (
        impasse.scene,
        impasse.dead_end.move,
        impasse.dead_end.state,
        impasse.dead_end.index,
    )
    if move.is_between_hands or (index and moves_of(impasse.agenda)[index - 1].is_holding_out):
        return
    place = support(scene, state, move.subject)
    for name in filter(None, (move.target, *(place.args[1:] if place else ()))):
        workers = [x for x in state.holders(move.held_before) if x in (move.hands or [x])]
        for holder in state.holders(name) if workers and len(state.holders(name)) == 1 else ():
            yield Insertion(index, (holding_out(name, holder, workers[0]),))


def _by_the_ground(impasse: Impasse, name: str, giver: str, taker: str) -> tuple[Move, ...]:
    scene, skills = impasse.scene, impasse.skills
    down = Fact("on", (name, ground_under(scene, impasse.dead_end.state, name)))
    place = replace(moves_to(scene, skills, down, name)[-1], hands=(giver,), partner=taker)
    return place, *moves_to(scene, skills, Fact("holding", (name,), hand=taker))
