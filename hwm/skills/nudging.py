"""The only correction that a predicted keyframe gets: a little up or down, to meet a surface."""

from __future__ import annotations

from dataclasses import replace

from hwm.collision.tolerances import STEP
from hwm.world.keyframe import Keyframe
from hwm.world.scene import Belief

NUDGE = STEP
"""The most that a keyframe is moved, in [m]."""


def finger_work(belief: Belief, keyframes: tuple[Keyframe, ...]) -> int | None:
    """The first keyframe at which the fingers close or open."""
    return next((k for k, each in enumerate(keyframes) if each.squeezes != (belief.held is not None)), None)


def nudged(keyframes: tuple[Keyframe, ...], at: int, rise: float, objects: bool) -> tuple[Keyframe, ...]:
    """The hand raised from keyframe `at` on, with or without the `objects` that it moves."""
    shift = 0, 0, min(NUDGE, max(-NUDGE, rise))

    def raised(keyframe: Keyframe) -> Keyframe:
        moved = {name: pose.shifted(shift) if objects else pose for name, pose in keyframe.objects.items()}
        return replace(keyframe, gripper=keyframe.gripper.shifted(shift), objects=moved)

    return keyframes[:at] + tuple(map(raised, keyframes[at:]))
