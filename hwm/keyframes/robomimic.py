"""Keyframes of demonstrations in the HDF5 layout of robomimic and LIBERO."""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import h5py
import numpy as np
from scipy.spatial.transform import Rotation

from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.keyframes.contact import trials
from hwm.keyframes.extraction import extract_keyframes
from hwm.keyframes.gripper_column import STILL, Ambiguous, GripperColumn, gaps_of, gripper_column

_POSITIONS = ("obs/robot0_eef_pos", "obs/ee_pos", "obs/ee_states")
_QUATERNIONS, _ROTATION_VECTORS = ("obs/robot0_eef_quat",), ("obs/ee_ori",)
_FINGERS = ("obs/robot0_gripper_qpos", "obs/gripper_states")
_BY_THE_FINGERS = "The gripper is read from its fingers' positions."
_LAYOUT = "Expected data/demo_N/ with `actions` and obs/robot0_eef_pos (robomimic) or obs/ee_pos (LIBERO)."


class _Motion(NamedTuple):
    """What the hand does in one demonstration, at each time step."""

    positions: Array
    quaternions: Array
    actions: Array | None
    fingers: Array | None


def find_keyframes(
    path: Path, arm: int = 0, column: int | None = None, tell: Callable[[str], None] = lambda text: None
) -> dict[str, list[int]]:
    """The keyframes' indices for each demonstration, by its name under `data/`. `column` is the gripper's."""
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
            motions = {name: _motion(data[name], path, arm) for name in names}
            if arm == 0 and "obs/robot1_eef_pos" in data[names[0]]:
                tell(
                    "This file has two arms, and these keyframes are the first's. --arm 1 gives the other's."
                )
    except (OSError, KeyError, RuntimeError) as error:
        raise InputError(f"The file is damaged, cut short or not HDF5: {error}", file=path) from None
    found = _column(list(motions.values()), column, path)
    tell(f"The gripper is action column {found.index}: {found.evidence}." if found else _BY_THE_FINGERS)
    return {
        name: extract_keyframes(each.positions, each.quaternions, _closed(each, found))
        for name, each in motions.items()
    }


def _column(motions: Sequence[_Motion], given: int | None, path: Path) -> GripperColumn | None:
    actions = [each.actions for each in motions if each.actions is not None]
    fingers = [each.fingers for each in motions if each.actions is not None and each.fingers is not None]
    widths = {each.shape[1] for each in actions}
    if len(widths) > 1:
        raise InputError("The demonstrations' actions differ in their number of columns.", file=path)
    if given is not None and given not in range(width := max(widths, default=0)):
        raise InputError(f"The actions have {width} columns, counted from 0, and so no {given}.", file=path)
    try:
        return (
            gripper_column(actions, fingers if len(fingers) == len(actions) else None, given)
            if actions
            else None
        )
    except Ambiguous as doubt:
        hint = "Give --gripper-column" + (f": it may be any of {doubt}." if doubt.args[0] else ".")
        message = "With no fingers' positions, it cannot be told which action works the gripper."
        raise InputError(message, file=path, hint=hint) from None


def _closed(motion: _Motion, column: GripperColumn | None) -> Array:
    if column is not None and motion.actions is not None:
        return column.closed(motion.actions)
    if motion.fingers is None:
        return np.zeros(len(motion.positions), bool)
    gaps = gaps_of(motion.fingers)
    return np.asarray(gaps < gaps.max() - max(np.ptp(gaps) / 3, STILL))


def _motion(demo: Any, path: Path, arm: int) -> _Motion:
    def read(keys: Sequence[str], columns: int, rows: int | None = None) -> Array | None:
        keys = [
            key.replace("robot0", f"robot{arm}")
            for key in keys
            if not arm or "robot0" in key or key == "actions"
        ]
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
        return _Motion(positions, positions, None, None)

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

    actions, fingers = read(("actions",), 1, count), read(_FINGERS, 1, count)
    if actions is None and fingers is None:
        raise InputError(
            f"{demo.name} has neither actions nor the fingers' positions.", file=path, hint=_LAYOUT
        )
    return _Motion(positions[:, :3], quaternions, actions, fingers)
