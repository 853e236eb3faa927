"""What is worked out from the meshes that come with PyBullet, kept on disk.

They never change, and importing trimesh to read them takes longer than planning a small task.
"""

from __future__ import annotations

import hashlib
import warnings
from collections.abc import Callable
from pathlib import Path
from zipfile import BadZipFile

import numpy as np
from platformdirs import user_cache_path

from hwm.errors import HwmWarning
from hwm.files.storage import OutputError, replacing
from hwm.geometry.pose import Array
from hwm.version import __version__


def remembered(mesh: Path, recipe: str, make: Callable[[], list[Array]]) -> list[Array]:
    """Return the arrays that `make` computes from a mesh, cached on disk under the name `recipe`.

    Only PyBullet's own meshes are cached. A user's mesh is read anew, as its materials may have changed.
    """
    if "pybullet_data" not in mesh.parts:
        return make()
    stat = mesh.stat()
    key = hashlib.sha256(f"{__version__} {mesh!a} {stat.st_size} {stat.st_mtime_ns} {recipe}".encode())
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
