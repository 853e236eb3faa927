"""Guardrail breaches and disturbed bystanders, measured in the executed world."""

from __future__ import annotations

import math
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Pose
from hwm.sim.executed import Executed
from hwm.world.subgoal import Subgoal
from hwm.world.supports import resting_on


@dataclass(frozen=True)
class Breach:
    kind: str
    time: float
    objects: tuple[str, ...]
    value: float


class Monitor:
    """A breach counts once for as long as it lasts."""

    def __init__(self, world: Executed) -> None:
        self._world, self._scene = world, world.scene
        self.breaches: list[Breach] = []
        self._lasting: set[tuple[str, tuple[str, ...]]] = set()
        self._tool = self._scene.robot.tool(world.sense().joints)
        self._time = world.time
        self._obstacles = [name for name, body in self._scene.bodies.items() if body.obstacle]
        self._positions = world.true_poses()[:, :3]
        self._handled: set[str] = set()
        self._shifts: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))

    def watch(self) -> None:
        found = {(kind, objects): value for kind, objects, value in self._measure()}
        for (kind, objects), value in found.items():
            if (kind, objects) not in self._lasting:
                self.breaches.append(Breach(kind, self._world.time, objects, value))
        self._lasting = set(found)

    def begin(self, subgoal: Subgoal) -> None:
        """From here on, only the subgoal's subjects, their tools and what they carry are meant to move."""
        self._account()
        self._handled = {name for move in subgoal.moves for name in (move.subject, move.handled)}
        truth = self._world.truth()
        for name in [name for name in self._handled if self._scene.bodies[name].shape.cavity]:
            self._handled.update(resting_on(self._scene, truth, name))

    def bystander_shift(self) -> float:
        """The farthest that any object went while it was not being handled, in [m]."""
        self._account()
        return max((float(np.linalg.norm(shift)) for shift in self._shifts.values()), default=0.0)

    def _account(self) -> None:
        positions = self._world.true_poses()[:, :3]
        for name, shift in zip(self._scene.movable, positions - self._positions, strict=True):
            if name not in self._handled:
                self._shifts[name] += shift
        self._positions = positions

    def _measure(self) -> Iterator[tuple[str, tuple[str, ...], float]]:
        world, stage, rails = self._world, self._world.stage, self._scene.guardrails
        senses, held = world.sense(), world.truly_held()
        tool = self._scene.robot.tool(senses.joints)
        speed = tool.distance(self._tool) / max(senses.time - self._time, 1e-9)
        self._tool, self._time = tool, senses.time
        if speed > rails.tool_speed:
            yield "tool-speed", (), speed
        if senses.contact_force > rails.contact_force:
            yield "contact-force", (), senses.contact_force
        limits = [("keep-out", zone.name, 0.0) for zone in rails.keep_out]
        limits += [("clearance", name, rails.clearance) for name in self._obstacles]
        for kind, name, least in limits:
            movers = [stage.robot] if held in (None, name) else [stage.robot, stage.ids[str(held)]]
            gap = min(
                (g for mover in movers if (g := stage.gap(mover, name, least)) is not None), default=math.inf
            )
            if gap < least:
                yield kind, (name,), gap
        if rails.upright:
            for name, values in zip(self._scene.movable, world.true_poses(), strict=True):
                if name in rails.upright and (tilt := Pose.from_array(values).tilt) > rails.max_tilt:
                    yield "upright", (name,), tilt
