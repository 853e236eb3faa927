"""Grasps of a shallow dish, whose lip lies too flat for the pads to lie true on it.

One fingertip comes down inside the lip, and the other goes under its edge. The dish swings as it is lifted, until
the lip is flat between the pads. So only a rollout can tell whether it holds, and how it then hangs.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hwm.collision.tolerances import GRAZE, LEEWAY, PALM_ROOM
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import PAD_LENGTH, Gripper
from hwm.sampling.directions import SLANT_STEP, TURN_STEP, UP, turns
from hwm.sampling.modes import FROM_ABOVE
from hwm.sampling.ways import GRASP_ROOM

_LEAN = SLANT_STEP / 2  # Outwards, so that both fingertips get down: one to the floor, and one to the dish's.
_BITE = PAD_LENGTH + PALM_ROOM  # From the edge inwards. A lip that is held by less swings out of the pads.


def lip_pinches(gripper: Gripper, shape: Shape, pose: Pose) -> Iterator[tuple[Pose, float]]:
    """Hands all round a dish at `pose`, in the world, and the width of what each closes on."""
    surface, bite = pose.apply(shape.skin), min(_BITE, gripper.widest_grasp)
    floor = surface[:, 2].min()
    for heading in pose.yaw + turns(TURN_STEP):
        section = Pose.at((*pose.position[:2], floor), heading)
        along, outwards, up = section.local(surface).T
        in_line = np.flatnonzero(np.abs(along) < gripper.pad)
        if not len(in_line):
            continue
        edge = in_line[outwards[in_line].argmax()]
        over = (0, outwards[edge] - bite / 2, up.max() + PAD_LENGTH)
        tips = section @ Pose.from_angles(over, -_LEAN, 0, 0) @ FROM_ABOVE
        hand = tips @ Pose.at((0, 0, -gripper.tip))
        drop = _drop(hand.apply(gripper.surface(bite + GRASP_ROOM)), shape, pose, floor)
        # Fingertips that stay higher than the edge would only sweep over the lip.
        if tips.position[2] - drop < floor + up[edge]:
            yield hand.shifted(-drop * UP), bite


def _drop(points: Array, shape: Shape, pose: Pose, floor: float) -> float:
    """How far points come down until they all but touch the dish or its floor. Each millimetre adds to the bite."""
    drop = 0.0
    while True:
        lowered = points - drop * UP
        gap = min(lowered[:, 2].min() - floor, shape.distance(pose.local(lowered))[0].min())
        if gap < GRAZE + LEEWAY:
            return drop
        drop += gap - GRAZE
