"""Grasps of a thing that is smaller than a pad, for where it lies against a wall: with one edge of the pads."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from hwm.collision.tolerances import FLOOR_ROOM
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.robot.arm import hand_rotation
from hwm.robot.gripper import Gripper
from hwm.sampling.counts import FEW
from hwm.sampling.directions import TURN_STEP, turns

_LEANS = np.linspace(0, TURN_STEP / 2, FEW)  # Away from the wall, since a hand is wider than its fingertips.


def edge_pinches(gripper: Gripper, surface: Array, yaw: float) -> Iterator[tuple[Pose, float]]:
    """Hands from above, and the width of what each closes on. `surface` is the thing's, in the world.

    They come at every turn from `yaw`, whichever way the thing lies: the fingers square one that is so small.
    """
    low, high = surface.min(axis=0), surface.max(axis=0)
    for share, lean, turn in product((1.0, 1 - 1 / (2 * FEW)), _LEANS, turns(TURN_STEP)):
        upright = Pose.at((*(low + high)[:2] / 2, low[2] + FLOOR_ROOM)) @ hand_rotation(0.0, yaw + turn)
        along, across, _ = upright.local(surface).T
        # The corner of the pads that is next to the wall covers that share of the thing, and the hand leans on it.
        corner = Pose.at((along.min() + share * np.ptp(along), 0, -2 * gripper.pad * math.sin(lean)))
        leaning = Pose.of((0, 0, 0), rotation_about((0, lean, 0)))
        yield upright @ corner @ leaning @ Pose.at((-gripper.pad, 0, -gripper.tip)), float(np.ptp(across))
