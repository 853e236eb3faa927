"""The valid plan that is the fewest edits away from a given one."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Callable

from hwm.symbolic.space import Path, Space

# Adding a step is the cheaper edit, so that more of the original survives.
_ADD, _DROP = 2, 3

_Place = tuple[int, int]
"""A state, and how many of the original steps have been kept or dropped."""


def fewest_edits(
    space: Space, start: int, path: Path, arrived: Callable[[int], bool], expansions: int
) -> Path | None:
    """Return the cheapest edit of `path` that leads from `start` to a state for which `arrived` is true.

    An edit adds or drops steps. Returns None if none is found within `expansions` search nodes.
    """
    order = itertools.count()
    queue: list[tuple[int, int, int, _Place, _Place | None, Path]] = [
        (0, 0, next(order), (start, 0), None, [])
    ]
    came_from: dict[_Place, tuple[_Place | None, Path]] = {}
    while queue and len(came_from) < expansions:
        cost, _, _, place, parent, taken = heapq.heappop(queue)
        if place in came_from:
            continue
        came_from[place] = (parent, taken)
        state, index = place
        if index == len(path) and arrived(state):
            return _trace(came_from, place)
        moves = [(_ADD, (after, index), [operator]) for operator, after in space.successors(state)]
        if index < len(path):
            moves.append((_DROP, (state, index + 1), []))
            if (kept := path[index].step(state)) is not None:
                moves.append((0, (kept, index + 1), [path[index]]))
        for price, target, steps in moves:
            if target not in came_from:
                heapq.heappush(queue, (cost + price, -target[1], next(order), target, place, steps))
    return None


def _trace(came_from: dict[_Place, tuple[_Place | None, Path]], place: _Place | None) -> Path:
    backwards: Path = []
    while place is not None:
        place, steps = came_from[place]
        backwards += steps
    return backwards[::-1]
