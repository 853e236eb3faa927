"""A thing as it is set down from above: its outline, and where the hand is likely to be on it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.arm import hand_rotation
from hwm.robot.gripper import Gripper
from hwm.sampling.grasp_modes import GRASP_DEPTH
from hwm.sampling.heightmap import HeightMap
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Scene, WorldState

RELEASE_ROOM = 0.009
"""How far the fingers open to let go, in [m]: enough to clear a thing that lies a little askew."""
_PINCH_CELLS = 4  # Across a finger's pad, in the search for a place to pinch.


@dataclass(frozen=True, eq=False)
class Footprint:
    """A thing in a level frame, with the middle of its outline's box at the origin and its bottom at z = 0."""

    shape: Shape
    gripper: Gripper
    pose: Pose
    """Of the body, in that frame."""
    size: Array

    @property
    def radius(self) -> float:
        return math.hypot(*self.size[:2]) / 2

    def outline(self, yaw: float, cell: float, margin: float = 0.0) -> Array:
        """The cells that it covers when it is turned by `yaw`, on a grid that reaches `margin` further."""
        turn = Pose.at((0, 0, 0), yaw)
        grid = HeightMap(Pose(), np.abs(turn.rotation[:2, :2]) @ self.size[:2] / 2 + margin, cell)
        grid.add(self.shape, turn @ self.pose)
        return np.isfinite(grid.heights)

    @cached_property
    def hands(self) -> list[Array]:
        """Points of the hand as it lets go, for each of the likeliest grasps from above."""
        gripper = self.gripper
        height = max(self.size[2] - GRASP_DEPTH * gripper.pinches, gripper.tip_room)
        return [
            (Pose.at((*place, height), yaw) @ hand_rotation(0)).apply(
                gripper.surface(min(width + RELEASE_ROOM, gripper.max_opening))
            )
            for place, yaw, width in self._grasps()
        ]

    def _grasps(self) -> list[tuple[Array, float, float]]:
        """The place, the yaw and the width of each: across the narrowest part, or else at the rim."""
        if not self.gripper.pinches:
            return [(self.pose.apply(self.shape.center_of_mass)[:2], 0.0, 0.0)]
        pinches = [pinch for yaw in (0.0, math.pi / 2) for pinch in self._pinch(yaw)]
        if not pinches:
            return [(np.array([0, self.size[1] / 2 - RELEASE_ROOM / 2]), 0.0, RELEASE_ROOM)]
        narrowest = min(width for _, _, width in pinches)
        return [pinch for pinch in pinches if pinch[2] <= narrowest + RELEASE_ROOM / 2]

    def _pinch(self, yaw: float) -> Iterator[tuple[Array, float, float]]:
        """Where fingers that are turned by `yaw` get round the outline, nearest to the centre of mass."""
        cell, turn = 2 * self.gripper.pad / _PINCH_CELLS, Pose.at((0, 0, 0), yaw)
        outline = self.outline(-yaw, cell, margin=cell)
        weight = turn.local(self.pose.apply(self.shape.center_of_mass))[:2]
        # The pads are several rows wide, and close on all of those rows at once.
        rows = np.pad(outline, ((_PINCH_CELLS // 2, _PINCH_CELLS // 2), (0, 0)))
        under_pads = np.lib.stride_tricks.sliding_window_view(rows, _PINCH_CELLS + 1, axis=0).any(axis=2)
        row, edge = np.nonzero(np.diff(under_pads, axis=1))
        starts, ends = edge[::2] + 1, edge[1::2]
        widths = (ends - starts + 1) * cell
        places = (np.column_stack([row[::2], (starts + ends) / 2]) - np.array(outline.shape) // 2) * cell
        usable = outline[row[::2], (starts + ends) // 2] & (widths <= self.gripper.widest_grasp)
        if usable.any():
            best = np.argmin(np.where(usable, np.linalg.norm(places - weight, axis=1), np.inf))
            yield turn.apply(np.append(places[best], 0))[:2], yaw, float(widths[best])


def footprint_of(scene: Scene, state: WorldState, name: str) -> Footprint:
    """With the side up that is up now, and x along that of its upright frame. An unseen thing stands upright."""
    rotation = np.eye(3)
    if name in state.poses:
        rotation = (upright_frame_of(scene, state, name).inverse() @ state.poses[name]).rotation
    return _footprint(state.shape(scene, name), scene.robot.gripper, tuple(rotation.round(9).ravel()))


def extents(scene: Scene, state: WorldState, name: str) -> Array:
    """A thing's size, the way up that it is."""
    return footprint_of(scene, state, name).size


@lru_cache(maxsize=256)
def _footprint(shape: Shape, gripper: Gripper, rotation: tuple[float, ...]) -> Footprint:
    turned = Pose.of((0, 0, 0), np.reshape(rotation, (3, 3)))
    corners = turned.apply(shape.corners)
    low, high = corners.min(axis=0), corners.max(axis=0)
    return Footprint(shape, gripper, turned.shifted((*(low + high)[:2] / -2, -low[2])), high - low)
