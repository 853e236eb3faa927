"""What touches what, and what the robot feels of it."""

from __future__ import annotations

from typing import Any

import mujoco
import numpy as np


class Contacts:
    """Reads MuJoCo's contacts in one LIBERO environment: the forces on the robot, and which bodies touch."""

    def __init__(self, env: Any) -> None:
        self._env, model, robot = env, env.sim.model._model, env.robots[0]
        self._of_robot = model.body_rootid == model.body(robot.robot_model.root_body).id
        self._finger = np.full(model.nbody, -1)
        for side, joint in enumerate(robot.gripper.joints):
            finger = model.jnt_bodyid[model.joint(joint).id]
            self._finger[finger] = self._finger[model.body_parentid == finger] = side

    def read(self) -> dict[str, Any]:
        """Return the finger and contact forces, the pinched bodies and the other contacts.

        Bodies are MuJoCo's ids.
        """
        model, data = self._env.sim.model._model, self._env.sim.data._data
        bodies = model.geom_bodyid[np.column_stack([data.contact.geom1, data.contact.geom2])]
        robot = self._of_robot[bodies]
        net, force = np.zeros(3), np.empty(6)
        pinched: list[set[int]] = [set(), set()]
        for index in np.flatnonzero(robot[:, 0] != robot[:, 1]):
            mujoco.mj_contactForce(model, data, int(index), force)
            own = int(robot[index, 1])
            net += (2 * own - 1) * force[:3] @ data.contact.frame[index].reshape(3, 3)
            if (side := self._finger[bodies[index, own]]) >= 0 and force[0] > 0:
                pinched[side].add(int(bodies[index, 1 - own]))
        things = ~robot.any(axis=1)
        return {
            "finger_force": self._squeeze(model, data),
            "contact_force": float(np.linalg.norm(net)),
            "pinched": sorted(pinched[0] & pinched[1]),
            "touching": bodies[things].tolist(),
            # For each of those pairs, the point, and the normal that pushes on the first.
            "contacts": np.hstack([data.contact.pos, -data.contact.frame[:, :3]])[things],
        }

    def _squeeze(self, model: Any, data: Any) -> float:
        """Return the fingers' motor force beyond their own friction.

        Contact forces would flicker on a light rim.
        """
        dofs = self._env.robots[0]._ref_gripper_joint_vel_indexes
        opens = np.sign([model.joint(name).range.sum() for name in self._env.robots[0].gripper.joints])
        pushes = opens * (model.dof_damping[dofs] * data.qvel[dofs] - data.qfrc_actuator[dofs])
        return max(0.0, float(np.mean(pushes - model.dof_frictionloss[dofs])))
