"""Shutting a drawer or a door, by its handle or by pushing on its front."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from itertools import product

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose, Vector
from hwm.geometry.shapes import Joint, Shape
from hwm.robot.arm import hand_rotation
from hwm.skills.course import Course
from hwm.skills.handle import HandleSkill
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene, handle_frame
from hwm.world.subgoal import Move

_SPOTS, _PITCHES, _TURNS = 5, np.radians([20, 35, 50, 70, 0]), np.radians([0, 30, -30, 60, -60])
_SHUT, _PLAY, _RUN_UP = (
    0.004,
    0.003,
    0.03,
)  # [m]: between the fingers, from them to the front, and before that.


class Close(HandleSkill):
    name, stage = "close", 3
    relation, opposite = "closed", "open"

    def aim(self, joint: Joint) -> float:
        """What counts as closed only at its very end is pressed against the stop."""
        return min(0.0, joint.closed_at - 0.03)

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        return [*super().search(scene, belief, move), *self._shoves(scene, belief, move)]

    def _shoves(self, scene: Scene, belief: Belief, move: Move) -> Iterator[Candidate]:
        """The fingertips need far less room than a grasp of the handle does."""
        (frame, _), shape = self.anchors(scene, belief, move), belief.shape(scene, move.subject)
        assert shape.joint is not None
        stroke = (
            handle_frame(scene, move.subject, 0.0).distance(handle_frame(scene, move.subject, 0.01)) / 0.01
        )
        aim = self.aim(shape.joint) - _PLAY / max(stroke, 0.1)  # The fingers first have to get to the front.
        course, end = Course(scene, belief, move.subject, aim), handle_frame(scene, move.subject, aim)
        points = scene.robot.gripper.surface(_SHUT)
        body, share = belief.poses[move.subject], belief.travel[move.subject]
        fronts = _fronts(shape, shape.joint, share)
        for (spot, way, leverage), pitch, turn, follow in product(fronts, _PITCHES, _TURNS, course.follows):
            heading = body.rotation @ way
            if abs(heading[2]) > 0.5:
                continue
            rotation = hand_rotation(pitch, math.atan2(heading[1], heading[0]) + turn)
            reach = (rotation.apply(points[points[:, 2] > -0.005]) @ heading).max() + _PLAY * (2 - follow)
            hand = rotation.shifted(body.apply(spot) - reach * heading)
            ease, hands = course.rated(
                hand, hand.apply(np.array([0, 0, scene.robot.gripper.tip / 2])), follow, _SHUT
            )
            if ease:
                before = (hand @ Pose.at((0, 0, -_RUN_UP))).shifted(-_RUN_UP / 2 * heading)
                sketch = Sketch(scene, belief, move, frame).add(before, _SHUT).add(hand, _SHUT)
                yield Candidate(
                    sketch.lead(end, _SHUT, hands[1:]).leave(_SHUT).keyframes,
                    ease * leverage * math.exp(-abs(turn)),
                )


def _fronts(shape: Shape, joint: Joint, share: float) -> Iterator[tuple[Array, Array, float]]:
    """Points of the moving part that face the way that it opens, the way to push there, and their leverage."""
    points = np.concatenate([part.pose.apply(_faces(part.size)) for part in shape.parts if part.moving])
    ways = (points - joint.motion(0.001).apply(points)) / 0.001
    levers = np.linalg.norm(ways, axis=1)
    ways /= np.maximum(levers, 1e-9)[:, None]
    # It is on the outside if nothing more of the part lies before it.
    before = points[:, None] - np.array([0.002, 0.01, 0.03, 0.06, 0.12, 0.2])[:, None] * ways[:, None]
    outside = (shape.distance(before.reshape(-1, 3))[0].reshape(len(points), -1) > 0.0015).all(axis=1)
    chosen, moved = np.flatnonzero(outside & (levers > 0.4 * levers.max())), joint.motion(share)
    if not len(chosen):
        return
    on_handle = np.linalg.norm(points[chosen] - joint.handle.position, axis=1).argmin()
    for index in chosen[[on_handle, *spread_out(points[chosen], _SPOTS)]]:
        yield moved.apply(points[index]), moved.rotation @ ways[index], float(levers[index] / levers.max())


def _faces(size: Vector) -> Array:
    """Points on a box's faces, well within their edges."""
    grid = np.array(list(product((-0.5, -0.3, 0, 0.3, 0.5), repeat=3)))
    return grid[(np.abs(grid) == 0.5).sum(axis=1) == 1] * size
