"""What the contact network is shown: the points of what is handled and of its surroundings, and a hand among them."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.world.keyframe import Keyframe, carried_objects, contact_index
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

OWN, AROUND, MEASURES = 512, 192, 10
"""How many points of each kind there are, and how many other numbers."""
_SEEN = 192  # Of the own points, at most so many are observed ones. The believed surface gives the rest.
_NEAR, _NOWHERE = 0.13, 9.0  # [m]


@dataclass(frozen=True, eq=False)
class ContactInput:
    """Points come spread out, so that any first few of them outline the whole."""

    own: Array  # (OWN, 7), in the body's frame: position, normal, and whether a camera saw it
    around: Array  # (AROUND, 3), in the world
    measures: Array  # (MEASURES,): whether the mass is known, its centre and logarithm, and the gripper's


class Contact(NamedTuple):
    """The keyframe at which a move does its work, with the way there and on."""

    hand: Array  # (4, 4)
    body: Array  # (4, 4), of what is handled
    way: Array  # (8,): the keyframes before and after in the hand's frame, the open fingers' gap, and holding


def contact_of(scene: Scene, belief: Belief, move: Move, keyframes: Sequence[Keyframe]) -> Contact:
    at = contact_index(belief, keyframes)
    before, here, after = (keyframes[min(max(k, 0), len(keyframes) - 1)] for k in (at - 1, at, at + 1))
    hand, body, holding = here.gripper, belief.poses[move.handled], belief.held is not None
    if holding:
        body = hand @ scene.robot.tool(belief.joints).inverse() @ body
    gap = min(max(before.opening, here.opening), scene.robot.gripper.max_opening)
    way = (*hand.local(before.gripper.position), *hand.local(after.gripper.position), gap, holding)
    return Contact(hand.matrix, body.matrix, np.array(way))


def contact_input_of(scene: Scene, belief: Belief, move: Move, focus: Array) -> ContactInput:
    """`focus` is about where the hand will be."""
    name, gripper = move.handled, scene.robot.gripper
    body, shape, travel = scene.bodies[name], belief.shape(scene, name), belief.travel.get(name, 0.0)
    seen = np.asarray(belief.points.get(name, np.empty((0, 6)))[:, :3], float)
    physical = belief.physical(scene, name)
    mass = np.array([1, *physical.center_of_mass, math.log(physical.mass / 0.15)]) * body.known
    hand = gripper.max_opening, gripper.pad, gripper.tip, gripper.palm, gripper.force / 1000
    return ContactInput(
        _own(shape, travel, seen.tobytes()), _around(scene, belief, name, focus), np.array([*mass, *hand])
    )


@lru_cache(maxsize=32)
def _own(shape: Shape, travel: float, observed: bytes) -> Array:
    """The many states that are imagined from one look share this."""
    seen = np.frombuffer(observed).reshape(-1, 3).copy()
    seen, believed = seen[spread_out(seen, _SEEN)], _surface(shape, round(travel, 2))
    points = np.concatenate([seen, believed[: OWN - len(seen)]])
    own = np.column_stack([points, shape.distance(points, travel)[1], np.arange(len(points)) < len(seen)])
    return np.resize(own[spread_out(points, OWN)], (OWN, 7))


def _around(scene: Scene, belief: Belief, name: str, focus: Array) -> Array:
    """The table and what lies flat on it are left out, since the hand's height tells of them."""
    apart = {name, *scene.grounds, *(carried_objects(scene, belief, name) if belief.held == name else ())}
    reach = _NEAR + min(0.1, max(belief.shape(scene, name).size) / 2)
    clouds = [zone.pose.apply(_box(*zone.size)) for zone in scene.guardrails.keep_out]
    for other, pose in belief.poses.items():
        shape = belief.shape(scene, other)
        near = math.dist(pose.position, focus) < reach + max(shape.size) * (1.5 if shape.joint else 0.9)
        if near and other not in apart and not shape.is_region and not scene.bodies[other].paint:
            clouds.append(pose.apply(_surface(shape, round(belief.travel.get(other, 0.0), 2))))
    points = np.concatenate([np.empty((0, 3)), *clouds])
    points = points[np.linalg.norm(points - focus, axis=1) < reach]
    return np.concatenate([points[spread_out(points, AROUND)], np.full((AROUND, 3), _NOWHERE)])[:AROUND]


@lru_cache(maxsize=128)
def _surface(shape: Shape, travel: float) -> Array:
    points = shape.surface
    if shape.joint is not None and travel:
        points = np.concatenate([points, shape.joint.motion(travel).apply(points)])
    points = points[:: 1 + len(points) // 3000]
    points = points[np.abs(shape.distance(points, travel)[0]) < 0.001]
    return points[spread_out(points, OWN)]


@lru_cache(maxsize=64)
def _box(*size: float) -> Array:
    return _surface(Shape("box", np.array(size), (Part("box", size, Pose()),)), 0.0)
