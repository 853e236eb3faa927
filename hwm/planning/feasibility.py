"""Checking a candidate's keyframes: reach, collisions, outcome and a path, in that order of cost."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.pose import Array, Pose, screw
from hwm.motion.clearance import HORIZON, Surroundings, SurroundingsBuilder
from hwm.motion.paths import PathSearch
from hwm.motion.timing import pace
from hwm.planning.motion_plan import Cause, MotionPlan, Rejection, Segment
from hwm.planning.nudging import RELEASE_GAP, nudged
from hwm.robot.arm import FLIP
from hwm.world.keyframe import Candidate, Keyframe, between_fingers, displaced, riders
from hwm.world.protocols import SQUEEZE, Twin
from hwm.world.relations import CLOSED, LATCHED, OPEN, could_fit, inside, on
from hwm.world.scene import TABLE, Belief, Scene, bounds
from hwm.world.subgoal import Move

TRANSIT_MARGIN = 0.02
_MARGIN, _RESTING = 0.0015, -0.003  # [m]; a load may seem to sink into its support.
_SEARCHES = 3  # Failed path searches from one state, after which only the simple paths are tried from it.
_STRIDE, _TURN = 0.015, 0.12  # [m], [rad] between checked poses on the way to a keyframe.
_FREE_ACCELERATION, _NEAR_ACCELERATION, _HANDLE_SPEED = 5.0, 3.0, 0.3  # [m/s^2], [m/s^2], [m/s]


@dataclass(frozen=True, eq=False)
class _Stretch:
    """A segment before it is timed."""

    keyframe: Keyframe
    path: Array
    opening: float
    before: Belief
    after: Belief
    near: Surroundings
    load: str | None


class FeasibilityChecker:
    """With `checks` off it tests only reach, which is the ablation without geometric feedback."""

    def __init__(self, scene: Scene, twin: Twin, checks: bool = True) -> None:
        self._scene, self._robot, self._twin, self.checks = scene, scene.robot, twin, checks
        self.builder = SurroundingsBuilder(scene)
        rails = scene.guardrails
        self._zones = {zone.name for zone in rails.keep_out}
        self._kept_off = {name: rails.clearance for name, body in scene.bodies.items() if body.obstacle}
        self._kept_off |= dict.fromkeys(self._zones, 0.004)
        self._dead_start: tuple[Belief | None, int] = None, 0

    def check(self, belief: Belief, move: Move, candidate: Candidate) -> MotionPlan | Rejection:
        keyframes = nudged(self._scene, belief, move, candidate.keyframes)
        rejection = Rejection("unreachable", state=belief)
        for tried, (variant, paths) in enumerate(self._reaches(belief, keyframes)):
            stretches = list(self._stretches(belief, move, variant, paths))
            found = self._clearance(move, stretches) if self.checks else HORIZON
            if isinstance(found, Rejection):
                rejection = found
                if tried >= 1:
                    break
                continue
            fault = self._outcome_fault(move, stretches) if self.checks else None
            first = stretches[0]
            way = fault or (
                first.path
                if first.keyframe.via
                else self.transit(belief, first.near, first.path[0], first.load)
            )
            if isinstance(way, Rejection):
                return way
            return MotionPlan(move, candidate, self._timed(move, way, stretches), found)
        return rejection

    def transit(self, belief: Belief, near: Surroundings, goal: Array, load: str | None) -> Array | Rejection:
        """A free-space path from the belief's joints to `goal`."""
        if not self.checks:
            return np.array([belief.joints, goal])
        least = np.minimum(self.margins(near), near.gaps(np.array([belief.joints, goal]))[0] - 0.003)
        rails = self._scene.guardrails
        level = load is not None and (
            load in rails.upright or self._scene.bodies[load].shape.cavity is not None
        )
        up = (
            self._robot.tool(belief.joints).rotation.T @ belief.poses[load].rotation[:, 2]
            if load
            else np.zeros(3)
        )
        lowest = (
            math.cos(max(0.7 * rails.max_tilt, belief.poses[load].tilt + 0.02)) if load and level else -1.0
        )
        search = PathSearch(
            near, least, lambda path: not level or (self._robot.tools(path)[:, 2, :3] @ up).min() >= lowest
        )
        path = search.simple(belief.joints, goal)
        start, failures = self._dead_start
        failures *= start is belief
        if path is None and failures < _SEARCHES:
            path = search.sampled(belief.joints, goal, level)
            self._dead_start = belief, failures + (path is None)
        if path is None:
            blockers = frozenset(search.blockers[-1:]) - {TABLE}
            return Rejection(self._cause("no-path", blockers), blockers, replace(belief, joints=goal))
        return path

    def margins(self, near: Surroundings) -> Array:
        """The room to be kept from each body in free space, (B,)."""
        return np.array([TRANSIT_MARGIN + self._kept_off.get(name, 0.0) for name in near.names])

    def paced(
        self, path: Array, tool_acceleration: float = _FREE_ACCELERATION, speed: float = math.inf
    ) -> Array:
        return pace(self._robot, path, min(speed, self._scene.guardrails.tool_speed), tool_acceleration)

    def straight(self, joints: Array, *goals: Pose) -> Array | None:
        """Joints along screw motions through `goals`."""
        path = [joints]
        for start, goal in zip((self._robot.tool(joints), *goals), goals, strict=False):
            for pose in screw(
                start, goal, 1 + int(max(start.distance(goal) / _STRIDE, start.angle(goal) / _TURN))
            ):
                found = self._robot.follow(pose, path[-1])
                if found is None or np.abs(found - path[-1]).max() > 0.35:
                    return None
                path.append(found)
        return np.array(path)

    def _reaches(
        self, belief: Belief, keyframes: tuple[Keyframe, ...]
    ) -> Iterator[tuple[tuple[Keyframe, ...], list[Array]]]:
        """Each way for the arm to pass through the keyframes, the nearest first."""
        if keyframes[0].via:
            if (paths := self._through(belief.joints, keyframes)) is not None:
                yield keyframes, paths
            return
        variants = [keyframes]
        if belief.held is None:
            variants.append(tuple(replace(k, gripper=k.gripper @ FLIP) for k in keyframes))
        solvers = [self._robot.solutions(variant[0].gripper, belief.joints) for variant in variants]
        for _ in range(3):
            starts = [
                (v, q)
                for v, solver in zip(variants, solvers, strict=True)
                if (q := next(solver, None)) is not None
            ]
            for variant, joints in sorted(starts, key=lambda start: self._effort(belief.joints, start[1])):
                if (paths := self._through(joints, variant[1:])) is not None:
                    yield variant, [joints[None], *paths]

    def _through(self, joints: Array, keyframes: tuple[Keyframe, ...]) -> list[Array] | None:
        paths: list[Array] = []
        for keyframe in keyframes:
            path = self.straight(paths[-1][-1] if paths else joints, *keyframe.via, keyframe.gripper)
            if path is None:
                return None
            paths.append(path)
        return paths

    def _effort(self, start: Array, goal: Array) -> float:
        """Roughly the seconds that it takes, and a little for straying from home."""
        return float(
            (np.abs(goal - start) / self._robot.velocity).max()
            + 0.04 * np.square(goal - self._robot.home)[1:].sum()
        )

    def _stretches(
        self, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...], paths: list[Array]
    ) -> Iterator[_Stretch]:
        scene, state, squeezing = self._scene, belief, belief.held is not None
        along = riders(scene, belief, move.subject)
        for keyframe, path in zip(keyframes, paths, strict=True):
            if not squeezing and not keyframe.squeezes:
                state = replace(state, opening=min(keyframe.opening, self._robot.max_opening))
            load = move.subject if keyframe.carries and move.subject in scene.movable else None
            # What the hand is at work on is no obstacle to it.
            ignore = (
                [move.subject, *along] if squeezing and (keyframe.carries or move.kind == "press") else []
            )
            before, near = state, self.builder.build(state, state.opening, load, ignore)
            state = replace(displaced(scene, state, keyframe.objects, keyframe.travel), joints=path[-1])
            if keyframe.squeezes and not squeezing:
                state = self._closed(move, state, keyframe.gripper)
            elif squeezing and not keyframe.squeezes:
                state = replace(state, opening=min(keyframe.opening, self._robot.max_opening), held=None)
            after = self._settled(move, state) if keyframe is keyframes[-1] else state
            yield _Stretch(
                keyframe, path, SQUEEZE if squeezing else before.opening, before, after, near, load
            )
            squeezing = keyframe.squeezes

    def _closed(self, move: Move, state: Belief, hand: Pose) -> Belief:
        shape = self._scene.bodies[move.subject].shape
        if move.kind != "grasp":
            return replace(state, opening=shape.joint.handle_size[1] if shape.joint else 0.0)
        across = between_fingers((hand.inverse() @ state.poses[move.subject]).apply(shape.surface))
        across = across[np.abs(across) < state.opening / 2 + 0.002]
        if len(across) < 4 or np.ptp(across) < 0.002:
            return replace(state, opening=0.0)
        return replace(state, opening=float(np.ptp(across)), held=move.subject)

    def _settled(self, move: Move, state: Belief) -> Belief:
        if move.kind == "press":
            return displaced(
                self._scene, state, {}, {move.subject: 0.0 if state.travel[move.subject] > LATCHED else 0.4}
            )
        if move.kind != "place":
            return state
        fall = RELEASE_GAP + (move.spot.drop if move.spot else 0.0)
        return displaced(
            self._scene, state, {move.subject: state.poses[move.subject].shifted((0, 0, -fall))}, {}
        )

    def _clearance(self, move: Move, stretches: list[_Stretch]) -> float | Rejection:
        """Spheres find what may be too close, and the twin's exact shapes decide."""
        blockers: set[str] = set()
        room, shown = HORIZON, None
        for index, stretch in enumerate(stretches):
            near, load = stretch.near, stretch.load
            needed = np.array(
                [[self._needed(move, stretch, name, side) for name in near.names] for side in (0, 1)]
            )
            gaps = near.gaps(stretch.path)[1]
            others = [name != move.subject for name in near.names]
            room = min(room, gaps[:, 0, others].min(initial=HORIZON))
            for step, side in zip(*np.nonzero((gaps < needed).any(axis=2)), strict=True):
                close = {
                    n: d
                    for n, d, g in zip(near.names, needed[side], gaps[step, side], strict=True)
                    if g < d and n not in blockers
                }
                if not close or (step == 0 and index and (side or load)):
                    continue
                state, within = self._state_at(stretch, stretch.path[step]), max(*close.values(), 0.0)
                exact = (
                    self._twin.load_gaps(state, load, close, within)
                    if side and load
                    else self._twin.gaps(state, close, within)
                )
                hit = {name for name, gap in exact.items() if gap < close[name]}
                blockers, shown = blockers | hit, state if hit else shown
            if stretch.keyframe.carries and move.subject in stretch.keyframe.travel:
                hit = self._swept(move, stretch)
                blockers, shown = blockers | hit, stretch.after if hit else shown
        if blockers:
            cause = self._cause("no-grasp" if move.kind == "grasp" else "collision", frozenset(blockers))
            return Rejection(cause, frozenset(blockers), shown)
        return float(room)

    def _needed(self, move: Move, stretch: _Stretch, name: str, side: int) -> float:
        """How close the robot (side 0) or its load (side 1) may come to a body."""
        if name in self._kept_off:
            return self._kept_off[name] + _MARGIN
        if side == 0:
            return _MARGIN if name != move.subject else 0.0 if move.kind == "grasp" else _RESTING
        if move.kind == "push" and (name == TABLE or self._scene.bodies[name].shape.flat):
            return -HORIZON
        beneath = name in (TABLE, move.target) or self._scene.bodies[name].shape.flat
        return 0.0005 if move.kind == "place" and not beneath else _RESTING

    def _state_at(self, stretch: _Stretch, joints: Array) -> Belief:
        before = stretch.before
        if stretch.load is None:
            return replace(before, joints=joints)
        shift = self._robot.tool(joints) @ self._robot.tool(before.joints).inverse()
        return replace(
            before, joints=joints, poses={**before.poses, stretch.load: shift @ before.poses[stretch.load]}
        )

    def _swept(self, move: Move, stretch: _Stretch) -> set[str]:
        """What a drawer or a door would run into, and what in a drawer is too tall for it to shut."""
        name, before = move.subject, stretch.before
        contents = riders(self._scene, before, name)
        others = [
            n
            for n in before.poses
            if n not in (name, TABLE, *contents) and not self._scene.bodies[n].shape.flat
        ]
        hit: set[str] = set()
        for share in np.linspace(before.travel[name], stretch.keyframe.travel[name], 7)[1:]:
            state = displaced(self._scene, before, {}, {name: share})
            hit.update(self._twin.load_gaps(state, name, others + contents, _RESTING))
            hit.update(
                n
                for n, pose in state.poses.items()
                if n in contents
                and move.kind == "close"
                and bounds(self._scene, state, n)[1][2] > bounds(self._scene, state, name)[1][2]
            )
        return hit

    def _outcome_fault(self, move: Move, stretches: list[_Stretch]) -> Rejection | None:
        scene, end = self._scene, stretches[-1].after
        if move.kind == "grasp":
            return None if end.held == move.subject else Rejection("no-grasp", state=end)
        if move.kind in ("open", "close"):
            done = (
                end.travel[move.subject] > OPEN if move.kind == "open" else end.travel[move.subject] <= CLOSED
            )
            return None if done else Rejection("no-grasp", state=end)
        if move.target is None:
            return None
        if move.spot is not None and move.spot.size is not None and move.kind == "place":
            low, high = bounds(scene, end, move.subject, move.spot.pose)
            if ((high - low)[:2] > move.spot.size + 0.005).any():
                return Rejection("no-room", state=end)
        if move.spot is not None and move.spot.drop:  # Where it comes to rest is only a guess.
            return None if end.held is None else Rejection("unstable", state=end)
        if move.kind == "place" and (pad := scene.bodies[move.target].shape).flat:
            # The 5 mm that `on` allows are for errors of execution, not for a plan to spend.
            low, high = bounds(scene, end, move.subject, end.poses[move.target])
            if (high - low > pad.size + 0.001)[:2].any() and could_fit(scene, end, move.subject, move.target):
                return Rejection("no-room", state=end)
        holds = (inside if move.relation == "in" else on)(scene, end, move.subject, move.target)
        return None if holds else Rejection("unstable", state=end)

    def _timed(self, move: Move, way: Array, stretches: list[_Stretch]) -> tuple[Segment, ...]:
        guides = [self.paced(way)]
        for stretch in stretches[1:]:
            careful = move.kind == "press" or bool(stretch.keyframe.travel and stretch.keyframe.carries)
            guides.append(
                self.paced(
                    stretch.path, _NEAR_ACCELERATION / (1 + careful), _HANDLE_SPEED if careful else math.inf
                )
            )
        return tuple(
            Segment(s.keyframe, guide, s.opening, s.near, s.after)
            for s, guide in zip(stretches, guides, strict=True)
        )

    def _cause(self, usual: Cause, blockers: frozenset[str]) -> Cause:
        return "guardrail" if blockers & self._zones else usual
