"""Shapes from triangle meshes. Each connected piece collides as its convex hull."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Mesh, Part, Shape

MAX_BYTES, MAX_FACES, _MAX_PIECES = 50_000_000, 500_000, 64


def read_mesh(file: Path) -> Any:
    """A `trimesh.Trimesh`, or an `InputError` that says what is wrong with the file."""
    import trimesh

    if not file.is_file():
        raise InputError(
            "There is no such mesh file.", file=file, hint="Paths are relative to the scene file."
        )
    too_large = InputError(
        f"The mesh is over the limit of {MAX_BYTES // 10**6} MB and {MAX_FACES:,} triangles.",
        file=file,
        hint="Decimate it; a few thousand triangles are plenty.",
    )
    if file.stat().st_size > MAX_BYTES:
        raise too_large
    try:
        mesh = trimesh.load_mesh(file, skip_materials=True)
    except Exception as error:  # trimesh's many parsers share no exception type.
        hint = "Export it again as OBJ, STL or PLY."
        raise InputError(f"The mesh cannot be read: {error}.", file=file, hint=hint) from None
    if len(mesh.faces) > MAX_FACES:
        raise too_large
    if len(mesh.faces) < 4 or not np.isfinite(mesh.vertices).all() or mesh.extents.min() <= 0:
        raise InputError(
            "The mesh encloses no volume.", file=file, hint="Export a closed, triangulated solid."
        )
    return mesh


def shape_of(kind: str, pieces: Sequence[Mesh], size: Array | None = None) -> Shape:
    """One rigid shape from pieces, centred on their extents."""
    starts = np.cumsum([0, *(len(piece.vertices) for piece in pieces)])
    vertices = np.concatenate([piece.vertices for piece in pieces]).astype(float)
    faces = np.concatenate([piece.faces + start for piece, start in zip(pieces, starts, strict=False)])
    extents = np.ptp(vertices, axis=0)
    size = extents if size is None else np.asarray(size, dtype=float)
    vertices = (vertices - vertices.min(axis=0) - extents / 2) * size / extents
    groups = [vertices[group] for group in _connected(len(vertices), faces)]
    # A soup of loose or flat patches is one object's skin, not a set of solids.
    if len(groups) > _MAX_PIECES or any(np.linalg.matrix_rank(g - g[0], 1e-5) < 3 for g in groups):
        groups = [vertices]
    return Shape(kind, size, tuple(_hull_part(group) for group in groups), mesh=Mesh(vertices, faces))


def convex_hull(points: Array) -> Mesh:
    """The hull of points, its triangles facing outwards."""
    from scipy.spatial import ConvexHull

    hull = ConvexHull(points)
    corners = points[hull.simplices]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    inward = np.einsum("nd,nd->n", normals, hull.equations[:, :3]) < 0
    used, faces = np.unique(
        np.where(inward[:, None], hull.simplices[:, ::-1], hull.simplices), return_inverse=True
    )
    return Mesh(points[used], faces.reshape(-1, 3))


def _hull_part(points: Array) -> Part:
    centre = (points.min(axis=0) + points.max(axis=0)) / 2
    return Part("hull", np.ptp(points, axis=0), Pose.at(centre), mesh=convex_hull(points - centre))


def _connected(count: int, faces: Array) -> list[Array]:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    edges = (faces.ravel(), np.roll(faces, 1, axis=1).ravel())
    _, labels = connected_components(coo_matrix((np.ones(faces.size), edges), (count, count)), directed=False)
    return [np.flatnonzero(labels == label) for label in np.unique(labels[faces[:, 0]])]
