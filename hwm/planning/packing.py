"""Packing rectangles into a rectangle, in a given order, with room for the fingers that set each one down."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from typing import NamedTuple

_BUDGET = 400  # Placements tried for each choice of the first.
_SNUG = 0.003  # [m]


class Rectangle(NamedTuple):
    x: float
    y: float
    half_x: float
    half_y: float


@dataclass(frozen=True)
class Gaps:
    wall: float
    side: float
    finger: float
    """Between neighbours along the way that the fingers close."""
    finger_wall: float
    """The same from a wall."""
    crosswise: bool = False
    """The hand fits only with its fingers closing along y, as in a drawer."""


def first_places(
    half: tuple[float, float], taken: Sequence[Rectangle], items: Sequence[tuple[float, float]], gaps: Gaps
) -> Iterator[Rectangle]:
    """Places for the first of `items`, given as half extents, that leave room for all the others."""
    options = _options(half, taken, items[0], gaps)
    if len(items) == 1:
        options.sort(key=lambda place: round(place.x**2 + place.y**2, 6))
    for place in options:
        if _fits(half, [*taken, place], items[1:], gaps, [_BUDGET]):
            yield place


def in_a_row(
    radius: float, taken: Sequence[Rectangle], items: Sequence[tuple[float, float]]
) -> Iterator[Rectangle]:
    """The same on a round floor, at an end of its x axis. The corners of a square would lie off that floor."""
    for lengthwise, sign in product((True, False), (-1, 1)):
        alongs, acrosses = zip(*(sorted(item, reverse=lengthwise) for item in items), strict=True)
        ends = [math.sqrt(max(0.0, radius**2 - across**2)) for across in acrosses]
        place = Rectangle(sign * (ends[0] - alongs[0]), 0.0, alongs[0], acrosses[0])
        left = ends[0] + ends[-1] - 2 * sum(alongs) - _SNUG * (len(items) - 1)
        is_free = all(_apart(other, *place[:2], place[2:], (_SNUG, _SNUG), _SNUG) for other in taken)
        if left >= 0 and is_free and (len(items) == 1 or not taken):
            yield place


def _fits(
    half: tuple[float, float],
    taken: list[Rectangle],
    items: Sequence[tuple[float, float]],
    gaps: Gaps,
    budget: list[int],
) -> bool:
    free = half[0] * half[1] - sum(min(r.half_x, half[0]) * min(r.half_y, half[1]) for r in taken)
    if not items or sum(x * y for x, y in items) > free:
        return not items
    for place in _options(half, taken, items[0], gaps)[:4]:
        budget[0] -= 1
        if budget[0] < 0:
            return False
        if _fits(half, [*taken, place], items[1:], gaps, budget):
            return True
    return False


def _options(
    half: tuple[float, float], taken: Sequence[Rectangle], item: tuple[float, float], gaps: Gaps
) -> list[Rectangle]:
    """Free places against the walls, against what is there, or in the middle; the snuggest first."""
    narrow, wide = sorted(item)
    found = []
    for closes_along_x in (False,) if gaps.crosswise else (False, True):
        size = (narrow, wide) if closes_along_x else (wide, narrow)
        apart = (gaps.finger, gaps.side) if closes_along_x else (gaps.side, gaps.finger)
        walls = (gaps.finger_wall, gaps.wall) if closes_along_x else (gaps.wall, gaps.finger_wall)
        ticks = []
        for axis in (0, 1):
            most = half[axis] - walls[axis] - size[axis]
            beside = [
                r[axis] + sign * (r[axis + 2] + apart[axis] + size[axis]) for r in taken for sign in (-1, 1)
            ]
            ticks.append(sorted({round(t, 4) for t in (most, -most, 0.0, *beside) if abs(t) <= most + 1e-9}))
        found += [
            Rectangle(x, y, *size)
            for x in ticks[0]
            for y in ticks[1]
            if all(_apart(r, x, y, size, apart, gaps.side) for r in taken)
        ]
    # Along the sides first, from one end, leaves the most room in one piece.
    long = int(half[1] > half[0])
    return sorted(
        found, key=lambda r: (round(-r[long] - r[long + 2], 3), -round(abs(r[1 - long]) + r[3 - long], 3))
    )


def _apart(
    other: Rectangle, x: float, y: float, size: tuple[float, float], apart: tuple[float, float], side: float
) -> bool:
    gap_x = abs(x - other.x) - size[0] - other.half_x + 2e-4
    gap_y = abs(y - other.y) - size[1] - other.half_y + 2e-4
    return gap_x >= apart[0] or gap_y >= apart[1] or min(gap_x, gap_y) >= side
