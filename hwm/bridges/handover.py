"""An episode turned inside out: it pauses wherever the agent would ask its controller.

The agent's loop cannot yield, so it runs in a thread. That thread and the caller strictly take turns, and
a seed with the same answers therefore still gives one run.
"""

from __future__ import annotations

import contextlib
import queue
import threading
from dataclasses import dataclass, replace

import numpy as np

from hwm.episode.episode import LiveEpisode
from hwm.episode.judge import Verdict
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.geometry.pose import Array, Pose
from hwm.motion.control import Reach
from hwm.tasks.problem import Problem
from hwm.world.protocols import Senses
from hwm.world.scene import Belief
from hwm.world.subgoal import Move


@dataclass(frozen=True, eq=False)
class Turn:
    """What there is to know when the controller is asked, or at the end."""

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
    verdict: Verdict | None = None
    failure: HwmError | None = None


class _Abandoned(Exception):
    """Unwinds the agent of an episode that was closed midway."""


class Handover:
    """Creating one looks and plans, which may raise `NoPlan`, and then runs up to the first turn."""

    def __init__(self, problem: Problem, settings: Settings) -> None:
        self._turns: queue.SimpleQueue[Turn | Exception] = queue.SimpleQueue()
        self._answers: queue.SimpleQueue[Array | None] = queue.SimpleQueue()
        with contextlib.ExitStack() as stack:
            self._live = live = LiveEpisode(problem, replace(settings, controller=self))
            stack.callback(live.close)
            self.scene, self.truth = live.episode.layout.scene, live.arena.world.truth
            live.prepare()
            thread = threading.Thread(target=self._play, name="hwm-agent", daemon=True)
            thread.start()
            stack.callback(thread.join)
            stack.callback(self._answers.put, None)
            self.turn = self._next_turn()
            self.close = stack.pop_all().close

    def advance(self, velocity: Array) -> Turn:
        """Answer the present turn, and run up to the next."""
        if self.turn.verdict is None:
            self._answers.put(velocity)
            self.turn = self._next_turn()
        return self.turn

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        """The `Controller` that the agent sees."""
        waypoint = reach.guide[min(tick + 1, len(reach.guide) - 1)]
        senses, belief = self._live.arena.world.sense(), self._live.agent.belief
        self._turns.put(Turn(senses, belief, last_velocity.copy(), reach.goal, waypoint, *self._doing()))
        if (answer := self._answers.get()) is None:
            raise _Abandoned
        return answer

    def _doing(self) -> tuple[str, Move | None]:
        announcements = self._live.arena.trace.announcements
        if not announcements or announcements[-1][1] == "end":
            return "", None
        attempt = self._live.agent.journal.attempts[-1]
        moves, made = attempt.subgoal.moves, sum(effort.trouble is None for effort in attempt.efforts)
        return str(attempt.subgoal), moves[min(made, len(moves) - 1)]

    def _next_turn(self) -> Turn:
        if isinstance(turn := self._turns.get(), Exception):
            raise turn
        return turn

    def _play(self) -> None:
        try:
            self._live.execute()
            verdict, senses = self._live.judge(), self._live.arena.world.sense()
            failure = self._live.episode.failure
            still = np.zeros_like(senses.joints), self.scene.robot.tool(senses.joints), senses.joints
            self._turns.put(Turn(senses, self._live.agent.belief, *still, verdict=verdict, failure=failure))
        except Exception as error:
            self._turns.put(error)
