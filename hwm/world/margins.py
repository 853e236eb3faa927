"""What the distances of relations are made of.

A *margin* is a signed length in metres: how far a state is from a relation, or, if negative, how far within it.
It is worked out from a few measures of the bodies, so it may be a little off where the relation's test has finer
rules. `hwm.world.relations` lets the test decide whether a distance is zero, and takes the rest from the margin.
"""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.scene import Scene, WorldState

PER_RADIAN = 0.05
"""An angle counts as the arc that it sweeps at this radius, in [m], which is that of a thing in the hand."""
LETTING_GO = 0.01
"""What it counts to open or shut the fingers, in [m]: about as far as they move to do so."""
FAR = 1.0
"""The distance where nothing shows the way, in [m]. It is more than an arm's reach."""


def all_of(*margins: float) -> float:
    """The margin of several conditions together. Each that is unmet adds to it, so none hides another's slope."""
    unmet = [margin for margin in margins if margin > 0]
    return math.hypot(*unmet) if unmet else float(max(margins))


def once_let_go(state: WorldState, x: str, margin: float) -> float:
    """The margin of a relation that also needs `x` out of the hand."""
    return max(margin, 0.0) + LETTING_GO if state.is_in_a_hand(x) else margin


def outside_box(points: Array, half: Array) -> Array:
    """Signed distances of points, (..., D), from a box about the origin with these half extents."""
    excess = np.abs(points) - half
    return np.asarray(np.linalg.norm(np.maximum(excess, 0), axis=-1) + np.minimum(excess.max(axis=-1), 0))


def gap_to(scene: Scene, state: WorldState, points: Array, y: str) -> float:
    """The least signed distance of points in the world from `y`. A region counts as its box, a pose as a point."""
    shape, local = state.shape(scene, y), state.poses[y].local(points)
    if shape.is_pose:
        return float(np.linalg.norm(local, axis=1).min())
    if shape.is_region:
        return float(outside_box(local, shape.size / 2).min())
    return float(shape.distance(local, state.travel.get(y, 0.0))[0].min())


def surface_gap(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """The same from the surface of `x`."""
    shape = state.shape(scene, x)
    points = np.zeros((1, 3)) if shape.is_pose else shape.surface
    return gap_to(scene, state, state.poses[x].apply(points), y)


def beside(scene: Scene, state: WorldState, point: Array, y: str) -> float:
    """Seen from above, how far a point lies outside the extents of `y`; negative if it is over or under them."""
    shape, pose = state.shape(scene, y), state.poses[y]
    up = int(np.argmax(np.abs(pose.rotation[2])))
    level_point = np.array([*point[:2], pose.position[2]])
    across, half = np.delete(pose.local(level_point), up), np.delete(shape.size / 2, up)
    if shape.round and up == 2:
        return float(np.linalg.norm(across) - half[0])
    return float(outside_box(across, half))


def joint_length(scene: Scene, state: WorldState, x: str) -> float:
    """What the whole travel of a joint counts, in [m]: the way that its handle goes. A knob counts as an angle."""
    joint = state.shape(scene, x).joint
    assert joint is not None
    if joint.kind != "hinge":
        return abs(joint.travel)
    radius = float(np.linalg.norm(np.cross(joint.handle.position - joint.origin, joint.axis)))
    return abs(joint.travel) * max(radius, PER_RADIAN)
