"""Starts that are frozen as files, so that no change to hwm changes the test.

A file names a task, a robot and a seed, and gives every body's pose. The bodies themselves are built from the task,
and must still have the sizes and masses that they had. A task with a simulator of its own has no bodies here: its
seed is the number of one of that simulator's stored states.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from hwm.api.sources import problem_from
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.storage import read_json
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.bodies import make_bodies
from hwm.tasks.layout.generate import Layout
from hwm.tasks.layout.marking import with_marked_tops
from hwm.tasks.layout.roles import find_roles
from hwm.tasks.problem import Problem
from hwm.world.arms import idle_at_home
from hwm.world.scene import Body, Scene, WorldState

FORMAT = 1
_ROUNDING = 1e-6  # The files give sizes and masses to seven decimals.


@dataclass(frozen=True)
class Start:
    """One episode of the yardstick, in the file `folder`/starts/`name`.json."""

    folder: Path
    name: str
    """The group and the file's name, as in `blind/blocks-tower-3`."""

    @property
    def file(self) -> Path:
        return self.folder / "starts" / f"{self.name}.json"

    @property
    def is_native(self) -> bool:
        """Whether it runs in a simulator of the task's own."""
        return "bodies" not in read_json(self.file, FORMAT)

    def load(self) -> tuple[Problem, Settings, Layout | None]:
        """The task, the default settings with this start's robot and seed, and the scene as it was frozen."""
        frozen = read_json(self.file, FORMAT)
        domain, *problem_file = frozen["task"]
        if problem_file:
            problem = problem_from(self.folder / domain, self.folder / problem_file[0])
        else:
            problem = problem_from(domain)
        if self.is_native:
            return problem, Settings(seed=frozen["seed"]), None
        return problem, Settings(seed=frozen["seed"], robot=frozen["robot"]), self._layout(problem, frozen)

    def _layout(self, problem: Problem, frozen: dict[str, Any]) -> Layout:
        robot, stored = load_robot(frozen["robot"]), frozen["bodies"]
        roles = find_roles(problem := problem.for_robot(robot))
        bodies = make_bodies(problem, roles)
        self._check_unchanged(bodies, stored)
        bodies = {name: replace(body, obstacle=stored[name]["obstacle"]) for name, body in bodies.items()}
        poses = {name: Pose.from_array(stored[name]["pose"]) for name in bodies}
        scene = Scene(
            robot,
            bodies,
            {name: poses[name] for name, body in bodies.items() if body.fixed},
            problem.spec.guardrails,
            frozen["physics_hz"],
            cameras=problem.spec.cameras_on(robot),
            grounds=(roles.ground,),
        )
        state = WorldState(
            np.array(frozen.get("joints", robot.home)),
            frozen["opening"],
            poses,
            frozen["travel"],
            frozen["held"],
            hand=robot.hand,
            idle_hands=idle_at_home(robot),
        )
        return Layout(with_marked_tops(problem.binding, scene, state, all_unknown=False), state)

    def _check_unchanged(self, bodies: dict[str, Body], stored: dict[str, Any]) -> None:
        changed = sorted(bodies.keys() ^ stored.keys())
        for name in bodies.keys() & stored.keys():
            now = [*bodies[name].shape.size, bodies[name].mass]
            then = [*stored[name]["size"], stored[name]["mass"]]
            if not np.allclose(now, then, rtol=0, atol=_ROUNDING):
                changed.append(name)
        if changed:
            raise InputError(
                f"these bodies are not as they were when the start was frozen: {', '.join(changed)}",
                file=self.file,
                hint="Give them their old sizes and masses in the task's scene file.",
                objects=changed,
            )


def find_starts(folder: Path) -> list[Start]:
    """Every start in `folder`, sorted by name."""
    files = sorted((folder / "starts").glob("*/*.json"))
    if not files:
        raise InputError("there are no starts here", file=folder, hint="Run it from a checkout of hwm.")
    return [Start(folder, f"{file.parent.name}/{file.stem}") for file in files]
