"""Re-simulating a run from its folder alone."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.storage import read_json
from hwm.geometry.catalog import SHAPES
from hwm.records import summary
from hwm.records.inputs import NAMES
from hwm.records.layout_file import Staging, read_layout
from hwm.records.pictures.drawing import Studio
from hwm.records.run_folder import INPUTS
from hwm.records.trajectory import Trajectory, read_trajectory, trajectory_of
from hwm.tasks.problem import Problem, load_problem
from hwm.world.arms import all_joints, command_from
from hwm.world.relations import Relation
from hwm.world.scene import Scene

_SAME_PLACE, _SAME_ANGLE, _SAME_TRAVEL = 0.001, 0.01, 0.02  # [m], [rad], and a share of the travel.


@dataclass(frozen=True, eq=False)
class Replay:
    """A stored run beside its re-simulation: the recorded trajectory and the replayed one."""

    result: dict[str, Any]
    """The recorded `result.json`."""
    scene: Scene
    recorded: Trajectory
    replayed: Trajectory
    studio: Studio | None = None

    def comparison(self) -> dict[str, Any]:
        """How far the final state is from the recorded one."""
        poses, joints, travel = (
            np.abs(self.replayed[key][-1] - self.recorded[key][-1])
            for key in ("object_poses", "joints", "travel")
        )
        distances = np.linalg.norm(poses[:, :3], axis=1)
        position, angle, share = (float(errors.max(initial=0.0)) for errors in (distances, joints, travel))
        return {
            "reproduced": position <= _SAME_PLACE and angle <= _SAME_ANGLE and share <= _SAME_TRAVEL,
            "position_error": position,
            "farthest_object": str(self.recorded["object_names"][distances.argmax()]) if position else None,
            "joint_error": angle,
            "travel_error": share,
            "commands": len(self.recorded["time"]) - 1,
            "simulated_s": float(self.recorded["time"][-1]),
        }


def read_run(folder: Path) -> tuple[dict[str, Any], Trajectory, Staging]:
    """Return a stored run's result, trajectory and layout."""
    if not (folder / "result.json").is_file():
        message = "there is no result.json here" if folder.is_dir() else "there is no such folder"
        raise InputError(message, file=folder, hint="Give the folder that `hwm run` wrote, under runs/.")
    result = read_json(folder / "result.json", summary.FORMAT)
    recorded = read_trajectory(folder / "trajectory.npz")
    staging = read_layout(folder / "layout.json", folder / INPUTS)
    return result, recorded, staging


def replay(folder: Path, gui: bool = False) -> Replay:
    """Send a stored run's commands to the simulator again, from its stored layout."""
    result, recorded, staging = read_run(folder)
    scene, time = staging.layout.scene, recorded["time"]
    try:
        then = result["settings"]
        if then.get("environment"):
            message = f"this run was made in another world than hwm's simulator ({then['environment']})"
            hint = (
                "Send the `commands` of trajectory.npz to that world; `hwm.run(..., video=True)` films a run."
            )
            raise InputError(message, file=folder, hint=hint)
        settings = Settings(
            seed=result["seed"],
            action_noise=then["action_noise"],
            disturb=tuple(then["disturb"]),
            control_hz=round(1 / time[1]) if len(time) > 1 else None,
            gui=gui,
        )
        arms = scene.robot.every_arm
        fits = recorded["commands"].shape[1] == len(
            all_joints(scene.robot, [arm.home for arm in arms])
        ) + len(arms)
        if not fits or recorded["object_poses"].shape[1] != len(scene.bodies) - 1:
            raise KeyError
    except (KeyError, TypeError, IndexError, AttributeError):
        raise InputError("these files are damaged, or are not from one run", file=folder) from None
    with open_arena(_problem(folder / INPUTS, staging), settings, staging.layout) as (_, arena, _):
        due: defaultdict[int, list[tuple[Callable[..., None], object]]] = defaultdict(list)
        for row, kind, subgoal in staging.announcements:
            due[row].append((arena.begin if kind == "begin" else arena.end, subgoal))
        for row, command in enumerate(recorded["commands"][1:]):
            for announce, what in due[row]:
                announce(what)
            arena.step(command_from(scene.robot, command))
        return Replay(result, scene, recorded, trajectory_of(scene, arena.trace))


def _problem(inputs: Path, staging: Staging) -> Problem:
    # What was given in Python is not here, but a stand-in will do: the bodies come from the stored layout.
    return load_problem(
        inputs / NAMES["domain"],
        inputs / NAMES["problem"],
        shapes=dict.fromkeys(staging.own_shapes, SHAPES["box"]),
        relations={name: Relation(arity, lambda *_: False) for name, arity in staging.own_relations.items()},
    )
