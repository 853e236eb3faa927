"""hwm's commands as the actions of robosuite's `OSC_POSE`: a step of the hand, a turn, and the gripper's sign."""

from __future__ import annotations

import math

import numpy as np
from scipy import ndimage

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
_NOTCHES = 8  # From wide open, as an episode starts, to shut.
_STICKING = 0.002  # [m] that friction keeps the gap from its set point.


class PoseControl:
    """Turns one episode's commands into actions.

    The gripper's sign moves the set point of the fingers' gap, which stays where it is at 0. A run stops it a little
    way into the load, so as to let go sooner. With `sustained`, the sign is 1 for as long as the hand squeezes,
    and -1 while it is wide open, as in LIBERO's own demonstrations.
    """

    def __init__(self, robot: Robot, sustained: bool = False) -> None:
        self._robot, self._sustained = robot, sustained
        self._set_point = self._wanted = self._aim = robot.max_opening

    def action(self, command: Command, joints: Array, velocities: Array, opening: float) -> Array:
        """Return the action, (7,), that follows a command from the present joints, velocities and opening."""
        hand, goal, soon = map(self._robot.tool, (joints, command.joints, joints + velocities * 1e-3))
        way, speed = _step(hand, goal), _step(hand, soon) / 1e-3
        action = (way - _COAST * (_TRUST * speed + (1 - _TRUST) * way / TICK)) / _SHARE / _FULL
        for part, most in zip(
            (action[:3], action[3:]), _MOST, strict=True
        ):  # Clipping each axis would bend the path.
            part /= max(1.0, np.abs(part).max() / most)
        return np.append(action, self._fingers(command.opening, opening))

    def _fingers(self, wanted: float, opening: float) -> float:
        """Return the gripper's sign: -1 opens by a notch, 1 closes by one, and 0 holds."""
        if wanted == SQUEEZE:
            self._aim = 0.0 if self._sustained else min(self._set_point, max(0.0, opening - _SQUEEZE))
        elif wanted != self._wanted:
            self._aim = min(wanted + math.copysign(_STICKING, wanted - opening), self._robot.max_opening)
        self._wanted, way = wanted, np.sign(math.ceil((self._aim - self._set_point) / _NOTCH - 1e-6))
        self._set_point += way * _NOTCH
        if self._sustained and not way:
            return _at_rest(self._set_point, self._robot.max_opening)
        return -float(way)


def sustained_signs(signs: Array, gaps: Array) -> Array:
    """Convert an episode's gripper signs to those of `PoseControl(sustained=True)`.

    `gaps` is the fingers' opening at each step, in [m].
    """
    aims = _NOTCHES - np.cumsum(signs)  # The set point after each step, in notches.
    pauses, count = ndimage.label(signs == 0)
    for pause in range(1, count + 1):
        rows = np.flatnonzero(pauses == pause)
        # Fingers that stay well short of their set point have a load between them.
        if np.median(gaps[rows] - aims[rows] * _NOTCH) > _SQUEEZE / 2:
            aims[rows] = 0
    sustained, notches = np.zeros_like(signs), _NOTCHES
    for row, aim in enumerate(aims):
        way = np.sign(aim - notches)
        if signs[row] > 0:  # It may be ahead of the old set point, and does not go back to that.
            way = min(way, 0)
        notches += way
        sustained[row] = -way or _at_rest(notches * _NOTCH, _NOTCHES * _NOTCH)
    return sustained


def _at_rest(set_point: float, widest: float) -> float:
    """The sign that leaves the set point where it is. At either end, that is also the one that pushes on."""
    if set_point < _NOTCH / 2:
        return 1.0
    return -1.0 if set_point > widest - _NOTCH / 2 else 0.0


def _step(start: Pose, end: Pose) -> Array:
    return np.concatenate([end.position - start.position, rotation_vector(end.rotation @ start.rotation.T)])
