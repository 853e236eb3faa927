"""Paths through free space to a move's first keyframe, with the ways out of and into tight places."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np

from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import CHECKED_MARGIN, HORIZON, LOAD_MARGIN, SAME_TURN, TO_SPARE, TRANSIT_SLACK
from hwm.collision.world import CollisionWorld
from hwm.geometry.pose import Array, Pose
from hwm.motion.paths import PathSearch
from hwm.motion.timing import resample
from hwm.planning.motion_plan import Rejection
from hwm.sampling.counts import FEW, PLENTY
from hwm.sampling.directions import UP
from hwm.sampling.ways import Room, distance_out, retreats
from hwm.world.breadth import Breadth
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene

# Failed searches from one state, after which only simple paths are tried: the start is to blame.
_SEARCHES = FEW
# Ways in, which is more than a refinement checks between making a move and leaving its end.
_REMEMBERED = 2 * PLENTY
# [rad] from where a move was to end, within which the arm is taken to have made it.
_SAME_POSTURE = SAME_TURN / 2
_RETRACED = PLENTY  # States that are checked on the way back, about a centimetre apart.
# Times the margins, at the ends of a search. One that starts on their very edge is stuck.
_SEARCH_ROOM = TO_SPARE
_FINER = FEW  # Times as many states are checked in a tight place, where no margin covers the steps.
_TILT_SHARE = 0.7  # Of the guardrail's tilt, that a path may use. The rest is for tracking and for slip.
_TILT_PLAY = 0.02  # [rad] that a load which is tilted already may tilt further, or no path could leave.


class TransitPlanner:
    """Finds a free path between two postures, trying the cheapest kinds first."""

    def __init__(self, scene: Scene, world: CollisionWorld, breadth: Breadth) -> None:
        self._scene, self._world, self._breadth = scene, world, breadth
        self._ways_in = deque[tuple[Array, Array]](maxlen=_REMEMBERED)
        self._dead_start: Belief | None = None
        self._failures = 0

    def path(
        self, belief: Belief, near: Surroundings, goal: Array, former: Array | None = None
    ) -> Array | Rejection:
        """From the belief's joints to `goal`. A `former` path is tried before any search."""
        query = _Query(self._scene, self._world, self._breadth, belief, near, goal)
        failures = self._failures if belief is self._dead_start else 0
        may_search = failures < self._breadth.widened(_SEARCHES)
        for path in self._attempts(query, former, may_search):
            if path is not None:
                return path
        self._dead_start, self._failures = belief, failures + 1
        blockers = frozenset(query.direct.blockers[-1:]) - set(self._scene.grounds)
        return Rejection("no-path", blockers, replace(belief, joints=goal))

    def note_way(self, way: Array, end: Array) -> None:
        """Remember that a move which begins with this free path leaves the arm at `end`."""
        self._ways_in.append((way, end))

    def retraced(self, belief: Belief) -> Array | None:
        """Back along the way by which the arm came, if that is known and still free."""
        known = (w for w, end in reversed(self._ways_in) if np.abs(end - belief.joints).max() < _SAME_POSTURE)
        if (way := next(known, None)) is None:
            return None
        path = resample(np.concatenate([[belief.joints], way[::-1]]), _RETRACED)
        untouched = {name: 0.0 for name in belief.poses if name != belief.held}
        is_free = all(self._world.is_free(belief, joints, belief.held, untouched) for joints in path[1:])
        return path if is_free else None

    def _attempts(self, query: _Query, former: Array | None, may_search: bool) -> Iterator[Array | None]:
        """The outcome of each kind of path in turn. Each is sought only when it is asked for."""
        start, goal = query.belief.joints, query.goal
        simple = [partial(query.direct.simple, start, goal), partial(query.led_out, searching=False)]
        if query.ends_in_a_tight_place():  # A hand that sweeps in sideways would strike the place's edge.
            simple.reverse()
        yield from (attempt() for attempt in simple)
        if former is not None:
            yield query.direct.as_before(former, start, goal)
        if not may_search:
            return
        yield query.direct.sampled(start, goal, query.stays_level)
        yield query.led_out(searching=True)
        if not query.stays_level and (back := self.retraced(query.belief)) is not None:
            onwards = query.between(back[-1], goal, searching=True)
            yield None if onwards is None else np.concatenate([back[:-1], onwards])


class _Query:
    """One path that is sought: its ends, what it must keep clear of, and how level its load must stay."""

    def __init__(
        self,
        scene: Scene,
        world: CollisionWorld,
        breadth: Breadth,
        belief: Belief,
        near: Surroundings,
        goal: Array,
    ) -> None:
        self._robot, self._world, self._breadth = scene.robot, world, breadth
        self.belief, self._near, self.goal = belief, near, goal
        self._under_way = replace(belief, opening=near.opening)  # Empty fingers spread as the arm sets out.
        self._margins = world.margins(near)
        self._level = _level_constraint(scene, belief, near.load, goal)
        self.stays_level = self._level is not None
        self.direct = self._search(belief.joints, goal)

    def ends_in_a_tight_place(self) -> bool:
        """Whether the empty hand has so little room at the goal that its spheres overlap something."""
        return self._near.load is None and self._near.gaps(self.goal[None])[0].min(initial=HORIZON) < 0

    def between(self, start: Array, goal: Array, searching: bool) -> Array | None:
        """A simple path between two other postures, or else, if `searching`, a sampled one."""
        search = self._search(start, goal)
        path = search.simple(start, goal)
        if path is None and searching:
            return search.sampled(start, goal, self.stays_level)
        return path

    def led_out(self, searching: bool) -> Array | None:
        """A path that leaves and enters tight places in a straight line. None if neither end has such a way."""
        wanted = self._margins * _SEARCH_ROOM if searching else self._margins / 2
        out = self._way_out(self.belief.joints, wanted)
        back = self._way_out(self.goal, wanted)
        if len(out) == len(back) == 1:
            return None
        middle = self.between(out[-1], back[-1], searching)
        return None if middle is None else np.concatenate([out[:-1], middle, back[:-1][::-1]])

    def _search(self, start: Array, goal: Array) -> PathSearch:
        at_the_ends = self._near.gaps(np.array([start, goal]))[0]
        least = np.minimum(self._margins, at_the_ends - TRANSIT_SLACK)
        return PathSearch(self._near, least, self._is_level, self._breadth, partial(self._struck, least))

    def _struck(self, least: Array, path: Array) -> frozenset[str]:
        """What the twin finds in the way of a path on which the spheres keep the gaps `least`, (S, B).

        Spheres that overlap a body at an end of the path may do so all along it, and then they prove nothing.
        """
        world, near = self._world, self._near
        margins = world.margins(near, LOAD_MARGIN)
        if (least >= margins).all():
            return frozenset()
        needed = np.array([margins, margins])
        # What is touched at an end, as by a load that stands on it, cannot be kept clear of.
        touched = world.check_path(self._under_way, near, path[[0, -1]], needed).blockers
        needed[:, [name in touched for name in near.names]] = -math.inf
        return world.check_path(self._under_way, near, resample(path, _FINER * len(path)), needed).blockers

    def _is_level(self, path: Array) -> bool:
        if self._level is None:
            return True
        up, least_cosine = self._level
        return bool((self._robot.tools(path)[:, 2, :3] @ up).min() >= least_cosine)

    def _way_out(self, joints: Array, wanted: Array) -> Array:
        """Joints from these, in a straight line until the room `wanted` is kept. Without such a way, only these."""
        if self._crowding(joints, wanted):
            hand = self._robot.tool(joints)
            for direction in retreats(hand):
                path = [joints]
                if distance_out(partial(self._extend, path, hand, direction, wanted)) is not None:
                    return np.array(path)
        return joints[None]

    def _extend(self, path: list[Array], hand: Pose, direction: Array, wanted: Array, length: float) -> Room:
        """Add the next step of a way out to `path`. Spheres are too coarse for a tight place, so the twin decides."""
        joints = self._robot.follow(hand.shifted(length * direction), path[-1])
        if joints is None:
            return Room.BLOCKED
        path.append(joints)
        if not (close := self._crowding(joints, wanted)):
            return Room.FREE
        needed = {name: CHECKED_MARGIN + self._world.guarded.get(name, 0.0) for name in close}
        is_free = self._world.is_free(self._under_way, joints, self._near.load, needed)
        return Room.TIGHT if is_free else Room.BLOCKED

    def _crowding(self, joints: Array, wanted: Array) -> list[str]:
        """The bodies that leave the spheres less than the room `wanted`."""
        gaps = self._near.gaps(joints[None])[0].min(axis=0)
        return [self._near.names[index] for index in np.flatnonzero(gaps < wanted)]


def _level_constraint(
    scene: Scene, belief: Belief, load: str | None, goal: Array
) -> tuple[Array, float] | None:
    """If the load must stay level: its up, in the tool's frame, and the least cosine of that with the vertical."""
    if load is None:
        return None
    is_vessel = belief.shape(scene, load).cavity is not None
    is_guarded = load in scene.guardrails.upright
    up = belief.poses[load].rotation[:, 2] if is_vessel or is_guarded else UP
    tilt = math.acos(min(1.0, up[2]))
    least_cosine = math.cos(max(_TILT_SHARE * scene.guardrails.max_tilt, tilt + _TILT_PLAY))
    up_in_hand = scene.robot.tool(belief.joints).rotation.T @ up
    # A vessel may hold what no camera has seen, so it too stays level, unless it is meant to be tipped.
    ends_level = scene.robot.tool(goal).rotation[2] @ up_in_hand >= least_cosine
    if is_guarded or carried_objects(scene, belief, load) or (is_vessel and ends_level):
        return up_in_hand, least_cosine
    return None
