"""The starts that LIBERO stores for a task, read without torch."""

from __future__ import annotations

import pickle
import zipfile
from pathlib import Path
from typing import Any

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Array

_SEEDS = 2**32
_ARRAY_CLASSES = {"_reconstruct": np.empty(0).__reduce__()[0], "ndarray": np.ndarray, "dtype": np.dtype}


def stored_states(file: Path) -> Array | None:
    """Return a task's stored starts, a row each, or None if it has none.

    They are in the `.pruned_init` file beside the task, or where LIBERO keeps it. LIBERO-PRO adds `.npz`.
    """
    name, folder = f"{file.stem}.pruned_init", file.absolute().parent
    places = (folder / name, folder.parent.parent / "init_files" / folder.name / name)
    files = (place.with_name(name + ending) for place in places for ending in ("", ".npz"))
    if (found := next(filter(Path.is_file, files), None)) is None:
        return None
    try:
        if found.suffix == ".npz":
            with np.load(found) as arrays:
                (states,) = arrays.values()
                return np.atleast_2d(np.array(states, dtype=float))
        with zipfile.ZipFile(found) as archive:
            (member,) = (each for each in archive.namelist() if each.endswith("data.pkl"))
            with archive.open(member) as stream:
                return np.atleast_2d(np.array(_ArraysOnly(stream).load(), dtype=float))
    except (OSError, ValueError, TypeError, EOFError, zipfile.BadZipFile, pickle.UnpicklingError) as error:
        hint = "It must be one array, from `torch.save` or `numpy.savez`. Without the file, the seed draws a start."
        raise InputError(f"these stored states cannot be read: {error}", file=found, hint=hint) from None


def check_seed(file: Path, states: Array | None, seed: int) -> None:
    if seed >= (count := _SEEDS if states is None else len(states)):
        have = "LIBERO takes no such seed" if states is None else f"this task has only {count} stored states"
        raise InputError(
            f"the seed cannot be {seed}: {have}", file=file, hint=f"Give one from 0 to {count - 1}."
        )


class _ArraysOnly(pickle.Unpickler):
    """An unpickler that builds only numpy arrays. A pickle can run any code, and these come from anywhere."""

    def find_class(self, module: str, name: str) -> Any:
        if (module, name) == ("_codecs", "encode"):
            return str.encode
        if module.partition(".")[0] == "numpy" and name in _ARRAY_CLASSES:
            return _ARRAY_CLASSES[name]
        raise pickle.UnpicklingError(f"it names {module}.{name}")
