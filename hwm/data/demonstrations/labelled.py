"""Saving the keyframes that were found in a user's demonstrations, beside them and never over them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path

import h5py
import numpy as np

from hwm.errors import InputError
from hwm.files.hdf5 import write_hdf5
from hwm.files.storage import write_json

FORMAT = 1


def write_labels(data: Path, keyframes: Mapping[str, Sequence[int]], out: Path) -> None:
    """Write keyframe indices to `out`: as JSON if it ends so, else as a copy of `data` with data/*/keyframes."""
    if out.exists():
        what = "This is the input, which is never changed." if out.samefile(data) else "This exists already."
        raise InputError(what, file=out, hint="Choose another --out.")
    if out.suffix.lower() == ".json":
        write_json(out, {"format": FORMAT, "keyframes": keyframes}, indent=None)
        return

    def label(file: h5py.File) -> None:
        for name, indices in keyframes.items():
            demo = file["data"][name]
            demo.pop("keyframes", None)
            demo["keyframes"] = np.array(indices, np.int64)

    with h5py.File(data, "r") as original:
        for name in keyframes:
            if original["data"][name].file != original:  # A copy would hold only the link.
                message = f"data/{name} is a link into another file, so a copy cannot be labelled."
                raise InputError(message, file=data, hint="Give an --out that ends in .json.")
    write_hdf5(out, label, start=data)
