"""Towers whose top is higher than the hand was found to get. A search would take minutes to come up against that."""

from __future__ import annotations

import math
from collections.abc import Collection, Mapping, Sequence
from itertools import pairwise, product

import numpy as np

from hwm.errors import NoPlan
from hwm.geometry.pose import Pose
from hwm.robot.arm import SIDE_PITCH, Robot, hand_rotation
from hwm.tasks.layout.generate import Layout
from hwm.tasks.layout.roles import Roles, find_roles, goal_facts
from hwm.tasks.problem import Problem
from hwm.world.breadth import Breadth
from hwm.world.relations import PLACES, Fact
from hwm.world.scene import Body, bounds

# The distances from the base at which a tower is tried. Any nearer, it is in the arm's own way.
_RADII = np.arange(0.36, 0.73, 0.04)  # [m]
# The hand's pitches, from pointing down to pointing sideways.
_PITCHES = np.linspace(0.0, SIDE_PITCH, 4)  # [rad]
# Each radius and pitch, with the wrist either way round.
_POSTURES = tuple(product(_RADII, _PITCHES, (0.0, math.pi)))
# The fewest loose things that make a tower. Over fewer, the search itself is soon done.
_FEWEST = 3
# Under this height, for the usual arm, reach is a matter of where a tower stands and not of how tall it is.
_LOW = 0.3  # [m]


def check_towers(problem: Problem, layout: Layout, to_move: Collection[str], breadth: Breadth) -> None:
    """Raise `NoPlan`, of kind "out-of-reach", if a thing must be handled on top of a tower that is too tall.

    Every doubt counts for the task: things may be turned onto their thinnest side, may nest, may be taken by
    their lowest point and from the side, and may be carried with others on them if the domain allows it.
    """
    roles, scene = find_roles(problem), layout.scene
    goal = goal_facts(problem)
    upright = {fact.args[0] for fact in goal if fact == Fact("upright", fact.args)}
    for tower in _towers(roles, roles.goal, scene.bodies, to_move):
        rises = [_least_rise(scene.bodies[name], name in upright) for name in tower]
        _check_top(problem, scene.robot, "the goal's tower", tower, (sum(rises[1:]), sum(rises)), breadth)
    for tower in _towers(roles, roles.start, scene.bodies, to_move):
        low, high = bounds(scene, layout.start, tower[0])
        _check_top(problem, scene.robot, "the tower at the start", tower, (low[2], high[2]), breadth)


def _towers(
    roles: Roles, places: Mapping[str, Fact], bodies: Mapping[str, Body], to_move: Collection[str]
) -> list[list[str]]:
    """The stacks of loose things, each from its top down, in which something has to be moved."""
    stacked = {name: fact for name, fact in places.items() if fact.relation == "on"}
    covered = {fact.args[1] for fact in stacked.values()}
    chains = (roles.beneath(stacked, name) for name in stacked if name not in covered)
    towers = ([name for name in chain if not bodies[name].fixed] for chain in chains)
    return [tower for tower in towers if len(tower) >= _FEWEST and any(name in to_move for name in tower)]


def _least_rise(body: Body, is_upright: bool) -> float:
    """The least that a thing adds to a tower's height, in [m]. Any but a plain solid may nest in its neighbours."""
    shape = body.shape
    if len(shape.parts) != 1 or shape.parts[0].kind not in ("box", "cylinder"):
        return 0.0
    return float(shape.size[2] if is_upright else shape.size.min())


def _check_top(
    problem: Problem,
    robot: Robot,
    title: str,
    tower: Sequence[str],
    heights: tuple[float, float],
    breadth: Breadth,
) -> None:
    """`heights` are those of the bottom and the top of the highest thing, in [m]."""
    bottom, top = heights
    if (
        bottom < _LOW * robot.scale
        or any(_gets_up_to(arm, bottom) for arm in robot.every_arm)
        or _may_move_loaded(problem, tower)
    ):
        return
    message = (
        f"{title}, {len(tower)} objects from '{tower[-1]}' up to '{tower[0]}', is at least {top:.2f} m tall,"
        f" and a way for the {robot.name} to reach its top was not found"
        f" ({len(_POSTURES)} poses of the hand tried, from above and from the side).\n  {breadth.advice}"
    )
    raise NoPlan(message, kind="out-of-reach", objects=tower)


def _gets_up_to(robot: Robot, height: float) -> bool:
    for radius, pitch, yaw in _POSTURES:
        hand = Pose.at((*robot.fitted((radius, 0)), height)) @ hand_rotation(pitch) @ Pose.at((0, 0, 0), yaw)
        if next(robot.solutions(hand, robot.home), None) is not None:
            return True
    return False


def _may_move_loaded(problem: Problem, tower: Sequence[str]) -> bool:
    """Whether some action moves one of a tower's things with the next on it. Then it can be built from below."""
    binding = problem.binding
    load_of = {below: above for above, below in pairwise(tower)}
    for effects in problem.task.ground_actions().values():
        added = [fact for fact in binding.facts(effects.adds) if not fact.negated]
        moved = {fact.args[0] for fact in added if fact.relation in (*PLACES, "holding")}
        needed, barred = binding.facts(effects.preconditions), binding.facts(effects.forbidden)
        for name in moved & load_of.keys():
            is_bare = Fact("clear", (name,)) in needed or Fact("on", (load_of[name], name)) in barred
            # For what is in the hand already, the action that took it decides.
            if not is_bare and Fact("holding", (name,)) not in needed:
                return True
    return False
