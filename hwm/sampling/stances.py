"""The sampler for stances: where a base may stand, and which way it faces, for its arm to make a move."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from hwm.collision.base_room import BaseRoom
from hwm.collision.floor_map import AMPLE
from hwm.collision.solids import Solids
from hwm.collision.tolerances import BASE_MARGIN, BASE_WIDTH, FARTHEST, FINGER, FOREARM, STEP, TRANSIT_MARGIN
from hwm.geometry.pose import Array
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot
from hwm.sampling.counts import FEW, PLENTY, SOME
from hwm.sampling.directions import QUARTER_TURN, UP
from hwm.world.reaching import working_band
from hwm.world.scene import Scene, WorldState, bounds, cavity_frame, handle_frame
from hwm.world.subgoal import Move
from hwm.world.surfaces import mouth_of, whole_surface

_SPACING = 0.12  # [m] between the spots on a surface, at least: about what a thing and the fingers take up.
_SPARE = (
    2 * TRANSIT_MARGIN
)  # [m] that a spot is to lie within the arm's reach, since the hand is not just over it.
_KEPT = BASE_MARGIN + STEP  # [m] of room at a stance, so that the base keeps its margin as it pulls up.
_IDEAL = 0.6  # The share of the way across that band at which the arm has the most freedom.
_STRETCH = FOREARM / 2  # [m] that a slanted hand reaches further than one that points down.
_APART = BASE_WIDTH / 2  # [m] between two stances, within which one fails if the other does.
_LINE = np.linspace(0, 1, SOME)[
    1:-1
]  # Shares of the way from a spot to the shoulder, at which a line is tested.
OFF_THE_ROUTE = 2 * BASE_WIDTH + AMPLE
"""How far what has stood in a base's way is taken, in [m]: more than the base is wide, and than the arm reaches."""
# What a stance costs, in [m] of driving.
ASTRAY = 8.0  # For each metre by which the spot is nearer or further than is ideal.
_CRAMPED = BASE_WIDTH  # With no room to spare.
_SCREENED = ASTRAY / 2  # With a fixture between the shoulder and the spot.
_ASLANT = _SCREENED / 2  # For coming at a handle, or at what is under a roof, from the very side.
_STRETCHED = _ASLANT  # If only a slanted hand gets there, which leaves few grasps.
_ONCE_MORE = OFF_THE_ROUTE  # If the next move needs another.


class Worksite(NamedTuple):
    """Where the hand has to get to for a move."""

    spots: Array  # (N, 3)
    needs_all: bool = True
    """If not, any one of them will do."""
    front: Array | None = None
    """The level direction from which they are best come at, if there is one."""
    start: Worksite | None = None
    """Where it begins, if its way is so long that a base may have to go along."""


def worksite_of(scene: Scene, state: WorldState, move: Move) -> Worksite | None:
    """None if what the move is about has not been seen."""
    name, target, relation = move.subject, move.target, move.relation
    if move.is_invented and move.releases:  # It is let go towards where its first effect has it.
        aims = ((fact.args[1], fact.relation) for fact in move.effects if fact.args[1:] and not fact.negated)
        target, relation = next(aims, (None, None))
    if name not in state.poses or (target is not None and target not in state.poses):
        return None
    if state.shape(scene, name).joint is not None and not move.is_drive:
        return _of_a_handle(scene, state, name)
    if move.is_drive:
        return site_on(scene, state, name, None)
    if move.is_in_bulk and move.held_before is None:  # A few strays must not draw it away from the heap.
        places = [state.poses[x].position for x in (name, *move.along) if x in state.poses]
        there = site_on(scene, state, str(target), move.effects[0].relation).spots.mean(axis=0)
        places.sort(key=lambda place: -math.dist(place, there))
        return Worksite(np.array([places[min(1, len(places) - 1)], there]))
    if move.held_before != name and (target is None or not move.relocates):
        return _at_a_thing(scene, state, name)
    site = site_on(scene, state, target or scene.grounds[0], relation, name)
    if move.purpose == "route":
        return site._replace(
            spots=site.spots[np.linalg.norm(site.spots - state.poses[name].position, axis=1) > OFF_THE_ROUTE]
        )
    if move.held_before == name:
        return site
    # What is pushed or dragged has to be in reach from here to the nearest of its places.
    here = state.poses[name].position
    there = site.spots[np.linalg.norm(site.spots - here, axis=1).argmin()]
    behind = Worksite(here[None], front=_level(here - there))
    return Worksite(np.array([here, there]), start=behind if math.dist(here, there) > FARTHEST else None)


def site_on(scene: Scene, state: WorldState, name: str, relation: str | None, apart: str = "") -> Worksite:
    """Spots all over where things go `on` or `in` a body. Those that are free, of all but `apart`, if any are."""
    surface = whole_surface(scene, state, name, relation)
    height = bounds(scene, state, name)[1][2]
    if surface.cavity is not None:
        height = cavity_frame(scene, state, name, surface.cavity).position[2] - surface.cavity.size[2] / 2
    spacing = max(_SPACING, math.sqrt(surface.half.prod()) / SOME)
    x, y = (
        spacing * np.arange(-count, count + 1) for count in np.maximum(surface.half / spacing - 1 / 2, 0) // 1
    )
    spots = surface.frame.apply(np.stack(np.meshgrid(x, y, [height + 2 * FINGER]), axis=-1).reshape(-1, 3))
    is_free = Solids(scene, state, [name, apart, *scene.grounds]).gaps(spots + FINGER * UP) > TRANSIT_MARGIN
    spots = spots[is_free] if is_free.any() else spots
    if surface.cavity is not None and surface.cavity.moving:
        return Worksite(spots, False, -state.poses[name].rotation[:, 0])
    mouth = None if surface.cavity is None else mouth_of(scene, state, name)
    return Worksite(spots, False, None if mouth is None else -mouth.rotation[:, 0])


def _at_a_thing(scene: Scene, state: WorldState, name: str) -> Worksite:
    return Worksite(np.array([[*state.poses[name].position[:2], bounds(scene, state, name)[1][2] - STEP]]))


def shares_passed(scene: Scene, state: WorldState, name: str, count: int) -> Array:
    """Shares of a joint's travel, from shut to as far as it is opened."""
    joint = state.shape(scene, name).joint
    assert joint is not None
    return np.linspace(0, max(joint.opened, state.travel[name]), count)


def _of_a_handle(scene: Scene, state: WorldState, name: str) -> Worksite:
    spots = np.array(
        [handle_frame(scene, state, name, x).position for x in shares_passed(scene, state, name, FEW)]
    )
    now, ahead = (
        handle_frame(scene, state, name, state.travel[name] + more).position for more in (0, 1 / FEW)
    )
    start = (
        Worksite(now[None], front=_level(ahead - now)) if math.dist(spots[0], spots[-1]) > FARTHEST else None
    )
    return Worksite(spots, True, _level(spots[1] - spots[0]), start)


def _level(way: Array) -> Array | None:
    """As a direction along the ground, if it has one."""
    length = math.hypot(*way[:2])
    return way * (1, 1, 0) / length if length > STEP else None


def misfits(robot: Robot, shoulders: Array, site: Worksite, stretch: float = 0.0) -> Array:
    """For each place of the arm's axis, (K, 2): how far off the ideal distance a worksite is, or else inf.

    A hand that slants may `stretch` beyond where it points down, in [m].
    """
    bands = np.array([working_band(robot, height) for height in site.spots[:, 2].round(2)])
    near, far = bands[:, 0] + _SPARE, bands[:, 1] - _SPARE
    distances = np.linalg.norm(shoulders[:, None] - site.spots[:, :2], axis=2)
    misses = np.abs(distances - near - _IDEAL * (far - near)) + _STRETCHED / ASTRAY * (distances >= far)
    misses[(distances <= near) | (distances >= far + stretch)] = np.inf
    return misses.max(axis=1) if site.needs_all else misses.min(axis=1)


def _best_first(stances: Array, costs: Array) -> Iterator[Array]:
    while len(costs) and np.isfinite(costs[best := int(np.argmin(costs))]):
        yield stances[best]
        costs[np.linalg.norm(stances[:, :2] - stances[best, :2], axis=1) < _APART] = np.inf


class StanceSampler:
    """Proposes stances, as rows of x, y and yaw."""

    def __init__(self, scene: Scene, state: WorldState, room: BaseRoom) -> None:
        assert isinstance(scene.robot, MobileRobot)
        self._scene, self._state, self._robot = scene, state, scene.robot
        self._room, self._places = room, room.floor.points[room.gaps >= _KEPT - room.slack]

    def stances(
        self, site: Worksite, following: Sequence[Worksite], travel: Callable[[Array], Array]
    ) -> Iterator[Array]:
        """The best first, and no two alike. `travel` gives what it costs to get to each of some stances."""
        stances, aims = self._facing(site)
        shoulders, gaps = self._shoulders(stances), np.zeros(len(stances))
        costs = ASTRAY * misfits(self._robot, shoulders, site, _STRETCH)
        gaps[np.isfinite(costs)] = self._room.at(stances[np.isfinite(costs)])
        kept = gaps >= _KEPT - 1e-9
        stances, gaps, aims, shoulders, costs = (
            each[kept] for each in (stances, gaps, aims, shoulders, costs)
        )
        costs += (
            travel(stances)
            + _CRAMPED * (1 - gaps / AMPLE) ** 2
            + _SCREENED * self._is_screened(shoulders, aims)
        )
        if site.front is not None:
            turns = np.arccos(-np.cos(stances[:, 2]) * site.front[0] - np.sin(stances[:, 2]) * site.front[1])
            costs += _ASLANT * (turns / QUARTER_TURN) ** 2
        for other in following:
            costs += _ONCE_MORE * np.isinf(misfits(self._robot, shoulders, other))
        yield from _best_first(stances, costs)

    def nearest(self, site: Worksite, travel: Callable[[Array], Array]) -> Iterator[Array]:
        """Stances that face a worksite from as near as can be, for one that is out of reach from all."""
        if not len(site.spots):
            return iter(())
        offsets = site.spots[:, :2].mean(axis=0) - self._places
        stances = np.column_stack([self._places, np.arctan2(*offsets.T[::-1])])
        costs = 2 * ASTRAY * np.linalg.norm(offsets, axis=1) + travel(stances)
        return _best_first(stances, np.where(self._room.at(stances) >= _KEPT - 1e-9, costs, np.inf))

    def _facing(self, site: Worksite) -> tuple[Array, Array]:
        """The stances that are near enough, and the point that each has straight before its arm."""
        ahead, aside = self._robot.arm.base
        near, far = working_band(self._robot, float(site.spots[:, 2].mean()))
        aims = site.spots.mean(axis=0, keepdims=True) if site.needs_all else site.spots
        low, high = aims[:, :2].min(axis=0) - far - ahead, aims[:, :2].max(axis=0) + far + ahead
        low, high = low - _STRETCH, high + _STRETCH
        chosen = np.flatnonzero(((self._places > low) & (self._places < high)).all(axis=1))
        chosen = chosen[:: 1 + len(chosen) * len(aims) // (SOME * PLENTY) ** 2]
        offsets = aims[:, :2] - self._places[chosen, None]
        lengths = np.linalg.norm(offsets, axis=2)
        best = np.abs(lengths - ahead - near - _IDEAL * (far - near)).argmin(axis=1)
        (x, y), lengths = offsets[np.arange(len(chosen)), best].T, lengths[np.arange(len(chosen)), best]
        yaws = np.arctan2(y, x) - np.arcsin(aside / np.maximum(lengths, abs(aside) + STEP))
        return np.column_stack([self._places[chosen], yaws]), aims[best]

    def _shoulders(self, stances: Array) -> Array:
        (ahead, aside), cos, sin = self._robot.arm.base, np.cos(stances[:, 2]), np.sin(stances[:, 2])
        return stances[:, :2] + np.column_stack([cos * ahead - sin * aside, sin * ahead + cos * aside])

    def _is_screened(self, shoulders: Array, aims: Array) -> Array:
        """Whether a level line from a little above each aim to over the shoulder runs through a fixture."""
        starts = aims + 2 * TRANSIT_MARGIN * UP
        lines = starts[:, None] + _LINE[:, None] * np.pad(shoulders - aims[:, :2], ((0, 0), (0, 1)))[:, None]
        fixtures = Solids(self._scene, self._state, (*self._scene.movable, *self._scene.grounds))
        gaps = fixtures.gaps(lines.reshape(-1, 3)).reshape(lines.shape[:2])
        return np.asarray((gaps < TRANSIT_MARGIN).any(axis=1))
