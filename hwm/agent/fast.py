"""The fast loop: it tracks a motion plan's keyframes, and stops at once at a slip, a knock or a stall."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import partial

import numpy as np

from hwm.agent.inspecting import Inspector
from hwm.agent.scouting import Scout
from hwm.agent.servo import Servo
from hwm.agent.tracking import Tracker, resting_opening
from hwm.collision.tolerances import SAME_PLACE
from hwm.motion.control import Reach
from hwm.planning.motion_plan import MotionPlan, Rejection, Segment
from hwm.planning.passages import resting_posture, way_to_rest
from hwm.planning.timing import paced
from hwm.sampling.ways import RELAXED
from hwm.skills.meaning import KNOCK
from hwm.skills.sweep import has_ridden_over
from hwm.world.arms import with_joints
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.rollouts import release_period
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import inside

_CLOSE = 0.12  # [m] from the subject, within which another thing may be in the hand's way.
_ARRIVED = _CLOSE / 4  # [m] that such a thing must have moved by to count as new there.
_EARLY = 0.012  # [m] short of a keyframe that ends in contact, within which a stop is that contact.
_FALL = 0.05  # [m] that what is to go into something may be let fall, if the hand is held up.
_ASIDE = 1.2  # Times its height over the keyframe that the hand may then be from it, so it falls in.
_SWINGS = (0.0, 0.9, -0.9)  # [rad] about the base, which clear the view of one side after another.
_FINGER_PERIODS = 20  # The longest wait for the fingers: a second is more than their whole stroke takes.
_STILL = 0.001  # [m] in a period, under which the fingers have stopped.
_EASING = 0.1  # [N] less in a period shows that their squeeze is still being let off.
_SHORT = 0.004  # [m] that opened fingers may lack of the keyframe's gap, and still have let go.
_RETREAT = 0.05  # [m] that the hand goes back by after a trouble, to free itself and the view.
_AWAY = 0.03  # [m] from all loose things, at which an arm has left them.
_BRAKING = 0.1  # [s] for the arm to stop before that.
_BETWEEN_LOOKS = 20  # Periods of a drive, in which the base covers a third of what its cameras see ahead.
_SETTLING = 0.5  # [s] for things to come to rest after it.


class FastLoop:
    """Carries out one motion plan at a time, and checks each grip and release by what the fingers feel.

    `look` updates a belief from the cameras. With a tracker that is not reactive, it never looks.
    """

    def __init__(
        self, scene: Scene, tracker: Tracker, look: Callable[[Belief], Belief], rng: np.random.Generator
    ) -> None:
        self._scene, self._robot, self.tracker, self.look = scene, scene.robot, tracker, look
        self._servo = Servo(scene, tracker, look, rng)
        self.arrivals: list[float] = []
        """When each keyframe of the last motion plan was reached."""
        self.scout: Scout | None = None
        """For a robot that drives."""
        self.inspector = Inspector(scene, tracker.collisions)
        self.gate: Callable[[MotionPlan, int], MotionPlan | str] | None = None
        """Beside another arm, it is asked before each segment. It waits, and gives what is left, or a trouble."""

    def for_hand(self, hand: str) -> FastLoop:
        """That of one arm, if there are several."""
        return self

    def track(self, motion_plan: MotionPlan, belief: Belief) -> tuple[Belief, str | None]:
        """Returns what to expect now, and what went wrong, if anything did."""
        self.arrivals, state, subject = [], belief, motion_plan.move.subject
        if motion_plan.move.is_passage:
            return self._pass(motion_plan, belief)
        for index, segment in enumerate(motion_plan.segments):
            left = motion_plan if self.gate is None else self.gate(motion_plan, index)
            state, trouble = (state, left) if isinstance(left, str) else self._go(left, index, state)
            if trouble is None and segment.works_fingers:
                self._work_fingers(segment)
                trouble = self._finger_trouble(segment) if self.tracker.reactive else None
            if trouble is None:
                self.arrivals.append(self.tracker.sense().time)
                state = self._expected(state, segment.state, motion_plan)
                approached = (
                    index == 0
                    and state.held is None
                    and not segment.works_fingers
                    and not segment.keyframe.carries
                )
                if self.tracker.reactive and approached:
                    state, trouble = self._last_look(motion_plan.move, belief, state)
            if trouble is not None:
                state = self._carried(state)
                # What another hand holds too would be torn from it.
                is_shared = motion_plan.move.held_before is not None and len(belief.holders(subject)) > 1
                return (
                    state if is_shared or self.tracker.is_halted else self._withdraw(state, trouble)
                ), trouble
        return state, None

    def look_around(self, belief: Belief, names: Collection[str]) -> Belief:
        """Take the arm out of the cameras' way, to one side after another, until all of `names` have been seen.

        A camera on the wrist then looks into what stands open. A robot that drives goes to look instead.
        """

        def is_found(now: Belief) -> bool:
            return all(name in now.poses or name in now.lost for name in names)

        def go(way: MotionPlan, now: Belief) -> Belief:
            return self.look(self.track(way, now)[0])

        if self.scout is not None:
            return self.scout.tour(self.look(belief), names, go)
        for swing in _SWINGS:
            if is_found(belief := self.look(self.go_home(belief, swing))):
                break
        return self.inspector.search(belief, is_found, go)

    def go_home(self, belief: Belief, swing: float = 0.0) -> Belief:
        """`swing` is a turn from there about the base, in [rad]. Where that place is taken, another will do."""
        collisions = self.tracker.collisions
        near = collisions.world.surroundings(belief, belief.opening, belief.held)
        for turn in dict.fromkeys((swing, *_SWINGS)):
            path = way_to_rest(self._scene, collisions, belief, near, turn)
            if not isinstance(path, Rejection) or path.cause != "collision":
                break
        if not isinstance(path, np.ndarray):
            self.tracker.note("home-skipped", "no free way home was found, so the arm stayed where it was")
            return self._carried(belief)
        reach = self.tracker.reach(paced(self._scene, path), near)
        if trouble := self.tracker.run(reach, resting_opening(belief), KNOCK):
            self.tracker.note("home-skipped", f"the way home was broken off at a {trouble}")
        return self._carried(belief)

    def step_away(self, belief: Belief) -> Belief:
        """Go home, or to one side if something stands there, as it may for a small arm."""
        near = self.tracker.collisions.world.surroundings(belief, belief.opening, ignore=self._scene.fixtures)
        postures = ((swing, resting_posture(self._scene, belief, swing)) for swing in _SWINGS)
        roomy = (
            swing for swing, joints in postures if near.gaps(joints[None])[0].min(initial=_AWAY) >= _AWAY
        )
        return self.go_home(belief, next(roomy, 0.0))

    def let_go(self, state: Belief) -> Belief:
        """Open the fingers, and draw back."""
        state = replace(state, held=None, opening=min(state.opening + RELAXED, self._robot.max_opening))
        self.tracker.wait(state, _SETTLING)
        return self._withdraw(self._carried(state), "let-go")

    def _pass(self, motion_plan: MotionPlan, state: Belief) -> tuple[Belief, str | None]:
        """A drive looks as it goes, and stops if something turns out to be in the way."""
        tracker, guides = self.tracker, [segment.guide for segment in motion_plan.segments]

        def is_clear(index: int, tick: int) -> bool:
            nonlocal state
            if self.scout is None or not tracker.reactive or tick % _BETWEEN_LOOKS != _BETWEEN_LOOKS - 1:
                return True
            state = self.look(self._carried(state))
            return not self.scout.finds_blocked(
                state.without(motion_plan.move.along),
                np.concatenate([guides[index][min(tick, len(guides[index]) - 1) :], *guides[index + 1 :]]),
            )

        for index, segment in enumerate(motion_plan.segments):
            if isinstance(left := motion_plan if self.gate is None else self.gate(motion_plan, index), str):
                return self._carried(state), left
            keyframe, reach = (
                segment.keyframe,
                tracker.reach(left.segments[index].guide, segment.surroundings),
            )
            is_driving = keyframe.motion == "drive"
            watch = partial(is_clear, index) if is_driving else None
            trouble = tracker.run(
                reach, segment.opening, keyframe.force or KNOCK, keyframe.carries, is_driving, watch
            )
            if trouble is not None:
                tracker.brake(reach, segment.opening)
                return self._carried(state), trouble
            self.arrivals.append(tracker.sense().time)
        return self._carried(state), None

    def _go(self, motion_plan: MotionPlan, index: int, state: Belief) -> tuple[Belief, str | None]:
        tracker, segment = self.tracker, motion_plan.segments[index]
        keyframe, limit = segment.keyframe, segment.keyframe.force or math.inf
        if keyframe.motion == "servo":
            drives = not np.allclose(*segment.guide[[0, -1], : self._robot.shared])
            return self._servo.run(motion_plan.move.subject, keyframe, state, drives)
        if keyframe.motion == "relative":
            step = keyframe.gripper.position - motion_plan.segments[index - 1].keyframe.gripper.position
            return state, tracker.shift(step, state, segment.opening, limit)
        gripping = segment.opening == SQUEEZE and keyframe.carries and segment.state.opening > 0
        reach = tracker.reach(segment.guide, segment.surroundings)
        if keyframe.motion == "timed":
            let_go = release_period(keyframe.release, len(segment.guide) - 1)
            openings = [
                segment.opening if tick < let_go else keyframe.opening
                for tick in range(len(segment.guide) - 1)
            ]
            return state, tracker.run_timed(reach, openings, limit, keyframe.presses)
        draws = keyframe.carries and not gripping and keyframe.motion == "contact"
        # Fingertips that press hard enough already go on at the height where they are.
        if draws and tracker.sense().contact_force > KNOCK:
            reach = reach.shifted((0, 0, tracker.tool().position[2] - reach.targets[0, 2, 3]))
        if motion_plan.move.is_sweep and keyframe.via[1:] and tracker.reactive:
            return self._sweep(motion_plan.move, segment, reach, state)
        exact = segment.works_fingers or keyframe.motion == "joint"
        trouble = tracker.run(reach, segment.opening, limit, gripping, exact)
        # Touching down a little early is what a release, a press and a shut drawer are for.
        hand = tracker.tool().position
        short, above = math.dist(hand, keyframe.gripper.position), hand[2] - keyframe.gripper.position[2]
        # What is to go into something may fall the rest of the way.
        falls = (
            motion_plan.move.relation == "in" and segment.works_fingers and short < min(_FALL, _ASIDE * above)
        )
        touched_down = keyframe.motion in ("contact", "joint") and (short < _EARLY or falls)
        # A compliant arm that is held up feels little force, and only stalls.
        return state, None if trouble in ("contact", "stall") and touched_down else trouble

    def _sweep(self, move: Move, segment: Segment, reach: Reach, state: Belief) -> tuple[Belief, str | None]:
        """It looks as it goes, and stops if the blade leaves things behind."""
        seen = [state, state]

        def is_clear(tick: int) -> bool:
            if (tick + 1) % (_BETWEEN_LOOKS // 2):
                return True
            seen.append(self.look(self._carried(seen[-1])))
            # At the last look, a thing may have been just under the blade.
            return not has_ridden_over(self._scene, seen.pop(0), seen[-1], move)

        trouble = self.tracker.run(reach, SQUEEZE, segment.keyframe.force or math.inf, True, False, is_clear)
        if trouble == "blocked":
            self.tracker.brake(reach, SQUEEZE)
        return seen[-1], "spilled" if trouble == "blocked" else trouble

    def _work_fingers(self, segment: Segment) -> None:
        tracker, keyframe = self.tracker, segment.keyframe
        here = segment.guide[-1] if keyframe.squeezes else tracker.sense().joints
        reach = tracker.reach(here[None], segment.surroundings)
        still = 0
        for tick in range(_FINGER_PERIODS):
            before = tracker.sense()
            tracker.advance(reach, tick, keyframe.opening)
            now = tracker.sense()
            # Fingers on a spring stand still while their squeeze is let off, and a moment longer.
            easing = not keyframe.squeezes and now.finger_force < before.finger_force - _EASING
            still = still + 1 if tick and abs(now.opening - before.opening) < _STILL and not easing else 0
            if still if keyframe.squeezes else (still > 1 or now.opening > keyframe.opening - _STILL):
                return

    def _finger_trouble(self, segment: Segment) -> str | None:
        """What is felt is held against the keyframe: something squeezed where one is meant, or nothing."""
        senses, gripper, wanted = self.tracker.sense(), self._robot.gripper, segment.state.opening
        if segment.keyframe.squeezes:
            # A handle does not slide to the fingers' middle, so one that is a little off stops just one of them.
            is_on_a_handle = (
                gripper.pinches and segment.state.held is None and senses.opening > wanted - _SHORT
            )
            has_it = wanted <= 0 or is_on_a_handle or gripper.holds(senses.finger_force)
            return None if has_it else "not-grasped"
        return (
            "not-released"
            if gripper.touches(senses.finger_force) or senses.opening < wanted - _SHORT
            else None
        )

    def _withdraw(self, state: Belief, trouble: str) -> Belief:
        tracker = self.tracker
        holding = state.held is not None and self._robot.gripper.touches(tracker.sense().finger_force)
        state = state if holding else replace(state, held=None, opening=max(state.opening, RELAXED))
        tracker.wait(state, _BRAKING)
        if trouble != "moved":
            tracker.draw_back(_RETREAT, self._carried(state), SQUEEZE if holding else state.opening)
            tracker.wait(state, _SETTLING)
        return self._carried(state)

    def _expected(self, state: Belief, imagined: Belief, motion_plan: MotionPlan) -> Belief:
        """What was last seen, with what the motion plan moves put where it was imagined."""
        start = motion_plan.segments[0].state.poses
        moved = {n: p for n, p in imagined.poses.items() if p is not start.get(n) or n == state.held}
        if any(segment.keyframe.motion == "servo" for segment in motion_plan.segments):
            moved = {}  # It is where the servo has last seen it.
        senses = self.tracker.sense()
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
        senses = self.tracker.sense()
        return replace(with_joints(self._scene, state, senses.joints), opening=senses.opening)

    def _last_look(self, move: Move, before: Belief, state: Belief) -> tuple[Belief, str | None]:
        """Just before the hand gets to work: at a loose subject, or at what it is about to shut out of sight."""
        if move.subject in self._scene.movable:
            state = self.look(state)
            return state, "moved" if self._has_moved(move.subject, before, state) else None
        if move.outcome != Fact("closed", (move.subject,)):
            return state, None
        loose = (name for name in self._scene.movable if name in before.poses)
        if not (contents := [name for name in loose if inside(self._scene, before, name, move.subject)]):
            return state, None
        state = self.look(state)
        are_there = all(x in state.poses and inside(self._scene, state, x, move.subject) for x in contents)
        return state, None if are_there else "moved"

    def _has_moved(self, name: str, before: Belief, now: Belief) -> bool:
        """Whether the subject has, or something else has come to lie close to it."""
        if name not in now.poses or now.poses[name].distance(before.poses[name]) > SAME_PLACE:
            return True
        return any(
            pose.distance(now.poses[name]) < _CLOSE and pose.distance(before.poses[other]) > _ARRIVED
            for other, pose in now.poses.items()
            if other in before.poses
        )
