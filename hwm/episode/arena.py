"""The executed world with its onlookers: the judge, the guardrail monitor, the disturber and the recorder."""

from __future__ import annotations

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

import numpy as np

from hwm.episode.judge import Judge, Verdict
from hwm.errors import HwmError
from hwm.geometry.pose import Array
from hwm.sim.disturbances import Disturber
from hwm.sim.monitor import Monitor
from hwm.sim.simulator import Simulator
from hwm.world.binding import Binding
from hwm.world.protocols import SQUEEZE, Command, Observation, Senses
from hwm.world.subgoal import Subgoal

_AT_REST_SPEED = 0.005  # [m/s]
_REST, _PATIENCE = 1.0, 5.0  # [s] that things must be still, and that the judge waits for it.


@dataclass
class Trace:
    """The true state at every control tick. Row t's command is the one that led to it."""

    time: list[float] = field(default_factory=list)
    joints: list[Array] = field(default_factory=list)
    opening: list[float] = field(default_factory=list)
    commands: list[Array] = field(default_factory=list)  # Joint targets, then the opening.
    poses: list[Array] = field(default_factory=list)  # Of `Scene.movable`.
    travel: list[list[float]] = field(default_factory=list)  # Of `Scene.jointed`.
    announcements: list[tuple[int, str, Subgoal]] = field(default_factory=list)
    """The row, `begin` or `end`, and the subgoal: disturbances are timed by them, so a replay needs them."""


@dataclass(frozen=True)
class Port:
    """The `Environment` that the agent is handed: senses, pictures and motors, and nothing else."""

    tick: float
    sense: Callable[[], Senses]
    observe: Callable[[], Observation]
    step: Callable[[Command], Senses]
    begin: Callable[[Subgoal], None]
    end: Callable[[Subgoal], None]


class Arena:
    def __init__(
        self,
        simulator: Simulator,
        binding: Binding,
        rng: np.random.Generator,
        disturb: Sequence[str] = (),
        deadline: float | None = None,
    ) -> None:
        """`deadline` is a moment of `time.monotonic`; it only ever aborts."""
        self.simulator, self._task, self._deadline = simulator, binding.task, deadline
        self.judge, self.monitor = Judge(binding, simulator), Monitor(simulator)
        unmet = sum((atom in self._task.init) != wanted for atom, wanted in self._task.goal_literals)
        self.disturber = Disturber(simulator, disturb, rng, unmet)
        self._disturbed = bool(disturb)
        self.trace = Trace()
        self.first_motion: float | None = None
        """The moment of `time.perf_counter` at which the first command came."""
        self.render_s_before_motion = 0.0
        senses = simulator.sense()
        self._last = Command(senses.joints, senses.opening)
        self._record(senses)

    def port(self) -> Port:
        simulator = self.simulator
        return Port(simulator.tick, simulator.sense, simulator.observe, self.step, self.begin, self.end)

    def check_deadline(self) -> None:
        if self._deadline is not None and time.monotonic() > self._deadline:
            raise HwmError("The run was stopped at its wall-clock limit. Raise --timeout.", kind="timeout")

    def step(self, command: Command) -> Senses:
        self.check_deadline()
        if self.first_motion is None:
            self.first_motion, self.render_s_before_motion = time.perf_counter(), self.simulator.render_s
        self._last = command
        senses = self.simulator.step(command)
        self._record(senses)
        if self.simulator.ticks % round(0.05 / self.simulator.tick) == 0:
            self.monitor.watch()
            self.disturber.tick()
        return senses

    def begin(self, subgoal: Subgoal) -> None:
        self.trace.announcements.append((self.simulator.ticks, "begin", subgoal))
        self.judge.begin(subgoal)
        self.monitor.begin(subgoal)
        self.disturber.begin(subgoal)

    def end(self, subgoal: Subgoal) -> None:
        self.trace.announcements.append((self.simulator.ticks, "end", subgoal))
        self.judge.end(subgoal)
        if self._disturbed:
            self.disturber.end(subgoal, self._task.satisfied(self.judge.facts()))

    def verdict(self, holding: bool = False) -> Verdict:
        """Hold the arm still until everything has been at rest for a second, then judge."""
        self._deadline, simulator = None, self.simulator
        opening = SQUEEZE if holding and not simulator.ticks else self._last.opening
        still, period = Command(simulator.sense().joints, opening), round(0.05 / simulator.tick)
        calm = np.zeros(len(simulator.scene.movable))
        for _ in range(round(_PATIENCE / 0.05)):
            before = self.trace.poses[-1][:, :3]
            for _ in range(period):
                self.step(still)
            now = self.trace.poses[-1][:, :3]
            resting = np.linalg.norm(now - before, axis=1) / 0.05 < _AT_REST_SPEED
            held = np.array([name == simulator.truly_held() for name in simulator.scene.movable], dtype=bool)
            calm = np.where(resting | held, calm + 0.05, 0.0)
            if (calm > _REST - 1e-6).all():
                break
        restless = (name for name, t in zip(simulator.scene.movable, calm, strict=True) if t < _REST - 1e-6)
        return self.judge.verdict(tuple(restless))

    def _record(self, senses: Senses) -> None:
        trace, simulator = self.trace, self.simulator
        poses, travel = (
            simulator.true_poses(),
            [simulator.true_travel(name) for name in simulator.scene.jointed],
        )
        trace.joints.append(senses.joints)
        trace.opening.append(senses.opening)
        trace.commands.append(np.append(self._last.joints, self._last.opening))
        trace.poses.append(poses)
        trace.travel.append(travel)
        trace.time.append(senses.time)  # Last, so that an interrupted row is not counted.
