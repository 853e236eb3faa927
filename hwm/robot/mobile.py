"""An arm on a base that drives. The base's x, y and yaw in the world are the robot's first three joints."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import Robot
from hwm.robot.urdf import Urdf

PLANAR = 3
"""How many joints a base has."""
_PARKED = 0.005  # [m] or [rad]. Joints that go no further along a path are to stand still.


@dataclass(frozen=True, eq=False)
class Chassis:
    """All of a mobile robot that no joint of its arm moves. It turns about the z axis of its own frame."""

    is_holonomic: bool
    """If not, it cannot go sideways."""
    solids: Array
    """Boxes and cylinders that enclose it, as rows for `hwm.geometry.distance`."""
    profile: Array
    """What it sweeps as it turns: rows of a bottom, a top and a radius, in [m]."""
    outlines: Array
    """For each row, the rectangle round it from above: its least and its greatest x and y, (P, 2, 2)."""
    eyes: Array
    """Where its two cameras are with the robot at home, (2, 3)."""
    head: str
    """The link that carries them. A torso may lift it."""
    source: Urdf
    """The robot before it was given a base."""

    @property
    def slack(self) -> float:
        """How much nearer to a wall it gets with a side than it could turn, in [m]. A round one gets no nearer."""
        low, high = self.outlines[:, 0].min(axis=0), self.outlines[:, 1].max(axis=0)
        return float(self.profile[:, 2].max() - min(*-low, *high))


@dataclass(frozen=True, eq=False, kw_only=True)
class MobileRobot(Robot):
    """It is parked where `home` has it. Inverse kinematics leaves the base where its starting joints have it."""

    arm: Robot
    """The same robot, bolted down at the origin."""
    chassis: Chassis

    def at(self, joints: Array) -> MobileRobot:
        if np.array_equal(joints[:PLANAR], self.home[:PLANAR]):
            return self
        home = np.concatenate([joints[:PLANAR], self.arm.home])
        return replace(self, home=home, heading=self.arm.heading + float(joints[2]))

    def solutions(self, target: Pose, start: Array, in_passing: bool = False) -> Iterator[Array]:
        for joints in self.arm.solutions(planar_pose(start).inverse() @ target, start[PLANAR:], in_passing):
            yield np.concatenate([start[:PLANAR], joints])

    def may_reach(self, target: Pose) -> bool:
        return self.arm.may_reach(self._from_the_world @ target)

    def swung(self, angle: float) -> Array:
        return np.concatenate([self.home[:PLANAR], self.arm.swung(angle)])

    def base_at(self, joints: Array) -> Pose:
        return planar_pose(joints) @ self.arm.base_at(joints[PLANAR:])

    def centre_at(self, joints: Array) -> Array:
        return joints[:2]

    def speeds_along(self, path: Array) -> Array:
        moves = np.ptp(path, axis=0) > _PARKED
        drives = moves[:PLANAR].any()
        is_free = np.repeat([drives, moves[PLANAR:].any() or not drives], [PLANAR, len(self.arm.home)])
        return self.velocity * is_free

    def drawn_along(self, joints: Array, target: Pose, turning: float) -> Array:
        """The joints with the base moved as the tool is to be, and turned by that share of the tool's turn."""
        hand = self.tool(joints)
        turn = turning * (target @ hand.inverse()).yaw
        shift = (
            target.position
            + Pose.at((0, 0, 0), turn).apply(np.append(joints[:2], 0) - hand.position)
            - np.append(joints[:2], 0)
        )
        if not self.chassis.is_holonomic:
            ahead = np.array([np.cos(joints[2] + turn / 2), np.sin(joints[2] + turn / 2), 0])
            shift = ahead * (ahead @ shift)
        return joints + np.concatenate([shift[:2], [turn], np.zeros(len(self.arm.home))])

    def _moved(self, shift: Pose) -> Robot:
        pose = shift @ planar_pose(self.home)
        return self.at(np.array([*pose.position[:2], pose.yaw]))

    @cached_property
    def waist(self) -> tuple[int, float]:
        return self.arm.waist[0] + PLANAR, self.arm.waist[1]

    @cached_property
    def base(self) -> Array:
        return planar_pose(self.home).apply(np.append(self.arm.base, 0.0))[:2]

    @cached_property
    def planned(self) -> Array:
        return np.arange(len(self.home)) >= PLANAR

    @cached_property
    def reach(self) -> tuple[float, float]:
        return self.arm.reach

    @cached_property
    def easy_reach(self) -> tuple[float, float]:
        return self.arm.easy_reach

    @cached_property
    def screws(self) -> Array:
        return np.vstack([np.column_stack([np.eye(PLANAR), (1, 1, 0)]), self.arm.screws])

    @cached_property
    def _from_the_world(self) -> Pose:
        return planar_pose(self.home).inverse()

    def _inverse(self, target: Pose, start: Array, lean: int) -> tuple[Array, bool]:
        joints, found = self.arm._inverse(planar_pose(start).inverse() @ target, start[PLANAR:], lean)
        return np.concatenate([start[:PLANAR], joints]), found


def planar_pose(joints: Array) -> Pose:
    """The frame of a base whose x, y and yaw are the first three of these numbers."""
    return Pose.at((joints[0], joints[1], 0.0), joints[2])
