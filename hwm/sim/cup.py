"""A suction cup in the executed world.

A seal forms only on a surface that lies flat against the whole lip. It pulls with no more than the vacuum's force,
so a heavier load parts from the lip, and it peels off under more torque than that force has at the lip's radius.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.suction import GIVE, SEALED, UNEVEN, SuctionCup
from hwm.sim.fingers import SimulatedFingers
from hwm.sim.limbs import Limb
from hwm.sim.stage import Stage
from hwm.world.protocols import SQUEEZE


class Cup:
    """Simulates a suction cup, as a constraint of limited force. It has the same methods as `Fingers`."""

    def __init__(self, stage: Stage, limb: Limb, cup: SuctionCup) -> None:
        self._stage, self._cup, ((self._link,),) = stage, cup, limb.sides
        self._told, self._seal = cup.max_opening, -1
        self._sealed: str | None = None
        self._loads: list[Sequence[float]] = []
        self._offset = self._link_pose().inverse() @ stage.tool(limb)

    def drive(self, opening: float) -> None:
        """Apply a commanded opening, and make or break the seal. Call it every tick."""
        stage, self._told = self._stage, opening
        torque = np.linalg.norm(np.mean(self._loads or [(0.0,) * 6], axis=0)[3:])
        self._loads.clear()
        if self._sealed is not None:
            if opening != SQUEEZE or torque > self._cup.force * self._cup.pad or not self._fits(self._sealed):
                stage.engine.removeConstraint(self._seal)
                self._sealed = None
        elif opening == SQUEEZE and (name := next(filter(self._fits, stage.scene.movable), None)):
            body = Pose.from_quaternion(*stage.engine.getBasePositionAndOrientation(stage.ids[name]))
            here, there = self._offset, body.inverse() @ self._link_pose() @ self._offset
            self._sealed, self._seal = (
                name,
                stage.engine.createConstraint(
                    *(stage.robot, self._link, stage.ids[name], -1, stage.engine.JOINT_FIXED, (0, 0, 0)),
                    *(here.position, there.position, here.quaternion, there.quaternion),
                ),
            )
            stage.engine.changeConstraint(self._seal, maxForce=self._cup.force)

    def substep(self) -> None:
        if self._sealed is not None:
            self._loads.append(self._stage.engine.getConstraintState(self._seal))

    def opening(self) -> float:
        return SEALED if self._sealed else min(self._told, self._cup.max_opening)

    def feel(self, contacts: Sequence[Any]) -> float:
        """Return the vacuum's force in [N] while there is a seal, and otherwise 0."""
        return self._cup.force if self._sealed else 0.0

    def holding(self) -> set[int]:
        return set() if self._sealed is None else {self._stage.ids[self._sealed]}

    def _link_pose(self) -> Pose:
        """Return the pose of the cup link's centre of mass, which is the frame that a constraint uses."""
        state = self._stage.engine.getLinkState(self._stage.robot, self._link, computeForwardKinematics=True)
        return Pose.from_quaternion(*state[:2])

    def _fits(self, name: str) -> bool:
        """Return whether a body lies flat against the whole lip."""
        lip = (Pose.from_array(self._stage.where(name)).inverse() @ self._link_pose() @ self._offset).apply(
            self._cup.lip
        )
        distances = self._stage.scene.bodies[name].shape.distance(lip)[0]
        return bool(np.abs(distances).max() < GIVE and np.ptp(distances) < UNEVEN)


def simulated_hand(stage: Stage, limb: Limb) -> Cup | SimulatedFingers:
    gripper = limb.robot.gripper
    return Cup(stage, limb, gripper) if isinstance(gripper, SuctionCup) else SimulatedFingers(stage, limb)
