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
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, STEEP

_OFF_CENTRE = 0.028  # [m] along the closing axis, past which a grasp is on a rim.


@dataclass(frozen=True)
class Mode:
    """One coarse way to hold the hand, or to turn what it carries."""

    kind: str  # top, rim, side or turn
    rotation: Pose
    """Of the hand in the subject's frame; for a turn, of the subject in its destination's."""


TOP_MODES = tuple(Mode("top", hand_rotation(0, yaw)) for yaw in (0, QUARTER_TURN, EIGHTH_TURN, -EIGHTH_TURN))
RIM_MODES = tuple(Mode("rim", hand_rotation(0, yaw)) for yaw in (0, QUARTER_TURN, math.pi, -QUARTER_TURN))
SIDE_MODES = tuple(
    Mode("side", hand_rotation(SIDE_PITCH, yaw))
    for yaw in (0, EIGHTH_TURN, -EIGHTH_TURN, QUARTER_TURN, -QUARTER_TURN)
)
TURN_MODES = tuple(Mode("turn", Pose.at((0, 0, 0), yaw)) for yaw in (0, QUARTER_TURN, math.pi, -QUARTER_TURN))
MODES = (*TOP_MODES, *RIM_MODES, *SIDE_MODES, *TURN_MODES)
"""In the order of the network's outputs, which weights files depend on."""
FROM_ABOVE, FROM_THE_SIDE = hand_rotation(0), hand_rotation(SIDE_PITCH)


def nearest_mode(local: Pose, carried: bool) -> tuple[int, bool]:
    """The mode of a pose in its anchor's frame, and whether the hand is flipped against the mode's."""
    off_centre = float(local.position @ local.rotation[:, 1])
    if carried:
        modes, flips = TURN_MODES, [False]
    elif abs(off_centre) > _OFF_CENTRE and local.rotation[2, 2] < -STEEP:
        modes, flips = RIM_MODES, [off_centre < 0]
    else:
        modes, flips = TOP_MODES + SIDE_MODES, [False, True]
    choices = [(mode, flip) for mode in modes for flip in flips]
    angles = [(local @ FLIP if flip else local).angle(mode.rotation) for mode, flip in choices]
    mode, flip = choices[int(np.argmin(angles))]
    return MODES.index(mode), flip
