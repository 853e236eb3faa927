"""The order in which strokes are offered for a rollout: seeds, a guide's best, blind draws and variations."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from itertools import count, islice
from typing import NamedTuple, Protocol

from numpy.random import Generator

from hwm.imagination.draws import Draws
from hwm.imagination.flight import best_release
from hwm.imagination.guidance import Guide
from hwm.imagination.room import Room
from hwm.imagination.strokes import SCALES, Stroke
from hwm.world.rollouts import HandMotion

_BLIND = 16  # Rollouts of blind draws, before any is varied.
_STILL_BLIND = 0.3  # The share of later ones that are blind too, since the best so far may be a dead end.
_DRAWS = 60  # For each rollout, at most. Draws are cheap, and in a tight place one in fifty has room and is in reach.
_FIRST_DRAWS = 600  # If none of so many can be made, none can.
_NEAR_ENOUGH = 0.04  # [m] within which a parabola cannot tell which is better.
_SHORTLIST = 3  # Of one sifting, that are rolled out. The next one knows what came of them.
_LOOKED_AT = 24  # Of one sifting, that may be tried for room and reach to find those.
_AIMED = 8  # Of one sifting, whose parabolas are compared before any is rolled out.
_TRUSTED = 3  # Siftings in a row at the start. After them, ever longer stretches of blind search lie between.


class Arm(Protocol):
    """What tells the optimiser whether the robot can make a stroke."""

    def motion(self, room: Room, stroke: Stroke) -> HandMotion | None:
        """The hand's motion, timed within the arm's limits. None if it is out of reach.

        This is quick, but where the wrist is close to a fixture: there it is `checked`.
        """

    def checked(self, room: Room, stroke: Stroke) -> HandMotion | None:
        """The same if the whole arm has room for it, and a path to its start."""


class Timed(NamedTuple):
    """A stroke that has room and is in reach."""

    drawn: Stroke
    """As it was first thought of."""
    stroke: Stroke
    """As it has been fitted in among the bodies."""
    motion: HandMotion


class Progress(NamedTuple):
    """How far a search has got."""

    rollouts: int
    tried: Sequence[Stroke]
    parents: Sequence[Stroke]
    """The best that gain on the objective, the very best first."""


class Candidates:
    """The strokes of one search that are worth a rollout. `progress` is asked anew for each."""

    def __init__(
        self,
        room: Room,
        arm: Arm,
        draws: Draws,
        rng: Generator,
        progress: Callable[[], Progress],
        make_guide: Callable[[], Guide] | None,
        check_in: Callable[[], None],
    ) -> None:
        self._room, self._arm, self._draws, self._rng = room, arm, draws, rng
        self._progress, self._make_guide, self._check_in = progress, make_guide, check_in
        self._nearest = math.inf
        self.refused: list[Stroke] = []
        """Those that had no room, were out of reach, or would have flown wide."""

    def after(self, seeds: Sequence[Stroke]) -> Iterator[Timed]:
        """The seeds, and then others for as long as any can be found."""
        yield from filter(None, map(self._timed, seeds))
        blind = self._blind(bool(seeds))
        if self._make_guide is None:
            yield from blind
            return
        stretch = _SHORTLIST
        for sifting in count(1):
            tried = len(self._progress().tried)
            yield from islice(self._advised(), _SHORTLIST)
            if sifting < _TRUSTED and len(self._progress().tried) > tried:
                continue
            tried, stretch = len(self._progress().tried), 2 * stretch
            yield from islice(blind, stretch)
            if len(self._progress().tried) < tried + stretch:
                return

    @cached_property
    def _guide(self) -> Guide:
        """Most searches that have a seed never need it."""
        assert self._make_guide is not None
        return self._make_guide()

    def _advised(self) -> Iterator[Timed]:
        self._check_in()
        _, tried, parents = self._progress()
        strokes = list(islice(self._guide.sifted(tried, parents), _LOOKED_AT))
        compared = 0
        for stroke in [each for each in strokes if each.aim is not None]:
            if compared == _AIMED:
                break
            if self._timed(stroke) is None:
                strokes.remove(stroke)
            else:
                compared += 1
        # Of those that were compared, only the ones that fly nearly as well as the best pass again.
        yield from filter(None, map(self._timed, strokes))

    def _blind(self, is_seeded: bool) -> Iterator[Timed]:
        for number in count():
            self._check_in()
            progress = self._progress()
            if number > _FIRST_DRAWS + _DRAWS * progress.rollouts:
                return
            if (drawn := self._drawn(progress, is_seeded)) is not None:
                yield from filter(None, [self._timed(drawn)])

    def _drawn(self, progress: Progress, is_seeded: bool) -> Stroke | None:
        rng, parents = self._rng, progress.parents
        if not parents or (len(progress.tried) < _BLIND and not is_seeded) or rng.random() < _STILL_BLIND:
            return self._draws.rough()
        return parents[int(len(parents) * rng.random() ** 2)].varied(rng, rng.choice(SCALES))

    def _timed(self, drawn: Stroke) -> Timed | None:
        """Where a thing is to fly, a parabola tells when to let go, and whether that is worth a rollout."""
        stroke = self._room.freed(drawn)
        motion = None if stroke is None else self._arm.motion(self._room, stroke)
        if stroke is not None and motion is not None and stroke.aim is not None:
            miss, stroke = best_release(stroke, motion)
            self._nearest = min(self._nearest, miss)
            motion = self._arm.motion(self._room, stroke) if miss <= self._nearest + _NEAR_ENOUGH else None
        if stroke is None or motion is None:
            self.refused.append(drawn)
            return None
        return Timed(drawn, stroke, motion)
