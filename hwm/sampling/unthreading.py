"""The way off a peg or a hook."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.holes import holes_of, rods_of
from hwm.geometry.pose import Array
from hwm.world.keyframe import Keyframe, riders
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import floors

_LENGTHS = np.arange(0.01, 0.3, 0.01)  # [m]
_FREE, _GRAZE = 0.015, -0.001  # [m] from everything at the end, and on the way.
_UP = np.array([0, 0, 1.0])


def way_off(scene: Scene, belief: Belief, name: str) -> tuple[Array, ...]:
    """The shifts, one after another and each from where it is now, that free a thing through which another goes."""
    shape, pose = belief.shape(scene, name), belief.poses[name]
    if not holes_of(shape):
        return ()
    solids = Solids(scene, belief, [name, *riders(scene, belief, name), *floors(scene, belief)])
    points = pose.apply(shape.surface)
    for hole in (hole for hole in holes_of(shape) if solids.gap(pose.apply(hole.points)) <= 0):
        axis = (pose @ hole.pose).rotation[:, 2]
        ways = (
            [_UP]
            if abs(axis[2]) > 0.8
            else [*_rod_axes(scene, belief, pose.apply(hole.pose.position)), axis, -axis]
        )
        for lift, way in product([0.0] if len(ways) == 1 else [0.006, 0.012], ways):
            for length in _LENGTHS:
                gap = solids.gap(points + lift * _UP + length * way, _GRAZE)
                if gap < _GRAZE:
                    break
                if gap > _FREE:
                    return (*[lift * _UP] * (lift > 0), lift * _UP + length * way)
    return ()


def led_off(
    belief: Belief, move: Move, grasp: Sequence[Keyframe], shifts: Sequence[Array]
) -> tuple[Keyframe, ...]:
    """A grasp whose lift is replaced by the shifts of `way_off`, if there are any."""
    closed = next((k for k, keyframe in enumerate(grasp) if keyframe.squeezes), None)
    if closed is None or not shifts:
        return tuple(grasp)
    hand, pose = grasp[closed].gripper, belief.poses[move.subject]
    lifts = (
        Keyframe(hand.shifted(s), SQUEEZE, {move.subject: pose.shifted(s)}, carries=True) for s in shifts
    )
    return (*grasp[: closed + 1], *lifts)


def _rod_axes(scene: Scene, belief: Belief, point: Array) -> Iterator[Array]:
    """Both ways along each rod that passes close to a point."""
    for name, pose in belief.poses.items():
        for rod in rods_of(belief.shape(scene, name)):
            x, y, z = (frame := pose @ rod.pose).local(point)
            if math.hypot(x, y) < 0.03 and abs(z) < rod.length / 2 and abs(frame.rotation[2, 2]) < 0.8:
                yield from (frame.rotation[:, 2], -frame.rotation[:, 2])
