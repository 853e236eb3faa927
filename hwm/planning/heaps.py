"""Heaps: many small things that lie anyhow against each other, and are all to be taken.

How they lie is nothing to be kept, and nothing to plan far ahead on.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.distance import chained
from hwm.sampling.counts import SEVERAL
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


def heap_of(scene: Scene, state: Belief, moves: Sequence[Move]) -> tuple[str, ...]:
    """The heap from which the first of some moves takes a thing, that thing first. Empty if there is none."""
    if not moves or not moves[0].takes:
        return ()
    built_on, widest = {move.target for move in moves}, scene.robot.gripper.max_opening
    taken = dict.fromkeys(move.subject for move in moves if move.takes and move.subject not in built_on)
    names = [
        x
        for x in taken
        if x in scene.movable and x in state.poses and state.shape(scene, x).size.max() < widest
    ]
    if len(names) < SEVERAL or names[0] != moves[0].subject:
        return ()
    places = np.array([state.poses[name].position for name in names])
    radii = np.array([np.linalg.norm(state.shape(scene, name).size) / 2 for name in names])
    is_in = chained(places, radii, np.arange(len(names)) == 0)
    extents = np.ptp(places[is_in], axis=0)
    is_a_heap = is_in.sum() >= SEVERAL and extents[2] < extents[:2].min()  # A tower or a wall is none.
    return tuple(name for name, chosen in zip(names, is_in, strict=True) if chosen and is_a_heap)
