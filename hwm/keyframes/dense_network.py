"""The dense baseline's network: the keyframe network's backbone, with a head that predicts one control step."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional

from hwm.keyframes.network import UNIT, Backbone, Config, mlp
from hwm.keyframes.tracks import PHASES, TICKS

_STEP_WIDTH = 96
_SAMPLED = 8  # Steps of each phase in a batch; neighbouring ones say nearly the same.


class Phases(NamedTuple):
    """What stays the same from step to step. Each is (..., PHASES, n)."""

    log_ticks: Tensor
    flags: Tensor
    openings: Tensor
    pull: Tensor
    """A pose that each step may be drawn towards. No label names it: only the next step's error trains it."""
    context: Tensor


class DenseTargets(NamedTuple):
    """`Tracks`, for a batch."""

    mode: Tensor
    ticks: Tensor
    poses: Tensor
    flags: Tensor
    openings: Tensor


class DenseNetwork(Backbone):
    """Predicts a move one control step at a time."""

    def __init__(self, config: Config, skills: Sequence[str]) -> None:
        super().__init__(config, skills)
        self.head = mlp(config.head_width, config.head_width, config.head_width, PHASES * (7 + 16 + 3 + 1))
        self.context_of = nn.Linear(config.head_width, _STEP_WIDTH // 2)
        self.phase = nn.Parameter(0.1 * torch.randn(PHASES, _STEP_WIDTH // 2))
        self.stepper = mlp(_STEP_WIDTH // 2 + 20, _STEP_WIDTH, _STEP_WIDTH, 12)
        for parameter in self.stepper[-1].parameters():
            parameter.data *= 0.1

    def phases(self, states: Tensor, extents: Tensor) -> Phases:
        """For `states`, (B, head_width). Lengths are made of the points' extents, as keyframes' are."""
        offsets, shares, flags, ticks = self.head(states).unflatten(-1, (PHASES, -1)).split([7, 16, 3, 1], -1)
        lengths = UNIT * (
            (shares.unflatten(-1, (4, 4)) * extents[:, None]).sum(-1) + offsets[..., [0, 1, 2, 6]]
        )
        pull = torch.cat([lengths[..., :3], 0.1 * offsets[..., 3:6]], dim=-1)
        context = self.context_of(states)[:, None] + self.phase
        return Phases(ticks + 2.5, flags, lengths[..., 3:], pull, context)

    def step(self, context: Tensor, pull: Tensor, pose: Tensor, done: Tensor, left: Tensor) -> Tensor:
        """The pose one control step after `pose`, with `done` steps behind it and `left` ahead of the next."""
        away = pose - pull
        near = torch.cat([away[..., :3] / UNIT, away[..., 3:]], dim=-1)
        clock = [done / (done + left + 1), (-done / 3).exp(), (-done / 10).exp(), left / 30]
        clock += [(-left / scale).exp() for scale in (1, 3, 8, 16)]
        inputs = [context.expand(*pose.shape[:-1], -1), near.tanh(), (near / 5).tanh(), *clock]
        keep, shift = self.stepper(torch.cat(inputs, dim=-1)).chunk(2, dim=-1)
        keep = (keep + (left + 0.05).log() - 1.5).sigmoid()
        return pull + keep * (away + shift * shift.new_tensor([UNIT] * 3 + [0.3] * 3))

    def roll_out(self, context: Tensor, pull: Tensor, start: Tensor, ticks: Tensor) -> Tensor:
        """Each step from the one before, (B, T, 6). A row stands still after its own number of `ticks`, (B, 1)."""
        poses = [start]
        for tick in range(int(ticks.max())):
            left = ticks - tick - 1
            following = self.step(context, pull, poses[-1], torch.full_like(left, tick), left.clamp(min=0))
            poses.append(torch.where(left >= 0, following, poses[-1]))
        return torch.stack(poses[1:], dim=1)


def ticks_of(phases: Phases) -> Tensor:
    return phases.log_ticks.exp().round().clamp(1, TICKS)


def dense_loss(
    network: DenseNetwork, phases: Phases, targets: DenseTargets, generator: torch.Generator
) -> Tensor:
    """The next step's error. The step before is disturbed, so that a roll-out learns to find its way back."""

    def draw(*shape: int) -> Tensor:
        return torch.rand(shape, generator=generator).to(targets.poses.device)

    count, ticks = len(targets.mode), targets.ticks.clamp(min=1)[..., None]
    # The end of a phase is where exactness counts, so late steps are drawn more often, and the last always.
    left = (draw(count, PHASES, _SAMPLED).square() * ticks).long()
    left[..., 0] = 0
    before, after, end = (
        targets.poses.gather(2, index[..., None].expand(-1, -1, -1, 6))
        for index in (ticks - left - 1, ticks - left, ticks)
    )
    far = (after - end)[..., :3].norm(dim=-1, keepdim=True) / UNIT
    spread = before.new_tensor([0.01] * 3 + [0.1] * 3) * (1 + far / 2)
    before = before + spread * draw(count, PHASES, _SAMPLED, 1) * (2 * draw(*before.shape) - 1)
    steps = [(ticks - left - 1)[..., None].float(), left[..., None].float()]
    misses = (network.step(phases.context[:, :, None], phases.pull[:, :, None], before, *steps) - after).abs()
    # A miss in free space matters less than one at the object.
    pose = (misses[..., :3].sum(-1) / UNIT + misses[..., 3:].sum(-1)) / (1 + far[..., 0])
    flags = functional.binary_cross_entropy_with_logits(phases.flags, targets.flags, reduction="none")
    each = (
        pose.mean(-1)
        + 0.5 * pose[..., 0]
        + (phases.openings[..., 0] - targets.openings).abs() / UNIT
        + 0.2 * (phases.log_ticks - ticks.log()).abs()[..., 0]
        + 0.2 * flags[..., 1:].sum(-1)
    )
    return (targets.flags[..., 0] * each + 0.2 * flags[..., 0]).sum(-1).mean()


def dense_misses(network: DenseNetwork, phases: Phases, targets: DenseTargets) -> Tensor:
    """How far from the demonstrated one each phase ends, when it is rolled out from its true start."""
    used = targets.flags[..., 0] > 0
    poses = targets.poses[used]
    ends = network.roll_out(phases.context[used], phases.pull[used], poses[:, 0], ticks_of(phases)[used])[
        :, -1
    ]
    return (ends - poses[torch.arange(len(poses)), targets.ticks[used]])[:, :3].norm(dim=-1)
