"""The tool-use network of format 3: for each mode, a score and the keyframes."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor, nn

from hwm.keyframes.network import UNIT, SkillEmbedding, mlp
from hwm.keyframes.older.tool_use_frames import SLOTS

_NEAR = 0.06  # [m] from the anchor, beyond which points only outline the thing.


@dataclass(frozen=True)
class ToolUseConfig:
    """The widths of the layers of the network for tool use."""

    point_width: int = 48
    width: int = 160


class ToolUseNetwork(nn.Module):
    """Predicts the keyframes of a move that is made with what is held."""

    def __init__(self, config: ToolUseConfig, skills: Sequence[str]) -> None:
        super().__init__()
        self.config, self.kind, width = config, SkillEmbedding(skills, 8), config.width
        self.held, self.other = mlp(3, 16, config.point_width), mlp(3, 16, 16)
        self.own = mlp(config.point_width + 6 + 9 + 8, width, width)
        self.joint = nn.Linear(16 + 6, width)
        self.head = mlp(width, width, 1 + 8 * SLOTS)

    def modes(self, skill: Tensor, held: Tensor, hand: Tensor, modes: Tensor) -> Tensor:
        """A state for each of `modes`, (B, M), from the held thing as it is seen from that mode's anchor."""
        anchors = held.gather(1, (modes // 4)[..., None].expand(-1, -1, 3))
        angles = modes % 4 * (math.pi / 2)
        cosine, sine, zero = angles.cos(), angles.sin(), torch.zeros_like(angles)
        turns = torch.stack([cosine, -sine, zero, sine, cosine, zero, zero, zero, zero + 1], -1).unflatten(
            -1, (3, 3)
        )
        points = (held[:, None] - anchors[:, :, None]) @ turns
        grip = hand.unflatten(-1, (3, 3))[:, None].repeat(1, modes.shape[1], 1, 1)
        grip[:, :, 0] = (grip[:, :, 0] - anchors) / (2 * UNIT)
        near = (
            self.held(points / (points.norm(dim=-1, keepdim=True) / _NEAR).clamp(min=1) / (UNIT / 2))
            .max(2)
            .values
        )
        kind = self.kind(skill)[:, None].expand(-1, modes.shape[1], -1)
        return self.own(torch.cat([near, _extents(points), (grip @ turns).flatten(2), kind], -1))

    def forward(self, states: Tensor, other: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Logits, (B, M); offsets, (B, M, SLOTS, 6); and the flags' logits."""
        seen = self.joint(torch.cat([self.other(other / UNIT).max(1).values, _extents(other)], -1))
        raw = self.head(nn.functional.silu(states + seen[:, None]))
        slots = raw[..., 1:].unflatten(-1, (SLOTS, 8))
        return raw[..., 0], torch.cat([slots[..., :3] * UNIT, slots[..., 3:6]], -1), slots[..., 6:]


def _extents(points: Tensor) -> Tensor:
    return (torch.cat([points.amax(-2), points.amin(-2)], -1) / UNIT).clamp(-4, 4)
