"""Where a base stands for each move: where it is, where it was to be, or at the best of some new stances."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import numpy as np

from hwm.collision.floor_map import AMPLE, FloorMap
from hwm.collision.tolerances import BASE_MARGIN, BASE_WIDTH, MARGIN, STEP
from hwm.geometry.pose import Array
from hwm.planning.collisions import CollisionChecker
from hwm.planning.driving import Departure
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.robot.mobile import PLANAR, MobileRobot
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.stances import ASTRAY, StanceSampler, Worksite, misfits, shares_passed, worksite_of
from hwm.world.breadth import Breadth
from hwm.world.deck import on_the_deck
from hwm.world.relations import Fact, Relation, holds
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import DRIVE, Move

_STANCES = 1 + FEW  # That a move is tried from.
_ROUTES = SOME  # Stances to which a route is sought for that.
_THERE = 2 * STEP  # [m] and [rad] from a stance, within which the base is taken to be at it.
_LEAVING = (
    2 * ASTRAY
)  # [m] of driving that it is worth to stay in the region that the domain has the base in.
_WELL_INSIDE = BASE_WIDTH  # [m] from a region's edge, at which a drive into it ends if it can.


class Stances:
    """Chooses stances, and finds the drives to them."""

    def __init__(
        self,
        scene: Scene,
        collisions: CollisionChecker,
        relations: Mapping[str, Relation],
        breadth: Breadth,
        regions: Sequence[str] = (),
    ) -> None:
        """`regions` are those of which the domain says whether the base is in them."""
        assert isinstance(scene.robot, MobileRobot)
        self._scene, self._robot, self._collisions = scene, scene.robot, collisions
        self._relations, self._breadth, self._regions = relations, breadth, regions
        self.floor = FloorMap(scene)
        self._last: Departure | None = None

    def departure(self, state: Belief) -> Departure:
        if (last := self._last) is None or last.state is not state:
            last = self._last = Departure(self._scene, self._collisions, self.floor, state)
        return last

    def approaches(
        self, state: Belief, move: Move, later: Sequence[Move], hint: MotionPlan | None
    ) -> Iterator[MotionPlan | Rejection | None]:
        """Drives after which a move may be made, the best first, and why others fail. None is to stay."""
        site = worksite_of(self._scene, state, move)
        if site is None or move.subject in on_the_deck(self._scene, state):  # No drive gets nearer to that.
            yield None
            return
        departure, drive = self.departure(state), _drive_for(self._scene, state, move)
        sites = [site] if site.start is None else [site, site.start]
        former = None if hint is None else hint.segments[0].state.joints
        is_elsewhere = former is not None and not is_at(state, former)
        if former is not None and is_elsewhere and (move.is_invented or self._serves(former, sites[-1])):
            yield departure.to(former[:PLANAR], drive)
        if stays := self._serves(state.joints, site) or (former is not None and not is_elsewhere):
            yield None
        found = tried = 0
        for own in sites:
            sampled = self._sampled(departure, own, move, later, keeps_clear=own is site)
            found = 0
            for stance in islice(sampled, self._breadth.widened(_ROUTES)):
                if is_at(state, stance):
                    yield from [None] * (not stays)
                    stays = True
                    continue
                yield (way := departure.to(stance, drive))
                found, tried = found + isinstance(way, MotionPlan), tried + 1
                if found == self._breadth.widened(_STANCES):
                    break
        # A slanted hand reaches further than one that points down, and a throw or a tool further still.
        if not (found if move.is_invented else tried):
            sampler = StanceSampler(self._scene, state, departure.room)
            for stance in islice(
                sampler.nearest(site, partial(self.travel, departure)), self._breadth.widened(2)
            ):
                yield None if is_at(state, stance) else departure.to(stance, drive)

    def drives(self, state: Belief, move: Move, later: Sequence[Move]) -> Iterator[MotionPlan | Rejection]:
        """The ways of a drive that the domain asks for. It ends where the next move can be made, if that will do."""
        state = state.without(move.along)  # Those are pushed, and the next look shows where to.
        departure, following = (
            self.departure(state),
            next((each for each in later if not each.is_drive), None),
        )
        sites = [worksite_of(self._scene, state, each) for each in (following, move) if each is not None]
        sampled = [self._sampled(departure, site, move, (), False) for site in sites if site is not None]
        stances = [each for own in sampled for each in islice(own, FEW)]
        if move.effects[0].relation == "base-in":
            # The very middle serves a region that is too small for the map, and shows what is in the way.
            middle = np.append(state.poses[move.subject].position[:2], state.joints[2])
            stances[-FEW:] = [*islice(self._inside(departure, move.subject), FEW), middle]
        for stance in stances:
            there = replace(state, joints=np.append(stance, state.joints[PLANAR:]))
            if all(holds(self._relations, self._scene, there, fact) for fact in move.effects):
                yield departure.to(stance, move)

    def standing_for(self, state: Belief, moves: Sequence[Move]) -> Belief:
        """The state with the base put where it is likely to stand for the first of some moves."""
        site = worksite_of(self._scene, state, moves[0])
        if site is None or self._serves(state.joints, site):
            return state
        stance = next(self._sampled(self.departure(state), site, moves[0], moves[1:]), None)
        return state if stance is None else replace(state, joints=np.append(stance, state.joints[PLANAR:]))

    def travel(self, departure: Departure, stances: Array) -> Array:
        """What it costs to get to each, with leaving a region that the domain has the base in."""
        state, costs = departure.state, departure.travel(stances)
        for region in self._regions:
            if holds(self._relations, self._scene, state, Fact("base-in", (region,))):
                costs += _LEAVING * (self._depths(state, region, stances) < STEP)
        return costs

    def has_room(self, before: Belief, after: Belief) -> bool:
        """Whether a move leaves the chassis as clear as it was, as it may not once a door has swung."""
        then, now = (self._gaps_where_it_stands(state) for state in (before, after))
        return all(gap > min(0.0, then.get(name, 0.0) - MARGIN) for name, gap in now.items())

    def _gaps_where_it_stands(self, state: Belief) -> dict[str, float]:
        seen = (name for name in self.departure(state).names if name in state.poses)
        chassis, stance = self._robot.chassis, state.joints[None]
        return {name: float(self.floor.standing_gaps(state, chassis, name, stance)[0]) for name in seen}

    def _serves(self, joints: Array, site: Worksite) -> bool:
        return bool(
            np.isfinite(misfits(self._robot, self._robot.base_at(joints).position[None, :2], site)[0])
        )

    def _sampled(
        self,
        departure: Departure,
        site: Worksite,
        move: Move,
        later: Sequence[Move],
        stays: bool = True,
        keeps_clear: bool = True,
    ) -> Iterator[Array]:
        scene, state, room = self._scene, departure.state, departure.room
        if move.subject in scene.jointed and keeps_clear:  # Of the way of what it opens.
            shares = shares_passed(scene, state, move.subject, SOME)
            swung = (replace(state, travel={**state.travel, move.subject: share}) for share in shares)
            room = replace(room, among=[*room.among, *((each, [move.subject]) for each in swung)])
        following = [
            each for each in (worksite_of(scene, state, each) for each in later[:1]) if each is not None
        ]
        travel = partial(self.travel, departure) if stays else departure.travel
        return StanceSampler(scene, state, room).stances(site, following, travel)

    def _inside(self, departure: Departure, region: str) -> Iterator[Array]:
        """Stances in a region that face its middle."""
        state, is_free = departure.state, departure.room.gaps > BASE_MARGIN + STEP
        places, gaps = self.floor.points[is_free], departure.room.gaps[is_free]
        x, y = (state.poses[region].position[:2] - state.joints[:2]).T
        stances = np.column_stack([places, np.full(len(places), np.arctan2(y, x))])
        depths = self._depths(state, region, stances)
        lacks = np.maximum(0, _WELL_INSIDE - depths) + AMPLE - gaps
        costs = np.where(depths > STEP, departure.travel(stances) + ASTRAY * lacks, np.inf)
        while len(costs) and np.isfinite(costs[best := int(np.argmin(costs))]):
            yield stances[best]
            costs[np.linalg.norm(places - places[best], axis=1) < _WELL_INSIDE] = np.inf

    def _depths(self, state: Belief, region: str, stances: Array) -> Array:
        """How far each is within a region's edge."""
        local = state.poses[region].local(np.pad(stances[:, :2], ((0, 0), (0, 1))))
        return (state.shape(self._scene, region).size / 2 - np.abs(local))[:, :2].min(axis=1)


def _drive_for(scene: Scene, state: Belief, move: Move) -> Move:
    aims = (fact.args[1] for fact in move.effects if fact.args[1:] and not fact.negated)
    place = move.subject if move.held_before != move.subject else move.target or next(aims, scene.grounds[0])
    return Move(DRIVE, place, held_before=state.held, held_after=state.held)


def is_at(state: Belief, stance: Array) -> bool:
    offset = state.joints[:PLANAR] - stance[:PLANAR]
    return bool(np.abs([*offset[:2], np.sin(offset[2] / 2) * 2]).max() < _THERE)
