"""A parallel gripper: how far it opens, where its pads are, and whether it holds something.

Measures are in the tool frame, which lies between the fingertips, with z along the fingers and y across them.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose

FLIP = Pose.at((0, 0, 0), math.pi)
"""Half a turn about the fingers' axis, which leaves a grasp as it is."""

_PAD_LENGTH = 0.028  # [m] of a finger, from just short of its tip, that is taken to grip.
_FIRM, _SLACK = 2.0, 1.0  # [N]


@dataclass(frozen=True, eq=False)
class Gripper:
    joints: tuple[str, ...]
    max_opening: float
    force: float
    """Of a full squeeze, in [N]."""
    pad: float = 0.0105
    """Half the width of a pad, along x, in [m]."""
    tip: float = 0.007
    """How far the fingers reach past the tool frame, in [m]."""
    palm: float = 0.039
    """How far the palm lies behind the tool frame, in [m]."""
    symmetries: tuple[Pose, ...] = (FLIP,)
    """The other ways to hold the hand that give the same grasp."""

    @property
    def widest_grasp(self) -> float:
        return self.max_opening - 0.006

    @property
    def tip_room(self) -> float:
        """The least height of the tool frame over a surface that the fingers point at, in [m]."""
        return round(self.tip + 0.0035, 6)

    def between(self, points: Array) -> Array:
        """Those of the points, given in the tool frame, that the pads would close on at any opening."""
        far = round(self.tip - 0.001, 6)
        level = (points[:, 2] < far) & (points[:, 2] > round(far - _PAD_LENGTH, 6))
        return points[(np.abs(points[:, 0]) < self.pad) & level]

    def holds(self, finger_force: float) -> bool:
        """Whether the fingers squeeze something firmly enough to lift it."""
        return finger_force >= _FIRM

    def touches(self, finger_force: float) -> bool:
        """Whether they still feel what they held. This asks less than `holds`, since a jolt eases the grip."""
        return finger_force >= _SLACK
