"""Collision checks along a candidate's keyframes, and free paths between them."""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from hwm.collision.spheres import HORIZON, Surroundings, SurroundingsBuilder
from hwm.geometry.pose import Array, Pose
from hwm.motion.paths import PathSearch
from hwm.motion.timing import resample
from hwm.planning.motion_plan import Rejection
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import RESTING, Keyframe, displaced, riders
from hwm.world.protocols import Twin
from hwm.world.scene import TABLE, Belief, Scene, bounds, handle_frame
from hwm.world.subgoal import Move

TRANSIT_MARGIN = 0.02
_MARGIN, _LOAD_MARGIN = 0.0015, 0.0005  # [m] that the robot, and its load, keep from what they may not touch.
_LEEWAY = 0.0005  # [m]
_FARTHEST_OUT = 0.25  # [m]
_PANEL = 0.008  # [m]. In longer steps a door could pass through a corner.
_VEERS = (0.0, 0.7, -0.7)  # [rad]
_THERE, _RETRACED = 0.05, 120  # [rad] from where a move ends, and the states checked on its way back.
_SEARCHES = 3  # Failed path searches from one state, after which only the simple paths are tried from it.


@dataclass(frozen=True, eq=False)
class Sweep:
    """The way to one keyframe, before it is timed."""

    keyframe: Keyframe
    path: Array
    before: Belief
    after: Belief
    near: Surroundings


class CollisionChecker:
    """Spheres find what may be too close, and the twin's exact shapes decide. If not `enabled`, all is free."""

    def __init__(
        self, scene: Scene, twin: Twin, enabled: bool = True, breadth: Breadth = USUAL_BREADTH
    ) -> None:
        self._scene, self._robot, self.twin, self.enabled = scene, scene.robot, twin, enabled
        self._breadth = breadth
        self.builder = SurroundingsBuilder(scene)
        rails = scene.guardrails
        self._zones = {zone.name for zone in rails.keep_out}
        self._kept_off = {name: rails.clearance for name, body in scene.bodies.items() if body.obstacle}
        self._kept_off |= dict.fromkeys(self._zones, 0.004)
        self._dead_start: tuple[Belief | None, int] = None, 0
        self._ways_in = deque[tuple[Array, Array]](maxlen=256)
        self._swept: tuple[tuple[object, ...], set[str]] = (), set()

    def sweep(self, keyframe: Keyframe, path: Array, before: Belief, after: Belief) -> Sweep:
        ignored = [name for name, depth in keyframe.touches.items() if depth == math.inf]
        near = self.builder.build(before, before.opening, keyframe.attached, ignored)
        return Sweep(keyframe, path, before, after, near)

    def clearance(self, move: Move, sweeps: Sequence[Sweep], again: bool = False) -> float | Rejection:
        """The least room between the robot and anything but the subject, or else what is in the way.

        A way that has passed before is not lost `again` to the little by which each look differs from the last.
        """
        blockers: set[str] = set()
        room, shown, sunk = HORIZON, None, self._sunk(sweeps[0].before)
        margin = _MARGIN - _LEEWAY * again
        for index, sweep in enumerate(sweeps if self.enabled else ()):
            gaps = sweep.near.gaps(sweep.path)[1]
            others = [name != move.subject for name in sweep.near.names]
            room = min(room, gaps[:, 0, others].min(initial=HORIZON))
            shown = self._collide(sweep, gaps, blockers, sunk, margin, is_first=not index) or shown
            if sweep.after.held is not None and sweep.before.held is None:
                hit = self._caught_too(sweep)
                blockers, shown = blockers | hit, sweep.after if hit else shown
            if sweep.keyframe.carries and move.subject in sweep.keyframe.travel:
                hit = self._swept_by_joint(move.subject, sweep)
                blockers, shown = blockers | hit, sweep.after if hit else shown
        if blockers:
            return self._rejection("no-grasp" if move.takes else "collision", frozenset(blockers), shown)
        if self.enabled and sweeps[-1].near.folds(sweeps[-1].path[-1]):  # No path would lead away from there.
            return Rejection("unreachable", state=sweeps[-1].after)
        return float(room)

    def transit(
        self, belief: Belief, near: Surroundings, goal: Array, load: str | None, former: Array | None = None
    ) -> Array | Rejection:
        """A free-space path from the belief's joints to `goal`. A `former` one is tried before any search."""
        if not self.enabled:
            return np.array([belief.joints, goal])
        up, lowest = self._level(belief, load, goal)
        level = lowest > -1

        def between(*ends: Array) -> PathSearch:
            least = np.minimum(self.margins(near), near.gaps(np.array(ends))[0] - 0.003)
            return PathSearch(
                near,
                least,
                lambda way: not level or (self._robot.tools(way)[:, 2, :3] @ up).min() >= lowest,
                self._breadth,
            )

        def led_out(share: float, searched: bool = False) -> Array | None:
            """Spheres are too coarse for a tight place, so the way out of it is checked exactly."""
            out, back = (self._way_out(belief, near, end, load, share) for end in (belief.joints, goal))
            if len(out) + len(back) == 2:
                return None
            inner = between(out[-1], back[-1])
            middle = inner.simple(out[-1], back[-1])
            middle = inner.sampled(out[-1], back[-1], level) if middle is None and searched else middle
            return None if middle is None else np.concatenate([out[:-1], middle, back[:-1][::-1]])

        def led_back() -> Array | None:
            if (back := self.retraced(belief)) is None:
                return None
            onwards = between(back[-1], goal)
            rest = onwards.simple(back[-1], goal)
            rest = onwards.sampled(back[-1], goal) if rest is None else rest
            return None if rest is None else np.concatenate([back[:-1], rest])

        search = between(belief.joints, goal)
        ways: list[Callable[[], Array | None]]
        ways = [partial(search.simple, belief.joints, goal), partial(led_out, 0.5)]
        if load is None and near.gaps(goal[None])[0].min(initial=HORIZON) < 0:
            ways.reverse()  # A hand that sweeps sideways into a place with no room to spare strikes its edge.
        if former is not None:
            ways.append(partial(search.as_before, former, belief.joints, goal))
        start, failures = self._dead_start
        if (failures := failures * (start is belief)) < self._breadth.widened(_SEARCHES):
            ways += [partial(search.sampled, belief.joints, goal, level), partial(led_out, 1.2, True)]
            ways += [led_back] * (not level)
        path = next((found for way in ways if (found := way()) is not None), None)
        if path is None:
            self._dead_start = belief, failures + 1
            return self._rejection(
                "no-path", frozenset(search.blockers[-1:]) - {TABLE}, replace(belief, joints=goal)
            )
        return path

    def note_way(self, way: Array, end: Array) -> None:
        """A move that begins with this free path leaves the arm at `end`."""
        self._ways_in.append((way, end))

    def retraced(self, belief: Belief) -> Array | None:
        """Back along the way by which the arm came, if that is known and still free."""
        way = next(
            (w for w, end in reversed(self._ways_in) if np.abs(end - belief.joints).max() < _THERE), None
        )
        if way is None:
            return None
        path = resample(np.concatenate([[belief.joints], way[::-1]]), _RETRACED)
        load, others = belief.held, [name for name in belief.poses if name != belief.held]
        for state in (_moved_arm(self._scene, belief, joints, load) for joints in path[1:]):
            if self.twin.gaps(state, others, 0.0) or (load and self.twin.load_gaps(state, load, others, 0.0)):
                return None
        return path

    def _way_out(
        self, belief: Belief, near: Surroundings, joints: Array, load: str | None, share: float
    ) -> Array:
        """Joints from these, along a straight line until `share` of the margins is kept. Else only these."""
        hand, margins = self._robot.tool(joints), self.margins(near)

        def tight(joints: Array) -> dict[str, float]:
            gaps = near.gaps(joints[None])[0].min(axis=0)
            pairs = zip(near.names, gaps, margins, strict=True)
            return {
                name: _MARGIN + self._kept_off.get(name, 0.0)
                for name, gap, least in pairs
                if gap < least * share
            }

        for way in _ways_out(hand) if tight(joints) else ():
            path = [joints]
            for length in np.arange(0.01, _FARTHEST_OUT, 0.01):
                if (step := self._robot.follow(hand.shifted(length * way), path[-1])) is None:
                    break
                path.append(step)
                if not (close := tight(step)):
                    return np.array(path)
                state, within = _moved_arm(self._scene, belief, step, load), max(close.values())
                gaps = [self.twin.gaps(state, close, within)]
                gaps += [self.twin.load_gaps(state, load, close, within)] if load else []
                if any(gap < close[name] for each in gaps for name, gap in each.items()):
                    break
        return joints[None]

    def margins(self, near: Surroundings) -> Array:
        """The room to be kept from each body in free space, (B,)."""
        return np.array([TRANSIT_MARGIN + self._kept_off.get(name, 0.0) for name in near.names])

    def _level(self, belief: Belief, load: str | None, goal: Array) -> tuple[Array, float]:
        """What is to stay up, in the tool's frame, and the least cosine that it may have with the vertical."""
        scene, rails, tool = self._scene, self._scene.guardrails, self._robot.tool(belief.joints)
        if load is None:
            return np.zeros(3), -1.0
        hollow, bound = belief.shape(scene, load).cavity is not None, load in rails.upright
        up = belief.poses[load].rotation[:, 2] if hollow or bound else np.array([0, 0, 1.0])
        lowest = math.cos(max(0.7 * rails.max_tilt, math.acos(min(1.0, up[2])) + 0.02))
        up = tool.rotation.T @ up
        # A vessel may hold what no camera has seen, so it too stays level, unless it is meant to be tipped.
        ends_level = self._robot.tool(goal).rotation[2] @ up >= lowest
        return up, lowest if bound or riders(scene, belief, load) or (hollow and ends_level) else -1.0

    def _sunk(self, state: Belief) -> dict[str, float]:
        """How deep the hand seems to be in what it holds. That is an error of a shape, or soft pads: no collision."""
        if state.held is None:
            return {}
        return {name: -min(gap, 0.0) for name, gap in self.twin.gaps(state, [state.held], 0.0).items()}

    def _collide(
        self,
        sweep: Sweep,
        gaps: Array,
        blockers: set[str],
        sunk: dict[str, float],
        margin: float,
        is_first: bool,
    ) -> Belief | None:
        """Add what the robot (side 0) or its load (side 1) runs into, and return a state that shows it."""
        names, load, shown = sweep.near.names, sweep.keyframe.attached, None
        needed = np.array(
            [[self._needed(sweep.keyframe, name, side, margin) for name in names] for side in (0, 1)]
        )
        needed[0] -= [sunk.get(name, 0.0) for name in names]
        for step, side in zip(*np.nonzero((gaps < needed).any(axis=2)), strict=True):
            pairs = zip(names, needed[side], gaps[step, side], strict=True)
            close = {name: least for name, least, gap in pairs if gap < least and name not in blockers}
            if not close or (step == 0 and not is_first and (side or load)):
                continue
            state, within = (
                _moved_arm(self._scene, sweep.before, sweep.path[step], load),
                max(*close.values(), 0.0),
            )
            if side and load:
                exact = self.twin.load_gaps(state, load, close, within)
            else:
                exact = self.twin.gaps(state, close, within)
            if hit := {name for name, gap in exact.items() if gap < close[name]}:
                blockers |= hit
                shown = state
        return shown

    def _needed(self, keyframe: Keyframe, name: str, side: int, margin: float) -> float:
        if name in self._kept_off:
            return self._kept_off[name] + _MARGIN
        touches, margin = (keyframe.load_touches, _LOAD_MARGIN) if side else (keyframe.touches, margin)
        return -touches[name] if name in touches else margin

    def _caught_too(self, sweep: Sweep) -> set[str]:
        """What the fingers would meet as they close, beside what they are to hold."""
        after, touches, hit = sweep.after, sweep.keyframe.touches, set[str]()
        others = [name for name in after.poses if name != after.held]
        for opening in np.arange(after.opening, sweep.before.opening - 0.005, 0.016):
            deep = self.twin.gaps(replace(after, opening=opening), others, -_MARGIN)
            hit |= {name for name, gap in deep.items() if gap < -touches.get(name, 0.0)}
        return hit

    def _swept_by_joint(self, name: str, sweep: Sweep) -> set[str]:
        """What a drawer or a door would run into, and what in a drawer is too tall for it to shut."""
        before, end = sweep.before, sweep.keyframe.travel[name]
        key = name, end, *before.poses.values(), *before.travel.values()
        if self._swept[0] != key:  # It is the same for each way to hold the handle.
            self._swept = key, set(self._met_on_the_way(before, name, end))
        return self._swept[1]

    def _met_on_the_way(self, before: Belief, name: str, end: float) -> Iterator[str]:
        scene, start, contents = self._scene, before.travel[name], riders(self._scene, before, name)
        others = [
            n for n in before.poses if n not in (name, TABLE, *contents) and not before.shape(scene, n).flat
        ]
        stroke = handle_frame(scene, name, 0.0).distance(handle_frame(scene, name, 0.01)) / 0.01
        for share in np.linspace(start, end, max(7, int(stroke * abs(end - start) / _PANEL)))[1:]:
            state = displaced(scene, before, {}, {name: share})
            yield from self.twin.load_gaps(state, name, others, -RESTING)
            yield from (n for n in contents if end < start and self._jams(state, n, name))

    def _jams(self, state: Belief, thing: str, drawer: str) -> bool:
        """A built-in drawer is one body with its cabinet, so the twin cannot tell that from its floor."""
        scene, whole = self._scene, self._scene.bodies[drawer].part_of
        if whole is None:
            return bool(bounds(scene, state, thing)[1][2] > bounds(scene, state, drawer)[1][2])
        rest = [name for name, body in scene.bodies.items() if body.whole == whole and name != drawer]
        return bool(self.twin.load_gaps(state, thing, rest, -RESTING))

    def _rejection(self, usual: str, blockers: frozenset[str], state: Belief | None) -> Rejection:
        return Rejection("guardrail" if blockers & self._zones else usual, blockers, state)


def _ways_out(hand: Pose) -> Iterator[Array]:
    """Straight back, and up. A leaning hand may also go back on the level, and to either side of that."""
    back = -hand.rotation[:, 2]
    yield from (back, np.array([0, 0, 1.0]))
    if (level := math.hypot(*back[:2])) > 0.3:
        yield from (Pose.at((0, 0, 0), turn).apply(back * (1, 1, 0) / level) for turn in _VEERS)


def _moved_arm(scene: Scene, state: Belief, joints: Array, load: str | None) -> Belief:
    if load is None:
        return replace(state, joints=joints)
    shift = scene.robot.tool(joints) @ scene.robot.tool(state.joints).inverse()
    return replace(state, joints=joints, poses={**state.poses, load: shift @ state.poses[load]})
