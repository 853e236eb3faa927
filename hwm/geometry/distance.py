"""Signed distance to boxes, cylinders, spheres and convex hulls, compiled, for batches of points.

A solid is one row: kind, three half extents, a 3x4 transform, and the radius of a bounding ball.
"""

import math

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array, Pose

BOX, CYLINDER, SPHERE = 0.0, 1.0, 2.0
ROW = 17
_BUNCH = 16  # Points in a row, which lie close together in most clouds, and are ruled out at once.


def solid_row(kind: float, size: Array, pose: Pose) -> Array:
    half = np.asarray(size, dtype=float) / 2
    return np.concatenate(([kind], half, pose.matrix[:3].ravel(), [np.linalg.norm(half)]))


@kernel(inline="always")
def ball_gap(rows: Array, i: int, x: float, y: float, z: float) -> float:
    """A cheap lower bound on the distance to solid `i`."""
    return math.sqrt((x - rows[i, 7]) ** 2 + (y - rows[i, 11]) ** 2 + (z - rows[i, 15]) ** 2) - rows[i, 16]


@kernel()
def solid_distance(rows: Array, i: int, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    """The signed distance from a point to solid `i`, and its gradient."""
    x, y, z = x - rows[i, 7], y - rows[i, 11], z - rows[i, 15]
    u = rows[i, 4] * x + rows[i, 8] * y + rows[i, 12] * z
    v = rows[i, 5] * x + rows[i, 9] * y + rows[i, 13] * z
    w = rows[i, 6] * x + rows[i, 10] * y + rows[i, 14] * z
    if rows[i, 0] == SPHERE:
        length = math.sqrt(u * u + v * v + w * w) + 1e-12
        distance, a, b, c = length - rows[i, 1], u / length, v / length, w / length
    else:
        radial = math.sqrt(u * u + v * v) + 1e-12
        if rows[i, 0] == BOX:
            p, q = abs(u) - rows[i, 1], abs(v) - rows[i, 2]
        else:
            p, q = radial - rows[i, 1], -1e9
        r = abs(w) - rows[i, 3]
        distance = max(p, q, r)
        if distance > 0:
            a, b, c = max(p, 0.0), max(q, 0.0), max(r, 0.0)
            distance = math.sqrt(a * a + b * b + c * c)
            a, b, c = a / distance, b / distance, c / distance
        elif distance == r:
            a, b, c = 0.0, 0.0, 1.0
        elif distance == p:
            a, b, c = 1.0, 0.0, 0.0
        else:
            a, b, c = 0.0, 1.0, 0.0
        if rows[i, 0] == BOX:
            a, b = math.copysign(a, u), math.copysign(b, v)
        else:
            a, b = a * u / radial, a * v / radial
        c = math.copysign(c, w)
    return (
        distance,
        rows[i, 4] * a + rows[i, 5] * b + rows[i, 6] * c,
        rows[i, 8] * a + rows[i, 9] * b + rows[i, 10] * c,
        rows[i, 12] * a + rows[i, 13] * b + rows[i, 14] * c,
    )


@kernel("Tuple((f8[::1], f8[:, ::1]))(f8[:, :], f8[:, :])")
def union_distance(rows: Array, points: Array) -> tuple[Array, Array]:
    """Signed distances, (N,), and outward normals, (N, 3), from points to the union of solids."""
    distances, normals = np.full(len(points), np.inf), np.zeros((len(points), 3))
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        for i in range(len(rows)):
            if ball_gap(rows, i, x, y, z) < distances[n]:
                distance, a, b, c = solid_distance(rows, i, x, y, z)
                if distance < distances[n]:
                    distances[n], normals[n, 0], normals[n, 1], normals[n, 2] = distance, a, b, c
    return distances, normals


@kernel(inline="always")
def _to_edge(faces: Array, f: int, k: int, x: float, y: float, z: float) -> tuple[float, float, float, bool]:
    """The offset of a point from edge `k` of face `f`, and whether it lies on the face's side of it."""
    i, j = 4 + 3 * k, 4 + 3 * ((k + 1) % 3)
    a, b, c = faces[f, j] - faces[f, i], faces[f, j + 1] - faces[f, i + 1], faces[f, j + 2] - faces[f, i + 2]
    u, v, w = x - faces[f, i], y - faces[f, i + 1], z - faces[f, i + 2]
    side = (b * w - c * v) * faces[f, 0] + (c * u - a * w) * faces[f, 1] + (a * v - b * u) * faces[f, 2]
    share = min(1.0, max(0.0, (a * u + b * v + c * w) / (a * a + b * b + c * c + 1e-30)))
    return u - share * a, v - share * b, w - share * c, side >= 0


@kernel()
def _hull_distance(faces: Array, x: float, y: float, z: float) -> tuple[float, float, float, float]:
    top, highest = 0, -np.inf
    nearest, a, b, c = np.inf, 0.0, 0.0, 0.0
    for f in range(len(faces)):
        height = faces[f, 0] * x + faces[f, 1] * y + faces[f, 2] * z + faces[f, 3]
        if height > highest:
            top, highest = f, height
        if 0 < height < nearest:
            over = True
            for k in range(3):
                u, v, w, within = _to_edge(faces, f, k, x, y, z)
                length, over = math.sqrt(u * u + v * v + w * w) + 1e-15, over and within
                if not within and length < nearest:
                    nearest, a, b, c = length, u / length, v / length, w / length
            if over:
                return height, faces[f, 0], faces[f, 1], faces[f, 2]
    if highest <= 1e-9:
        return highest, faces[top, 0], faces[top, 1], faces[top, 2]
    return nearest, a, b, c


@kernel()
def parts_distance(rows: Array, faces: Array, starts: Array, points: Array) -> tuple[Array, Array]:
    """As `union_distance`, but a solid with faces is their hull, and its row only a box around that.

    Solid i has `faces[starts[i]:starts[i + 1]]`: rows of an outward plane (4) and three corners (9).
    """
    distances, normals = np.full(len(points), np.inf), np.zeros((len(points), 3))
    bounds = np.empty(len(rows))
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        for i in range(len(rows)):
            bounds[i] = solid_distance(rows, i, x, y, z)[0]
        for _ in range(len(rows)):
            i = int(np.argmin(bounds))
            if bounds[i] >= distances[n]:
                break
            bounds[i] = np.inf
            if starts[i] == starts[i + 1]:
                distance, a, b, c = solid_distance(rows, i, x, y, z)
            else:
                distance, a, b, c = _hull_distance(faces[starts[i] : starts[i + 1]], x, y, z)
            if distance < distances[n]:
                distances[n], normals[n, 0], normals[n, 1], normals[n, 2] = distance, a, b, c
    return distances, normals


@kernel()
def _ball_round(points: Array, first: int, end: int) -> tuple[float, float, float, float]:
    """The middle of some of the points, and how far the furthest of them is from that."""
    x = y = z = furthest = 0.0
    for n in range(first, end):
        x, y, z = x + points[n, 0], y + points[n, 1], z + points[n, 2]
    x, y, z = x / (end - first), y / (end - first), z / (end - first)
    for n in range(first, end):
        furthest = max(furthest, (points[n, 0] - x) ** 2 + (points[n, 1] - y) ** 2 + (points[n, 2] - z) ** 2)
    return x, y, z, math.sqrt(furthest)


@kernel()
def least_distance(rows: Array, faces: Array, starts: Array, points: Array, horizon: float) -> float:
    """From any of the points to any of the solids, or else `horizon`. Hulls are given as for `parts_distance`."""
    if not len(points):
        return horizon
    least, (x, y, z, radius) = horizon, _ball_round(points, 0, len(points))
    near = [i for i in range(len(rows)) if solid_distance(rows, i, x, y, z)[0] - radius < least]
    for first in range(0, len(points) if near else 0, _BUNCH):
        end = min(first + _BUNCH, len(points))
        a, b, c, radius = _ball_round(points, first, end)
        for i in near:
            if (
                ball_gap(rows, i, a, b, c) - radius >= least
                or solid_distance(rows, i, a, b, c)[0] - radius >= least
            ):
                continue
            for n in range(first, end):
                x, y, z = points[n, 0], points[n, 1], points[n, 2]
                if ball_gap(rows, i, x, y, z) >= least:
                    continue
                distance = solid_distance(rows, i, x, y, z)[0]
                if distance < least and starts[i] < starts[i + 1]:
                    distance = _hull_distance(faces[starts[i] : starts[i + 1]], x, y, z)[0]
                least = min(least, distance)
    return least


@kernel()
def within(points: Array, low: Array, high: Array) -> Array:
    """Which of the points lie in an upright box."""
    found = np.empty(len(points), np.bool_)
    for n in range(len(points)):
        x, y, z = points[n, 0], points[n, 1], points[n, 2]
        found[n] = low[0] < x < high[0] and low[1] < y < high[1] and low[2] < z < high[2]
    return found


def chained(places: Array, radii: Array, first: Array) -> Array:
    """Which of some balls are among the `first`, a mask, or joined to one of those by a chain of overlapping ones."""
    is_close, is_in = np.linalg.norm(places[:, None] - places, axis=2) < radii[:, None] + radii, first
    while (further := is_close[is_in].any(axis=0) & ~is_in).any():
        is_in = is_in | further
    return is_in


def moved_rows(rows: Array, pose: Pose) -> Array:
    """The same solids, seen from the parent frame of `pose`."""
    moved = rows.copy()
    frames = pose.rotation @ rows[:, 4:16].reshape(-1, 3, 4)
    frames[:, :, 3] += pose.position
    moved[:, 4:16] = frames.reshape(-1, 12)
    return moved


@kernel("i8[::1](f8[:, :], i8)")
def spread_out(points: Array, count: int) -> Array:
    """Indices of up to `count` points that lie far apart (farthest-point sampling)."""
    chosen = np.zeros(min(count, len(points)), np.int64)
    gaps = np.full(len(points), np.inf)
    x, y, z = points[:, 0].copy(), points[:, 1].copy(), points[:, 2].copy()  # So that the loop is vectorised.
    for k in range(1, len(chosen)):
        a, b, c = x[chosen[k - 1]], y[chosen[k - 1]], z[chosen[k - 1]]
        for n in range(len(gaps)):
            gaps[n] = min(gaps[n], (x[n] - a) ** 2 + (y[n] - b) ** 2 + (z[n] - c) ** 2)
        widest = -1.0
        for n in range(len(gaps)):
            if gaps[n] > widest:
                chosen[k], widest = n, gaps[n]
    return chosen
