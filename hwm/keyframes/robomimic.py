"""Keyframes of demonstrations in the HDF5 layout of robomimic and LIBERO."""

from __future__ import annotations

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.keyframes.contact import trials
from hwm.keyframes.extraction import extract_keyframes

_POSITIONS = ("obs/robot0_eef_pos", "obs/ee_pos", "obs/ee_states")
_QUATERNIONS, _ROTATION_VECTORS = ("obs/robot0_eef_quat",), ("obs/ee_ori",)
_FINGERS = ("obs/robot0_gripper_qpos", "obs/gripper_states")
_LAYOUT = "Expected data/demo_N/ with `actions` and obs/robot0_eef_pos (robomimic) or obs/ee_pos (LIBERO)."


def find_keyframes(path: Path) -> dict[str, list[int]]:
    """The keyframes' indices for each demonstration, by its name under `data/`."""
    if not path.is_file():
        raise InputError("There is no such file.", file=path)
    try:
        with h5py.File(path, "r") as file:
            if file.attrs.get("kind") == trials.KIND:
                raise InputError("This file holds trials, which have no motion to label.", file=path)
            if "episodes" in file and "data" not in file:
                message = "This is an hwm data set, which has its keyframes already."
                raise InputError(message, file=path, hint="They are in episodes/*/*/keyframes.")
            data = file.get("data")
            names = (
                [n for n in data if isinstance(data[n], h5py.Group)] if isinstance(data, h5py.Group) else []
            )
            if not names:
                raise InputError("There are no demonstrations under data/.", file=path, hint=_LAYOUT)
            names.sort(key=lambda name: [part.zfill(12) for part in re.split(r"(\d+)", name)])
            return {name: extract_keyframes(*_motion(data[name], path)) for name in names}
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"The file is damaged, cut short or not HDF5: {error}", file=path) from None


def _motion(demo: Any, path: Path) -> tuple[Array, Array, Array]:
    """The hand's positions and quaternions, and whether the gripper is told to close."""

    def read(keys: Sequence[str], columns: int, rows: int | None = None) -> Array | None:
        found = next((demo[key] for key in keys if key in demo), None)
        if found is None:
            return None
        if not isinstance(found, h5py.Dataset) or found.dtype.kind not in "fiu":
            fault = "is not an array of numbers"
        elif found.ndim != 2 or found.shape[1] < columns or rows not in (None, found.shape[0]):
            fault = f"has shape {found.shape}, where ({'T' if rows is None else rows}, {columns}) is needed"
        elif not np.isfinite(values := found[()].astype(float)).all():
            fault = "holds NaN or infinity"
        else:
            return values
        raise InputError(f"{found.name} {fault}.", file=path)

    positions = read(_POSITIONS, 3)
    if positions is None:
        hint = (
            _LAYOUT if "obs" in demo else "For states alone, run robomimic's dataset_states_to_obs.py first."
        )
        raise InputError(f"{demo.name} has no position of the hand.", file=path, hint=hint)
    count = len(positions)
    if not count:
        return positions, positions, np.zeros(0, bool)

    if (quaternions := read(_QUATERNIONS, 4, count)) is not None:
        lengths = np.linalg.norm(quaternions[:, :4], axis=1, keepdims=True)
        if lengths.min() < 1e-6:
            raise InputError(f"{demo.name} has a quaternion of length 0.", file=path)
        quaternions = quaternions[:, :4] / lengths
    else:
        turns = read(_ROTATION_VECTORS, 3, count)
        if turns is None:  # LIBERO's ee_states has them after the position.
            turns = positions[:, 3:] if positions.shape[1] == 6 else np.zeros((count, 3))
        quaternions = Rotation.from_rotvec(turns[:, :3]).as_quat()

    if (actions := read(("actions",), 1, count)) is not None:
        closed = actions[:, -1] > 0
    elif (fingers := read(_FINGERS, 1, count)) is not None:
        gaps = np.abs(fingers).sum(axis=1)
        closed = gaps < gaps.max() - max(np.ptp(gaps) / 3, 0.004)
    else:
        raise InputError(
            f"{demo.name} has neither actions nor the fingers' positions.", file=path, hint=_LAYOUT
        )
    return positions[:, :3], quaternions, closed
