"""How fast the arm goes along a checked path."""

from __future__ import annotations

import math

from hwm.geometry.pose import Array
from hwm.motion.timing import pace, slowed
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Scene

_FREE, _NEAR, _GENTLE = 5.0, 3.0, 1.5  # [m/s^2] of the tool.
_LEVER, _TWIST, _SWING = 0.06, 0.7, 1.2  # [m], [rad/s], [rad/s]


def paced(scene: Scene, path: Array, acceleration: float = _FREE, speed: float = math.inf) -> Array:
    """Joints for each period, within the guardrails."""
    return pace(scene.robot, path, min(speed, scene.guardrails.tool_speed), acceleration)


def paced_to(scene: Scene, keyframe: Keyframe, path: Array) -> Array:
    if keyframe.speed is None:
        return paced(scene, path, _FREE if keyframe.motion == "free" else _NEAR)
    guide = paced(scene, path, _GENTLE, keyframe.speed)
    start, end = map(scene.robot.tool, path[[0, -1]])
    if keyframe.motion == "free":
        return slowed(guide, start.angle(end) / _SWING)
    # The tool's speed does not slow the turning of a knob, and fingers can give it little torque.
    is_twist = keyframe.motion == "joint" and start.distance(end) < _LEVER * start.angle(end)
    return slowed(guide, start.angle(end) / _TWIST) if is_twist else guide
