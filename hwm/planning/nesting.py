"""Packing things by their true outlines, where their bounding boxes would not fit, as those of wedges do not.

An outline is convex, and is held as its support function: how far it extends in each of a fan of directions.
Turning it is then a roll of that array, and the gap between two is the largest along any direction.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from scipy.spatial import ConvexHull

from hwm.geometry.pose import Array

_COUNT, _TURN = 72, 3  # Directions, and how many of them lie between two turns that are tried.
_ANGLES = np.arange(_COUNT) * math.tau / _COUNT
_FAN = np.array([np.cos(_ANGLES), np.sin(_ANGLES)])
_STEP, _UNLIKE = 0.004, 0.015  # [m] between places that are tried, and between those that count as different.
_BREADTH, _TRIED = 4, 60  # Outlines that are tried for a later thing, and for the first.
_SECTOR, _ALIKE = math.pi / 4, 2
_BOXY = 0.7  # The share of its bounding box from which a thing is packed as that box.

Place = tuple[float, float, float]


def is_boxy(points: Array) -> bool:
    return bool(
        ConvexHull(points[:, :2], qhull_options="QJ").volume > _BOXY * np.ptp(points[:, :2], axis=0).prod()
    )


def nested_places(half: Array, taken: Sequence[Array], items: Sequence[Array], gap: float) -> Iterator[Place]:
    """The x, y and yaw of the first of `items` that leave room for the others. Each thing is given as points."""
    there, wanted = ([(points[:, :2] @ _FAN).max(axis=0) for points in each] for each in (taken, items))
    turns = Counter[int]()
    for places, outline in islice(_options(half, there, wanted[0], gap), _TRIED):
        # The wrist cannot make every turn, so one that has been offered is not offered much more.
        fresh = [place for place in places if turns[round(place[2] / _SECTOR)] < _ALIKE]
        if fresh and _fits(half, [*there, outline], wanted[1:], gap):
            turns.update(round(yaw / _SECTOR) for _, _, yaw in fresh)
            yield from fresh


def _fits(half: Array, taken: list[Array], items: Sequence[Array], gap: float) -> bool:
    options = islice(_options(half, taken, items[0], gap), _BREADTH if len(items) < 3 else 1) if items else ()
    return not items or any(_fits(half, [*taken, outline], items[1:], gap) for _, outline in options)


def _options(
    half: Array, taken: Sequence[Array], item: Array, gap: float
) -> Iterator[tuple[list[Place], Array]]:
    """Free outlines, those that keep most to one corner first, each with the places that give it."""
    places, outlines, quarter = [], [], _COUNT // 4
    for turn in range(0, _COUNT, _TURN):
        turned = np.roll(item, turn)
        high, low = half - gap - turned[[0, quarter]], gap - half + turned[[2 * quarter, 3 * quarter]]
        if (low > high).any():
            continue
        ticks = (np.linspace(a, b, 1 + math.ceil((b - a) / _STEP)) for a, b in zip(low, high, strict=True))
        grid = np.stack(np.meshgrid(*ticks), axis=-1).reshape(-1, 2)
        moved = turned + grid @ _FAN
        for other in taken:
            free = (moved + np.roll(other, _COUNT // 2)).min(axis=1) <= -gap
            grid, moved = grid[free], moved[free]
        places.append(np.column_stack([grid, np.full(len(grid), _ANGLES[turn])]))
        outlines.append(moved)
    if not places:
        return
    where, reach, long = np.concatenate(places), np.concatenate(outlines), int(half[1] > half[0])
    left = np.argsort(3 * where[:, long] + where[:, 1 - long] + reach[:, long * quarter], kind="stable")
    while len(left):
        unlike = np.abs(reach[left] - reach[left[0]]).max(axis=1)
        yield [(x, y, yaw) for x, y, yaw in where[left[unlike < _STEP / 3]].tolist()], reach[left[0]]
        left = left[unlike > _UNLIKE]
