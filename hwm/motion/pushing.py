"""Pushing by MPPI over a quasi-static model: a round fingertip, and an object with an ellipsoidal limit surface.

A state is the object's x, y and yaw, then the fingertip's x, y and radius.
"""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array, Pose
from hwm.motion.mppi import softmin
from hwm.world.rollouts import PERIOD

SPEED = 0.1  # [m/s]: slow enough for inertia not to matter.
_TIP = 0.018  # [m]: the radius of a circle round both shut fingers.
_FRICTION = 1.0  # Between the pads and a usual thing.
_SAMPLES = 160  # Plans in each round, which a period leaves time for.
_FRESH = 60  # Of those, the ones that owe nothing to the last plan, so that it can change sides.
_ROUNDS = 3  # Of sampling in each period.
_HORIZON = 8  # Controls in a plan: enough to go round a thing's corner.
_HOLD = 4  # Periods for which each control is held.


class Pusher:
    """Chooses the fingertip's velocities that bring one object to a goal."""

    def __init__(self, half: Array, is_round: bool, goal: Array, rng: np.random.Generator) -> None:
        """`half` is the footprint's half extents, and `goal` where its centre is to be."""
        self._half, self._round, self._goal, self._rng = np.array(half[:2]), is_round, np.array(goal[:2]), rng
        self._plan: Array | None = None

    def state(self, pose: Pose, fingertip: Array) -> Array:
        """The state for an object seen at `pose`."""
        return self.advance(np.array([*pose.position[:2], pose.yaw, *fingertip, _TIP]), fingertip)

    def velocity(self, state: Array) -> Array:
        """The fingertip's velocity for the next period."""
        heading = math.atan2(*(self._goal - state[:2])[::-1])
        if self._plan is None:
            self._plan = np.zeros((_HORIZON, 2))
        for _ in range(_ROUNDS):
            noise = self._rng.normal(0, 0.03, (_SAMPLES, _HORIZON, 2)) + self._rng.normal(
                0, 0.02, (_SAMPLES, 1, 2)
            )
            noise[0] = 0
            plans = self._plan + noise
            # Some start afresh: a sidestep of random length and direction, then on towards the goal.
            turns = self._rng.normal(0, (1.2, 0.3), (_FRESH, 2))
            early = np.arange(_HORIZON) < self._rng.integers(0, 5, (_FRESH, 1))
            angles = heading + np.where(early, turns[:, :1], turns[:, 1:])
            plans[-_FRESH:] = SPEED * np.stack([np.cos(angles), np.sin(angles)], axis=-1)
            plans /= np.maximum(1, np.linalg.norm(plans, axis=2, keepdims=True) / SPEED)
            self._plan = np.tensordot(
                softmin(_costs(state, plans, self._half, self._round, self._goal), 40), plans, 1
            )
        velocity = self._plan[0].copy()
        self._plan[:-1] += (self._plan[1:] - self._plan[:-1]) / _HOLD
        return velocity

    def advance(self, state: Array, fingertip: Array) -> Array:
        """The state once the fingertip has gone to `fingertip`."""
        state = state.copy()
        _step(state, fingertip[0] - state[3], fingertip[1] - state[4], self._half, self._round)
        return state


@kernel()
def _step(state: Array, dx: float, dy: float, half: Array, is_round: bool) -> None:
    state[3] += dx
    state[4] += dy
    cos, sin = math.cos(state[2]), math.sin(state[2])
    x, y = state[3] - state[0], state[4] - state[1]
    x, y, dx, dy = cos * x + sin * y, cos * y - sin * x, cos * dx + sin * dy, cos * dy - sin * dx
    if is_round:
        scale = half[0] / (math.hypot(x, y) + 1e-9)
        px, py, sign = x * scale, y * scale, 1.0 if scale < 1 else -1.0
    elif abs(x) > half[0] or abs(y) > half[1]:
        px, py, sign = min(half[0], max(-half[0], x)), min(half[1], max(-half[1], y)), 1.0
    elif half[0] - abs(x) < half[1] - abs(y):
        px, py, sign = math.copysign(half[0], x), y, -1.0
    else:
        px, py, sign = x, math.copysign(half[1], y), -1.0
    gap = math.hypot(px - x, py - y) + 1e-12
    depth = state[5] - sign * gap
    if dx == 0 and dy == 0:  # The fingers are not round: where the circle overlaps, they are thinner.
        state[5] -= max(depth, 0.0)
        return
    if depth <= 0:
        state[5] = min(_TIP, state[5] - depth)
        return
    nx, ny = sign * (px - x) / gap, sign * (py - y) / gap
    # A force f at p moves the object by f and turns it by (p x f) / spread.
    # A rigid body stands on its rim or corners, so that is where the table's friction acts.
    spread = half[0] ** 2 + (0.0 if is_round else half[1] ** 2)
    normal_arm, tangent_arm = px * ny - py * nx, px * nx + py * ny
    nn, nt, tt = 1 + normal_arm**2 / spread, normal_arm * tangent_arm / spread, 1 + tangent_arm**2 / spread
    slide = dy * nx - dx * ny
    normal, tangent = tt * depth - nt * slide, nn * slide - nt * depth
    ratio = min(_FRICTION, max(-_FRICTION, tangent / max(normal, 1e-12)))
    force = depth / max(nn + nt * ratio, 0.3)
    fx, fy = force * (nx - ratio * ny), force * (ny + ratio * nx)
    state[0] += cos * fx - sin * fy
    state[1] += sin * fx + cos * fy
    state[2] += (px * fy - py * fx) / spread


@kernel()
def _costs(start: Array, plans: Array, half: Array, is_round: bool, goal: Array) -> Array:
    costs = np.zeros(len(plans))
    for sample in range(len(plans)):
        state = start.copy()
        for k in range(_HORIZON):
            for _ in range(_HOLD):
                _step(state, plans[sample, k, 0] * PERIOD, plans[sample, k, 1] * PERIOD, half, is_round)
            x, y = goal[0] - state[0], goal[1] - state[1]
            u, v = state[0] - state[3], state[1] - state[4]
            left, arm = math.hypot(x, y) + 1e-9, math.hypot(u, v) + 1e-9
            # Staying behind the object, and near it, keeps the next push possible.
            astray = 1 - (x * u + y * v) / (left * arm)
            costs[sample] += left + 1.5 * min(left, 0.04) * astray + 0.1 * arm
    return costs
