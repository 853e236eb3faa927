"""Spreading groups of bodies over the table, within the robot's reach and as far apart as there is room for.

Lengths here are measured from the robot's base, for an arm of the Panda's size. `Floor` scales them to others.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Literal

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout.footprints import Group, gaps, half_spans, moved, strips
from hwm.world.scene import Scene

Band = tuple[float, float]
"""The least and the greatest distance from the base, in [m]."""

# Frames are drawn and judged in batches of this many, since numpy makes a batch cost little more than one.
_BATCH = 160
# Batches drawn for one group, before it makes do with the best so far.
_BATCHES = 4

# The distances at which the arm's reach is probed.
_PROBED_RADII = np.arange(0.28, 0.83, 0.02)  # [m]
# It must get to the table there, and high enough above it to lift something.
_PROBED_HEIGHTS = (0.02, 0.14)  # [m]
# Things are kept this far inside what it reaches.
_REACH_MARGIN = 0.02  # [m]
# With fewer good radii than this, the probe says little, and the usual band is taken.
_FEWEST_RADII = 5

# Where things stand while there is room: the middle of the arm's workspace, and of the default cameras' view.
_MIDDLE_BAND = (0.36, 0.68)
_MIDDLE_LEAST_X = 0.2  # [m]
_MIDDLE_MOST_Y = 0.5  # [m]
_MIDDLE_BEARING = 1.2  # [rad] either side of straight ahead
# On a fuller table, things also stand beside the base.
_REACHABLE_BEARING = 1.9  # [rad]
# Handles, and what a group carries, may lie a little beyond the middle.
_VISITED_BAND = (0.33, 0.72)

# The rectangle that the robot's own base covers.
_BASE = np.array([[-0.04, 0.0, 0.0, 0.16, 0.14]])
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
_TOWER_BAND = (0.52, 0.62)
# A little more than a hand's width.
_TOWERS_APART = 0.22  # [m]
# The strip behind a tower, to which the forearm would have to pass through it.
_SHADOW_LENGTH = 0.4  # [m]
_SHADOW_HALF_WIDTH = 0.08  # [m]

# Side on by this much, a drawer or door opens along the ring that the arm reaches instead of out of it.
_SIDE_ON = (0.3, 1.3)  # [rad]
# A cupboard faces a camera that is within 32 degrees of straight before it. This is the cosine.
_FACES_CAMERA = 0.85

# What is too wide to lift starts this far from its goal, so that the whole way is within reach.
_SLIDE_LENGTH = (0.15, 0.25)  # [m]
_SLIDE_BAND = (0.42, 0.62)
# Its lane begins this far behind it, and the middle of that stretch must lie in this band.
_LANE_RUN_UP = 0.08  # [m]
_RUN_UP_BAND = (0.34, 0.7)
# The lane is as wide as a hand, or wider than the thing by a margin.
_LANE_HALF_WIDTH = 0.12  # [m]
_LANE_MARGIN = 0.04  # [m]


@dataclass(frozen=True)
class _Effort:
    """One try at fitting everything in: how far apart things are, and over which area they are drawn."""

    spacing: float
    area: Literal["middle", "reachable", "table"]

    @property
    def is_roomy(self) -> bool:
        return self.spacing >= _ROOMY_SPACING and self.area == "middle"


# Each is tried in turn. Space between things is given up first, and reach last.
_EFFORTS = (
    *(_Effort(spacing, "middle") for spacing in (0.16, 0.16, 0.135, 0.135, 0.11, 0.11, 0.11, 0.095)),
    *(_Effort(spacing, "reachable") for spacing in (0.11, 0.095, 0.08, 0.064, 0.045)),
    *(_Effort(spacing, "table") for spacing in (0.08, 0.064, 0.045)),
)


@dataclass
class _Taken:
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


class NoRoom(Exception):
    """No place on the table was found for the group `name`."""

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self.name = name


@lru_cache(maxsize=4)
def reach_band(robot: Robot) -> Band:
    """The distances from the base at which the hand gets to the table and above it, with a margin."""
    good = [
        radius
        for radius in _PROBED_RADII
        if all(robot.reaches(robot.fitted((radius, 0.0, height))) for height in _PROBED_HEIGHTS)
    ]
    if len(good) < _FEWEST_RADII:
        return _MIDDLE_BAND
    return good[0] + _REACH_MARGIN, good[-1] - _REACH_MARGIN


class Floor:
    """Draws a frame for each group, by rejection sampling.

    A frame must meet some needs, such as being on the table and clear of the rest. Among those that do, one is
    taken that grants the most important wishes.
    """

    def __init__(
        self, table: Array, zones: Array, scene: Scene, reach: Band, rng: np.random.Generator
    ) -> None:
        """`table` is a rectangle, and `zones` are those in which nothing may stand."""
        self._base, self._scale = scene.robot.midway.base, scene.robot.midway.scale
        self._arms = (np.array([arm.base for arm in scene.robot.every_arm]) - self._base) / self._scale
        self._reach, self._rng = reach, rng
        self._table, self._zones = self._about_base(table), self._about_base(zones)
        eyes = [camera.eye[:2] for camera in scene.sensors if camera.link is None] or [(0.0, 0.0)]
        self._eyes = (np.array(eyes) - self._base) / self._scale

    def arrange(self, groups: Sequence[Group]) -> dict[str, Array]:
        """Each group's frame in the world. Raises `NoRoom` if no effort fits them all in."""
        ordered = sorted(map(self._fitted, groups), key=lambda group: group.rank)
        for effort in _EFFORTS:
            taken = _Taken(np.concatenate([self._zones, _BASE + np.pad(self._arms, ((0, 0), (0, 3)))]))
            stuck = next((group for group in ordered if not self._place(group, taken, effort)), None)
            if stuck is None:
                return {name: self._in_world(frame) for name, frame in taken.frames.items()}
        assert stuck is not None
        raise NoRoom(stuck.name)

    def _about_base(self, rectangles: Array) -> Array:
        return self._shrunk(rectangles - np.array([*self._base, 0, 0, 0]))

    def _shrunk(self, rectangles: Array) -> Array:
        return rectangles / (self._scale, self._scale, 1.0, self._scale, self._scale)

    def _in_world(self, frame: Array) -> Array:
        return np.array([*(self._base + self._scale * frame[:2]), frame[2]])

    def _fitted(self, group: Group) -> Group:
        """The group as it would be for an arm of the usual size, at the origin."""
        return replace(
            group,
            solids=self._shrunk(group.solids),
            swept=self._shrunk(group.swept),
            visited=group.visited / self._scale,
            place=None if group.place is None else (group.place - self._base) / self._scale,
            jitter=group.jitter / self._scale,
        )

    def _place(self, group: Group, taken: _Taken, effort: _Effort) -> bool:
        """Add a group to `taken`, and return whether a place was found."""
        check_time()
        best: Array | None = None
        granted: list[bool] = []
        for _ in range(_BATCHES):
            frames = self._draw(group, effort, taken)
            allowed, wishes = self._judge(group, frames, taken, effort)
            if not allowed.any():
                continue
            index = _most_wished(allowed, wishes)
            score = [bool(wish[index]) for wish in wishes]
            if best is None or score > granted:
                best, granted = frames[index], score
            if all(score) or len(frames) == 1:
                break
        if best is None:
            return False
        # A tower may have to do without its wishes, but a lane is worth another effort.
        if group.slides_to and group.place is None and effort.is_roomy and not all(granted[:2]):
            return False
        taken.add(group, best)
        return True

    def _draw(self, group: Group, effort: _Effort, taken: _Taken) -> Array:
        """A batch of frames, (N, 3)."""
        rng = self._rng
        count = _BATCH if group.place is None or group.jitter.any() or group.yaw_jitter else 1
        if group.place is not None:
            points = group.place + rng.uniform(-1, 1, (count, 2)) * group.jitter
        elif effort.area == "table":
            points = self._table[:2] + rng.uniform(-1, 1, (count, 2)) * self._table[3:]
        else:
            points = self._draw_within_reach(group, effort, taken)
        yaws = np.arctan2(points[:, 1], points[:, 0]) if group.yaw is None else np.full(count, group.yaw)
        if group.yaw is None and len(group.swept):
            yaws += np.sign(yaws) * rng.uniform(*_SIDE_ON, count)
        return np.column_stack([points, yaws + rng.uniform(-1, 1, count) * group.yaw_jitter])

    def _draw_within_reach(self, group: Group, effort: _Effort, taken: _Taken) -> Array:
        rng, is_middle = self._rng, effort.area == "middle"
        low, high = _overlap(self._reach, _MIDDLE_BAND) if is_middle else self._reach
        radii = np.sqrt(rng.uniform(low**2, high**2, _BATCH))  # Even over the area.
        if is_middle and group.tower:
            radii[::2] = rng.uniform(*_TOWER_BAND, _BATCH // 2)
        bearing = _MIDDLE_BEARING if is_middle else _REACHABLE_BEARING
        points = _polar(radii, rng.uniform(-bearing, bearing, _BATCH))
        if group.slides_to not in taken.frames:
            return points
        away = _polar(rng.uniform(*_SLIDE_LENGTH, _BATCH), rng.uniform(-math.pi, math.pi, _BATCH))
        return taken.frames[group.slides_to][:2] + away

    def _judge(
        self, group: Group, frames: Array, taken: _Taken, effort: _Effort
    ) -> tuple[Array, list[Array]]:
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
        return is_ahead & _within(points, _overlap(self._reach, _MIDDLE_BAND))

    def _is_reached(self, group: Group, frames: Array) -> Array:
        """By each arm, at each frame."""
        points = moved(np.pad(group.visited, ((0, 0), (0, 3))), frames)[..., :2]
        return np.array(
            [_all(_within(points - base, _overlap(self._reach, _VISITED_BAND))) for base in self._arms]
        )

    def _lane_wishes(self, group: Group, points: Array, taken: _Taken) -> list[Array]:
        """For what has to slide to its goal: a clear lane, and one that is within reach."""
        if group.slides_to not in taken.frames:
            return []
        lanes = _lanes(group, points, taken.frames[group.slides_to][:2])
        run_ups = lanes[:, :2] - _polar(lanes[:, 3] - _LANE_RUN_UP / 2, lanes[:, 2])
        beyond_base = (self._reach[0], math.inf)
        is_reached = _within(points, _overlap(beyond_base, _SLIDE_BAND))
        is_reached &= _within(run_ups, _overlap(beyond_base, _RUN_UP_BAND))
        return [_clear(lanes[:, None], taken.solids[taken.others(group)]), is_reached]


def _most_wished(allowed: Array, wishes: Sequence[Array]) -> int:
    """The first allowed frame among those that grant the most important wishes."""
    for wish in wishes:
        if (allowed & wish).any():
            allowed = allowed & wish
    return int(np.argmax(allowed))


def _tower_wishes(points: Array, taken: _Taken) -> list[Array]:
    nothing_behind = _clear(_shadows(points)[:, None], taken.solids)
    return [_far(points, taken.towers, _TOWERS_APART), _within(points, _TOWER_BAND), nothing_behind]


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


def _polar(radii: Array, angles: Array) -> Array:
    return np.column_stack([radii * np.cos(angles), radii * np.sin(angles)])


def _overlap(first: Band, second: Band) -> Band:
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
