"""Routes over the floor: the cheapest along a grid, and then pulled straight."""

from __future__ import annotations

import math
from functools import cached_property

import numpy as np

from hwm.collision.floor_map import AMPLE, CELL, FloorMap
from hwm.collision.tolerances import BASE_MARGIN, MARGIN
from hwm.geometry.pose import Array

_CRAMPED = 2.0  # A metre with no room to spare costs as many more in the open.
_COMFORT = AMPLE / 2  # [m] of room that a short cut keeps, unless what it replaces had less.
_NEIGHBOURS = ((1, 0), (0, 1), (1, 1), (1, -1))


class Routes:
    """From one point to everywhere. `gaps` is the room at each point of the map."""

    def __init__(self, floor: FloorMap, gaps: Array, start: Array) -> None:
        self._floor, self._gaps, self._start = floor, gaps, start

    @property
    def costs(self) -> Array:
        """Of getting to each point, in [m]. It is infinite where there is no way."""
        return self._tree[0].reshape(self._gaps.shape)

    def towards_the_start(self, steps: int) -> Array:
        """For each point of the map, the place that is so many points further on the way to the start, (X, Y, 2)."""
        before = np.where(self._tree[1] >= 0, self._tree[1], np.arange(self._gaps.size))
        cells = np.arange(self._gaps.size)
        for _ in range(steps):
            cells = before[cells]
        return self._floor.points.reshape(-1, 2)[cells].reshape(self._floor.points.shape)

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
        from scipy.sparse import coo_array
        from scipy.sparse.csgraph import dijkstra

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
                if self._floor.at(self._gaps, line).min() >= min(_COMFORT, gaps[at : to + 1].min()) - MARGIN:
                    break
            kept.append(to)
        return points[kept]
