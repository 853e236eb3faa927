"""Whether turning a body about the vertical changes anything."""

from __future__ import annotations

from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape

_UPRIGHT = 0.05  # [rad] of tilt, which is about what a look gets wrong.


def is_same_at_any_yaw(shape: Shape, pose: Pose) -> bool:
    """True of a ball, and of a can or a bowl that stands. No look can tell such a body's yaw."""
    return shape.round and (shape.parts[0].kind == "sphere" or pose.tilt < _UPRIGHT)
