"""What touches a body, and which of those hold it up. It is statics from poses alone, so it works on beliefs too."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.scene import Scene, WorldState, bounds

TOUCH = 0.004  # [m]: estimated bodies this close are taken to touch.
_FACING = 0.3  # The least vertical part of the normal of a surface that takes weight. Steeper ones are walls.
_LEANING = math.radians(30)  # Friction holds little on a steeper slope, so the lower support does the work.
# A ball or a lying can touches at a point or along a line, which holds no centre. So each point counts as a patch.
_PATCH = 0.0005 * np.array([(1, 1), (1, -1), (-1, 1), (-1, -1)])  # [m]
_MOST_POINTS = 1500  # Of a surface, for a test of touch.


def touching(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if state.contacts is not None:
        return (x, y) in state.contacts
    first, second = state.shape(scene, x), state.shape(scene, y)
    if second.joint is None:
        reach = (math.hypot(*first.size) + math.hypot(*second.size)) / 2
        if state.poses[x].distance(state.poses[y]) > reach + TOUCH:
            return False
    points = (state.poses[y].inverse() @ state.poses[x]).apply(first.surface)
    if second.joint is None:
        along_x, along_y, along_z = (np.abs(points) <= second.size / 2 + TOUCH).T
        points = points[along_x & along_y & along_z]
    points = points[:: 1 + len(points) // _MOST_POINTS]
    return bool(len(points)) and second.distance(points, state.travel.get(y, 0.0))[0].min() <= TOUCH


def neighbours(scene: Scene, state: WorldState, x: str) -> list[str]:
    """The solid bodies that touch `x`."""
    solid = (y for y in state.poses if y != x and not state.shape(scene, y).is_region)
    return [y for y in solid if touching(scene, state, x, y)]


def centre_of_mass(scene: Scene, state: WorldState, x: str) -> Array:
    return state.poses[x].apply(state.physical(scene, x).center_of_mass)


def footholds(scene: Scene, state: WorldState, x: str, y: str) -> Array:
    """The points, in the world, at which the underside of `x` meets a surface of `y` that faces up."""
    if state.contacts is not None:
        rows = state.contacts.get((x, y), np.empty((0, 6)))
        return rows[rows[:, 5] > _FACING, :3]
    shape, pose = state.shape(scene, x), state.poses[x]
    points = pose.apply(shape.surface)
    gaps, normals = state.shape(scene, y).distance(state.poses[y].local(points), state.travel.get(y, 0.0))
    near = (gaps <= TOUCH) & (normals @ state.poses[y].rotation[2] > _FACING)
    if not near.any():
        return points[near]
    # Points on the sides of `x` would carry an edge of `y` on into a narrow gap.
    own_normals = shape.distance(shape.surface[near])[1]
    return points[near][own_normals @ pose.rotation[2] < -_FACING]


def surrounds(points: Array, centre: Array) -> bool:
    """Whether, seen from above, `centre` lies within the points' convex hull."""
    offsets = (points[:, None, :2] - centre[:2] + _PATCH).reshape(-1, 2)
    angles = np.sort(np.arctan2(offsets[:, 1], offsets[:, 0]))
    return len(angles) > 0 and bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi)


def is_over(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether the centre of `x` lies over the top face of `y`."""
    below, middle = state.shape(scene, y), state.poses[x].position
    if middle[2] <= state.poses[y].position[2]:
        return False
    centre = state.poses[y].local(middle)
    up = int(np.argmax(np.abs(state.poses[y].rotation[2])))
    across = np.delete(centre, up) / np.delete(below.size / 2, up)
    if (np.linalg.norm(across) if below.round and up == 2 else np.abs(across).max()) > 1:
        return False
    # A mesh or a bowl has no one top face, so whatever lies over its middle will do.
    uneven = below.mesh is not None or (below.cavity is not None and below.joint is None)
    return uneven or bool(abs(centre[up]) >= below.size[up] / 2)


def carries_alone(scene: Scene, state: WorldState, y: str, x: str) -> bool:
    """Whether `x` would stand on `y` if all else were taken away."""
    points, centre = footholds(scene, state, x, y), centre_of_mass(scene, state, x)
    return surrounds(points, centre) and bool(points[:, 2].min() <= centre[2])


def bears(scene: Scene, state: WorldState, y: str, x: str) -> bool:
    """Whether `y`, which touches `x`, carries it from below: alone, or as one pier of a bridge does."""
    others = [z for z in neighbours(scene, state, x) if z != y]
    if not others and is_over(scene, state, x, y):  # This needs no more of the shapes than a look can tell.
        return True
    if carries_alone(scene, state, y, x):
        return True
    if any(len(footholds(scene, state, x, z)) for z in others):
        return shares(scene, state, y, x)
    if is_over(scene, state, x, y):
        return True
    return _is_steady(state, bool(others)) and _stands_on(scene, state, x, footholds(scene, state, x, y))


def shares(scene: Scene, state: WorldState, y: str, x: str) -> bool:
    """Whether `y` and others hold `x` up between them. What could carry it alone shares it with nobody."""
    own, centre = footholds(scene, state, x, y), centre_of_mass(scene, state, x)
    if not _stands_on(scene, state, x, own):
        return False
    touched = [z for z in neighbours(scene, state, x) if z != y]
    others = {z: points for z in touched if len(points := footholds(scene, state, x, z))}
    if not others or not others.keys().isdisjoint(scene.grounds):
        return False
    if any(surrounds(points, centre) for points in (own, *others.values())):
        return False
    underside = bounds(scene, state, y)[0][2]
    if any(_leans(own, points, underside) for points in others.values()):
        return False
    is_propped = len(touched) > len(others)
    return _is_steady(state, is_propped) or surrounds(np.concatenate([own, *others.values()]), centre)


def _is_steady(state: WorldState, is_propped: bool) -> bool:
    """Whether a thing may stand although its weight is not over its footholds.

    It may if something props it or weighs it down. And a simulator's state, unlike an imagined one, has been
    through physics: friction may hold it, and if nothing does it is not at rest, which the judge sees.
    """
    return is_propped or state.contacts is not None


def _stands_on(scene: Scene, state: WorldState, x: str, points: Array) -> bool:
    """Whether there are footholds, and `x` does not hang from them."""
    return len(points) > 0 and bool(points[:, 2].min() <= centre_of_mass(scene, state, x)[2])


def _leans(upper: Array, lower: Array, underside: float) -> bool:
    """Whether a thing with these two sets of footholds stands on the lower, and only leans on the upper.

    It does if its foot is on the ground, as low as the `underside` of the upper support, or if it is steep.
    """
    rise = upper[:, 2].min() - lower[:, 2].min()
    if rise <= TOUCH:
        return False
    run = math.dist(upper[:, :2].mean(axis=0), lower[:, :2].mean(axis=0))
    return bool(lower[:, 2].min() <= underside + TOUCH) or math.atan2(rise, run) > _LEANING
