"""Model-predictive control by one Gauss-Newton step a tick, as a small dense QP.

Over half a second of piecewise-constant joint velocities it minimises the tool's pose error, subject to
position, velocity and acceleration limits, the tool's speed, and clearance. Each solve is linearised
about the one before. Clearance and position rows share a heavily weighted slack for each knot, so that a
disturbance cannot make the problem infeasible.
"""

from __future__ import annotations

import math

import daqp
import numpy as np

from hwm.collision.spheres import place_spheres
from hwm.geometry.distance import ball_gap, solid_distance
from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array
from hwm.motion.control import Reach
from hwm.robot.kinematics import forward, point_jacobian, pose_error
from hwm.world.rollouts import PERIOD

KNOTS = np.array([1, 2, 4, 7, 10])  # In periods from now: fine at first, where the command is taken from.
STEPS = np.diff(KNOTS, prepend=0) * PERIOD
_WEIGHTS = np.array([1.0, 1.0, 0.3, 0.1, 0.05]) / PERIOD**2
_POSTURE = 0.002  # For straying from the guide's joints. It only settles what the tool's pose leaves free.
_SMOOTH = 0.0005  # For changes of velocity: just enough to keep the problem well conditioned.
_SLACK = 1e3  # For breaking a constraint, which must outweigh any error of tracking.
_PULL = 0.25  # [m]: a larger error pulls no harder, which keeps the linearisation honest.
# [m] within which a sphere and a body may get a row. It is more than the hand covers in one period.
_NEAR = 0.1
_ROWS_A_KNOT = 6  # The closest such pairs. More would only slow the solver.
_FAR = 1e9


class QpController:
    """The default controller. It keeps its last plan, to linearise the next solve about."""

    def __init__(self) -> None:
        self._plan = np.zeros((0, 0))
        self.failure: str | None = None
        """Why the last solve gave no answer, if it did not."""

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        robot, near = reach.robot, reach.surroundings
        ahead = np.minimum(tick + KNOTS, len(reach.guide) - 1)
        if tick == 0:  # Going on at the last velocity could lead into a body, where distances mislead.
            self._plan = np.diff(reach.guide[[0, *ahead]], axis=0) / STEPS[:, None]
        limits = np.array([robot.lower, robot.upper, reach.speeds, robot.acceleration])
        problem = _assemble(
            robot.origins, robot.screws, limits, reach.tool_speed, reach.guide[ahead], reach.targets[ahead],
            near.spheres, near.links, near.rows, near.owners, reach.least_gaps, joints, last_velocity, self._plan,
        )  # fmt: skip
        solution, _, status, _ = daqp.solve(*problem)
        most = robot.acceleration * PERIOD
        self.failure = f"the solver ended with status {status}, so the arm braked" if status < 1 else None
        if self.failure:  # Brake; the fast loop notices the stall.
            self._plan[:] = last_velocity - np.clip(last_velocity, -most, most)
            return self._plan[0].copy()
        plan = solution[: self._plan.size].reshape(self._plan.shape)
        self._plan = plan + (PERIOD / STEPS)[:, None] * (np.vstack([plan[1:], 0 * joints]) - plan)
        # The speed row is linear, so a sudden turn could still slip past it.
        tools = robot.tools(np.array([joints, joints + PERIOD * plan[0]]))
        excess = max(1.0, math.dist(tools[0, :3, 3], tools[1, :3, 3]) / PERIOD / reach.tool_speed)
        return np.clip(plan[0] / excess, last_velocity - most, last_velocity + most)


@kernel()
def _assemble(
    origins: Array, axes: Array, limits: Array, tool_speed: float, guide: Array, targets: Array,
    spheres: Array, links: Array, rows: Array, owners: Array, least: Array, joints: Array, last: Array, plan: Array,
) -> tuple[Array, Array, Array, Array, Array]:  # fmt: skip
    """DAQP's H, f, A, upper and lower. The variables are each knot's velocities, then each knot's slack."""
    knots, n = plan.shape
    size, most = knots * (n + 1), knots * (2 * n + 1 + _ROWS_A_KNOT)
    hessian, gradient, matrix = np.zeros((size, size)), np.zeros(size), np.zeros((most, size))
    upper, lower = np.full(size + most, _FAR), np.full(size + most, -_FAR)
    frames, centres = np.empty(origins.shape), np.empty((len(spheres), 3))
    jacobian, error, moved, pose = np.empty((6, n)), np.empty(6), np.zeros(n), np.empty(n)
    used = 0
    for k in range(knots):
        slack = knots * n + k
        hessian[slack, slack], lower[slack] = _SLACK / PERIOD**2, 0.0
        for j in range(n):
            moved[j] += STEPS[k] * plan[k, j]
            pose[j] = joints[j] + moved[j]
            v, change = k * n + j, limits[3, j] * (STEPS[k] + STEPS[max(k - 1, 0)]) / 2
            upper[v], lower[v] = limits[2, j], -limits[2, j]
            hessian[v, v] += _SMOOTH
            if k == 0:
                # A joint that is too fast for its limit brakes as hard as it can.
                upper[v] = max(min(upper[v], last[j] + change), last[j] - change)
                lower[v] = min(max(lower[v], last[j] - change), last[j] + change)
                gradient[v] -= _SMOOTH * last[j]
            else:
                hessian[v - n, v - n] += _SMOOTH
                hessian[v, v - n] -= _SMOOTH
                hessian[v - n, v] -= _SMOOTH
                matrix[used, v], matrix[used, v - n] = 1.0, -1.0
                upper[size + used], lower[size + used] = change, -change
                used += 1
            side = 1.0 if limits[1, j] - joints[j] < joints[j] - limits[0, j] else -1.0
            room = limits[1, j] - joints[j] if side > 0 else joints[j] - limits[0, j]
            if room < limits[2, j] * KNOTS[k] * PERIOD:
                for i in range(k + 1):
                    matrix[used, i * n + j] = side * STEPS[i]
                matrix[used, slack], upper[size + used] = -1.0, room - 0.01
                used += 1

        forward(origins, axes, pose, frames)
        point_jacobian(frames, axes, n, frames[-1, 0, 3], frames[-1, 1, 3], frames[-1, 2, 3], jacobian)
        pose_error(frames[-1], targets[k], error)
        _add_tracking(hessian, gradient, k, jacobian, error, moved, guide[k], joints)
        if _limit_speed(matrix[used], k, jacobian, plan[k], error):
            upper[size + used] = tool_speed
            used += 1

        place_spheres(frames, spheres, links, centres)
        for pair in _closest(centres, spheres, rows, owners, least):
            s = int(pair[1])
            point_jacobian(frames, axes, links[s], centres[s, 0], centres[s, 1], centres[s, 2], jacobian)
            lower[size + used] = -pair[0]
            for j in range(n):
                slope = pair[2] * jacobian[0, j] + pair[3] * jacobian[1, j] + pair[4] * jacobian[2, j]
                lower[size + used] += slope * moved[j]
                for i in range(k + 1):
                    matrix[used, i * n + j] = slope * STEPS[i]
            matrix[used, slack] = 1.0
            used += 1
    return hessian, gradient, matrix[:used], upper[: size + used], lower[: size + used]


@kernel()
def _add_tracking(
    hessian: Array,
    gradient: Array,
    k: int,
    jacobian: Array,
    error: Array,
    moved: Array,
    guide: Array,
    joints: Array,
) -> None:
    """Add knot k's cost: the tool's linearised error, and a little for straying from the guide's posture."""
    n, length = len(moved), 1e-12
    for r in range(6):
        length += error[r] ** 2
    for r in range(6):
        error[r] *= min(1.0, _PULL / math.sqrt(length))
    for a in range(n):
        pull = _POSTURE * (guide[a] - joints[a])
        for r in range(6):
            pull += jacobian[r, a] * error[r]
        for b in range(n):
            curvature = 0.0
            for r in range(6):
                curvature += jacobian[r, a] * jacobian[r, b]
            pull += curvature * moved[b]
            curvature += _POSTURE if a == b else 0.0
            for i in range(k + 1):
                for j in range(k + 1):
                    hessian[i * n + a, j * n + b] += _WEIGHTS[k] * STEPS[i] * STEPS[j] * curvature
        for i in range(k + 1):
            gradient[i * n + a] -= _WEIGHTS[k] * STEPS[i] * pull


@kernel()
def _limit_speed(row: Array, k: int, jacobian: Array, velocity: Array, error: Array) -> bool:
    """Fill `row` with the tool's speed along the way that it is about to go."""
    n, heading, length = len(velocity), np.empty(3), 0.0
    for r in range(3):
        heading[r] = 0.2 * error[r]  # Counts only when starting from rest.
        for j in range(n):
            heading[r] += jacobian[r, j] * velocity[j]
        length += heading[r] ** 2
    if length < 1e-6:
        return False
    for j in range(n):
        for r in range(3):
            row[k * n + j] += heading[r] * jacobian[r, j] / math.sqrt(length)
    return True


@kernel()
def _closest(centres: Array, spheres: Array, rows: Array, owners: Array, least: Array) -> Array:
    """Rows of spare room, sphere and normal for the pairs that have least room."""
    pairs, count = np.empty((_ROWS_A_KNOT, 5)), 0
    for s in range(len(spheres)):
        x, y, z = centres[s, 0], centres[s, 1], centres[s, 2]
        for i in range(len(rows)):
            needed = spheres[s, 3] + least[s, owners[i]]
            if ball_gap(rows, i, x, y, z) - needed > _NEAR:
                continue
            distance, a, b, c = solid_distance(rows, i, x, y, z)
            if distance - needed > _NEAR:
                continue
            slot = count if count < _ROWS_A_KNOT else _roomiest(pairs)
            if count < _ROWS_A_KNOT or distance - needed < pairs[slot, 0]:
                pairs[slot, 0], pairs[slot, 1] = distance - needed, s
                pairs[slot, 2], pairs[slot, 3], pairs[slot, 4] = a, b, c
                count = min(count + 1, _ROWS_A_KNOT)
    return pairs[:count]


@kernel()
def _roomiest(pairs: Array) -> int:
    """The row with the most spare room. With `np.argmax`, loading the kernel would import scipy, which is slow."""
    best = 0
    for row in range(1, len(pairs)):
        if pairs[row, 0] > pairs[best, 0]:
            best = row
    return best
