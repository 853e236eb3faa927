"""Any shape as a few convex pieces: what was seen, filled in downwards, and cut where that spans empty space."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.cavities import find_cavities
from hwm.geometry.convex import convex_hull, extents, hull_part, moved_part
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape, corners_of
from hwm.perception.unknown.evidence import Evidence, Guess
from hwm.perception.unknown.outlines import rectangle
from hwm.perception.unknown.primitives import THINNEST

MOST_PIECES = 8
_DENT = 0.003  # [m]: empty space no deeper in a piece is let be.
_SPANNED = 0.6e-6  # [m^3] of deeper empty space that a piece may hold.
_SEAM = 0.003  # [m]: both pieces get what is this near a cut, so that they meet.
_FALL = 0.002  # [m]
_CORNERS, _ROUNDING = 48, 0.0006  # Of a piece, and by how much it may fall short of its points, in [m].


def lump(evidence: Evidence) -> Guess:
    """Return a shape of a few convex pieces that covers the evidence. It is the guess that always exists."""
    frame = Pose.at((0, 0, 0), rectangle(evidence.points)[2])
    guess = assembled("lump", pieces(evidence, evidence.points, frame, MOST_PIECES), frame)
    cavities = find_cavities(guess.shape.parts) if len(guess.shape.parts) > 3 else []
    return replace(guess, shape=replace(guess.shape, cavity=cavities[0])) if cavities else guess


def assembled(kind: str, parts: Sequence[Part], frame: Pose) -> Guess:
    """Parts that are given in `frame`, as a shape about the centre of their extents."""
    low, high = extents(parts)
    centre = Pose.at((low + high) / 2)
    parts = tuple(moved_part(part, centre.inverse()) for part in parts)
    mesh = Mesh.joined([convex_hull(corners_of([part])) for part in parts])
    return Guess(Shape(kind, high - low, parts, mesh=mesh), frame @ centre)


def pieces(evidence: Evidence, points: Array, frame: Pose, most: int) -> list[Part]:
    """Return at most `most` convex hulls, in the upright `frame`, that hold the points and the space under them."""
    columns = np.column_stack([frame.local(points), _bottoms(evidence, points)])
    low, high = _ends(columns).min(axis=0), _ends(columns).max(axis=0)
    cell = max(0.003, float(np.prod(high - low + 0.003) / 12_000) ** (1 / 3))
    grid = np.stack(np.meshgrid(*(np.arange(a, b + cell, cell) for a, b in zip(low, high, strict=True))), -1)
    grid = grid.reshape(-1, 3)
    voids = grid[evidence.empty(frame.apply(grid))]
    found = [(columns, _within(columns, voids))]
    while len(found) < most:
        found.sort(key=lambda piece: len(piece[1]))
        columns, voids = found[-1]
        if len(voids) * cell**3 <= _SPANNED:
            break
        halves = min(_cuts(columns, voids), key=lambda pair: sum(map(_volume, pair)), default=None)
        found[-1:] = [(half, _within(half, voids)) for half in halves] if halves else [(columns, voids[:0])]
    return [hull_part(_corners(_ends(columns))) for columns, _ in found]


def _bottoms(evidence: Evidence, points: Array) -> Array:
    """How far down the body may reach under each point: to the ground, or to where it was seen not to be."""
    falls = np.arange(1, math.ceil(max(points[:, 2].max(), 0) / _FALL) + 2) * _FALL
    under = points[:, None] - falls[:, None] * (0, 0, 1)
    stops = under[..., 2] < 0
    stops[~stops] = evidence.empty(under[~stops])
    first = np.argmax(stops, axis=1)
    grounded = under[np.arange(len(points)), first, 2] < 0
    return np.where(grounded, 0.0, points[:, 2] - first * _FALL)


def _ends(columns: Array) -> Array:
    """Return the end points of columns, given as rows of x, y, top and bottom; widened if they enclose no volume."""
    ends = np.concatenate([columns[:, :3], columns[:, [0, 1, 3]]])
    centred = ends - ends.mean(axis=0)
    for axis in np.linalg.eigh(centred.T @ centred)[1].T:
        if (lack := THINNEST - np.ptp(ends @ axis)) > 0:
            ends = np.concatenate([ends - axis * lack / 2, ends + axis * lack / 2])
    return ends


def _volume(columns: Array) -> float:
    from scipy.spatial import ConvexHull

    return float(ConvexHull(_ends(columns[:: 1 + len(columns) // 250]), qhull_options="QJ").volume)


def _within(columns: Array, voids: Array) -> Array:
    from scipy.spatial import ConvexHull

    planes = ConvexHull(_corners(_ends(columns))).equations
    return voids[(voids @ planes[:, :3].T + planes[:, 3]).max(axis=1) < -_DENT]


def _cuts(columns: Array, voids: Array) -> Iterator[tuple[Array, Array]]:
    """Yield pairs of halves of a piece, for horizontal and vertical cuts through its empty space and at its edges."""
    ways = [(0.0, 0.0, 1.0), *((math.cos(a), math.sin(a), 0.0) for a in np.arange(4) * math.pi / 4)]
    for way in np.array(ways):
        heights = voids @ way
        for at in (heights.min() - _DENT, np.median(heights), heights.max() + _DENT):
            halves = _half(columns, way, at), _half(columns, -way, -at)
            if all(len(half) >= 4 and _is_shorter(half, columns, way) for half in halves):
                yield halves


def _is_shorter(half: Array, whole: Array, way: Array) -> bool:
    return bool(np.ptp(_ends(half) @ way) < np.ptp(_ends(whole) @ way) - _SEAM)


def _half(columns: Array, way: Array, at: float) -> Array:
    """Return the part of the columns that lies beyond the plane at `at` along the direction `way`."""
    if way[2]:
        kept = columns[(columns[:, 2:] * way[2] > at + _FALL / 2).any(axis=1)]
        return np.column_stack([kept[:, :2], np.maximum(kept[:, 2:] * way[2], at) * way[2]])
    beyond = columns[:, :3] @ way - at
    moved = columns - np.minimum(beyond, 0)[:, None] * (*way, 0)
    return moved[beyond > -_SEAM]


def _corners(points: Array) -> Array:
    """Return a few of the points that have nearly the same hull. Each face makes distance queries slower."""
    from scipy.spatial import ConvexHull

    points = points[ConvexHull(points).vertices]
    if len(points) <= _CORNERS:
        return points
    base = points[:, 2] <= points[:, 2].min() + 1e-9
    ways = np.random.default_rng(0).normal(size=(8, 3)) / np.ptp(points, axis=0)
    chosen = {int(np.argmax(points @ way)) for way in (*np.eye(3), *-np.eye(3), *ways, *-ways)}
    chosen |= set(np.flatnonzero(base)[:: 1 + base.sum() // 6].tolist())  # It must stand as it stood.
    while len(chosen) < _CORNERS:
        planes = ConvexHull(points[sorted(chosen)], qhull_options="QJ").equations
        beyond = points @ planes[:, :3].T + planes[:, 3]
        worst = np.argsort(-beyond.max(axis=0))[:6]
        if beyond.max() < _ROUNDING:
            break
        chosen |= set(beyond[:, worst].argmax(axis=0).tolist())
    return points[sorted(chosen)]
