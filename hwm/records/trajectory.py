"""The true state at every control tick, as the arrays of `trajectory.npz`."""

from __future__ import annotations

import zipfile
import zlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hwm.episode.trace import Trace
from hwm.errors import InputError
from hwm.files.storage import replacing
from hwm.geometry.pose import Array, Pose
from hwm.world.scene import TABLE, Scene, WorldState

FORMAT = 1
Trajectory: TypeAlias = Mapping[str, Array]
_BY_ROW = ("time", "joints", "opening", "commands", "object_poses", "travel")


def trajectory_of(scene: Scene, trace: Trace) -> Trajectory:
    """Return a trace as the arrays of `trajectory.npz`."""
    rows = len(trace.time)  # An interrupted row may be in the other lists.
    names = [name for name in scene.bodies if name != TABLE]
    joints = np.array(trace.joints[:rows])
    poses = np.empty((rows, len(names), 7))
    poses[:, [names.index(name) for name in scene.movable]] = trace.poses[:rows]
    for name in scene.fixtures.keys() - {TABLE}:
        poses[:, names.index(name)] = scene.fixtures[name].as_array()
    for row in range(rows) if scene.mounted else ():
        state = trace.state(scene, row)
        for name in scene.mounted:
            poses[row, names.index(name)] = state.poses[name].as_array()
    return {
        "format": np.array(FORMAT),
        "time": np.array(trace.time),
        "joints": joints,
        "opening": np.array(trace.opening[:rows]),
        "commands": np.array(trace.commands[:rows]),
        "gripper_pose": np.array([Pose(matrix).as_array() for matrix in scene.robot.tools(joints)]),
        "object_names": np.array(names, dtype=str),
        "object_poses": poses,
        "travel_names": np.array(scene.jointed, dtype=str),
        "travel": np.array(trace.travel[:rows], dtype=float).reshape(rows, len(scene.jointed)),
        **trace.native,
    }


def row_at(trajectory: Trajectory, time: float) -> int:
    """The first row at or after a simulated time, or else the last."""
    return min(int(np.searchsorted(trajectory["time"], time - 1e-6)), len(trajectory["time"]) - 1)


def state_at(scene: Scene, trajectory: Trajectory, time: float) -> WorldState:
    """Return the true state at a simulated time, in [s]. It does not say what is held."""
    row = row_at(trajectory, time)
    poses = map(Pose.from_array, trajectory["object_poses"][row])
    travel = dict(zip(trajectory["travel_names"].tolist(), trajectory["travel"][row].tolist(), strict=True))
    return WorldState(
        trajectory["joints"][row],
        float(trajectory["opening"][row]),
        {**dict(zip(trajectory["object_names"].tolist(), poses, strict=True)), **scene.fixtures_at(travel)},
        travel,
    )


def write_trajectory(file: Path, trajectory: Trajectory) -> None:
    arrays: dict[str, Any] = dict(trajectory)
    with replacing(file) as partial:
        np.savez_compressed(partial, **arrays)


def read_trajectory(file: Path) -> Trajectory:
    try:
        with np.load(file, allow_pickle=False) as archive:
            arrays = dict(archive)
        if arrays["format"] > FORMAT:
            raise InputError(f"format {arrays['format']} is from a later hwm", file=file, hint="Upgrade hwm.")
        if len({len(arrays[key]) for key in _BY_ROW}) > 1 or not len(arrays["time"]):
            raise ValueError
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", file=file) from None
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error):
        raise InputError("this file is damaged, or was not written by hwm", file=file) from None
    return arrays
