"""Between depth pictures and points."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.protocols import View

_APART = 3  # [px] between two whose noise has nothing in common, even from a stereo camera.


def unproject(view: View, rows: Array, columns: Array) -> Array:
    """The world points, (N, 3), behind pixels."""
    depth = view.depth[rows, columns].astype(float)
    x, y = (columns - view.principal[0]) / view.focal, (rows - view.principal[1]) / view.focal
    return view.world_from_camera.apply(np.column_stack([x * depth, y * depth, depth]))


def pixels_of(picture: Array) -> tuple[Array, Array]:
    """The rows and the columns at which it is true. `np.nonzero` is slower in two dimensions."""
    return np.divmod(np.flatnonzero(picture), picture.shape[1])


def clouds(view: View, masks: Array, skip: int | list[int]) -> dict[int, Array]:
    """Return a point cloud for each label of `masks` but `skip`, as rows of x, y, z and r, g, b in 0..1."""
    rows, columns = pixels_of((masks >= 0) & ~np.isin(masks, skip, kind="sort") & (view.depth > 0))
    labels = masks[rows, columns]
    points = np.column_stack([unproject(view, rows, columns), view.color[rows, columns] / 255])
    return {int(label): points[labels == label] for label in np.unique(labels)}


def depth_noise(view: View) -> float:
    """Estimate the standard deviation of a view's depth noise, in [m], from the roughness of the picture."""
    rows = view.depth[::8, ::_APART]
    before, here, after = rows[:, :-2], rows[:, 1:-1], rows[:, 2:]
    roughness = np.abs(before - 2 * here + after)[(here < 3.0) & (before * here * after > 0)]
    return float(np.median(roughness)) / (0.6745 * 6**0.5) if len(roughness) else 0.0


def lines_of_sight(views: Sequence[View], points: Array) -> Array:
    """Return the unit vector, (N, 3), from each observed point to the camera whose depth agrees best with it."""
    misses = []
    for view in views:
        is_shown, beyond = _depth_beyond(view, points)
        misses.append(np.full(len(points), np.inf))
        misses[-1][is_shown] = np.abs(beyond)
    eyes = np.array([view.world_from_camera.position for view in views])
    ways = eyes[np.argmin(misses, axis=0)] - points
    return ways / np.linalg.norm(ways, axis=1, keepdims=True)


def seen_past(view: View, points: Array, margin: float) -> Array:
    """Return for each world point whether the camera sees over `margin` [m] past it, so that it is free space."""
    past, beyond = _depth_beyond(view, points)
    past[past] = beyond > margin
    return past


def _depth_beyond(view: View, points: Array) -> tuple[Array, Array]:
    """Which world points are within the picture, and how far past each of those the camera sees, in [m]."""
    local = view.world_from_camera.local(points)
    pixels = np.rint(local[:, :2] / np.maximum(local[:, 2:], 1e-3) * view.focal + view.principal)
    is_shown = (local[:, 2] > 0) & ((pixels >= 0) & (pixels < view.depth.shape[::-1])).all(axis=1)
    columns, rows = pixels[is_shown].astype(int).T
    return is_shown, view.depth[rows, columns] - local[is_shown, 2]


def seen_through(view: View, point: Array, margin: float) -> bool:
    return bool(seen_past(view, point[None], margin)[0])
