"""How far down a body reaches, which cameras that look from above seldom show."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.perception.unknown.evidence import Sighting, seen_empty
from hwm.world.scene import Belief, Scene

_LINES, _STEP = 24, 0.002
_ABOVE = 0.004  # [m] over its lowest points that a support is looked for, since they have noise.


def ground_under(
    scene: Scene, belief: Belief, name: str, points: Array, sightings: Sequence[Sighting]
) -> float:
    """The height of what it stands on. If a camera sees through the gap under it, that of its lowest point."""
    lowest = float(np.percentile(points[:, 2], 1))
    low = points[points[:, 2] <= lowest + 0.25 * np.ptp(points[:, 2])]
    middle = (points.min(axis=0) + points.max(axis=0)) / 2
    # Drawn in a little, the lines miss whatever only stands beside it.
    spots = np.vstack([middle, middle + 0.7 * (low[spread_out(low, _LINES)] - middle)])[:, :2]
    heights = np.arange(lowest + _ABOVE, -_ABOVE, -_STEP)
    if len(heights) < 2:
        return lowest
    lines = np.column_stack([np.repeat(spots, len(heights), axis=0), np.tile(heights, len(spots))])
    gaps = np.full(len(lines), np.inf)
    for other, pose in belief.poses.items():
        shape = belief.shape(scene, other)
        if other != name and not shape.is_region:
            gaps = np.minimum(gaps, shape.distance(pose.local(lines), belief.travel.get(other, 0.0))[0])
    gaps = gaps.reshape(len(spots), len(heights))
    entered = (gaps[:, :-1] > 0) & (gaps[:, 1:] <= 0)
    if not entered.any():
        return lowest
    support = float((heights[:-1] - gaps[:, :-1])[entered].max())
    between = lines[(lines[:, 2] > support) & (lines[:, 2] < lowest)]
    is_clear = seen_empty(sightings, between).reshape(len(spots), -1).any(axis=1)
    return lowest if is_clear.mean() > 0.8 else support
