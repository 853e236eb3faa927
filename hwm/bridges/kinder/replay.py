"""Sending a run's recorded commands to KinDER again."""

from __future__ import annotations

import contextlib
from pathlib import Path

from hwm.bridges.kinder.simulator import Kinder, load_kinder
from hwm.bridges.kinder.suite import names_kinder_task
from hwm.episode.arena import Over
from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.storage import read_json
from hwm.records import summary
from hwm.records.replay import Replay
from hwm.records.trajectory import read_trajectory, trajectory_of
from hwm.world.arms import command_from


def is_its_run(folder: Path) -> bool:
    if not (folder / "result.json").is_file():
        return False
    result = read_json(folder / "result.json", summary.FORMAT)
    return "native" in result and names_kinder_task(str(result.get("task")))


def replay(folder: Path, gui: bool = False) -> Replay:
    Settings(gui=gui).check_for_native(Kinder.name)
    result, recorded = (
        read_json(folder / "result.json", summary.FORMAT),
        read_trajectory(folder / "trajectory.npz"),
    )
    if not isinstance(result.get("seed"), int):
        raise InputError("these files are damaged, or are not from one run", file=folder)
    with open_arena(load_kinder(result["task"]), Settings(seed=result["seed"])) as (layout, arena, _):
        with contextlib.suppress(Over):  # At the limit of steps.
            for command in recorded["commands"][1:]:
                arena.step(command_from(layout.scene.robot, command))
        return Replay(result, layout.scene, recorded, trajectory_of(layout.scene, arena.trace))
