"""KinDER as a `World`: commands become its actions. It gives states, so hwm draws the pictures."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.bridges.kinder.client import Examiner
from hwm.bridges.kinder.translation import KinderTranslation
from hwm.geometry.pose import Array
from hwm.world.environment import World
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.scene import Scene, WorldState

# [m] that the base backs away, once. From where it starts, the arm cannot point down at the table's near
# edge; from much further, not at the far corners.
_PARKING = 0.08
_MOST_STEPS = 3000  # KinDER sets no limit of its own.
_EXACT = 1e-4  # [rad]; observations are in single precision.


class KinderEnvironment(World):
    """One episode of a KinDER task, as a `World` for hwm's agent. KinDER's `terminated` is its verdict."""

    scene: Scene

    def __init__(self, examiner: Examiner, task: str, seed: int) -> None:
        self._examiner = examiner
        table = np.array(examiner.reset(task, seed).table)
        parked = examiner.step([-_PARKING, *[0.0] * 10])
        self._translation = KinderTranslation(table, parked)
        self.scene, self.state = self._translation.scene, self._translation.state(parked)
        self._terminated = False
        self.steps = self._ticks = 1
        self.undone = 0
        """How many motions KinDER took back, as it does with any that collides."""

    def sense(self) -> Senses:
        # KinDER has no forces. A grasp is felt as a full squeeze, and a collision only as a stall.
        squeeze = self.scene.robot.grip_force if self.state.held else 0.0
        return Senses(self._ticks * self.tick, self.state.joints, self.state.opening, squeeze, 0.0)

    def truth(self) -> WorldState:
        return self.state

    def verdict(self) -> bool:
        return self._terminated

    def step(self, command: Command) -> Senses:
        """Send a command to KinDER, and retry with a half and a quarter of the motion if it is undone.

        KinDER takes a colliding motion back whole, where an arm would stop at the touch.
        """
        way = command.joints - self.state.joints
        for share in (1.0, 0.5, 0.25):
            before = self.state.joints
            self._act(share * way, command.opening)
            undone = np.array_equal(self.state.joints, before) and np.abs(share * way).max() > _EXACT
            self.undone += bool(undone)
            if self.over or not undone:
                break
        self._ticks += 1
        return self.sense()

    def _act(self, way: Array, opening: float) -> None:
        answer = self._examiner.step([0.0, 0.0, 0.0, *way.tolist(), -1.0 if opening == SQUEEZE else 1.0])
        self.steps, self.state = self.steps + 1, self._translation.state(answer)
        if self.state.held is None:  # KinDER's empty fingers never move; ours are only a part of the model.
            self.state = replace(self.state, opening=min(opening, self.scene.robot.max_opening))
        self._terminated, self.over = answer.terminated, answer.terminated or self.steps >= _MOST_STEPS
