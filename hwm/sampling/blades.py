"""The straight sides of a thing's foot, with which it could sweep."""

from __future__ import annotations

import math
from typing import NamedTuple

import cv2
import numpy as np

from hwm.collision.tolerances import MARGIN, STEP
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.directions import UP
from hwm.sampling.grasp_costs import GraspCost, Lever
from hwm.sampling.grasps import Grasps


class Blade(NamedTuple):
    """One such side."""

    middle: Pose
    """Of its lower edge, in the thing's frame. Its x points the way that it pushes, and its z up."""
    width: float


class BladeLever(GraspCost):
    """Penalises holding a tool where what its blade pushes would wring it round in the fingers."""

    weight = FEW * Lever.weight  # [1/m]. A heap takes more than the tool weighs.

    def __init__(self, shape: Shape, pose: Pose) -> None:
        self._middles = [pose @ blade.middle for blade in blades_of(shape, pose)]

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        levers = np.min([self._lever(middle, grasps) for middle in self._middles], axis=0)
        return np.asarray(self.weight * (levers - levers.min(initial=math.inf)))

    def _lever(self, middle: Pose, grasps: Grasps) -> Array:
        hands = middle.inverse().matrix @ grasps.hands
        places, closing = hands[:, :3, 3], hands[:, :3, 1]
        torques = np.cross(places, (1, 0, 0))
        # About the line between the pads, only friction holds it.
        twists = np.abs((torques * closing).sum(axis=1))
        return np.asarray(np.linalg.norm(torques, axis=1) + twists)


def blades_of(shape: Shape, pose: Pose) -> list[Blade]:
    """The widest, and any that are about as wide. The thing stays the way up that it nearest is."""
    axis = int(np.abs(pose.rotation[2]).argmax())
    up, ahead = np.eye(3)[axis] * np.sign(pose.rotation[2, axis]), np.eye(3)[axis - 1]
    level = Pose.of((0, 0, 0), np.column_stack([ahead, np.cross(up, ahead), up]))
    points = level.local(shape.surface)
    bottom = points[:, 2].min()
    foot = points[points[:, 2] < bottom + STEP, :2].astype(np.float32)
    corners = cv2.approxPolyDP(cv2.convexHull(foot), MARGIN, closed=True)[:, 0].astype(float)
    corners = np.pad(corners, ((0, 0), (0, 1)), constant_values=bottom)
    found = []
    for start, end in zip(corners, np.roll(corners, -1, axis=0), strict=True):
        # An outline also spans hollows, as from the head of a broom to the end of its handle.
        along = level.apply(np.linspace(start, end, SOME) + 2 * MARGIN * UP)
        if shape.distance(along)[0].max() < 2 * MARGIN:
            out = np.cross(end - start, UP)
            out *= math.copysign(1, out @ (start - corners.mean(axis=0)))
            middle = level @ Pose.at((start + end) / 2, math.atan2(out[1], out[0]))
            found.append(Blade(middle, math.dist(start, end)))
    widest = max((blade.width for blade in found), default=0.0)
    return [blade for blade in found if blade.width > widest - 2 * STEP]
