"""Where a thing that no grasp gets at can be slid to, so that one does."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Pose
from hwm.skills.grasp import Grasp, is_free
from hwm.world.relations import RELATIONS, holds
from hwm.world.scene import TABLE, Belief, Scene, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.supports import floors

_HEADINGS, _LENGTHS = 16, np.arange(0.005, 0.16, 0.005)  # [m]
_ROOM = 0.008  # [m] about the hand there, since a slide does not end just where it is meant to.
_GRAZE = 0.001  # [m]


def slid_placements(scene: Scene, state: Belief, move: Move) -> Iterator[Placement]:
    """The nearest in each direction, on the same support, the nearest of all first."""
    name, pose, skill = move.subject, state.poses[move.subject], Grasp()
    floor, surface = bounds(scene, state, name)[0][2], pose.apply(state.shape(scene, name).surface)
    sides = surface[surface[:, 2] > floor + 0.004]
    if not len(sides):
        return
    sides, others = sides[spread_out(sides, 120)], Solids(scene, state, [name])
    walls = Solids(scene, state, [name, *floors(scene, state)])
    least = min(_GRAZE, walls.gap(sides) - 0.0005)
    taking = Move(skill.name, name)
    grasps = [*map(tuple, skill.sample(scene, state, taking))]
    alone = replace(state, poses={x: pose for x, pose in state.poses.items() if x in (name, TABLE)})
    grasps += [each.keyframes for each in islice(skill.search(scene, alone, taking, ease=False), 12)]

    ways = [pose.yaw + k * math.tau / _HEADINGS for k in range(_HEADINGS)]
    for length in _LENGTHS:
        for heading in list(ways):
            shift = length * np.array([math.cos(heading), math.sin(heading), 0])
            there = replace(state, poses={**state.poses, name: pose.shifted(shift)})
            if walls.gap(sides + shift) < least or not all(
                holds(RELATIONS, scene, there, f) for f in move.effects
            ):
                ways.remove(heading)
                continue
            moved = ([replace(k, gripper=k.gripper.shifted(shift)) for k in grasp[:2]] for grasp in grasps)
            if length > 0.014 and any(is_free(scene, others, grasp, _ROOM) for grasp in moved):
                ways.remove(heading)
                yield Placement(
                    Pose.at((*(pose.position + shift)[:2], floor), heading), goal=pose.shifted(shift)
                )
