"""Does the hand fit? The screen that samplers use, since it needs no posture of the arm."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper

# [m] behind the hand, where the arm goes on. A copy of the hand's middle stands in for it.
_WRIST_BACK = 0.13
_WRIST_RADIUS = 0.04  # [m] of that middle, about as thick as an arm's last link.


@dataclass(frozen=True, eq=False)
class HandCloud:
    """Points on the hand at one opening, or on a part of it, in the tool's frame."""

    gripper: Gripper
    points: Array

    @staticmethod
    def of(gripper: Gripper, opening: float) -> HandCloud:
        """The whole hand, as far open as it goes towards `opening`. A cup's lip is left out: it is meant to touch."""
        points = gripper.surface(min(opening, gripper.max_opening))
        if not gripper.pinches:
            points = points[points[:, 2] < -2 * MARGIN]
        return HandCloud(gripper, points)

    @cached_property
    def palm(self) -> HandCloud:
        """All but the outer halves of the fingers, which are close to other things in any grasp."""
        return HandCloud(self.gripper, self.points[self.points[:, 2] < -self.gripper.palm / 2])

    @cached_property
    def wrist(self) -> HandCloud:
        """Roughly where the arm's last link is."""
        middle = self.points[np.abs(self.points[:, 1]) < _WRIST_RADIUS]
        return HandCloud(self.gripper, middle - (0, 0, _WRIST_BACK))

    def room(self, solids: Solids, hands: Iterable[Pose], needed: float = -math.inf) -> float:
        """The least gap to `solids` at any of the poses, in [m]. It may stop at the first that is under `needed`."""
        least = math.inf
        for hand in hands:
            least = min(least, solids.gap(hand.apply(self.points), needed))
            if least < needed:
                break
        return least

    def fits(self, solids: Solids, hands: Iterable[Pose], margin: float = MARGIN) -> bool:
        """Whether more than `margin` is left at each of the poses."""
        return self.room(solids, hands, margin) > margin
