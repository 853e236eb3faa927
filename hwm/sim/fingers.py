"""Fingers in the executed world: a motor on each, the joints that follow them, and what their pads feel."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from hwm.sim.limbs import Limb
from hwm.sim.stage import Stage
from hwm.world.protocols import SQUEEZE

_SPEED = 0.12  # [m/s]
_LEAD = 0.03  # Of its travel, by which a finger may be ahead of the other: just what it needs for that speed.
_GEAR = 50.0  # [N], or [N m] for joints that turn.
# [kg], [kg m^2], for very light fingers and bars. With less, the solver lets them give way or swing to one side.
_LEAST_MASS, _LEAST_INERTIA = 0.03, 3e-4


class SimulatedFingers:
    """Simulates a parallel gripper: it drives the fingers' motors, and reads the contacts on their pads."""

    def __init__(self, stage: Stage, limb: Limb) -> None:
        self._stage, self._limb, self._gripper, engine = stage, limb, limb.robot.gripper, stage.engine
        self._told, self._linkage = math.nan, self._gripper.linkage
        self._touched: list[set[int]] = [set(), set()]
        self._links = [link for side in limb.sides for link in side]
        self._followers, (shut, wide) = limb.fingers[2:], self._linkage.positions[[0, -1]]
        travel = wide - shut
        self._ratios, self._offsets = travel / travel[0], shut - travel / travel[0] * shut[0]
        self._rates = np.ptp(self._linkage.positions, axis=0) / np.ptp(self._linkage.gaps) * 2
        if limb.fingers[1:]:
            self._gear(*limb.fingers[:2])
        for link in limb.fingers if stage.scene.physics > 2 else ():
            mass, _, inertia, *_ = engine.getDynamicsInfo(stage.robot, link)
            if mass < _LEAST_MASS / 2:
                raised = np.maximum(inertia, _LEAST_INERTIA).tolist()
                engine.changeDynamics(stage.robot, link, mass=_LEAST_MASS, localInertiaDiagonal=raised)
        for link in self._links:
            engine.changeDynamics(
                stage.robot,
                link,
                lateralFriction=self._gripper.friction,
                spinningFriction=0.01,
                contactStiffness=30000,
                contactDamping=1000,
                frictionAnchor=1,
            )

    def drive(self, opening: float) -> None:
        """Set the motors' target to a gap in [m], or to `SQUEEZE`."""
        if opening == self._told:
            return
        if self._stage.scene.physics > 1 and (opening == SQUEEZE) != (self._told == SQUEEZE):
            self._anchor(bool(opening == SQUEEZE))
        self._told = opening
        self._aim(self._linkage.at(opening))

    def substep(self) -> None:
        """Drive the linkage's other joints after the first finger. Call it before every step of physics.

        Bullet's gears sag under a load, so motors stand in for the bars.
        """
        if self._followers:
            robot, engine = self._stage.robot, self._stage.engine
            position, velocity, *_ = engine.getJointState(robot, self._limb.fingers[0])
            engine.setJointMotorControlArray(
                robot,
                self._followers,
                engine.POSITION_CONTROL,
                targetPositions=(self._ratios * position + self._offsets)[2:],
                targetVelocities=self._ratios[2:] * velocity / 2,
                positionGains=[0.5] * len(self._followers),
                forces=[_GEAR] * len(self._followers),
            )
            if self._told == SQUEEZE and self._stage.scene.physics > 2:
                self._keep_abreast(position)

    def opening(self) -> float:
        states = self._stage.engine.getJointStates(self._stage.robot, self._limb.fingers[:2])
        return self._linkage.opening([state[0] for state in states])

    def feel(self, contacts: Sequence[Any]) -> float:
        """Return the lesser of the two fingers' normal forces, in [N], from the robot's contact points."""
        sides = [[point for point in contacts if point[3] in links] for links in self._limb.sides]
        self._touched = [{point[2] for point in side} for side in sides]
        return min(sum((point[9] for point in side), 0.0) for side in sides)

    def holding(self) -> set[int]:
        """The bodies that both fingers were last felt to squeeze."""
        return set.intersection(*self._touched) if self._told == SQUEEZE else set()

    def _aim(self, positions: Sequence[float]) -> None:
        engine, motors = self._stage.engine, zip(self._limb.fingers, self._linkage.levers, strict=False)
        for (finger, lever), position, rate in zip(motors, positions, self._rates, strict=False):
            engine.setJointMotorControl2(
                self._stage.robot,
                finger,
                engine.POSITION_CONTROL,
                targetPosition=position,
                force=self._gripper.force * lever,
                maxVelocity=_SPEED * rate,
                positionGain=0.4,
            )

    def _keep_abreast(self, first: float) -> None:
        """Aim each finger just past the other. A gear alone lets a hard squeeze swing both to one side."""
        second = self._stage.engine.getJointState(self._stage.robot, self._limb.fingers[1])[0]
        shut, wide = self._linkage.positions[[0, -1], :2]
        shares = (np.array([first, second]) - shut) / (wide - shut)
        self._aim((shut + np.maximum(shares[::-1] - _LEAD, 0) * (wide - shut)).tolist())

    def _gear(self, left: int, right: int) -> None:
        """Without it they drift to one side. Bullet corrects a drift as if the ratio were 1 or -1."""
        robot, engine = self._stage.robot, self._stage.engine
        gear = engine.createConstraint(
            robot, left, robot, right, engine.JOINT_GEAR, (1, 0, 0), (0, 0, 0), (0, 0, 0)
        )
        engine.changeConstraint(
            gear,
            gearRatio=-1 / self._ratios[1],
            erp=0.1 * math.isclose(abs(self._ratios[1]), 1, abs_tol=0.01),
            maxForce=_GEAR,
            relativePositionTarget=self._offsets[1],
        )

    def _anchor(self, on: bool) -> None:
        """Switch the pads' friction anchors.

        Without them a held thing creeps; with them, opening fingers may stick.
        """
        stage, engine = self._stage, self._stage.engine
        for link in self._links:
            engine.changeDynamics(stage.robot, link, frictionAnchor=on)
            if not on:  # Contact points keep their anchors. Setting the filter anew has them found afresh.
                engine.setCollisionFilterGroupMask(stage.robot, link, 1, -1)
