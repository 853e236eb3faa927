"""How fast the arm goes along a checked path."""

from __future__ import annotations

import math

from hwm.geometry.pose import Array
from hwm.imagination.strokes import ACCELERATION
from hwm.motion.timing import pace, slowed
from hwm.planning.kinematics import STRIDE
from hwm.sampling.articulation import KNOB
from hwm.world.keyframe import Keyframe
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Scene

_FREE = 5.0  # [m/s^2] of the tool in free space: half of gravity, which a grip bears with ease.
_NEAR = 3.0  # [m/s^2] on a straight way among things, where the arm must lag less.
_GENTLE = _NEAR / 2  # For a keyframe that limits the speed, since its load could slide or slip.
_SWING = 1.2  # [rad/s] of the hand with such a load, which may reach far out from it.
_TWIST = 0.7  # [rad/s] of a knob. Fingers can give it little torque.


def paced(scene: Scene, path: Array, acceleration: float = _FREE, speed: float = math.inf) -> Array:
    """Joints for each period, within the guardrails."""
    return pace(scene.robot, path, min(speed, scene.guardrails.tool_speed), acceleration)


def paced_to(scene: Scene, keyframe: Keyframe, path: Array) -> Array:
    """The same for the way to a keyframe, as gently as that asks."""
    if keyframe.speed is None:
        return paced(scene, path, _FREE if keyframe.motion == "free" else _NEAR)
    if keyframe.motion == "timed":
        return paced(scene, _rounded(path, keyframe.speed), ACCELERATION, keyframe.speed)
    guide = paced(scene, path, _GENTLE, keyframe.speed)
    start, end = map(scene.robot.tool, path[[0, -1]])
    if keyframe.motion == "free":
        return slowed(guide, start.angle(end) / _SWING)
    # The tool's speed does not slow the turning of a knob.
    is_twist = keyframe.motion == "joint" and start.distance(end) < KNOB * start.angle(end)
    return slowed(guide, start.angle(end) / _TWIST) if is_twist else guide


def _rounded(path: Array, speed: float) -> Array:
    """A corner would stop a fast stroke, so each is rounded over about the way that is gone in a period."""
    path = path.copy()
    for _ in range(int((speed * PERIOD / STRIDE) ** 2)):
        path[1:-1] = ((path[:-2] + path[2:]) / 2 + path[1:-1]) / 2
    return path
