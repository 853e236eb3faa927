"""The contact network. It sees everything from the hand, so a rigid motion of the scene changes nothing but "up".

One head says how to move the hand to a better grasp nearby, and is looped from a rough start. The other forecasts
what a contact will lead to.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import torch
from torch import Tensor, nn

from hwm.keyframes.contact.contact_input import MEASURES
from hwm.keyframes.network import UNIT, SkillEmbedding, mlp

_CLOSE, _WHOLE, _BESIDE = 80, 24, 24  # Points: about the fingers, all over the body, and of other bodies.
_FINGERS = (
    (0.0, 0.0, -0.014),
    (0.018, 0.048, 0.028),
)  # The middle and half extents of where they work, in [m].
_HAND = ((0.0, 0.0, -0.03), (0.01, 0.05, 0.035))
_FEATURES = 12


@dataclass(frozen=True)
class ContactConfig:
    """The widths of the contact network's layers."""

    point_width: int = 96
    width: int = 256


class Scenes(NamedTuple):
    """Situations as tensors: one for each hand, or one for all of them."""

    own: Tensor
    around: Tensor
    measures: Tensor


class Correction(NamedTuple):
    """How the network would change a rough grasp."""

    step: Tensor  # (B, 6): a shift and a rotation vector, in the hand's frame
    width: Tensor  # (B,): of what the fingers will close on
    way: Tensor  # (B, 6): the keyframes before and after, in the corrected hand's frame


class Forecast(NamedTuple):
    """What the network expects of a batch of contacts."""

    free: Tensor  # (B,), the logit of passing the check
    works: Tensor  # (B,), the logit of working if it does
    slip: Tensor  # (B, 6): how the body ends up shifted and turned about its origin, in the hand's frame


class ContactNetwork(nn.Module):
    """Corrects grasps and forecasts contacts, from the points about the hand."""

    def __init__(self, config: ContactConfig, skills: Sequence[str]) -> None:
        super().__init__()
        self.config, width = config, config.width
        self.close, self.whole, self.beside = (
            _points(7, 32, config.point_width),
            _points(6, 16, 32),
            _points(3, 16, 32),
        )
        self.trunk = mlp(config.point_width + 64 + 32 + _FEATURES + MEASURES + 4, width, width)
        self.corrector = mlp(width + 1, width, 13)
        self.kind = SkillEmbedding(skills, 8)
        self.forecaster = mlp(width + 16, width // 2, 8)

    def encode(self, scenes: Scenes, hands: Tensor, bodies: Tensor) -> Tensor:
        """`hands` and `bodies` are poses in the world, (B, 4, 4)."""
        count, rotation, position = len(hands), hands[:, :3, :3], hands[:, None, :3, 3]
        turn, shift = bodies[:, :3, :3].mT @ rotation, (bodies[:, None, :3, 3] - position) @ rotation
        with torch.no_grad():
            own = scenes.own.expand(count, -1, -1)
            points = own[..., :3] @ turn + shift
            chosen = _nearest(points, _FINGERS, _CLOSE)
            close, rest = _rows(points, chosen), _rows(own, chosen)
            normals = rest[..., 3:6] @ turn
            whole = torch.cat([points[:, :_WHOLE] / (2 * UNIT), own[:, :_WHOLE, 3:6] @ turn], -1)
            around = (scenes.around - position) @ rotation
            beside = _rows(around, _nearest(around, _HAND, _BESIDE))
            # Points that only fill up the list lie far off, and their direction must not tell the world's.
            beside = torch.where(beside.norm(dim=-1, keepdim=True) > 5, 3, (beside / UNIT).clamp(-3, 3))
            measures = scenes.measures.expand(count, -1)
            known, centre = measures[:, :1], (measures[:, None, 1:4] @ turn + shift)[:, 0] / UNIT
            numbers = [known, centre * known, measures[:, 4:5], measures[:, 5:] / UNIT, rotation[:, 2]]
            numbers += [torch.tanh(position[:, 0, 2:] / UNIT), _between(close, normals, measures)]
        outline = self.whole(whole)
        parts = [
            self.close(torch.cat([(close / (UNIT / 2)).clamp(-4, 4), normals, rest[..., 6:]], -1)).amax(1),
            outline.amax(1),
            outline.mean(1),
            self.beside(beside).amax(1),
        ]
        return nn.functional.silu(self.trunk(torch.cat(parts + numbers, -1)))

    def correct(self, state: Tensor, roughness: Tensor) -> Correction:
        """`roughness`, (B,), is how far off the hands may be: 1 for a blind guess, and near 0 for almost right."""
        raw, rough = self.corrector(torch.cat([state, 2 * roughness[:, None]], -1)), roughness[:, None]
        step = torch.cat([raw[:, :3] * UNIT / 2, raw[:, 3:6] / 2], -1) * (0.3 + rough)
        return Correction(step, (1 + raw[:, 6]) * UNIT, raw[:, 7:] * UNIT)

    def forecast(self, state: Tensor, skill: Tensor, way: Tensor) -> Forecast:
        lengths = (way[:, :7] / UNIT).clamp(-4, 4)
        raw = self.forecaster(torch.cat([state, self.kind(skill), lengths, way[:, 7:]], -1))
        return Forecast(raw[:, 0], raw[:, 1], torch.cat([raw[:, 2:5] * UNIT / 4, raw[:, 5:] / 4], -1))


def rigid(steps: Tensor) -> Tensor:
    """The matrices, (B, 4, 4), of shifts and rotation vectors."""
    angle = steps[:, 3:].norm(dim=-1)[:, None, None] + 1e-9
    cross = torch.linalg.cross(torch.eye(3).to(steps)[None], steps[:, None, 3:]) / angle
    matrices = torch.eye(4).to(steps).repeat(len(steps), 1, 1)
    matrices[:, :3, :3] += angle.sin() * cross + (1 - angle.cos()) * cross @ cross
    matrices[:, :3, 3] = steps[:, :3]
    return matrices


def steps_of(matrices: Tensor) -> Tensor:
    """The inverse of `rigid`, for turns of less than half a turn."""
    turn = matrices[:, :3, :3]
    axis = (turn - turn.mT)[:, [2, 0, 1], [1, 2, 0]] / 2
    sine, cosine = (
        axis.norm(dim=-1, keepdim=True),
        (turn.diagonal(dim1=1, dim2=2).sum(-1, keepdim=True) - 1) / 2,
    )
    return torch.cat([matrices[:, :3, 3], axis * sine.atan2(cosine) / (sine + 1e-9)], -1)


def _points(channels: int, hidden: int, width: int) -> nn.Sequential:
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(inplace=True), nn.Linear(hidden, width))


def _nearest(points: Tensor, box: tuple[tuple[float, ...], ...], count: int) -> Tensor:
    """Within the box the earlier points win, and those are spread out."""
    middle, half = points.new_tensor(box)
    outside = ((points - middle).abs_() - half).clamp_(min=0) @ points.new_ones(3)
    return (
        (outside + 1e-5 * torch.arange(points.shape[1]).to(points))
        .topk(count, largest=False, sorted=False)
        .indices
    )


def _rows(values: Tensor, chosen: Tensor) -> Tensor:
    return values.gather(1, chosen[..., None].expand(-1, -1, values.shape[-1]))


def _between(points: Tensor, normals: Tensor, measures: Tensor) -> Tensor:
    """For each pad, where it would first touch and how that faces it. Pooled points blur such exact lengths."""
    x, y, z = points.unbind(-1)
    pad, tip = measures[:, 6:7], measures[:, 7:8]
    within = (x.abs() < pad + 0.001) & (z < tip) & (z > tip - 0.03)
    features = []
    for side in (1, -1):
        weights = (
            torch.softmax(torch.where(within, side * y / 0.002, -1e3), 1)[:, None]
            * within.any(1)[:, None, None]
        )
        features += [(weights @ points)[:, 0] / (UNIT / 2), (weights @ normals)[:, 0]]
    return torch.cat(features, -1)
