"""The relation `at x y`: x has the centre and the orientation of y, up to the turns that leave x looking the same."""

from __future__ import annotations

import math
from collections.abc import Iterator

import numpy as np
from numpy.random import Generator

from hwm.geometry.pose import Pose
from hwm.geometry.symmetry import symmetry_of
from hwm.world.margins import FAR, PER_RADIAN, all_of, once_let_go
from hwm.world.scene import Scene, WorldState, bounds

_SPENT = 0.5  # The share of a tolerance that a proposal may use. The rest is left to the hand.
_ASIDE = 8  # Directions in which a pose is shifted, for when a neighbour stands a little in the way.
_SAME_SIDE = math.cos(0.1)  # Two orientations whose verticals agree this well have the same side up.


def at(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return at_margin(scene, state, x, y) <= 0


def at_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """How far beyond the tolerances of `y` it is from the nearest of the poses that would do."""
    if x == y or state.shape(scene, x).is_region:
        return FAR
    target, pose = scene.bodies[y], state.poses[x]
    axes = 2 if target.any_height else 3
    margins = []
    for goal in exact_poses(scene, state, x, y):
        offset = math.dist(pose.position[:axes], goal.position[:axes]) - target.tolerance
        turn = pose.angle(goal) - target.angle_tolerance
        margins.append(all_of(offset, PER_RADIAN * turn))
    return once_let_go(state, x, min(margins))


def exact_poses(scene: Scene, state: WorldState, x: str, y: str) -> list[Pose]:
    """The poses in which `x` looks as it would just at `y`. About an axis of revolution, it is turned the least."""
    return symmetry_of(state.shape(scene, x)).alike(state.poses[y], state.poses[x])


def at_proposals(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """Every exact pose, the least turned first. Near misses come before those that put another side up."""
    target, now = scene.bodies[y], state.poses[x]
    goals = sorted(exact_poses(scene, state, x, y), key=now.angle)
    same_side = [goal for goal in goals if goal.rotation[2] @ now.rotation[2] > _SAME_SIDE]
    first = same_side or goals
    if now.angle(first[0]) <= _SPENT * target.angle_tolerance or target.angle_tolerance >= math.pi:
        first = [*first, Pose.of(first[0].position, now.rotation)]
    for goal in first:
        yield from _at_each_height(scene, state, x, y, goal)
    for shift in _near_misses(_SPENT * target.tolerance):
        yield from _at_each_height(scene, state, x, y, first[0].shifted(shift))
    for goal in goals:
        if goal not in first:
            yield from _at_each_height(scene, state, x, y, goal)


def _near_misses(length: float) -> Iterator[tuple[float, float, float]]:
    """Shifts that lift a thing, as if its pose were written a little too low, and then those that also go aside."""
    yield 0.0, 0.0, length
    side = length / math.sqrt(2)
    for angle in np.linspace(0, math.tau, _ASIDE, endpoint=False):
        yield side * math.cos(angle), side * math.sin(angle), side


def _at_each_height(scene: Scene, state: WorldState, x: str, y: str, goal: Pose) -> Iterator[Pose]:
    """The pose itself. Where any height will do, it is put on the table and on the top of each thing there."""
    if not scene.bodies[y].any_height:
        yield goal
        return
    corners = goal.apply(state.shape(scene, x).corners)
    low, high = corners.min(axis=0), corners.max(axis=0)
    tops = set()
    for name in state.poses:
        if name != x and not state.shape(scene, name).is_region:
            other_low, other_high = bounds(scene, state, name)
            if name in scene.grounds or ((other_low < high) & (low < other_high))[:2].all():
                tops.add(float(other_high[2]))
    yield from (goal.shifted((0, 0, top - low[2])) for top in sorted(tops))
