"""Judging the places that `floor` draws for a group: what a place must meet, and what is only wished of it.

Lengths are measured from the robot's base, for an arm of the Panda's size.
"""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Literal

import numpy as np

from hwm.geometry.pose import Array
from hwm.tasks.layout.footprints import Group, gaps, half_spans, moved, strips

Band = tuple[float, float]
"""The least and the greatest distance from the base, in [m]."""

# Where things stand while there is room: the middle of the arm's workspace, and of the default cameras' view.
MIDDLE_BAND = (0.36, 0.68)
_MIDDLE_LEAST_X = 0.2  # [m]
_MIDDLE_MOST_Y = 0.5  # [m]
# Handles, and what a group carries, may lie a little beyond the middle.
_VISITED_BAND = (0.33, 0.72)

# Nothing is drawn nearer than this to the table's edge.
_EDGE = 0.01  # [m]
# Nor nearer than this to anything else, so that things never touch.
_LEAST_GAP = 0.003  # [m]
# A spacing is between the centres of blocks that span this much. Larger things keep the same gap.
_BLOCK_SPAN = 0.06  # [m]
# With this spacing an open gripper fits between two blocks.
_ROOMY_SPACING = 0.11  # [m]
# Beside something over the first height, the second is kept free, since a hand is wider than its fingers.
_GAPS_BESIDE_TALL = ((0.1, 0.08), (0.15, 0.13))  # [m]
# Between the centres of two pads.
_PADS_APART = 0.2  # [m]
# The same, and the spacing, for fixtures with a position. Asking for more would use up their jitter.
_PLACED_PADS_APART = 0.15  # [m]
_PLACED_FIXTURE_SPACING = 0.075  # [m]

# Towers stand where the arm reaches highest.
TOWER_BAND = (0.52, 0.62)
# A little more than a hand's width.
_TOWERS_APART = 0.22  # [m]
# The strip behind a tower, to which the forearm would have to pass through it.
_SHADOW_LENGTH = 0.4  # [m]
_SHADOW_HALF_WIDTH = 0.08  # [m]

# A cupboard faces a camera that is within 32 degrees of straight before it. This is the cosine.
_FACES_CAMERA = 0.85

# Where a thing starts that is too wide to lift, and so has to slide to its goal.
_SLIDE_BAND = (0.42, 0.62)
# Its lane begins this far behind it, and the middle of that stretch must lie in this band.
_LANE_RUN_UP = 0.08  # [m]
_RUN_UP_BAND = (0.34, 0.7)
# The lane is as wide as a hand, or wider than the thing by a margin.
_LANE_HALF_WIDTH = 0.12  # [m]
_LANE_MARGIN = 0.04  # [m]


@dataclass(frozen=True)
class Effort:
    """One try at fitting everything in: how far apart things are, and over which area they are drawn."""

    spacing: float
    area: Literal["middle", "reachable", "table"]

    @property
    def is_roomy(self) -> bool:
        return self.spacing >= _ROOMY_SPACING and self.area == "middle"


@dataclass
class Taken:
    """What the groups that have a place so far have made of the table."""

    reserved: Array
    """Rectangles in which nothing may stand."""
    solids: Array = field(default_factory=lambda: np.empty((0, 5)))
    heights: Array = field(default_factory=lambda: np.empty(0))
    owners: list[str] = field(default_factory=list)
    """The group of each of `solids`."""
    shadows: Array = field(default_factory=lambda: np.empty((0, 5)))
    towers: list[Array] = field(default_factory=list)
    pads: list[Array] = field(default_factory=list)
    frames: dict[str, Array] = field(default_factory=dict)

    def add(self, group: Group, frame: Array) -> None:
        point = frame[None, :2]
        reserved = [self.reserved, moved(group.swept, frame[None])[0]]
        if group.slides_to in self.frames:
            reserved.append(_lanes(group, point, self.frames[group.slides_to][:2]))
        self.reserved = np.concatenate(reserved)
        self.solids = np.concatenate([self.solids, moved(group.solids, frame[None])[0]])
        self.heights = np.concatenate([self.heights, group.heights])
        self.owners += [group.name] * len(group.solids)
        self.frames[group.name] = frame
        if group.is_pad:
            self.pads.append(frame[:2])
        if group.tower:
            self.towers.append(frame[:2])
            self.shadows = np.concatenate([self.shadows, _shadows(point)])

    def others(self, group: Group) -> list[bool]:
        """Which of `solids` a group keeps away from: all but those that it is to slide to."""
        return [owner != group.slides_to for owner in self.owners]


class FloorRules:
    """The needs and the wishes for places on one table, with one robot and its cameras."""

    def __init__(self, table: Array, arms: Array, reach: Band, eyes: Array) -> None:
        """`table` is a rectangle. `arms` and `eyes` have the x and y of each arm's base and each fixed camera."""
        self._table, self._arms, self._reach, self._eyes = table, arms, reach, eyes

    def judge(self, group: Group, frames: Array, taken: Taken, effort: Effort) -> tuple[Array, list[Array]]:
        """Which frames will do, and which of them grant each wish, the most important first."""
        solids, points = moved(group.solids, frames), frames[:, :2]
        between = gaps(solids, taken.solids)
        apart = np.linalg.norm(solids[:, :, None, :2] - taken.solids[:, :2], axis=-1)

        def spaced(spacing: float) -> Array:
            is_wide = (between >= spacing - _BLOCK_SPAN) & (apart >= spacing)
            return _all(is_wide[..., taken.others(group)])

        fits = self._is_on_table(solids) & _clear(solids, taken.reserved) & _all(between > _LEAST_GAP)
        if len(group.swept):
            fits &= _clear(moved(group.swept, frames), taken.solids)
        by_each_arm = self._is_reached(group, frames)
        reached = np.asarray(by_each_arm.any(axis=0))
        clear_of_tall = _all(between >= _gaps_for_height(np.maximum(group.heights[:, None], taken.heights)))
        unshadowed = _clear(solids, taken.shadows)
        for_tower = _tower_wishes(points, taken) if group.tower else []

        if group.place is not None:
            # The file's word stands, so even to fit is only a wish. The check for overlaps has the last word.
            if group.is_fixed:
                wishes = [_far(points, taken.pads, _PLACED_PADS_APART), spaced(_PLACED_FIXTURE_SPACING)]
            else:
                wishes = [
                    spaced(_ROOMY_SPACING),
                    clear_of_tall,
                    unshadowed,
                    spaced(effort.spacing),
                    *for_tower,
                ]
            return np.ones(len(frames), dtype=bool), [fits, reached, *wishes]

        allowed = fits & spaced(effort.spacing)
        if effort.area == "middle":
            allowed &= self._is_in_middle(points)
        if effort.is_roomy and not group.tower:
            allowed &= reached & clear_of_tall & unshadowed
        wishes = self._lane_wishes(group, points, taken)
        if group.is_pad:
            wishes.append(_far(points, taken.pads, _PADS_APART))
        if group.is_roofed:
            wishes.append(_faces_a_camera(frames, self._eyes))
        # What things are brought to serves all arms, if there is room where they all reach.
        shared = [np.asarray(by_each_arm.all(axis=0))] * (
            len(self._arms) > 1 and (group.is_fixed or group.tower > 0)
        )
        return allowed, [*wishes, reached, *shared, clear_of_tall, unshadowed, *for_tower]

    def _is_on_table(self, solids: Array) -> Array:
        farthest = np.abs(solids[..., :2] - self._table[:2]) + half_spans(solids)
        return _all(farthest <= self._table[3:] - _EDGE)

    def _is_in_middle(self, points: Array) -> Array:
        is_ahead = (points[:, 0] >= _MIDDLE_LEAST_X) & (np.abs(points[:, 1]) <= _MIDDLE_MOST_Y)
        return is_ahead & _within(points, overlap(self._reach, MIDDLE_BAND))

    def _is_reached(self, group: Group, frames: Array) -> Array:
        """By each arm, at each frame."""
        points = moved(np.pad(group.visited, ((0, 0), (0, 3))), frames)[..., :2]
        return np.array(
            [_all(_within(points - base, overlap(self._reach, _VISITED_BAND))) for base in self._arms]
        )

    def _lane_wishes(self, group: Group, points: Array, taken: Taken) -> list[Array]:
        """For what has to slide to its goal: a clear lane, and one that is within reach."""
        if group.slides_to not in taken.frames:
            return []
        lanes = _lanes(group, points, taken.frames[group.slides_to][:2])
        run_ups = lanes[:, :2] - polar(lanes[:, 3] - _LANE_RUN_UP / 2, lanes[:, 2])
        beyond_base = (self._reach[0], math.inf)
        is_reached = _within(points, overlap(beyond_base, _SLIDE_BAND))
        is_reached &= _within(run_ups, overlap(beyond_base, _RUN_UP_BAND))
        return [_clear(lanes[:, None], taken.solids[taken.others(group)]), is_reached]


def _tower_wishes(points: Array, taken: Taken) -> list[Array]:
    nothing_behind = _clear(_shadows(points)[:, None], taken.solids)
    return [_far(points, taken.towers, _TOWERS_APART), _within(points, TOWER_BAND), nothing_behind]


def _gaps_for_height(heights: Array) -> Array:
    needed = np.zeros(heights.shape)
    for height, gap in _GAPS_BESIDE_TALL:
        needed[heights > height] = gap
    return needed


def _faces_a_camera(frames: Array, eyes: Array) -> Array:
    towards = eyes[:, None] - frames[:, :2]
    turns = np.arctan2(towards[..., 1], towards[..., 0]) - frames[:, 2]
    return np.asarray((-np.cos(turns) > _FACES_CAMERA).any(axis=0))


def _shadows(points: Array) -> Array:
    """The rectangle behind each point, as seen from the base."""
    return strips(points, points + _SHADOW_LENGTH * _unit(points), _SHADOW_HALF_WIDTH)


def _lanes(group: Group, points: Array, target: Array) -> Array:
    """The rectangle that a group passes over as it slides from each point to the target, with a run-up."""
    radius = float(np.hypot(*group.solids[0, 3:]))
    along = _unit(target - points)
    half_width = max(_LANE_HALF_WIDTH, radius + _LANE_MARGIN)
    return strips(points - along * (radius + _LANE_RUN_UP), target + along * radius, half_width)


def _unit(vectors: Array) -> Array:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-6)


def polar(radii: Array, angles: Array) -> Array:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def overlap(first: Band, second: Band) -> Band:
    return max(first[0], second[0]), min(first[1], second[1])


def _within(points: Array, band: Band) -> Array:
    radii = np.linalg.norm(points, axis=-1)
    return (band[0] <= radii) & (radii <= band[1])


def _all(tests: Array) -> Array:
    """For each frame, whether it passes all of its tests."""
    return np.asarray(tests.all(axis=tuple(range(1, tests.ndim))))


def _clear(rectangles: Array, others: Array) -> Array:
    return _all(gaps(rectangles, others) > 0)


def _far(points: Array, others: list[Array], distance: float) -> Array:
    return _all(np.linalg.norm(points[:, None] - np.reshape(others, (-1, 2)), axis=-1) >= distance)
