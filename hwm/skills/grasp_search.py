"""Grasps on an irregular thing, at any turn and away from its middle: a search where the modes have none."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import hand_rotation
from hwm.robot.gripper import Gripper

_YAWS = np.linspace(0, math.pi, 18, endpoint=False)
_DEPTHS = (0.015, 0.024, 0.033)  # [m] of the tool below the top.
_SKIN = 0.002  # [m]
_CONE, _WEDGE = 0.45, 0.7  # The most that the contacts' line, and the faces, may slant.
_MOST = 8


def searched_grasps(surface: Array, gripper: Gripper) -> Iterator[tuple[Pose, float]]:
    """Hand poses from above, in the frame of the surface points, and the widths; the surest first."""
    found, centre, (bottom, top) = [], surface.mean(axis=0), np.sort(surface[:, 2])[[0, -1]]
    for yaw, depth in product(_YAWS, _DEPTHS):
        hand = hand_rotation(0, yaw).shifted((*centre[:2], max(top - depth, bottom + gripper.tip_room)))
        local = hand.local(surface)
        for along in np.arange(round(local[:, 0].min(), 2), local[:, 0].max(), 0.01):
            if (pinch := _pinch(local - (along, 0, 0), gripper)) is not None:
                middle, width, slant = pinch
                # A load that hangs far from the fingers swings round.
                cost = slant + 15 * math.hypot(along, middle)
                found.append((cost, hand @ Pose.at((along, middle, 0)), width))
    kept: list[Pose] = []
    for _, hand, width in sorted(found, key=lambda each: each[0]):
        if len(kept) < _MOST and all(hand.angle(other) + 20 * hand.distance(other) > 0.3 for other in kept):
            kept.append(hand)
            yield hand, width


def _pinch(local: Array, gripper: Gripper) -> tuple[float, float, float] | None:
    """The middle, the width and the slant of what the pads would close on, if friction could hold it."""

    def between(along: float = 0.0, deeper: float = 0.0) -> Array:
        return local[
            (np.abs(local[:, 0] - along) < gripper.pad) & (np.abs(local[:, 2] - deeper + 0.008) < 0.014)
        ]

    pads = between()
    if len(pads) < 8 or not 0.004 < (width := float(np.ptp(pads[:, 1]))) <= gripper.widest_grasp:
        return None
    low, high = pads[:, 1].min(), pads[:, 1].max()
    line = pads[pads[:, 1] > high - _SKIN].mean(axis=0) - pads[pads[:, 1] < low + _SKIN].mean(axis=0)
    skew = math.hypot(line[0], line[2]) / width
    # Where the thing goes on getting wider beyond the pads, a squeeze drives it out that way.
    shifted = (between(*shift) for shift in ((0.005, 0), (-0.005, 0), (0, 0.005)))
    wedge = max((np.ptp(points[:, 1]) - width) / 0.01 if len(points) else 0.0 for points in shifted)
    return None if skew > _CONE or wedge > _WEDGE else ((low + high) / 2, width, skew + max(wedge, 0.0))
