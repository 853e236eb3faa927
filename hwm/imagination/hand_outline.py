"""The few points that stand for a hand where hundreds of its poses are screened at once."""

from __future__ import annotations

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array

_POINTS = 70  # Half are about the fingertips. A corner between them is found by the checks that follow.


def outline_of(cloud: HandCloud) -> Array:
    """A few points of the hand and the wrist, with more about the fingertips, which come nearest."""
    tips = cloud.points[cloud.points[:, 2] > -cloud.gripper.palm / 2]
    rest = np.concatenate([cloud.palm.points, cloud.wrist.points])
    return np.resize(
        np.concatenate([each[spread_out(each, _POINTS // 2)] for each in (tips, rest)]), (_POINTS, 3)
    )
