"""Putting a fitted thing's thin walls behind their points, which by distance alone fit either side of a wall."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import lines_of_sight
from hwm.perception.fitting import NOISY, Fit, estimate_pose, fits_near, good_error
from hwm.world.protocols import View

_SQUARELY = 0.2  # The cosine between a face's normal and the way to a camera, below which it is seen edge on.
_FEWEST = 8  # Points that show a wall.
_DEPTHS = np.arange(0.001, 0.03, 0.001)  # [m]. A fit does not get to the far side of a thicker wall.


def fit_with_walls(
    shape: Shape, points: Array, views: Sequence[View], expected: Pose | None, noise: float, held: bool
) -> Fit:
    """As `estimate_pose`. A fit near `expected` is mended before any afar is tried, where a mug has any yaw."""

    def mended(fit: Fit) -> Fit:
        if (faced := _facing_the_cameras(shape, fit.pose, points, views)) is fit.pose:
            return fit
        again = fits_near(shape, points, faced, noise, held, 0.0)[-1]
        return again if again.error < fit.error + NOISY / 2 else fit

    if expected is not None:
        near = mended(fits_near(shape, points, expected, noise, held, 0.0)[-1])
        if near.error <= good_error(shape, noise):
            return near
    return mended(estimate_pose(shape, points, expected, noise, held))


def _facing_the_cameras(shape: Shape, pose: Pose, points: Array, views: Sequence[View]) -> Pose:
    """Shift `pose` by a wall's thickness, along each axis on which most points lie on a face's far side."""
    local = pose.local(points)
    normals = shape.visible_distance(local)[1]
    facing = (normals * (lines_of_sight(views, points) @ pose.rotation)).sum(axis=1)
    shift = np.zeros(3)
    for axis in range(3):
        along = np.abs(normals[:, axis]) > 1 - _SQUARELY
        behind = np.flatnonzero(along & (facing < -_SQUARELY))
        if len(behind) >= max(_FEWEST, (along & (facing > _SQUARELY)).sum()):
            sides = np.sign(normals[behind, axis])
            side = 1.0 if sides.sum() >= 0 else -1.0
            way = side * np.eye(3)[axis]
            shift += way * _thickness(shape, local[behind[sides == side]], -way)
    return pose @ Pose.at(shift) if shift.any() else pose


def _thickness(shape: Shape, points: Array, inwards: Array) -> float:
    """How far most of the points have to go through the shape to be at its other side, or 0 if that is too far."""
    for depth in _DEPTHS:
        distances, normals = shape.visible_distance(points + depth * inwards)
        if np.mean((distances >= 0) & (normals @ inwards > 0)) > 0.5:
            return float(depth - np.median(distances))
    return 0.0
