"""The keyframe network: a point encoder, one looped transformer block, and a head for each mode.

The loop follows LoopFormer (arXiv 2602.11451): a schedule of steps that sum to 1 conditions the block,
so the same weights serve any number of loops.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from hwm.geometry.pose import Array
from hwm.keyframes.labels import SLOTS
from hwm.keyframes.network_input import HAND, OTHER, SUBJECT, TARGET, TOKENS, NetworkInput
from hwm.sampling.modes import MODES

FULL_LOOPS = 8
UNIT = 0.04  # [m]: the size of a usual thing, by which lengths go in and come out.
_KEY = 8  # The width of the attention that picks an anchor.


@dataclass(frozen=True)
class Config:
    """The widths of the keyframe network's layers."""

    width: int = 64
    heads: int = 4
    point_width: int = 64
    head_width: int = 192


class Inputs(NamedTuple):
    """A batch of network inputs, as tensors."""

    skill: Tensor  # (B,), indices into the network's `skills`
    holding: Tensor  # (B,)
    loose: Tensor  # (B,)
    opening: Tensor  # (B,)
    places: Tensor  # (B, TOKENS, 8)
    points: Tensor  # (B, TOKENS, POINTS, 6)
    present: Tensor  # (B, TOKENS)


class Encoding(NamedTuple):
    """What does not depend on the number of loops."""

    tokens: Tensor  # (B, TOKENS, width)
    views: Tensor  # (B, modes, point_width): the subject's shape, as the hand meets it in each mode
    extents: Tensor  # (B, modes, 4, 4): for x, y, z and the opening, the lengths that they may be made of


class Outputs(NamedTuple):
    """For each of M modes, each keyframe's anchor, its offset from that, and its flags."""

    anchors: Tensor  # (B, M, SLOTS, TOKENS), logits
    offsets: Tensor  # (B, M, SLOTS, 7)
    flags: Tensor  # (B, M, SLOTS, 3), logits


def inputs_of(network_inputs: Sequence[NetworkInput], skills: Sequence[str]) -> Inputs:
    frames = np.array([s.frames for s in network_inputs])
    relative = np.linalg.inv(frames[:, SUBJECT : SUBJECT + 1]) @ frames
    from_the_base = frames[..., :2, 3] - np.array([s.base for s in network_inputs])[:, None]
    # Squashed, so that a scene larger than any in training looks like a large one, and no stranger.
    places = np.concatenate(
        [
            np.tanh(relative[..., :3, 3] / 0.1),
            relative[..., :2, 0],
            frames[..., 2:3, 2],
            np.tanh(frames[..., 2:3, 3] / 0.08),
            np.tanh((np.linalg.norm(from_the_base, axis=-1, keepdims=True) - 0.5) / 0.15),
        ],
        axis=-1,
    )
    return Inputs(
        torch.tensor([skills.index(s.skill) for s in network_inputs]),
        torch.tensor([s.holding for s in network_inputs]),
        torch.tensor([s.loose for s in network_inputs]),
        torch.tensor([s.opening for s in network_inputs], dtype=torch.float32),
        torch.tensor(places, dtype=torch.float32),
        torch.tensor(np.array([s.points for s in network_inputs]), dtype=torch.float32),
        torch.tensor(np.array([s.present for s in network_inputs])),
    )


def tensor_of(array: Array) -> Tensor:
    return torch.from_numpy(np.asarray(array, np.float32))


def mlp(*widths: int) -> nn.Sequential:
    layers = [
        layer for a, b in zip(widths, widths[1:], strict=False) for layer in (nn.Linear(a, b), nn.SiLU())
    ]
    return nn.Sequential(*layers[:-1])


class SkillEmbedding(nn.Embedding):
    """A learned vector for each skill, found by the skill's name."""

    def __init__(self, names: Sequence[str], width: int) -> None:
        super().__init__(len(names), width)
        self.names = tuple(names)

    def add(self, names: Iterable[str]) -> None:
        """Make room for the skills among `names` that it has not learned. Each starts as the mean of the others."""
        new, rows = [name for name in dict.fromkeys(names) if name not in self.names], self.weight.data
        self.weight = nn.Parameter(torch.cat([rows, rows.mean(0).expand(len(new), -1)]))
        self.names, self.num_embeddings = (*self.names, *new), len(self.weight)

    def numbers(self, names: Iterable[str]) -> Tensor:
        return torch.tensor([self.names.index(name) for name in names])


class PointEncoder(nn.Module):
    """One vector for a set of points, whatever their order."""

    def __init__(self, channels: int, width: int) -> None:
        super().__init__()
        self.first, self.second = nn.Linear(channels, width // 2), nn.Linear(width // 2, width)

    def forward(self, points: Tensor) -> Tensor:
        return self.second(self.first(points).relu()).max(dim=-2).values


class LoopedBlock(nn.Module):
    """The transformer block that is applied again and again, told each time how far it has got."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.attend, self.merge = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.mlp, self.condition = mlp(width, 2 * width, width), mlp(16, width, 4 * width)

    def forward(self, tokens: Tensor, present: Tensor, schedule: Sequence[float]) -> Tensor:
        steps = tokens.new_tensor(schedule)
        phases = torch.stack([steps.cumsum(0) - steps, steps], dim=1)[..., None] * tokens.new_tensor(
            [1, 2, 4, 8]
        )
        conditions = self.condition(torch.cat([phases.sin(), phases.cos()], dim=-1).flatten(1))
        shape, mask = tokens.shape[-1:], present[:, None, None]
        for step, condition in zip(schedule, conditions, strict=True):
            gate, scale, mlp_gate, mlp_scale = (1 + condition).chunk(4)
            mixed = self.attend(functional.rms_norm(tokens, shape) * scale).unflatten(-1, (3, self.heads, -1))
            query, key, value = mixed.permute(2, 0, 3, 1, 4)
            heard = functional.scaled_dot_product_attention(query, key, value, mask)
            tokens = tokens + step * gate * self.merge(heard.transpose(1, 2).flatten(2))
            tokens = tokens + step * mlp_gate * self.mlp(functional.rms_norm(tokens, shape) * mlp_scale)
        return functional.rms_norm(tokens, shape)


class Backbone(nn.Module):
    """From its input to a state for each mode, and the modes' scores."""

    turns: Tensor
    mode_turns: Tensor
    roles: Tensor

    def __init__(self, config: Config, skills: Sequence[str]) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.points, self.views = PointEncoder(6, config.point_width), PointEncoder(3, config.point_width)
        self.token = nn.Linear(config.point_width + 8, width)
        self.role, self.kind = nn.Embedding(OTHER + 1, width), SkillEmbedding(skills, width)
        self.block = LoopedBlock(width, config.heads)
        self.context, self.view = (
            nn.Linear(3 * width, config.head_width),
            nn.Linear(config.point_width + 16, config.head_width),
        )
        self.mode = nn.Parameter(0.1 * torch.randn(len(MODES), config.head_width))
        self.score = mlp(config.head_width, width, 1)
        yaws, which = np.unique([round(mode.rotation.yaw, 6) for mode in MODES], return_inverse=True)
        turns = [[[math.cos(a), -math.sin(a), 0], [math.sin(a), math.cos(a), 0], [0, 0, 1]] for a in yaws]
        self.register_buffer("turns", torch.tensor(turns, dtype=torch.float32), persistent=False)
        self.register_buffer("mode_turns", torch.tensor(which), persistent=False)
        self.register_buffer("roles", torch.arange(TOKENS).clamp(max=OTHER), persistent=False)

    @property
    def skills(self) -> tuple[str, ...]:
        return self.kind.names

    def encode(self, inputs: Inputs) -> Encoding:
        xyz = inputs.points[..., :3] / UNIT
        # The points come spread out, so the first third outline a body well enough for context.
        outline = torch.cat([xyz.clamp(-4, 4), inputs.points[..., 3:] - 0.5], dim=-1)[:, :, :24]
        tokens = self.token(torch.cat([self.points(outline), inputs.places], dim=-1))
        tokens = tokens + self.role(self.roles) + self.kind(inputs.skill)[:, None]
        # Handles and buttons are alike on every fixture, however large it is.
        loose = inputs.loose[:, None, None, None]
        turned = xyz[:, SUBJECT, None] @ self.turns * loose
        stacking = (~inputs.present[:, OTHER - 1])[:, None, None]
        target = (xyz[:, TARGET] * stacking)[:, None] @ self.turns
        lengths = torch.stack([turned.amax(2), turned.amin(2), target.amax(2), target.amin(2)], dim=-1)
        opening = (inputs.opening / UNIT)[:, None].expand(-1, len(self.turns))
        across = torch.stack(
            [lengths[..., 1, 0], lengths[..., 1, 1], opening * inputs.holding[:, None], 0 * opening], -1
        )
        extents = torch.cat([lengths, across[:, :, None]], dim=2)
        return Encoding(tokens, self.views(turned)[:, self.mode_turns], extents[:, self.mode_turns])

    def think(
        self, encoding: Encoding, present: Tensor, schedule: Sequence[float]
    ) -> tuple[Tensor, Tensor, Tensor]:
        """The tokens after the loops, a state for each mode, and the modes' logits."""
        tokens = self.block(encoding.tokens, present, schedule)
        context = self.context(tokens[:, [HAND, SUBJECT, TARGET]].flatten(1))
        states = (
            context[:, None]
            + self.view(torch.cat([encoding.views, encoding.extents.flatten(2)], dim=-1))
            + self.mode
        )
        states = functional.silu(states)
        return tokens, states, self.score(states)[..., 0]


class KeyframeNetwork(Backbone):
    """Predicts a move's few keyframes, for each mode."""

    def __init__(self, config: Config, skills: Sequence[str]) -> None:
        super().__init__(config, skills)
        self.head = mlp(config.head_width, config.head_width, config.head_width, SLOTS * (7 + 16 + 3 + _KEY))
        self.key = nn.Linear(config.width, _KEY)

    def decode(self, tokens: Tensor, present: Tensor, states: Tensor, extents: Tensor) -> Outputs:
        """Keyframes for M modes, given their `states`, (B, M, head_width), and `extents`."""
        raw = self.head(states).unflatten(-1, (SLOTS, -1))
        offsets, shares, flags, queries = raw.split([7, 16, 3, _KEY], dim=-1)
        # A length is a constant plus learned shares of the points' extents: "half a block up" then holds
        # for blocks of any size.
        lengths = (shares.unflatten(-1, (4, 4)) * extents[:, :, None]).sum(-1)
        lengths = UNIT * (lengths + offsets[..., [0, 1, 2, 6]])
        offsets = torch.cat([lengths[..., :3], 0.1 * offsets[..., 3:6], lengths[..., 3:]], dim=-1)
        anchors = torch.einsum("bmsk,btk->bmst", queries, self.key(tokens))
        return Outputs(anchors.masked_fill(~present[:, None, None], -1e4), offsets, flags)


def even_schedule(loops: int) -> list[float]:
    return [1 / loops] * loops


def random_schedule(full: int, generator: torch.Generator) -> list[float]:
    """Fewer than `full` steps, each of some of the full schedule's."""
    loops = int(torch.randint(1, full, (), generator=generator))
    cuts = sorted((torch.randperm(full - 1, generator=generator)[: loops - 1] + 1).tolist())
    return (np.diff([0, *cuts, full]) / full).tolist()
