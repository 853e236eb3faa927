"""Grasps of a drawer's or a door's handle that leave the hand room all along its way."""

from __future__ import annotations

import math
from collections.abc import Iterator
from itertools import product

import numpy as np

from hwm.collision.tolerances import SAME_PLACE, STEP
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Joint
from hwm.robot.arm import hand_rotation
from hwm.sampling.articulation import ArticulationPath, HandPath
from hwm.sampling.directions import QUARTER_TURN, SLANT_STEP, to_either_side, turns
from hwm.sampling.ways import FROM_BELOW, GRASP_ROOM, WIDTH_DOUBT
from hwm.world.scene import Belief, Scene, handle_frame

# Along the bar, from straight on.
_PITCHES = QUARTER_TURN + to_either_side(-turns(SLANT_STEP, QUARTER_TURN)[1:])
# About the bar. A small one often suffices, so the first is finer.
_SWINGS = to_either_side(np.array([SLANT_STEP / 2, *(SLANT_STEP + turns(SLANT_STEP, QUARTER_TURN))]))


def handle_width(joint: Joint, hand: Pose) -> float:
    """The width that the fingers allow for as they come, for a hand in the handle's frame."""
    return float(np.abs(hand.rotation[:, 1]) @ joint.handle_size) + WIDTH_DOUBT


def handle_grasps(scene: Scene, belief: Belief, name: str, end: float) -> Iterator[HandPath]:
    """At any slant along the bar and any swing about it, to bring the joint to the share `end` of its travel."""
    gripper, joint = scene.robot.gripper, belief.shape(scene, name).joint
    assert joint is not None
    frame, path = handle_frame(scene, belief, name), ArticulationPath(scene, belief, name, end)
    spare = joint.handle_size[2] / 2 - 2 * gripper.pad
    places = (0.0, spare, -spare) if spare > STEP else (0.0,)
    for swing, pitch, follow in product(_SWINGS, _PITCHES, path.follows):
        turn = hand_rotation(pitch, swing)
        if (frame @ turn).rotation[2, 2] > FROM_BELOW:
            continue
        opening = min(handle_width(joint, turn) + GRASP_ROOM, gripper.max_opening)
        # Where the front is close behind the handle, the hand may stop a little short.
        starts = (
            frame @ turn.shifted((0, 0, along)) @ Pose.at((0, 0, -short))
            for along, short in product(places, (0.0, SAME_PLACE))
        )
        ways = (path.hand_path(start, frame.position, follow, opening) for start in starts)
        if (way := next(filter(None, ways), None)) is not None:
            firmness = follow * math.exp(-2 * abs(math.sin(2 * swing)))  # Less, across a bar's corners.
            yield way._replace(score=way.score * firmness)
        elif swing == 0 and follow == 1:  # Its check shows what is in the way.
            yield HandPath([frame @ turn], 0.0)
