"""Training the tool_use network on the sampler's ways."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor
from torch.nn import functional

from hwm.geometry.pose import Array
from hwm.keyframes.network import UNIT
from hwm.keyframes.tool_use.frames import ANCHORS, Use
from hwm.keyframes.tool_use.network import ToolUseNetwork

_BATCH, _RIVALS = 24, 7  # Uses, and the other modes that each is told from.


class UseExamples:
    """Uses of a held thing as tensors, from which training draws its batches."""

    def __init__(self, skills: Array, uses: Use, known: Sequence[str], device: torch.device) -> None:
        numbers = np.array([known.index(name) for name in skills])
        self._skill, self.count = torch.from_numpy(numbers).to(device), len(numbers)
        self._columns = [torch.from_numpy(column).to(device) for column in uses]
        self._weights = 1 / torch.from_numpy(np.bincount(numbers)[numbers])

    def loss(self, network: ToolUseNetwork, generator: torch.Generator) -> Tensor:
        rows = torch.multinomial(self._weights, _BATCH, True, generator=generator).to(self._skill.device)
        held, hand, other, mode, offsets, flags = (column[rows] for column in self._columns)
        rivals = torch.randint(4 * ANCHORS, (_BATCH, _RIVALS), generator=generator).to(mode)
        rivals[:, :3] = rivals[:, :3] // 4 * 4 + mode[:, None] % 4  # The hardest are turned the same way.
        states = network.modes(self._skill[rows], held, hand, torch.cat([mode[:, None], rivals], 1))
        logits, predicted, guessed = network(states, other)
        misses = (predicted[:, 0] - offsets).abs()
        poses = (misses[..., :3].sum(-1) / UNIT + 2 * misses[..., 3:].sum(-1)) * flags[..., 0]
        choice = functional.cross_entropy(logits, torch.zeros_like(mode))
        return (
            poses.mean() * 2 + functional.binary_cross_entropy_with_logits(guessed[:, 0], flags) + choice / 2
        )
