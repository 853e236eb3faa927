"""A repair for what no hand gets at in a loose vessel: the vessel is poured out, and put back."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hwm.planning.agenda import moves_of
from hwm.planning.impasse import Impasse, Insertion
from hwm.skills.decomposition import moves_for
from hwm.skills.pour import Pour
from hwm.skills.skill import Change
from hwm.world.keyframe import carried_objects
from hwm.world.relations import Fact, support
from hwm.world.scene import Belief
from hwm.world.subgoal import Move
from hwm.world.surfaces import ground_under


def tip_out(impasse: Impasse) -> Iterator[Insertion]:
    """Straight into the thing's place if all in the vessel is to go there, and else onto the ground."""
    scene, dead_end = impasse.scene, impasse.dead_end
    move, state = dead_end.move, dead_end.state
    place = support(scene, state, move.subject) if move.takes and state.held is None else None
    if place is None or place.relation != "in" or (vessel := place.args[1]) not in scene.movable:
        return
    if scene.bodies[vessel].obstacle or vessel in scene.guardrails.upright:
        return
    contents = carried_objects(scene, replace(state, held=vessel), vessel)
    later = moves_of(impasse.agenda)[dead_end.index + 1 :]
    aims = {each.subject: each.effects for each in later[::-1] if each.releases}
    if later[:1] and (container := later[0].container) and later[0].subject == move.subject:
        facts = [Fact("in", (name, container)) for name in contents]
        if all(fact in aims.get(fact.args[0], ()) for fact in facts):
            yield Insertion(dead_end.index, _pouring(impasse, state, vessel, facts), 2)
    if aims.keys() | {move.subject} >= set(contents):  # Nothing is spilled that was to stay.
        ground = ground_under(scene, state, vessel)
        yield Insertion(
            dead_end.index, _pouring(impasse, state, vessel, [Fact("on", (x, ground)) for x in contents])
        )


def _pouring(impasse: Impasse, state: Belief, vessel: str, facts: Sequence[Fact]) -> tuple[Move, ...]:
    inside = frozenset(Fact("in", (fact.args[0], vessel)) for fact in facts)
    home = frozenset(filter(None, [support(impasse.scene, state, vessel)]))
    change = Change(frozenset(facts), inside, home, named=Fact(Pour.name, (vessel,)))
    return moves_for(impasse.scene, impasse.skills, change)
