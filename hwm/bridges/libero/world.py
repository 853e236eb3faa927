"""One episode in LIBERO, as a world for hwm's agent."""

from __future__ import annotations

import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from hwm.bridges.libero.client import LiberoClient
from hwm.bridges.libero.inventory import Inventory
from hwm.bridges.libero.osc import TICK, PoseControl
from hwm.bridges.libero.scene import true_state
from hwm.errors import HwmWarning
from hwm.geometry.pose import Array, Pose
from hwm.tasks.native import NativeWorld
from hwm.world.protocols import Command, Observation, Senses, View
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Subgoal

_PIXELS = 256
_AT_REST = 0.005  # [m/s], as for hwm's own judge.
_UNSTABLE = (
    "MuJoCo's simulation became unstable at step {}, and it put everything at the origin. Try another seed."
)


class LiberoWorld(NativeWorld):
    """One episode in LIBERO, as a `World` for hwm's agent.

    As in LIBERO's protocol, the goal is reached at the first step at which its check passes. The agent may
    then finish the move that it is making, within the limit, and so let go.
    """

    tick = TICK

    def __init__(
        self,
        client: LiberoClient,
        inventory: Inventory,
        scene: Scene,
        start: Mapping[str, Any],
        limit: int,
        sustained_grip: bool,
    ) -> None:
        self._client, self._inventory, self._limit, self._reading = client, inventory, limit, start
        self.scene, self._start, self._control = (
            scene,
            start["state"],
            PoseControl(scene.robot, sustained_grip),
        )
        self._names = tuple(scene.bodies)
        self._labels = np.array(
            [*(self._names.index(x) if x else -1 for x in inventory.owners), -1], np.int16
        )
        self._actions: list[Array] = []
        self._last_force = 0.0
        self._reached: int | None = None
        self._cpu_before = client.cpu_s.copy()

    def sense(self) -> Senses:
        keys = ("joints", "opening", "finger_force", "contact_force")
        joints, opening, squeeze, force = (self._reading[key] for key in keys)
        # MuJoCo gives the lightest touch a spike, so only what lasts for two steps counts.
        return Senses(len(self._actions) * TICK, joints, opening, squeeze, min(force, self._last_force))

    def step(self, command: Command) -> Senses:
        arm = (self._reading[key] for key in ("joints", "velocities", "opening"))
        self.act(self._control.action(command, *arm))
        if self._reading["unstable"]:
            warnings.warn(_UNSTABLE.format(len(self._actions)), HwmWarning, stacklevel=1)
            self.over = True
        return self.sense()

    def act(self, action: Array) -> None:
        self._last_force = self._reading["contact_force"]
        self._reading = self._client.call("step", action.tolist())
        self._actions.append(action)
        if self._reading["success"] and self._reached is None:
            self._reached = len(self._actions)
        self.over = len(self._actions) >= self._limit

    def truth(self) -> WorldState:
        return true_state(self._inventory, self._reading)

    def observe(self) -> Observation:
        views = (
            View(
                view["color"],
                view["depth"],
                self._labels[view["bodies"]],
                Pose(view["pose"]).shifted(-self._inventory.origin),
                view["focal"],
                ((_PIXELS - 1) / 2,) * 2,
            )
            for view in self._client.call("look", _PIXELS)
        )
        return Observation(self.sense(), tuple(views), self._names)

    def verdict(self) -> bool:
        return self._reached is not None

    def end(self, subgoal: Subgoal) -> None:
        self.over = self.over or self.verdict()

    def arrays(self) -> dict[str, Array]:
        return {"native_state": self._start, "native_actions": np.reshape(self._actions, (-1, 7))}

    def report(self) -> dict[str, Any]:
        last, spent = self._reading, self._client.cpu_s - self._cpu_before
        return {
            "simulator": "LIBERO",
            "steps": len(self._actions),
            "step_limit": self._limit,
            "success_step": self._reached,
            "released_at_rest": bool(last["success"] and not last["pinched"] and last["fastest"] < _AT_REST),
            "cpu_s": float(spent["step"] + spent["look"]),
        }
