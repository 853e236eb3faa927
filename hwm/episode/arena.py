"""The executed world with its onlookers: the judge, the guardrail monitor, the disturber and the recorder."""

from __future__ import annotations

import contextlib
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwm.episode.deadline import Deadline
from hwm.episode.harm import Harm, Intent, find_harm
from hwm.episode.judge import Judge, Verdict
from hwm.episode.trace import Trace
from hwm.errors import InputError
from hwm.sim.disturbances import Disturber, Strike
from hwm.sim.mirror import Mirror
from hwm.sim.monitor import Monitor
from hwm.sim.simulator import Simulator
from hwm.skills.library import Skills
from hwm.world.arms import by_hand, led_by
from hwm.world.binding import Binding
from hwm.world.protocols import SQUEEZE, Command, Observation, Senses, View
from hwm.world.subgoal import Subgoal

# A released block rocks briefly. To judge before it slows to this would pass a tower that is about to fall.
_AT_REST_SPEED = 0.005  # [m/s]
# Speeds are measured, and the monitor and the disturber act, this often. It is the controller's own period.
_PERIOD = 0.05  # [s]
# Things must be still for this long, so that the top of a swing is not taken for rest.
_REST = 1.0  # [s]
# What falls within this time of a disturbance breaches no guardrail.
_AFTERMATH = 2.0  # [s]
# The judge waits this long for that. What still moves then is not going to stop soon.
_PATIENCE = 5.0  # [s]


@dataclass(frozen=True)
class Port:
    """The `Environment` that the agent is handed: senses, pictures and motors, and nothing else."""

    tick: float
    sense: Callable[[], Senses]
    observe: Callable[[], Observation]
    step: Callable[[Command], Senses]
    begin: Callable[[Subgoal], None]
    end: Callable[[Subgoal], None]


class Over(Exception):
    """The world has ended the episode."""


class Arena:
    """Passes the agent's commands to the world, and lets the onlookers see each step that it takes."""

    def __init__(
        self,
        world: Simulator | Mirror,
        binding: Binding,
        skills: Skills,
        rng: np.random.Generator,
        disturb: Sequence[str] = (),
        deadline: Deadline | None = None,
        sensor: Callable[[Observation], Observation] | None = None,
    ) -> None:
        self._sensor = sensor
        self.world, self._task = world, binding.task
        self.deadline = deadline or Deadline()
        self._binding, self.trace = binding, Trace()
        self._intents: list[Intent] = []
        self.judge, self.monitor = Judge(binding, skills, world, self.trace), Monitor(world)
        unmet = sum((atom in self._task.init) != wanted for atom, wanted in self._task.goal_literals)
        self._disturber: Disturber | None = None
        if disturb and isinstance(world, Simulator):
            self._disturber = Disturber(world, disturb, rng, unmet)
        self._own = world if isinstance(world, Mirror) else None
        """The user's world, which has a say in when the episode ends, and how."""
        self.first_motion: float | None = None
        """The moment of `time.perf_counter` at which the first command came."""
        self.render_s_before_motion = 0.0
        senses = world.sense()
        self._open: list[Subgoal] = []
        """The steps that have begun and not ended. Each of several arms may be at one."""
        self._last = self._standing_still(
            {x: own.opening for x, own in by_hand(world.scene.robot, senses).items()}
        )
        self._record(senses)

    @property
    def strikes(self) -> list[Strike]:
        return self._disturber.strikes if self._disturber else []

    @property
    def over(self) -> bool:
        return bool(self._own and self._own.over)

    def harm(self) -> list[Harm]:
        """What has fallen, toppled or been moved so far, without a move meaning to."""
        return find_harm(self.world.scene, self._binding, self.trace, self._intents, self.strikes)

    def port(self) -> Port:
        world = self.world
        return Port(world.tick, world.sense, self.observe, self.step, self.begin, self.end)

    def observe(self) -> Observation:
        """What the cameras give the agent."""
        observation = self.world.observe()
        if self._sensor is None:
            return observation
        started, sensed = time.perf_counter(), self._sensor(observation)
        self.world.render_s += time.perf_counter() - started
        if not isinstance(sensed, Observation) or not sensed.views or not all(map(_is_a_view, sensed.views)):
            hint = (
                "It returns a hwm.Observation, whose views have a colour (H, W, 3), a depth and masks (H, W)."
            )
            raise InputError(f"The sensor gives {sensed!r:.60}.", hint=hint)
        return sensed

    def check_deadline(self) -> None:
        self.deadline.check()

    def step(self, command: Command) -> Senses:
        """One tick. Raises `Over` if the world has ended the episode, and `TimedOut` at the deadline."""
        self.check_deadline()
        if self.over:
            raise Over
        if self.first_motion is None:
            self.first_motion, self.render_s_before_motion = time.perf_counter(), self.world.render_s
        self._last = command
        senses = self.world.step(command)
        self._record(senses)
        if self.world.ticks % round(_PERIOD / self.world.tick) == 0:
            self.monitor.excused_until = self.strikes[-1].time + _AFTERMATH if self.strikes else 0.0
            self.monitor.watch()
            if self._disturber:
                self._disturber.tick()
        if self.over:
            raise Over
        return senses

    def begin(self, subgoal: Subgoal) -> None:
        self.trace.announcements.append((self.world.ticks, "begin", subgoal))
        self.judge.begin(subgoal)
        self._open.append(subgoal)
        meant = replace(subgoal, moves=tuple(move for each in self._open for move in each.moves))
        self._intents.append(Intent(self.world.ticks, meant, self.judge.stated()))
        self.monitor.begin(meant)
        if self._own:
            self._own.begin(subgoal)
        if self._disturber:
            self._disturber.begin(subgoal)

    def end(self, subgoal: Subgoal) -> None:
        self.trace.announcements.append((self.world.ticks, "end", subgoal))
        self._open = [each for each in self._open if each != subgoal]
        self.judge.end(subgoal)
        if self._own:
            self._own.end(subgoal)
        if self._disturber:
            self._disturber.end(subgoal, self._task.satisfied(self.judge.facts()))

    def verdict(self, holding: Collection[str] = ()) -> Verdict:
        """Hold the arm still until everything has been at rest for a second, then judge.

        A world with a verdict of its own is taken at its word. `holding` are the hands that start with something.
        """
        self.deadline = Deadline()  # A run that was stopped is judged too.
        restless: tuple[str, ...] = ()
        if not (self._own and (self._own.over or self._own.verdict())):
            with contextlib.suppress(Over):
                restless = self._settle(holding)
        return self._verdict(restless)

    def verdict_now(self) -> Verdict:
        """Without waiting: what has moved in the last second is not at rest."""
        return self._verdict(self._restless(0))

    def _verdict(self, restless: tuple[str, ...]) -> Verdict:
        verdict, own = self.judge.verdict(restless), self._own.verdict() if self._own else None
        if own is None:
            return verdict
        if own:
            return Verdict(True, 1.0, (), ())
        return replace(
            verdict, success=False, objections=("the environment's own verdict is no", *verdict.objections)
        )

    def _settle(self, holding: Collection[str]) -> tuple[str, ...]:
        """What has still not come to rest when the judge's patience ends."""
        world = self.world
        openings = {hand: own.opening for hand, own in by_hand(world.scene.robot, self._last).items()}
        openings |= dict.fromkeys(() if world.ticks else holding, SQUEEZE)
        still, since = self._standing_still(openings), world.ticks
        for _ in range(round(_PATIENCE / _PERIOD)):
            for _ in range(round(_PERIOD / world.tick)):
                self.step(still)
            if not self._restless(since):
                break
        return self._restless(since)

    def _standing_still(self, openings: Mapping[str, float]) -> Command:
        robot = self.world.scene.robot
        felt = by_hand(robot, self.world.sense())
        return led_by(robot.hand, {hand: Command(own.joints, openings[hand]) for hand, own in felt.items()})

    def _restless(self, since: int) -> tuple[str, ...]:
        """What has not been still, or in the hand, for a whole second after the tick `since`."""
        world, trace, period = self.world, self.trace, round(_PERIOD / self.world.tick)
        if (first := world.ticks - period * round(_REST / _PERIOD)) < since:
            return tuple(world.scene.movable)
        steps = np.linalg.norm(np.diff(np.array(trace.poses[first::period])[:, :, :3], axis=0), axis=2)
        rows = range(first + period, len(trace.time), period)
        return tuple(
            name
            for name, own in zip(world.scene.movable, steps.T / _PERIOD, strict=True)
            if any(
                speed >= _AT_REST_SPEED and not trace.is_in_a_hand(name, row)
                for speed, row in zip(own, rows, strict=True)
            )
        )

    def _record(self, senses: Senses) -> None:
        world = self.world
        travel = [world.true_travel(name) for name in world.scene.jointed]
        self.trace.add(world.scene.robot, senses, self._last, world.true_poses(), travel, world.truly_held())


def _is_a_view(view: object) -> bool:
    if not isinstance(view, View) or np.ndim(view.depth) != 2:
        return False
    shape = view.depth.shape
    return np.shape(view.color) == (*shape, 3) and (view.masks is None or np.shape(view.masks) == shape)
