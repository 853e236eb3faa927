"""Forward and inverse kinematics of a serial chain, compiled.

A chain is `origins`, (n + 1, 4, 4), each joint's frame in the one before and last the tool's, and `axes`, (n, 4),
each joint's direction and then 1 if it slides.
"""

import math

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array

ROTATION_WEIGHT = 0.2  # [m/rad]: what a turn of the tool counts for beside a shift.
_YIELDING = (
    0.06  # Times that, for an arm that cannot have both: the position is then missed by under `_PLACED`.
)
_PLACED = 0.001  # [m]


@kernel()
def forward(origins: Array, axes: Array, joints: Array, frames: Array) -> None:
    """Fill `frames`, (n + 1, 4, 4), with each joint's frame in the world, and last the tool's."""
    for j in range(len(origins)):
        for r in range(4):
            for c in range(4):
                if j == 0:
                    frames[j, r, c] = origins[j, r, c]
                else:
                    total = 0.0
                    for k in range(4):
                        total += frames[j - 1, r, k] * origins[j, k, c]
                    frames[j, r, c] = total
        if j < len(joints) and axes[j, 3]:
            for r in range(3):
                for k in range(3):
                    frames[j, r, 3] += frames[j, r, k] * axes[j, k] * joints[j]
        elif j < len(joints):
            x, y, z = axes[j, 0], axes[j, 1], axes[j, 2]
            cos, sin = math.cos(joints[j]), math.sin(joints[j])
            for r in range(3):
                a, b, d = frames[j, r, 0], frames[j, r, 1], frames[j, r, 2]
                along = (a * x + b * y + d * z) * (1 - cos)
                frames[j, r, 0] = a * cos + (b * z - d * y) * sin + x * along
                frames[j, r, 1] = b * cos + (d * x - a * z) * sin + y * along
                frames[j, r, 2] = d * cos + (a * y - b * x) * sin + z * along


@kernel("f8[:, :, ::1](f8[:, :, ::1], f8[:, ::1], f8[:, :])")
def tool_frames(origins: Array, axes: Array, path: Array) -> Array:
    """The tool's frame, (N, 4, 4), at each of N configurations."""
    frames, tools = np.empty(origins.shape), np.empty((len(path), 4, 4))
    for n in range(len(path)):
        forward(origins, axes, path[n], frames)
        for r in range(4):
            for c in range(4):
                tools[n, r, c] = frames[-1, r, c]
    return tools


@kernel()
def point_jacobian(frames: Array, axes: Array, link: int, x: float, y: float, z: float, out: Array) -> None:
    """Fill `out`, (6, n), with the linear and weighted angular Jacobian of a point fixed to `link`."""
    for j in range(len(axes)):
        a = b = c = 0.0
        if j <= link:
            for k in range(3):
                a += frames[j, 0, k] * axes[j, k]
                b += frames[j, 1, k] * axes[j, k]
                c += frames[j, 2, k] * axes[j, k]
        if axes[j, 3]:
            out[0, j], out[1, j], out[2, j], out[3, j], out[4, j], out[5, j] = a, b, c, 0.0, 0.0, 0.0
            continue
        u, v, w = x - frames[j, 0, 3], y - frames[j, 1, 3], z - frames[j, 2, 3]
        out[0, j], out[1, j], out[2, j] = b * w - c * v, c * u - a * w, a * v - b * u
        out[3, j], out[4, j], out[5, j] = a * ROTATION_WEIGHT, b * ROTATION_WEIGHT, c * ROTATION_WEIGHT


@kernel()
def pose_error(frame: Array, target: Array, out: Array) -> None:
    """Fill `out`, (6,), with the shift and the weighted turn that take `frame` to `target`."""
    x = y = z = trace = 0.0
    for k in range(3):
        out[k] = target[k, 3] - frame[k, 3]
        x += frame[1, k] * target[2, k] - frame[2, k] * target[1, k]
        y += frame[2, k] * target[0, k] - frame[0, k] * target[2, k]
        z += frame[0, k] * target[1, k] - frame[1, k] * target[0, k]
        trace += frame[0, k] * target[0, k] + frame[1, k] * target[1, k] + frame[2, k] * target[2, k]
    sine = math.sqrt(x * x + y * y + z * z)
    if sine < 1e-9 and trace < 0:  # Half a turn has no one axis; the tool's own serves a flipped hand.
        x, y, z, sine = frame[0, 2] * 1e-9, frame[1, 2] * 1e-9, frame[2, 2] * 1e-9, 1e-9
    scale = ROTATION_WEIGHT * math.atan2(sine, trace - 1) / max(sine, 1e-12)
    out[3], out[4], out[5] = x * scale, y * scale, z * scale


@kernel()
def _solve_in_place(matrix: Array, vector: Array) -> None:
    """Gaussian elimination for a small positive definite system."""
    size = len(vector)
    for i in range(size):
        for r in range(i + 1, size):
            factor = matrix[r, i] / matrix[i, i]
            for c in range(i, size):
                matrix[r, c] -= factor * matrix[i, c]
            vector[r] -= factor * vector[i]
    for i in range(size - 1, -1, -1):
        for c in range(i + 1, size):
            vector[i] -= matrix[i, c] * vector[c]
        vector[i] /= matrix[i, i]


@kernel("b1(f8[:, :, ::1], f8[:, ::1], f8[::1], f8[::1], f8[::1], f8[:, :], f8[::1], i8, f8)")
def inverse(
    origins: Array,
    axes: Array,
    lower: Array,
    upper: Array,
    rest: Array,
    target: Array,
    joints: Array,
    lean: int,
    slack: float,
) -> bool:
    """Move `joints` to put the tool at `target`, within the limits. The first `lean` steps lean to `rest`.

    With `slack`, the position comes first, and the tool may be left turned from the target by that angle.
    """
    count = len(joints)
    frames, jacobian, error = np.empty(origins.shape), np.empty((6, count)), np.empty(6)
    normal, step = np.empty((count, count)), np.zeros(count)
    for iteration in range(lean + 40):
        forward(origins, axes, joints, frames)
        pose_error(frames[-1], target, error)
        miss = turn = stride = 0.0
        for k in range(6):
            miss += error[k] ** 2
            turn += error[k] ** 2 if k > 2 else 0.0
        if miss < 1e-9 and iteration >= lean:
            return True
        point_jacobian(frames, axes, count, frames[-1, 0, 3], frames[-1, 1, 3], frames[-1, 2, 3], jacobian)
        if slack and iteration >= lean:
            for r in range(count):
                stride = max(stride, abs(step[r]))
            if iteration == lean + 39 or (iteration > lean and stride < 1e-4):
                return miss - turn < _PLACED**2 and turn < (slack * ROTATION_WEIGHT) ** 2
            miss -= turn
            error[3:] *= _YIELDING
            jacobian[3:] *= _YIELDING
        damping = 2e-5 + 0.1 * miss
        pull = 4e-4 if iteration < lean else 0.0
        for r in range(count):
            gradient = pull * (rest[r] - joints[r])
            for c in range(count):
                normal[r, c] = 0.0
                for k in range(6):
                    normal[r, c] += jacobian[k, r] * jacobian[k, c]
            for k in range(6):
                gradient += jacobian[k, r] * error[k]
            stuck = (joints[r] <= lower[r] and step[r] < 0) or (joints[r] >= upper[r] and step[r] > 0)
            normal[r, r] += damping + 2 * pull + (10.0 if stuck else 0.0)
            step[r] = gradient
        _solve_in_place(normal, step)
        for r in range(count):
            joints[r] = min(upper[r], max(lower[r], joints[r] + min(0.5, max(-0.5, step[r]))))
    return False
