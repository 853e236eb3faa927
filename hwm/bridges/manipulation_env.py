"""Any task as a Gymnasium environment in which the policy does everything."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces

from hwm.bridges.gym_env import EpisodeEnv
from hwm.bridges.hand_state import STATE
from hwm.bridges.rollout import Rollout
from hwm.episode.settings import Settings
from hwm.episode.trace import Trace
from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.motion.hand_control import action_names
from hwm.tasks.problem import Problem
from hwm.world.cameras import policy_cameras
from hwm.world.scene import Scene, WorldState


class ManipulationEnv(EpisodeEnv[Rollout]):
    """`Manipulation-v0`: the policy sees pictures and proprioception, and works the arm and the gripper at 20 Hz.

    An action is each hand's displacement, turn and gripper, and then any base's velocity, in -1..1.
    The reward is 1, and the episode
    ends, once the judge finds the goal reached. With `guide`, hwm adds its subgoal and its next imagined
    keyframe.
    """

    def __init__(
        self,
        task: Problem,
        settings: Settings,
        render_mode: str | None = None,
        guide: bool = False,
        image_size: int | None = None,
    ) -> None:
        if image_size is not None and not (isinstance(image_size, int) and 16 <= image_size <= 2048):
            raise InputError(f"image_size cannot be {image_size!r}.", hint="Give 16 to 2048 pixels a side.")
        if task.native is not None:
            message = f"This task runs in {task.native.name}."
            raise InputError(message, hint="Use that simulator's own environment.")
        if settings.open_loop or settings.timeout:
            hint = "To bound an episode, give gymnasium.make max_episode_steps."
            raise InputError("This environment takes neither open_loop nor timeout.", hint=hint)
        super().__init__(task, settings, render_mode, guide=guide, image_size=image_size)
        self._guide, self._size = guide, image_size
        robot, parts = self._scene.robot, dict[str, Any]()
        cameras = policy_cameras(self._scene.cameras, robot, image_size)
        for number, joints in enumerate(len(arm.home) for arm in robot.every_arm):
            sizes = {"eef_pos": 3, "eef_quat": 4, "gripper_qpos": 2, "joint_pos": joints, "joint_vel": joints}
            parts |= {f"robot{number}_{key}": self._box(size) for key, size in sizes.items()}
        parts[STATE] = self._box(8 * len(robot.every_arm) + robot.shared)
        parts |= {f"{c.name}_image": spaces.Box(0, 255, (*c.size[::-1], 3), np.uint8) for c in cameras}
        if guide:
            picture = parts[f"{cameras[0].name}_image"]
            parts |= {"subgoal": self._subgoals(), "keyframe": self._box(8), "keyframe_image": picture}
            parts |= {"hand": spaces.MultiDiscrete([len(robot.arms)])} if robot.arms else {}
        self.observation_space = cast(Any, spaces.Dict(parts))
        self.action_space = spaces.Box(-1.0, 1.0, (len(action_names(robot)),), np.float32)

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        self._episode.step(self._checked(action))
        verdict = self._episode.arena.verdict_now()
        seen, info = self._turn(self._episode)
        info |= {"success": verdict.success, "is_success": verdict.success, "q_score": verdict.q_score}
        return seen, float(verdict.success), verdict.success, self._episode.arena.over, info

    @property
    def trace(self) -> Trace:
        """What has truly happened in the present episode."""
        if self._episode is None:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        return self._episode.arena.trace

    def _begin(self, seed: int) -> Rollout:
        return Rollout(self._task, replace(self._settings, seed=seed), self._guide, self._size)

    def _turn(self, episode: Rollout) -> tuple[dict[str, Array], dict[str, Any]]:
        return episode.observe(), {"time": episode.arena.world.time, "success": False, **episode.guide_says()}

    def _truth(self, episode: Rollout) -> tuple[Scene, WorldState]:
        return episode.scene, episode.arena.world.truth()
