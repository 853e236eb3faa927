"""Turns about the vertical, and whether they change anything of a body."""

from __future__ import annotations

import math

from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape

GOLDEN_ANGLE = math.pi * (3 - math.sqrt(5))
"""[rad]. Its multiples spread points evenly over a disc."""
_UPRIGHT = 0.05  # [rad] of tilt, which is about what a look gets wrong.


def is_same_at_any_yaw(shape: Shape, pose: Pose) -> bool:
    """True of a ball, and of a can or a bowl that stands. No look can tell such a body's yaw."""
    return shape.round and (shape.parts[0].kind == "sphere" or pose.tilt < _UPRIGHT)
