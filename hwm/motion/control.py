"""What a controller is asked to do, and what it must offer."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Protocol

from hwm.collision.spheres import Surroundings
from hwm.geometry.pose import Array, Pose, Vector
from hwm.robot.arm import Robot


@dataclass(frozen=True, eq=False)
class Reach:
    """One stretch of motion, to a keyframe."""

    guide: Array
    """Joints along a checked way there, one row for each 50 ms, (T + 1, n). The last row holds from then on."""
    targets: Array
    """The tool's matrix for each row, (T + 1, 4, 4). The last is the keyframe's."""
    surroundings: Surroundings
    least_gaps: Array
    """How close each sphere may come to each body, (S, B), in [m]."""
    tool_speed: float

    @property
    def robot(self) -> Robot:
        return self.surroundings.robot

    @cached_property
    def speeds(self) -> Array:
        """The most for each joint. A parked base has none, and neither has an arm that only rides along."""
        return self.robot.speeds_along(self.guide)

    @property
    def goal(self) -> Pose:
        return Pose(self.targets[-1])

    def shifted(self, offset: Vector) -> Reach:
        """The same with the tool a little aside all the way, by `offset` in [m]."""
        return replace(self, targets=Pose.at(offset).matrix @ self.targets)


class Controller(Protocol):
    """One that can fail may say why in an attribute `failure`, until its next solve. The run then records that."""

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        """The joint velocities for the next 50 ms. `tick` counts from 0 for each new `reach`."""
