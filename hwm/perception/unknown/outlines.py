"""Circles, rectangles and polygons through points that are seen from above."""

from __future__ import annotations

import math

import cv2
import numpy as np

from hwm.geometry.pose import Array

_DRAWS = 60


def rectangle(points: Array) -> tuple[Array, Array, float]:
    """Return the centre, extents and yaw of the smallest rectangle around the points, with the yaw nearest to 0."""
    degrees = cv2.minAreaRect(np.ascontiguousarray(points[:, :2] * 1000, np.float32))[2]
    yaw = math.radians((degrees + 45) % 90 - 45)
    axes = np.array([[math.cos(yaw), -math.sin(yaw)], [math.sin(yaw), math.cos(yaw)]])
    local = points[:, :2] @ axes
    return axes @ (local.min(axis=0) + local.max(axis=0)) / 2, np.ptp(local, axis=0), yaw


def circle(points: Array, width: float) -> tuple[Array, float] | None:
    """Fit a circle that is robust to outliers. Return its centre and radius, or None if there is no sensible one.

    Points within half of `width` from the circle are its inliers.
    """
    if len(points) < 6:
        return None
    middle = points[:, :2].mean(axis=0)
    flat = points[:, :2] - middle
    # A circle is linear in these: x² + y² = 2 a x + 2 b y + c.
    terms, squares = np.column_stack([2 * flat, np.ones(len(flat))]), np.square(flat).sum(axis=1)
    triples = np.random.default_rng(0).integers(len(flat), size=(_DRAWS, 3))
    found = (np.linalg.pinv(terms[triples]) @ squares[triples, None])[..., 0]
    for _ in range(3):
        radii = np.sqrt(np.maximum(found[:, 2] + np.square(found[:, :2]).sum(axis=1), 0))
        misses = np.abs(np.linalg.norm(flat - found[:, None, :2], axis=2) - radii[:, None])
        best = int(np.argmin(np.minimum(misses, width / 2).sum(axis=1)))
        on_ring = misses[best] <= width / 2
        centre, radius = middle + found[best, :2], float(radii[best])
        found = np.linalg.lstsq(terms[on_ring], squares[on_ring])[0][None]
    return (centre, radius) if 0.002 < radius < np.ptp(flat, axis=0).max() else None


def polygon(points: Array, slack: float, most: int) -> Array:
    """Return the corners, anticlockwise, of the points' convex outline, simplified by `slack` [m].

    The slack grows until there are at most `most` corners.
    """
    hull = cv2.convexHull(np.ascontiguousarray(points[:, :2] * 1000, np.float32))
    while len(corners := cv2.approxPolyDP(hull, 1000 * slack, True)) > most:
        slack *= 1.3
    return corners[:, 0].astype(float) / 1000
