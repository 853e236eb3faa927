"""Surfaces: the level places on which things lie. A table's top, a shelf and a bin's bottom are each one."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity
from hwm.robot.mobile import MobileRobot
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Scene, WorldState, bounds, cavity_frame

_PASSING = np.array([0.16, 0.13])  # [m]: half the extents of where two arms both work with ease.
_LARGER = 1.3  # Times the part that an arm works on, from which a surface is cut down to that.


@dataclass(frozen=True, eq=False)
class Surface:
    """A rectangle, seen from above, within which things can be set down on or in one body."""

    frame: Pose
    """Level, at height 0 under its middle, with x along its longer side."""
    half: Array
    """Its half extents, (2,)."""
    cavity: Cavity | None = None
    """The room whose floor it is. With None, it is the body's top."""
    is_open: bool = False
    """Whether it goes on beyond the rectangle, so that there is no need to save room."""


def surface_of(scene: Scene, state: WorldState, name: str, relation: str | None) -> Surface:
    """Where things go that are to be `on` or `in` a body. Of a ground, that is the part that the robot works on."""
    if name in scene.grounds:
        return Surface(*scene.robot.at(state.joints).workspace, is_open=True)
    whole = whole_surface(scene, state, name, relation)
    return _before_the_base(scene, state, whole) if isinstance(scene.robot, MobileRobot) else whole


def meeting_place(scene: Scene, state: WorldState, partner: str) -> Pose:
    """A level frame on the ground, where the state's hand and another both work, with x away from them."""
    arms = [scene.at(state.with_hand(scene, hand)).robot for hand in (state.hand, partner)]
    bases, middles = (
        np.array(each) for each in zip(*((a.base, a.workspace[0].position) for a in arms), strict=True)
    )
    x, y = middles.mean(axis=0)[:2] - bases.mean(axis=0)
    # The further apart they stand, the less far out do both reach.
    half_apart, out = math.dist(*bases) / 2, math.hypot(x, y)
    most = math.sqrt(max(min(arm.easy_reach[1] for arm in arms) ** 2 - half_apart**2, 0.0)) - _PASSING[0]
    shrunk = float(np.clip(most, 0, out)) / max(out, 1e-6)
    return Pose.at((*bases.mean(axis=0) + shrunk * np.array([x, y]), 0), math.atan2(y, x))


def passing_surface(scene: Scene, state: WorldState, partner: str) -> Surface:
    """The part of the ground on which one hand can leave a thing for another."""
    return Surface(meeting_place(scene, state, partner), scene.robot.scale * _PASSING, is_open=True)


def _before_the_base(scene: Scene, state: WorldState, surface: Surface) -> Surface:
    """Of a large one, only as much as the arm works on without driving."""
    middle, (depth, _) = scene.robot.at(state.joints).workspace
    half = np.minimum(surface.half, depth)
    if (surface.half < _LARGER * depth).all():
        return surface
    shift = np.clip(surface.frame.local(middle.position)[:2], half - surface.half, surface.half - half)
    return Surface(surface.frame @ Pose.at((*shift, 0)), half, surface.cavity, is_open=True)


def whole_surface(scene: Scene, state: WorldState, name: str, relation: str | None) -> Surface:
    """The same wherever the robot is."""
    shape = state.shape(scene, name)
    cavity = shape.cavity
    # On a cabinet or a shelf unit is on its top, and on a tray or a plate is in its hollow.
    if cavity is not None and relation != "in" and (shape.joint or cavity.covered):
        cavity = None
    if cavity is not None:
        frame, half = cavity_frame(scene, state, name, cavity), cavity.size[:2] / 2
    else:
        frame = upright_frame_of(scene, state, name)
        low, high = bounds(scene, state, name, frame)
        frame, half = frame @ Pose.at((low + high) / 2), (high - low)[:2] / 2
    is_across = bool(half[1] > half[0] + 1e-9)
    level = Pose.at((*frame.position[:2], 0), frame.yaw + is_across * math.pi / 2)
    return Surface(level, half[::-1] if is_across else half, cavity)


def mouth_of(scene: Scene, state: WorldState, name: str) -> Pose | None:
    """The middle of the open side of a cupboard, or of the one that a region is in, with x leading inwards."""
    is_region = state.shape(scene, name).is_region
    for owner in (x for x in scene.fixtures if x in state.poses) if is_region else [name]:
        shape = state.shape(scene, owner)
        for room in shape.cavities if is_region else shape.cavities[:1]:
            if room.moving or not (room.covered or shape.joint is not None):
                continue
            frame = cavity_frame(scene, state, owner, room)
            if not is_region or (np.abs(frame.local(state.poses[name].position)) < room.size / 2).all():
                return frame @ Pose.at((-room.size[0] / 2, 0, 0))
    return None


def top_of(scene: Scene, state: WorldState, ground: str) -> float:
    """The height of a ground."""
    return float(state.poses[ground].position[2] + state.shape(scene, ground).size[2] / 2)


def ground_under(scene: Scene, state: WorldState, name: str) -> str:
    """The ground that a thing would come down on: the highest that is beneath it, or else the first."""
    if len(scene.grounds) == 1 or name not in state.poses:
        return scene.grounds[0]
    position = state.poses[name].position
    beneath = [
        ground
        for ground in scene.grounds
        if (np.abs(state.poses[ground].local(position)) < state.shape(scene, ground).size / 2)[:2].all()
        and top_of(scene, state, ground) <= position[2]
    ]
    return max(beneath, key=lambda ground: top_of(scene, state, ground), default=scene.grounds[0])


def floors(scene: Scene, state: WorldState) -> list[str]:
    """The grounds, and what lies flat on them."""
    return [name for name in scene.bodies if name in scene.grounds or state.shape(scene, name).flat]
