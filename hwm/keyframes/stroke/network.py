"""The stroke network: a looped block over a stroke and the bodies about it, a forecast, and a proposer."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from hwm.keyframes.network import LoopedBlock, PointEncoder, even_schedule, mlp
from hwm.keyframes.stroke.framing import CODE, OF_A_TOKEN, OF_THE_WHOLE, UNIT, Framed
from hwm.keyframes.stroke.meetings import MET
from hwm.keyframes.stroke.rows import FRAMES
from hwm.keyframes.stroke.situation import IS_THING

DEEPEST = 4
"""The loops of the full schedule."""
KEYFRAMES = 2
"""At which poses are forecast: the end of the stroke, and when all is at rest."""
NOISE = (0.04, 10.0)
"""The least and the most that the proposer learns to take off a stroke's code."""
SCALE = (2 * UNIT,) * 3 + (0.6,) * 3
"""Of a body's shift and turn, in [m] and [rad], that count as 1."""
_LAYERS = 3  # Of the proposer.


@dataclass(frozen=True)
class StrokeConfig:
    """The widths of the stroke network's layers."""

    width: int = 64
    heads: int = 4
    point_width: int = 16
    proposer_width: int = 192
    frames: int = KEYFRAMES
    """At which it forecasts poses. With more than the keyframes it is the dense baseline."""


class Forecast(NamedTuple):
    """What the network expects of B strokes."""

    free: Tensor  # (B,), the logit of having room and being in reach
    sound: Tensor  # (B,), that of doing no harm and keeping the guardrails
    done: Tensor  # (B,), that of meeting the objective
    gentle: Tensor  # (B,)
    gain: Tensor  # (B,), the share of the objective's cost that it takes off
    motions: Tensor  # (B, T, frames, 6): each body's shift and rotation vector, along the stroke's axes
    state: Tensor  # (B, 2 * width): the stroke's own token, and the mean of the things'


class StrokeNetwork(nn.Module):
    """Forecasts what strokes do, and proposes strokes by taking the noise off random ones."""

    def __init__(self, config: StrokeConfig) -> None:
        super().__init__()
        self.config, width, wide = config, config.width, config.proposer_width
        if config.frames not in (KEYFRAMES, FRAMES):
            raise ValueError(f"a stroke network has {KEYFRAMES} or {FRAMES} frames")
        self.points = PointEncoder(4, config.point_width)
        self.token = nn.Linear(OF_A_TOKEN + config.point_width + MET, width)
        self.stroke = mlp(CODE + OF_THE_WHOLE + 1, 2 * width, 2 * width)
        self.mixing = nn.Linear(width, width)
        self.block = LoopedBlock(width, config.heads)
        self.motion = nn.Linear(width, 6 if self.is_dense else 6 * KEYFRAMES)
        self.stepping = mlp(13, width, width) if self.is_dense else None
        self.gain, self.chances = mlp(width + 6, width // 2, 1), mlp(2 * width, width, 4)
        self.context, self.noisy = nn.Linear(2 * width, wide), nn.Linear(CODE + 8, wide)
        self.layers = nn.ModuleList(mlp(wide, wide, wide) for _ in range(_LAYERS))
        self.clean = nn.Linear(wide, CODE)

    @property
    def is_dense(self) -> bool:
        return self.config.frames > KEYFRAMES

    def encode(self, framed: Framed, is_blank: Tensor) -> Tensor:
        """The stroke's token, and then the bodies', (B, 1 + T, width)."""
        blank = is_blank[:, None].to(framed.code)
        own, shared = self.stroke(torch.cat([framed.code * (1 - blank), framed.whole, blank], -1)).chunk(
            2, -1
        )
        bodies = (
            self.token(torch.cat([framed.tokens, self.points(framed.seen), framed.met], -1)) + shared[:, None]
        )
        return torch.cat([own[:, None], bodies + self.mixing(nn.functional.silu(bodies))], 1)

    def forecast(self, framed: Framed, tokens: Tensor, schedule: Sequence[float]) -> Forecast:
        """The dense baseline has no use for the schedule: it loops once for each frame."""
        present = nn.functional.pad(framed.present, (1, 0), value=True)
        if self.is_dense:
            tokens, motions = self._frame_by_frame(framed, tokens, present)
        else:
            tokens = self.block(tokens, present, schedule)
            motions = self.motion(tokens[:, 1:]).unflatten(-1, (KEYFRAMES, 6))
        things = framed.traits[..., IS_THING, None]
        shares = things / things.sum(1, keepdim=True)
        gain = (self.gain(torch.cat([tokens[:, 1:], motions[:, :, -1]], -1)) * shares).sum((1, 2))
        state = torch.cat([tokens[:, 0], (tokens[:, 1:] * shares).sum(1)], -1)
        free, sound, done, gentle = self.chances(state).unbind(-1)
        return Forecast(free, sound, done, gentle, gain, motions * motions.new_tensor(SCALE), state)

    def _frame_by_frame(self, framed: Framed, tokens: Tensor, present: Tensor) -> tuple[Tensor, Tensor]:
        """Each frame follows from the one before, and from where the hand has got to by then."""
        assert self.stepping is not None
        lengths = framed.legs.norm(dim=-1) + 1e-6
        shares = torch.arange(1, FRAMES + 1, device=tokens.device).clamp(max=FRAMES - 1) / (FRAMES - 1)
        gone = shares[:, None] * lengths.sum(1)[:, None, None] - (lengths.cumsum(1) - lengths)[:, None]
        hands = framed.start[:, None] + (gone / lengths[:, None]).clamp(0, 1) @ framed.legs
        steps = hands.diff(dim=1, prepend=framed.start[:, None])
        motions = [tokens.new_zeros(*framed.centres.shape[:2], 6)]
        for frame in range(FRAMES):
            offsets = hands[:, frame, None] - framed.centres - motions[-1][..., :3] * SCALE[0]
            told = [(offsets / UNIT).asinh(), (steps[:, frame, None] / UNIT).expand_as(offsets), motions[-1]]
            time = torch.full_like(offsets[..., :1], frame / FRAMES)
            tokens = tokens + nn.functional.pad(self.stepping(torch.cat([*told, time], -1)), (0, 0, 1, 0))
            tokens = self.block(tokens, present, even_schedule(DEEPEST)[:1])
            motions.append(motions[-1] + self.motion(tokens[:, 1:]) / math.sqrt(FRAMES))
        return tokens, torch.stack(motions[1:], 2)

    def denoised(self, state: Tensor, code: Tensor, noise: Tensor) -> Tensor:
        """The likeliest good stroke that `code` is a noisy copy of. `state` is of a blank stroke's forecast."""
        phases = noise.log() * noise.new_tensor([0.25, 0.5, 1, 2])
        context = self.context(state)
        hidden = context + self.noisy(
            torch.cat([code / (1 + noise**2).sqrt(), phases.sin(), phases.cos()], -1)
        )
        for layer in self.layers:
            hidden = hidden + layer(nn.functional.rms_norm(hidden, hidden.shape[-1:]) + context)
        return self.clean(hidden)


def schedule_of(loops: int) -> list[float]:
    """Steps that are as even as those can be that it was trained on."""
    return (np.diff(np.linspace(0, DEEPEST, min(loops, DEEPEST) + 1).round()) / DEEPEST).tolist()
