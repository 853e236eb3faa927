"""Latching buttons: each is on a spring, and toggles once for each press."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping

from hwm.sim.dynamics import joint_force
from hwm.sim.stage import Stage
from hwm.world.relations import LATCH, LATCHED, TOGGLED

_REARM = 0.5  # A button is ready again above this share of its travel.


class Buttons:
    """Works the buttons of a stage, which start at these shares of their travel."""

    def __init__(self, stage: Stage, travel: Mapping[str, float]) -> None:
        self._stage = stage
        self._names = [name for name, body in stage.scene.bodies.items() if body.shape.is_button]
        self._latched = {name for name in self._names if travel.get(name, 0.0) > LATCHED}
        self._down: set[str] = set()
        self.presses: Counter[str] = Counter()
        for name in self._names:
            self._spring(name)

    def update(self) -> None:
        """Toggle the latch of each that has been pushed far enough. Call it every tick."""
        for name in self._names:
            travel = self._stage.travel(name)
            if travel > TOGGLED and name not in self._down:
                self._down.add(name)
                self._latched ^= {name}
                self.presses[name] += 1
                self._spring(name)
            elif travel < _REARM:
                self._down.discard(name)

    def _spring(self, name: str) -> None:
        stage, engine = self._stage, self._stage.engine
        rest = LATCH * (name in self._latched) * stage.full_travel(name)
        engine.setJointMotorControl2(
            stage.ids[name], 0, engine.POSITION_CONTROL, targetPosition=rest, force=joint_force(stage, name)
        )
