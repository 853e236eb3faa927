"""hwm's commands as the actions of robosuite's `OSC_POSE`: a step of the hand, a turn, and the gripper's sign."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_vector
from hwm.robot.arm import Robot
from hwm.world.protocols import SQUEEZE, Command

TICK = 0.05  # [s]
TOP_SPEED = 0.29  # [m/s]. A full action gives 0.26 along each axis.
TOP_TURN = 1.15  # [rad/s]. Asked for more, the wrist runs out of torque, and the hand strays from its place.
_MOST = np.array([1.0, 0.65])  # Of an action's step, and of its turn.
_FULL = np.array([0.05] * 3 + [0.5] * 3)  # [m], [rad] for an action of 1.
# The controller is a critically damped spring of stiffness 150. Within a tick the hand covers this share of
# the way to its goal, and coasts for this long at the speed that it had.
_PHASE = math.sqrt(150) * TICK
_SHARE, _COAST = 1 - (1 + _PHASE) * math.exp(-_PHASE), TICK * math.exp(-_PHASE)
_TRUST = 0.35  # In the measured speed, against the wanted one. With more, the hand rings.
# [m]: the gap's set point moves this much a step, and goes this far into a load.
_NOTCH, _SQUEEZE = 0.01, 0.03
_STICKING = 0.002  # [m] that friction keeps the gap from its set point.


class PoseControl:
    def __init__(self, robot: Robot) -> None:
        self._robot = robot
        self._set_point = self._wanted = self._aim = robot.max_opening

    def action(self, command: Command, joints: Array, velocities: Array, opening: float) -> Array:
        hand, goal, soon = map(self._robot.tool, (joints, command.joints, joints + velocities * 1e-3))
        way, speed = _step(hand, goal), _step(hand, soon) / 1e-3
        action = (way - _COAST * (_TRUST * speed + (1 - _TRUST) * way / TICK)) / _SHARE / _FULL
        for part, most in zip(
            (action[:3], action[3:]), _MOST, strict=True
        ):  # Clipping each axis would bend the path.
            part /= max(1.0, np.abs(part).max() / most)
        return np.append(action, self._fingers(command.opening, opening))

    def _fingers(self, wanted: float, opening: float) -> float:
        """-1 opens by a notch, 1 closes by one, and 0 holds."""
        if wanted == SQUEEZE:
            self._aim = min(self._set_point, max(0.0, opening - _SQUEEZE))
        elif wanted != self._wanted:
            self._aim = min(wanted + math.copysign(_STICKING, wanted - opening), self._robot.max_opening)
        self._wanted, way = wanted, np.sign(math.ceil((self._aim - self._set_point) / _NOTCH - 1e-6))
        self._set_point += way * _NOTCH
        return -float(way)


def _step(start: Pose, end: Pose) -> Array:
    return np.concatenate([end.position - start.position, rotation_vector(end.rotation @ start.rotation.T)])
