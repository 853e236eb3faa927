"""An episode that pauses wherever the agent would ask its controller."""

from __future__ import annotations

import contextlib
from dataclasses import dataclass, replace

import numpy as np

from hwm.agent.parts import Parts
from hwm.bridges.turns import Turns
from hwm.episode.episode import LiveEpisode
from hwm.episode.judge import Verdict
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.geometry.pose import Array, Pose
from hwm.motion.control import Reach
from hwm.robot.arm import HAND
from hwm.tasks.problem import Problem
from hwm.world.arms import by_hand
from hwm.world.protocols import Senses
from hwm.world.scene import Belief
from hwm.world.subgoal import Move


@dataclass(frozen=True, eq=False)
class Turn:
    """What the policy is shown when it has to choose a velocity. The last turn of an episode has a `verdict`."""

    senses: Senses
    belief: Belief
    velocity: Array
    """The last one that was commanded."""
    keyframe: Pose
    waypoint: Array
    """The joints that the agent's checked path has for 50 ms from now."""
    action: str = ""
    move: Move | None = None
    """None between steps, as when the arm goes home."""
    hand: str = HAND
    """The one whose arm is to be moved. Several take turns."""
    verdict: Verdict | None = None
    failure: HwmError | None = None


def _in_turn(parts: Parts) -> Parts:
    """A policy is shown one step at a time."""
    return replace(parts, works_at_once=False)


class Handover:
    """Runs an episode in which the caller is the controller, one joint velocity at a time.

    Creating one looks and plans, which may raise `NoPlan`, and then runs up to the first turn.
    """

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._turns = Turns[Turn, Array]()
        with contextlib.ExitStack() as stack:
            self._live = live = LiveEpisode(problem, replace(settings, controller=self), ablate=_in_turn)
            stack.callback(live.close)
            self.scene, self.truth = live.episode.layout.scene, live.arena.world.truth
            live.prepare()
            stack.callback(self._turns.close)
            self.turn = self._turns.start(self._play)
            self.close = stack.pop_all().close

    def __copy__(self) -> Handover:
        """As a controller it remembers nothing, so all arms can have the same."""
        return self

    def advance(self, velocity: Array) -> Turn:
        """Answer the present turn, and run up to the next."""
        if self.turn.verdict is None:
            self.turn = self._turns.answer(velocity)
        return self.turn

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        """Act as the agent's `Controller`: hand the caller a turn, and wait for its velocity."""
        waypoint = reach.guide[min(tick + 1, len(reach.guide) - 1)]
        hand, belief = reach.robot.hand, self._live.agent.belief
        senses = by_hand(self.scene.robot, self._live.arena.world.sense())[hand]
        return self._turns.ask(
            Turn(senses, belief, last_velocity.copy(), reach.goal, waypoint, *self._doing(), hand)
        )

    def _doing(self) -> tuple[str, Move | None]:
        announcements = self._live.arena.trace.announcements
        if not announcements or announcements[-1][1] == "end":
            return "", None
        attempt = self._live.agent.journal.attempts[-1]
        moves, made = attempt.subgoal.moves, sum(effort.trouble is None for effort in attempt.efforts)
        return str(attempt.subgoal), moves[min(made, len(moves) - 1)]

    def _play(self) -> Turn:
        self._live.execute()
        verdict, senses = self._live.judge(), self._live.arena.world.sense()
        still = np.zeros_like(senses.joints), self.scene.robot.tool(senses.joints), senses.joints
        return Turn(
            senses,
            self._live.agent.belief,
            *still,
            hand=self.scene.robot.hand,
            verdict=verdict,
            failure=self._live.episode.failure,
        )
