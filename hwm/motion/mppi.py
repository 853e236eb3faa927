"""Sampling MPC over joint velocities, for comparison with the QP (`--controller mppi`)."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array
from hwm.motion.control import Reach
from hwm.motion.mpc import KNOTS, STEPS
from hwm.robot.kinematics import ROTATION_WEIGHT
from hwm.world.rollouts import PERIOD

_SAMPLES = 96  # Plans in each round, which a period leaves time for.
_ROUNDS = 2  # A coarse one and a fine one.
_CHECKED = 12  # The best plans, which are checked for collisions. The rest have next to no weight anyway.


def softmin(costs: Array, sharpness: float = 20.0) -> Array:
    """MPPI's weights, with the temperature set by the costs' own spread."""
    weights = np.exp(-sharpness * (costs - costs.min()) / (np.median(costs) - costs.min() + 1e-12))
    return weights / weights.sum()


class MppiController:
    """Samples about the guide's velocities. Limits are met by clipping, and clearance by a penalty."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        robot = reach.robot
        ahead = np.minimum(tick + KNOTS, len(reach.guide) - 1)
        plan = np.diff(np.vstack([joints, reach.guide[ahead]]), axis=0) / STEPS[:, None]
        for spread in 0.1 / 3 ** np.arange(_ROUNDS):
            plans = plan + self._rng.normal(0, spread, (_SAMPLES, *plan.shape))
            plans[0], before = plan, last_velocity
            for k, step in enumerate(STEPS):
                most = robot.acceleration * max(step, PERIOD)
                before = plans[:, k] = np.clip(
                    plans[:, k].clip(before - most, before + most), -reach.speeds, reach.speeds
                )
            paths = (joints + np.cumsum(plans * STEPS[:, None], axis=1)).clip(robot.lower, robot.upper)
            miss = (
                robot.tools(paths.reshape(-1, len(joints))).reshape(_SAMPLES, -1, 4, 4) - reach.targets[ahead]
            )
            errors = (miss[..., :3, 3] ** 2).sum(-1) + ROTATION_WEIGHT**2 / 2 * (miss[..., :3, :3] ** 2).sum(
                (-1, -2)
            )
            costs = errors @ (1 / KNOTS**2)
            for best in np.argsort(costs)[:_CHECKED]:
                costs[best] += reach.surroundings.blocker(paths[best], reach.least_gaps) >= 0
            plan = np.tensordot(softmin(costs), plans, 1)
        return plan[0]
