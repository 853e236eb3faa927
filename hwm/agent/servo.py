"""Servoing on an object: MPPI steers a fingertip by what the cameras see, and the MPC moves the arm."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import replace

import numpy as np

from hwm.agent.tracking import Tracker
from hwm.collision.tolerances import SAME_PLACE, TRACKING_SLACK
from hwm.geometry.pose import Pose
from hwm.motion.pushing import Pusher
from hwm.planning.kinematics import following
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Belief, Scene

_LOOKS = 5  # Periods between looks. In so few, the model of pushing drifts by only millimetres.
_PERIODS = 240  # The longest push: more than the width of a table takes.
# From there, going round the object to do better would more likely knock something over.
_NEAR_MISS = 3 * SAME_PLACE


class Servo:
    """Pushes a thing to a goal from behind, correcting the push at each look."""

    def __init__(
        self, scene: Scene, tracker: Tracker, look: Callable[[Belief], Belief], rng: np.random.Generator
    ) -> None:
        self._scene, self._tracker, self._look, self._rng = scene, tracker, look, rng

    def run(self, name: str, keyframe: Keyframe, state: Belief, drives: bool) -> tuple[Belief, str | None]:
        """Bring `name` to where the keyframe has it. Returns what to expect now, and the trouble if any.

        If it `drives`, the base goes along with the hand.
        """
        tracker, hand = self._tracker, self._tracker.tool()
        shape, goal = state.shape(self._scene, name), keyframe.objects[name].position
        pusher = Pusher(shape.size / 2, shape.round, goal, self._rng)
        near = tracker.collisions.world.surroundings(state, 0.0, None, [name])
        tip, planar, nearest = hand.position[:2].copy(), np.zeros(6), math.inf
        least = np.minimum(0.0, near.gaps(tracker.sense().joints[None])[0] - TRACKING_SLACK)
        for tick in range(_PERIODS):
            if tick == 0 or (tracker.reactive and tick % _LOOKS == 0):
                state = self._look(state) if tick else state
                if name not in state.poses:
                    return state, "slip"
                planar = pusher.state(state.poses[name], tip)
                miss = math.dist(planar[:2], goal[:2])
                if miss < SAME_PLACE or nearest < min(miss, _NEAR_MISS):
                    break
                nearest = min(nearest, miss)
            left = math.dist(planar[:2], goal[:2])
            passed = (goal[:2] - planar[:2]) @ (planar[:2] - tip) < 0
            if (left < SAME_PLACE and not tracker.reactive) or passed:
                break
            velocity = pusher.velocity(planar)
            aims = [hand.shifted((*(tip + velocity * PERIOD * k - hand.position[:2]), 0)) for k in (1, 3)]
            joints = tracker.sense().joints
            soon, later = (
                following(self._scene.robot, joints, [aim], 0.0 if drives else None) for aim in aims
            )
            soon, later = (None if each is None else each[-1] for each in (soon, later))
            if (
                soon is None
                or later is None
                or 0 <= near.blocker(later[None], least) < len(near.names)
                or tracker.sense().contact_force > (keyframe.force or math.inf)
            ):
                return state, "stall"
            tracker.advance(
                tracker.reach(np.array([joints, soon, (soon + later) / 2, later]), near), 0, SQUEEZE
            )
            tip = tracker.tool().position[:2]
            planar = pusher.advance(planar, tip)
            pose = Pose.at((*planar[:2], state.poses[name].position[2]), planar[2])
            state = replace(state, poses={**state.poses, name: pose})
        return state, None
