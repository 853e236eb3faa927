"""One episode in KinDER, as a world for hwm's agent."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from hwm.bridges.kinder.fingers import Fingers
from hwm.bridges.kinder.motors import DECLARED, Motors
from hwm.bridges.kinder.scene import Stocktaking
from hwm.bridges.sessions import SessionClient
from hwm.geometry.pose import Array
from hwm.tasks.native import NativeWorld
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Subgoal

_AT_REST = 0.005  # [m/s], as for hwm's own judge.
_EXACT = 1e-4  # [rad]; observations are in single precision.
_SHARES = (1.0, 0.5, 0.25)  # Of a motion, that are tried in turn where KinDER takes it back.


class KinderWorld(NativeWorld):
    """The goal is reached at the first step that KinDER calls terminated. The agent may then finish its step."""

    scene: Scene

    def __init__(
        self, client: SessionClient, described: Mapping[str, Any], stock: Stocktaking, limit: int
    ) -> None:
        self._client, self._stock, self._limit, self.scene = client, stock, limit, stock.scene
        self._motors = Motors(described["motors"]) if "motors" in described else None
        self._reading = described["reading"]
        self._fingers, self._ticks = Fingers(self.scene), 0
        self._actions: list[Array] = []
        self._reached: int | None = None
        self._fastest, self._cpu_before = 0.0, client.cpu_s["step"]
        self._state = self._read()

    def sense(self) -> Senses:
        state = self._state
        squeeze = (
            self.scene.robot.grip_force if state.held or self._fingers.squeezed in self.scene.jointed else 0.0
        )
        return Senses(self._ticks * self.tick, state.joints, state.opening, squeeze, 0.0)

    def truth(self) -> WorldState:
        return self._state

    def verdict(self) -> bool:
        return self._reached is not None

    def step(self, command: Command) -> Senses:
        self._ticks += 1
        if self._motors is None:
            self._step_without_physics(command)
        elif self._ticks % round(self._motors.period / self.tick):
            self._anticipate(command)
        else:
            angles = self.scene.robot.gripper.linkage.positions[:, 0]
            share = (self.scene.robot.gripper.linkage.at(command.opening)[0] - angles[-1]) / (
                angles[0] - angles[-1]
            )
            self._act(self._motors.action(self._reading, command.joints, share), command, self._motors.period)
        return self.sense()

    def end(self, subgoal: Subgoal) -> None:
        self.over = self.over or self.verdict()

    def arrays(self) -> dict[str, Array]:
        actions = np.array(self._actions or np.empty((0, DECLARED)), dtype=np.float32)
        return {"native_actions": actions if actions[:, DECLARED:].any() else actions[:, :DECLARED]}

    def report(self) -> dict[str, Any]:
        is_left = self._reading["terminated"] and self._state.held is None
        return {
            "simulator": "KinDER",
            "steps": len(self._actions),
            "step_limit": self._limit,
            "success_step": self._reached,
            "steps_with_velocities": sum(bool(action[DECLARED:].any()) for action in self._actions),
            "released_at_rest": bool(is_left and self._fastest < _AT_REST),
            "cpu_s": float(self._client.cpu_s["step"] - self._cpu_before),
        }

    def _anticipate(self, command: Command) -> None:
        """A step of KinDER's lasts two ticks. After the first, the arm and its load are taken to be on their way."""
        state, robot = self._state, self.scene.robot
        shift = robot.tool(command.joints) @ robot.tool(state.joints).inverse()
        load = {name: shift @ state.poses[name] for name in filter(None, [state.held])}
        state, fingers = replace(state, joints=command.joints, poses={**state.poses, **load}), self._fingers
        fingers.follow(command.opening, state, self.tick)
        self._state = replace(state, opening=fingers.opening, held=fingers.held)

    def _step_without_physics(self, command: Command) -> None:
        """KinDER takes a colliding motion back whole, where an arm would stop at the touch."""
        before = self._reading["joints"]
        way, grip = command.joints - before, -1.0 if command.opening == SQUEEZE else 1.0
        for share in _SHARES:
            self._act(np.append(share * way, grip).astype(np.float32), command, self.tick)
            if self.over or np.abs(share * way).max() < _EXACT or (self._reading["joints"] != before).any():
                break

    def _act(self, action: Array, command: Command, seconds: float) -> None:
        before = self._stock.poses(self._reading)
        self._reading = self._client.call("step", action.tolist())
        self._actions.append(action)
        if self._reading["terminated"] and self._reached is None:
            self._reached = len(self._actions)
        self.over = len(self._actions) >= self._limit
        poses = (state := self._read()).poses
        self._fastest = max((poses[name].distance(before[name]) / seconds for name in poses), default=0.0)
        self._fingers.follow(command.opening, state, self.tick)
        self._state = self._as_felt(state)

    def _read(self) -> WorldState:
        reading = self._reading
        poses, joints = self._stock.poses(reading), reading["joints"].copy()
        if self._ticks:  # A kinematic task keeps the base's yaw within half a turn.
            joints[2] += 2 * np.pi * round((self._state.joints[2] - joints[2]) / (2 * np.pi))
            self._reading = {**reading, "joints": joints}
        return WorldState(joints, self._fingers.opening, poses, self._stock.travel(reading, poses))

    def _as_felt(self, state: WorldState) -> WorldState:
        held = self._fingers.held and self._reading.get("grasped", self._fingers.held)
        return replace(state, opening=self._fingers.opening, held=held)
