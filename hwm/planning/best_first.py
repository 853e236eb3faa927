"""The queue in which candidates wait for their turn."""

from __future__ import annotations

import heapq
import math
from collections.abc import Iterable, Iterator
from typing import Generic, TypeVar

Item = TypeVar("Item")


class BestFirst(Generic[Item]):
    """Items come in one by one, the most promising first, and each is dear to make. So none waits for all the rest.

    An item's cost is a delay: how many of the items after it are looked at before it has its turn. One with an
    infinite delay is a last resort, and those are ordered by their rank.
    """

    def __init__(self) -> None:
        self._waiting: list[tuple[float, tuple[float, ...], int, Item]] = []
        self._pushed = 0

    def push(self, item: Item, delay: float = 0.0, rank: tuple[float, ...] = ()) -> None:
        self._pushed += 1
        heapq.heappush(self._waiting, (self._pushed + delay, rank, self._pushed, item))

    def due(self) -> Iterator[Item]:
        """Those whose turn has come."""
        while self._waiting and self._waiting[0][0] <= self._pushed:
            yield heapq.heappop(self._waiting)[-1]

    def delayed(self) -> Iterator[Item]:
        """All but the last resorts, for when no more items will come."""
        while self._waiting and self._waiting[0][0] < math.inf:
            yield heapq.heappop(self._waiting)[-1]

    def last_resorts(self) -> Iterator[Item]:
        while self._waiting:
            yield heapq.heappop(self._waiting)[-1]

    def sorting(self, items: Iterable[tuple[Item, float, tuple[float, ...]]]) -> Iterator[Item]:
        """Push each item with its delay and its rank, and give them in their turns. The last resorts stay behind."""
        for item, delay, rank in items:
            self.push(item, delay, rank)
            yield from self.due()
        yield from self.delayed()
