"""Finding bodies, by their shapes, among points whose colour does not say whose they are."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import seen_past
from hwm.perception.fitting import estimate_pose
from hwm.world.protocols import View

FEWEST = 12  # Points that it takes to believe in a body.
_CONTRADICTED = 0.12  # The share of a surface that may seem to be missing, by noise or a small shift.
_PROBES, _FITTED = 80, 120


class FreeSpace:
    """Where the cameras show that nothing is."""

    def __init__(self, views: Sequence[View], noise: float) -> None:
        self._views, self.noise = views, noise
        self.tolerance = 0.002 + 3.5 * noise
        """How far from its surface a body's point may be seen, in [m]."""

    def admits(self, shape: Shape, pose: Pose) -> bool:
        """Whether a body could be there: its surface is neither seen through nor under the table."""
        points = pose.apply(shape.surface[np.linspace(0, len(shape.surface) - 1, _PROBES).astype(int)])
        empty = points[:, 2] < -self.tolerance
        for view in self._nearest:
            empty |= seen_past(view, points, 0.004 + self.noise)
        return bool(empty.mean() < _CONTRADICTED)

    @cached_property
    def _nearest(self) -> list[View]:
        # A point on an outline falls between pixels, so all those around it must see past it.
        return [replace(view, depth=cv2.erode(view.depth, np.ones((3, 3), np.uint8))) for view in self._views]


class Sought(NamedTuple):
    """A body that is not where it was expected, and what is known to search for it by."""

    shape: Shape
    possible: Array
    """Which of the points have its colour."""
    expected: Pose | None
    hidden: bool
    """Whether it may well still be where it was expected, out of sight."""


class _Find(NamedTuple):
    """A shape that was fitted among the points: its pose, and the indices of the points on it."""

    pose: Pose
    members: Array


def find_bodies(points: Array, sought: Mapping[int, Sought], space: FreeSpace) -> dict[int, Array]:
    """Find the `sought` bodies among unlabelled points. Return the indices of each found body's points.

    Bodies are peeled off from the top, so stacks come apart.
    """
    free, left, finds = np.ones(len(points), bool), dict(sought), dict[int, _Find]()
    for _ in range(3 * len(sought)):
        if not left or (seed := _seed(points, free & np.any([s.possible for s in left.values()], 0))) is None:
            break
        tried: dict[int, _Find | None] = {}
        for key, body in left.items():
            if body.possible[seed] and not any(_alike(body, left[other]) for other in tried):
                tried[key] = _fit(points, free & body.possible, seed, body.shape, space)
        fitting = {key: find for key, find in tried.items() if find is not None}
        if not fitting:
            free &= np.linalg.norm(points - points[seed], axis=1) > 0.02
            continue
        key = max(fitting, key=lambda k: len(fitting[k].members))
        finds[key] = fitting[key]
        free[finds[key].members] = False
        del left[key]
    return _named(finds, sought)


def _seed(points: Array, among: Array) -> int | None:
    """Return the index of a point at the rim of the highest patch, ignoring isolated points; None if too few."""
    indices = np.flatnonzero(among)
    if len(indices) < FEWEST:
        return None
    _, cells, counts = np.unique(
        np.floor(points[indices] / 0.012) @ (1e6, 1e3, 1), return_inverse=True, return_counts=True
    )
    indices = indices[counts[cells] >= 3]
    if not len(indices):
        return None
    top = indices[points[indices, 2] > points[indices, 2].max() - 0.006]
    return int(top[np.argmax(np.linalg.norm(points[top] - points[top].mean(axis=0), axis=1))])


def _fit(points: Array, among: Array, seed: int, shape: Shape, space: FreeSpace) -> _Find | None:
    indices = np.flatnonzero(among)
    offsets = points[indices] - points[seed]
    across, length = np.linalg.norm(offsets[:, :2], axis=1), float(np.linalg.norm(shape.size))
    upright = (across < np.hypot(*shape.size[:2])) & (offsets[:, 2] > -0.8 * shape.size[2])
    # A narrower choice of points leaves out a neighbour that touches it; a wider one allows for a fall.
    for near in (upright, upright & (across < min(shape.size[:2])), np.linalg.norm(offsets, axis=1) < length):
        if near.sum() < FEWEST:
            continue
        cloud = points[indices[near]]
        pose = estimate_pose(shape, cloud[:: -(-len(cloud) // _FITTED)], None, space.noise).pose
        members = indices[np.abs(shape.visible_distance(pose.local(points[indices]))[0]) < space.tolerance]
        if len(members) >= max(FEWEST, 0.6 * len(cloud)) and space.admits(shape, pose):
            return _Find(pose, members)
    return None


def _alike(a: Sought, b: Sought) -> bool:
    return (
        a.shape.kind == b.shape.kind
        and np.allclose(a.shape.size, b.shape.size, atol=1e-3)
        and np.array_equal(a.possible, b.possible)
    )


def _named(finds: Mapping[int, _Find], sought: Mapping[int, Sought]) -> dict[int, Array]:
    """Assign the finds to bodies. Those that look alike are matched so that they have moved least in all."""
    if not finds:
        return {}
    from scipy.optimize import linear_sum_assignment

    def cost(body: Sought, key: int) -> float:
        if not _alike(body, sought[key]):
            return 1e6
        return 2.0 if body.expected is None else body.expected.distance(finds[key].pose) + 3.0 * body.hidden

    keys, found = list(sought), list(finds.values())
    rows, columns = linear_sum_assignment([[cost(body, key) for key in finds] for body in sought.values()])
    return {keys[row]: found[column].members for row, column in zip(rows, columns, strict=True)}
