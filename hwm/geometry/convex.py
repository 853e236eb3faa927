"""Convex parts: making them from points, stretching them, and passing lines through them."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape, corners_of

THINNEST = 0.001  # [m]: what a flat piece is thickened to.
_MOST_CORNERS = 400


def convex_hull(points: Array) -> Mesh:
    """The hull of points, its triangles facing outwards."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    normals = Mesh(points, hull.simplices).normals()[0]
    inward = np.einsum("nd,nd->n", normals, hull.equations[:, :3]) < 0
    return Mesh(points, np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices)).subset(
        slice(None)
    )


def principal_axes(points: Array) -> Array:
    """A rotation whose first column is the direction in which the points spread least."""
    centred = points - points.mean(axis=0)
    axes = np.linalg.eigh(centred.T @ centred)[1]
    return axes * np.sign(np.linalg.det(axes))


def thickened(points: Array) -> Array:
    """Points that have a hull, even if these lie in a plane."""
    for axis in principal_axes(points).T:
        if np.ptp(points @ axis) < THINNEST / 10:
            points = np.concatenate([points - axis * THINNEST / 2, points + axis * THINNEST / 2])
    return points


def hull_part(points: Array) -> Part:
    """The hull of points, in a frame that boxes it tightly."""
    hull = convex_hull(thickened(points))
    if len(hull.vertices) > _MOST_CORNERS:
        directions = np.vstack([np.eye(3), np.random.default_rng(0).normal(size=(_MOST_CORNERS, 3))])
        farthest = {int(np.argmax(hull.vertices @ way)) for way in (*directions, *-directions)}
        hull = convex_hull(hull.vertices[sorted(farthest)])
    turns = [np.eye(3), principal_axes(hull.sample(200)[0])]
    upright, turned = (np.ptp(hull.vertices @ turn, axis=0).prod() for turn in turns)
    turn = turns[int(turned < 0.7 * upright)]
    local = hull.vertices @ turn
    centre = (local.min(axis=0) + local.max(axis=0)) / 2
    return Part(
        "hull", np.ptp(local, axis=0), Pose.of(turn @ centre, turn), mesh=Mesh(local - centre, hull.faces)
    )


def shape_of(kind: str, hulls: Sequence[Mesh]) -> Shape:
    """One rigid shape from convex meshes, centred on their extents."""
    whole = Mesh.joined(hulls)
    low, high = whole.vertices.min(axis=0), whole.vertices.max(axis=0)
    shift = Pose.at(-(low + high) / 2)
    parts = tuple(hull_part(shift.apply(hull.vertices)) for hull in hulls)
    return Shape(kind, high - low, parts, mesh=whole.moved(shift))


def moved_part(part: Part, pose: Pose) -> Part:
    return replace(part, pose=pose @ part.pose)


def stretched_part(part: Part, scale: Array) -> Part:
    """A box stays a box, and a cylinder a cylinder, where the stretch allows."""
    own = part.pose.rotation.T @ np.diag(scale) @ part.pose.rotation
    along, equal = np.diag(own), {"cylinder": 2, "sphere": 3}.get(part.kind, 1)
    if np.abs(own - np.diag(along)).max() > 1e-3 * along.max() or np.ptp(along[:equal]) > 1e-3 * along.max():
        return replace(hull_part(corners_of([part]) * scale), color=part.color, moving=part.moving)
    pose, mesh = (
        Pose.of(part.pose.position * scale, part.pose.rotation),
        part.mesh and part.mesh.stretched(along),
    )
    return replace(part, size=np.asarray(part.size) * along, pose=pose, mesh=mesh)


def extents(parts: Sequence[Part]) -> tuple[Array, Array]:
    """The lowest and the highest corner of the box around parts."""
    corners = corners_of(parts)
    return corners.min(axis=0), corners.max(axis=0)


def crossings(parts: Sequence[Part], axis: int, ticks: Sequence[Array]) -> tuple[Array, Array]:
    """Where a grid of lines along `axis` enters and leaves each part, (P, A, B); inf and -inf for a miss.

    `ticks` are the grid's coordinates along the other two axes, in their order.
    """
    across = [k for k in range(3) if k != axis]
    enter = np.full((len(parts), len(ticks[0]), len(ticks[1])), np.inf)
    leave = -enter
    for index, (corners, planes) in enumerate(_polyhedra(parts)):
        rows, columns = (
            slice(*np.searchsorted(t, (corners[:, k].min(), corners[:, k].max())))
            for t, k in zip(ticks, across, strict=True)
        )
        a, b = ticks[0][rows, None, None], ticks[1][None, columns, None]
        heights, slopes = a * planes[:, across[0]] + b * planes[:, across[1]] + planes[:, 3], planes[:, axis]
        up, down = slopes > 1e-7, slopes < -1e-7
        first, last = (
            (heights[..., down] / -slopes[down]).max(axis=2),
            (heights[..., up] / -slopes[up]).min(axis=2),
        )
        hit = (first <= last) & (heights[..., ~(up | down)] <= 1e-9).all(axis=2)
        enter[index, rows, columns] = np.where(hit, first, np.inf)
        leave[index, rows, columns] = np.where(hit, last, -np.inf)
    return enter, leave


def _polyhedra(parts: Sequence[Part]) -> Iterator[tuple[Array, Array]]:
    from scipy.spatial import ConvexHull

    for part in parts:
        corners = corners_of([part])
        if part.kind == "box":
            normals = np.concatenate([part.pose.rotation.T, -part.pose.rotation.T])
            yield corners, np.column_stack([normals, -(corners @ normals.T).max(axis=0)]).round(9)
            continue
        yield corners, np.unique(ConvexHull(corners).equations.round(9), axis=0)
