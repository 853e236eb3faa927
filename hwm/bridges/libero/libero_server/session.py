"""One of LIBERO's environments at a time, run by its published protocol. Poses are matrices in its world."""

from __future__ import annotations

import gc
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import mujoco
import numpy as np
from libero.libero.envs import OffScreenRenderEnv
from libero.libero.envs.base_object import OBJECTS_DICT
from robosuite.utils.errors import RandomizationError

from . import models
from .cameras import CAMERAS, Cameras
from .contacts import Contacts

IDLE_STEPS, IDLE = 10, [0.0] * 6 + [-1.0]
_DRAWS = 50
_PROPRIOCEPTION = ("eef_pos", "eef_quat", "gripper_qpos", "joint_vel")


class Session:
    """The server's state: the open LIBERO environment.

    Each public method is a request that the client can make.
    """

    def __init__(self) -> None:
        self._text: str | None = None
        self._env: Any = None

    def kinds(self) -> list[str]:
        return sorted(OBJECTS_DICT)

    def open(self, text: str, known: Sequence[str]) -> dict[str, Any]:
        """Make the task's environment, and describe it. Models of the `known` kinds are left out."""
        if text != self._text:
            self._make(text)
        return models.describe(self._env.env, self._up_axes, known)

    def start(self, seed: int, state: Any) -> dict[str, Any]:
        """Begin an episode from a stored `state`, or from the seed's draw if that is None.

        Return the first reading.
        """
        env = self._env
        self._reset(seed)
        state = env.get_sim_state() if state is None else state
        if len(state) != len(env.get_sim_state()):
            raise ValueError(f"a stored state has {len(state)} numbers, not {len(env.get_sim_state())}")
        env.set_init_state(state)
        for _ in range(IDLE_STEPS):
            env.step(IDLE)
        return {"state": state, "sites": models.site_poses(env.env), **self._reading(False)}

    def step(self, action: Sequence[float]) -> dict[str, Any]:
        return self._reading(bool(self._env.step(action)[2]))

    def film(self, action: Sequence[float], size: int) -> dict[str, Any]:
        """Return what a LIBERO policy now observes, with upside-down pictures, and then take the action.

        The key `success` says whether the action reached the goal.
        """
        env = self._env.env
        given = env._get_observations()
        seen = {f"robot0_{key}": np.float32(given[f"robot0_{key}"]) for key in _PROPRIOCEPTION}
        seen["robot0_joint_pos"] = np.float32(env.sim.data.qpos[env.robots[0]._ref_joint_pos_indexes])
        seen |= {f"{name}_image": env.sim.render(size, size, camera_name=name).copy() for name in CAMERAS}
        return {**seen, "state": self._env.get_sim_state(), "success": bool(self._env.step(action)[2])}

    def look(self, size: int) -> list[dict[str, Any]]:
        return self._cameras.look(size)

    def draw(self, pose: Mapping[str, Any], view: Mapping[str, Any]) -> Any:
        return self._cameras.draw(pose, view)

    def _make(self, text: str) -> None:
        if self._env is not None:  # With two alive, pictures silently turn to garbage.
            self._env.close()
            self._text = self._env = None
            self.__dict__.pop("_cameras", None)
            gc.collect()
        with tempfile.TemporaryDirectory(prefix="hwm-") as folder:
            Path(folder, "task.bddl").write_text(text)
            file = str(Path(folder, "task.bddl"))
            np.random.seed(0)
            self._env = OffScreenRenderEnv(bddl_file_name=file, use_camera_obs=False, hard_reset=False)
        self._reset(0)
        self._up_axes = models.upright_axes(self._env.env)
        self._cameras, self._contacts = Cameras(self._env.env), Contacts(self._env.env)
        self._text = text

    def _reset(self, seed: int) -> None:
        """Reset as `env.seed` and `env.reset` do in a new environment, but give up after `_DRAWS` failed draws."""
        gripper = self._env.env.robots[0].gripper
        gripper.current_action = np.zeros(gripper.dof)
        self._env.seed(seed)
        for _ in range(_DRAWS - 1):
            try:
                self._draw()
            except RandomizationError:
                continue
            return
        self._draw()

    def _draw(self) -> None:
        """Draw one start, with the fixtures put back at the origin first.

        LIBERO takes them to be there still, and would put what is on one twice as far out.
        """
        env = self._env.env
        for fixture in env.fixtures_dict.values():
            body = env.sim.model._model.body(fixture.root_body)
            body.pos[:], body.quat[:] = (0, 0, 0), (1, 0, 0, 0)
        env.reset()

    def _reading(self, success: bool) -> dict[str, Any]:
        env = self._env.env
        robot, data = env.robots[0], env.sim.data._data
        fingers = data.qpos[robot._ref_gripper_joint_pos_indexes]
        roots = {name: models.frame_of(data.body(number)) for name, number in env.obj_body_id.items()}
        joints = {
            name: float(data.joint(name).qpos[0]) for f in env.fixtures_dict.values() for name in f.joints
        }
        speeds = (
            np.linalg.norm(data.joint(thing.joints[-1]).qvel[:3]) for thing in env.objects_dict.values()
        )
        return {
            "success": success,
            "unstable": bool(data.warning[mujoco.mjtWarning.mjWARN_BADQACC].number),
            "joints": data.qpos[robot._ref_joint_pos_indexes],
            "velocities": data.qvel[robot._ref_joint_vel_indexes],
            "opening": float(np.abs(fingers).sum()),
            "roots": roots,
            "positions": joints,
            "fastest": float(max(speeds, default=0.0)),
            **self._contacts.read(),
        }
