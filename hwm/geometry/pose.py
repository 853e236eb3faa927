"""Rigid transforms. Metres and radians; z is up; quaternions are xyzw."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Vector: TypeAlias = Sequence[float] | Array

_IDENTITY = np.eye(4)


class Pose:
    """A rigid transform, never changed in place. Composes as `world_from_a @ a_from_b`."""

    __slots__ = ("matrix",)

    def __init__(self, matrix: Array | None = None) -> None:
        self.matrix: Array = _IDENTITY.copy() if matrix is None else matrix

    @staticmethod
    def of(position: Vector, rotation: Array) -> Pose:
        matrix = _IDENTITY.copy()
        matrix[:3, :3], matrix[:3, 3] = rotation, position
        return Pose(matrix)

    @staticmethod
    def at(position: Vector, yaw: float = 0.0) -> Pose:
        c, s = math.cos(yaw), math.sin(yaw)
        x, y, z = position
        return Pose(np.array([[c, -s, 0, x], [s, c, 0, y], [0, 0, 1, z], [0, 0, 0, 1]], dtype=float))

    @staticmethod
    def from_angles(position: Vector, roll: float, pitch: float, yaw: float) -> Pose:
        """Turned about the fixed x, y and z in that order, as in URDF."""
        about_y, about_z = rotation_about((0, pitch, 0)), rotation_about((0, 0, yaw))
        return Pose.of(position, about_z @ about_y @ rotation_about((roll, 0, 0)))

    @staticmethod
    def from_quaternion(position: Vector, xyzw: Vector) -> Pose:
        (x, y, z), (a, b, c, d, e, f, g, h, i) = position, _rotation_entries(*xyzw)
        return Pose(np.array((a, b, c, x, d, e, f, y, g, h, i, z, 0.0, 0.0, 0.0, 1.0)).reshape(4, 4))

    @staticmethod
    def from_array(values: Vector) -> Pose:
        """The inverse of `as_array`."""
        numbers = np.asarray(values).tolist()  # Python's own numbers are quicker, one by one.
        return Pose.from_quaternion(numbers[:3], numbers[3:])

    @property
    def position(self) -> Array:
        return self.matrix[:3, 3]

    @property
    def rotation(self) -> Array:
        return self.matrix[:3, :3]

    @property
    def yaw(self) -> float:
        return math.atan2(self.matrix[1, 0], self.matrix[0, 0])

    @property
    def angles(self) -> tuple[float, float, float]:
        """Roll, pitch and yaw, as `from_angles` takes them."""
        (a, e, _), (b, f, _), (c, d, g) = self.rotation.tolist()
        if math.hypot(a, b) < 1e-9:  # Pitched straight up or down, roll and yaw are one turn.
            return 0.0, math.copysign(math.pi / 2, -c), math.atan2(-e, f)
        return math.atan2(d, g), math.atan2(-c, math.hypot(a, b)), math.atan2(b, a)

    @property
    def tilt(self) -> float:
        """The angle between this frame's z axis and the vertical."""
        return math.acos(max(-1.0, min(1.0, self.matrix[2, 2])))

    @property
    def quaternion(self) -> Array:
        return np.array(_quaternion(self.rotation))

    def as_array(self) -> Array:
        """Position and quaternion, (7,)."""
        return np.array((*self.position, *_quaternion(self.rotation)))

    def inverse(self) -> Pose:
        back = self.rotation.T
        return Pose.of(-back @ self.position, back)

    def apply(self, points: Array) -> Array:
        """Map points, (..., 3), out of this frame."""
        return points @ self.rotation.T + self.position

    def local(self, points: Array) -> Array:
        """Map points, (..., 3), into this frame."""
        return (points - self.position) @ self.rotation

    def shifted(self, offset: Vector) -> Pose:
        """Translate along the parent frame's axes."""
        matrix = self.matrix.copy()
        matrix[:3, 3] += offset
        return Pose(matrix)

    def distance(self, other: Pose) -> float:
        return math.dist(self.position, other.position)

    def angle(self, other: Pose) -> float:
        cosine = (float(np.vdot(self.rotation, other.rotation)) - 1) / 2
        return math.acos(max(-1.0, min(1.0, cosine)))

    def lean(self, other: Pose) -> float:
        """The angle between the directions in a thing that point up in the two poses. Their yaws do not count."""
        return math.acos(max(-1.0, min(1.0, self.rotation[2] @ other.rotation[2])))

    def __matmul__(self, other: Pose) -> Pose:
        return Pose(self.matrix @ other.matrix)

    def __repr__(self) -> str:
        return f"Pose({self.position.round(4).tolist()}, xyzw={self.quaternion.round(3).tolist()})"


def rotation_about(vector: Vector) -> Array:
    """The rotation matrix of a rotation vector."""
    x, y, z = map(float, vector)
    angle = math.hypot(x, y, z)
    scale = math.sin(angle / 2) / angle if angle > 1e-12 else 0.5
    return np.array(_rotation_entries(x * scale, y * scale, z * scale, math.cos(angle / 2))).reshape(3, 3)


def rotation_vector(rotation: Array) -> Array:
    x, y, z, w = _quaternion(rotation)
    sine = math.hypot(x, y, z)
    return np.array((x, y, z)) * (2 * math.atan2(sine, w) / sine if sine > 1e-12 else 2.0)


def screw(start: Pose, end: Pose, count: int) -> list[Pose]:
    """`count` even steps to `end`: a line if nothing turns, and exactly a hinge's arc if it does."""
    step = start.inverse() @ end
    turn = rotation_about(rotation_vector(step.rotation) / count)
    powers = [np.eye(3)]
    for _ in range(count - 1):
        powers.append(powers[-1] @ turn)
    increment = Pose.of(np.linalg.solve(np.sum(powers, axis=0), step.position), turn)
    poses = [start]
    for _ in range(count):
        poses.append(poses[-1] @ increment)
    return poses[1:]


def _rotation_entries(x: float, y: float, z: float, w: float) -> tuple[float, ...]:
    """Those of a quaternion's rotation matrix, row by row."""
    s = 2 / (x * x + y * y + z * z + w * w)
    return (
        *(1 - s * (y * y + z * z), s * (x * y - z * w), s * (x * z + y * w)),
        *(s * (x * y + z * w), 1 - s * (x * x + z * z), s * (y * z - x * w)),
        *(s * (x * z - y * w), s * (y * z + x * w), 1 - s * (x * x + y * y)),
    )


def _quaternion(rotation: Array) -> tuple[float, ...]:
    # Scalar arithmetic: scipy's Rotation costs ten times as much, and this runs in every control tick.
    (a, b, c), (d, e, f), (g, h, i) = rotation.tolist()
    forms = (
        (1 + a - e - i, b + d, c + g, h - f),
        (b + d, 1 - a + e - i, f + h, c - g),
        (c + g, f + h, 1 - a - e + i, d - b),
        (h - f, c - g, d - b, 1 + a + e + i),
    )
    best = forms[max(range(4), key=lambda k: forms[k][k])]
    norm = math.copysign(math.hypot(*best), best[3])
    return tuple(value / norm for value in best)
