"""Working a drawer or a door with the shut fingertips, which need far less room than a grasp of its handle."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Joint, Shape
from hwm.robot.arm import hand_rotation
from hwm.skills.course import Course
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene, handle_frame
from hwm.world.subgoal import Move

_SPOTS, _PITCHES, _TURNS = 5, np.radians([20, 35, 50, 70, 0]), np.radians([0, 30, -30, 60, -60])
# [m]: between the fingers, from them to the face, and before that.
_SHUT, _PLAY, _RUN_UP = 0.004, 0.003, 0.03
_FRONT = 0.06  # [m] behind the handle, within which a face belongs to the front.
_SQUARELY = 0.75  # The least cosine between a push and its face. With less, the fingers glance off.
_GRID = np.array(list(product((-0.5, -0.3, 0, 0.3, 0.5), repeat=3)))
_FACES = _GRID[(np.abs(_GRID) == 0.5).sum(axis=1) == 1]  # Of a unit box, well within their edges.


def shoves(scene: Scene, belief: Belief, move: Move, aim: float) -> Iterator[Candidate]:
    """On the outside of the front, to shut it; on the inside, to open further what is ajar."""
    name, gripper = move.subject, scene.robot.gripper
    shape, body, share = belief.shape(scene, name), belief.poses[name], belief.travel[name]
    assert shape.joint is not None
    stroke = handle_frame(scene, name, 0.0).distance(handle_frame(scene, name, 0.01)) / 0.01
    sign = math.copysign(1, aim - share)
    # The fingers first have to get to the face. Where a little short is shut too, they do not ram the stop.
    if aim != 0 or shape.joint.closed_at * stroke < 2 * _PLAY:
        aim += sign * _PLAY / max(stroke, 0.1)
    course, points = Course(scene, belief, name, aim), gripper.surface(_SHUT)
    frame, end = handle_frame(scene, name, share), handle_frame(scene, name, aim)
    spots = _spots(shape, shape.joint, share, sign)
    for (spot, way, leverage), pitch, turn, follow in product(spots, _PITCHES, _TURNS, course.follows):
        if abs((heading := body.rotation @ way)[2]) > 0.5:
            continue
        rotation = hand_rotation(pitch, math.atan2(heading[1], heading[0]) + turn)
        reach = (rotation.apply(points[points[:, 2] > -0.012]) @ heading).max() + _PLAY * (2 - follow)
        hand = rotation.shifted(body.apply(spot) - reach * heading)
        ease, hands = course.rated(hand, hand.apply(np.array([0, 0, gripper.tip / 2])), follow, _SHUT)
        if ease:
            before = (hand @ Pose.at((0, 0, -_RUN_UP))).shifted(-_RUN_UP / 2 * heading)
            sketch = Sketch(scene, belief, move, frame).add(before, _SHUT).add(hand, _SHUT)
            keyframes = sketch.lead(end, _SHUT, hands[1:]).leave(_SHUT).keyframes
            yield Candidate(keyframes, ease * leverage * math.exp(-abs(turn)))


def _spots(shape: Shape, joint: Joint, share: float, sign: float) -> Iterator[tuple[Array, Array, float]]:
    """Points of the front on which a push moves it that way, the direction of the push, and its leverage."""
    points = np.concatenate([part.pose.apply(_FACES * part.size) for part in shape.parts if part.moving])
    depths, normals = shape.distance(points)
    points -= depths[:, None] * normals  # The box of a round part is mostly air.
    ways = sign * (joint.motion(0.001).apply(points) - points)
    levers = np.linalg.norm(ways, axis=1)
    ways /= np.maximum(levers, 1e-12)[:, None]
    before = points[:, None] - np.array([0.002, 0.01, 0.02, 0.04])[:, None] * ways[:, None]
    bare = (shape.distance(before.reshape(-1, 3))[0].reshape(len(points), -1) > 0.0015).all(axis=1)
    bare &= np.einsum("nd,nd->n", normals, ways) < -_SQUARELY
    chosen = np.flatnonzero(
        bare & (levers > 0.4 * levers.max()) & (joint.handle.local(points)[:, 0] < _FRONT)
    )
    if not len(chosen):
        return
    nearest, moved = (
        np.linalg.norm(points[chosen] - joint.handle.position, axis=1).argmin(),
        joint.motion(share),
    )
    for index in chosen[[nearest, *spread_out(points[chosen], _SPOTS)]]:
        yield moved.apply(points[index]), moved.rotation @ ways[index], float(levers[index] / levers.max())
