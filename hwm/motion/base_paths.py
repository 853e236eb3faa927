"""From the corners of a route to the paths of a base along it, with a yaw."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from hwm.collision.floor_map import CELL
from hwm.geometry.pose import Array
from hwm.motion.timing import resample

_TURNING = (
    0.5  # [m] at either end of a long route, in which a holonomic base turns to face the way, and back.
)
_LEVER = 0.4  # [m] of driving that count as much as a radian of turning.
_ROUNDINGS = (0.2, 0.08, 0.03)  # [m] over which corners are rounded: the most is tried first.
_FINE = CELL / 2  # [m] between the poses of a path.
_HARDLY = 0.002  # [m] or [rad] that are not worth a motion.


def holonomic_paths(start: Array, corners: Array, goal: Array, looks: bool) -> Iterator[list[Array]]:
    """Paths of x, y and yaw in one stretch, the smoothest first. It turns only between the first and last corner.

    If it `looks`, it faces a long way, so that its cameras see what it comes to.
    """
    from scipy.ndimage import gaussian_filter1d

    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1) + 1e-9))
    yaws, stations = [start[2]], [0.0]
    if looks and along[-1] > 3 * _TURNING:
        for station in np.linspace(_TURNING, along[-1] - _TURNING, math.ceil(along[-1] / _TURNING)):
            leg = np.diff(corners, axis=0)[np.searchsorted(along, station) - 1]
            yaws.append(_nearest_turn(math.atan2(leg[1], leg[0]), yaws[-1]))
            stations.append(station)
    yaws.append(_nearest_turn(goal[2], yaws[-1]))
    stations.append(along[-1])
    every = np.union1d(along, stations)
    places = [np.interp(every, along, column) for column in corners.T]
    way = np.vstack(
        [start, np.column_stack([*places, np.interp(every, stations, yaws)]), (*goal[:2], yaws[-1])]
    )
    path = _evenly(way)
    for rounding in _ROUNDINGS:
        # Mirrored about its ends, it keeps those.
        padded = np.pad(path, ((len(path) - 1,) * 2, (0, 0)), "reflect", reflect_type="odd")
        yield [gaussian_filter1d(padded, rounding / _FINE, axis=0)[len(path) - 1 : 2 * len(path) - 1]]
    yield [_evenly(np.array(pair)) for pair in pairwise(way) if np.abs(pair[1] - pair[0]).max() > _HARDLY]


def differential_paths(start: Array, corners: Array, goal: Array) -> Iterator[list[Array]]:
    """The same in stretches that are straight or on the spot. The outer corners must lie in line with the ends."""
    way = [start, np.append(corners[0], start[2])]
    for corner in corners[1:]:
        if math.hypot(*(leg := corner - way[-1][:2])) > _HARDLY:
            yaw = _nearest_turn(math.atan2(leg[1], leg[0]), way[-1][2])
            way += [np.append(way[-1][:2], yaw), np.append(corner, yaw)]
    yaw = _nearest_turn(goal[2], way[-1][2])
    way += [np.append(way[-1][:2], yaw), np.append(goal[:2], yaw)]
    yield [_evenly(np.array(pair)) for pair in pairwise(way) if np.abs(pair[1] - pair[0]).max() > _HARDLY]


def _evenly(way: Array) -> Array:
    scale = np.array([1, 1, _LEVER])
    length = np.linalg.norm(np.diff(way * scale, axis=0), axis=1).sum()
    return resample(way * scale, 2 + math.ceil(length / _FINE)) / scale


def _nearest_turn(yaw: float, near: float) -> float:
    return near + math.remainder(yaw - near, math.tau)
