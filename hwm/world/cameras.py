"""Pinhole cameras, fixed in the world or to a link of the robot."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array, Pose, Vector
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot

FAR = 4.0  # [m]
SIGHT = 2.6
"""How far a camera on a base makes things out, in [m]. Further off, a pixel is a centimetre wide."""
Point = tuple[float, float, float]


@dataclass(frozen=True)
class Camera:
    """A pinhole camera at `eye` that looks at `target`."""

    eye: Point
    target: Point
    field_of_view: float = 44.0  # Vertical, in degrees.
    size: tuple[int, int] = (320, 240)
    name: str = ""
    link: str | None = None
    """The link of the robot in whose frame it is given."""
    up: Point = (0.0, 0.0, 1.0)
    """The top of the picture. If it looks that way, the top is towards +x."""
    near: float = 0.2  # [m]
    nominal: Camera | None = None
    """If it was drawn from ranges, the one at their middle, which is all that the agent is told beforehand."""

    def placed(self, robot: Robot, joints: Array, opening: float = 0.0) -> Camera:
        """The same in the world."""
        if self.link is None:
            return self
        frame = robot.link_pose(self.link, joints, opening)
        eye, target = frame.apply(np.array([self.eye, self.target]))
        return replace(
            self, eye=_point(eye), target=_point(target), up=_point(frame.rotation @ self.top), link=None
        )

    @cached_property
    def top(self) -> Point:
        ahead = np.subtract(self.target, self.eye) / math.dist(self.target, self.eye)
        return (1.0, 0.0, 0.0) if abs(ahead @ self.up) > 0.95 else self.up

    @cached_property
    def pose(self) -> Pose:
        """It looks along z, with x to the right and y down."""
        ahead = np.subtract(self.target, self.eye) / math.dist(self.target, self.eye)
        right = np.cross(ahead, self.top)
        right /= np.linalg.norm(right)
        return Pose.of(self.eye, np.column_stack([right, np.cross(ahead, right), ahead]))

    @property
    def focal(self) -> float:
        return self.size[1] / 2 / math.tan(math.radians(self.field_of_view) / 2)

    @property
    def principal(self) -> tuple[float, float]:
        # PyBullet's CPU renderer samples pixel (u, v) at (u, v + 1), not at its centre.
        return self.size[0] / 2, self.size[1] / 2 - 1

    def shows(self, point: Array) -> bool:
        """Whether a point is within the picture."""
        x, y, z = self.pose.local(point)
        return bool(z > self.near and (np.abs([x, y]) * self.focal < z * np.array(self.size) / 2).all())

    def fitted(self, robot: Robot) -> Camera:
        """One that is given for the usual layout, moved and scaled with that for this robot."""
        eye, target = (_point(robot.midway.fitted(point)) for point in (self.eye, self.target))
        return replace(self, eye=eye, target=target)


_SENSORS = (
    Camera((1.15, 0.75, 1.0), (0.46, 0.04, 0.05), name="front"),
    Camera((0.0, -0.95, 1.0), (0.46, -0.05, 0.05), name="side"),
)
# Several arms work on more of the table, and hide more of it.
_BETWEEN_ARMS = (
    Camera((1.3, 0.75, 1.0), (0.45, 0.15, 0.05), 48.0, (360, 270), "left"),
    Camera((1.3, -0.75, 1.0), (0.45, -0.15, 0.05), 48.0, (360, 270), "right"),
    Camera((-0.2, 0.0, 1.15), (0.45, 0.0, 0.05), 54.0, (360, 270), "back"),
)
_AGENT_VIEW = Camera((1.3, 0.0, 0.8), (0.5, 0.0, 0.08), 52.0, (128, 128), "agentview")
# From a mast, this takes in the floor just before the base, and the top of a counter two metres off.
_AHEAD, _WIDE, _FINE = (1.2, 0.0, 0.2), 60.0, (400, 300)
SPECTATOR = Camera((1.38, -0.66, 0.8), (0.42, 0.0, 0.14), 38.0)


def default_cameras(robot: Robot) -> tuple[Camera, ...]:
    """Nearly opposite each other, so that between them they see every side of a thing; or else on the base."""
    if isinstance(robot, MobileRobot):
        head, eyes = robot.arm.link_pose(robot.chassis.head, robot.arm.home), robot.chassis.eyes
        ahead, up = _point(head.local(np.array(_AHEAD))), _point(head.rotation[2])
        return tuple(
            Camera(_point(head.local(eye)), ahead, _WIDE, _FINE, name, robot.chassis.head, up, near=0.1)
            for name, eye in zip(("left", "right"), eyes, strict=True)
        )
    return tuple(camera.fitted(robot) for camera in (_BETWEEN_ARMS if robot.arms else _SENSORS))


def policy_cameras(given: Sequence[Camera], robot: Robot, size: int | None = None) -> tuple[Camera, ...]:
    """A scene's own, or else two as robosuite names them: one that faces the robot, and one on each hand."""
    overall = _AGENT_VIEW.fitted(robot)
    if isinstance(robot, MobileRobot):
        overall = replace(default_cameras(robot)[0], name=overall.name, size=overall.size)
    cameras = given or (overall, *(_on_the_hand(arm, number) for number, arm in enumerate(robot.every_arm)))
    return tuple(replace(camera, size=(size, size)) if size else camera for camera in cameras)


def _on_the_hand(robot: Robot, number: int) -> Camera:
    """It sits beside the palm, and looks past the fingertips."""
    tool, hand = Pose(robot.origins[-1]), robot.spheres[robot.sphere_links == len(robot.home)]
    eye, target = tool.apply(np.array([[(hand[:, 0] + hand[:, 3]).max() + 0.01, 0, -0.09], [0, 0, 0.08]]))
    link, up = robot.urdf.joints[robot.arm_joints[-1]].child, _point(tool.rotation[:, 0])
    return Camera(
        _point(eye), _point(target), 75.0, (128, 128), f"robot{number}_eye_in_hand", link, up, near=0.02
    )


def _point(values: Vector) -> Point:
    x, y, z = map(float, values)
    return x, y, z
