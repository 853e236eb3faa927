"""The usual grasps: one for each mode that a shape allows, from above, by the rim or from the side.

The shipped keyframe network was trained on these, so other numbers here call for training it anew.
"""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hwm.collision.tolerances import PALM_ROOM, STEP
from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.sampling.modes import RIM_MODES, SIDE_MODES, TOP_MODES
from hwm.sampling.ways import WIDTH_DOUBT

GRASP_DEPTH = 0.015
"""How far the tool is below a thing's top when the whole pads are on it, in [m]."""
_LEVELS = 10  # Depths that are tried, from that to where the palm would touch.
_SLICE = 0.004  # [m] above and below a level, within which the width there is measured.
_AS_WIDE = 0.96  # Of the greatest width. On a ball or a blob, the pads need go no deeper than that.
_WALL = 0.014  # [m]: the thickest wall that is taken for a rim.
_BELOW_THE_MIDDLE = STEP  # [m]. The hand slopes down, so its pads are then level with the middle.
LOWEST_SIDE = 0.055
"""The height of the tool, in [m], at which a hand from the side keeps its wrist off the floor."""
_LEAST_POINTS = 8  # Between the pads. Fewer are only a corner.
_PAD_EDGE = 0.007  # [m] from the middle of a pad, where its edges begin.

SIDE_HEIGHT = LOWEST_SIDE + GRASP_DEPTH
"""Lower things cannot be taken from the side, in [m]."""


def usual_grasps(surface: Array, gripper: Gripper) -> Iterator[tuple[Pose, float]]:
    """Hand poses, in the upright frame of the surface points, and the width of what each closes on."""

    def spanned(found: list[tuple[Pose, float] | None]) -> list[tuple[Pose, float]]:
        return [grasp for grasp in found if grasp is not None and grasp[1] <= gripper.widest_grasp]

    across = spanned([_from_above(surface, mode.rotation, gripper) for mode in TOP_MODES])
    yield from across or spanned([_by_the_rim(surface, mode.rotation, gripper) for mode in RIM_MODES])
    yield from spanned([_from_the_side(surface, mode.rotation, gripper) for mode in SIDE_MODES])


def _from_above(surface: Array, rotation: Pose, gripper: Gripper) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    local = rotation.local(surface)
    strip = local[np.abs(local[:, 0]) < gripper.pad]
    deepest = max(GRASP_DEPTH, gripper.palm - PALM_ROOM)
    heights = np.maximum(np.linspace(top - GRASP_DEPTH, top - deepest, _LEVELS), bottom + gripper.tip_room)
    slices = [strip[np.abs(strip[:, 2] + height) < _SLICE, 1] for height in heights]
    widths = np.array([np.ptp(each) if len(each) else 0.0 for each in slices])
    shallowest = int(np.argmax(widths >= _AS_WIDE * widths.max()))
    return _centred(surface, rotation.shifted((0, 0, heights[shallowest])), gripper)


def _by_the_rim(surface: Array, rotation: Pose, gripper: Gripper) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    hand = rotation.shifted((0, 0, max(top - GRASP_DEPTH, bottom + GRASP_DEPTH)))
    across = gripper.between(hand.local(surface))[:, 1]
    if not len(across):
        return None
    outside = across.max()
    # The inner finger must find nothing else in its way.
    if ((across < outside - _WALL) & (across > outside - gripper.max_opening / 2)).any():
        return None
    wall = across[across >= outside - _WALL]
    return hand @ Pose.at((0, (wall.min() + outside) / 2, 0)), float(np.ptp(wall)) + WIDTH_DOUBT


def _from_the_side(surface: Array, rotation: Pose, gripper: Gripper) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    if top - bottom < SIDE_HEIGHT:
        return None
    heading = Pose.at((0, 0, 0), rotation.yaw)
    deepest = max(
        GRASP_DEPTH, gripper.palm - 2 * PALM_ROOM
    )  # The hand slopes, so one edge of its palm leads.
    ahead = min(0.0, heading.local(surface)[:, 0].min() + deepest)
    height = max((bottom + top) / 2 - _BELOW_THE_MIDDLE, bottom + LOWEST_SIDE)
    return _centred(surface, rotation.shifted(heading.apply(np.array([ahead, 0, height]))), gripper)


def _centred(surface: Array, hand: Pose, gripper: Gripper) -> tuple[Pose, float] | None:
    """Slide the hand across to the middle, if both pads would then lie flat enough to hold."""
    pads = gripper.between(hand.local(surface))
    if len(pads) < _LEAST_POINTS:
        return None
    width = float(np.ptp(pads[:, 1]))
    # Over a corner or a wedge, the thing is much narrower at one edge of the pads than between them.
    edges = [pads[pads[:, 0] * side > _PAD_EDGE, 1] for side in (1, -1)]
    if any(not len(edge) or np.ptp(edge) < width - gripper.pad for edge in edges):
        return None
    return hand @ Pose.at((0, (pads[:, 1].min() + pads[:, 1].max()) / 2, 0)), width
