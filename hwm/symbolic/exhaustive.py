"""Settling a small task by a blind search, in less time than it takes to start an engine."""

from __future__ import annotations

import heapq
from typing import NamedTuple

from hwm.symbolic.space import PackedOperator, Path, Space

MAX_OPERATORS = 1000
_STEPS = 20_000  # Successors that are tried. Six blocks have 18,552.


class Settled(NamedTuple):
    """The blind search's definite answer: the one cheapest plan, or that there is no plan."""

    path: Path | None
    """None if there is no plan."""


def settle(space: Space) -> Settled | None:
    """Solve a small task by uniform-cost search. Return None if it is too large, or has several cheapest plans.

    The choice among equals is the engine's, so that a plan does not depend on which of the two found it.
    """
    queue, budget = [(0, space.start)], _STEPS
    costs, tied, last = {space.start: 0}, set[int](), dict[int, tuple[int, PackedOperator]]()
    while queue:
        cost, state = heapq.heappop(queue)
        if cost > costs[state]:
            continue
        if space.goal.passes(state):
            if state in tied or any(c == cost and space.goal.passes(other) for c, other in queue):
                return None
            path: Path = []
            while state != space.start:
                state, operator = last[state]
                path.append(operator)
            return Settled(path[::-1])
        successors = space.successors(state)
        if (budget := budget - len(successors)) < 0:
            return None
        for operator, after in successors:
            total, known = cost + operator.weight, costs.get(after)
            if known is None or total < known:
                costs[after], last[after] = total, (state, operator)
                heapq.heappush(queue, (total, after))
                (tied.add if state in tied else tied.discard)(after)
            elif total == known:
                tied.add(after)
    return Settled(None)
