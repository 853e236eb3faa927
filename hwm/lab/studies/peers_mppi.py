"""pytorch-mppi as a `Controller`, with the QP's horizon, limits, spheres and boxes, batched in torch."""

from __future__ import annotations

from dataclasses import dataclass
from importlib import import_module
from typing import Any

import numpy as np
import torch
from torch import Tensor

from hwm.geometry.pose import Array
from hwm.motion.control import Reach
from hwm.motion.mpc import KNOTS
from hwm.robot.kinematics import ROTATION_WEIGHT
from hwm.world.rollouts import PERIOD

_SCOUTS, _NEAR = 6, 0.04  # Pairs that no one of so many rollouts brings this near, in [m], are skipped.
_BREACH, _SPEEDING = 30.0, 0.2  # The cost of a metre into the margin, and of a m/s too fast.
_FINEST = 0.001  # [m] of error, below which the noise shrinks no further.


@dataclass(frozen=True)
class Tuning:
    """The hyperparameters of pytorch-mppi that the study searches over."""

    samples: int
    noise: float  # [rad/s]
    temperature: float
    fine: float
    """The error, in [m], below which the noise shrinks with it."""


def _tensor(values: Array) -> Tensor:
    return torch.tensor(values, dtype=torch.float32)


class RolloutCost:
    """The cost of many joint paths at once. Every solid is taken to be a box."""

    def __init__(self, reach: Reach) -> None:
        robot, near = reach.robot, reach.surroundings
        # Rodrigues' formula, folded into each joint's origin: a frame is linear in 1, sin and cos.
        cross = np.zeros((len(robot.axes), 4, 4))
        cross[:, :3, :3] = np.cross(np.eye(3), robot.axes[:, None])
        terms = np.stack([np.eye(4) + cross @ cross, cross, -cross @ cross], axis=1)
        self._terms = _tensor(robot.origins[:-1, None] @ terms).flatten(2)
        self._tool, self._goal = _tensor(robot.origins[-1]), _tensor(reach.targets[-1])
        # One column for each sphere and box: the sphere's centre in the box, from all the frames' entries.
        count, boxes = len(near.spheres), near.rows[:, 4:16].reshape(-1, 3, 4)
        centres = np.zeros((count, len(robot.origins), 4))
        centres[np.arange(count), near.links] = np.column_stack([near.spheres[:, :3], np.ones(count)])
        self._centres = _tensor(np.einsum("slk,bra->lrkasb", centres, boxes[:, :, :3])).reshape(
            12 * len(robot.origins), 3, -1
        )
        shifts = np.einsum("br,bra->ab", boxes[:, :, 3], boxes[:, :, :3])
        self._shifts, self._halves = (_tensor(np.tile(v, count)) for v in (shifts, near.rows[:, 1:4].T))
        self._needed = _tensor(near.spheres[:, 3:] + reach.least_gaps[:, near.owners]).flatten()
        self._speed = reach.tool_speed

    def frames(self, joints: Tensor) -> Tensor:
        """Each joint's frame and the tool's, (N, n + 1, 3, 4)."""
        angles = joints.T
        basis = torch.stack([torch.ones_like(angles), angles.sin(), angles.cos()], dim=-1)
        local = (basis @ self._terms).unflatten(-1, (4, 4))
        frames = [local[0, :, :3]]
        for step in (*local[1:], self._tool):
            frames.append(frames[-1] @ step)
        return torch.stack(frames, dim=1)

    def clearance(self, frames: Tensor, pairs: Tensor | slice = slice(None)) -> Tensor:
        """Return the distance beyond the required margin for pairs of a sphere and a box, (N, pairs), in [m]."""
        local = (frames.flatten(1) @ self._centres[..., pairs].flatten(1)).unflatten(1, (3, -1))
        x, y, z = local.sub_(self._shifts[:, pairs]).abs_().sub_(self._halves[:, pairs]).unbind(1)
        inside = torch.maximum(torch.maximum(x, y), z).clamp_(max=0)
        return local.relu_().square_().sum(1).sqrt_().add_(inside).sub_(self._needed[pairs])

    def error(self, tools: Tensor) -> Tensor:
        """The distance to the goal, with turns weighted as the QP weights them."""
        miss = (tools - self._goal[:3]).square()
        return (miss[..., 3].sum(-1) + ROTATION_WEIGHT**2 / 2 * miss[..., :3].sum((-1, -2))).sqrt()

    def __call__(self, paths: Tensor) -> Tensor:
        """Return the cost, (K,), of K joint paths, (K, T, n)."""
        frames = self.frames(paths.flatten(0, 1))
        pairs = (self.clearance(frames[: _SCOUTS * paths.shape[1]]).amin(0) < _NEAR).nonzero()[:, 0]
        tools = frames[:, -1].unflatten(0, paths.shape[:2])
        cost = self.error(tools)
        if len(pairs):
            cost += _BREACH * self.clearance(frames, pairs).amin(1).neg_().relu_().view_as(cost)
        speeds = tools[..., 3].diff(dim=1).norm(dim=-1) / PERIOD
        return cost.mean(1) + _SPEEDING * (speeds - self._speed).relu().mean(1)


class PeerController:
    """pytorch-mppi as a `Controller`. It draws from torch's global generator, as that library does.

    Fixed noise would leave it centimetres short, so actions and costs are scaled by the error that is left.
    """

    def __init__(self, tuning: Tuning) -> None:
        self._tuning, self._library, self._scale = tuning, import_module("pytorch_mppi"), 1.0

    def _prepare(self, reach: Reach) -> None:
        robot, tuning, horizon = reach.robot, self._tuning, int(KNOTS[-1])
        count, self._cost = len(robot.home), RolloutCost(reach)
        self._lower, self._upper, self._most = map(
            _tensor, (robot.lower, robot.upper, robot.acceleration * PERIOD)
        )
        idle = torch.zeros(tuning.samples)
        self._mppi: Any = self._library.MPPI(
            self._advance,
            lambda state, action: idle,
            2 * count,
            tuning.noise**2 * torch.eye(count),
            num_samples=tuning.samples,
            horizon=horizon,
            # The whole horizon in one batch is several times faster than a running cost.
            terminal_state_cost=lambda states, actions: self._cost(states[0, ..., :count]) / self._scale,
            lambda_=tuning.temperature,
            u_max=_tensor(robot.velocity),
            U_init=torch.zeros(horizon, count),
            sample_null_action=True,
        )

    @torch.inference_mode()
    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        if tick == 0:
            self._prepare(reach)
        here = self._cost.error(_tensor(reach.robot.tool(joints).matrix[:3]))
        self._scale = float(here.clamp(_FINEST, self._tuning.fine)) / self._tuning.fine
        action = self._mppi.command(_tensor(np.concatenate([joints, last_velocity])))
        return self._scale * action.double().numpy()

    def _advance(self, state: Tensor, action: Tensor) -> Tensor:
        joints, last = state.chunk(2, dim=1)
        velocity = (self._scale * action).clamp(last - self._most, last + self._most)
        return torch.cat([(joints + velocity * PERIOD).clamp(self._lower, self._upper), velocity], dim=1)
