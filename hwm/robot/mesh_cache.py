"""What is worked out from a robot's meshes, kept on disk.

Importing trimesh to read them, or scipy for their hulls, takes longer than planning a small task.
"""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable
from dataclasses import astuple
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from hwm.errors import HwmWarning
from hwm.files.storage import OutputError, replacing
from hwm.geometry.convex import convex_hull
from hwm.geometry.distance import spread_out
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array
from hwm.geometry.spheres import cover
from hwm.version import __version__


def remembered(mesh: Path, recipe: str, make: Callable[[], list[Array]]) -> list[Array]:
    """Return the arrays that `make` computes from a mesh, cached on disk under the name `recipe`.

    Only PyBullet's own meshes are cached. A user's mesh is read anew, as its materials may have changed.
    """
    if "pybullet_data" not in mesh.parts:
        return make()
    stat = mesh.stat()
    return _kept(f"{mesh!a} {stat.st_size} {stat.st_mtime_ns} {recipe}".encode(), make)


def hull_of(piece: Array) -> Mesh:
    """The convex hull of a piece of a robot."""
    return Mesh(*_kept(_code_of(convex_hull) + piece.tobytes(), lambda: list(astuple(convex_hull(piece)))))


def spheres_of(piece: Array, slack: float) -> Array:
    """Spheres that `cover` a piece of a robot."""
    inputs = _code_of(cover) + _code_of(spread_out) + f" {slack} ".encode() + piece.tobytes()
    return _kept(inputs, lambda: [cover(piece, slack)])[0]


def _code_of(function: Callable[..., object]) -> bytes:
    """Its whole file, so that what it has made is made anew after a change."""
    return Path(function.__code__.co_filename).read_bytes()


def _kept(inputs: bytes, make: Callable[[], list[Array]]) -> list[Array]:
    key = hashlib.sha256(f"{__version__} ".encode() + inputs)
    file = user_cache_path("hwm", appauthor=False) / "meshes" / f"{key.hexdigest()[:24]}.npz"
    try:
        with np.load(file) as stored:
            return list(stored.values())
    except (OSError, ValueError, EOFError, BadZipFile):  # It is made anew.
        arrays = make()
    try:
        with replacing(file) as partial:
            np.savez(partial, *arrays)
    except OutputError:
        message = f"cannot write to {file.parent}, so each run reads the robot's meshes anew"
        warnings.warn(f"{message}. Set XDG_CACHE_HOME to a folder with room.", HwmWarning, stacklevel=1)
    return arrays
