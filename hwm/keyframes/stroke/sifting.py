"""The stroke network at run time: it proposes many strokes, forecasts all, and offers physics the best few."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import numpy as np
import torch
from numpy.random import Generator

from hwm.geometry.pose import Array
from hwm.imagination.draws import Draws
from hwm.imagination.objectives import Objective
from hwm.imagination.room import Room
from hwm.imagination.strokes import SCALES, Stroke
from hwm.keyframes.network import tensor_of
from hwm.keyframes.stroke import rows as row
from hwm.keyframes.stroke.framing import CODE, axes_of, framed, rows_of, situations_of
from hwm.keyframes.stroke.network import NOISE, Forecast, StrokeNetwork, schedule_of
from hwm.keyframes.stroke.situation import HEAP, level_axis, situation_of
from hwm.sampling.directions import QUARTER_TURN
from hwm.world.frames import outwards

# For each loop, in one sifting.
_HEADINGS, _PROPOSALS = 12, 20  # That the network proposes for, and what it proposes for each.
_DRAWS = 20  # Blind ones. Each takes as long as ten forecasts.
_FLIGHTS = 8  # The same where they let go. Each tries dozens of postures, so the first sifting has none.
_VARIATIONS = 24  # Of the best so far, in each of the rounds.
_ELITE = 8  # That are varied.
_ROUNDS = (1, 3)  # Of varying: for a few things, and for a heap, whose rollouts are far dearer.
_STEPS = 5  # In which the proposer takes the noise off.
_TOKENS = 4096  # In one batch. More no longer fit a processor's cache.
_VEER = (0.02, 0.25)  # [rad] by which a heading departs from a lean or a side: hardly, or well.
_ALIKE = 0.02  # [m] between the ends of two strokes, within which one tells much about the other.
_TOLD = 0.5  # The share of its worth that a stroke loses if its very like has been offered.
_PARTLY = 0.6  # What a gain of the whole cost is worth, beside a sure success.
_HARSH = 0.25  # The share of its worth that a hard or fast stroke loses.
_REMEMBERED = 48  # Of the strokes that have been tried.


@dataclass(frozen=True, eq=False)
class LearnedStrokes:
    """A `StrokeModel`."""

    network: StrokeNetwork
    loops: int
    """Each buys as many strokes again for a sifting."""
    depth: int
    """Passes of the looped block. No more are made than it was trained for."""

    def guide(self, room: Room, objective: Objective, draws: Draws, rng: Generator) -> Sifter:
        return Sifter(self, room, objective, draws, rng)


class Sifter:
    """Guides one search."""

    def __init__(
        self,
        model: LearnedStrokes,
        room: Room,
        objective: Objective,
        draws: Draws,
        rng: Generator,
    ) -> None:
        self._network, self._loops, self._schedule = model.network, model.loops, schedule_of(model.depth)
        self._room, self._draws, self._rng = room, draws, rng
        self._rounds = _ROUNDS[len(objective.things) >= HEAP]
        self._next_draws = 0 if draws.lets_go else _DRAWS
        if draws.leans:
            self._situations = situations_of([situation_of(room, objective, draws)[0]])

    def sifted(self, tried: Sequence[Stroke], parents: Sequence[Stroke]) -> Iterator[Stroke]:
        if not self._draws.leans:
            return
        pool = _Pool(self._room, self._draws.lets_go)
        proposed, anchors = self.proposed(_HEADINGS * self._loops)
        pool.add(proposed, anchors, self.worth(proposed))
        drawn = [self._draws.rough() for _ in range(self._next_draws * self._loops)]
        self._next_draws = _FLIGHTS if self._draws.lets_go else _DRAWS
        self._add(pool, [*filter(None, drawn), *self._varied(parents)])
        for _ in range(self._rounds):
            self._add(pool, self._varied(list(islice(pool.best_first(), _ELITE))))
        yield from pool.best_first(tried[:_REMEMBERED])

    @torch.inference_mode()
    def forecast(self, rows: Array, is_blank: bool = False) -> Forecast:
        """For rows of strokes. Its motions are of the situation's tokens, along each stroke's axes."""
        parts, situations = [], self._situations
        for batch in tensor_of(rows).split(max(1, _TOKENS // (1 + situations.present.shape[1]))):
            blank = torch.full((len(batch),), is_blank)
            seen = framed(situations, batch, axes_of(batch, situations.base), blank)
            parts.append(self._network.forecast(seen, self._network.encode(seen, blank), self._schedule))
        return Forecast(*map(torch.cat, zip(*parts, strict=True)))

    def worth(self, rows: Array) -> Array:
        forecast = self.forecast(rows)
        free, sound, done, gentle = (logit.sigmoid() for logit in forecast[:4])
        good = done + sound * _PARTLY * forecast.gain.clamp(0, 1)
        return (free * good * (1 - _HARSH * (1 - gentle))).nan_to_num().numpy()

    @torch.inference_mode()
    def proposed(self, headings: int) -> tuple[Array, list[str]]:
        """Rows of strokes that the network has made from noise, and the thing that each is about."""
        names, blanks = zip(*(self._blank() for _ in range(headings)), strict=True)
        rows = tensor_of(np.array(blanks))
        state, axes = self.forecast(np.array(blanks), True).state, axes_of(rows, self._situations.base)
        state, rows, axes = (each.repeat_interleave(_PROPOSALS, 0) for each in (state, rows, axes))
        levels = np.geomspace(NOISE[1], 8 * NOISE[0], _STEPS).tolist()
        code = tensor_of(self._rng.standard_normal((len(rows), CODE))) * levels[0]
        for level, following in pairwise([*levels, 0.0]):
            clean = self._network.denoised(state, code, torch.full((1, 1), level).expand(len(code), 1))
            code = clean + (code - clean) * (following / level)
        return rows_of(code, rows[:, row.ORIGIN], axes).numpy(), np.repeat(names, _PROPOSALS).tolist()

    def _blank(self) -> tuple[str, Array]:
        """A thing, and a row with only an origin and a heading: outwards, along a lean, or square to a side."""
        rng, room = self._rng, self._room
        name, lean = self._draws.leans[rng.integers(len(self._draws.leans))]
        pose, blank = room.state.poses[name], np.zeros(row.WIDTH)
        blank[row.ORIGIN], blank[row.SPEED] = pose.position + lean * (name == room.state.held), 1.0
        if self._draws.lets_go or name == room.state.held:
            way = outwards(room.scene, room.state, blank[row.ORIGIN])
            heading = math.atan2(way[1], way[0])
        elif lean[:2].any() and name in room.scene.movable and rng.random() < 0.8:
            heading = math.atan2(lean[1], lean[0])
        else:
            side = level_axis(pose)
            heading = math.atan2(side[1], side[0]) + QUARTER_TURN * rng.integers(4)
        heading += rng.normal(0, _VEER[int(rng.random() < 1 / 3)])
        blank[row.WAY.start : row.WAY.start + 2] = math.cos(heading), math.sin(heading)
        return name, blank

    def _varied(self, parents: Sequence[Stroke]) -> list[Stroke]:
        rng, count = self._rng, _VARIATIONS * self._loops * bool(parents)
        return [parents[k % len(parents)].varied(rng, SCALES[rng.integers(2)]) for k in range(count)]

    def _add(self, pool: _Pool, strokes: Sequence[Stroke]) -> None:
        if strokes:
            rows = np.array([row.row_of(self._room, stroke) for stroke in strokes])
            pool.add(rows, strokes, self.worth(rows))


class _Pool:
    """The strokes of one sifting. A proposal stays a row, with the name of its anchor, until it is asked for."""

    def __init__(self, room: Room, lets_go: bool) -> None:
        self._room, self._lets_go = room, lets_go
        self._rows, self._worths, self._strokes = np.empty((0, row.WIDTH)), np.empty(0), list[Stroke | str]()

    def add(self, rows: Array, strokes: Sequence[Stroke | str], worths: Array) -> None:
        self._rows, self._worths = np.concatenate([self._rows, rows]), np.concatenate([self._worths, worths])
        self._strokes += strokes

    def best_first(self, tried: Sequence[Stroke] = ()) -> Iterator[Stroke]:
        """Each counts for less the more it is like those before it."""
        ends, worths = _ends(self._rows), np.where(np.isfinite(self._rows).all(axis=1), self._worths, -1)

        def discount(end: Array) -> Array:
            return np.nan_to_num(1 - _TOLD * np.exp(-np.linalg.norm(ends - end, axis=1) / _ALIKE), nan=1)

        for stroke in tried:
            worths = worths * discount(_ends(row.row_of(self._room, stroke)[None])[0])
        while worths[best := int(np.argmax(worths))] > 0:
            worths, found = worths * discount(ends[best]), self._strokes[best]
            worths[best] = -1
            if isinstance(found, str):
                found = row.stroke_of(self._room, self._rows[best], found, self._lets_go)
            yield found


def _ends(rows: Array) -> Array:
    """Where each starts and ends, and the way that the hand points, as lengths."""
    start = rows[:, row.ORIGIN] + rows[:, row.START]
    gone = rows[:, row.WAY].reshape(-1, row.LEGS, 6)[..., :3].sum(axis=1)
    return np.hstack([start, start + gone, _ALIKE * rows[:, row.ROTATION][:, 2::3]])
