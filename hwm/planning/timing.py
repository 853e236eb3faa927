"""How fast the arm goes along a checked path."""

from __future__ import annotations

import math

from hwm.geometry.pose import Array
from hwm.motion.timing import pace
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Scene

_FREE, _NEAR, _GENTLE = 5.0, 3.0, 1.5  # [m/s^2] of the tool.


def paced(scene: Scene, path: Array, acceleration: float = _FREE, speed: float = math.inf) -> Array:
    """Joints for each period, within the guardrails."""
    return pace(scene.robot, path, min(speed, scene.guardrails.tool_speed), acceleration)


def paced_to(scene: Scene, keyframe: Keyframe, path: Array) -> Array:
    if keyframe.speed is not None:
        return paced(scene, path, _GENTLE, keyframe.speed)
    return paced(scene, path, _FREE if keyframe.motion == "free" else _NEAR)
