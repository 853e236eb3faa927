"""The only correction that a predicted keyframe gets: a little up or down, to meet a surface."""

from __future__ import annotations

from dataclasses import replace

from hwm.geometry.pose import Pose
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move

NUDGE = 0.01
"""The most that a keyframe is moved, in [m]."""
RELEASE_GAP = 0.0008  # [m] between a thing and its support when the fingers open.
_TIP_ROOM = (
    0.0105  # [m] from the bottom of what is grasped up to the tool frame, which clears the fingertips.
)


def nudged(scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]) -> tuple[Keyframe, ...]:
    """A release or a push is moved onto its surface, and a grasp of something flat off the surface under it."""
    at = next(
        (k for k, keyframe in enumerate(keyframes) if keyframe.squeezes != (belief.held is not None)), None
    )
    if move.kind == "push":
        at = next((k for k, keyframe in enumerate(keyframes) if keyframe.carries), None)
    if at is None:
        return keyframes
    if move.kind == "place" and move.target is not None and move.subject in keyframes[at].objects:
        surface = move.spot.pose.position[2] if move.spot else bounds(scene, belief, move.target)[1][2]
        corners = keyframes[at].objects[move.subject].apply(scene.bodies[move.subject].shape.corners)
        rise = surface + RELEASE_GAP - corners[:, 2].min()
        # What has slipped up in the hand is let fall that little, so that the fingertips stay clear.
        rise = max(rise, surface + RELEASE_GAP + _TIP_ROOM - keyframes[at].gripper.position[2])
    elif move.kind == "push":
        rise = belief.poses[move.subject].position[2] - keyframes[at].objects[move.subject].position[2]
    elif move.kind == "grasp":
        rise = max(
            0.0, bounds(scene, belief, move.subject)[0][2] + _TIP_ROOM - keyframes[at].gripper.position[2]
        )
    else:
        return keyframes

    def raised(pose: Pose) -> Pose:
        return pose.shifted((0, 0, min(NUDGE, max(-NUDGE, rise))))

    def moved(keyframe: Keyframe) -> Keyframe:
        objects = {name: raised(pose) for name, pose in keyframe.objects.items()}
        return replace(
            keyframe,
            gripper=raised(keyframe.gripper),
            objects=keyframe.objects if move.kind == "grasp" else objects,
        )

    return keyframes[:at] + tuple(map(moved, keyframes[at:]))
