"""The hand's pose as numbers that a policy can learn from: they change little when the hand moves little.

A quaternion and its negative are the same turn. The usual choice, a positive w, is the worst for a hand that points
down, since w is then about 0. So the sign is chosen once, at an episode's start, and followed from there.
"""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array

STATE = "agent_pos"
"""The observation that LeRobot hands to a policy as `observation.state`."""

# An episode starts on the side of this xyzw. Its x leads, as for the hand in LIBERO, and its other numbers settle
# the hands whose x is 0.
_START = np.array([1.0, 0.3, 0.1, 0.03])


def nearest_sign(quaternions: Array, neighbours: Array | None) -> Array:
    """Return each of `quaternions`, (..., 4), with the sign that puts it nearer to its neighbour.

    At an episode's start `neighbours` is None, and a fixed reference stands in.
    """
    alike = np.sum(quaternions * (_START if neighbours is None else neighbours), axis=-1, keepdims=True)
    return np.where(alike < 0, -quaternions, quaternions)


def pose_near(poses: Array, neighbours: Array | None) -> Array:
    """Return poses, as rows that begin with a position and a quaternion, with `nearest_sign` applied."""
    turned = poses.copy()
    turned[..., 3:7] = nearest_sign(poses[..., 3:7], neighbours)
    return turned


def continuous(quaternions: Array) -> Array:
    """Return an episode's quaternions, (T, 4), with the signs that the environment would have given them."""
    rows: list[Array] = []
    for quaternion in quaternions:
        rows.append(nearest_sign(quaternion, rows[-1] if rows else None))
    return np.array(rows)


def hand_state(position: Array, quaternion: Array, fingers: Array) -> Array:
    """Position, rotation vector and the two fingers, (..., 8).

    The vector keeps the quaternion's sign, as in LeRobot's LIBERO evaluation, so its length runs from 0 to 2π.
    """
    axis, w = quaternion[..., :3].astype(float), quaternion[..., 3:].astype(float)
    sine = np.linalg.norm(axis, axis=-1, keepdims=True)
    turn = 2 * np.arctan2(sine, w) * np.divide(axis, sine, out=np.zeros_like(axis), where=sine > 0)
    return np.concatenate([position, turn, fingers], axis=-1).astype(np.float32)
