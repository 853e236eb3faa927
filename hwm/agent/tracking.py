"""Driving the arm along a checked path with the controller, one period at a time."""

from __future__ import annotations

import math
import time

import numpy as np

from hwm.agent.journal import Incident
from hwm.collision.spheres import Surroundings
from hwm.geometry.pose import Array, Pose
from hwm.motion.control import Controller, Reach
from hwm.motion.timing import PERIOD
from hwm.planning.collisions import CollisionChecker
from hwm.planning.kinematics import straight
from hwm.planning.timing import paced
from hwm.world.protocols import SQUEEZE, Command, Environment
from hwm.world.scene import Belief, Scene

_ARRIVED, _NEAR_ENOUGH, _BEHIND, _ASTRAY = 0.0007, 0.008, 0.025, 0.06  # [m]
_SETTLING, _PATIENCE = 2, 20  # Periods past a path's end: to get exact, and to get near enough.


class Tracker:
    """Unless it is `reactive`, it stops for nothing."""

    def __init__(
        self,
        scene: Scene,
        environment: Environment,
        controller: Controller,
        collisions: CollisionChecker,
        reactive: bool = True,
    ) -> None:
        self._scene, self._robot, self._environment = scene, scene.robot, environment
        self._controller, self.collisions, self.reactive = controller, collisions, reactive
        self.sense = environment.sense
        self._velocity = np.zeros(len(scene.robot.home))
        self.solve_times: list[float] = []
        self.errors: list[tuple[float, float]] = []
        """The time, and the tool's distance from where it was meant to be."""
        self.incidents: list[Incident] = []
        self._failure: str | None = None

    def tool(self) -> Pose:
        return self._robot.tool(self.sense().joints)

    def reach(self, guide: Array, near: Surroundings) -> Reach:
        least = np.minimum(self.collisions.margins(near) - 0.005, near.gaps(guide)[0] - 0.002)
        speed = min(self._scene.guardrails.tool_speed, self._robot.tool_speed)
        return Reach(guide, self._robot.tools(guide), near, least, 0.95 * speed)

    def run(
        self, reach: Reach, opening: float, limit: float, gripping: bool = False, exact: bool = False
    ) -> str | None:
        """Go to the end of `reach`, or stop with the trouble: a slip, a contact of over `limit`, or a stall."""
        last, slack, tick = len(reach.guide) - 1, 0, 0
        for _ in range(last + _PATIENCE):
            self.advance(reach, tick, opening)
            senses, aim = self.sense(), reach.targets[min(tick + 1, last), :3, 3]
            error = math.dist(self.tool().position, aim)
            self.errors.append((senses.time, error))
            slack = slack + 1 if gripping and not self._robot.gripper.touches(senses.finger_force) else 0
            if self.reactive and (slack > 1 or senses.contact_force > limit or error > _ASTRAY):
                self._velocity[:] = 0
                return "slip" if slack > 1 else "contact" if senses.contact_force > limit else "stall"
            tolerance = _ARRIVED if exact and tick + 1 < last + _SETTLING else _NEAR_ENOUGH
            if tick + 1 >= last and error < tolerance:
                return None
            # An arm that is at its top speed can never catch up, so the path waits for it.
            tick += error < _BEHIND or not tick or not self.reactive
        return "stall" if self.reactive else None

    def advance(self, reach: Reach, tick: int, opening: float) -> None:
        """One solve, and one period of motion along it."""
        joints, started = self.sense().joints, time.thread_time()
        self._velocity = np.asarray(
            self._controller.velocity(reach, tick, joints, self._velocity), dtype=float
        )
        self.solve_times.append(time.thread_time() - started)
        before, self._failure = self._failure, getattr(self._controller, "failure", None)
        if self._failure and not before:  # Failures in a row are one incident.
            self.note("qp-failed", self._failure)
        steps = round(PERIOD / self._environment.tick)
        for step in range(1, steps + 1):
            self._environment.step(Command(joints + self._velocity * PERIOD * step / steps, opening))

    def note(self, kind: str, reason: str) -> None:
        self.incidents.append(Incident(self.sense().time, kind, reason))

    def shift(self, offset: Array, state: Belief, opening: float, limit: float = math.inf) -> str | None:
        """Move the hand straight by `offset` from wherever it is."""
        path = straight(self._robot, self.sense().joints, self.tool().shifted(offset))
        if path is None:
            return "stall"
        near = self.collisions.builder.build(state, state.opening, state.held)
        return self.run(self.reach(paced(self._scene, path, 2.0), near), opening, limit)

    def wait(self, belief: Belief, seconds: float) -> None:
        joints = self.sense().joints
        for _ in range(round(seconds / self._environment.tick)):
            self._environment.step(Command(joints, resting_opening(belief)))


def resting_opening(belief: Belief) -> float:
    """What the fingers are told between moves."""
    return SQUEEZE if belief.held else max(belief.opening, 0.01)
