"""One arm in the executed world: its motors, its hand, and what it feels."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.mobile import MobileRobot
from hwm.sim.cup import simulated_hand
from hwm.sim.limbs import Limb
from hwm.sim.stage import Stage
from hwm.sim.wrist import Wrist
from hwm.world.protocols import Senses


class DrivenArm:
    """Its joints, a base's among them, are moved by forces within their limits."""

    def __init__(self, stage: Stage, limb: Limb) -> None:
        self._stage, self._limb, self.robot = stage, limb, limb.robot
        stated = [self.robot.urdf.joints[name].effort for name in self.robot.arm_joints]
        self._efforts = self.robot.efforts.tolist() if stage.scene.physics >= 2 else stated
        self._wrist, self.hand = Wrist(stage, limb), simulated_hand(stage, limb)

    def drive(self, joints: Array, targets: Array, tick: float, drift: Array) -> None:
        """Set the motors to get from `joints` to `targets` in one tick, but for a `drift` of their velocities."""
        stage, robot = self._stage, self.robot
        velocity = np.clip((targets - joints) / tick, -robot.velocity, robot.velocity) + drift
        if isinstance(robot, MobileRobot) and not robot.chassis.is_holonomic:  # No wheel slips sideways.
            yaw = joints[2] + velocity[2] * tick / 2
            ahead = np.array([math.cos(yaw), math.sin(yaw)])
            velocity[:2] = ahead * (ahead @ velocity[:2])
        stage.engine.setJointMotorControlArray(
            stage.robot,
            self._limb.joints,
            stage.engine.VELOCITY_CONTROL,
            targetVelocities=velocity.tolist(),
            forces=self._efforts,
        )

    def sense(self, time: float) -> Senses:
        joints, contacts = self._stage.joints(self._limb), self._stage.pressing(self._limb)
        wrench, squeeze = self._wrist.wrench(contacts, joints), self.hand.feel(contacts)
        return Senses(time, joints, self.hand.opening(), squeeze, math.hypot(*wrench[:3]), wrench)

    def held(self) -> str | None:
        """The movable body that its fingers squeeze."""
        numbers = self.hand.holding()
        return next((name for name in self._stage.scene.movable if self._stage.ids[name] in numbers), None)
