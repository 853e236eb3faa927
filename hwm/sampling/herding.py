"""The sampler for lanes: ways of a blade over the ground that gather loose things and bring them to one place.

It takes each thing to stay where it first meets the blade. A rollout knows better, and has the last word.
"""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hwm.collision.floor_map import AMPLE, CELL, FloorMap
from hwm.collision.routes import Routes
from hwm.collision.tolerances import BASE_MARGIN, BASE_WIDTH, FARTHEST, STEP, TO_SPARE, TRANSIT_MARGIN
from hwm.geometry.pose import Array
from hwm.sampling.counts import FEW, MULTITUDE, SEVERAL, SOME
from hwm.sampling.directions import TURN_STEP
from hwm.sampling.ways import LEAVING
from hwm.world.scene import Belief, Scene

_STRIDE = CELL / 2  # [m] between the poses of a lane.
_AHEAD = SEVERAL  # Points of the map by which a blade steers ahead on its route.
_RETURN = SEVERAL * BASE_WIDTH  # [m] of sweeping that it takes as long to lift a blade and begin anew.
_NOT_THERE = BASE_WIDTH  # [m] that it counts as if a thing is not in its place, however near that is.


class Lane(NamedTuple):
    """One way of the blade."""

    poses: Array
    """Rows of the x and y of its middle, and of its heading."""
    worth: float
    """How much of their way it takes the things, for the time that it takes."""


class Herd:
    """Things on the ground that are to go to a `target` there, before a blade of some `width` and `height`."""

    def __init__(
        self,
        scene: Scene,
        state: Belief,
        names: Sequence[str],
        target: str,
        width: float,
        height: float,
        ignore: Collection[str],
    ) -> None:
        """`ignore` is the tool. All else is in the blade's way."""
        from scipy.ndimage import distance_transform_edt

        self._floor = floor = FloorMap(scene)
        self._places = np.array([state.poses[name].position[:2] for name in names])
        self._size = float(np.mean([state.shape(scene, name).size.max() for name in names]))
        self._half, self._target = width / 2, state.poses[target]
        self._target_half = state.shape(scene, target).size[:2] / 2
        profile = np.array([[floor.height, floor.height + height, 0.0]])
        others = floor.names(state, [*names, *ignore])
        self._gaps = floor.gaps(state, profile, others)
        gaps = floor.gaps(state, profile + (0, 0, self._half - TRANSIT_MARGIN), others)
        # The goal is the point that lies deepest in the target, of those that the blade has room at.
        depths = np.where(gaps >= BASE_MARGIN, self._depths(floor.points), -np.inf)
        goal = floor.points.reshape(-1, 2)[np.argmax(depths.round(2) + STEP * gaps / AMPLE)]
        routes = Routes(floor, gaps, goal)
        is_cut_off = np.isinf(routes.costs)
        self.has_a_way = bool(depths.max() > 0 and not is_cut_off.all())
        # What lies by a wall goes the way of the nearest point that the blade's middle gets to.
        off, nearest = distance_transform_edt(is_cut_off, CELL, return_indices=True)
        self._lengths = np.nan_to_num(routes.costs[tuple(nearest)] + off, posinf=0.0)
        self._aims = routes.towards_the_start(_AHEAD)[tuple(nearest)]
        self._goal = goal

    def lanes(self, most: float, rng: Generator) -> Iterator[Lane]:
        """The best first. No two are alike. With more than `most` things, a lane is apt to fail."""
        left = self._to_go(self._places)
        if not self.has_a_way or not left.any():
            return
        poses, ends = self._drawn(left, rng)
        gains, shares, ends = self._foreseen(poses, ends, left)
        gains *= np.minimum(1, most / np.maximum(shares.sum(axis=1, keepdims=True), 1)) ** 2
        own = gains.sum(axis=1)
        # The fattest lane may leave strips to both sides, so each counts with the best that could follow it.
        seconds, times = (1 - shares) @ np.maximum(gains, 0).T, _RETURN + _STRIDE * ends
        worths = ((TO_SPARE * own[:, None] + seconds) / (times[:, None] + times)).max(axis=1)
        seen = set[tuple[bytes, int]]()
        for k in np.argsort(-worths):
            key = (shares[k] > 0).tobytes(), round(poses[k, 0, 2] / TURN_STEP)
            if own[k] > STEP and key not in seen:
                seen.add(key)
                yield Lane(poses[k, : ends[k] + 1], float(worths[k]))

    def _depths(self, places: Array) -> Array:
        """How far each lies within the target's edge."""
        local = (places - self._target.position[:2]) @ self._target.rotation[:2, :2]
        return np.asarray((self._target_half - np.abs(local)).min(axis=-1))

    def _to_go(self, places: Array) -> Array:
        """What it still costs to bring a thing from each place to the target, in [m]."""
        lengths = self._floor.at(self._lengths, places.reshape(-1, 2)).reshape(places.shape[:-1])
        return np.where(self._depths(places) > self._size / 2, 0.0, lengths + _NOT_THERE)

    def _aim(self, places: Array) -> Array:
        """Where to steer for, from each place."""
        cells = np.clip(self._floor.cells(places).round().astype(int), 0, np.array(self._gaps.shape) - 1)
        return np.asarray(self._aims[cells[:, 0], cells[:, 1]])

    def _drawn(self, left: Array, rng: Generator) -> tuple[Array, Array]:
        """Lanes, (L, K, 3), and the last row of each that has room. Each begins behind a thing that has far to go."""
        places, count = self._places, MULTITUDE
        first = rng.choice(len(places), count, p=left**SOME / (left**SOME).sum())
        # It heads for another thing on its way, or else straight for the goal.
        other = rng.choice(len(places), count, p=left / left.sum())
        is_bound = (left[other] < left[first] - STEP) & (rng.random(count) < 2 / FEW)
        asides = rng.uniform(-1, 1, (2, count, 1)) * (self._half - 2 * self._size)
        way = np.where(is_bound[:, None], places[other], self._aim(places[first])) - places[first]
        headings = np.arctan2(way[:, 1], way[:, 0]) + rng.normal(0, TURN_STEP, count)
        middles = self._behind(places[first] + asides[0] * _across(headings), headings)
        stations = places[other] + asides[1] * _across(headings)
        straight = rng.uniform(0, 2 * FARTHEST, count) * rng.random(count) + 2 * self._size + STEP
        # On a tighter bend than its own width, one end of the blade would hardly move.
        most_turn, rows = _STRIDE / (2 * self._half), []
        ends, is_going = np.zeros(count, int), np.ones(count, bool)
        for row in range(math.ceil((left.max() + 2 * FARTHEST) / _STRIDE)):
            rows.append(np.column_stack([middles, headings]))
            is_going &= self._has_room(middles, headings)
            ends[is_going] = row
            is_bound &= ((stations - middles) * _along(headings)).sum(axis=1) > self._half
            way = np.where(is_bound[:, None], stations, self._aim(middles)) - middles
            turns = (np.arctan2(way[:, 1], way[:, 0]) - headings + math.pi) % math.tau - math.pi
            is_near = np.linalg.norm(middles - self._goal, axis=1) < self._half
            is_going &= ~is_near | (np.abs(turns) < math.pi / 2)
            if not is_going.any():
                break
            steered = np.clip(turns / FEW, -most_turn, most_turn) * (row * _STRIDE > straight) * ~is_near
            headings = headings + steered
            middles = middles + _STRIDE * _along(headings)
        return np.stack(rows, axis=1), ends

    def _behind(self, middles: Array, headings: Array) -> Array:
        """The same, each moved back until the blade can come down there with no thing under it or close behind."""
        for _ in range(math.ceil(2 * FARTHEST / _STRIDE)):
            ahead, aside = self._local(middles, headings)
            is_under = (np.abs(aside) < self._half + 2 * self._size) & (ahead < self._size + STEP)
            is_blocked = np.asarray((is_under & (ahead > -2 * self._half / FEW)).any(axis=1))
            middles = middles - _STRIDE * _along(headings) * is_blocked[:, None]
        return middles

    def _has_room(self, middles: Array, headings: Array) -> Array:
        points = middles + np.linspace(-1, 1, SEVERAL)[:, None, None] * self._half * _across(headings)
        gaps = self._floor.at(self._gaps, points.reshape(-1, 2)).reshape(SEVERAL, -1)
        return np.asarray(gaps.min(axis=0) > TRANSIT_MARGIN)

    def _local(self, middles: Array, headings: Array) -> tuple[Array, Array]:
        """How far each thing is ahead of a blade, and to its left. The things are the last axis."""
        x, y = (self._places[:, k] - middles[..., k, None] for k in (0, 1))
        cos, sin = np.cos(headings)[..., None], np.sin(headings)[..., None]
        return cos * x + sin * y, cos * y - sin * x

    def _foreseen(self, poses: Array, ends: Array, left: Array) -> tuple[Array, Array, Array]:
        """For each lane and thing, what it gains and how surely it is taken along. Third, where each best ends."""
        ahead, aside = self._local(poses[..., :2], poses[..., 2])
        meets = (ahead[:, :-1] > 0) & (ahead[:, 1:] <= 0) & (np.abs(aside[:, 1:]) < self._half)
        rows = meets.argmax(axis=1)
        aside = np.take_along_axis(aside[:, 1:], rows[:, None], axis=1)[:, 0]
        # The nearer a thing is to an end of the blade, the likelier it is to be lost on the way.
        sure = np.clip((self._half - np.abs(aside)) / (FEW * self._size), 0, 1) * meets.any(axis=1)
        lanes, tries = np.arange(len(poses)), []
        for short in range(0, 2 * SOME, 2):
            end = np.maximum(ends - short, 0)
            shares, last = sure * (rows < end[:, None]), poses[lanes, end]
            feet = last[:, None, :2] + aside[..., None] * _across(last[:, 2])[:, None]
            heap = self._size * (1 + shares.sum(axis=1) * self._size / self._half)
            tops = feet + (heap[:, None] * _along(last[:, 2]))[:, None]
            # The nearer to its edge a thing ends, the likelier it is to be outside the target after all.
            doubt = np.maximum(0, LEAVING - np.minimum(self._depths(feet), self._depths(tops))).clip(
                max=LEAVING
            )
            tries.append((shares * (left - (self._to_go(feet) + self._to_go(tops)) / 2 - doubt), shares, end))
        best = np.argmax([gains.sum(axis=1) - _STRIDE * end / SOME for gains, _, end in tries], axis=0)
        gains, shares, ends = (np.array(each)[best, lanes] for each in zip(*tries, strict=True))
        return gains, shares, ends


def _along(headings: Array) -> Array:
    return np.column_stack([np.cos(headings), np.sin(headings)])


def _across(headings: Array) -> Array:
    return np.column_stack([-np.sin(headings), np.cos(headings)])
