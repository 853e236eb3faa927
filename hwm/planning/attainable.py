"""Keyframes as a hand with one jaw, or an arm of too few joints, can have them. Predictors know of neither."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Belief, Scene


def for_the_jaw(gripper: Gripper, belief: Belief, keyframes: tuple[Keyframe, ...]) -> tuple[Keyframe, ...]:
    """An empty hand has its gap where two fingers would, and one that lets go steps clear with its fixed jaw."""
    if not gripper.parting:
        return keyframes
    if belief.held is None:
        grasps = any(keyframe.squeezes and keyframe.carries for keyframe in keyframes)
        return tuple(_shifted(each, gripper.shift_for(keyframes[0].opening, grasps)) for each in keyframes)
    opened = next(
        (index for index, keyframe in enumerate(keyframes) if not keyframe.squeezes), len(keyframes)
    )
    if opened + 1 >= len(keyframes):
        return keyframes
    after = keyframes[opened + 1 :]
    clear = replace(after[0], gripper=keyframes[opened].gripper, via=(), label="step clear")
    return (*keyframes[: opened + 1], *(_shifted(each, gripper.parting) for each in (clear, *after)))


def as_attained(
    scene: Scene, belief: Belief, keyframes: Sequence[Keyframe], paths: Sequence[Array]
) -> tuple[Keyframe, ...] | None:
    """With the hand, and what it carries, where the paths end. None if fingers would work at too great a slant."""
    attained, squeezes, moved = list[Keyframe](), belief.held is not None, dict[str, Pose]()
    grips: dict[str, Pose] = {}
    if belief.held is not None:
        grips[belief.held] = belief.tool(scene).inverse() @ belief.poses[belief.held]
    for keyframe, path in zip(keyframes, paths, strict=True):
        hand = scene.robot.tool(path[-1])
        if keyframe.squeezes != squeezes and hand.angle(keyframe.gripper) > scene.robot.slack:
            return None
        if keyframe.attached is not None:
            if keyframe.attached not in grips:
                grips[keyframe.attached] = attained[-1].gripper.inverse() @ belief.poses[keyframe.attached]
            moved[keyframe.attached] = hand @ grips[keyframe.attached]
        attained.append(replace(keyframe, gripper=hand, objects={**keyframe.objects, **moved}))
        squeezes = keyframe.squeezes
    return tuple(attained)


def kept_off_its_place(
    scene: Scene, belief: Belief, keyframes: tuple[Keyframe, ...], joints: Array
) -> tuple[Keyframe, ...]:
    """A thing that the arm can only let go at a slant is held over its place, and no lower than was meant."""
    name, robot = belief.held, scene.robot
    at = next((index for index, keyframe in enumerate(keyframes) if not keyframe.squeezes), None)
    if name is None or at is None or (there := robot.follow(keyframes[at].gripper, joints)) is None:
        return keyframes
    grip, corners = belief.tool(scene).inverse() @ belief.poses[name], belief.shape(scene, name).corners
    meant, slanted = keyframes[at].gripper @ grip, robot.tool(there) @ grip
    shift = meant.position - slanted.position
    shift[2] = meant.apply(corners)[:, 2].min() - slanted.apply(corners)[:, 2].min()
    return tuple(replace(keyframe, gripper=keyframe.gripper.shifted(shift)) for keyframe in keyframes)


def _shifted(keyframe: Keyframe, length: float) -> Keyframe:
    shift = Pose.at((0, length, 0))
    return replace(
        keyframe, gripper=keyframe.gripper @ shift, via=tuple(hand @ shift for hand in keyframe.via)
    )
