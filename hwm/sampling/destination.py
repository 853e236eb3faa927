"""What a thing is to be set down on or in, seen from above: its levels, and what takes up room there."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import cv2
import numpy as np

from hwm.collision.tolerances import FINGER, GRAZE
from hwm.geometry.pose import Array
from hwm.sampling.counts import FEW
from hwm.sampling.heightmap import NOBODY, HeightMap, distances_to, grown
from hwm.world.bearing import TOUCH
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene, cavity_frame
from hwm.world.subgoal import Move
from hwm.world.surfaces import Surface, passing_surface, surface_of

_CELLS = 60  # Along the side of a square of its area. A search's work goes with the 4th power of that.
_FINEST = 0.002  # [m]: the arm sets things down no more exactly than this.
_FLOOR_SHARE = 0.2  # A container's level floor is at least this much of its mouth.
_BRIDGED = FINGER  # [m]: half of the widest gap in a layer that the next layer lies across.
_OVERHANG = _BRIDGED / 2  # [m] by which a thing may stick out over the layer under it.
# Shares of its travel at which a door is drawn, to keep its way free.
_SWING = np.linspace(0, 1, 1 + FEW).tolist()


@dataclass(frozen=True, eq=False)
class Level:
    """A part of a destination on which a thing can lie."""

    height: float
    """In the world. On a heap, this is the highest that it may be."""
    free: Array
    """The cells that the thing may cover."""


@dataclass(frozen=True, eq=False)
class Destination:
    """The target of a move that puts its subject on, in or above something, with the subject itself left out."""

    scene: Scene
    state: Belief
    move: Move
    later: Sequence[Move] = ()
    fineness: int = 1
    """How many times finer than usual its map is."""

    @property
    def target(self) -> str:
        assert self.move.target is not None
        return self.move.target

    @property
    def is_open(self) -> bool:
        """Whether it is a ground or as large, where there is no need to save room."""
        return self._surface.is_open

    @cached_property
    def map(self) -> HeightMap:
        """Of the destination itself, with a border of one cell."""
        frame, half = self._surface.frame, self._surface.half
        cell = max(_FINEST, 2 * math.sqrt(half[0] * half[1]) / _CELLS) / self.fineness
        return self._drawn(HeightMap(frame, half + cell, cell), self._names)

    @cached_property
    def surroundings(self) -> HeightMap:
        """A coarser map, as far round it as the hand reaches from there. Each wall is a cell wider in it."""
        frame, half = self._surface.frame, self._surface.half
        cell = max(2 * _FINEST, self.map.cell)
        wide = self._drawn(HeightMap(frame, half + self.hand_radius, cell), self._names)
        wide.heights = cv2.dilate(wide.heights.astype(np.float32), np.ones((3, 3), np.uint8)).astype(float)
        return wide

    @cached_property
    def hand_radius(self) -> float:
        """How far the hand reaches to the side of the tool, in [m]."""
        return float(np.abs(self.scene.robot.gripper.surface(0.0)[:, :2]).max())

    @cached_property
    def floor(self) -> Level:
        """Where the target itself is bare and level."""
        height, level_part = self._bare
        return Level(height, level_part & (self.map.heights <= height + TOUCH) & ~self._is_taken)

    def emptied(self) -> Level:
        """The floor as it would be with no loose thing on it."""
        poses = {
            x: pose for x, pose in self.state.poses.items() if x == self.target or x in self.scene.fixtures
        }
        return replace(self, state=replace(self.state, poses=poses), later=()).floor

    def levels(self, least_cells: int) -> Iterator[Level]:
        """The floor; the level tops, of so many cells, of what lies there if things may be piled; then any heap."""
        yield self.floor
        if self.move.relation == "on" or self.is_open:
            return
        heights, cell = self.map.heights, self.map.cell
        usable = self._within & self._can_be_piled_on & (heights < self._rim - 2 * TOUCH)
        left = usable & self._is_taken
        while left.sum() >= least_cells:
            height = heights[left].min() + TOUCH / 2
            layer = left & (heights <= height + TOUCH / 2)
            left = left & ~layer
            if layer.sum() >= least_cells:
                bridged = distances_to(~grown(layer, _BRIDGED / cell)) > (_BRIDGED - _OVERHANG) / cell
                yield Level(
                    height, bridged & (heights <= height + TOUCH) & (usable | (heights < height - TOUCH))
                )
        if self.move.relation == "in":
            yield Level(self._rim, usable)

    def occupants(self) -> list[str]:
        """The bodies that take up some of the floor, or are over it."""
        owners = np.unique(self.map.owners[self._bare[1] & self._is_taken])
        return [self._names[owner] for owner in owners]

    def owner_of(self, name: str) -> int:
        """The number that a body has in the maps. One that they do not show gets a number that no cell has."""
        return self._names.index(name) if name in self._names else NOBODY - 1

    @cached_property
    def _names(self) -> list[str]:
        """The bodies that the maps show. Of two that are equally high, as a flush mat and the table, the later."""
        scene, state, subject = self.scene, self.state, self.move.subject
        carried = (
            carried_objects(scene, replace(state, held=subject), subject) if subject in state.poses else []
        )
        names = [x for x in state.poses if x != subject and x not in carried and state.shape(scene, x).parts]
        return sorted(names, key=lambda name: name not in scene.grounds)

    @cached_property
    def _surface(self) -> Surface:
        if self.move.partner is not None and self.target in self.scene.grounds:
            return passing_surface(self.scene, self.state, self.move.partner)
        return surface_of(self.scene, self.state, self.target, self.move.relation)

    @cached_property
    def _within(self) -> Array:
        (x, y), half = self.map.axes(), self._surface.half
        return (np.abs(x) <= half[0]) & (np.abs(y) <= half[1])

    @cached_property
    def _rim(self) -> float:
        """The height up to which things may be piled."""
        if self._surface.cavity is None or self.move.relation != "in":
            return math.inf
        frame = cavity_frame(self.scene, self.state, self.target, self._surface.cavity)
        return float(frame.position[2] + self._surface.cavity.size[2] / 2)

    @cached_property
    def _ground(self) -> list[str]:
        """What the floor is made of: the target, or for a region, which has no body, the fixtures."""
        return (
            [self.target]
            if self.target in self._names
            else [x for x in self._names if x in self.scene.fixtures]
        )

    @cached_property
    def _bare(self) -> tuple[float, Array]:
        """The floor's height, and the cells at which the ground is that high."""
        bare = self._drawn(
            HeightMap(self.map.frame, self._surface.half + self.map.cell, self.map.cell), self._ground
        )
        heights = bare.heights[self._within & np.isfinite(bare.heights)]
        if self._surface.cavity is not None:  # A roof is no floor.
            heights = heights[
                heights < cavity_frame(self.scene, self.state, self.target, self._surface.cavity).position[2]
            ]
        if not len(heights):
            return 0.0, np.zeros_like(self._within)
        height = np.quantile(heights, 1 - _FLOOR_SHARE if self._surface.cavity is None else _FLOOR_SHARE)
        return float(height), self._within & (np.abs(bare.heights - height) <= TOUCH / 2)

    @cached_property
    def _is_taken(self) -> Array:
        """The cells whose highest body is no part of the ground."""
        wholes = {self.scene.bodies[name].whole for name in self._ground}
        return self._owned_by([name for name in self._names if self.scene.bodies[name].whole not in wholes])

    @cached_property
    def _can_be_piled_on(self) -> Array:
        """Not what is to be left alone or what a later move needs, nor what would rock with no walls round it."""
        needed = {move.subject for move in self.later} - {self.target}
        spared = [
            x for x in self._names if x in needed or (self.scene.bodies[x].obstacle and x not in self._ground)
        ]
        if self.target not in self._names:
            spared += [x for x in self._names if x in self.scene.movable and self._rocks(x)]
        return ~self._owned_by(spared) & (self.map.heights >= self._bare[0] - TOUCH / 2)

    def _rocks(self, name: str) -> bool:
        """Whether a thing stands on a foot that is far narrower than itself."""
        corners = self.state.poses[name].apply(self.state.shape(self.scene, name).corners)
        foot = corners[corners[:, 2] < corners[:, 2].min() + GRAZE]
        return bool(FEW * np.ptp(foot[:, :2], axis=0).max() < np.ptp(corners[:, :2], axis=0).min())

    def _owned_by(self, names: Collection[str]) -> Array:
        chosen = np.array([name in names for name in self._names] + [False])  # The last stands for NOBODY.
        return chosen[self.map.owners]

    def _drawn(self, grid: HeightMap, names: Collection[str]) -> HeightMap:
        scene, state = self.scene, self.state
        moved = {move.subject for move in self.later}
        for name in names:
            shape, travels = state.shape(scene, name), [state.travel.get(name, 0.0)]
            is_other = scene.bodies[name].whole != scene.bodies[self.target].whole
            if shape.joint is not None and is_other and (self.is_open or name in moved):
                travels += _SWING
            for travel in travels:
                grid.add(shape, state.poses[name], travel, self._names.index(name))
        return grid
