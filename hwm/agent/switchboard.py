"""Each of several arms as an environment of its own, and running work for all of them at once."""

from __future__ import annotations

import contextvars
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import TypeVar

import numpy as np
from greenlet import getcurrent, greenlet

from hwm.agent.tracking import resting_opening
from hwm.world.arms import by_hand, led_by
from hwm.world.protocols import Command, Environment, Observation, Senses
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Subgoal

_Result = TypeVar("_Result")


class Switchboard:
    """An arm that is told nothing new keeps to its last command."""

    def __init__(self, scene: Scene, environment: Environment) -> None:
        self._scene, self._robot, self.environment = scene, scene.robot, environment
        self._commands = {hand: Command(own.joints, own.opening) for hand, own in self._senses().items()}
        self._scheduler: greenlet | None = None

    def line(self, hand: str) -> Line:
        return Line(self, hand)

    def sense(self, hand: str) -> Senses:
        return led_by(hand, self._senses())

    def keep_hold(self, belief: Belief) -> None:
        """Let each hand go on holding what the first look shows in it."""
        for own in belief.for_each_hand(self._scene):
            self._commands[own.hand] = replace(self._commands[own.hand], opening=resting_opening(own))

    def send(self, hand: str, command: Command) -> None:
        """Returns once the tick is over."""
        shared = self._robot.shared
        for other, own in self._commands.items() if shared else ():
            self._commands[other] = replace(
                own, joints=np.append(command.joints[:shared], own.joints[shared:])
            )
        self._commands[hand] = command
        self.pause()

    def pause(self) -> None:
        """Let one tick pass."""
        if self._scheduler is None or self._scheduler is getcurrent():
            self.environment.step(led_by(self._robot.hand, self._commands))
        else:
            self._scheduler.switch()

    def at_once(self, jobs: Mapping[str, Callable[[], _Result]]) -> dict[str, _Result]:
        """Run a job for each of some hands. They strictly take turns, a tick each, so a seed still gives one run."""
        running, results, self._scheduler = (
            {hand: greenlet(job) for hand, job in jobs.items()},
            {},
            getcurrent(),
        )
        try:
            for job in running.values():
                job.gr_context = contextvars.copy_context()
            while running:
                for hand, job in list(running.items()):
                    result = job.switch()
                    if job.dead:
                        results[hand] = result
                        del running[hand]
                if running:
                    self.pause()
        finally:
            self._scheduler = None
            for job in running.values():
                job.throw()
        return results

    def _senses(self) -> dict[str, Senses]:
        return by_hand(self._robot, self.environment.sense())


class Line:
    """The `Environment` of one arm."""

    def __init__(self, switchboard: Switchboard, hand: str) -> None:
        self._switchboard, self._hand, self._whole = switchboard, hand, switchboard.environment
        self.tick = self._whole.tick

    def sense(self) -> Senses:
        return self._switchboard.sense(self._hand)

    def observe(self) -> Observation:
        return replace(self._whole.observe(), senses=self.sense())

    def step(self, command: Command) -> Senses:
        self._switchboard.send(self._hand, command)
        return self.sense()

    def begin(self, subgoal: Subgoal) -> None:
        self._whole.begin(subgoal)

    def end(self, subgoal: Subgoal) -> None:
        self._whole.end(subgoal)
