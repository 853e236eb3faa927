"""Pushing a drawer's or a door's front with the shut fingertips, which need far less room than a grasp does."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np

from hwm.collision.tolerances import CHECKED_MARGIN, MARGIN, STEP
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Joint, Shape
from hwm.robot.arm import hand_rotation
from hwm.sampling.articulation import ArticulationPath, HandPath, joint_velocities, stroke
from hwm.sampling.counts import FEW, SEVERAL
from hwm.sampling.directions import DIAGONAL, SLANT_STEP, TURN_STEP, to_either_side
from hwm.sampling.ways import LEAVING, SHUT
from hwm.world.scene import Belief, Scene

_SPOTS = SEVERAL - 1  # Spread over the front, beside the one that is nearest the handle.
# From straight down. Upright fingers come last: the palm is wider.
_PITCHES = (*(TURN_STEP + SLANT_STEP * np.arange(1 + FEW)), 0.0)
# About the vertical, to get the hand past what stands beside it.
_TURNS = to_either_side(2 * SLANT_STEP * np.array([1, 2]))
# From the fingertips to the face before the push, so that the check finds them free.
_PLAY = 2 * CHECKED_MARGIN
_RUN_UP = LEAVING / 2  # It is short, to fit into a drawer that is only ajar.
_SHORTEST_STROKE = 0.1  # [m]. On a shorter one, the play would be too great a share of the travel.
_FRONT = LEAVING  # [m] behind the handle, within which a face belongs to the front.
_SQUARELY = DIAGONAL  # The least cosine between a push and its face. With less, the fingers glance off.
# The sine of the steepest push, since the hand's rotations are made for level ones.
_SLOPE = math.sin(2 * SLANT_STEP)
_LEVERAGE = 0.4  # Of the best that there is. Nearer a hinge, a push takes too much force.
# Where there must be air, for the fingers.
_BEFORE_A_FACE = np.array([MARGIN, STEP, 2 * STEP, 2 * LEAVING / FEW])
_INSET = 0.6  # Of the way from the middle of a face to its edge, so that the fingers do not slip over that.
_GRID = np.array(list(product((-1, -_INSET, 0, _INSET, 1), repeat=3)))  # In a box of side 2.
_FACES = _GRID[(np.abs(_GRID) == 1).sum(axis=1) == 1] / 2  # Points on the faces of a unit box.


class FrontPush(NamedTuple):
    """One way to push a front."""

    before: Pose
    """Where the hand begins its run-up."""
    path: HandPath
    end: float
    """The share of its travel that the hand aims for."""


class Spot(NamedTuple):
    """A point of the front on which a push moves it the way that is wanted, in the shape's frame."""

    point: Array
    direction: Array
    leverage: float
    """As a share of the best."""


def front_pushes(scene: Scene, belief: Belief, name: str, end: float) -> Iterator[FrontPush]:
    """On the outside of the front, to shut it; on the inside, to open further what is ajar."""
    gripper, shape, body = scene.robot.gripper, belief.shape(scene, name), belief.poses[name]
    assert shape.joint is not None
    sign, length = math.copysign(1, end - belief.travel[name]), stroke(scene, name)
    # The fingers first have to get to the face. Where a little short is shut too, they do not ram the stop.
    if end != 0 or shape.joint.closed_at * length < 2 * _PLAY:
        end += sign * _PLAY / max(length, _SHORTEST_STROKE)
    path, points = ArticulationPath(scene, belief, name, end), gripper.surface(SHUT)
    tips = points[points[:, 2] > gripper.tip - 2 * gripper.pad]
    spots = push_spots(shape, shape.joint, belief.travel[name], sign)
    for spot, pitch, turn, follow in product(spots, _PITCHES, _TURNS, path.follows):
        heading = body.rotation @ spot.direction
        if abs(heading[2]) > _SLOPE:
            continue
        rotation = hand_rotation(pitch, math.atan2(heading[1], heading[0]) + turn)
        stand_off = (rotation.apply(tips) @ heading).max() + _PLAY * (2 - follow)
        hand = rotation.shifted(body.apply(spot.point) - stand_off * heading)
        way = path.hand_path(hand, hand.apply(np.array([0, 0, gripper.tip / 2])), follow, SHUT)
        if way is not None:
            before = (hand @ Pose.at((0, 0, -_RUN_UP))).shifted(-_RUN_UP / 2 * heading)
            score = way.score * spot.leverage * math.exp(-abs(turn))
            yield FrontPush(before, way._replace(score=score), end)


def push_spots(shape: Shape, joint: Joint, share: float, sign: float) -> Iterator[Spot]:
    """With the joint at `share` of its travel, for a push that opens it (`sign` 1) or shuts it (-1)."""
    points = np.concatenate([part.pose.apply(_FACES * part.size) for part in shape.parts if part.moving])
    depths, normals = shape.distance(points)
    points -= depths[:, None] * normals  # The box of a round part is mostly air.
    velocities = sign * joint_velocities(joint, points)
    speeds = np.linalg.norm(velocities, axis=1)
    directions = velocities / np.maximum(speeds, 1e-12)[:, None]
    leverages = speeds / speeds.max()
    before = points[:, None] - _BEFORE_A_FACE[:, None] * directions[:, None]
    air = shape.distance(before.reshape(-1, 3))[0].reshape(len(points), -1)
    is_bare = (air > _SQUARELY * _BEFORE_A_FACE[0]).all(axis=1)
    is_square = np.einsum("nd,nd->n", normals, directions) < -_SQUARELY
    is_on_the_front = joint.handle.local(points)[:, 0] < _FRONT
    chosen = np.flatnonzero(is_bare & is_square & is_on_the_front & (leverages > _LEVERAGE))
    if not len(chosen):
        return
    nearest = np.linalg.norm(points[chosen] - joint.handle.position, axis=1).argmin()
    moved = joint.motion(share)
    for index in chosen[[nearest, *spread_out(points[chosen], _SPOTS)]]:
        yield Spot(moved.apply(points[index]), moved.rotation @ directions[index], float(leverages[index]))
