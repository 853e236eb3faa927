"""Forecasting what a candidate's keyframes will do to the world."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.stability import TOPPLED
from hwm.planning.motion_plan import MotionPlan
from hwm.skills.library import Skills
from hwm.world.bearing import TOUCH
from hwm.world.keyframe import Keyframe, OutcomeModel, carried_objects, displaced
from hwm.world.protocols import Scratch
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_NOTABLE = TOUCH  # [m]: a smaller slip is within the forecast's own error.


class RigidAttachment:
    """What is held moves as if it were a part of the hand, and what is let go settles in a scratch world."""

    def __init__(self, scene: Scene, skills: Skills, scratch: Scratch) -> None:
        self._scene, self._skills, self._scratch = scene, skills, scratch

    def forecast(self, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]) -> list[Belief]:
        """The state at each keyframe, once the fingers have done their part. The joints are left as they were."""
        scene, state, squeezing, states = self._scene, belief, belief.held is not None, []
        hand, slid = scene.robot.tool(belief.joints), 0.0
        for keyframe in keyframes:
            objects = dict(keyframe.objects)
            if (load := keyframe.attached) is not None and load not in objects:
                objects[load] = keyframe.gripper @ hand.inverse() @ state.poses[load]
            elif load is not None and slid:
                objects[load] = objects[load].shifted(slid * keyframe.gripper.rotation[:, 1])
            state = displaced(scene, state, objects, keyframe.travel)
            if not keyframe.squeezes:
                state = replace(
                    state, opening=min(keyframe.opening, scene.robot.gripper.max_opening), held=None
                )
            elif not squeezing:
                state, slid = self._closed(move, state, keyframe.gripper)
            states.append(state)
            hand, squeezing = keyframe.gripper, keyframe.squeezes
        return states

    def at_rest(self, end: Belief, move: Move) -> Belief | None:
        """What the last of those states becomes by itself. None if what was let go topples, or never rests."""
        scene, name = self._scene, move.handled
        if move.releases and not end.is_in_a_hand(name):
            in_hand = replace(end, held=name)  # What stands on it has come along.
            rest = self._scratch.settled(end, name, carried_objects(scene, in_hand, name))
            dropped = move.spot is not None and move.spot.drop > 0
            if rest is None or (not dropped and rest.pose.angle(end.poses[name]) > TOPPLED):
                return None
            end = replace(displaced(scene, in_hand, {name: rest.pose}, {}), held=None)
        return self._skills.of(move).settle(scene, end, move)

    def _closed(self, move: Move, state: Belief, hand: Pose) -> tuple[Belief, float]:
        """The state with the fingers shut, and how far they slide what they hold to bring it to their middle."""
        name = move.held_after or move.subject
        shape = state.shape(self._scene, name)
        if not move.takes:
            return replace(state, opening=shape.joint.handle_size[1] if shape.joint else 0.0), 0.0
        closed = self._scene.robot.gripper.closed_on(shape, hand.inverse() @ state.poses[name], state.opening)
        return (
            (replace(state, opening=closed[0], held=name), closed[1])
            if closed
            else (replace(state, opening=0.0), 0.0)
        )


def foreseen(scene: Scene, belief: Belief, motion_plan: MotionPlan, model: OutcomeModel) -> MotionPlan:
    """The motion plan with its chance, and with what it takes where that is forecast to slip and swing to."""
    move, candidate = motion_plan.move, motion_plan.candidate
    outcome = candidate.outcome or next(
        iter(model.outcomes(scene, belief, move, [candidate.keyframes]) or ()), None
    )
    if outcome is None:
        return motion_plan
    segments, name = list(motion_plan.segments), move.handled
    if move.takes:
        hand, body = candidate.keyframes[outcome.contact].gripper, belief.poses[name]
        slipped, corners = outcome.slipped(hand, body), belief.shape(scene, name).corners
        if np.linalg.norm(slipped.apply(corners) - body.apply(corners), axis=1).max() > _NOTABLE:
            grip = segments[outcome.contact].keyframe.gripper.inverse() @ slipped
            for index, segment in enumerate(segments[outcome.contact + 1 :], outcome.contact + 1):
                state = displaced(scene, segment.state, {name: segment.keyframe.gripper @ grip}, {})
                keyframe = replace(
                    segment.keyframe, objects={**segment.keyframe.objects, name: state.poses[name]}
                )
                segments[index] = replace(segment, keyframe=keyframe, state=state)
    return replace(motion_plan, segments=tuple(segments), chance=outcome.chance)
