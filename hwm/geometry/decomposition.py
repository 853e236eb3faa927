"""Triangles to convex parts. What is convex, or comes in convex pieces, is kept; V-HACD splits the rest."""

from __future__ import annotations

import hashlib
import json
import math
import sys
import warnings
from collections.abc import Iterator, Sequence
from importlib.metadata import version
from pathlib import Path
from zipfile import BadZipFile

import numpy as np

from hwm.errors import HwmWarning, InputError
from hwm.files.progress import phase
from hwm.files.storage import OutputError, replacing, temporary_folder
from hwm.geometry.convex import THINNEST, convex_hull, hull_part, principal_axes, thickened
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array
from hwm.symbolic.sandbox import MEMORY_LIMIT, run_confined

MAX_PIECES = 256
_DENT = 0.0015  # [m]: a piece with no deeper hollow counts as convex.
_VHACD = {"maxConvexHulls": 48, "resolution": 250_000, "maxRecursionDepth": 7, "maxNumVerticesPerCH": 48}
_VOXEL = 1 / 90  # At that resolution, as a share of the extents.
_WORKER = Path(__file__).with_name("vhacd_worker.py")


def convex_parts(meshes: Sequence[Mesh], name: str) -> list[Part]:
    """Parts that fill what the meshes enclose. `name` says what is being split, should that take a while."""
    pieces = _pieces(meshes)
    convex = [len(pieces) <= MAX_PIECES and _is_convex(piece) for piece in pieces]
    clouds = [piece.vertices for piece, kept in zip(pieces, convex, strict=True) if kept]
    if not all(convex):
        clouds += _split(Mesh.joined([p for p, kept in zip(pieces, convex, strict=True) if not kept]), name)
    return [hull_part(cloud) for cloud in clouds]


def enclosed(meshes: Sequence[Mesh]) -> list[tuple[float, Array]] | None:
    """The volume and centre of each solid, if the meshes are all closed."""
    pieces = _pieces(meshes)
    return [piece.bulk() for piece in pieces] if all(map(_is_closed, pieces)) else None


def faces_outwards(meshes: Sequence[Mesh]) -> bool:
    """Whether the meshes close up, so that no triangle can be seen from behind."""
    whole = _sewn(meshes)
    return _is_closed(whole) and bool(np.linalg.det(whole.vertices[whole.faces]).sum() > 0)


def _pieces(meshes: Sequence[Mesh]) -> list[Mesh]:
    """Connected pieces. Seams are sewn only as far as it takes to close one, so solids that touch stay apart."""
    closed: list[Mesh] = []

    def still_open(mesh: Mesh) -> list[Mesh]:
        found = [(piece, _is_closed(piece)) for piece in _connected(mesh)]
        closed.extend(piece for piece, shut in found if shut)
        return [piece for piece, shut in found if not shut]

    left: list[Mesh] = []
    for mesh in meshes:
        # Loose triangles, as an STL has them, are not worth looking at one by one.
        patches = [mesh] if len(mesh.vertices) > 1.5 * len(mesh.faces) else still_open(mesh)
        left += still_open(_sewn(patches)) if patches else []
    left = still_open(_sewn(left)) if left else []
    return closed + left


def _sewn(meshes: Sequence[Mesh]) -> Mesh:
    mesh = Mesh.joined(meshes)
    _, first, same = np.unique(mesh.vertices.round(7) + 0.0, axis=0, return_index=True, return_inverse=True)
    faces = same.reshape(-1)[mesh.faces]
    return Mesh(mesh.vertices[first], faces[(faces != np.roll(faces, 1, axis=1)).all(axis=1)])


def _connected(mesh: Mesh) -> Iterator[Mesh]:
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    faces, count = mesh.faces, len(mesh.vertices)
    edges = (faces.ravel(), np.roll(faces, 1, axis=1).ravel())
    labels = connected_components(coo_matrix((np.ones(faces.size), edges), (count, count)), directed=False)[1]
    owners = labels[faces[:, 0]]
    order = np.argsort(owners, kind="stable")
    groups = np.split(order, np.flatnonzero(np.diff(owners[order])) + 1)
    if len(groups) > 8 * MAX_PIECES:  # These are shreds of one skin.
        groups = [order]
    return (mesh.subset(group) for group in groups if len(group))


def _is_closed(mesh: Mesh) -> bool:
    """Whether each edge is passed as often one way as the other."""
    starts, ends = (
        mesh.faces.ravel().astype(np.int64),
        np.roll(mesh.faces, 1, axis=1).ravel().astype(np.int64),
    )
    count = len(mesh.vertices)
    return np.array_equal(np.sort(starts * count + ends), np.sort(ends * count + starts))


def _is_convex(mesh: Mesh) -> bool:
    hull, area = convex_hull(thickened(mesh.vertices)), mesh.normals()[1].sum()
    normals, areas = hull.normals()
    if np.ptp(mesh.vertices @ principal_axes(mesh.vertices)[:, 0]) < THINNEST / 10:
        one_side = areas[normals @ principal_axes(mesh.vertices)[:, 0] > 0.999].sum()
        return bool(any(abs(area - sides * one_side) <= 0.05 * area for sides in (1, 2)) or area < 1e-4)
    # A cup of one skin lies wholly on its hull, but leaves some of that bare.
    if area < 0.97 * areas.sum():
        return bool(areas.sum() < 1e-4)
    whole = areas > 1e-14
    offsets = np.einsum("nd,nd->n", normals, hull.vertices[hull.faces[:, 0]])[whole]
    # Nor may its holes be hidden by a second skin, as in a sheet with two sides.
    if _is_closed(mesh) and mesh.bulk()[0] < 0.5 * hull.bulk()[0]:
        return False
    step = 1 + len(offsets) // 5000
    depths = (offsets[::step] - mesh.sample(1000)[0] @ normals[whole][::step].T).min(axis=1)
    return bool(depths.max() <= _DENT)


def _split(mesh: Mesh, name: str) -> list[Array]:
    """The corners of each hull."""
    low, size = mesh.vertices.min(axis=0), np.maximum(np.ptp(mesh.vertices, axis=0), 1e-9)
    # In a unit cube the voxels are finest along the thinnest side, and one result serves every size.
    unit = Mesh(((mesh.vertices - low) / size).round(5) + 0.0, mesh.faces.astype(np.uint32))
    key = hashlib.sha256(
        f"{version('vhacdx')} {_VHACD}".encode() + unit.vertices.tobytes() + unit.faces.tobytes()
    )
    file = cache_folder() / f"{key.hexdigest()[:32]}.npz"
    hulls = _recall(file)
    if hulls is None:
        print(
            f"Splitting {name} into convex pieces: a few seconds, the first time only.",
            file=sys.stderr,
            flush=True,
        )
        with phase(f"splitting {name} into convex pieces"):
            hulls = _vhacd(unit, name)
        _keep(file, hulls)
    return [low + _trued(hull, unit) * size for hull in hulls]


def _vhacd(mesh: Mesh, name: str) -> list[Array]:
    """V-HACD holds Python's lock until it is done. In a process of its own, it can be stopped and waited on."""
    with temporary_folder() as folder:
        np.savez(folder / "mesh.npz", vertices=mesh.vertices, faces=mesh.faces)
        command = [sys.executable, "-P", str(_WORKER), json.dumps(_VHACD)]
        code, output = run_confined(command, folder, math.inf, MEMORY_LIMIT)
        hulls = None if code else _recall(folder / "hulls.npz")
    if hulls is None:
        cause = output.strip().rpartition("\n")[2] or f"exit code {code}"
        hint = "Simplify the mesh, or give a URDF whose collision geometry is in convex pieces."
        raise InputError(f"V-HACD could not split {name} into convex pieces: {cause}", hint=hint)
    return hulls


def _trued(corners: Array, unit: Mesh) -> Array:
    """Voxels leave a flat side ragged, and a thing would rock on it."""
    corners = corners.clip(0, 1)
    triangles = unit.vertices[unit.faces]
    for axis, side in np.ndindex(3, 2):
        if (np.abs(triangles[:, :, axis] - side) < 1e-4).all(axis=1).any():
            corners[np.abs(corners[:, axis] - side) < _VOXEL / 2, axis] = side
    return corners


def cache_folder() -> Path:
    from platformdirs import user_cache_path

    return user_cache_path("hwm", appauthor=False) / "hulls"


def _recall(file: Path) -> list[Array] | None:
    try:
        with np.load(file) as stored:
            return np.split(stored["corners"], stored["ends"][:-1])
    except (OSError, ValueError, KeyError, EOFError, BadZipFile):  # It is made anew.
        return None


def _keep(file: Path, hulls: list[Array]) -> None:
    try:
        with replacing(file) as partial:
            np.savez(partial, corners=np.concatenate(hulls), ends=np.cumsum([len(hull) for hull in hulls]))
    except OutputError:
        message = f"cannot write to {file.parent}, so each run splits its concave models anew"
        warnings.warn(
            f"{message}. Set XDG_CACHE_HOME to a folder that can be written to.", HwmWarning, stacklevel=1
        )
