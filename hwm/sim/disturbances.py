"""Seeded accidents. They are the only thing that ever moves a body other than by physics."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.sim.simulator import Simulator
from hwm.world.relations import support
from hwm.world.subgoal import Subgoal

_MIDDLE = np.array([0.48, 0.0])  # Of the workspace: towers fall roughly towards it, and so stay in reach.


@dataclass(frozen=True)
class Strike:
    """A disturbance that has happened: its kind, its simulated time, and the objects that it hit."""

    kind: str
    time: float
    objects: tuple[str, ...]


class Disturber:
    """Applies each disturbance in `kinds` once, at a seeded one of its first few opportunities."""

    def __init__(
        self, simulator: Simulator, kinds: Iterable[str], rng: np.random.Generator, goals: int
    ) -> None:
        self._simulator, self._scene, self._rng = simulator, simulator.scene, rng
        self.strikes: list[Strike] = []
        self._waiting = [[kind, int(rng.integers(max(1, min(3, goals - 1))))] for kind in kinds]
        self._due: list[tuple[float, str, str]] = []
        self._sources: dict[str, Pose] = {}
        self._carried: str | None = None
        self._released_until = 0.0

    def begin(self, subgoal: Subgoal) -> None:
        """Note that a step begins, which is an opportunity to shove what it is about to handle."""
        for move in subgoal.moves if self._waiting or self._due else ():
            if (
                move.held_before is None
                and move.subject in self._scene.movable
                and not self._holders(move.subject)
            ):
                self._sources[move.subject] = self._simulator.truth().poses[move.subject]
                self._chance("shove", move.subject, 0.25)
                return

    def end(self, subgoal: Subgoal, goal_reached: bool) -> None:
        """Note that a step has ended, which is an opportunity to undo it or to topple its tower.

        Once the goal is reached no later one comes, so such a disturbance that still waits strikes at once.
        """
        placed = [move.subject for move in subgoal.moves if move.relocates]
        if placed and (self._waiting or self._due):
            delay = 0.0 if goal_reached else 0.3
            self._chance("undo", placed[-1], delay, goal_reached)
            if len(self._tower(placed[-1])) >= (2 if goal_reached else 3):
                self._chance("topple", placed[-1], delay, goal_reached)
            self.tick()

    def tick(self) -> None:
        """Apply the disturbances that are due. Call it every tick."""
        now = self._simulator.time
        if now >= self._released_until:
            self._simulator.forced_open = ()
        if not (self._waiting or self._due):
            return
        held = next(filter(None, self._simulator.truly_held().values()), None)
        if held is not None and held != self._carried:
            self._carried = held
            self._chance("drop", held, float(self._rng.uniform(0.35, 0.7)))
        for due in [due for due in self._due if due[0] <= now]:
            self._due.remove(due)
            _, kind, name = due
            struck = {"drop": self._drop, "shove": self._shove, "undo": self._undo, "topple": self._topple}[
                kind
            ](name)
            if struck:
                self.strikes.append(Strike(kind, now, struck))
            else:
                self._waiting.append([kind, 0])
                self._carried = None

    def _chance(self, kind: str, name: str, delay: float, last: bool = False) -> None:
        """Count one opportunity for `kind`.

        If it is the chosen one or the `last`, schedule it after `delay` [s].
        """
        entry = next((entry for entry in self._waiting if entry[0] == kind), None)
        if entry is None:
            return
        if entry[1] and not last:
            entry[1] = int(str(entry[1])) - 1
        else:
            self._waiting.remove(entry)
            self._due.append((self._simulator.time + delay, kind, name))

    def _holders(self, name: str) -> list[str]:
        return [hand for hand, held in self._simulator.truly_held().items() if held == name]

    def _drop(self, name: str) -> tuple[str, ...]:
        if not self._holders(name):
            return ()
        self._released_until = self._simulator.time + 0.25
        self._simulator.forced_open = self._holders(name)
        return (name,)

    def _shove(self, name: str) -> tuple[str, ...]:
        pose = self._simulator.truth().poses[name]
        angles, lengths = self._rng.uniform(0, 2 * math.pi, 40), self._rng.uniform(0.03, 0.08, 40)
        shifts = np.column_stack([lengths * np.cos(angles), lengths * np.sin(angles), np.full(40, 0.003)])
        return self._put(name, (pose.shifted(shift) for shift in shifts))

    def _undo(self, name: str) -> tuple[str, ...]:
        if self._holders(name):
            return ()
        height = self._scene.bodies[name].shape.size[2] / 2 + 0.003
        places = [
            Pose.at((*self._scene.robot.midway.fitted(self._rng.uniform((0.38, -0.35), (0.6, 0.35))), height))
            for _ in range(40)
        ]
        source = [self._sources[name].shifted((0, 0, 0.002))] if name in self._sources else []
        return self._put(name, [*source, *places])

    def _topple(self, name: str) -> tuple[str, ...]:
        tower, poses = self._tower(name), self._simulator.truth().poses
        if len(tower) < 2:
            return ()
        towards = self._scene.robot.midway.fitted(_MIDDLE) - poses[name].position[:2]
        angle = math.atan2(towards[1], towards[0]) + self._rng.uniform(-1, 1)
        push: Array = np.array([math.cos(angle), math.sin(angle), 0.0]) * self._rng.uniform(0.6, 0.75)
        for level, block in enumerate(reversed(tower)):
            velocity = push * math.sqrt(level / (len(tower) - 1))
            self._simulator.stage.engine.resetBaseVelocity(self._simulator.stage.ids[block], velocity)
        return tuple(tower)

    def _tower(self, top: str) -> list[str]:
        truth, tower = self._simulator.truth(), [top]
        while (fact := support(self._scene, truth, tower[-1])) and fact.relation == "on":
            if self._scene.bodies[fact.args[1]].fixed or fact.args[1] in tower:
                break
            tower.append(fact.args[1])
        return tower

    def _put(self, name: str, places: Iterable[Pose]) -> tuple[str, ...]:
        """Move a body to the first of `places` where it runs into nothing."""
        stage = self._simulator.stage
        number = stage.ids[name]
        before = stage.engine.getBasePositionAndOrientation(number)
        others = [other for other in stage.ids if other not in (name, *self._scene.grounds)]
        for pose in places:
            stage.put(name, pose)
            if stage.gap(stage.robot, name, 0.002) is None and all(
                stage.gap(number, o, 0.0) is None for o in others
            ):
                return (name,)
        stage.engine.resetBasePositionAndOrientation(number, *before)
        return ()
