"""Any task as a Gymnasium environment, in which a policy takes the MPC's place."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from hwm.bridges.gym_env import EpisodeEnv
from hwm.bridges.hand_state import pose_near
from hwm.bridges.handover import Handover, Turn
from hwm.bridges.rollout import subgoal_numbers
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.tasks.problem import Problem
from hwm.world.scene import Scene, WorldState


class TaskEnv(EpisodeEnv[Handover]):
    """hwm's agent perceives, plans, picks keyframes, works the fingers and recovers. The policy moves the arm.

    An action is the joint velocities for 50 ms, as shares of their limits. An episode ends when the agent is
    done or gives up, and its one reward is 1 if the judge then finds the goal reached. `reset` raises `NoPlan` if
    there is no plan for its scene.
    """

    def __init__(self, task: Problem, settings: Settings, render_mode: str | None = None) -> None:
        super().__init__(task, settings, render_mode)
        self.max_velocity = self._scene.robot.velocity.copy()
        """What an action of 1 stands for, in [rad/s]."""
        joints, arms = len(self.max_velocity), self._scene.robot.arms
        if any(not np.array_equal(arm.velocity, self.max_velocity) for arm in arms.values()):
            hint = "Use hwm/Manipulation-v0, whose actions are of the hands."
            raise InputError("This environment needs all arms to have the same joints.", hint=hint)
        shapes = {
            **dict.fromkeys(("joints", "joint_velocities", "waypoint"), (joints,)),
            **dict.fromkeys(("gripper_pose", "keyframe"), (7,)),
            "opening": (1,),
            "object_poses": (len(self.object_names), 7),
        }
        self.action_space = spaces.Box(-1.0, 1.0, (joints,), np.float32)
        parts: dict[str, Any] = {key: self._box(*shape) for key, shape in shapes.items()}
        parts |= {"hand": spaces.MultiDiscrete([len(arms)])} if arms else {}
        self.observation_space = cast(Any, spaces.Dict(parts | {"subgoal": self._subgoals()}))
        self._over = False
        self._quaternions: dict[str, Array] = {}
        """Those of the last observation, whose signs the next one follows."""

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        if self._episode is None or self._over:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        self._over = self._episode.advance(self._checked(action) * self.max_velocity).verdict is not None
        seen, info = self._turn(self._episode)
        truncated = info.get("failure") in ("timeout", "ended")
        return seen, float(info.get("is_success", False)), self._over and not truncated, truncated, info

    def _begin(self, seed: int) -> Handover:
        self._over, self._quaternions = False, {}
        return Handover(self._task, replace(self._settings, seed=seed))

    def _turn(self, episode: Handover) -> tuple[dict[str, Array], dict[str, Any]]:
        return self._observe(episode.turn), self._describe(episode.turn)

    def _truth(self, episode: Handover) -> tuple[Scene, WorldState]:
        return episode.scene, episode.truth()

    def _observe(self, turn: Turn) -> dict[str, Array]:
        poses, senses = turn.belief.poses, turn.senses
        values: dict[str, Any] = {
            "joints": senses.joints,
            "joint_velocities": turn.velocity,
            "waypoint": turn.waypoint,
            "gripper_pose": self._scene.robot.arm_of(turn.hand).tool(senses.joints).as_array(),
            "keyframe": turn.keyframe.as_array(),
            "opening": [senses.opening],
            "object_poses": np.reshape(
                [poses[name].as_array() if name in poses else np.zeros(7) for name in self.object_names],
                (-1, 7),
            ),
        }
        for key in ("gripper_pose", "object_poses"):
            values[key] = pose_near(values[key], self._quaternions.get(key))
            self._quaternions[key] = values[key][..., 3:]
        values["keyframe"] = pose_near(values["keyframe"], self._quaternions["gripper_pose"])
        boxes = {
            key: np.clip(value, -self._far, self._far).astype(np.float32) for key, value in values.items()
        }
        boxes |= (
            {"hand": np.array([hands.index(turn.hand)])} if (hands := list(self._scene.robot.arms)) else {}
        )
        return boxes | {"subgoal": subgoal_numbers(self.object_names, self.skill_names, turn.move)}

    def _describe(self, turn: Turn) -> dict[str, Any]:
        info: dict[str, Any] = {"time": turn.senses.time, "action": turn.action, "move": str(turn.move or "")}
        if turn.verdict is not None:
            failure = turn.failure.kind if turn.failure else None
            info |= {"is_success": turn.verdict.success, "q_score": turn.verdict.q_score, "failure": failure}
        return info
