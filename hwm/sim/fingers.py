"""The gripper in the executed world: one motor, two geared fingers, and what their pads feel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

from hwm.sim.stage import Stage
from hwm.world.protocols import SQUEEZE

_SPEED = 0.12  # [m/s]


class Fingers:
    def __init__(self, stage: Stage) -> None:
        self._stage, self._gripper, engine = stage, stage.scene.robot.gripper, stage.engine
        self._told = math.nan
        self._touched: list[set[int]] = [set(), set()]
        # Without the gear they drift to one side.
        left, right = stage.fingers
        gear = engine.createConstraint(
            stage.robot, left, stage.robot, right, engine.JOINT_GEAR, (1, 0, 0), (0, 0, 0), (0, 0, 0)
        )
        engine.changeConstraint(gear, gearRatio=-1, erp=0.1, maxForce=50)
        for finger in stage.fingers:
            engine.changeDynamics(
                stage.robot,
                finger,
                lateralFriction=self._gripper.friction,
                spinningFriction=0.01,
                contactStiffness=30000,
                contactDamping=1000,
                frictionAnchor=1,
            )

    def drive(self, opening: float) -> None:
        if opening == self._told:
            return
        if self._stage.scene.physics > 1 and (opening == SQUEEZE) != (self._told == SQUEEZE):
            self._anchor(opening == SQUEEZE)
        self._told, engine = opening, self._stage.engine
        for finger in self._stage.fingers:
            engine.setJointMotorControl2(
                self._stage.robot,
                finger,
                engine.POSITION_CONTROL,
                targetPosition=min(opening, self._gripper.max_opening) / 2,
                force=self._gripper.force,
                maxVelocity=_SPEED,
                positionGain=0.4,
            )

    def feel(self, contacts: Sequence[Any]) -> float:
        """The squeeze on the finger that feels less, from the robot's contact points."""
        sides = [[point for point in contacts if point[3] == finger] for finger in self._stage.fingers]
        self._touched = [{point[2] for point in side} for side in sides]
        return min(sum((point[9] for point in side), 0.0) for side in sides)

    def pinched(self) -> set[int]:
        """The bodies that both fingers were last felt to squeeze."""
        return set.intersection(*self._touched) if self._told == SQUEEZE else set()

    def _anchor(self, on: bool) -> None:
        """Without friction anchors a thing creeps in a grip. With them, opening fingers may stick to it."""
        stage, engine = self._stage, self._stage.engine
        for finger in stage.fingers:
            engine.changeDynamics(stage.robot, finger, frictionAnchor=on)
            if not on:  # Contact points keep their anchors. Setting the filter anew has them found afresh.
                engine.setCollisionFilterGroupMask(stage.robot, finger, 1, -1)
