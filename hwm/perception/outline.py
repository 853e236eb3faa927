"""Locating a flat thing from a part of its top. The points fit anywhere on that; the outline does not."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import seen_past
from hwm.world.protocols import View

_FLAT, _SIDE_POINTS = 0.0015, 4  # [m] below the top, and how many points there tell the pose by themselves.
_YAWS, _PROBES = 48, 150
_INSET, _SHARE = (
    0.002,
    0.03,
)  # [m] of a pixel's doubt at the edge, and the share of the top that may be seen past.


def by_outline(shape: Shape, pose: Pose, points: Array, views: Sequence[View], noise: float) -> Pose:
    """`pose`, unless cameras see past its top, and hardly so with another that holds the points as well."""
    slack = _FLAT + 3 * noise
    if pose.tilt > 0.02 or (points[:, 2] < points[:, 2].max() - 2 * slack).sum() >= _SIDE_POINTS:
        return pose
    top = shape.surface[shape.surface[:, 2] > shape.size[2] / 2 - 1e-4]
    if len(top) < _SIDE_POINTS:
        return pose
    top = top[spread_out(top, _PROBES)] * (*(1 - 2 * _INSET / shape.size[:2]), 1)

    def missing(there: Pose) -> float:
        probes = there.apply(top)
        return float(np.any([seen_past(view, probes, 0.004 + 4 * noise) for view in views], axis=0).mean())

    if (share := missing(pose)) < _SHARE:
        return pose
    fitting = (
        there
        for there in _cornered(shape, pose, points)
        if np.abs(shape.visible_distance(there.local(points))[0]).max() < slack
    )
    best = min(fitting, key=missing, default=pose)
    return best if missing(best) < share / 2 else pose


def _cornered(shape: Shape, pose: Pose, points: Array) -> Iterator[Pose]:
    """At each yaw, with the points in the middle or against each of its corners."""
    for yaw in pose.yaw + np.arange(_YAWS) * math.tau / _YAWS:
        frame = Pose.at(pose.position, yaw)
        local = frame.local(points)[:, :2]
        low, high = local.min(axis=0), local.max(axis=0)
        if (play := (shape.size[:2] - (high - low)) / 2).min() > -_FLAT:
            for signs in ((0, 0), *product((-1, 1), repeat=2)):
                yield frame @ Pose.at((*((low + high) / 2 + np.maximum(play - _FLAT, 0) * signs), 0))
