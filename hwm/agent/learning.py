"""Correcting the belief about physics after each move: by weighing what was taken, or by what was seen to happen."""

from __future__ import annotations

import numpy as np

from hwm.agent.tracking import Tracker
from hwm.geometry.pose import Pose
from hwm.imagination.particles import after_a_look, is_as_foreseen, weighed
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.rehearsal import after_the_transit
from hwm.world.bearing import centre_of_mass, neighbours
from hwm.world.keyframe import carried_objects
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Belief, Scene

_SETTLING = 0.3  # [s] for the arm and its load to stop swinging.
_SWUNG = 0.05  # [rad] by which a thing has turned in the fingers, if its weight has done that.
_OFF_THE_PADS = 0.02  # [m] from the fingers to the weight, within which another grasp would be no better.
_TWISTING = 0.002  # [kg m]: the mass times that lever which a grip bears with ease, as the arm speeds up too.
_READINGS = 4  # Of the wrench, a period apart, whose mean is taken.


class Learner:
    """Learns masses, frictions and centres of mass, for the bodies whose particles the belief has."""

    def __init__(self, scene: Scene, rng: np.random.Generator) -> None:
        self._scene, self._rng = scene, rng

    def after(self, tracker: Tracker, motion_plan: MotionPlan, before: Belief, seen: Belief) -> Belief:
        """`seen`, which is the look after a motion that was made to its end, with its particles corrected."""
        scene, before = self._scene.for_hand(seen.hand), before.with_hand(self._scene, seen.hand)
        # Neither one wrist nor a rollout of one hand shows what two do.
        if not seen.particles or motion_plan.partner or motion_plan.move.is_between_hands:
            return seen
        # What still touches something hangs only in part from the wrist.
        if not motion_plan.move.takes or (
            seen.held in seen.particles and neighbours(scene, seen, str(seen.held))
        ):
            is_steered = any(segment.keyframe.motion == "servo" for segment in motion_plan.segments)
            # A correction takes a rollout for each particle, and without a surprise it would move none far.
            if is_steered or is_as_foreseen(before, motion_plan.end, seen):
                return seen
            start, motion = after_the_transit(scene, before, motion_plan)
            return after_a_look(scene, tracker.collisions.twin, start, motion, seen, self._rng)
        if seen.held not in seen.particles or carried_objects(scene, seen, str(seen.held)):
            return seen
        if tracker.sense().wrench is None:
            return seen
        tracker.wait(seen, _SETTLING)
        readings = []
        for _ in range(_READINGS):
            tracker.wait(seen, PERIOD)
            readings.append(tracker.sense().wrench)
        return weighed(scene, seen, np.mean(np.array(readings), axis=0), self._rng)


def as_grasped(scene: Scene, belief: Belief, lift: MotionPlan) -> Pose:
    """Where the held thing would be if it had not moved in the fingers since `lift` closed them."""
    grip = next(segment for segment in lift.segments if segment.works_fingers).keyframe.gripper
    return belief.tool(scene) @ grip.inverse() @ lift.segments[0].state.poses[lift.move.subject]


def is_lopsided(scene: Scene, belief: Belief, lift: MotionPlan) -> bool:
    """Whether the weight of what was lifted is now believed further from the fingers than it was, and twists it."""
    name, hand = lift.move.subject, belief.tool(scene).position
    if belief.held != name:
        return False
    weight = centre_of_mass(scene, belief, name)
    expected = belief.poses[name].apply(lift.end.physical(scene, name).center_of_mass)
    lever, former = (float(np.linalg.norm((each - hand)[:2])) for each in (weight, expected))
    has_swung = belief.poses[name].angle(as_grasped(scene, belief, lift)) > _SWUNG
    twists = lever * belief.physical(scene, name).mass > _TWISTING
    return lever > former + _OFF_THE_PADS and (has_swung or twists)
