"""Making a valid plan cheaper, by means that know nothing of the domain. Budgets are counted, never timed.

Action elimination and neighbourhood search follow Nakhost and Müller, "Action elimination and plan
neighborhood graph search" (ICAPS 2010). Rewriting widens the first: a step may be replaced as well as
dropped, and a later step that no longer applies may be swapped for one with much the same effects.
"""

from __future__ import annotations

import heapq
import itertools
import random
from collections import deque

from hwm.symbolic.deadline import check_time
from hwm.symbolic.space import PackedOperator, Path, Space, weight

_EXPANSIONS = 3000
"""Of the neighbourhood search. A task with fewer states than this gets an optimal plan."""
_REWRITE_STEPS = 600_000
"""Operators tried in all rewrites together."""
_PATIENCE = 3
"""Rounds over the whole plan that may pass without a gain."""


def shorten(space: Space, path: Path) -> Path:
    """Return a valid plan that costs no more than `path`, which must be valid."""
    path = eliminate(space, path)
    space.index_by(space.states(path))
    path, optimal = _search_neighbourhood(space, path)
    return path if optimal else _Rewriter(space, path).improve()


def eliminate(space: Space, path: Path) -> Path:
    """Drop each step, with the later ones that then fail, wherever the goal is still reached."""
    state, index = space.start, 0
    while index < len(path):
        check_time()
        end, rest = follow(state, path[index + 1 :])
        if space.goal.passes(end):
            path = path[:index] + rest
        else:
            state, _ = follow(state, path[index : index + 1])
            index += 1
    return path


def follow(state: int, path: Path) -> tuple[int, Path]:
    """Take the steps that are applicable in their turn. Return the last state and those steps."""
    taken = []
    for operator in path:
        if (after := operator.step(state)) is not None:
            state = after
            taken.append(operator)
    return state, taken


def _search_neighbourhood(space: Space, path: Path) -> tuple[Path, bool]:
    """Return the cheapest plan through the states near the given one, and whether those are all there are."""
    states = space.states(path)
    edges: dict[int, list[tuple[PackedOperator, int]]] = {}
    frontier = deque(states)
    while frontier and len(edges) < _EXPANSIONS + len(states):
        if (state := frontier.popleft()) not in edges:
            edges[state] = space.successors(state)
            frontier.extend(after for _, after in edges[state] if after not in edges)

    order = itertools.count()
    queue = [(0, next(order), space.start)]
    best: dict[int, tuple[int, int, Path]] = {space.start: (0, space.start, [])}
    while True:
        check_time()
        cost, _, state = heapq.heappop(queue)
        if space.goal.passes(state):
            break
        for operator, after in edges.get(state, ()) if cost == best[state][0] else ():
            total = cost + operator.weight
            if (after in edges or space.goal.passes(after)) and (after not in best or total < best[after][0]):
                best[after] = (total, state, [operator])
                heapq.heappush(queue, (total, next(order), after))
    backwards: Path = []
    while state != space.start:
        _, state, last = best[state]
        backwards += last
    return backwards[::-1], not frontier


class _Rewriter:
    """Shortens a valid plan by local search. It also takes changes of equal cost, which open the way to gains."""

    def __init__(self, space: Space, path: Path) -> None:
        self._space = space
        self._budget = _REWRITE_STEPS
        self._random = random.Random(0)
        self._similar: dict[PackedOperator, Path] = {}
        self._adopt(path)

    def improve(self) -> Path:
        best, idle = self._path, 0
        while idle < _PATIENCE and self._budget > 0:
            index = 0
            while index < len(self._path) and self._budget > 0:
                if not self._rewrite_at(index):
                    index += 1
            idle += 1
            if weight(self._path) < weight(best):
                best, idle = self._path, 0
        return best

    def _adopt(self, path: Path) -> None:
        self._path, self._states = path, self._space.states(path)
        self._positions = {state: index for index, state in enumerate(self._states)}

    def _rewrite_at(self, index: int) -> bool:
        """Try other steps in place of this one. Return whether the plan became cheaper."""
        state, old = self._states[index], self._path[index]
        limit = weight(self._path[index:])
        starts = [
            ([], state),
            *(([op], after) for op, after in self._space.successors(state) if op is not old),
        ]
        equal = []
        for start, after in starts:
            for resume_at in (index + 1, index) if start else (index + 1,):
                rest = self._continue(after, resume_at)
                if rest is not None and (total := weight(start + rest)) <= limit:
                    if total < limit:
                        self._adopt(self._path[:index] + start + rest)
                        return True
                    equal.append(start + rest)
        if equal:
            self._adopt(self._path[:index] + equal[int(self._random.random() * len(equal))])
        return False

    def _continue(self, state: int, index: int) -> Path | None:
        """Follow the plan from `index` on, from another state. Return the steps if they reach the goal."""
        check_time()
        taken: Path = []
        for position in range(index, len(self._path)):
            if self._positions.get(state, -1) >= position:
                return taken + self._path[self._positions[state] :]
            operator = self._path[position]
            self._budget -= 1
            if (after := operator.step(state)) is None:
                stand_ins = self._stand_ins(operator)
                self._budget -= len(stand_ins) // 8
                for operator in stand_ins:
                    needed = operator.test.true
                    if state & needed == needed and (after := operator.step(state)) is not None:
                        break
            if after is not None:
                state = after
                taken.append(operator)
        return taken if self._space.goal.passes(state) else None

    def _stand_ins(self, operator: PackedOperator) -> Path:
        """Return the operators that share at least half of this one's effects, the most alike first."""
        if operator not in self._similar:
            adds, deletes = operator.adds, operator.deletes
            self._budget -= len(self._space.operators) // 2
            size = adds.bit_count() + deletes.bit_count()
            scored = [
                (-shared, (other.adds | other.deletes).bit_count(), other.weight, rank, other)
                for rank, other in enumerate(self._space.operators.values())
                if other.adds & adds
                and other is not operator
                and 2 * (shared := (other.adds & adds).bit_count() + (other.deletes & deletes).bit_count())
                >= size
            ]
            self._similar[operator] = [entry[-1] for entry in sorted(scored)]
        return self._similar[operator]
