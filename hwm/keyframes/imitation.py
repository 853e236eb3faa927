"""Training the keyframe network on demonstrations, with LoopFormer's shortcut consistency."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hwm.errors import InputError
from hwm.keyframes.labels import Demonstration
from hwm.keyframes.network import FULL_LOOPS, Encoding, Inputs, even_schedule, inputs_of, random_schedule
from hwm.keyframes.network_input import OTHER, POINTS
from hwm.keyframes.objectives import Network, Objective, Thought

BATCH = 64
_SHORTCUT = 0.1  # The weight of the short schedule's loss, and of its consistency with the full one.


class Examples:
    """Demonstrations as tensors, from which training draws its batches."""

    def __init__(
        self,
        demonstrations: Sequence[Demonstration],
        objective: Objective,
        skills: Sequence[str],
        device: torch.device,
    ) -> None:
        self._objective = objective
        pairs = [
            (each.network_input, labels) for each in demonstrations if (labels := objective.labels(each))
        ]
        if not pairs:
            raise InputError("No demonstration opens or closes the gripper, so there is nothing to learn.")
        self.inputs = Inputs(
            *(tensor.to(device) for tensor in inputs_of([each for each, _ in pairs], skills))
        )
        columns = [
            torch.tensor(np.array([getattr(labels, key) for _, labels in pairs]))
            for key in objective.targets._fields
        ]
        self.targets: Any = objective.targets(
            *(c.to(device, torch.float32 if c.is_floating_point() else None) for c in columns)
        )
        # Rare motions are drawn more often than their share, though less often than common ones.
        groups = (self.inputs.skill * 100 + self.targets.mode).cpu()
        self._weights = torch.bincount(groups)[groups].float() ** -0.35

    def __len__(self) -> int:
        return len(self._weights)

    def loss(self, network: Network, generator: torch.Generator) -> Tensor:
        return _loss(network, self._objective, *self.batch(generator), generator)

    @torch.no_grad()
    def misses(self, network: Network) -> tuple[float, float]:
        """The median and the 95th percentile, in [mm]."""
        inputs, targets = self.rows(slice(1000))
        thought, _ = _think(
            network, network.encode(inputs), inputs.present, targets.mode, even_schedule(FULL_LOOPS)
        )
        misses = 1000 * self._objective.misses(network, thought, targets)
        return float(misses.quantile(0.5)), float(misses.quantile(0.95))

    def batch(self, generator: torch.Generator) -> tuple[Inputs, Any]:
        rows = torch.multinomial(self._weights, BATCH, True, generator=generator).to(self.targets.mode.device)
        inputs, targets = self.rows(rows)
        return _augmented(inputs, generator), targets

    def rows(self, rows: Tensor | slice) -> tuple[Inputs, Any]:
        return Inputs(*(t[rows] for t in self.inputs)), type(self.targets)(*(t[rows] for t in self.targets))


def _augmented(inputs: Inputs, generator: torch.Generator) -> Inputs:
    """Frames already make a rigid motion of the scene no change at all; this varies the rest."""

    def draw(*shape: int) -> Tensor:
        return torch.rand(shape, generator=generator).to(inputs.points.device)

    count, tokens = inputs.present.shape
    seen = inputs.points.abs().amax((2, 3), keepdim=True) > 0
    kept = (torch.arange(POINTS).to(seen.device) % (POINTS * (0.55 + 0.6 * draw(count, tokens, 1)))).long()
    points = inputs.points.gather(2, kept[..., None].expand(-1, -1, -1, 6))
    xyz = points[..., :3] + 0.0012 * draw(count, 1, 1, 1) * (draw(count, tokens, POINTS, 3) - 0.5)
    colors = points[..., 3:] * 0.5 + 0.5 * draw(count, tokens, 1, 3)
    present = inputs.present & ((torch.arange(tokens).to(seen.device) < OTHER) | (draw(count, tokens) < 0.85))
    places = inputs.places + 0.3 * (draw(*inputs.places.shape) - 0.5)
    return inputs._replace(points=torch.cat([xyz, colors], dim=-1) * seen, present=present, places=places)


def _think(
    network: Network, encoding: Encoding, present: Tensor, mode: Tensor, schedule: Sequence[float]
) -> tuple[Thought, Tensor]:
    """With the modes' logits."""
    tokens, states, logits = network.think(encoding, present, schedule)
    rows = torch.arange(len(mode), device=mode.device)
    return Thought(tokens, present, states[rows, mode], encoding.extents[rows, mode]), logits


def _loss(
    network: Network, objective: Objective, inputs: Inputs, targets: Any, generator: torch.Generator
) -> Tensor:
    encoding, losses, tokens = network.encode(inputs), [], []
    for schedule in (even_schedule(FULL_LOOPS), random_schedule(FULL_LOOPS, generator)):
        thought, logits = _think(network, encoding, inputs.present, targets.mode, schedule)
        choice = functional.cross_entropy(logits, targets.mode)
        losses.append(objective.loss(network, thought, targets, generator) + 0.3 * choice)
        tokens.append(thought.tokens[inputs.present])
    return losses[0] + _SHORTCUT * (losses[1] + functional.mse_loss(tokens[1], tokens[0].detach()))
