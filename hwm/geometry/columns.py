"""A shape seen from straight above: how high it stands over each cell of a grid."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.kernel import kernel
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape, corners_of

_MOST_CORNERS = 100  # Of one convex part. With so many, a ball comes out within 4% of its radius.


class _Polytopes(NamedTuple):
    """Convex parts, one after another. Part k has the rows from `starts[k]` up to `starts[k + 1]`."""

    planes: Array
    plane_starts: Array
    corners: Array
    corner_starts: Array
    thicknesses: Array


def raise_heights(
    heights: Array, owners: Array, cell: float, shape: Shape, pose: Pose, travel: float, owner: int
) -> None:
    """Raise `heights` to the shape's top wherever that is at least as high, and write `owner` there in `owners`.

    `pose` is in the frame of the grid, whose middle cell lies at the origin, with x down its rows.
    """
    for moving, polytopes in _polytopes(shape).items():
        there = pose @ shape.joint.motion(travel) if moving and shape.joint else pose
        _raise(heights, owners, cell, *polytopes, np.ascontiguousarray(there.matrix), owner)


@lru_cache(maxsize=512)
def _polytopes(shape: Shape) -> dict[bool, _Polytopes]:
    """The parts that the shape's joint carries, and those that it does not."""
    return {
        moving: _joined([part for part in shape.parts if part.moving == moving])
        for moving in sorted({part.moving for part in shape.parts})
    }


def _joined(parts: list[Part]) -> _Polytopes:
    corners = [corners_of([part]) for part in parts]
    corners = [points[spread_out(points, _MOST_CORNERS)] for points in corners]
    planes = [_planes(part, points) for part, points in zip(parts, corners, strict=True)]
    return _Polytopes(
        np.concatenate(planes),
        np.cumsum([0, *map(len, planes)]),
        np.concatenate(corners),
        np.cumsum([0, *map(len, corners)]),
        np.array([float(np.min(part.size)) for part in parts]),
    )


def _planes(part: Part, corners: Array) -> Array:
    """Of its faces: rows of an outward normal and an offset."""
    if part.kind == "box":
        normals = np.vstack([part.pose.rotation.T, -part.pose.rotation.T])
        return np.column_stack([normals, -(normals @ corners.T).max(axis=1)]).round(6)
    from scipy.spatial import ConvexHull

    hull = ConvexHull(corners, qhull_options="QJ")  # The option lets a part be as thin as a sheet.
    return np.unique(hull.equations.round(6), axis=0)


@kernel()
def _raise(
    heights: Array, owners: Array, cell: float, planes: Array, plane_starts: Array, corners: Array,
    corner_starts: Array, thicknesses: Array, matrix: Array, owner: int,
) -> None:  # fmt: skip
    rows, columns = heights.shape
    middle_row, middle_column = (rows - 1) / 2, (columns - 1) / 2
    for part in range(len(thicknesses)):
        # A wall that is thinner than a cell is widened to one, or it could pass between two cells' centres.
        widening = max(0.0, (cell - thicknesses[part]) / 2)
        low_x, low_y, high_x, high_y, top = math.inf, math.inf, -math.inf, -math.inf, -math.inf
        for k in range(corner_starts[part], corner_starts[part + 1]):
            x, y, z = _turned(matrix, corners[k])
            low_x, high_x = min(low_x, x + matrix[0, 3]), max(high_x, x + matrix[0, 3])
            low_y, high_y = min(low_y, y + matrix[1, 3]), max(high_y, y + matrix[1, 3])
            top = max(top, z + matrix[2, 3])
        first_row = max(0, math.ceil((low_x - widening) / cell + middle_row))
        last_row = min(rows - 1, math.floor((high_x + widening) / cell + middle_row))
        first_column = max(0, math.ceil((low_y - widening) / cell + middle_column))
        last_column = min(columns - 1, math.floor((high_y + widening) / cell + middle_column))
        if first_row > last_row or first_column > last_column:
            continue
        faces = planes[plane_starts[part] : plane_starts[part + 1]].copy()
        for face in faces:
            a, b, c = _turned(matrix, face)
            face[3] -= a * matrix[0, 3] + b * matrix[1, 3] + c * matrix[2, 3] + widening * math.hypot(a, b)
            face[0], face[1], face[2] = a, b, c
        for i in range(first_row, last_row + 1):
            for j in range(first_column, last_column + 1):
                height = _top_of(faces, (i - middle_row) * cell, (j - middle_column) * cell, top)
                if height > -math.inf and height >= heights[i, j] - 1e-5:
                    heights[i, j], owners[i, j] = height, owner


@kernel(inline="always")
def _turned(matrix: Array, v: Array) -> tuple[float, float, float]:
    return (
        matrix[0, 0] * v[0] + matrix[0, 1] * v[1] + matrix[0, 2] * v[2],
        matrix[1, 0] * v[0] + matrix[1, 1] * v[1] + matrix[1, 2] * v[2],
        matrix[2, 0] * v[0] + matrix[2, 1] * v[1] + matrix[2, 2] * v[2],
    )


@kernel(inline="always")
def _top_of(faces: Array, x: float, y: float, top: float) -> float:
    """Where a vertical line leaves a convex solid upwards, or minus infinity if it misses it."""
    bottom = -math.inf
    for f in range(len(faces)):
        outside = faces[f, 0] * x + faces[f, 1] * y + faces[f, 3]
        if faces[f, 2] > 1e-6:
            top = min(top, -outside / faces[f, 2])
        elif faces[f, 2] < -1e-6:
            bottom = max(bottom, -outside / faces[f, 2])
        elif outside > 0:
            return -math.inf
    return top if top >= bottom else -math.inf
