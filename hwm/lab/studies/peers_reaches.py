"""Reaches among obstacles, and what becomes of a controller on one."""

from __future__ import annotations

import math
import time
from dataclasses import dataclass

import numpy as np

from hwm.collision.spheres import Surroundings
from hwm.geometry.distance import BOX, solid_row
from hwm.geometry.pose import Array, Pose
from hwm.motion.control import Controller, Reach
from hwm.motion.timing import resample
from hwm.robot.arm import Robot, hand_rotation
from hwm.world.rollouts import PERIOD

TICKS = 60
MARGIN = 0.015  # [m] that a controller is asked to keep.
_TOOL_SPEED, _BOXES, _OPENING = 1.5, 4, 0.04


@dataclass(frozen=True, eq=False)
class ReachProblem:
    """A reach to set a controller: the start joints, the tool's goal pose, and the obstacles."""

    start: Array
    goal: Pose
    surroundings: Surroundings


@dataclass(frozen=True)
class ReachResult:
    """How a controller did on one reach: its CPU time, its final error and its least clearance."""

    seconds: list[float]
    """The thread's CPU time for each tick."""
    error: float  # [m]
    turn: float  # [rad]
    clearance: float  # [m], between ticks too


def draw_problem(robot: Robot, seed: int) -> ReachProblem:
    """Draw a reach across a table with boxes on it, where the straight line in joint space collides."""
    rng = np.random.default_rng(seed)
    spheres = robot.spheres.copy()
    spheres[:, :3] += robot.sphere_slides * _OPENING
    names = ("table", *(f"box{k}" for k in range(_BOXES)))
    while True:
        rows = [solid_row(BOX, np.array([0.65, 1.1, 0.04]), Pose.at((0.475, 0, -0.02)))]
        for size in rng.uniform((0.04, 0.04, 0.08), (0.12, 0.12, 0.25), (_BOXES, 3)):
            place = (rng.uniform(0.35, 0.7), rng.uniform(-0.4, 0.4), size[2] / 2)
            rows.append(solid_row(BOX, size, Pose.at(place, rng.uniform(0, math.pi))))
        near = Surroundings(robot, spheres, robot.sphere_links, np.array(rows), np.arange(len(rows)), names)
        hands = [
            Pose.at(rng.uniform((0.35, -0.4, 0.08), (0.65, 0.4, 0.3))) @ hand_rotation(0, rng.uniform(-1, 1))
            for _ in range(2)
        ]
        start, end = (robot.follow(hand, robot.home, lean=10) for hand in hands)
        if start is None or end is None or hands[0].distance(hands[1]) < 0.3:
            continue
        gaps = near.gaps(np.linspace(start, end, 40))[1].min(axis=(1, 2))
        if min(gaps[0], gaps[-1]) > 2 * MARGIN and gaps.min() < 0:
            return ReachProblem(start, hands[1], near)


def drive(controller: Controller, problem: ReachProblem) -> ReachResult:
    """Run a controller on a reach, knowing only the goal's pose.

    The arm does as it is told, within its limits.
    """
    near, robot = problem.surroundings, problem.surroundings.robot
    least, most = np.full((len(near.spheres), len(near.names)), MARGIN), robot.acceleration * PERIOD
    path, velocity, seconds = [problem.start], np.zeros(len(problem.start)), []
    for tick in range(TICKS):
        # A guide that is where the arm already is gives no hint of the way.
        reach = Reach(path[-1][None], problem.goal.matrix[None], near, least, _TOOL_SPEED)
        started = time.thread_time()
        wanted = controller.velocity(reach, tick, path[-1], velocity)
        seconds.append(time.thread_time() - started)
        velocity = wanted.clip(velocity - most, velocity + most).clip(-robot.velocity, robot.velocity)
        path.append((path[-1] + velocity * PERIOD).clip(robot.lower, robot.upper))
    tool, clearance = robot.tool(path[-1]), near.gaps(resample(np.array(path), 5 * TICKS))[0].min()
    return ReachResult(seconds, tool.distance(problem.goal), tool.angle(problem.goal), float(clearance))
