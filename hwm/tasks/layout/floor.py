"""Spreading groups of bodies over the table, within the robot's reach and as far apart as there is room for.

Lengths here are measured from the robot's base, for an arm of the Panda's size. `Floor` scales them to others.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout.floor_rules import (
    MIDDLE_BAND,
    TOWER_BAND,
    Band,
    Effort,
    FloorRules,
    Taken,
    overlap,
    polar,
)
from hwm.tasks.layout.footprints import Group
from hwm.world.scene import Scene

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

# Things are drawn in the middle of the workspace while there is room.
_MIDDLE_BEARING = 1.2  # [rad] either side of straight ahead
# On a fuller table, things also stand beside the base.
_REACHABLE_BEARING = 1.9  # [rad]

# The rectangle that the robot's own base covers.
_BASE = np.array([[-0.04, 0.0, 0.0, 0.16, 0.14]])

# Side on by this much, a drawer or door opens along the ring that the arm reaches instead of out of it.
_SIDE_ON = (0.3, 1.3)  # [rad]

# What is too wide to lift starts this far from its goal, so that the whole way is within reach.
_SLIDE_LENGTH = (0.15, 0.25)  # [m]


# Each is tried in turn. Space between things is given up first, and reach last.
_EFFORTS = (
    *(Effort(spacing, "middle") for spacing in (0.16, 0.16, 0.135, 0.135, 0.11, 0.11, 0.11, 0.095)),
    *(Effort(spacing, "reachable") for spacing in (0.11, 0.095, 0.08, 0.064, 0.045)),
    *(Effort(spacing, "table") for spacing in (0.08, 0.064, 0.045)),
)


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
        return MIDDLE_BAND
    return good[0] + _REACH_MARGIN, good[-1] - _REACH_MARGIN


class Floor:
    """Draws a frame for each group, by rejection sampling.

    A frame must meet some needs, such as being on the table and clear of the rest. Among those that do, one is
    taken that grants the most important wishes. `FloorRules` has both.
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
        self._rules = FloorRules(self._table, self._arms, reach, (np.array(eyes) - self._base) / self._scale)

    def arrange(self, groups: Sequence[Group]) -> dict[str, Array]:
        """Each group's frame in the world. Raises `NoRoom` if no effort fits them all in."""
        ordered = sorted(map(self._fitted, groups), key=lambda group: group.rank)
        for effort in _EFFORTS:
            taken = Taken(np.concatenate([self._zones, _BASE + np.pad(self._arms, ((0, 0), (0, 3)))]))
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

    def _place(self, group: Group, taken: Taken, effort: Effort) -> bool:
        """Add a group to `taken`, and return whether a place was found."""
        check_time()
        best: Array | None = None
        granted: list[bool] = []
        for _ in range(_BATCHES):
            frames = self._draw(group, effort, taken)
            allowed, wishes = self._rules.judge(group, frames, taken, effort)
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

    def _draw(self, group: Group, effort: Effort, taken: Taken) -> Array:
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

    def _draw_within_reach(self, group: Group, effort: Effort, taken: Taken) -> Array:
        rng, is_middle = self._rng, effort.area == "middle"
        low, high = overlap(self._reach, MIDDLE_BAND) if is_middle else self._reach
        radii = np.sqrt(rng.uniform(low**2, high**2, _BATCH))  # Even over the area.
        if is_middle and group.tower:
            radii[::2] = rng.uniform(*TOWER_BAND, _BATCH // 2)
        bearing = _MIDDLE_BEARING if is_middle else _REACHABLE_BEARING
        points = polar(radii, rng.uniform(-bearing, bearing, _BATCH))
        if group.slides_to not in taken.frames:
            return points
        away = polar(rng.uniform(*_SLIDE_LENGTH, _BATCH), rng.uniform(-math.pi, math.pi, _BATCH))
        return taken.frames[group.slides_to][:2] + away


def _most_wished(allowed: Array, wishes: Sequence[Array]) -> int:
    """The first allowed frame among those that grant the most important wishes."""
    for wish in wishes:
        if (allowed & wish).any():
            allowed = allowed & wish
    return int(np.argmax(allowed))
