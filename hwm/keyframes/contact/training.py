"""Training the contact network on trials: to find its way to grasps that worked, and to forecast every outcome."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hwm.keyframes.contact.network import ContactNetwork, Forecast, Scenes, rigid, steps_of
from hwm.keyframes.contact.trials import Trials
from hwm.keyframes.network import UNIT

_CORRECTED, _FORECAST = 64, 64  # In a batch.
_FIRM = 0.12  # [rad]: a grasp in which the body turned by less is one to aim for.
_SHIFT, _TURN = 0.016, (0.35, 0.35, 0.8)  # [m], [rad]: how far off a blind guess is.
_LEVER = 0.04  # [m], at which a turn counts as much as a shift.


class Scores(NamedTuple):
    """How good the forecasts of a set of trials are."""

    auroc: float | None
    """The chance that a trial that worked is ranked above one that did not."""
    calibration_error: float


class TrialExamples:
    """Trials as tensors, from which training draws its batches."""

    def __init__(self, trials: Trials, skills: Sequence[str], device: torch.device) -> None:
        numbered = trials._replace(skill=np.array([skills.index(name) for name in trials.skill]))
        self._rows = Trials(*(torch.from_numpy(array).to(device) for array in numbered))  # type: ignore[arg-type]
        turns = np.linalg.norm(np.nan_to_num(trials.slip[:, 3:], nan=9), axis=1)
        taken = (trials.way[:, 7] == 0) & (trials.skill == "grasp")
        self._good = torch.from_numpy(np.flatnonzero(trials.works & taken & (turns < _FIRM)))
        # Trials cost far more than checks, and so are drawn more often than their share.
        self._weights = torch.from_numpy(np.where(trials.free, 1.0, 0.5))
        self.count = int(trials.free.sum())

    def loss(self, network: ContactNetwork, generator: torch.Generator) -> Tensor:
        rows = torch.multinomial(self._weights, _FORECAST, True, generator=generator)
        loss = _forecast_loss(network, *self._batch(rows, generator))
        if len(self._good):
            rows = self._good[torch.randint(len(self._good), (_CORRECTED,), generator=generator)]
            loss = loss + _correction_loss(network, *self._batch(rows, generator), generator)
        return loss

    @torch.no_grad()
    def scores(self, network: ContactNetwork) -> Scores:
        rows = torch.from_numpy(np.flatnonzero(self._rows.free.cpu()))[:3000]  # type: ignore[attr-defined]
        chances, works = [], []
        for part in rows.split(256):
            scenes, batch = self._batch(part, None)
            chances.append(_forecast(network, scenes, batch).works.sigmoid().cpu().numpy())
            works.append(batch["works"].cpu().numpy())
        return scores_of(np.concatenate(chances), np.concatenate(works))

    def _batch(self, rows: Tensor, generator: torch.Generator | None) -> tuple[Scenes, dict[str, Tensor]]:
        """With a generator, the hand is turned round in half of them, and the points are shaken."""
        columns: dict[str, Tensor] = self._rows._asdict()  # type: ignore[assignment]
        batch = {name: columns[name][rows.to(columns[name].device)] for name in Trials._fields[3:]}
        own, around, measures = (columns[name][batch["situation"]].float() for name in Trials._fields[:3])
        if generator is not None:
            signs = torch.ones(len(rows), 3)
            signs[:, :2] = 1 - 2 * torch.randint(2, (len(rows), 1), generator=generator)
            signs = signs.to(own)
            batch["hand"][:, :3, :3] *= signs[:, None]
            batch["way"][:, :6] *= signs.repeat(1, 2)
            batch["slip"] *= signs.repeat(1, 2)
            own = own[
                :,
                torch.cat(
                    [
                        _shuffled(0, 48, generator),
                        _shuffled(48, 160, generator),
                        torch.arange(160, own.shape[1]),
                    ]
                ),
            ]
            own[..., :3] += 0.0004 * torch.randn(1, own.shape[1], 3, generator=generator).to(own)
        return Scenes(own, around, measures), batch


def _shuffled(start: int, stop: int, generator: torch.Generator) -> Tensor:
    return start + torch.randperm(stop - start, generator=generator)


def _forecast(network: ContactNetwork, scenes: Scenes, batch: dict[str, Tensor]) -> Forecast:
    return network.forecast(
        network.encode(scenes, batch["hand"], batch["body"]), batch["skill"], batch["way"]
    )


def _forecast_loss(network: ContactNetwork, scenes: Scenes, batch: dict[str, Tensor]) -> Tensor:
    forecast, free, slip = _forecast(network, scenes, batch), batch["free"], batch["slip"]
    entropy = functional.binary_cross_entropy_with_logits
    known = slip[:, 0].isfinite() & (
        batch["way"][:, 7] == 0
    )  # How a thing settles, the scratch world tells better.
    works = entropy(forecast.works, batch["works"].float(), reduction="none") * free
    misses = _length(forecast.slip - slip.nan_to_num()).clamp(max=3) * known
    return entropy(forecast.free, free.float()) / 2 + 1.5 * works.mean() + 1.5 * misses.mean()


def _correction_loss(
    network: ContactNetwork, scenes: Scenes, batch: dict[str, Tensor], generator: torch.Generator
) -> Tensor:
    """Each hand is moved off a grasp that worked, and is to find its way back."""
    hand = batch["hand"]
    roughness = (0.04 + torch.rand(len(hand), generator=generator) ** 1.6).to(hand)
    scale = hand.new_tensor([_SHIFT] * 3 + list(_TURN)) * roughness[:, None]
    offset = rigid((torch.randn(len(hand), 6, generator=generator).to(hand) * scale).clamp(-1.5, 1.5))
    correction = network.correct(network.encode(scenes, hand @ offset, batch["body"]), roughness)
    misses = _length(correction.step - steps_of(offset.inverse())) / (0.25 + roughness)
    lengths = 2 * (correction.width - batch["width"]).abs() + 0.2 * (
        correction.way - batch["way"][:, :6]
    ).abs().sum(1)
    return (misses + lengths / UNIT).mean()


def _length(steps: Tensor) -> Tensor:
    """Summed by axis, so that what can be told of one is learned although another is anyone's guess."""
    return (steps[:, :3].abs().sum(1) / _LEVER + steps[:, 3:].abs().sum(1)) / 1.5


def scores_of(chances: np.ndarray, works: np.ndarray) -> Scores:
    """The calibration error is over ten bins."""
    good, bad = chances[works], np.sort(chances[~works])
    ranks = (np.searchsorted(bad, good, "left") + np.searchsorted(bad, good, "right")) / 2
    bins = np.minimum((chances * 10).astype(int), 9)
    error = np.abs(np.bincount(bins, chances - works)).sum() / len(chances)
    return Scores(float(ranks.mean() / len(bad)) if len(good) and len(bad) else None, float(error))
