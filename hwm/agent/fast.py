"""The fast loop: it tracks a motion plan's keyframes, and stops at once at a slip, a knock or a stall."""

from __future__ import annotations

import math
import time
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.motion.clearance import Surroundings
from hwm.motion.control import Controller, Reach
from hwm.motion.pushing import Pusher
from hwm.motion.timing import PERIOD
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan, Segment
from hwm.world.protocols import SQUEEZE, Command, Environment
from hwm.world.scene import Belief, Scene

_ARRIVED, _NEAR_ENOUGH, _ASTRAY = 0.0007, 0.008, 0.06  # [m]
_SETTLING, _PATIENCE = 2, 20  # Periods past a segment's end: to get exact, and to get near enough.
_KNOCK, _HANDLE_FORCE = 35.0, 100.0  # [N]
_SHIFTED = 0.005  # [m] that the subject may have moved since the motion plan was imagined.
_CLOSE = 0.12  # [m]
_PUSH_LOOKS, _PUSH_PERIODS, _PUSHED = 5, 240, 0.005


class FastLoop:
    """`look` updates a belief from the cameras. Without `reactive` it neither looks nor stops."""

    def __init__(
        self,
        scene: Scene,
        environment: Environment,
        controller: Controller,
        checker: FeasibilityChecker,
        look: Callable[[Belief], Belief],
        rng: np.random.Generator,
        reactive: bool = True,
    ) -> None:
        self._scene, self._robot, self._environment = scene, scene.robot, environment
        self._controller, self._checker, self.look, self._rng, self._reactive = (
            controller,
            checker,
            look,
            rng,
            reactive,
        )
        self._velocity = np.zeros(len(scene.robot.home))
        self.solve_times: list[float] = []
        self.errors: list[tuple[float, float]] = []
        """The time, and the tool's distance from where it was meant to be."""
        self.arrivals: list[float] = []
        """When each keyframe of the last motion plan was reached."""

    def track(self, motion_plan: MotionPlan, belief: Belief) -> tuple[Belief, str | None]:
        """Returns what to expect now, and what went wrong, if anything did."""
        self.arrivals, state = [], belief
        for index, segment in enumerate(motion_plan.segments):
            if motion_plan.move.kind == "push" and segment.keyframe.carries:
                state, trouble = self._push(motion_plan, segment, state)
            elif motion_plan.move.kind == "push" and index == len(motion_plan.segments) - 1:
                trouble = self._shift(
                    segment.keyframe.gripper.position - motion_plan.segments[-2].keyframe.gripper.position,
                    state,
                    segment.opening,
                )
            else:
                trouble = self._follow(segment, motion_plan, free=index == 0)
            if trouble is None:
                if segment.keyframe.squeezes != (segment.opening == SQUEEZE):
                    self._work_fingers(segment, motion_plan)
                self.arrivals.append(self._environment.sense().time)
                state = self._expected(state, segment.state, motion_plan)
                if (
                    self._reactive
                    and index == 0
                    and not segment.keyframe.carries
                    and motion_plan.move.subject in self._scene.movable
                ):
                    state = self.look(state)
                    trouble = "moved" if self._has_moved(motion_plan.move.subject, belief, state) else None
            if trouble is not None:
                return self._withdraw(self._carried(state), trouble), trouble
        return state, None

    def go_home(self, belief: Belief) -> Belief:
        near = self._checker.builder.build(belief, belief.opening, belief.held)
        path = self._checker.transit(belief, near, self._robot.home, belief.held)
        if isinstance(path, np.ndarray):
            self._run(
                self._reach(self._checker.paced(path), near),
                SQUEEZE if belief.held else max(belief.opening, 0.01),
                _KNOCK,
            )
        return self._carried(belief)

    def wait(self, belief: Belief, seconds: float) -> None:
        joints = self._environment.sense().joints
        for _ in range(round(seconds / self._environment.tick)):
            self._environment.step(Command(joints, SQUEEZE if belief.held else max(belief.opening, 0.01)))

    def _follow(self, segment: Segment, motion_plan: MotionPlan, free: bool) -> str | None:
        move, keyframe = motion_plan.move, segment.keyframe
        gripping = segment.opening == SQUEEZE and keyframe.carries
        limit = (
            _HANDLE_FORCE
            if keyframe.travel
            else _KNOCK + 20 * self._scene.bodies[move.subject].mass * gripping
        )
        trouble = self._run(
            self._reach(segment.guide, segment.surroundings),
            segment.opening,
            limit,
            gripping,
            exact=segment.keyframe.squeezes != (segment.opening == SQUEEZE),
        )
        there = self._tool().distance(keyframe.gripper) < 0.012
        # Touching down a little early is what a release, a press and a shut drawer are for.
        return None if trouble == "contact" and there and not free and move.kind != "grasp" else trouble

    def _reach(self, guide: Array, near: Surroundings) -> Reach:
        least = np.minimum(self._checker.margins(near) - 0.005, near.gaps(guide)[0] - 0.002)
        return Reach(guide, self._robot.tools(guide), near, least, 0.95 * self._scene.guardrails.tool_speed)

    def _run(
        self, reach: Reach, opening: float, limit: float, gripping: bool = False, exact: bool = False
    ) -> str | None:
        last, slack = len(reach.guide) - 1, 0
        for tick in range(last + _PATIENCE):
            self._advance(reach, tick, opening)
            senses, aim = self._environment.sense(), reach.targets[min(tick + 1, last), :3, 3]
            error = math.dist(self._tool().position, aim)
            self.errors.append((senses.time, error))
            slack = slack + 1 if gripping and senses.finger_force < 1 else 0
            if self._reactive and (slack > 1 or senses.contact_force > limit or error > _ASTRAY):
                self._velocity[:] = 0
                return "slip" if slack > 1 else "contact" if senses.contact_force > limit else "stall"
            if tick + 1 >= last and error < (
                _ARRIVED if exact and tick + 1 < last + _SETTLING else _NEAR_ENOUGH
            ):
                return None
        return "stall" if self._reactive else None

    def _advance(self, reach: Reach, tick: int, opening: float) -> None:
        """One solve, and one period of motion along it."""
        joints, started = self._environment.sense().joints, time.thread_time()
        self._velocity = np.asarray(
            self._controller.velocity(reach, tick, joints, self._velocity), dtype=float
        )
        self.solve_times.append(time.thread_time() - started)
        steps = round(PERIOD / self._environment.tick)
        for step in range(1, steps + 1):
            self._environment.step(Command(joints + self._velocity * PERIOD * step / steps, opening))

    def _work_fingers(self, segment: Segment, motion_plan: MotionPlan) -> None:
        here = self._environment.sense().joints if not segment.keyframe.squeezes else segment.guide[-1]
        reach = self._reach(here[None], segment.surroundings)
        for tick in range(12):
            before = self._environment.sense().opening
            self._advance(reach, tick, segment.keyframe.opening)
            senses = self._environment.sense()
            still = abs(senses.opening - before) < 0.001
            if (still and tick) or (
                not segment.keyframe.squeezes and senses.opening > segment.keyframe.opening - 0.001
            ):
                return

    def _shift(self, offset: Array, state: Belief, opening: float) -> str | None:
        """Move the hand straight by `offset` from wherever it is."""
        path = self._checker.straight(self._environment.sense().joints, self._tool().shifted(offset))
        if path is None:
            return "stall"
        near = self._checker.builder.build(state, state.opening, state.held)
        return self._run(self._reach(self._checker.paced(path, 2.0), near), opening, math.inf)

    def _withdraw(self, state: Belief, trouble: str) -> Belief:
        holding = state.held is not None and self._environment.sense().finger_force > 1
        state = replace(state, held=state.held if holding else None)
        state = state if holding else replace(state, opening=max(state.opening, 0.03))
        self.wait(state, 0.1)
        if trouble != "moved":
            self._shift(-0.05 * self._tool().rotation[:, 2], state, SQUEEZE if holding else state.opening)
            self.wait(state, 0.5)
        return self._carried(state)

    def _push(self, motion_plan: MotionPlan, segment: Segment, state: Belief) -> tuple[Belief, str | None]:
        """MPPI steers the fingertip towards the keyframe's object pose, and the MPC moves the arm."""
        name, hand = motion_plan.move.subject, self._tool()
        shape, goal = self._scene.bodies[name].shape, segment.keyframe.objects[name].position
        pusher = Pusher(shape.size / 2, shape.round, goal, self._rng)
        near = self._checker.builder.build(state, 0.0, None, [name])
        tip, planar, nearest = hand.position[:2].copy(), np.zeros(6), math.inf
        least = np.minimum(0.0, near.gaps(self._environment.sense().joints[None])[0] - 0.005)
        for tick in range(_PUSH_PERIODS):
            if tick == 0 or (self._reactive and tick % _PUSH_LOOKS == 0):
                state = self.look(state) if tick else state
                if name not in state.poses:
                    return state, "slip"
                planar = pusher.state(state.poses[name], tip)
                miss = math.dist(planar[:2], goal[:2])
                # After a near miss, going round the object to better it would more likely knock something over.
                if miss < _PUSHED or nearest < min(miss, 3 * _PUSHED):
                    break
                nearest = min(nearest, miss)
            left = math.dist(planar[:2], goal[:2])
            passed = (goal[:2] - planar[:2]) @ (planar[:2] - tip) < 0
            if (left < _PUSHED and not self._reactive) or passed:
                break
            velocity = pusher.velocity(planar)
            aims = [hand.shifted((*(tip + velocity * PERIOD * k - hand.position[:2]), 0)) for k in (1, 3)]
            joints = self._environment.sense().joints
            ahead = [self._robot.follow(aim, joints) for aim in aims]
            if (
                ahead[0] is None
                or ahead[1] is None
                or 0 <= near.blocker(ahead[1][None], least) < len(near.names)
                or self._environment.sense().contact_force > _HANDLE_FORCE
            ):
                return state, "stall"
            self._advance(
                self._reach(np.array([joints, ahead[0], (ahead[0] + ahead[1]) / 2, ahead[1]]), near),
                0,
                SQUEEZE,
            )
            tip = self._tool().position[:2]
            planar = pusher.advance(planar, tip)
            state = replace(
                state,
                poses={**state.poses, name: Pose.at((*planar[:2], state.poses[name].position[2]), planar[2])},
            )
        return state, None

    def _expected(self, state: Belief, imagined: Belief, motion_plan: MotionPlan) -> Belief:
        """What was last seen, with what the motion plan moves put where it was imagined."""
        start = motion_plan.segments[0].state.poses
        moved = {n: p for n, p in imagined.poses.items() if p is not start.get(n) or n == state.held}
        moved = {} if motion_plan.move.kind == "push" else moved
        senses = self._environment.sense()
        return replace(
            state,
            joints=senses.joints,
            opening=senses.opening,
            poses={**state.poses, **moved},
            travel=imagined.travel,
            held=imagined.held,
        )

    def _carried(self, state: Belief) -> Belief:
        """The state with the arm where it is now, and its load with it."""
        senses, poses = self._environment.sense(), dict(state.poses)
        if state.held is not None:
            poses[state.held] = self._tool() @ self._robot.tool(state.joints).inverse() @ poses[state.held]
        return replace(state, joints=senses.joints, opening=senses.opening, poses=poses)

    def _has_moved(self, name: str, before: Belief, now: Belief) -> bool:
        """Whether the subject has, or something else has come to lie close to it."""
        if name not in now.poses or now.poses[name].distance(before.poses[name]) > _SHIFTED:
            return True
        return any(
            pose.distance(now.poses[name]) < _CLOSE and pose.distance(before.poses[other]) > _CLOSE / 4
            for other, pose in now.poses.items()
            if other in before.poses
        )

    def _tool(self) -> Pose:
        return self._robot.tool(self._environment.sense().joints)
