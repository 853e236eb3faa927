"""A suction cup. The tool frame lies in the middle of its lip, with z pointing out of it."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper, Linkage

VACUUM = 60e3  # [Pa]
GIVE = 0.003
"""How far the lip reaches out to a surface, in [m]."""
UNEVEN = 0.0015
"""How far from flat the surface under the lip may be, in [m]."""
SEALED, _VENTED = 0.02, 0.08  # [m]: the openings that stand for its two states.


@dataclass(frozen=True, eq=False)
class SuctionCup(Gripper):
    """A gripper that holds by vacuum. `pad` is the lip's radius.

    A squeeze turns the vacuum on, and any other opening lets air in.
    """

    pinches = False

    @staticmethod
    def of(link: str, radius: float, force: float | None, palm: float, hand: Sequence[Array]) -> SuctionCup:
        linkage = Linkage((), np.array([0, _VENTED]), np.empty((2, 0)), (frozenset([link]),))
        turns = tuple(Pose.at((0, 0, 0), k * math.pi / 2) for k in (2, 1, -1))
        force = force or round(VACUUM * math.pi * radius**2, 1)
        return SuctionCup(linkage, _VENTED, force, radius, 0.0, palm, (), hand, (), turns)

    @cached_property
    def lip(self) -> Array:
        """Eight points around the lip and one in its middle, in the tool frame, (9, 3)."""
        angles = np.arange(8) * math.pi / 4
        return np.vstack(
            [0.9 * self.pad * np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]), (0, 0, 0)]
        )

    @property
    def widest_grasp(self) -> float:
        return math.inf

    def between(self, points: Array) -> Array:
        return points[(np.hypot(points[:, 0], points[:, 1]) < self.pad) & (np.abs(points[:, 2]) < GIVE)]

    def closed_on(self, shape: Shape, pose: Pose, opening: float) -> tuple[float, float] | None:
        distances = shape.distance(pose.local(self.lip))[0]
        return (SEALED, 0.0) if np.abs(distances).max() < GIVE and np.ptp(distances) < UNEVEN else None

    def grip(self, friction: float) -> float:
        return self.force
