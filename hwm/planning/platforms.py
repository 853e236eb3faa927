"""A repair for a place in mid-air: loose things are stacked under it."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, islice, pairwise

import numpy as np

from hwm.collision.tolerances import MARGIN
from hwm.geometry.pose import Pose
from hwm.planning.helpers import free_things
from hwm.planning.impasse import Impasse, Insertion
from hwm.sampling.counts import FEW, SOME
from hwm.skills.decomposition import moves_to
from hwm.world.proposals import floor_under
from hwm.world.relations import LOCATING, RELATIONS, Fact, holds
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move


def build_a_platform(impasse: Impasse) -> Iterator[Insertion]:
    """Where a thing is to rest in a region or at a pose that has nothing under it."""
    scene, dead_end, (index, state) = impasse.scene, impasse.dead_end, impasse.last_free_hand()
    has_no_place = all(each.cause in ("no-pose", "no-room") for each in dead_end.rejections)
    if state.held is not None or not (dead_end.move.releases and has_no_place):
        return
    for fact in dead_end.move.effects:
        if fact.relation not in LOCATING or fact.negated or not set(fact.args) <= state.poses.keys():
            continue
        for stack in islice(_stacks(scene, state, dead_end.move, fact), FEW):
            facts = [Fact("under", (stack[0], fact.args[1]))]
            facts += [Fact("on", (upper, lower)) for lower, upper in pairwise(stack)]
            building = tuple(move for each in facts for move in moves_to(scene, impasse.skills, each))
            effects = (Fact("on", (fact.args[0], stack[-1])), *dead_end.move.effects)
            along = (*dead_end.move.along, *stack)  # An obstacle could not be touched otherwise.
            on_top = replace(dead_end.move, target=stack[-1], relation="on", effects=effects, along=along)
            yield Insertion(index, building, then=on_top)


def _stacks(scene: Scene, state: Belief, move: Move, fact: Fact) -> Iterator[tuple[str, ...]]:
    """Those on whose top the fact would hold. The fewest things come first, and the widest is at the bottom."""
    name, place = fact.args
    if not state.shape(scene, place).is_region:
        return
    turn = state.poses[place if RELATIONS[fact.relation].exact else name].rotation
    there = replace(
        state, poses={**state.poses, name: Pose.of(state.poses[place].position, turn)}, contacts=None
    )
    lack = bounds(scene, there, name)[0][2] - floor_under(scene, state, place, name)

    def serves(height: float) -> bool:
        poses = {**there.poses, name: there.poses[name].shifted((0, 0, height - lack))}
        return bool(holds(RELATIONS, scene, replace(there, poses=poses), fact))

    if serves(0.0):
        return
    boxes = {
        x: bounds(scene, state, x)
        for x in free_things(scene, state, move)
        if _has_a_flat_top(scene, state, x)
    }
    sizes = {x: high - low for x, (low, high) in boxes.items()}
    widest_first = sorted(sizes, key=lambda x: (-sizes[x][:2].min(), x))[:SOME]
    for count in range(1, 1 + FEW):
        yield from (
            each for each in combinations(widest_first, count) if serves(sum(sizes[x][2] for x in each))
        )


def _has_a_flat_top(scene: Scene, state: Belief, name: str) -> bool:
    shape, pose = state.shape(scene, name), state.poses[name]
    points = pose.apply(shape.surface)
    top = points[points[:, 2] > points[:, 2].max() - MARGIN, :2]
    return shape.cavity is None and bool(np.ptp(top, axis=0).min() > np.ptp(points[:, :2], axis=0).min() / 2)
