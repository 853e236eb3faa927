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
from hwm.skills.handle import Course, HandleSkill
from hwm.skills.sketch import Sketch
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_SPOTS, _PITCHES, _TURNS = 8, np.radians([20, 35, 50, 70, 0]), np.radians([0, 30, -30, 60, -60])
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
        return min(0.0, joint.closed_at - 0.02)

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        return [*super().search(scene, belief, move), *self._shoves(scene, belief, move)]

    def _shoves(self, scene: Scene, belief: Belief, move: Move) -> Iterator[Candidate]:
        """The fingertips need far less room than a grasp of the handle does."""
        (frame, end), shape = self.anchors(scene, belief, move), belief.shape(scene, move.subject)
        assert shape.joint is not None and end is not None
        course, points = Course(scene, belief, move.subject, 0.0), scene.robot.gripper.surface(_SHUT)
        body, share = belief.poses[move.subject], belief.travel[move.subject]
        for (spot, way, leverage), pitch, turn in product(
            _fronts(shape, shape.joint, share), _PITCHES, _TURNS
        ):
            heading = body.rotation @ way
            if abs(heading[2]) > 0.5:
                continue
            rotation = hand_rotation(pitch, math.atan2(heading[1], heading[0]) + turn)
            reach = (rotation.apply(points[points[:, 2] > -0.005]) @ heading).max()
            hand = rotation.shifted(body.apply(spot) - (reach + _PLAY) * heading)
            if ease := leverage * course.ease((frame.inverse() @ hand).apply(points)):
                sketch = Sketch(scene, belief, move, frame)
                sketch.add((hand @ Pose.at((0, 0, -_RUN_UP))).shifted(-_RUN_UP / 2 * heading), _SHUT).add(
                    hand, _SHUT
                )
                yield Candidate(
                    sketch.add(end, _SHUT, True).leave(_SHUT).keyframes, ease * math.exp(-abs(turn))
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
