"""The force and the torque that the robot feels."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.kinematics import ROTATION_WEIGHT, point_jacobian
from hwm.sim.limbs import Limb
from hwm.sim.stage import Stage

_SINGULAR = 1e-9  # It keeps the torque finite where the joints' axes do not span all three directions.


def net_force(contacts: Sequence[Any]) -> Array:
    """Of some of the engine's points of contact, on their first body."""
    return np.array(
        [sum(p[9] * p[7][k] + p[10] * p[11][k] + p[12] * p[13][k] for p in contacts) for k in range(3)], float
    )


class Wrist:
    """Works the wrench out as an arm's own controller does, from what its motors exert beyond its own weight.

    The engine's points of contact leave out how the pads resist twisting, so they give only the force.
    """

    def __init__(self, stage: Stage, limb: Limb) -> None:
        self._stage, self._robot, engine = stage, limb.robot, stage.engine
        joints = range(engine.getNumJoints(stage.robot))
        self._moving = [k for k in joints if engine.getJointInfo(stage.robot, k)[2] != engine.JOINT_FIXED]
        self._arm = [self._moving.index(joint) for joint in limb.joints]

    def wrench(self, contacts: Sequence[Any], joints: Array) -> Array:
        """As `Senses.wrench` has it. While the arm speeds up, the torque includes that of its inertia."""
        if not contacts:
            return np.zeros(6)
        stage, robot, still = self._stage, self._robot, [0.0] * len(self._moving)
        states = stage.engine.getJointStates(stage.robot, self._moving)
        weight = stage.engine.calculateInverseDynamics(
            stage.robot, [state[0] for state in states], still, still
        )
        borne = np.array([weight[k] - states[k][3] for k in self._arm])
        frames, jacobian, force = robot.frames(joints), np.empty((6, len(joints))), net_force(contacts)
        x, y, z = frames[-1, :3, 3]
        point_jacobian(frames, robot.screws, len(joints), x, y, z, jacobian)
        turning = jacobian[3:] / ROTATION_WEIGHT
        normal = turning @ turning.T + _SINGULAR * np.eye(3)
        return np.concatenate([force, np.linalg.solve(normal, turning @ (borne - force @ jacobian[:3]))])
