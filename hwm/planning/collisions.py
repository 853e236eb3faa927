"""What a candidate's keyframes may touch, held against the collision world."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hwm.collision.floor_map import FloorMap
from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import CHECKED_MARGIN, HORIZON, LEEWAY, LOAD_MARGIN, SAME_PLACE, STEP
from hwm.collision.world import CollisionWorld
from hwm.geometry.pose import Array
from hwm.planning.motion_plan import Rejection
from hwm.planning.transit import TransitPlanner
from hwm.robot.mobile import PLANAR, MobileRobot
from hwm.sampling.articulation import stroke
from hwm.sampling.counts import SEVERAL, SOME
from hwm.sampling.ways import GRASP_ROOM
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import RESTING, Keyframe, carried_objects, displaced
from hwm.world.protocols import Twin
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move
from hwm.world.surfaces import floors


@dataclass(frozen=True, eq=False)
class Sweep:
    """The way to one keyframe, before it is timed."""

    keyframe: Keyframe
    path: Array
    before: Belief
    after: Belief
    near: Surroundings


class CollisionChecker:
    """Checks the ways to a move's keyframes, and finds a free path to the first. If not `enabled`, all is free."""

    def __init__(
        self, scene: Scene, twin: Twin, enabled: bool = True, breadth: Breadth = USUAL_BREADTH
    ) -> None:
        self._scene, self.twin, self.enabled = scene, twin, enabled
        self.world = CollisionWorld(scene, twin)
        self.transits = TransitPlanner(scene, self.world, breadth)
        self._swept_key: tuple[object, ...] = ()
        self._swept: frozenset[str] = frozenset()

    def sweep(self, keyframe: Keyframe, path: Array, before: Belief, after: Belief) -> Sweep:
        """The way to a keyframe, with the surroundings that it has to keep clear of."""
        ignored = [name for name, depth in keyframe.touches.items() if depth == math.inf]
        near = self.world.surroundings(before, before.opening, keyframe.attached, ignored)
        return Sweep(keyframe, path, before, after, near)

    def clearance(self, move: Move, sweeps: Sequence[Sweep], again: bool = False) -> float | Rejection:
        """The least room between the robot and anything but the subject, or else what is in the way.

        A way that has passed before, and is checked `again`, is given `LEEWAY`.
        """
        if not self.enabled:
            return HORIZON
        margin = CHECKED_MARGIN - LEEWAY if again else CHECKED_MARGIN
        sunk = self._sunk(sweeps[0].before)
        blockers: set[str] = set()
        room, shown = HORIZON, None
        for index, sweep in enumerate(sweeps):
            needed = self._needed(move, sweep, margin, sunk)
            needed[:, [name in blockers for name in sweep.near.names]] = -math.inf  # Those are known.
            # A load starts where the sweep before has left it, among what it was allowed to touch there.
            skip = 1 if index and sweep.near.load else 0
            found = self.world.check_path(sweep.before, sweep.near, sweep.path, needed, skip)
            others = [name != move.subject for name in sweep.near.names]
            room = min(room, found.gaps[others].min(initial=HORIZON))
            met = (
                self._caught_by_fingers(sweep)
                | self._swept_by_joint(move.subject, sweep)
                | self._met_by_the_base(sweep)
            )
            blockers |= found.blockers | met
            shown = sweep.after if met else found.state or shown
        if blockers:
            return self._blaming_zones(
                Rejection("no-grasp" if move.takes else "collision", frozenset(blockers), shown)
            )
        if sweeps[-1].near.folds(sweeps[-1].path[-1]):  # No path would lead away from there.
            return Rejection("unreachable", state=sweeps[-1].after)
        if any(sweep.near.strikes_its_base(sweep.path) for sweep in sweeps):
            return Rejection("unreachable", state=sweeps[-1].after)
        return float(room)

    def transit(
        self, belief: Belief, near: Surroundings, goal: Array, former: Array | None = None
    ) -> Array | Rejection:
        """A free-space path from the belief's joints to `goal`. A `former` one is tried before any search."""
        if not self.enabled:
            return np.array([belief.joints, goal])
        found = self.transits.path(belief, near, goal, former)
        return self._blaming_zones(found) if isinstance(found, Rejection) else found

    def _sunk(self, state: Belief) -> dict[str, float]:
        """How deep the hand seems to be in what it holds. That is an error of a shape, or soft pads: no collision."""
        if state.held is None:
            return {}
        return {name: -min(gap, 0.0) for name, gap in self.twin.gaps(state, [state.held], 0.0).items()}

    def _needed(self, move: Move, sweep: Sweep, margin: float, sunk: dict[str, float]) -> Array:
        """The room that the robot, and its load, must keep from each body on the way to a keyframe, (2, B)."""
        keyframe, meant = sweep.keyframe, (move.subject, move.handled, *move.along)
        guarded = {name: room for name, room in self.world.guarded.items() if name not in meant}
        # An obstacle that is itself being moved may start among others.
        is_load_guarded = sweep.near.load not in self.world.guarded
        needed = np.empty((2, len(sweep.near.names)))
        for index, name in enumerate(sweep.near.names):
            if name in guarded and (is_load_guarded or name in self.world.zones):
                needed[:, index] = guarded[name] + CHECKED_MARGIN
            else:
                needed[0, index] = -keyframe.touches.get(name, -margin)
                needed[1, index] = -keyframe.load_touches.get(name, -LOAD_MARGIN)
            needed[0, index] -= sunk.get(name, 0.0)
            if name in guarded and self._is_taken_from_beside(move, sweep, name, needed[1, index]):
                needed[1, index] = -keyframe.load_touches[name]
        return needed

    def _is_taken_from_beside(self, move: Move, sweep: Sweep, name: str, room: float) -> bool:
        """Whether a thing that is being lifted lay nearer an obstacle than a load may otherwise come."""
        load = sweep.near.load
        if not move.takes or load is None or name not in sweep.keyframe.load_touches:
            return False
        return bool(self.twin.load_gaps(sweep.before, load, [name], room))

    def _caught_by_fingers(self, sweep: Sweep) -> set[str]:
        """What the fingers would meet as they close on a thing, beside that thing."""
        after, touches = sweep.after, sweep.keyframe.touches
        if after.held is None or sweep.before.held is not None:
            return set()
        needed = {
            name: -max(CHECKED_MARGIN, touches.get(name, 0.0)) for name in after.poses if name != after.held
        }
        caught: set[str] = set()
        for opening in np.arange(after.opening, sweep.before.opening - SAME_PLACE, GRASP_ROOM):
            caught |= self.world.too_close(replace(after, opening=opening), needed)
        return caught

    def _met_by_the_base(self, sweep: Sweep) -> set[str]:
        """What the chassis runs into, if it goes along with the hand. What that moves is met where it then is."""
        robot, path, before = self._scene.robot, sweep.path, sweep.before
        if not isinstance(robot, MobileRobot) or np.allclose(path[0, :PLANAR], path[-1, :PLANAR]):
            return set()
        met = set[str]()
        for rows in np.array_split(np.arange(len(path)), min(SOME, len(path))):
            share, state = (
                rows.mean() / len(path),
                self.world.posed(before, path[rows[len(rows) // 2]], sweep.near.load),
            )
            travel = {
                x: before.travel[x] + share * (end - before.travel[x])
                for x, end in sweep.keyframe.travel.items()
            }
            state = displaced(self._scene, state, {}, travel)
            for name in self._floor.names(state, before.in_hands):
                if self._floor.standing_gaps(state, robot.chassis, name, path[rows]).min() < STEP:
                    met.add(name)
        return met

    @cached_property
    def _floor(self) -> FloorMap:
        return FloorMap(self._scene)

    def _swept_by_joint(self, name: str, sweep: Sweep) -> frozenset[str]:
        """What a drawer or a door would run into, and what in a drawer is too tall for it to shut."""
        if not sweep.keyframe.carries or name not in sweep.keyframe.travel:
            return frozenset()
        before, end = sweep.before, sweep.keyframe.travel[name]
        key = name, end, *before.poses.values(), *before.travel.values()
        if key != self._swept_key:  # It is the same for each way to hold the handle.
            self._swept_key, self._swept = key, frozenset(self._met_on_the_way(before, name, end))
        return self._swept

    def _met_on_the_way(self, before: Belief, name: str, end: float) -> Iterator[str]:
        scene, start = self._scene, before.travel[name]
        contents = carried_objects(scene, before, name)
        mounted = [part for part in contents if part in scene.fixtures]
        exempt = {name, *contents, *floors(scene, before)}
        needed = {other: -RESTING for other in before.poses if other not in exempt}
        # A knob's handle hardly moves, and yet its ends sweep round.
        steps = 1 + max(SEVERAL, math.ceil(stroke(scene, name) * abs(end - start) / STEP))
        for share in np.linspace(start, end, steps)[1:]:
            state = displaced(scene, before, {}, {name: share})
            for part in (name, *mounted):
                yield from self.world.too_close(state, needed, part)
            if end < start:
                yield from (
                    thing for thing in contents if thing not in mounted and self._jams(state, thing, name)
                )

    def _jams(self, state: Belief, thing: str, drawer: str) -> bool:
        """Whether a thing in a drawer meets the cabinet."""
        scene, whole = self._scene, self._scene.bodies[drawer].part_of
        if whole is None:  # It is one body with its cabinet, so the twin cannot tell that from its floor.
            return bool(bounds(scene, state, thing)[1][2] > bounds(scene, state, drawer)[1][2])
        rest = [name for name, body in scene.bodies.items() if body.whole == whole and name != drawer]
        return bool(self.world.too_close(state, dict.fromkeys(rest, -RESTING), thing))

    def _blaming_zones(self, rejection: Rejection) -> Rejection:
        """Where a keep-out zone is in the way, the cause is the guardrail."""
        return replace(rejection, cause="guardrail") if rejection.blockers & self.world.zones else rejection
