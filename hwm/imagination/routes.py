"""The way that a thing has to be slid to get somewhere: round what stands there, up slopes, and over edges."""

from __future__ import annotations

import math
from collections.abc import Collection
from itertools import product
from typing import Any

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.pose import Array
from hwm.sampling.footprint import extents
from hwm.world.scene import Belief, Scene, bounds

_CELL = np.array([0.015, 0.015, 0.005])  # [m]. Rising by one level in one cell is as steep as a push goes.
_ROUND = 0.3  # [m] about its two ends within which a way is sought.
_SLACK = 0.004  # [m] that the thing may seem to be in a wall, so that a passage which just fits stays open.
_THINNEST = 0.012  # [m] of radius. A smaller ball would slip through a wall between two cells.
_STRAIGHT = 0.02  # [m] that a way may stray from a line and still count as that.


class Route:
    """For each place that a thing could be slid to, the way on to one goal. The thing stands in as a squat ball."""

    def __init__(self, scene: Scene, state: Belief, name: str, goal: Array, ignore: Collection[str]) -> None:
        """`goal` is for its middle. Bodies in `ignore` give way."""
        from scipy.ndimage import distance_transform_edt
        from scipy.sparse.csgraph import dijkstra

        size, start = extents(scene, state, name), state.poses[name].position
        wide = float(size[:2].min()) / 2
        radius = max(_THINNEST, min(wide, size[2] / 2))
        self._drop = np.array([0, 0, start[2] - bounds(scene, state, name)[0][2] - radius])
        ends, self._goal = np.array([start, goal]) - self._drop, goal
        self._low = ends.min(axis=0) - (_ROUND, _ROUND, size[2] + _SLACK)
        counts = (
            np.ceil((ends.max(axis=0) + (_ROUND, _ROUND, 2 * _SLACK) - self._low) / _CELL).astype(int) + 1
        )
        points = self._low + np.indices(counts).reshape(3, -1).T * _CELL
        paint = [x for x in state.poses if scene.bodies[x].paint]
        free = (Solids(scene, state, [*ignore, *paint]).gaps(points) > radius - _SLACK).reshape(counts)
        for level in np.flatnonzero(~free.all(axis=(0, 1))) if wide > radius else ():
            free[..., level] = distance_transform_edt(free[..., level]) * _CELL[0] > wide - radius
        self._nearest = np.ravel_multi_index(distance_transform_edt(~free, _CELL, False, True), counts)
        self._lengths, self._next = dijkstra(
            _steps(free).T, indices=self._node(goal), return_predecessors=True
        )

    def detour(self, position: Array) -> float:
        """How much longer the way from a place is than the straight line, in [m]. Infinite if there is none."""
        node = self._node(position)
        return max(0.0, self._lengths[node] - math.dist(self._place(node)[:2], self._goal[:2]))

    def ahead(self, position: Array) -> Array:
        """The shift to the furthest point of the way to which it is straight."""
        node, points = self._node(position), [position]
        while (node := self._next[node]) >= 0:
            line, gone = (self._place(node) - position)[:2], (np.array(points) - position)[:, :2]
            if np.abs(gone @ (-line[1], line[0])).max() > _STRAIGHT * np.linalg.norm(line):
                break
            points.append(self._place(node))
        return np.asarray(points[-1] - position)

    def _node(self, position: Array) -> int:
        cell = np.round((position - self._drop - self._low) / _CELL).astype(int)
        return int(self._nearest[tuple(np.clip(cell, 0, np.array(self._nearest.shape) - 1))])

    def _place(self, node: int) -> Array:
        return self._low + np.array(np.unravel_index(node, self._nearest.shape)) * _CELL + self._drop


def _steps(free: Array) -> Any:
    """From cell to cell: what stands on something goes to any side, a level up at most, and all else falls."""
    from scipy.sparse import coo_array

    numbers, below = (
        np.arange(free.size).reshape(free.shape),
        np.pad(free, 1, constant_values=True)[1:-1, 1:-1, :-2],
    )
    padded, stands = np.pad(np.where(free, numbers, -1), 1, constant_values=-1), free & ~below
    sources, targets, lengths = [], [], []
    for shift in (*product((-1, 0, 1), (-1, 0, 1), (0, 1)), (0, 0, -1)):
        there = padded[tuple(slice(1 + k, 1 + k + n) for k, n in zip(shift, free.shape, strict=True))]
        goes = (stands if any(shift[:2]) else free & (shift[2] < 0)) & (there >= 0)
        sources.append(numbers[goes])
        targets.append(there[goes])
        lengths.append(np.full(goes.sum(), math.hypot(*shift[:2]) * _CELL[0] + _CELL[2] / 100))
    return coo_array(
        (np.concatenate(lengths), (np.concatenate(sources), np.concatenate(targets))), (free.size,) * 2
    )
