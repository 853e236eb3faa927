"""The modes that candidates are sorted into, as a detector sorts boxes by anchor.

A move has many right answers, and their mean is wrong. Each mode is a coarse way to hold the hand (or
to turn what it carries); the network scores every mode and refines each one separately.
"""

import math
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.arm import SIDE_PITCH, hand_rotation
from hwm.robot.gripper import FLIP

_QUARTER = math.pi / 2
_OFF_CENTRE = 0.028  # [m] along the closing axis, past which a grasp is on a rim.


@dataclass(frozen=True)
class Mode:
    kind: str  # top, rim, side or turn
    rotation: Pose
    """Of the hand in the subject's frame; for a turn, of the subject in its destination's."""


MODES = (
    *(Mode("top", hand_rotation(0, yaw * _QUARTER)) for yaw in (0, 1, 0.5, -0.5)),
    *(Mode("rim", hand_rotation(0, yaw * _QUARTER)) for yaw in (0, 1, 2, -1)),
    *(Mode("side", hand_rotation(SIDE_PITCH, yaw * _QUARTER)) for yaw in (0, 0.5, -0.5, 1, -1)),
    *(Mode("turn", Pose.at((0, 0, 0), yaw * _QUARTER)) for yaw in (0, 1, 2, -1)),
)
FROM_ABOVE, FROM_THE_SIDE = hand_rotation(0), hand_rotation(SIDE_PITCH)


def nearest_mode(local: Pose, carried: bool) -> tuple[int, bool]:
    """The mode of a pose in its anchor's frame, and whether the hand is flipped against the mode's."""
    if carried:
        return min((local.angle(m.rotation), k, False) for k, m in enumerate(MODES) if m.kind == "turn")[1:]
    off_centre = float(local.position @ local.rotation[:, 1])
    if abs(off_centre) > _OFF_CENTRE and local.rotation[2, 2] < -0.8:
        kinds, flips = ["rim"], [off_centre < 0]
    else:
        kinds, flips = ["top", "side"], [False, True]
    choices = [(k, flip) for k, mode in enumerate(MODES) if mode.kind in kinds for flip in flips]
    angles = [(local @ FLIP if flip else local).angle(MODES[k].rotation) for k, flip in choices]
    return choices[int(np.argmin(angles))]
