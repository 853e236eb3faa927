"""Repairs that first move other things: what is in the way or at risk, or a weight that steadies."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from hwm.planning.agenda import moves_of
from hwm.planning.heaps import heap_of
from hwm.planning.helpers import weights
from hwm.planning.impasse import Impasse, Insertion
from hwm.planning.refinement import DeadEnd
from hwm.robot.arm import GRAVITY
from hwm.sampling.counts import FEW
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.skills.meaning import PUSH
from hwm.world.relations import RELATIONS, Fact, holds, support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import INVENTED, Move, Purpose
from hwm.world.supports import resting_on
from hwm.world.surfaces import ground_under


def set_aside(impasse: Impasse) -> Iterator[Insertion]:
    """What is in the way, or would come to harm, is moved first: within its own place if that will do."""
    scene, skills, (index, state) = impasse.scene, impasse.skills, impasse.last_free_hand()
    if state.held is not None or all(each.cause == "hand-busy" for each in impasse.dead_end.rejections):
        return
    groups = _blockers(scene, impasse.dead_end)[:FEW]
    purpose: Purpose = (
        "route" if all(each.cause == "no-route" for each in impasse.dead_end.rejections) else "aside"
    )
    for group in (group for group in groups if set(group) <= set(scene.movable)):
        names = with_their_loads(scene, state, group)
        if impasse.dead_end.move.subject in names:
            continue
        place = support(scene, state, names[0])
        if len(names) == 1 and place is not None and place.args[-1] not in scene.grounds:
            yield Insertion(index, moves_aside(scene, skills, state, names[0], place))
        yield Insertion(
            index,
            tuple(move for x in names for move in moves_aside(scene, skills, state, x, purpose=purpose)),
        )
    for (name,) in (group for group in groups if len(group) == 1):
        if name in scene.movable:
            if _resistance(scene, state, name) < PUSH:
                heap = heap_of(scene, state, moves_of(impasse.agenda)[index:])
                yield Insertion(index, (Move(INVENTED, name, purpose=purpose, along=heap),))
        else:
            other_end = Fact("closed" if state.travel[name] > 1 / 2 else "open", (name,))
            if state.shape(scene, name).has_handle:
                yield Insertion(index, moves_to(scene, skills, other_end))
            yield Insertion(index, (Move(INVENTED, name, effects=(other_end,)),))


def shove_through(impasse: Impasse) -> Iterator[Insertion]:
    """Where the domain wants the base somewhere, it pushes its way past loose things that no hand can clear."""
    scene, dead_end = impasse.scene, impasse.dead_end
    for group in _blockers(scene, dead_end)[:1] if dead_end.move.is_drive else ():
        is_loose, most = set(group) <= set(scene.movable), scene.guardrails.contact_force
        if is_loose and all(_resistance(scene, dead_end.state, name) < most for name in group):
            yield Insertion(
                dead_end.index, (replace(dead_end.move, along=(*dead_end.move.along, *group)),), 1
            )


def weigh_it_down(impasse: Impasse) -> Iterator[Insertion]:
    """Where a placement would tip its target, something heavy is put on that first."""
    scene, dead_end, (index, state) = impasse.scene, impasse.dead_end, impasse.last_free_hand()
    target = dead_end.move.target
    tips = any(each.cause == "harm" and target in each.blockers for each in dead_end.rejections)
    if tips and state.held is None and target is not None:
        for weight in weights(scene, state, dead_end.move):
            yield Insertion(index, moves_to(scene, impasse.skills, Fact("on", (weight, target))))


def for_an_unclaimed(scene: Scene, skills: Skills, state: Belief, fact: Fact) -> Iterator[tuple[Move, ...]]:
    """Moves for a fact that no skill aims at: taking away what makes it false, or else an invented one."""
    if state.held is not None or fact.relation not in RELATIONS or not set(fact.args) <= state.poses.keys():
        return
    culprits, needed = [x for x in scene.movable if x in state.poses and x not in fact.args], list[str]()

    def holds_without(names: Sequence[str]) -> bool:
        poses = {name: pose for name, pose in state.poses.items() if name not in names}
        return bool(holds(RELATIONS, scene, replace(state, poses=poses), fact))

    while culprits and holds_without([*needed, *culprits]):
        name = culprits.pop()
        needed += [] if holds_without([*needed, *culprits]) else [name]
    if needed:
        needed.sort(key=lambda name: -state.poses[name].position[2])
        yield tuple(move for name in needed for move in moves_aside(scene, skills, state, name))
        yield tuple(Move(INVENTED, name, purpose="aside") for name in needed)
    elif subject := next((name for name in fact.args if name in (*scene.movable, *scene.jointed)), None):
        yield (Move(INVENTED, subject, effects=(fact,)),)


def moves_aside(
    scene: Scene,
    skills: Skills,
    state: Belief,
    name: str,
    place: Fact | None = None,
    purpose: Purpose = "aside",
) -> tuple[Move, ...]:
    """The moves that take a thing well away from where it is, by default to the ground."""
    moves = moves_to(scene, skills, place or Fact("on", (name, ground_under(scene, state, name))))
    return tuple(replace(move, purpose=purpose) if move.relocates else move for move in moves)


def _resistance(scene: Scene, state: Belief, name: str) -> float:
    """About the force that slides a thing, in [N]."""
    physical = state.physical(scene, name)
    return physical.mass * GRAVITY * physical.friction


def _blockers(scene: Scene, dead_end: DeadEnd) -> list[tuple[str, ...]]:
    """Groups of things, each of which was all that stopped some way; the smallest first."""
    move, state = dead_end.move, dead_end.state
    place = None if move.is_drive else support(scene, state, move.subject)
    own = {move.subject, move.handled, move.target, *(place.args if place else ())}
    met = [
        each.blockers - own
        for each in dead_end.rejections
        if each.cause == "harm" or each.blockers.isdisjoint(own - {move.subject})
    ]
    groups = {
        tuple(sorted(names))
        for names in met
        if names and names <= {*scene.movable, *scene.jointed} & state.poses.keys()
    }
    return sorted(groups, key=lambda group: (len(group), group))


def with_their_loads(scene: Scene, state: Belief, things: Sequence[str]) -> list[str]:
    """Some things and all that stands on them, the uppermost first. What is in a vessel goes along with that."""
    names = [name for name in things if name in state.poses]
    for each in names:  # It grows as it is gone through.
        if state.shape(scene, each).cavity is None:
            names += [x for x in resting_on(scene, state, each) if x not in names]
    return sorted(names, key=lambda x: (-state.poses[x].position[2], x))
