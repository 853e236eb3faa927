"""Routes of a base over the floor: the cheapest along a grid, pulled straight, and then with a yaw."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.sparse import coo_array
from scipy.sparse.csgraph import dijkstra

from hwm.collision.floor_map import AMPLE, CELL, FloorMap
from hwm.collision.tolerances import BASE_MARGIN
from hwm.geometry.pose import Array
from hwm.motion.timing import resample

_CRAMPED = 2.0  # A metre with no room to spare costs as many more in the open.
_COMFORT = AMPLE / 2  # [m] of room that a short cut keeps, unless what it replaces had less.
_NEIGHBOURS = ((1, 0), (0, 1), (1, 1), (1, -1))
_TURNING = (
    0.5  # [m] at either end of a long route, in which a holonomic base turns to face the way, and back.
)
_LEVER = 0.4  # [m] of driving that count as much as a radian of turning.
_ROUNDINGS = (0.2, 0.08, 0.03)  # [m] over which corners are rounded: the most is tried first.
_FINE = CELL / 2  # [m] between the poses of a path.
_HARDLY = 0.002  # [m] or [rad] that are not worth a motion.


class Routes:
    """From one point to everywhere. `gaps` is the room at each point of the map."""

    def __init__(self, floor: FloorMap, gaps: Array, start: Array) -> None:
        self._floor, self._gaps, self._start = floor, gaps, start

    @property
    def costs(self) -> Array:
        """Of getting to each point, in [m]. It is infinite where there is no way."""
        return self._tree[0].reshape(self._gaps.shape)

    def to(self, goal: Array) -> Array | None:
        """The corners of a route, its ends included, (K, 2)."""
        costs, before = self._tree
        if not np.isfinite(costs[cell := self._nearest(goal)]):
            return None
        cells = [cell]
        while before[cells[-1]] >= 0:
            cells.append(before[cells[-1]])
        return self._pulled(np.vstack([self._start, self._floor.points.reshape(-1, 2)[cells[::-1]], goal]))

    @cached_property
    def _tree(self) -> tuple[Array, Array]:
        gaps, numbers = self._gaps.ravel(), np.arange(self._gaps.size).reshape(self._gaps.shape)
        toll, (rows, columns) = 1 + _CRAMPED * (1 - gaps / AMPLE) ** 2, np.array(numbers.shape)
        edges = []
        for x, y in _NEIGHBOURS:
            first = numbers[: rows - x, max(0, -y) : columns - max(0, y)].ravel()
            second = first + x * columns + y
            is_free = (gaps[first] >= BASE_MARGIN) & (gaps[second] >= BASE_MARGIN)
            first, second = first[is_free], second[is_free]
            edges.append((CELL * math.hypot(x, y) * (toll[first] + toll[second]) / 2, first, second))
        lengths, first, second = map(np.concatenate, zip(*edges, strict=True))
        graph = coo_array((lengths, (first, second)), shape=(len(gaps),) * 2).tocsr()
        costs, before = dijkstra(graph, False, self._nearest(self._start), return_predecessors=True)
        return costs, before

    def _nearest(self, place: Array) -> int:
        """Of the four points round a place, the one with the most room."""
        low = np.clip(self._floor.cells(place).astype(int), 0, np.array(self._gaps.shape) - 2)
        x, y = low + np.unravel_index(self._gaps[low[0] : low[0] + 2, low[1] : low[1] + 2].argmax(), (2, 2))
        return int(x * self._gaps.shape[1] + y)

    def _pulled(self, points: Array) -> Array:
        """Each corner is followed by the furthest that a line gets to with as much room."""
        gaps, kept = self._floor.at(self._gaps, points), [0]
        while (at := kept[-1]) < len(points) - 1:
            for to in (*range(len(points) - 1, at + 1, -2), at + 1):
                line = np.linspace(points[at], points[to], 2 * (to - at) + 1)
                if self._floor.at(self._gaps, line).min() >= min(_COMFORT, gaps[at : to + 1].min()) - _HARDLY:
                    break
            kept.append(to)
        return points[kept]


def holonomic_paths(start: Array, corners: Array, goal: Array) -> Iterator[list[Array]]:
    """Paths of x, y and yaw in one stretch, the smoothest first. It turns only between the first and last corner."""
    along = np.append(0, np.cumsum(np.linalg.norm(np.diff(corners, axis=0), axis=1) + 1e-9))
    yaws, stations = [start[2]], [0.0]
    if along[-1] > 3 * _TURNING:  # It faces the way, so that its cameras see what it comes to.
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
