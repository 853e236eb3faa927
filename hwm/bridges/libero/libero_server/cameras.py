"""LIBERO's own two cameras, and its pictures of states that are only imagined or recorded."""

from __future__ import annotations

import math
from collections.abc import Mapping
from typing import Any

import mujoco
import numpy as np
from mujoco_links import matrix

CAMERAS = ("agentview", "robot0_eye_in_hand")


class Cameras:
    """Renders one LIBERO environment: its own cameras for the agent, and any posed state for people."""

    def __init__(self, env: Any) -> None:
        self._env, self._model, self._context = env, env.sim.model._model, env.sim._render_context_offscreen
        self._posed = mujoco.MjData(self._model)
        """For drawing, so that the executed world is never touched."""

    def look(self, size: int) -> list[dict[str, Any]]:
        """Return each camera's colour, depth, body ids, pose and focal length, at `size` pixels a side."""
        model, sim, views = self._model, self._env.sim, []
        near, far = (model.stat.extent * z for z in (model.vis.map.znear, model.vis.map.zfar))
        for name in CAMERAS:
            color = sim.render(size, size, camera_name=name)
            # This pass is not multisampled, so its depth is that of each pixel's middle.
            # It would draw the markers that are clear in the other as solid.
            shown, self._context.vopt.sitegroup = (
                self._context.vopt.sitegroup.copy(),
                np.zeros(mujoco.mjNGROUP),
            )
            ids, buffer = sim.render(size, size, camera_name=name, depth=True, segmentation=True)
            self._context.vopt.sitegroup = shown
            is_geom, camera = ids[..., 0] == mujoco.mjtObj.mjOBJ_GEOM, sim.data._data.camera(name)
            bodies = np.where(is_geom, model.geom_bodyid[ids[..., 1] * is_geom], -1).astype(np.int16)
            views.append(
                {
                    "color": color[::-1].copy(),
                    "depth": near / (1 - buffer[::-1].astype(float) * (1 - near / far)),
                    "bodies": bodies[::-1].copy(),
                    "pose": matrix(camera.xpos, camera.xmat.reshape(3, 3) * (1, -1, -1)),
                    "focal": size / 2 / math.tan(math.radians(model.camera(name).fovy[0]) / 2),
                }
            )
        return views

    def draw(self, pose: Mapping[str, Any], view: Mapping[str, Any]) -> Any:
        """Return an RGB picture of the state `pose` from the free camera `view`, without touching the simulation."""
        model, data, context, robot = self._model, self._posed, self._context, self._env.robots[0]
        data.qpos[robot._ref_joint_pos_indexes] = pose["joints"]
        data.qpos[robot._ref_gripper_joint_pos_indexes] = pose["opening"] / 2, -pose["opening"] / 2
        for name, position in pose["positions"].items():
            data.joint(name).qpos[0] = position
        for name, thing in self._env.objects_dict.items():
            root, free = pose["roots"].get(name, matrix((0, 0, -10), np.eye(3))), data.joint(thing.joints[-1])
            free.qpos[:3] = root[:3, 3]
            mujoco.mju_mat2Quat(free.qpos[3:], root[:3, :3].flatten())
        mujoco.mj_kinematics(model, data)
        mujoco.mj_comPos(model, data)
        mujoco.mj_camlight(model, data)
        camera, (x, y, z) = mujoco.MjvCamera(), view["target"] - view["eye"]
        camera.lookat, camera.distance = view["target"], math.hypot(x, y, z)
        camera.azimuth, camera.elevation = np.degrees([math.atan2(y, x), math.atan2(z, math.hypot(x, y))])
        model.vis.global_.fovy = view["field_of_view"]  # Only a free camera reads it.
        everything = mujoco.mjtCatBit.mjCAT_ALL
        mujoco.mjv_updateScene(model, data, context.vopt, context.pert, camera, everything, context.scn)
        mujoco.mjr_render(mujoco.MjrRect(0, 0, *view["size"]), context.scn, context.con)
        return context.read_pixels(*view["size"])[::-1].copy()
