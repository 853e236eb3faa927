"""A shape's parts and meshes as distance fields, and as points on their surfaces."""

from __future__ import annotations

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from hwm.geometry.distance import parts_distance
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array

Field: TypeAlias = Callable[[Array], tuple[Array, Array]]
"""From points to their signed distances and outward normals."""
_BOX_CORNERS = np.array([(x, y, z) for y in (-1, 1) for x in (-1, 1) for z in (-1, 1)])


class ConvexParts(NamedTuple):
    """Convex parts, as the arrays that the compiled distance functions take."""

    rows: Array
    faces: Array
    starts: Array

    def field(self, points: Array) -> tuple[Array, Array]:
        return parts_distance(*self, np.ascontiguousarray(points, dtype=float))


def convex_parts(parts: list[Part], rows: Array) -> ConvexParts:
    faces = [np.empty((0, 13)) if p.mesh is None else _face_rows(p.mesh.moved(p.pose)) for p in parts]
    return ConvexParts(rows, np.concatenate(faces), np.cumsum([0, *map(len, faces)]))


def _face_rows(hull: Mesh) -> Array:
    (normals, areas), corners = hull.normals(), hull.vertices[hull.faces]
    rows = np.column_stack([normals, -np.einsum("nd,nd->n", normals, corners[:, 0]), corners.reshape(-1, 9)])
    return rows[areas > 1e-14]  # A sliver's normal is noise.


def surface_field(mesh: Mesh, slack: float) -> Field:
    from scipy.spatial import cKDTree

    surface, normals = mesh.sample(int(np.clip(mesh.normals()[1].sum() / 0.002**2, 5000, 60_000)))
    tree = cKDTree(
        surface, balanced_tree=False, compact_nodes=False
    )  # Far quicker for points off the surface.
    return partial(_to_samples, tree, normals, slack)


def _to_samples(tree: Any, normals: Array, slack: float, points: Array) -> tuple[Array, Array]:
    gaps, nearest = tree.query(points)
    along = np.einsum("nd,nd->n", points - tree.data[nearest], normals[nearest])
    # The tangent plane is exact close by, but says nothing about a point far off to its side.
    return np.where(gaps - slack > np.abs(along), gaps - slack, along), normals[nearest]


def points_on(part: Part, spacing: float) -> Array:
    if part.mesh is not None:
        return part.mesh.vertices
    half = np.asarray(part.size, dtype=float) / 2
    if part.kind == "box" and spacing == math.inf:
        return _BOX_CORNERS * half
    ticks = [np.linspace(-h, h, max(2, math.ceil(2 * h / spacing) + 1)) for h in half]
    if part.kind == "box":
        grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 3)
        return grid[(np.abs(grid) >= half - 1e-9).any(axis=1)]
    if part.kind == "sphere":
        rings = [(math.sin(a) * half[0], math.cos(a) * half[0]) for a in np.linspace(0, math.pi, 25)]
    else:
        rings = [(half[0], z) for z in ticks[2]]
        rings += [(r, z) for r in np.arange(0, half[0], min(spacing, 1.0)) for z in (-half[2], half[2])]
    angles = np.linspace(0, 2 * math.pi, 32, endpoint=False)
    circle = np.stack([np.cos(angles), np.sin(angles), np.zeros(32)], axis=1)
    return np.concatenate([circle * radius + (0, 0, z) for radius, z in rings])
