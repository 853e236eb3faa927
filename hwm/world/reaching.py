"""Where a base has to stand for its arm to get to something, and the relations of a base."""

from __future__ import annotations

from functools import lru_cache

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot
from hwm.world.margins import FAR, outside_box
from hwm.world.scene import Scene, WorldState, bounds, handle_frame

_STEP = 0.02  # [m] between the distances from the arm's axis that are tried.
_FURTHEST = 1.6  # [m] of those.
_LEVELS = 0.05  # [m] between the heights that are told apart.
_LIFT = 0.1  # [m] above a point, from where the hand comes down on it.
_NARROWEST = (
    0.12  # [m] of the band in which the hand points down. With less, it had better come from the side.
)
_BESIDE_THE_BASE = 0.13  # [m] from the chassis to the tool, where that is lower than its top: half a hand.
_INSET = 0.05  # [m] from the edge of a top, at which something can stand on it.


def reach_at(robot: Robot, height: float) -> tuple[float, float]:
    """The least and the greatest distance from the arm's axis at which it works at a height; (0, 0) for none."""
    return _reach_at(robot.arm if isinstance(robot, MobileRobot) else robot, round(height / _LEVELS))


@lru_cache(maxsize=256)
def _reach_at(arm: Robot, level: int) -> tuple[float, float]:
    points = [
        arm.stance.apply(np.array([radius, 0, level * _LEVELS])) for radius in np.arange(0, _FURTHEST, _STEP)
    ]
    down = [
        k for k, at in enumerate(points) if arm.points_down_at(at) and arm.points_down_at(at + (0, 0, _LIFT))
    ]
    if len(down) * _STEP < _NARROWEST:
        down = [k for k, point in enumerate(points) if arm.reaches(point)]
    return (down[0] * _STEP, down[-1] * _STEP) if down else (0.0, 0.0)


def working_band(robot: Robot, height: float) -> tuple[float, float]:
    """The same, without where the robot's own chassis is in the way."""
    near, far = reach_at(robot, height)
    if isinstance(robot, MobileRobot):
        bottom, top, radius = robot.chassis.profile.T
        in_the_way = radius[(top > height) & (bottom < height + _LIFT)].max(initial=0.0)
        near = max(near, in_the_way - float(robot.arm.base[0]) + _BESIDE_THE_BASE)
    return near, far


def base_in(scene: Scene, state: WorldState, region: str) -> bool:
    """Whether the base's centre is in a region, seen from above."""
    return base_in_margin(scene, state, region) < 0


def base_in_margin(scene: Scene, state: WorldState, region: str) -> float:
    pose, half = state.poses[region], state.shape(scene, region).size / 2
    centre = np.append(scene.robot.centre_at(state.joints), pose.position[2])
    return float(outside_box(pose.local(centre)[:2], half[:2]))


def base_near(scene: Scene, state: WorldState, name: str) -> bool:
    """Whether the arm gets to a thing from where the base stands: to its handle, or to the nearest of its top."""
    return base_near_margin(scene, state, name) < 0


def base_near_margin(scene: Scene, state: WorldState, name: str) -> float:
    return min(_beyond_the_arm(scene.for_hand(own.hand), own, name) for own in state.for_each_hand(scene))


def _beyond_the_arm(scene: Scene, state: WorldState, name: str) -> float:
    base, shape, pose = state.base(scene).position, state.shape(scene, name), state.poses[name]
    point = (
        handle_frame(scene, state, name).position if shape.has_handle else _nearest_on_top(scene, state, name)
    )
    far = reach_at(scene.robot, point[2] if not shape.is_region else pose.position[2] - shape.size[2] / 2)[1]
    return float(np.linalg.norm((point - base)[:2])) - far if far else FAR


def _nearest_on_top(scene: Scene, state: WorldState, name: str) -> Array:
    """Of a body with a hollow, such as a shelf unit, it is at the height of its middle."""
    shape, pose = state.shape(scene, name), state.poses[name]
    half = np.maximum(shape.size / 2 - _INSET, 0)
    point = pose.apply(np.clip(pose.local(state.base(scene).position), -half, half))
    return np.append(point[:2], pose.position[2] if shape.cavity else bounds(scene, state, name)[1][2])
