"""Ranking a move's candidates, and telling which are the same."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace
from typing import TypeAlias

from hwm.collision.tolerances import SAME_PLACE
from hwm.geometry.pose import Pose
from hwm.planning.motion_plan import MotionPlan
from hwm.robot.gripper import FLIP
from hwm.sampling.counts import SEVERAL
from hwm.sampling.directions import ALIKE, RADIANS_A_METRE
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

# Some millimetres further along a thing, a hand may no longer fit where that is to go.
AS_REFINED = ALIKE / SEVERAL
_FAILURE = 30.0  # [rad] of turning the wrist that one failure is as bad as.
_SIDEWAYS = 1.5  # The same for a level hand. From above, the arm is freest for what comes next.

Ranking: TypeAlias = Callable[[Pose, Move, Candidate], float]
"""Orders a move's candidates, lowest first, given where the hand is."""


def likely_and_near(hand: Pose, move: Move, candidate: Candidate) -> float:
    first = candidate.keyframes[0]
    turn = hand.angle(first.gripper) if first.carries else _turn(hand, first.gripper)
    cost = turn + _SIDEWAYS * (1 + first.gripper.rotation[2, 2]) - math.log(candidate.score + 1e-6) / 2
    return cost + (_FAILURE * (1 - candidate.outcome.chance) if candidate.outcome else 0.0)


def _turn(a: Pose, b: Pose) -> float:
    return min(a.angle(b), a.angle(b @ FLIP))


def unlikeness(a: Candidate, b: Candidate) -> float:
    """How far apart their contacts are, as a turn and a shift together, in [rad]."""
    first, second = (c.keyframes[min(1, len(c.keyframes) - 1)] for c in (a, b))
    turn = first.gripper.angle(second.gripper) if first.carries else _turn(first.gripper, second.gripper)
    return turn + RADIANS_A_METRE * first.gripper.distance(second.gripper)


def alike(a: Candidate, b: Candidate) -> bool:
    """Whether two candidates are the same way to make a move, give or take a fresh look."""
    return unlikeness(a, b) < ALIKE


def alike_grips(a: Pose, b: Pose) -> bool:
    return _turn(a, b) + RADIANS_A_METRE * a.distance(b) < ALIKE


def same(a: Candidate, b: Candidate) -> bool:
    """Whether checking one says all there is to say of the other."""
    return (a.source, len(a.keyframes)) == (b.source, len(b.keyframes)) and all(
        RADIANS_A_METRE * (x.gripper.distance(y.gripper) + abs(x.opening - y.opening))
        + x.gripper.angle(y.gripper)
        < AS_REFINED / 2
        for x, y in zip(a.keyframes, b.keyframes, strict=True)
    )


def regained(scene: Scene, state: Belief, move: Move, hint: MotionPlan | None) -> Candidate | None:
    """A refined grasp once more, if its thing still lies as it did. A search that found it may not do so twice."""
    name = move.subject
    if hint is None or hint.move != move or not move.takes or name not in scene.movable:
        return None
    then, shape = hint.segments[0].state, state.shape(scene, name)
    before, now = then.poses[name], state.poses[name]
    shift = now.position - before.position
    if shape is not then.shape(scene, name):
        return None
    # A turn counts by how far it takes the thing out of the space that it filled, so a can's spin does not.
    turned = shape.distance(before.local(now.apply(shape.corners) - shift))[0].max()
    if math.hypot(*shift) + 2 * max(turned, 0.0) > SAME_PLACE:
        return None
    keyframes = tuple(
        replace(
            k,
            gripper=k.gripper.shifted(shift),
            objects={
                x: now.shifted(pose.position - before.position) for x, pose in k.objects.items() if x == name
            },
        )
        for k in hint.candidate.keyframes
    )
    return replace(hint.candidate, keyframes=keyframes)
