"""Any task as a Gymnasium environment, in which a policy takes the MPC's place."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, cast

import gymnasium
import numpy as np
from gymnasium import spaces
from gymnasium.envs.registration import EnvSpec

from hwm.bridges.handover import Handover, Turn
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Array
from hwm.motion.timing import PERIOD
from hwm.robot.robot_file import load_robot
from hwm.sim.twin import BulletTwin
from hwm.skills.library import Skills
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import Problem
from hwm.world.scene import TABLE

_FAR = 10.0  # [m] and [rad]: a bound on observations that nothing comes near.


def create_env(task: Problem, settings: Settings, render_mode: str | None) -> TaskEnv:
    """An environment with a spec, from which Gymnasium can make more of its kind."""

    def create(**keywords: Any) -> TaskEnv:
        return TaskEnv(task, settings, **keywords)

    env = create(render_mode=render_mode)
    env.spec = EnvSpec("hwm/Task-v0", create, kwargs={"render_mode": render_mode})
    return env


class TaskEnv(gymnasium.Env[dict[str, Array], Array]):
    """hwm's agent perceives, plans, picks keyframes, works the fingers and recovers. The policy moves the arm.

    An action is the joint velocities for 50 ms, as shares of their limits. An episode ends when the agent is
    done or gives up, and its one reward is 1 if the judge then finds the goal reached. `reset(seed=n)` gives
    the scene of `hwm.run(task, seed=n)`, and raises `NoPlan` if there is no plan for it.
    """

    metadata = {"render_modes": ["rgb_array"], "render_fps": round(1 / PERIOD)}

    def __init__(self, task: Problem, settings: Settings, render_mode: str | None = None) -> None:
        if render_mode not in (None, "rgb_array"):
            raise InputError(f"render_mode cannot be {render_mode!r}.", hint="Choose 'rgb_array' or None.")
        self._task, self._settings, self.render_mode = task, settings, render_mode
        scene = settings.environment.scene if settings.environment is not None else None
        scene = scene or lay_out(task, load_robot(settings.robot), np.random.default_rng(0)).scene
        self._robot, bodies = scene.robot, scene.bodies
        self.object_names = tuple(name for name in bodies if name != TABLE)
        """The rows of `object_poses`. In `subgoal`, object k is k + 1, and 0 is none or the table."""
        self.max_velocity = self._robot.velocity.copy()
        """What an action of 1 stands for, in [rad/s]."""
        self.skill_names = Skills(settings.skills).names
        """In `subgoal`, skill k is k + 1."""
        joints, count = len(self._robot.home), len(self.object_names)
        shapes = {
            **dict.fromkeys(("joints", "joint_velocities", "waypoint"), (joints,)),
            **dict.fromkeys(("gripper_pose", "keyframe"), (7,)),
            "opening": (1,),
            "object_poses": (count, 7),
        }
        self.action_space = spaces.Box(-1.0, 1.0, (joints,), np.float32)
        parts: dict[str, Any] = {key: spaces.Box(-_FAR, _FAR, shape) for key, shape in shapes.items()}
        parts["subgoal"] = spaces.MultiDiscrete([len(self.skill_names) + 1, count + 1, count + 1])
        self.observation_space = cast(Any, spaces.Dict(parts))
        self._episode: Handover | None = None
        self._twin: BulletTwin | None = None
        self._over = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[dict[str, Array], dict[str, Any]]:
        super().reset(seed=seed)
        self.close()
        chosen = int(self.np_random.integers(2**31)) if seed is None else seed
        self._episode = Handover(self._task, replace(self._settings, seed=chosen))
        self._over = False
        return self._observe(self._episode.turn), self._describe(self._episode.turn)

    def step(self, action: Array) -> tuple[dict[str, Array], float, bool, bool, dict[str, Any]]:
        if self._episode is None or self._over:
            raise gymnasium.error.ResetNeeded("Call reset() to begin an episode.")
        shares = np.asarray(action, dtype=float)
        if shares.shape != self.action_space.shape or not np.isfinite(shares).all():
            raise InputError(f"An action is {len(self.max_velocity)} finite numbers, not {action!r:.120}.")
        turn = self._episode.advance(np.clip(shares, -1, 1) * self.max_velocity)
        self._over = turn.verdict is not None
        info = self._describe(turn)
        truncated = info.get("failure") in ("timeout", "ended")
        reward = float(info.get("is_success", False))
        return self._observe(turn), reward, self._over and not truncated, truncated, info

    def render(self) -> Any:
        if self.render_mode is None or self._episode is None:
            return None
        self._twin = self._twin or BulletTwin(self._episode.scene, detailed=True)
        return self._twin.picture(self._episode.truth(), (480, 360))

    def close(self) -> None:
        for part in (self._episode, self._twin):
            if part is not None:
                part.close()
        self._episode = self._twin = None

    def _observe(self, turn: Turn) -> dict[str, Array]:
        poses, move, senses = turn.belief.poses, turn.move, turn.senses
        numbers: dict[str | None, int] = {name: k for k, name in enumerate(self.object_names, 1)}
        values: dict[str, Any] = {
            "joints": senses.joints,
            "joint_velocities": turn.velocity,
            "waypoint": turn.waypoint,
            "gripper_pose": self._robot.tool(senses.joints).as_array(),
            "keyframe": turn.keyframe.as_array(),
            "opening": [senses.opening],
            "object_poses": np.reshape(
                [poses[name].as_array() if name in poses else np.zeros(7) for name in self.object_names],
                (-1, 7),
            ),
        }
        subgoal = [0, 0, 0]
        if move is not None:
            subgoal = [
                self.skill_names.index(move.kind) + 1,
                numbers[move.subject],
                numbers.get(move.target, 0),
            ]
        boxes = {key: np.clip(value, -_FAR, _FAR).astype(np.float32) for key, value in values.items()}
        return boxes | {"subgoal": np.array(subgoal, dtype=np.int64)}

    def _describe(self, turn: Turn) -> dict[str, Any]:
        info: dict[str, Any] = {"time": turn.senses.time, "action": turn.action, "move": str(turn.move or "")}
        if turn.verdict is not None:
            failure = turn.failure.kind if turn.failure else None
            info |= {"is_success": turn.verdict.success, "q_score": turn.verdict.q_score, "failure": failure}
        return info
