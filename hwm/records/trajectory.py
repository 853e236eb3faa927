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
from hwm.world.arms import all_joints, joints_by_hand
from hwm.world.scene import HandState, Scene, WorldState

FORMAT = 1
Trajectory: TypeAlias = Mapping[str, Array]
_BY_ROW = ("time", "joints", "opening", "commands", "object_poses", "travel")


def trajectory_of(scene: Scene, trace: Trace) -> Trajectory:
    """Return a trace as the arrays of `trajectory.npz`."""
    rows = len(trace.time)  # An interrupted row may be in the other lists.
    names = [name for name in scene.bodies if name not in scene.grounds]
    robot, joints, openings = scene.robot, [np.array(trace.joints[:rows])], [trace.opening[:rows]]
    for arm in robot.every_arm[1:]:
        own = [hands[arm.hand] for hands in trace.idle_hands[:rows]]
        joints.append(np.column_stack([joints[0][:, : robot.shared], [each.joints for each in own]]))
        openings.append([each.opening for each in own])
    tools = [
        [Pose(x).as_array() for x in arm.tools(own)] for arm, own in zip(robot.every_arm, joints, strict=True)
    ]
    hands = {
        "hand_names": np.array(list(robot.arms), dtype=str),
        "hand_poses": np.swapaxes(tools, 0, 1),
        "hand_openings": np.transpose(openings),
    }
    poses = np.empty((rows, len(names), 7))
    poses[:, [names.index(name) for name in scene.movable]] = trace.poses[:rows]
    for name in scene.fixtures.keys() - set(scene.grounds):
        poses[:, names.index(name)] = scene.fixtures[name].as_array()
    for row in range(rows) if scene.mounted else ():
        state = trace.state(scene, row)
        for name in scene.mounted:
            poses[row, names.index(name)] = state.poses[name].as_array()
    return {
        "format": np.array(FORMAT),
        "time": np.array(trace.time),
        "joints": all_joints(robot, joints),
        "opening": np.array(trace.opening[:rows]),
        "commands": np.array(trace.commands[:rows]),
        "gripper_pose": np.array(tools[0]),
        "object_names": np.array(names, dtype=str),
        "object_poses": poses,
        "travel_names": np.array(scene.jointed, dtype=str),
        "travel": np.array(trace.travel[:rows], dtype=float).reshape(rows, len(scene.jointed)),
        **({"base_pose": joints[0][:, : robot.shared]} if robot.shared else {}),
        **(hands if robot.arms else {}),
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
    robot = scene.robot
    (first, joints), *others = joints_by_hand(robot, trajectory["joints"][row]).items()
    idle = {
        hand: HandState(float(trajectory["hand_openings"][row, number]), None, own[robot.shared :])
        for number, (hand, own) in enumerate(others, 1)
    }
    return WorldState(
        joints,
        float(trajectory["opening"][row]),
        {**dict(zip(trajectory["object_names"].tolist(), poses, strict=True)), **scene.fixtures_at(travel)},
        travel,
        hand=first,
        idle_hands=idle,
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
