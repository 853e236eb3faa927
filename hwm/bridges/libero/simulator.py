"""A BDDL file as a problem that comes with its own simulator."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import cv2
import numpy as np

from hwm.bridges.libero.bddl import Bddl, read_bddl
from hwm.bridges.libero.client import LiberoClient, borrowed_client
from hwm.bridges.libero.inventory import Inventory
from hwm.bridges.libero.relations import Meanings
from hwm.bridges.libero.scene import posture, scene_of, starting_places
from hwm.bridges.libero.states import check_seed, stored_states
from hwm.bridges.libero.suites import locate_task, step_limit
from hwm.bridges.libero.translation import translate
from hwm.bridges.libero.world import LiberoWorld
from hwm.bridges.sessions import Refusal
from hwm.errors import HwmError, InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import temporary_folder
from hwm.geometry.pose import Array
from hwm.tasks.problem import Problem, load_problem
from hwm.world.cameras import Camera
from hwm.world.scene import WorldState

_LARGEST = (640, 480)  # The buffer that robosuite draws into.
TASK_COPY = "task.bddl"


def load_bddl(name: str | os.PathLike[str]) -> Problem:
    file = locate_task(name)
    bddl, states = read_bddl(file), stored_states(file)
    with borrowed_client() as client:
        inventory = Inventory(client, bddl)
    translation = translate(bddl, inventory)
    with temporary_folder() as folder:
        (folder / "problem.pddl").write_text(translation.text, encoding="utf-8")
        problem = load_problem(
            bundled_folder("assets") / "libero" / "domain.pddl",
            folder / "problem.pddl",
            relations=Meanings(inventory, translation).relations(),
        )
    files = {kind: path for kind, path in problem.files.items() if kind != "problem"} | {"bddl": file}
    native = Libero(bddl, translation.text, translation.regions, states, step_limit(file))
    return replace(problem, name=f"{file.absolute().parent.name}/{file.stem}", files=files, native=native)


@dataclass(frozen=True, eq=False)
class Libero:
    """The native simulator of one BDDL task, which opens its episodes and draws its states in LIBERO."""

    bddl: Bddl
    problem_text: str
    regions: Mapping[str, str]
    states: Array | None
    limit: int
    sustained_grip: bool = False
    """Whether the gripper's sign is kept up, as in LIBERO's demonstrations. See `PoseControl`."""
    name = "LIBERO"
    perception = "masks"

    @contextlib.contextmanager
    def world(self, seed: int, state: Array | None = None) -> Iterator[LiberoWorld]:
        """Open the episode of a seed. `state` is a start that takes the place of the stored one."""
        with self._started(seed, state) as (client, inventory, start):
            scene = scene_of(inventory, self.regions, start)
            world = LiberoWorld(client, inventory, scene, start, self.limit, self.sustained_grip)
            world.places = starting_places(self.bddl, inventory, start)
            yield world

    @contextlib.contextmanager
    def painter(self, seed: int) -> Iterator[_Painter]:
        with self._started(seed, None) as (client, inventory, _):  # The seed says where the fixtures are.
            yield _Painter(client, inventory)

    def film(
        self, seed: int, state: Array, actions: Array, size: int
    ) -> tuple[dict[str, Array], Array, float]:
        """Replay actions from `state`. Return LIBERO's observations and states before each, and the CPU seconds.

        Raises `HwmError` if they do not reach the goal.
        """
        with self._started(seed, state) as (client, _, _):
            before = client.cpu_s["film"]
            rows = [client.call("film", action.tolist(), size) for action in actions]
            spent = client.cpu_s["film"] - before
        seen = {key: np.array([row[key] for row in rows]) for key in rows[0]}
        if not seen.pop("success").any():
            raise HwmError(
                "Its actions did not reach the goal when they were played again.", kind="demonstration"
            )
        return seen, seen.pop("state"), spent

    def copies(self) -> dict[str, bytes]:
        return {"problem.pddl": self.problem_text.encode(), TASK_COPY: self.bddl.file.read_bytes()}

    @contextlib.contextmanager
    def _started(
        self, seed: int, state: Array | None
    ) -> Iterator[tuple[LiberoClient, Inventory, dict[str, Any]]]:
        check_seed(self.bddl.file, self.states, seed)
        with borrowed_client() as client:
            inventory = Inventory(client, self.bddl)
            try:
                start = client.call(
                    "start", seed, self.states[seed] if state is None and self.states is not None else state
                )
            except Refusal as refusal:
                hint = "Stored states fit only the objects that they were made with, in their order."
                raise InputError(refusal.message, file=self.bddl.file, hint=hint) from None
            yield client, inventory, start


@dataclass(frozen=True)
class _Painter:
    """A `Painter` that has LIBERO draw hwm's states."""

    client: LiberoClient
    inventory: Inventory

    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera) -> Array:
        scale = min(1.0, *np.divide(_LARGEST, size))
        view = {
            "eye": camera.eye + self.inventory.origin,
            "target": camera.target + self.inventory.origin,
            "field_of_view": camera.field_of_view,
            "size": [int(scale * side) for side in size],
        }
        return cv2.resize(self.client.call("draw", posture(self.inventory, state), view), size)
