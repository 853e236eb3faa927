"""Looking as a move: where a camera on the wrist has to go to see a thing, or into a place, from near by."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice, product

import numpy as np

from hwm.collision.tolerances import FARTHEST
from hwm.geometry.pose import Array, Pose
from hwm.planning.collisions import CollisionChecker
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.passages import Stretch, passage, way_to
from hwm.sampling.counts import FEW
from hwm.world.cameras import Camera
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import LOOK, Move
from hwm.world.visibility import hidden_by

# [rad] from the vertical: over a bin's rim, between, and under a shelf's board.
_SLANTS = np.radians([0, 36, 72])
# [rad]. Neighbouring views overlap by about half of a camera's field.
_BEARINGS = np.linspace(0, 2 * math.pi, 8, endpoint=False)


def wrist_camera(scene: Scene) -> Camera | None:
    """One that moves with the hand of the scene's `robot`."""
    return next(
        (camera for camera in scene.cameras if camera.link and scene.robot.rides_on_hand(camera.link)), None
    )


def closer_look(
    scene: Scene, collisions: CollisionChecker, state: Belief, name: str, points: Array
) -> MotionPlan | None:
    """The way to a posture from which the wrist camera sees most of some `points`, on a body or inside it."""
    if (camera := wrist_camera(scene)) is None:
        return None
    robot, alone = scene.at(state).robot, replace(scene, cameras=(camera,))
    names = [x for x in state.poses if not state.shape(scene, x).is_region]
    mount = state.tool(scene).inverse() @ state.placed(scene, camera).pose
    hands = sorted(
        (view @ mount.inverse() for view in _views(points.mean(axis=0), FARTHEST + camera.near)),
        key=lambda hand: hand.distance(state.tool(scene)) + FARTHEST * hand.angle(state.tool(scene)),
    )

    def share_seen(hand: Pose) -> float:
        view = hand @ mount
        eye, target = map(tuple, view.apply(np.array([(0, 0, 0), (0, 0, 1.0)])))
        there = replace(camera, eye=eye, target=target, up=tuple(-view.rotation[:, 1]), link=None)
        return float(
            1 - hidden_by(replace(alone, cameras=(there,)), state, points, names)[0].any(axis=1).mean()
        )

    shares = [share_seen(hand) for hand in hands]
    good = (hand for hand, share in zip(hands, shares, strict=True) if share and share >= max(shares) / 2)
    postures = (joints for hand in good for joints in islice(robot.solutions(hand, state.joints), 1))
    near, move = collisions.world.surroundings(state, state.opening), Move(LOOK, name)
    for posture in islice(postures, FEW):
        if not isinstance(path := way_to(collisions, state, near, posture), Rejection):
            return passage(scene, state, move, [Stretch(path, "free", str(move), near)])
    return None


def _views(aim: Array, distance: float) -> Iterator[Pose]:
    """Camera poses that face a point: from above, aslant and nearly level, all round, and either way up."""
    for slant, bearing, is_flipped in product(_SLANTS, _BEARINGS, (False, True)):
        turned = Pose.at(aim, bearing) @ Pose.from_angles((0, 0, 0), math.pi + slant, 0, 0)
        yield turned @ Pose.at((0, 0, -distance), math.pi * is_flipped)
