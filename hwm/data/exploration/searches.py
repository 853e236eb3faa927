"""Recording the optimiser's searches: those that planning makes, and more from where their strokes lead."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace

from numpy.random import Generator

from hwm.errors import HwmError
from hwm.imagination.guidance import StrokeModel
from hwm.imagination.optimiser import Attempted, Optimiser
from hwm.keyframes.stroke.lessons import Lesson, lesson_of
from hwm.keyframes.stroke.situation import HEAP
from hwm.planning.invention import Invention

_PLANNING = 70  # Rollouts in an episode, after which planning is broken off. A new scene teaches more.
_STROKES = (24, 12)  # That each search is filled up to: a blind one, and one that a model guides.
_OF_A_HEAP = (
    6  # Likewise. Each takes as long as many others, and teaches as much. Planning gets twice as many.
)
_ONWARD = 2  # Further searches in an episode, each from where some stroke has left things.
_MOVED = 0.01  # [m], or as many tenths of a radian, by which a thing must lie otherwise for that.


class Enough(HwmError):
    """Planning has made as many rollouts as one episode is worth."""


class SearchRecorder:
    """Give its `invention` and `check_in` to the planning, and then ask for the `lessons`."""

    def __init__(self, model: StrokeModel | None, rng: Generator) -> None:
        self._model, self._rng, self._searches = model, rng, list[Optimiser]()
        self.invention = Invention(model, on_search=self._searches.append)

    def check_in(self) -> None:
        most = 2 * _OF_A_HEAP if any(map(_is_of_a_heap, self._searches)) else _PLANNING
        if sum(search.rollouts for search in self._searches) >= most:
            raise Enough("The searches of this episode have been recorded.", kind="enough")

    def lessons(self) -> list[Lesson]:
        # The list is emptied, so that `check_in` lets the searches go on.
        searches, self._searches[:] = self._searches[:], []
        count, fruitful = _STROKES[self._model is not None], [each for each in searches if each.tried]
        if fruitful and _is_of_a_heap(fruitful[-1]):
            searches += self._further(fruitful[-1])
        else:
            for number, optimiser in enumerate(fruitful):
                optimiser.explore(count * (number < _ONWARD))
            searches += self._sideways(fruitful, count)
        return [lesson_of(each) for each in searches if each.tried or each.candidates.refused]

    def _sideways(self, searches: Sequence[Optimiser], count: int) -> Iterator[Optimiser]:
        """From where any strokes have left things, good or bad."""
        onward = [
            (each, attempted) for each in searches for attempted in each.tried if _leads_on(each, attempted)
        ]
        for index in self._rng.permutation(len(onward))[:_ONWARD]:
            optimiser = self._from_the_end_of(*onward[index])
            optimiser.explore(count)
            yield optimiser

    def _further(self, optimiser: Optimiser) -> Iterator[Optimiser]:
        """Each from where the best stroke before it has left a heap, so that its last strays are met too."""
        for _ in range(_ONWARD):
            if (best := next((each for each in optimiser.tried if _leads_on(optimiser, each)), None)) is None:
                return
            optimiser = self._from_the_end_of(optimiser, best)
            optimiser.explore(_OF_A_HEAP)
            yield optimiser

    def _from_the_end_of(self, optimiser: Optimiser, attempted: Attempted) -> Optimiser:
        """The hand, and what it holds, are where they were before."""
        start, end = optimiser.search.state, attempted.rollout.end
        poses = {**end.poses, **({} if start.held is None else {start.held: start.poses[start.held]})}
        state = replace(start, poses=poses, travel=end.travel)
        return Optimiser(replace(optimiser.search, state=state), self._rng, self._model)


def _is_of_a_heap(optimiser: Optimiser) -> bool:
    return len(optimiser.search.objective.things) >= HEAP


def _leads_on(optimiser: Optimiser, attempted: Attempted) -> bool:
    search, end = optimiser.search, attempted.rollout.end
    pairs = [(search.state.poses[x], end.poses[x]) for x in search.objective.things if x in end.poses]
    return (
        attempted.is_sound
        and attempted.rollout.is_at_rest
        and not search.lets_go
        and any(a.distance(b) > _MOVED or a.angle(b) > 10 * _MOVED for a, b in pairs)
        and search.objective.distance(end) > 0
    )
