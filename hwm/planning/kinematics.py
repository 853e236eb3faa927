"""The ways in which the arm can pass through a candidate's keyframes."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, pairwise, zip_longest

import numpy as np

from hwm.collision.tolerances import FARTHEST
from hwm.geometry.pose import Array, Pose, screw
from hwm.planning.attainable import as_attained, for_the_jaw, kept_off_its_place
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot
from hwm.sampling.counts import FEW
from hwm.sampling.directions import RADIANS_A_METRE
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Belief, Scene

STRIDE = 0.015
"""Between the checked poses of a straight way, in [m]: less than a finger and its margins."""
_TURN = STRIDE * RADIANS_A_METRE / 2  # [rad] between them, in which the hand's corners move about as far.
_JUMP = 0.35  # [rad] of a joint in one such step. More means that the arm has flipped to another posture.
POSTURES = FEW
"""Of the arm that are tried for each way round of the hand. Further ones are contorted."""
TURNINGS = (
    0.0,
    1 / 2,
    1.0,
)  # Shares of the hand's turn that a base makes, where the arm alone cannot go all the way.
_HOMING = 0.04  # [s/rad^2] for straying from home, where the arm has the most freedom for what follows.


def arm_paths(
    scene: Scene, belief: Belief, keyframes: tuple[Keyframe, ...], as_given: bool = False
) -> Iterator[tuple[tuple[Keyframe, ...], list[Array]]]:
    """The keyframes, perhaps with an empty hand turned round, and a joint path to each; the nearest first.

    The path to the first keyframe is only its end, unless the keyframe says what to pass through. They are fitted
    to a hand with one jaw, unless they were found for this very hand, and are to be taken `as_given`.
    """
    robot = scene.robot
    turns = robot.gripper.symmetries if belief.held is None and not keyframes[0].via else ()
    turns = () if as_given and robot.gripper.parting else turns
    variants = [keyframes, *(tuple(_turned(keyframe, turn) for keyframe in keyframes) for turn in turns)]
    variants = variants if as_given else [for_the_jaw(robot.gripper, belief, each) for each in variants]
    steps = (b.gripper.position - a.gripper.position for a, b in pairwise(keyframes))
    may_drive = robot.shared and any(math.hypot(*step[:2]) > FARTHEST for step in steps)
    turnings = (None, *(TURNINGS if may_drive else ()))
    # Each way to move a base has its turn before another posture of the arm.
    ways = zip_longest(*(_postures(scene, belief, variants, turning) for turning in turnings))
    for variant, paths in filter(None, chain.from_iterable(ways)):
        if not robot.slack:
            yield variant, paths
        elif (attained := as_attained(scene, belief, variant, paths)) is not None:
            yield attained, paths


def _postures(
    scene: Scene, belief: Belief, variants: list[tuple[Keyframe, ...]], turning: float | None
) -> Iterator[tuple[tuple[Keyframe, ...], list[Array]]]:
    robot = scene.robot
    if variants[0][0].via:
        if (paths := _through(robot, belief.joints, variants[0], turning)) is not None:
            yield variants[0], paths
        return
    solvers = [robot.solutions(variant[0].gripper, belief.joints, in_passing=True) for variant in variants]
    for _ in range(POSTURES):
        starts = [
            (variant, joints)
            for variant, solver in zip(variants, solvers, strict=True)
            if (joints := next(solver, None)) is not None
        ]
        for variant, joints in sorted(starts, key=lambda start: _effort(robot, belief.joints, start[1])):
            variant = kept_off_its_place(scene, belief, variant, joints) if robot.slack else variant
            if (paths := _through(robot, joints, variant[1:], turning)) is not None:
                yield variant, [joints[None], *paths]


def straight(robot: Robot, joints: Array, *goals: Pose, turning: float | None = None) -> Array | None:
    """Joints along screws through `goals`. With `turning`, a base goes along, and takes that share of turns."""
    poses: list[Pose] = []
    for start, goal in zip((robot.tool(joints), *goals), goals, strict=False):
        poses += screw(start, goal, 1 + int(max(start.distance(goal) / STRIDE, start.angle(goal) / _TURN)))
    return following(robot, joints, poses, turning)


def following(
    robot: Robot, joints: Array, poses: Iterable[Pose], turning: float | None = None
) -> Array | None:
    """These joints, and then those for each of some poses of the hand, which lie close together."""
    path = [joints]
    for pose in poses:
        start = path[-1]
        if turning is not None and isinstance(robot, MobileRobot):
            start = robot.drawn_along(start, pose, turning)
        found = robot.follow(pose, start)
        if found is None or np.abs(found - path[-1]).max() > _JUMP:
            return None
        path.append(found)
    return np.array(path)


def _turned(keyframe: Keyframe, turn: Pose) -> Keyframe:
    return replace(keyframe, gripper=keyframe.gripper @ turn, via=tuple(hand @ turn for hand in keyframe.via))


def _through(
    robot: Robot, joints: Array, keyframes: tuple[Keyframe, ...], turning: float | None
) -> list[Array] | None:
    """With `turning`, a base goes along on the long ways. Without any of those, there is then no path."""
    paths: list[Array] = []
    for keyframe in keyframes:
        start = paths[-1][-1] if paths else joints
        is_long = math.dist(robot.tool(start).position[:2], keyframe.gripper.position[:2]) > FARTHEST
        path = straight(robot, start, *keyframe.via, keyframe.gripper, turning=turning if is_long else None)
        if path is None:
            return None
        paths.append(path)
    return (
        paths
        if turning is None or not np.allclose(paths[-1][-1][: robot.shared], joints[: robot.shared])
        else None
    )


def _effort(robot: Robot, start: Array, goal: Array) -> float:
    """Roughly the seconds that it takes, and a little for straying from home."""
    seconds = (np.abs(goal - start) / robot.velocity).max()
    return float(seconds + _HOMING * np.square(goal - robot.home)[1:].sum())
