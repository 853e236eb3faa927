"""Locating a thing of which only a part is seen. The points fit anywhere on its faces; the outline does not."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, permutations, product

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import seen_past
from hwm.world.protocols import View

_FLAT, _SIDE_POINTS = 0.0015, 4  # [m] below the top, and how many points there tell the yaw by themselves.
_YAWS, _PROBES = 48, 300
_INSET = 0.002  # [m] by which a fitted surface may stand out from the true one.
_SHARE = 0.015  # Of the surface, that may be seen past.


def by_outline(shape: Shape, pose: Pose, points: Array, views: Sequence[View], noise: float) -> Pose:
    """Correct a fitted pose by the body's silhouette.

    If cameras see through the shape at `pose`, it is slid and turned among the poses that still fit the
    points, to where much less of it is seen through. Otherwise `pose` is returned.
    """
    slack = _FLAT + 3 * noise

    probes = [(view, _drawn_in(shape, pose, view)) for view in views]

    def missing(there: Pose) -> float:
        past = [seen_past(view, there.apply(own), 0.004 + 4 * noise) for view, own in probes]
        return float(np.any(past, axis=0).mean())

    if (share := missing(pose)) < _SHARE:
        return pose
    only_top = pose.tilt < 0.02 and (points[:, 2] < points[:, 2].max() - 2 * slack).sum() < _SIDE_POINTS
    turns = np.arange(_YAWS if only_top else 1) * math.tau / _YAWS
    fitting: Iterator[Pose] = (
        there
        for turn in turns
        for there in _cornered(shape, pose @ Pose.at((0, 0, 0), turn), points)
        if np.abs(shape.visible_distance(there.local(points))[0]).max() < slack
    )
    if len(shape.parts) == 1 and shape.parts[0].kind == "box" and not only_top:
        exchanged = _exchanged(shape, pose, points)
        fitting = chain(
            fitting,
            (each for each in exchanged if np.abs(shape.distance(each.local(points))[0]).max() < slack),
        )
    best = min(fitting, key=missing, default=pose)
    return best if missing(best) < share / 2 else pose


def _drawn_in(shape: Shape, pose: Pose, view: View) -> Array:
    """Points all over a shape, so far inside it that the pixel nearest to each still shows it."""
    pixel = pose.distance(view.world_from_camera) / view.focal
    inset = max(_INSET, pixel / math.sqrt(2))
    return _probes(shape) * np.maximum(1 - 2 * inset / shape.size, 0)


@lru_cache(maxsize=256)
def _probes(shape: Shape) -> Array:
    return shape.surface[spread_out(shape.surface, _PROBES)]


def _cornered(shape: Shape, frame: Pose, points: Array) -> Iterator[Pose]:
    """Yield `frame` slid along its horizontal axes, so that the points are in the shape's middle or at an end."""
    local = frame.local(points)
    low, high = local.min(axis=0), local.max(axis=0)
    plays = (shape.size - (high - low)) / 2
    if plays.min() > -_FLAT:
        shifts = (
            {0.0} if abs(up) > 0.5 else {0.0, *(middle + max(play - _FLAT, 0) * np.array([-1, 0, 1]))}
            for middle, play, up in zip((low + high) / 2, plays, frame.rotation[2], strict=True)
        )
        yield from (frame @ Pose.at(shift) for shift in product(*(sorted(s, key=abs) for s in shifts)))


def _exchanged(shape: Shape, frame: Pose, points: Array) -> Iterator[Pose]:
    """Yield a box with its axes exchanged, and the points at either end of each. Two faces do not tell them apart."""
    distinct = {
        tuple(shape.size[np.argsort(order)]): list(order) for order in list(permutations(range(3)))[::-1]
    }
    for order in list(distinct.values()):
        rotation = frame.rotation[:, order]
        turned = Pose.of(frame.position, rotation * (np.linalg.det(rotation), 1, 1))
        local = turned.local(points)
        ends = zip(local.min(axis=0) + shape.size / 2, local.max(axis=0) - shape.size / 2, strict=True)
        yield from (turned @ Pose.at(shift) for shift in product(*ends))
