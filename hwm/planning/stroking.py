"""The arm's part in an invented move: a stroke as keyframes, as a timed motion, and as a checked motion plan."""

from __future__ import annotations

import math
from typing import Any

from hwm.collision.tolerances import STEP
from hwm.geometry.pose import Pose
from hwm.imagination.room import Room
from hwm.imagination.strokes import Stroke, unit
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.kinematics import arm_paths
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.rehearsal import Leg, after_the_transit, hand_motion
from hwm.planning.timing import paced_to
from hwm.sampling.ways import GRASP_ROOM, LEAVING, RELAXED
from hwm.skills.meaning import GENTLY, PUSH
from hwm.world.keyframe import RESTING, Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.rollouts import HandMotion
from hwm.world.scene import Scene
from hwm.world.subgoal import INVENTED, Move
from hwm.world.surfaces import floors


class StrokingArm:
    """Holds the strokes of one move to what the robot can do. `things` are those that it may push."""

    def __init__(
        self, scene: Scene, checker: FeasibilityChecker, move: Move, things: tuple[str, ...]
    ) -> None:
        self._scene, self._checker, self._move, self._things = scene, checker, move, things

    def motion(self, room: Room, stroke: Stroke) -> HandMotion | None:
        scene, state = self._scene, room.state
        if not all(map(scene.robot.may_reach, stroke.hands(state))):
            return None
        # The arm is then likely to be in the way, which takes less to find out than a rollout does.
        if room.is_cramped(stroke):
            return self.checked(room, stroke)
        keyframes = self._keyframes(room, stroke)
        if (
            keyframes is None
            or (found := next(arm_paths(scene, state, keyframes, as_given=True), None)) is None
        ):
            return None
        legs, opening = [], keyframes[0].opening
        for keyframe, path in list(zip(*found, strict=True))[1:]:
            legs.append(Leg(keyframe, paced_to(scene, keyframe, path), opening, GRASP_ROOM * stroke.pinches))
            opening = keyframe.opening
        return hand_motion(scene, legs)

    def checked(self, room: Room, stroke: Stroke) -> HandMotion | None:
        motion_plan = self.motion_plan(room, stroke)
        return None if motion_plan is None else after_the_transit(self._scene, room.state, motion_plan)[1]

    def motion_plan(self, room: Room, stroke: Stroke) -> MotionPlan | None:
        if (keyframes := self._keyframes(room, stroke)) is None:
            return None
        found = self._checker.check(room.state, self._move, Candidate(keyframes, source=INVENTED))
        return None if isinstance(found, Rejection) else found

    def _keyframes(self, room: Room, stroke: Stroke) -> tuple[Keyframe, ...] | None:
        """The hand comes in, makes the stroke, gives a little, and leaves the way that it came."""
        scene, state = self._scene, room.state
        start, *via, end = stroke.hands(state)
        if (way_in := room.way_in(stroke, start, LEAVING - STEP)) is None:
            return None
        is_held, lets_go = state.held is not None, stroke.release is not None
        before = SQUEEZE if is_held else stroke.opening
        after = min(state.opening + RELAXED, scene.robot.gripper.max_opening) if lets_go else before
        has_pushed = not (lets_go or stroke.pinches)
        eased = end.shifted(-STEP * unit(end.position - via[-1].position) * has_pushed)
        way_out = way_in if has_pushed else -LEAVING * end.rotation[:, 2]
        if has_pushed and not room.clears_fixtures(stroke, eased, way_out):
            way_out = start.position - eased.position  # It has gone in under something.
        pushed = dict.fromkeys(self._things, math.inf)
        paint = [name for name in floors(scene, state) if scene.bodies[name].paint]
        touches = pushed | dict.fromkeys(paint, RESTING)
        load_touches = dict.fromkeys(scene.bodies, math.inf if lets_go else RESTING) | pushed
        timed = {
            "motion": "timed",
            "presses": room.presses,
            "force": min(PUSH, scene.guardrails.contact_force),
        }

        def at(hand: Pose, gap: float, label: str, **more: Any) -> Keyframe:
            carries = is_held and (gap == SQUEEZE or "release" in more)
            return Keyframe(
                hand, gap, carries=carries, touches=touches, load_touches=load_touches, label=label, **more
            )

        # The free path to the first keyframe may touch nothing, not even what the stroke is about.
        coming = [
            Keyframe(start if lets_go else start.shifted(way_in), before, carries=is_held, label="come over")
        ]
        if not lets_go:
            coming.append(at(start, SQUEEZE if stroke.pinches else before, "get ready", motion="straight"))
        return (
            *coming,
            at(end, after, "stroke", via=tuple(via), speed=stroke.speed, release=stroke.release, **timed),
            at(eased.shifted(way_out), after, "withdraw", via=(eased,) * has_pushed, speed=GENTLY, **timed),
        )
