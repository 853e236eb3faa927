"""Giving a joint path a pace: rest to rest, as fast as the limits allow."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.world.rollouts import HEADROOM, PERIOD

_POINTS = 48
_EASED = 1.3  # Times as long as the quickest pace, in which a smooth one is about as fast at its height.
_STRIDE = 0.04  # [m] of a base between two of them, at most.


def resample(path: Array, count: int) -> Array:
    """`count` points evenly spaced along a path."""
    along = np.concatenate([[0], np.cumsum(np.linalg.norm(np.diff(path, axis=0), axis=1) + 1e-12)])
    return _at(path, np.interp(np.linspace(0, along[-1], count), along, np.arange(len(path))))


def pace(robot: Robot, path: Array, tool_speed: float, tool_acceleration: float) -> Array:
    """Where the joints should be at each period, (T + 1, n), the first row being the start."""
    driven = float(np.linalg.norm(np.diff(path[:, ~robot.planned], axis=0), axis=1).sum())
    points = resample(path, max(_POINTS, math.ceil(driven / _STRIDE)))
    frames = robot.tools(points)
    tools, rotations = np.ascontiguousarray(frames[:, :3, 3]), frames[:, :3, :3]
    # The angle that the hand has turned through is limited as one more joint would be.
    turns = np.arccos(np.clip((np.einsum("nij,nij->n", rotations[:-1], rotations[1:]) - 1) / 2, -1, 1))
    columns = np.column_stack([points, np.append(0, np.cumsum(turns))])
    limits = (
        np.append(robot.velocity, robot.turn_speed) * HEADROOM,
        np.append(robot.acceleration, np.inf) * HEADROOM,
    )
    return _at(
        points,
        _profile(columns, tools, *limits, min(tool_speed, robot.tool_speed) * HEADROOM, tool_acceleration),
    )


def slowed(guide: Array, seconds: float) -> Array:
    """The same motion, so that it takes at least this long."""
    return _at(guide, np.linspace(0, len(guide) - 1, max(len(guide), math.ceil(seconds / PERIOD) + 1)))


def in_step(paths: Sequence[Array], periods: int) -> list[Array]:
    """Paths whose rows belong together, at one pace. Each could be gone alone in so many periods."""
    shares = np.linspace(0, 1, math.ceil(_EASED * periods))
    return [_at(path, (len(path) - 1) * (3 * shares**2 - 2 * shares**3)) for path in paths]


def _at(path: Array, places: Array) -> Array:
    before = np.minimum(places.astype(int), len(path) - 2)
    return path[before] + (places - before)[:, None] * (path[before + 1] - path[before])


@kernel()
def _profile(
    points: Array, tools: Array, velocity: Array, acceleration: Array, speed: float, tool_acceleration: float
) -> Array:
    """The fractional index reached at each period. Rates are in points a second."""
    count = len(points)
    rate, gain = np.empty(count), np.empty(count)
    for i in range(count):
        a, b = max(i - 2, 0), min(i + 2, count - 1)
        stride = 1e-9
        for k in range(3):
            stride += ((tools[b, k] - tools[a, k]) / (b - a)) ** 2
        rate[i], gain[i] = speed / math.sqrt(stride), tool_acceleration / math.sqrt(stride)
        for j in range(points.shape[1]):
            slope = abs(points[b, j] - points[a, j]) / (b - a) + 1e-9
            bend = abs(points[b, j] - 2 * points[i, j] + points[a, j]) / 4 if b - a == 4 else 0.0
            rate[i] = min(rate[i], velocity[j] / slope, math.sqrt(0.6 * acceleration[j] / (bend + 1e-12)))
            gain[i] = min(gain[i], acceleration[j] / slope)
    rate[0] = rate[-1] = 0.0
    for i in range(1, count):
        rate[i] = min(rate[i], math.sqrt(rate[i - 1] ** 2 + 2 * gain[i]))
    for i in range(count - 2, -1, -1):
        rate[i] = min(rate[i], math.sqrt(rate[i + 1] ** 2 + 2 * gain[i]))
    times = np.zeros(count)
    for i in range(1, count):
        times[i] = times[i - 1] + 2 / (rate[i] + rate[i - 1])
    periods = max(1, math.ceil(times[-1] / PERIOD))
    places, i = np.empty(periods + 1), 0
    for n in range(periods + 1):
        now = times[-1] * n / periods
        while i < count - 2 and times[i + 1] < now:
            i += 1
        since = now - times[i]
        places[n] = i + rate[i] * since + (rate[i + 1] - rate[i]) * since**2 / (2 * (times[i + 1] - times[i]))
    return places
