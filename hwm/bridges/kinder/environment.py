"""KinDER as a `World`: commands become its actions. It gives states, so hwm draws the pictures."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.bridges.kinder.link import Examiner
from hwm.bridges.kinder.translation import Translation
from hwm.world.environment import World
from hwm.world.protocols import SQUEEZE, Command, Senses
from hwm.world.scene import Scene, WorldState

# [m] that the base backs away, once. From where it starts, the arm cannot point down at the table's near
# edge; from much further, not at the far corners.
_PARKING = 0.08
_MOST_STEPS = 3000  # KinDER sets no limit of its own.
_EXACT = 1e-4  # [rad]; observations are in single precision.


class KinderEnvironment(World):
    scene: Scene

    def __init__(self, examiner: Examiner, task: str, seed: int) -> None:
        self._examiner = examiner
        table = np.array(examiner.reset(task, seed).table)
        parked = examiner.step([-_PARKING, *[0.0] * 10])
        self._translation = Translation(table, parked)
        self.scene, self.state = self._translation.scene, self._translation.state(parked)
        self._terminated = False
        self.steps = 1
        self.undone = 0
        """How many motions KinDER took back, as it does with any that collides."""

    def sense(self) -> Senses:
        # KinDER has no forces. A grasp is felt as a full squeeze, and a collision only as a stall.
        squeeze = self.scene.robot.grip_force if self.state.held else 0.0
        return Senses(self.steps * self.tick, self.state.joints, self.state.opening, squeeze, 0.0)

    def truth(self) -> WorldState:
        return self.state

    def verdict(self) -> bool:
        return self._terminated

    def step(self, command: Command) -> Senses:
        before, hand = self.state.joints, -1.0 if command.opening == SQUEEZE else 1.0
        answer = self._examiner.step([0.0, 0.0, 0.0, *(command.joints - before).tolist(), hand])
        self.steps, self.state = self.steps + 1, self._translation.state(answer)
        if self.state.held is None:  # KinDER's empty fingers never move; ours are only a part of the model.
            self.state = replace(self.state, opening=min(command.opening, self.scene.robot.max_opening))
        stayed = np.array_equal(self.state.joints, before)
        self.undone += bool(stayed and np.abs(command.joints - before).max() > _EXACT)
        self._terminated, self.over = answer.terminated, answer.terminated or self.steps >= _MOST_STEPS
        return self.sense()
