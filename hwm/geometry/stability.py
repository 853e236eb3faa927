"""The ways up in which a shape rests on a table."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape

TOPPLED = math.radians(30)
"""More than a thing turns as it settles, and less than from one face to the next."""
_LEAST_MARGIN = math.radians(3)  # Of tilt that it must survive.
_APART = math.cos(math.radians(40))
_MOST = 12


@lru_cache(maxsize=64)
def stable_ups(shape: Shape) -> tuple[Array, ...]:
    """Directions in the shape's frame that may point up, the steadiest first, and no two alike."""
    from scipy.spatial import ConvexHull

    corners = shape.corners - shape.center_of_mass
    hull = ConvexHull(corners)
    planes = np.unique(hull.equations.round(5), axis=0)
    found: list[tuple[float, float, int, Array]] = []
    for *normal, offset in planes[np.argsort(-planes[:, 3])[:400]]:
        down = np.array(normal) / np.linalg.norm(normal)
        face = corners[corners @ down + offset > -3e-4] @ _across(down)
        try:
            margin = -ConvexHull(face).equations[:, 2].max()
        except RuntimeError:  # A sliver.
            continue
        if (steadiness := math.atan2(margin, -offset)) > _LEAST_MARGIN:
            # Among equals, as the sides of a cylinder are, those along the shape's own axes come first.
            found.append((-round(steadiness, 2), -np.abs(down).max(), len(found), -down))
    ups: list[Array] = []
    for *_, up in sorted(found):
        ups += [up] * all(up @ other < _APART for other in ups)
    return tuple(ups[:_MOST])


def turned_up(pose: Pose, up: Array) -> Pose:
    """The pose after the least turn that makes `up`, given in its own frame, point up."""
    now = pose.rotation @ up
    axis = np.cross(now, (0, 0, 1.0))
    sine = float(np.linalg.norm(axis))
    if sine < 1e-6:  # Half a turn may be about any level axis; one of its own keeps its sides in line.
        axis, sine = pose.rotation[:, np.argmin(np.abs(pose.rotation[2]))] * (1e-9, 1e-9, 0), 1e-9
    turn = axis / np.linalg.norm(axis) * math.atan2(sine, now[2])
    return Pose.of(pose.position, rotation_about(turn) @ pose.rotation)


def _across(axis: Array) -> Array:
    """Two columns that are square to `axis` and to each other."""
    first = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis))])
    first /= np.linalg.norm(first)
    return np.column_stack([first, np.cross(axis, first)])
