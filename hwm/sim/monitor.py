"""Guardrail breaches and disturbed bystanders, measured in the executed world."""

from __future__ import annotations

import math
from collections import defaultdict, deque
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.pose import Pose
from hwm.sim.executed import Executed
from hwm.world.arms import by_hand
from hwm.world.protocols import Senses
from hwm.world.rollouts import impact_speeds
from hwm.world.subgoal import Subgoal
from hwm.world.supports import resting_on

_PRESSING = 0.002  # [m]: what is this close to the robot may be what presses on it.


@dataclass(frozen=True)
class Breach:
    """A guardrail that was broken for a while, from `time` on."""

    kind: str
    time: float
    objects: tuple[str, ...]
    """For a force, what the robot touched; otherwise the zone, the obstacle or the thing that tilted."""
    value: float
    """The worst that it came to: a force, a speed, a distance or an angle."""
    limit: float


class Monitor:
    """Records guardrail breaches and how far bystanders move, from the true state.

    A breach counts once for as long as it lasts.
    """

    def __init__(self, world: Executed) -> None:
        self._world, self._scene = world, world.scene
        self.breaches: list[Breach] = []
        self._lasting: dict[tuple[str, tuple[str, ...]], int] = {}
        """The index of each breach that is still going on."""
        self._tools = self._hands(world.sense())
        self._time = world.time
        self._obstacles = [name for name, body in self._scene.bodies.items() if body.obstacle]
        self._positions = world.true_poses()[:, :3]
        self._shoved: set[str] = set()
        self._handled: set[str] = set()
        self._lay_against: dict[str, list[str]] = {}
        """For each thing that is held, the obstacles that it has not left since it was taken."""
        self._recent = deque([self._positions] * 3, maxlen=3)
        self.excused_until = 0.0
        """The time until which what things do is put down to a disturbance."""
        self._shifts: defaultdict[str, np.ndarray] = defaultdict(lambda: np.zeros(3))

    def watch(self) -> None:
        """Measure the guardrails now, and add to `breaches` or update those that still last."""
        lasting = {}
        for now in self._measure():
            # The force is on the robot as a whole, whatever it touches from one moment to the next.
            key = now.kind, () if now.kind == "contact-force" else now.objects
            index = lasting[key] = self._lasting.get(key, len(self.breaches))
            if index == len(self.breaches):
                self.breaches.append(now)
            elif abs(now.value - now.limit) > abs(self.breaches[index].value - now.limit):
                self.breaches[index] = replace(now, time=self.breaches[index].time)
        self._lasting = lasting

    def begin(self, subgoal: Subgoal) -> None:
        """Note that a step begins: only its subjects, their tools and what they carry are now meant to move."""
        self._account()
        self._handled = {name for move in subgoal.moves for name in (move.subject, move.handled, *move.along)}
        self._shoved = {name for move in subgoal.moves if move.is_drive for name in move.along}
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

    def _hands(self, senses: Senses) -> list[Pose]:
        robot = self._scene.robot
        return [robot.arm_of(hand).tool(own.joints) for hand, own in by_hand(robot, senses).items()]

    def _note_loads(self, loads: Collection[str]) -> None:
        """A thing that lies against an obstacle cannot be taken from any further off, so that is no breach."""
        stage, room = self._world.stage, self._scene.guardrails.clearance + _PRESSING
        self._lay_against = {
            load: [
                x
                for x in self._lay_against.get(load, self._obstacles)
                if stage.gap(stage.ids[load], x, room) is not None
            ]
            for load in loads
        }

    def _measure(self) -> Iterator[Breach]:
        world, stage, rails = self._world, self._world.stage, self._scene.guardrails
        senses, loads = world.sense(), set(filter(None, world.truly_held().values()))
        tools = self._hands(senses)
        speed = max(map(Pose.distance, tools, self._tools)) / max(senses.time - self._time, 1e-9)
        self._tools, self._time = tools, senses.time
        if speed > rails.tool_speed:
            yield Breach("tool-speed", world.time, (), speed, rails.tool_speed)
        if (
            force := max(own.contact_force for own in (senses, *senses.others.values()))
        ) > rails.contact_force:
            touched = tuple(x for x in self._scene.bodies if stage.gap(stage.robot, x, _PRESSING) is not None)
            yield Breach("contact-force", world.time, touched, force, rails.contact_force)
        for name, force in stage.met_by_the_chassis().items() if stage.chassis else ():
            if name not in self._shoved:
                yield Breach("base-contact", world.time, (name,), force, 0.0)
        if senses.others and (force := stage.between_the_arms()) > 0:
            yield Breach("arm-contact", world.time, (), force, 0.0)
        self._note_loads(loads)
        limits = [("keep-out", zone.name, 0.0) for zone in rails.keep_out]
        limits += [
            ("clearance", name, rails.clearance) for name in self._obstacles if name not in self._handled
        ]
        for kind, name, least in limits:
            movers = [stage.robot, *(stage.ids[x] for x in loads if name not in (x, *self._lay_against[x]))]
            gap = min(
                (g for mover in movers if (g := stage.gap(mover, name, least)) is not None), default=math.inf
            )
            if gap < least:
                yield Breach(kind, world.time, (name,), gap, least)
        self._recent.append(world.true_poses()[:, :3])
        for index in np.flatnonzero(
            (impacts := impact_speeds(np.array(self._recent))[0]) > rails.impact_speed
        ):
            if (name := self._scene.movable[index]) not in loads and world.time > self.excused_until:
                yield Breach("impact-speed", world.time, (name,), float(impacts[index]), rails.impact_speed)
        if rails.upright:
            for name, values in zip(self._scene.movable, world.true_poses(), strict=True):
                if name in rails.upright and (tilt := Pose.from_array(values).tilt) > rails.max_tilt:
                    yield Breach("upright", world.time, (name,), tilt, rails.max_tilt)
