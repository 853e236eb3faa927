"""The fast loop of an agent that only guides: a policy works the arm, and the agent waits for it."""

from __future__ import annotations

import math
from dataclasses import dataclass, replace

from hwm.agent.fast import FastLoop
from hwm.geometry.pose import Pose
from hwm.planning.motion_plan import MotionPlan, Segment
from hwm.world.keyframe import Keyframe
from hwm.world.rollouts import PERIOD
from hwm.world.scene import Belief, WorldState
from hwm.world.subgoal import Move

_NEAR, _TURNED = 0.015, 0.25  # [m], [rad] from a keyframe that count as being there.
_AT_WORK = 0.04  # [m] from a keyframe within which the fingers' own change says that it is reached.
_PROGRESS, _PATIENCE = 0.003, 2.5  # [m], and the [s] without that much after which the agent looks again.


@dataclass(frozen=True, eq=False)
class Aim:
    """The keyframe that a guiding agent is waiting for the policy to reach. `move` is None on the way home."""

    move: Move | None
    keyframe: Keyframe
    state: WorldState
    """As it is imagined at the keyframe."""


class Watcher(FastLoop):
    """A fast loop that never moves the arm: it waits for a policy to reach each keyframe.

    Each of its commands only lets one period pass. Whether a move is done is left to the look after it.
    """

    aim: Aim | None = None
    since = -1.0
    """The time at which it was set."""

    def track(self, motion_plan: MotionPlan, belief: Belief) -> tuple[Belief, str | None]:
        self.arrivals, state = [], belief
        for segment in motion_plan.segments:
            if not self._await(Aim(motion_plan.move, segment.keyframe, segment.state), state, segment):
                return self._carried(state), None
            self.arrivals.append(self.tracker.sense().time)
            state = self._expected(state, segment.state, motion_plan)
        return state, None

    def go_home(self, belief: Belief, swing: float = 0.0) -> Belief:
        home = self._robot.at(belief.joints).swung(swing)
        keyframe = Keyframe(self._robot.tool(home), 0.0 if belief.held else self._robot.max_opening)
        self._await(Aim(None, keyframe, replace(belief, joints=home)), belief)
        return self._carried(belief)

    def _await(self, aim: Aim, state: Belief, segment: Segment | None = None) -> bool:
        """Wait until the hand reaches `aim`. Return False if it stops making progress first."""
        self.aim, self.since, least, waited = aim, self.tracker.sense().time, math.inf, 0.0
        while waited < _PATIENCE:
            hand, goal = self.tracker.tool(), aim.keyframe.gripper
            distance, turn = hand.distance(goal), self._turn(hand, goal)
            if segment is not None and segment.works_fingers:
                if distance < _AT_WORK and self._fingers_are_done(segment):
                    return True
            elif distance < _NEAR and turn < _TURNED:
                return True
            if (left := distance + 0.05 * turn) < least - _PROGRESS:
                least, waited = left, 0.0
            self.tracker.wait(state, PERIOD)
            waited += PERIOD
        return False

    def _turn(self, hand: Pose, goal: Pose) -> float:
        return min(hand.angle(goal @ turn) for turn in (Pose(), *self._robot.gripper.symmetries))

    def _fingers_are_done(self, segment: Segment) -> bool:
        if segment.keyframe.squeezes and not segment.state.opening:  # They are to shut on nothing.
            return self.tracker.sense().opening < _NEAR
        return self._finger_trouble(segment) is None
