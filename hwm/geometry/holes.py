"""The holes that go right through a shape, as in a ring or a mug's handle, and the rods that may go through them."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hwm.geometry.convex import crossings, extents, moved_part, principal_axes
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape, corners_of

_CELLS = 80
_LEAST_RADIUS = 0.003  # [m]


@dataclass(frozen=True, eq=False)
class Hole:
    """An opening that goes right through a shape."""

    pose: Pose
    """In the shape's frame: in the middle of the hole, with z through it."""
    radius: float
    """Of the thickest rod that passes."""
    points: Array
    """They fill the opening, halfway through, in the shape's frame."""


@dataclass(frozen=True, eq=False)
class Rod:
    """A long, thin part of a shape, which could go through a hole."""

    pose: Pose
    """In the shape's frame: in its middle, with z along it."""
    length: float
    radius: float


@lru_cache(maxsize=64)
def rods_of(shape: Shape) -> tuple[Rod, ...]:
    """The parts that are much longer than they are thick."""
    rods = []
    for part in shape.parts:
        corners = corners_of([part])
        axes = part.pose.rotation if part.mesh is None else principal_axes(corners)
        low, high = (corners @ axes).min(axis=0), (corners @ axes).max(axis=0)
        thin, thick, long = np.argsort(high - low)
        if (high - low)[long] > 2 * (high - low)[thick]:
            turn = np.column_stack([axes[:, thin], np.cross(axes[:, long], axes[:, thin]), axes[:, long]])
            rods.append(
                Rod(Pose.of(axes @ (low + high) / 2, turn), (high - low)[long], (high - low)[thick] / 2)
            )
    return tuple(rods)


@lru_cache(maxsize=64)
def holes_of(shape: Shape) -> tuple[Hole, ...]:
    """The widest first. They are sought along the shape's z, and all round across it."""
    if len(shape.parts) < 3:  # Fewer convex parts enclose nothing.
        return ()
    level = Pose.of((0, 0, 0), rotation_about((0, math.pi / 2, 0)))
    views = [Pose(), *(Pose.at((0, 0, 0), math.radians(yaw)) @ level for yaw in range(0, 180, 15))]
    kept: list[Hole] = []
    for hole in sorted(
        (hole for view in views for hole in _seen(shape, view)), key=lambda hole: -len(hole.points)
    ):
        if all(
            np.linalg.norm(other.points - hole.pose.position, axis=1).min() > other.radius for other in kept
        ):
            kept.append(hole)
    return tuple(kept)


def _seen(shape: Shape, view: Pose) -> list[Hole]:
    """Those that show against the light when one looks along the view's z."""
    from scipy import ndimage

    parts = [moved_part(part, view.inverse()) for part in shape.parts]
    cell = float(shape.size.max()) / _CELLS
    low, high = extents(parts)
    ticks = [np.arange(low[k] - 1.5 * cell, high[k] + 2 * cell, cell) for k in (0, 1)]
    enter, leave = crossings(parts, 2, ticks)
    near, far = enter.min(axis=0), leave.max(axis=0)
    solid = ndimage.binary_closing(np.isfinite(near)) | np.isfinite(near)
    labels, count = ndimage.label(ndimage.binary_fill_holes(solid) & ~solid)
    found = []
    for inside in (labels == label for label in range(1, count + 1)):
        room = ndimage.distance_transform_edt(inside)
        rim = ndimage.binary_dilation(inside, iterations=2) & np.isfinite(near)
        if (radius := (room.max() - 0.5) * cell) < _LEAST_RADIUS or not rim.any():
            continue
        # The hole is where its rim is thinnest: in a mug's handle, and not beside it in the mug's wall.
        thin = (far[rim] - near[rim]) <= np.percentile(far[rim] - near[rim], 30)
        depth = float(np.median((near[rim] + far[rim])[thin])) / 2
        rows, columns = np.nonzero(inside)
        points = np.column_stack([ticks[0][rows], ticks[1][columns], np.full(len(rows), depth)])
        middle = points[room[inside] > 0.9 * room.max()].mean(axis=0)
        found.append(Hole(view @ Pose.at(middle), radius, view.apply(points)))
    return found
