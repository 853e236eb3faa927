"""One grasp for each mode that a shape allows: from above, by the rim, and from the side."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.sampling.modes import MODES, Mode

SIDE_HEIGHT = 0.07  # [m]: lower things cannot be taken from the side without the wrist on the table.
_DEPTH, _DEEPEST = 0.015, 0.033  # [m] of the tool below an object's top.


def grasps(surface: Array, gripper: Gripper) -> Iterator[tuple[Pose, float]]:
    """Hand poses, in the frame of the surface points, and the width of what they close on."""
    found = False
    for mode in MODES:
        if mode.kind == "turn" or (mode.kind == "rim" and found):
            continue
        grasp = {"top": _from_above, "rim": _by_the_rim, "side": _from_the_side}[mode.kind](
            surface, mode, gripper
        )
        if grasp is not None and grasp[1] <= gripper.widest_grasp:
            found = found or mode.kind == "top"
            yield grasp


def _from_above(surface: Array, mode: Mode, gripper: Gripper) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    local = mode.rotation.local(surface)
    strip = local[np.abs(local[:, 0]) < gripper.pad]
    heights = np.maximum(np.linspace(top - _DEPTH, top - _DEEPEST, 10), bottom + gripper.tip_room)
    spans = [strip[np.abs(strip[:, 2] + height) < 0.004, 1] for height in heights]
    widths = np.array([np.ptp(span) if len(span) else 0.0 for span in spans])
    # As shallow as will do: on a ball or a blob, that is where it stops getting wider.
    level = int(np.argmax(widths >= 0.96 * widths.max()))
    return _centred(surface, mode.rotation.shifted((0, 0, heights[level])), gripper)


def _by_the_rim(surface: Array, mode: Mode, gripper: Gripper) -> tuple[Pose, float] | None:
    hand = mode.rotation.shifted((0, 0, max(surface[:, 2].max() - _DEPTH, surface[:, 2].min() + 0.015)))
    across = gripper.between(hand.local(surface))[:, 1]
    if not len(across) or ((across < across.max() - 0.014) & (across > across.max() - 0.04)).any():
        return None
    wall = across[across >= across.max() - 0.014]
    return hand @ Pose.at((0, (wall.min() + wall.max()) / 2, 0)), float(np.ptp(wall)) + 0.012


def _from_the_side(surface: Array, mode: Mode, gripper: Gripper) -> tuple[Pose, float] | None:
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    if top - bottom < SIDE_HEIGHT:
        return None
    heading = Pose.at((0, 0, 0), mode.rotation.yaw)
    near = heading.local(surface)[:, 0].min()
    position = heading.apply(
        np.array([min(0.0, near + 0.027), 0, max((bottom + top) / 2 - 0.01, bottom + 0.055)])
    )
    return _centred(surface, mode.rotation.shifted(position), gripper)


def _centred(surface: Array, hand: Pose, gripper: Gripper) -> tuple[Pose, float] | None:
    """Slide the hand across to the middle, if both pads would then lie flat enough to hold."""
    pads = gripper.between(hand.local(surface))
    if len(pads) < 8:
        return None
    width = float(np.ptp(pads[:, 1]))
    halves = [pads[pads[:, 0] * side > 0.007, 1] for side in (1, -1)]
    # Over a corner or a wedge, the object is much narrower at one edge of the pads than between them.
    if any(not len(half) or np.ptp(half) < width - 0.011 for half in halves):
        return None
    return hand @ Pose.at((0, (pads[:, 1].min() + pads[:, 1].max()) / 2, 0)), width
