"""Training the stroke network on searches: to forecast every stroke, and to propose those that did best."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hwm.geometry.pose import Array
from hwm.keyframes.contact.training import scores_of
from hwm.keyframes.network import even_schedule, random_schedule
from hwm.keyframes.stroke.framing import Framed, Situations, axes_of, framed, handedness, situations_of
from hwm.keyframes.stroke.lessons import DONE, GAIN, GENTLE, OUTCOMES, SOUND, Lesson
from hwm.keyframes.stroke.network import DEEPEST, NOISE, SCALE, Forecast, StrokeNetwork
from hwm.keyframes.stroke.rows import FRAMES
from hwm.keyframes.stroke.situation import IS_HELD, IS_LOOSE, IS_THING

_FORECAST, _PROPOSED = 64, 40  # Strokes in a batch.
_NOISES = 3  # Noisy copies of each that is to be proposed.
# Situations between two of these numbers of tokens are batched together, and filled up to one size.
_TOKENS = (0, 4, 8, 14, 28, math.inf)
_ROOMY = 12  # Tokens, beyond which a batch has fewer strokes. Each body is an example of its own.
_NEARLY = 0.8  # Of the best gain of its search, that makes a stroke one to propose.
_LEAST_GAIN = 0.2  # Of the cost, likewise.
_SHORTCUT = 0.3  # The weight of the shorter schedule, whose state is also to agree with the full one's.
_SHAKE = 0.0005  # [m] by which a stroke's start is moved, which is about the error of a look.


class Scores(NamedTuple):
    """How good the forecasts of a set of searches are."""

    auroc: float | None
    """The chance that a stroke that met its objective is ranked above one that did not."""
    pose_mm: float | None
    """The median error of where the things that moved come to rest."""


class _Strokes(NamedTuple):
    """One row for each stroke, whether it was rolled out or refused."""

    situation: Tensor
    drawn: Tensor
    made: Tensor
    free: Tensor
    outcomes: Tensor
    motions: Tensor


class _Batch(NamedTuple):
    """Some strokes, with the network's input and its targets."""

    strokes: _Strokes
    framed: Framed
    motions: Tensor
    """Along the strokes' axes."""


class SearchExamples:
    """Searches as tensors, from which training draws its batches."""

    def __init__(self, lessons: Sequence[Lesson], device: torch.device) -> None:
        self.count = sum(len(lesson.made) for lesson in lessons)
        groups = [
            [each for each in lessons if fewest < len(each.situation.traits) <= most]
            for fewest, most in pairwise(_TOKENS)
        ]
        self._groups = [_Group(group, device) for group in groups if group]
        self._shares = torch.tensor([float(len(group)) for group in groups if group])

    def loss(self, network: StrokeNetwork, generator: torch.Generator) -> Tensor:
        """A batch is of one group, since many small ones take far longer."""
        group = self._groups[int(torch.multinomial(self._shares, 1, generator=generator))]
        return group.loss(network, generator)

    @torch.no_grad()
    def scores(self, network: StrokeNetwork) -> Scores:
        parts = [part for group in self._groups for part in group.forecasts(network)]
        if not parts:
            return Scores(None, None)
        chances, done, misses = (torch.cat(column).cpu().numpy() for column in zip(*parts, strict=True))
        return Scores(
            scores_of(chances, done).auroc, 1000 * float(np.median(misses)) if len(misses) else None
        )


class _Group:
    """Searches with about as many tokens."""

    def __init__(self, lessons: Sequence[Lesson], device: torch.device) -> None:
        situations = situations_of([each.situation for each in lessons])
        self._situations = Situations(*(each.to(device) for each in situations))
        bodies = max(each.motions.shape[1] for each in lessons)
        columns = zip(*(_rows(number, each, bodies) for number, each in enumerate(lessons)), strict=True)
        self._strokes = _Strokes(*(torch.from_numpy(np.concatenate(each)).to(device) for each in columns))
        # A long search tries much the same again and again, so each of its strokes counts for less.
        weights = [np.repeat([1, 1 / 2], [len(each.made), len(each.refused)]) for each in lessons]
        self._weights = torch.from_numpy(np.concatenate([each / math.sqrt(len(each)) for each in weights]))
        self._merits = torch.from_numpy(np.concatenate([_merits(each) for each in lessons]))

    def loss(self, network: StrokeNetwork, generator: torch.Generator) -> Tensor:
        share = min(1.0, _ROOMY / self._situations.present.shape[1])
        count, short = round(share * _FORECAST), random_schedule(DEEPEST, generator)
        chosen = [torch.multinomial(self._weights, count, True, generator=generator)]
        if self._merits.any():
            chosen.append(
                torch.multinomial(self._merits, round(share * _PROPOSED), True, generator=generator)
            )
        is_blank = (torch.arange(sum(map(len, chosen))) >= count).to(self._strokes.free.device)
        batch = self._batch(torch.cat(chosen), is_blank, generator)
        tokens, losses, states = network.encode(batch.framed, is_blank), [], []
        for schedule in [even_schedule(DEEPEST), short][: 1 if network.is_dense else 2]:
            forecast = network.forecast(batch.framed, tokens, schedule)
            proposing = _proposal_loss(network, forecast.state[count:], batch.framed.code[count:], generator)
            losses.append(_forecast_loss(forecast, batch, ~is_blank) + proposing)
            states.append(forecast.state)
        if network.is_dense:
            return losses[0]
        return losses[0] + _SHORTCUT * (losses[1] + functional.mse_loss(states[1], states[0].detach()))

    def forecasts(self, network: StrokeNetwork) -> list[tuple[Tensor, Tensor, Tensor]]:
        """In batches: the chances of meeting the objective, whether it was met, and the errors of the places."""
        parts = []
        for chosen in self._strokes.free.nonzero()[:3000, 0].split(256) if self._strokes.free.any() else ():
            is_blank = torch.zeros_like(chosen, dtype=torch.bool)
            batch = self._batch(chosen, is_blank, None)
            forecast = network.forecast(
                batch.framed, network.encode(batch.framed, is_blank), even_schedule(DEEPEST)
            )
            shifts, bodies = batch.motions[:, :, -1, :3], batch.motions.shape[1]
            has_moved = (shifts.norm(dim=-1) > 0.01) & (batch.framed.traits[:, :bodies, IS_THING] > 0)
            misses = (forecast.motions[:, :bodies, -1, :3] - shifts).norm(dim=-1)[has_moved]
            parts.append((forecast.done.sigmoid(), batch.strokes.outcomes[:, DONE] > 0, misses))
        return parts

    def _batch(self, chosen: Tensor, is_blank: Tensor, generator: torch.Generator | None) -> _Batch:
        """With a generator, half are mirrored, and half are shown as they were first thought of."""
        strokes = _Strokes(*(column[chosen.to(column.device)] for column in self._strokes))
        situations = Situations(*(column[strokes.situation] for column in self._situations))
        tokens = int(situations.present.sum(1).max())
        trimmed = {name: getattr(situations, name)[:, :tokens] for name in Situations._fields[:-2]}
        situations = situations._replace(**trimmed)
        rows, mirrored = strokes.made, None
        if generator is not None:
            mirrored, is_rough = (torch.rand(2, len(rows), generator=generator) < 1 / 2).to(rows.device)
            rows = torch.where((is_rough & ~is_blank)[:, None], strokes.drawn, rows)
            rows[:, :2] += _SHAKE * torch.randn(len(rows), 2, generator=generator).to(rows)
        axes, motions = axes_of(rows, situations.base, mirrored), strokes.motions[:, :tokens].float()
        shifts, turns = ((each.flatten(1, 2) @ axes).view_as(each) for each in motions.split(3, -1))
        motions = torch.cat([shifts, turns * handedness(axes)[..., None]], -1)
        return _Batch(strokes, framed(situations, rows, axes, is_blank), motions)


def _rows(number: int, lesson: Lesson, bodies: int) -> tuple[Array, ...]:
    tried, count = len(lesson.made), len(lesson.made) + len(lesson.refused)
    outcomes, motions = (
        np.zeros((count, OUTCOMES), np.float32),
        np.zeros((count, bodies, FRAMES, 6), np.float16),
    )
    outcomes[:tried], motions[:tried, : lesson.motions.shape[1]] = lesson.outcomes, lesson.motions
    outcomes[:, GAIN] = np.clip(outcomes[:, GAIN] / lesson.situation.measures[0], -0.3, 1)
    strokes = (np.concatenate([each, lesson.refused]) for each in (lesson.drawn, lesson.made))
    return np.full(count, number), *strokes, np.arange(count) < tried, outcomes, motions


def _merits(lesson: Lesson) -> Array:
    """How often each stroke is shown as one to propose. Every search that found anything counts about the same."""
    sound, done, gentle, gain = lesson.outcomes.T.astype(float)
    gain = gain / lesson.situation.measures[0] * sound
    is_good = done if done.any() else gain >= max(_LEAST_GAIN, _NEARLY * gain.max(initial=0))
    merits = is_good * (1 + gentle)
    worth = 1.0 if done.any() else gain.max(initial=0) / 2
    return np.pad(worth * merits / max(merits.sum(), 1), (0, len(lesson.refused)))


def _forecast_loss(forecast: Forecast, batch: _Batch, is_told: Tensor) -> Tensor:
    entropy = functional.binary_cross_entropy_with_logits
    outcomes, bodies = batch.strokes.outcomes, batch.motions.shape[1]
    logits = torch.stack([forecast.sound, forecast.done, forecast.gentle], -1)
    chances = entropy(logits, outcomes[:, [SOUND, DONE, GENTLE]], reduction="none") @ logits.new_tensor(
        [0.5, 1, 0.3]
    )
    gain = 4 * (forecast.gain - outcomes[:, GAIN]).square()
    frames, traits = forecast.motions.shape[2], batch.framed.traits[:, :bodies]
    misses = (forecast.motions[:, :bodies] - batch.motions[:, :, -frames:]) / logits.new_tensor(SCALE)
    # A tool goes with the hand, and where bystanders stay is soon learned.
    weights = traits[..., IS_THING] + traits[..., IS_LOOSE] * (1 - traits[..., IS_HELD]) / 4
    # Where a thing ends that has rolled off the table is anyone's guess, so great errors count for less.
    lengths = (misses.abs().asinh().sum(-1).mean(-1) * weights).sum(1) / weights.sum(1).clamp(min=1)
    free = entropy(forecast.free, batch.strokes.free.float(), reduction="none")
    return ((free / 2 + (chances + gain + lengths / 2) * batch.strokes.free) * is_told).sum() / is_told.sum()


def _proposal_loss(network: StrokeNetwork, state: Tensor, code: Tensor, generator: torch.Generator) -> Tensor:
    if not len(code):
        return code.new_zeros(())
    state, code = state.repeat(_NOISES, 1), code.repeat(_NOISES, 1)
    noise = (NOISE[0] * (NOISE[1] / NOISE[0]) ** torch.rand(len(code), 1, generator=generator).sqrt()).to(
        code
    )
    noisy = code + noise * torch.randn(code.shape, generator=generator).to(code)
    misses = network.denoised(state, noisy, noise) - code
    return (misses.square().sum(-1) + 0.01).sqrt().mean()
