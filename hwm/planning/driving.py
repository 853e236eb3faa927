"""A drive from one stance to another: the arm is drawn in, and the base backs out, goes round, and pulls up."""

from __future__ import annotations

import math
from dataclasses import replace
from functools import cached_property, partial
from typing import NamedTuple

import numpy as np

from hwm.collision.base_room import BaseRoom
from hwm.collision.floor_map import AMPLE, CELL, FloorMap
from hwm.collision.routes import Routes
from hwm.collision.tolerances import BASE_MARGIN, BASE_WIDTH, IN_THE_OPEN, MARGIN, STEP
from hwm.geometry.pose import Array
from hwm.motion.base_paths import differential_paths, holonomic_paths
from hwm.planning.collisions import CollisionChecker
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.passages import Stretch, passage
from hwm.planning.tucking import folded, profile_of, tucks
from hwm.robot.mobile import PLANAR, MobileRobot
from hwm.sampling.counts import FEW, SOME
from hwm.sampling.directions import EIGHTH_TURN, turns
from hwm.world.deck import on_the_deck
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_BACKING = np.arange(
    0, BASE_WIDTH + AMPLE, CELL / 2
)  # [m] that a base may go straight, from a stance to where it can turn.
_ROOMY = BASE_MARGIN + STEP  # There. With less, it could be between points of the map that have no way on.
_SHUFFLE = (
    BASE_WIDTH  # [m] and [rad] within which it goes straight to the next stance, with the arm as it is.
)
_TURN_COST = 0.25  # [m] of driving that a radian of turning takes as long as.


class _Tuck(NamedTuple):
    """A posture to drive in, and where the robot can go in it."""

    path: Array
    """Of the arm, into that posture."""
    gaps: Array
    """The whole robot's room at each point of the map."""
    routes: Routes | None


class Departure:
    """The drives that lead away from one state."""

    def __init__(self, scene: Scene, collisions: CollisionChecker, floor: FloorMap, state: Belief) -> None:
        assert isinstance(scene.robot, MobileRobot)
        self._scene, self._collisions, self._floor, self.state = scene, collisions, floor, state
        self._robot, held = scene.robot, state.held
        loads = {name: [name, *carried_objects(scene, state, name)] for name in state.in_hands}
        all_loads = [*(name for own in loads.values() for name in own), *on_the_deck(scene, state)]
        self._with_glimpses = replace(state, poses={**state.glimpses, **state.poses})
        self._has_seen_all = all(name in state.poses for name in scene.movable)
        self.names = floor.names(self._with_glimpses, all_loads)
        """What has to be kept clear of."""
        self._near = collisions.world.surroundings(state, state.opening, held, loads.get(held or "", ()))
        self._riding = collisions.world.riding(state, state.opening, all_loads)
        self.room = BaseRoom(floor, self._robot.chassis, [(self._with_glimpses, self.names)])

    def travel(self, stances: Array) -> Array:
        """About what it costs to get to each, in [m]. Where something is in the way, it is more than any route."""
        cells = np.clip(self._floor.cells(stances).round().astype(int), 0, np.array(self._costs.shape) - 1)
        costs = self._costs[cells[:, 0], cells[:, 1]]
        turned = np.abs((stances[:, 2] - self.state.joints[2] + math.pi) % math.tau - math.pi)
        return np.minimum(costs, CELL * self._costs.size) + _TURN_COST * turned

    def to(self, stance: Array, move: Move) -> MotionPlan | Rejection:
        """A checked drive to a stance, which is a row of x, y and yaw."""
        joints = self.state.joints
        goal = np.append(stance[:2], joints[2] + math.remainder(stance[2] - joints[2], math.tau))
        if self._robot.chassis.is_holonomic and np.abs(goal - joints[:PLANAR]).max() < _SHUFFLE:
            way = np.linspace(joints[:PLANAR], goal, math.ceil(_SHUFFLE / STEP))
            if self._is_free(path := _with_the_arm(way, joints), IN_THE_OPEN):
                return self._motion_plan(move, None, [path])
        if self._has_seen_all and (paths := self._paths(self._as_it_is, goal, IN_THE_OPEN)) is not None:
            return self._motion_plan(move, None, paths)
        if isinstance(tuck := self._drawn_in, Rejection):
            return tuck
        if (paths := self._paths(tuck, goal)) is None and self._folded is not None:
            paths = self._paths(tuck := self._folded, goal)
        if paths is None:
            return Rejection("no-route", self._in_the_way(goal, tuck), self.state)
        return self._motion_plan(move, tuck.path, paths)

    def blocks(self, path: Array) -> bool:
        """Whether a path of the joints that was free no longer is, in this state."""
        too_near = np.zeros((len(self._riding.spheres), len(self._riding.names))) - MARGIN
        return bool(self.room.at(path).min() < STEP) or self._riding.blocker(path, too_near) >= 0

    @cached_property
    def _costs(self) -> Array:
        """Of getting the chassis alone to each point of the map, with those that it only pulls up to."""
        from scipy.ndimage import minimum_filter

        routes = self._as_it_is.routes or Routes(self._floor, self.room.gaps, self.state.joints[:2])
        costs, cells = routes.costs, math.ceil(self.room.slack / CELL)
        return np.where(np.isfinite(costs), costs, minimum_filter(costs, 2 * cells + 1) + self.room.slack)

    @cached_property
    def _as_it_is(self) -> _Tuck:
        """With the arm left where it is, along the routes of the chassis alone. Where it is free, that is quick."""
        gaps, joints = self.room.gaps, self.state.joints
        start = self._way_out(gaps, joints)
        return _Tuck(joints[None], gaps, None if start is None else Routes(self._floor, gaps, start))

    @cached_property
    def _drawn_in(self) -> _Tuck | Rejection:
        """The posture that the robot usually drives in."""
        joints, found = self.state.joints, Rejection("no-path", state=self.state)
        is_clear = (
            each for each in tucks(self._near, joints) if self._near.gaps(each[None])[0].min() > MARGIN
        )
        for _, posture in zip(range(FEW), is_clear, strict=False):
            if posture is joints:
                return self._tuck(joints[None])
            if not isinstance(way := self._collisions.transit(self.state, self._near, posture), Rejection):
                return self._tuck(way)
            found = way
        return found

    @cached_property
    def _folded(self) -> _Tuck | None:
        """A narrower one for where that has no route, if there is any."""
        assert isinstance(self._drawn_in, _Tuck)
        usual = self._drawn_in.path[-1]
        posture = folded(self._near, usual)
        before, after = (profile_of(self._near, each)[:, 2].max() for each in (usual, posture))
        if after > before - CELL:
            return None
        way = self._collisions.transit(self.state, self._near, posture)
        return None if isinstance(way, Rejection) else self._tuck(way)

    def _tuck(self, path: Array) -> _Tuck:
        gaps = self._floor.gaps(self._with_glimpses, profile_of(self._riding, path[-1]), self.names)
        start = self._way_out(gaps, path[-1])
        return _Tuck(path, gaps, None if start is None else Routes(self._floor, gaps, start))

    def _paths(self, tuck: _Tuck, goal: Array, margin: float = MARGIN) -> list[Array] | None:
        """The stretches of a drive to a stance."""
        tucked = tuck.path[-1]
        arrival = self._way_out(tuck.gaps, np.append(goal, tucked[PLANAR:]))
        corners = None if arrival is None or tuck.routes is None else tuck.routes.to(arrival)
        is_holonomic, looks = self._robot.chassis.is_holonomic, not self._has_seen_all
        paths = partial(holonomic_paths, looks=looks) if is_holonomic else differential_paths
        for stretches in () if corners is None else paths(self.state.joints[:PLANAR], corners, goal):
            if stretches and self._is_free(_with_the_arm(np.concatenate(stretches), tucked), margin):
                return [_with_the_arm(each, tucked) for each in stretches]
        return None

    def _way_out(self, gaps: Array, joints: Array) -> Array | None:
        """The nearest place with room to turn that the base gets to in a line, backwards if it can."""
        headings = turns(EIGHTH_TURN) if self._robot.chassis.is_holonomic else np.array([0, math.pi])
        ways = []
        for heading in joints[2] + math.pi + headings:
            line = joints[:PLANAR] + _BACKING[:, None] * (math.cos(heading), math.sin(heading), 0)
            roomy = np.flatnonzero(self._floor.at(gaps, line) > _ROOMY)
            ways += [line[: end + 1] for end in roomy[:1]]
        free = (way for way in sorted(ways, key=len) if self._is_free(_with_the_arm(way, joints), MARGIN))
        return next((way[-1, :2] for way in free), None)

    def _is_free(self, path: Array, margin: float) -> bool:
        """Where the robot starts with less room than it should keep, it may keep just that."""
        at_first = self._riding.gaps(path[:1])[0] - MARGIN
        least = np.minimum(
            self._collisions.world.margins(self._riding, margin), np.maximum(at_first, -MARGIN)
        )
        gaps = self.room.at(path)
        return gaps.min() >= min(BASE_MARGIN, gaps[0]) - STEP / 2 and self._riding.blocker(path, least) < 0

    def _in_the_way(self, goal: Array, tuck: _Tuck) -> frozenset[str]:
        """What could be moved or opened, and stands on the route that there would be without all such things."""
        scene, floor, state = self._scene, self._floor, self._with_glimpses
        yielding = [name for name in self.names if name in (*scene.movable, *scene.jointed)]
        profile, fixed = (
            profile_of(self._riding, tuck.path[-1]),
            [name for name in self.names if name not in yielding],
        )
        # It keeps away from them where it can, so that only those are named which it cannot get round.
        bare = floor.gaps(state, self._robot.chassis.profile, fixed)
        gaps = np.minimum(bare, np.maximum(tuck.gaps, BASE_MARGIN))
        if (corners := Routes(floor, gaps, state.joints[:2]).to(goal[:2])) is None:
            return frozenset()
        line = np.linspace(corners[:-1], corners[1:], SOME * SOME).reshape(-1, 2)
        return frozenset(x for x in yielding if floor.least_gap(state, profile, x, line) < _ROOMY)

    def _motion_plan(self, move: Move, tucking: Array | None, paths: list[Array]) -> MotionPlan:
        stretches = [Stretch(path, "drive", str(move), self._riding) for path in paths]
        if tucking is not None and len(tucking) > 1:
            stretches.insert(0, Stretch(tucking, "free", "draw the arm in", self._near))
        return passage(self._scene, self.state, move, stretches)


def _with_the_arm(way: Array, joints: Array) -> Array:
    """A path of the base, with the arm as these joints have it."""
    return np.column_stack([way, np.tile(joints[PLANAR:], (len(way), 1))])
