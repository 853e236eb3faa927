"""The ways in which the arm can pass through a candidate's keyframes."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose, screw
from hwm.robot.arm import Robot
from hwm.sampling.counts import FEW
from hwm.sampling.directions import RADIANS_A_METRE
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Belief

STRIDE = 0.015
"""Between the checked poses of a straight way, in [m]: less than a finger and its margins."""
_TURN = STRIDE * RADIANS_A_METRE / 2  # [rad] between them, in which the hand's corners move about as far.
_JUMP = 0.35  # [rad] of a joint in one such step. More means that the arm has flipped to another posture.
POSTURES = FEW
"""Of the arm that are tried for each way round of the hand. Further ones are contorted."""
_HOMING = 0.04  # [s/rad^2] for straying from home, where the arm has the most freedom for what follows.


def arm_paths(
    robot: Robot, belief: Belief, keyframes: tuple[Keyframe, ...]
) -> Iterator[tuple[tuple[Keyframe, ...], list[Array]]]:
    """The keyframes, perhaps with an empty hand turned round, and a joint path to each; the nearest first.

    The path to the first keyframe is only its end, unless the keyframe says what to pass through.
    """
    if keyframes[0].via:
        if (paths := _through(robot, belief.joints, keyframes)) is not None:
            yield keyframes, paths
        return
    turns = robot.gripper.symmetries if belief.held is None else ()
    variants = [keyframes, *(tuple(_turned(keyframe, turn) for keyframe in keyframes) for turn in turns)]
    solvers = [robot.solutions(variant[0].gripper, belief.joints) for variant in variants]
    for _ in range(POSTURES):
        starts = [
            (variant, joints)
            for variant, solver in zip(variants, solvers, strict=True)
            if (joints := next(solver, None)) is not None
        ]
        for variant, joints in sorted(starts, key=lambda start: _effort(robot, belief.joints, start[1])):
            if (paths := _through(robot, joints, variant[1:])) is not None:
                yield variant, [joints[None], *paths]


def straight(robot: Robot, joints: Array, *goals: Pose) -> Array | None:
    """Joints along screw motions through `goals`."""
    poses: list[Pose] = []
    for start, goal in zip((robot.tool(joints), *goals), goals, strict=False):
        poses += screw(start, goal, 1 + int(max(start.distance(goal) / STRIDE, start.angle(goal) / _TURN)))
    return following(robot, joints, poses)


def following(robot: Robot, joints: Array, poses: Iterable[Pose]) -> Array | None:
    """These joints, and then those for each of some poses of the hand, which lie close together."""
    path = [joints]
    for pose in poses:
        found = robot.follow(pose, path[-1])
        if found is None or np.abs(found - path[-1]).max() > _JUMP:
            return None
        path.append(found)
    return np.array(path)


def _turned(keyframe: Keyframe, turn: Pose) -> Keyframe:
    return replace(keyframe, gripper=keyframe.gripper @ turn, via=tuple(hand @ turn for hand in keyframe.via))


def _through(robot: Robot, joints: Array, keyframes: tuple[Keyframe, ...]) -> list[Array] | None:
    paths: list[Array] = []
    for keyframe in keyframes:
        path = straight(robot, paths[-1][-1] if paths else joints, *keyframe.via, keyframe.gripper)
        if path is None:
            return None
        paths.append(path)
    return paths


def _effort(robot: Robot, start: Array, goal: Array) -> float:
    """Roughly the seconds that it takes, and a little for straying from home."""
    seconds = (np.abs(goal - start) / robot.velocity).max()
    return float(seconds + _HOMING * np.square(goal - robot.home)[1:].sum())
