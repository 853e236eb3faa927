"""How far a drawer or a door is open, from the points that are seen of it."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape
from hwm.perception.fitting import NOISY, capped_error

_REACH = 3.0  # Times the noise that a point may lie from its surface.
_MARCH, _HIT = 8, 0.0005  # Steps along a line of sight, and the [m] from a surface at which it has been met.
_ROUNDS = 2  # The first loses the points that start inside the shape, and the second has them.
_NUDGE = 1e-3  # Of the travel, by which the surfaces are moved to see how fast they go.
# Points that face the motion squarely, which what was expected is worth. A few are often strays.
_PRIOR = 10.0


def estimate_travel(
    shape: Shape, points: Array, expected: float, noise: float, sights: Array | None = None
) -> float:
    """The share of its travel at which a joint best explains `points`, given in the body's frame.

    With `sights`, the unit vectors from noisy points to their cameras, it is exact to less than the noise.
    """
    cap, least = 3 * noise + 0.01, shape.joint.least if shape.joint else 0.0

    def cost(travel: float) -> float:
        # The last term settles ties, as when the moving part is hidden.
        return capped_error(shape.visible_distance(points, travel)[0], cap) + 2e-5 * abs(travel - expected)

    # Of a drawer that is nearly shut, the side shows only its front's thin edge, which a coarse grid would miss.
    nearby = np.clip(expected + np.array([-0.06, -0.03, 0.03, 0.06]), least, 1)
    costs = {share: cost(share) for share in dict.fromkeys((expected, *nearby, *np.linspace(least, 1, 13)))}
    if max(costs.values()) < min(costs.values()) + 1e-4:  # It looks the same all along, as a round knob does.
        return expected
    best = min(costs, key=costs.__getitem__)
    for step in (0.04, 0.02, 0.01, 0.005, 0.002):
        best = min((best, max(least, best - step), min(1.0, best + step)), key=cost)
    # Seen from the side, a drawer looks much the same over a stretch of its travel.
    is_no_better = cost(best) > 0.9 * costs[expected]
    if noise <= NOISY:
        return expected if is_no_better and abs(best - expected) > 0.02 else float(best)
    rough = expected if is_no_better or _way(shape, expected, best) < _REACH * noise else float(best)
    # A camera's own error would be much of a stroke as short as a button's.
    if sights is None or _way(shape, 0.0, 1.0) < 2 * _REACH * noise:
        return rough
    return _along_the_sights(shape, points, sights, rough, noise)


def _way(shape: Shape, start: float, end: float) -> float:
    """How far apart the handle is at two shares of the travel, in [m]."""
    joint = shape.joint
    assert joint is not None
    return math.dist(*(joint.motion(share).apply(joint.handle.position) for share in (start, end)))


def _along_the_sights(shape: Shape, points: Array, sights: Array, rough: float, noise: float) -> float:
    """Hold each point against the first surface on its line of sight.

    Noise sends points through a thin front. By the nearest surface, that fits best a little before its true place.
    """
    joint, travel = shape.joint, rough
    assert joint is not None
    for _ in range(_ROUNDS):
        hits = points + _REACH * noise * sights
        for _ in range(_MARCH):
            hits = hits - shape.visible_distance(hits, travel)[0][:, None] * sights
        gaps, normals = shape.visible_distance(hits, travel)
        misses = ((points - hits) * normals).sum(axis=1) + gaps
        rates = (gaps - shape.visible_distance(hits, travel + _NUDGE)[0]) / _NUDGE
        rates *= (np.abs(gaps) < _HIT) & (np.abs(misses) < _REACH * noise)
        prior = _PRIOR * (_way(shape, travel, travel + _NUDGE) / _NUDGE) ** 2
        step = (rates @ misses + prior * (rough - travel)) / (rates @ rates + prior)
        travel = float(np.clip(travel + step, joint.least, 1))
    return travel
