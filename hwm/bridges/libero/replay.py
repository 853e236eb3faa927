"""Sending a run's recorded actions to LIBERO again."""

from __future__ import annotations

from functools import partial
from pathlib import Path

import numpy as np

from hwm.bridges.libero.simulator import TASK_COPY, Libero, load_bddl
from hwm.episode.settings import Settings
from hwm.episode.trace import Trace
from hwm.errors import InputError
from hwm.files.storage import read_json
from hwm.records import summary
from hwm.records.replay import Replay
from hwm.records.run_folder import INPUTS
from hwm.records.trajectory import read_trajectory, trajectory_of
from hwm.world.arms import command_from


def is_its_run(folder: Path) -> bool:
    return (folder / INPUTS / TASK_COPY).is_file()


def replay(folder: Path, gui: bool = False) -> Replay:
    Settings(gui=gui).check_for_native(Libero.name)
    result, recorded = (
        read_json(folder / "result.json", summary.FORMAT),
        read_trajectory(folder / "trajectory.npz"),
    )
    if not {"native_state", "native_actions"} <= recorded.keys() or not isinstance(result.get("seed"), int):
        raise InputError("these files are damaged, or are not from one run", file=folder)
    libero, trace = load_bddl(folder / INPUTS / TASK_COPY).native, Trace()
    assert isinstance(libero, Libero)
    with libero.world(result["seed"], recorded["native_state"]) as world:
        scene = world.scene
        assert scene is not None
        for row, command in enumerate(recorded["commands"]):
            if row:
                world.act(recorded["native_actions"][row - 1])
            truth = world.truth()
            poses = np.array([truth.poses[name].as_array() for name in scene.movable]).reshape(-1, 7)
            told, travel = command_from(scene.robot, command), [truth.travel[x] for x in scene.jointed]
            trace.add(scene.robot, world.sense(), told, poses, travel, {scene.robot.hand: truth.held})
    return Replay(
        result, scene, recorded, trajectory_of(scene, trace), partial(libero.painter, result["seed"])
    )
