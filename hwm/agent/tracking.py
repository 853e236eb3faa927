"""Driving the arm along a checked path with the controller, one period at a time."""

from __future__ import annotations

import math
import time
from collections.abc import Callable, Sequence

import numpy as np

from hwm.agent.journal import Incident
from hwm.collision.spheres import Surroundings
from hwm.collision.tolerances import IN_THE_OPEN, MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.motion.control import Controller, Reach
from hwm.planning.collisions import CollisionChecker
from hwm.planning.kinematics import straight
from hwm.planning.timing import paced
from hwm.world.protocols import SQUEEZE, Command, Environment, Senses
from hwm.world.rollouts import PERIOD, Compliance
from hwm.world.scene import Belief, Scene

_ARRIVED = 0.0007  # [m] from a keyframe at which the fingers work: well within the margins.
_NEAR_ENOUGH = 0.008  # [m] from any other keyframe. The next stretch takes up the rest.
_BEHIND = 0.025  # [m] that the tool may lag before the path waits for it.
_ASTRAY = 0.06  # [m] of lag that only something in the way explains.
_SETTLING = 2  # Periods past a path's end in which to get exact. Under noise, more do not help.
_PATIENCE = 20  # Periods past its end in which to get near enough, before it is a stall.
_SPEED_SHARE = 0.95  # Of the tool's speed limit, since the arm overshoots its commands a little.
_SHIFTING = 2.0  # [m/s^2] on a way that has not been checked.
_SAME_WIDTH = 0.05  # The share by which the gap between the fingers may shrink while they hold one thing.
_LEAST_OPENING = 0.01  # [m] between empty fingers, so that they feel no squeeze.


class Tracker:
    """Runs the controller along a path, and watches for trouble. Unless it is `reactive`, it stops for nothing."""

    def __init__(
        self,
        scene: Scene,
        environment: Environment,
        controller: Controller,
        collisions: CollisionChecker,
        reactive: bool = True,
        beside: Tracker | None = None,
    ) -> None:
        """It keeps one record with the tracker of another arm, which it works `beside`."""
        self._scene, self._robot, self._environment = scene, scene.robot, environment
        self._controller, self.collisions, self.reactive = controller, collisions, reactive
        self.sense = environment.sense
        self._velocity = np.zeros(len(scene.robot.home))
        self._parked = np.full(len(scene.robot.home), np.nan)
        self.solve_times: list[float] = beside.solve_times if beside else []
        self.errors: list[tuple[float, float]] = beside.errors if beside else []
        """The time, and the tool's distance from where it was meant to be."""
        self.incidents: list[Incident] = beside.incidents if beside else []
        self.is_halted: Callable[[], bool] | None = None
        """While it moves as one with another arm: whether that has had to stop."""
        self._failure: str | None = None
        self._compliance = Compliance()
        """It lasts from one timed way to the next."""

    def tool(self) -> Pose:
        return self._robot.tool(self.sense().joints)

    def reach(self, guide: Array, near: Surroundings) -> Reach:
        """What the controller is asked: it keeps nearly the room of free space, or else of the guide itself."""
        least = np.minimum(self.collisions.world.margins(near, IN_THE_OPEN), near.gaps(guide)[0] - MARGIN)
        speed = min(self._scene.guardrails.tool_speed, self._robot.tool_speed)
        return Reach(guide, self._robot.tools(guide), near, least, _SPEED_SHARE * speed)

    def run(
        self,
        reach: Reach,
        opening: float,
        limit: float,
        gripping: bool = False,
        exact: bool = False,
        is_clear: Callable[[int], bool] | None = None,
    ) -> str | None:
        """Go to the end of `reach`, or stop with the trouble: a slip, a contact of over `limit`, or a stall.

        `is_clear` is asked in each period, with the row that the path has got to, whether to go on.
        """
        self._compliance = Compliance()
        last, slack, tick, width = len(reach.guide) - 1, 0, 0, self.sense().opening
        for _ in range(last + _PATIENCE):
            self.advance(reach, tick, opening)
            senses, aim = self.sense(), reach.targets[min(tick + 1, last), :3, 3]
            error = math.dist(self.tool().position, aim)
            self.errors.append((senses.time, error))
            slack = slack + 1 if gripping and self._has_let_go(senses, width) else 0
            if self._robot.gripper.touches(senses.finger_force):
                width = min(width, senses.opening)
            if self.reactive and (slack > 1 or senses.contact_force > limit or error > _ASTRAY):
                self._velocity[:] = 0
                return "slip" if slack > 1 else "contact" if senses.contact_force > limit else "stall"
            tolerance = _ARRIVED if exact and tick + 1 < last + _SETTLING else _NEAR_ENOUGH
            if tick + 1 >= last and error < tolerance:
                return None
            if (is_clear is not None and not is_clear(tick)) or (
                self.is_halted is not None and self.is_halted()
            ):
                return "blocked"
            # An arm that is at its top speed can never catch up, so the path waits for it.
            tick += error < _BEHIND or not tick or not self.reactive
        return "stall" if self.reactive else None

    def run_timed(self, reach: Reach, openings: Sequence[float], limit: float, presses: float) -> str | None:
        """Follow `reach` in its own time, with an opening for each period. Beyond `presses`, the hand gives way."""
        tick, compliance = 0, self._compliance
        while tick < len(openings):
            aside = reach.shifted(compliance.offset)
            self.advance(aside, tick, openings[tick])
            senses = self.sense()
            error = math.dist(self.tool().position, aside.targets[tick + 1, :3, 3])
            self.errors.append((senses.time, error))
            if self.reactive and (senses.contact_force > limit or error > _ASTRAY):
                self._velocity[:] = 0
                return "contact" if senses.contact_force > limit else "stall"
            tick += senses.wrench is None or compliance.goes_on(senses.wrench[:3], presses)
        return None

    def _has_let_go(self, senses: Senses, width: float) -> bool:
        """A load to one side takes all force off the other pad. The fingers then stay at least `width` apart."""
        gripper = self._robot.gripper
        is_wedged = gripper.pinches and senses.opening > (1 - _SAME_WIDTH) * width
        return not gripper.touches(senses.finger_force) and not is_wedged

    def advance(self, reach: Reach, tick: int, opening: float) -> None:
        """One solve, and one period of motion along it."""
        joints, started = self.sense().joints, time.thread_time()
        # Joints that ride along keep to where they were, or a soft one would sag a little in each period.
        kept = np.where(np.isnan(self._parked) | (tick == 0), joints, self._parked)
        self._parked = np.where(reach.speeds > 0, np.nan, kept)
        self._velocity = np.asarray(
            self._controller.velocity(reach, tick, joints, self._velocity), dtype=float
        )
        self.solve_times.append(time.thread_time() - started)
        before, self._failure = self._failure, getattr(self._controller, "failure", None)
        if self._failure and not before:  # Failures in a row are one incident.
            self.note("qp-failed", self._failure)
        self._send(joints, opening)

    def brake(self, reach: Reach, opening: float) -> None:
        """Come to rest as quickly as the limits allow."""
        while (periods := np.abs(self._velocity / reach.robot.acceleration).max() / PERIOD) > 1:
            self._velocity = self._velocity * (1 - 1 / periods)
            self._send(self.sense().joints, opening)
        self._velocity = 0 * self._velocity
        self._send(self.sense().joints, opening)

    def _send(self, joints: Array, opening: float) -> None:
        steps = round(PERIOD / self._environment.tick)
        joints = np.where(np.isnan(self._parked), joints, self._parked)
        for step in range(1, steps + 1):
            self._environment.step(Command(joints + self._velocity * PERIOD * step / steps, opening))

    def note(self, kind: str, reason: str) -> None:
        self.incidents.append(Incident(self.sense().time, kind, reason))

    def shift(self, offset: Array, state: Belief, opening: float, limit: float) -> str | None:
        """Move the hand straight by `offset` from wherever it is."""
        path = straight(self._robot, self.sense().joints, self.tool().shifted(offset))
        return "stall" if path is None else self._follow(path, state, opening, limit)

    def draw_back(self, distance: float, state: Belief, opening: float) -> None:
        """Take the hand straight back, but no further than the arm keeps out of the fixtures."""
        world, hand, senses = self.collisions.world, self.tool(), self.sense()
        path = straight(self._robot, senses.joints, hand.shifted(-distance * hand.rotation[:, 2]))
        if path is None:
            return
        near = world.surroundings(state, state.opening, None, self._scene.movable)
        # What it has been stopped by, it may go on touching.
        sunk = world.twin.gaps(state, near.names, 0.0)
        needed = np.array([[sunk.get(name, 0.0) - MARGIN for name in near.names]] * 2)
        while len(path) > 1 and world.check_path(state, near, path, needed).blockers:
            path = path[:-1]
        if len(path) > 1:
            self._follow(
                path, state, opening, max(self._scene.guardrails.contact_force, senses.contact_force)
            )

    def _follow(self, path: Array, state: Belief, opening: float, limit: float) -> str | None:
        near = self.collisions.world.surroundings(state, state.opening, state.held)
        return self.run(self.reach(paced(self._scene, path, _SHIFTING), near), opening, limit)

    def wait(self, belief: Belief, seconds: float) -> None:
        joints = self.sense().joints
        for _ in range(round(seconds / self._environment.tick)):
            self._environment.step(Command(joints, resting_opening(belief)))


def resting_opening(belief: Belief) -> float:
    """What the fingers are told between moves."""
    return SQUEEZE if belief.held else max(belief.opening, _LEAST_OPENING)
