"""A robot arm with its gripper: its chain, limits and collision spheres."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot import kinematics
from hwm.robot.gripper import Gripper
from hwm.robot.urdf import Urdf

_LIMIT_MARGIN = 0.06  # [rad] kept from each joint's stop, so that tracking has room.


@dataclass(frozen=True, eq=False)
class Robot:
    """The tool frame lies between the fingertips, with z along the fingers and y across them."""

    name: str
    urdf: Urdf
    arm_joints: tuple[str, ...]
    gripper: Gripper
    home: Array
    origins: Array  # (n + 1, 4, 4)
    axes: Array  # (n, 3)
    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    spheres: Array
    """Rows of x, y, z, r in the frame of their link, with the fingers shut."""
    sphere_links: Array
    """The joint that carries each sphere; n for the tool frame."""
    sphere_slides: Array
    """How each sphere moves as the fingers open by one metre, (S, 3)."""
    tool_speed: float = math.inf
    turn_speed: float = math.inf
    """How fast its controller can move and turn the hand, in [m/s] and [rad/s], if the joints allow more."""
    sway: Array | float = math.inf
    """How far from home each joint may be planned, in [rad], under a controller that chooses its own posture."""

    # Users' predictors and controllers are handed a robot, and may ask it for these four.
    @property
    def finger_joints(self) -> tuple[str, ...]:
        return self.gripper.joints

    @property
    def max_opening(self) -> float:
        return self.gripper.max_opening

    @property
    def grip_force(self) -> float:
        return self.gripper.force

    @property
    def widest_grasp(self) -> float:
        return self.gripper.widest_grasp

    def tool(self, joints: Array) -> Pose:
        return Pose(self.tools(np.asarray(joints, dtype=float)[None])[0])

    def tools(self, path: Array) -> Array:
        """The tool's matrix, (N, 4, 4), along a joint path."""
        return kinematics.tool_frames(self.origins, self.axes, path)

    def follow(self, target: Pose, start: Array, lean: int = 0) -> Array | None:
        """The configuration next to `start` that puts the tool at `target`, if there is one."""
        joints = np.array(start, dtype=float)
        low, high = self._inner_limits
        found = kinematics.inverse(self.origins, self.axes, low, high, self.home, target.matrix, joints, lean)
        return joints if found else None

    def solutions(self, target: Pose, start: Array) -> Iterator[Array]:
        """Distinct configurations that put the tool at `target`, the one next to `start` first."""
        found: list[Array] = []
        turned = self._seeds.copy()
        turned[:, 0] += math.atan2(target.position[1], target.position[0]) * self._base_turn
        for seed in (start, *turned):
            joints = self.follow(target, seed, lean=10)
            if joints is not None and all(np.abs(joints - other).max() > 0.5 for other in found):
                found.append(joints)
                yield joints

    def swung(self, angle: float) -> Array:
        """Home, turned about the vertical through the base as far as the first joint allows."""
        joints = self.home.copy()
        joints[0] = np.clip(joints[0] + angle * self._base_turn, *(end[0] for end in self._inner_limits))
        return joints

    def reaches(self, position: Array) -> bool:
        """Whether the tool gets to a point, pointing down or outwards."""
        outwards = Pose.at(position, math.atan2(position[1], position[0]))
        hands = (outwards @ hand_rotation(pitch) for pitch in (0.0, SIDE_PITCH))
        return any(next(self.solutions(hand, self.home), None) is not None for hand in hands)

    @cached_property
    def _inner_limits(self) -> tuple[Array, Array]:
        return (
            np.maximum(self.lower + _LIMIT_MARGIN, self.home - self.sway),
            np.minimum(self.upper - _LIMIT_MARGIN, self.home + self.sway),
        )

    @cached_property
    def _base_turn(self) -> float:
        return float((self.origins[0, :3, :3] @ self.axes[0])[2])

    @cached_property
    def _seeds(self) -> Array:
        """Home, then home with the wrist wound either way, then a few postures around it."""
        offsets = np.random.default_rng(0).uniform(-1.2, 1.2, (9, len(self.home)))
        offsets[:3] = 0
        offsets[1:3, -1] = (-2, 2)
        offsets[3:, -3:] *= 1.6
        return np.clip(self.home + offsets, *self._inner_limits)


SIDE_PITCH = math.radians(75)
"""How far from straight down the hand points for a grasp from the side."""


def hand_rotation(pitch: float, yaw: float = 0.0) -> Pose:
    """The tool pointing down, pitched up towards +x, then yawed. At yaw 0 the fingers close along y."""
    c, s = math.cos(pitch), math.sin(pitch)
    return Pose.at((0, 0, 0), yaw) @ Pose.of((0, 0, 0), np.array([[c, 0, s], [0, -1, 0], [s, 0, -c]]))
