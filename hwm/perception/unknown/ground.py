"""How far down a body reaches, which cameras that look from above seldom show."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.perception.unknown.evidence import Sighting, seen_empty
from hwm.world.scene import Belief, Scene

_LINES, _STEP = 16, 0.002
_ABOVE = 0.005  # [m] over its lowest points that a support is looked for, since they have noise.
_DEEPEST = 0.15  # [m] that may be hidden of a body, under its lowest points.


class Ground(NamedTuple):
    """The estimated height of an unknown body's underside, in [m]."""

    height: float
    level: bool
    """Whether one level surface is under most of the body, so that the height is that of its underside."""


def ground_under(
    scene: Scene, belief: Belief, name: str, points: Array, sightings: Sequence[Sighting]
) -> Ground:
    """Estimate the height of a body's underside from the surface below its `points`.

    If there is no such surface, or a camera sees through the gap, it is the height of the lowest points.
    """
    lowest = float(np.percentile(points[:, 2], 1))
    low = points[points[:, 2] <= lowest + 0.25 * np.ptp(points[:, 2])]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    # Drawn in a little, the lines miss whatever only stands beside it.
    spots = np.vstack([middle, middle + 0.7 * (low[spread_out(low, _LINES)] - middle)])[:, :2]
    heights = np.arange(max(lowest, 0) + _ABOVE, max(lowest - _DEEPEST, -_ABOVE), -_STEP)
    lines = np.column_stack([np.repeat(spots, len(heights), axis=0), np.tile(heights, len(spots))])
    distances = _distances(scene, belief, name, lines).reshape(len(spots), len(heights))
    entered = (distances[:, :-1] > 0) & (distances[:, 1:] <= 0)
    if not entered.any():
        return Ground(lowest, False)
    hits = np.where(entered, heights[:-1] - distances[:, :-1], -np.inf).max(axis=1)
    support = float(hits.max())
    between = lines[(lines[:, 2] > support) & (lines[:, 2] < lowest)]
    if seen_empty(sightings, between).reshape(len(spots), -1).any(axis=1).mean() > 0.8:
        return Ground(lowest, False)
    return Ground(support, bool((hits > support - 0.0005).mean() > 0.7))


def _distances(scene: Scene, belief: Belief, name: str, points: Array) -> Array:
    """Return the signed distance from each point to the nearest other body that could be a support."""
    distances = np.full(len(points), np.inf)
    for other, pose in belief.poses.items():
        shape = belief.shape(scene, other)
        if other == name or shape.is_region or scene.bodies[other].paint:
            continue
        local = pose.local(points)
        near = (np.abs(local) < shape.size / 2 + 2 * _STEP).all(axis=1) | (shape.joint is not None)
        if near.any():
            distances[near] = np.minimum(
                distances[near], shape.distance(local[near], belief.travel.get(other, 0.0))[0]
            )
    return distances
