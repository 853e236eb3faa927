"""A problem, a robot and a seed give a scene and its start."""

from __future__ import annotations

import math
from collections.abc import Mapping
from contextlib import closing
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hwm.errors import InputError
from hwm.robot.arm import Robot
from hwm.sim.scratch import BulletScratch
from hwm.tasks.layout.bodies import make_bodies, physics_rate
from hwm.tasks.layout.floor import reach_band
from hwm.tasks.layout.marking import with_marked_tops
from hwm.tasks.layout.poses import Arranger
from hwm.tasks.layout.roles import Roles, find_roles
from hwm.tasks.layout.settling import Settler
from hwm.tasks.layout.soundness import check_start, reach_warnings
from hwm.tasks.layout.workable import MARGINAL, made_workable
from hwm.tasks.problem import Problem
from hwm.world.relations import RELATIONS, Fact
from hwm.world.scene import TABLE, Body, Scene, WorldState

_OPEN, _AJAR, _PRESSED = 0.95, 0.4, 0.4  # Shares of a joint's travel.
# Jitter may collide by chance, and a user's own relation can be met only by drawing again.
_ATTEMPTS, _ATTEMPTS_FOR_OWN_RELATIONS = 8, 300
_ATTEMPTS_AGAINST_ACCIDENTS, _ATTEMPTS_TO_BE_WORKABLE = 60, 15
_HASTE = 4  # Times as fast as those are used up, once there is a start that is only marginal.
_OUT_OF_REACH = 5  # Times as bad as a thing for which no grasp was found, since none will be.
_UNDER = 0.02  # [m] that a floor may lie beneath its region.


@dataclass(frozen=True, eq=False)
class Layout:
    scene: Scene
    start: WorldState
    warnings: tuple[str, ...] = ()


def lay_out(problem: Problem, robot: Robot, rng: np.random.Generator, all_unknown: bool = False) -> Layout:
    """Complete the problem's scene. Raises an `InputError` if its start cannot exist.

    `all_unknown` says that the agent will be told no movable body's shape, so more may need a marked top.
    """
    roles = find_roles(problem)
    bodies = make_bodies(problem, roles)
    travel = _travel(problem, roles, bodies)
    arranger, reach = Arranger(problem, roles, bodies, travel, robot), reach_band(robot)
    opening = arranger.width(roles.held) if roles.held else robot.max_opening
    relations = problem.binding.relations
    usual = all(relations[f.relation] is RELATIONS.get(f.relation) for f in problem.binding.observable_facts)
    attempts, errors, fair = _ATTEMPTS if usual else _ATTEMPTS_FOR_OWN_RELATIONS, list[InputError](), None
    scene = Scene(
        robot,
        bodies,
        {},
        problem.spec.guardrails,
        physics_rate(roles, bodies),
        cameras=problem.spec.cameras_on(robot),
    )
    used = [name for name in roles.names if not bodies[name].obstacle]
    free = [name for name in used if problem.spec.entries[name].keys.position is None]
    loose = [
        name for name in used if _has_play(problem, roles, name) and not _only_rides(problem, roles, name)
    ]
    drawn = [name for name in loose if name in free]
    fewest, unworkable = math.inf, 0
    with closing(BulletScratch(scene)) as scratch:
        settler = Settler(problem, scratch)
        for _ in range(max(attempts, _ATTEMPTS_AGAINST_ACCIDENTS)):
            poses = arranger.draw(scene, reach, rng)
            scene = replace(
                scene, fixtures={name: poses[name] for name, body in bodies.items() if body.fixed}
            )
            try:
                start = settler.settled(
                    scene, WorldState(robot.home.copy(), opening, poses, travel, roles.held), rng
                )
                check_start(problem, roles, scene, start)
            except InputError as error:
                errors.append(error)
                if len(errors) == attempts:
                    break
                continue
            start, stuck = made_workable(scene, start, loose, free, scratch, rng)
            weight = sum(stuck.values()) + _OUT_OF_REACH * len(list(reach_warnings(drawn, scene, start)))
            faults = weight + sum(
                not problem.binding.holds(scene, start, fact)
                for fact in settler.unwanted
                if fact.args[1:] and any(_is_drawn(problem, name) for name in fact.args)
            )
            if fair is None or faults < fewest:
                fair, fewest = Layout(_with_floors_in_use(scene), start, _doubts(stuck)), faults
            unworkable += (0 < weight < math.inf) * (1 if fewest >= 1 else _HASTE)
            if not faults or unworkable >= _ATTEMPTS_TO_BE_WORKABLE:
                break
    if fair is None:
        raise errors[0]
    scene = with_marked_tops(problem.binding, fair.scene, fair.start, all_unknown)
    return Layout(scene, fair.start, tuple(reach_warnings(roles.names, scene, fair.start)) or fair.warnings)


def _doubts(stuck: Mapping[str, float]) -> tuple[str, ...]:
    names = ", ".join(f"'{name}'" for name in stuck if stuck[name] > MARGINAL)
    text = f"no start was found in which the cameras and the hand surely get at {names}; more room would help"
    return (text,) if names else ()


def _with_floors_in_use(scene: Scene) -> Scene:
    """A shelf that carries a region of the task is there to put things on, and so is no obstacle."""
    bodies, regions = (
        dict(scene.bodies),
        [b for b in scene.bodies.values() if b.shape.is_region and not b.obstacle],
    )
    for region, body in product(regions, scene.bodies.values()):
        if body.obstacle and body.fixed and not body.shape.is_region:
            column = np.linspace((0, 0, -region.shape.size[2] / 2 - _UNDER), (0, 0, 0), 40)
            points = scene.fixtures[body.name].local(scene.fixtures[region.name].apply(column))
            if body.shape.distance(points)[0].min() < 0.005:
                bodies[body.name] = replace(body, obstacle=False)
    return replace(scene, bodies=bodies)


def _is_drawn(problem: Problem, name: str) -> bool:
    keys = problem.spec.entries[name].keys if name != TABLE else None
    return keys is not None and (keys.position is None or bool(keys.jitter))


def _has_play(problem: Problem, roles: Roles, name: str) -> bool:
    """Whether the seed decides where it is, and not only by a jitter on the open table."""
    keys, place = problem.spec.entries[name].keys, roles.start.get(name)
    if anchor := keys.part_of or keys.relative_to:
        return _has_play(problem, roles, anchor)
    return keys.position is None or bool(keys.jitter and place and place.args[1] in roles.opened)


def _only_rides(problem: Problem, roles: Roles, name: str) -> bool:
    """Whether the domain holds its container and never the thing itself, as with what is poured."""
    place, facts = roles.start.get(name), problem.binding.observable_facts
    if place is None or place.relation != "in":
        return False
    return Fact("holding", place.args[1:]) in facts and Fact("holding", (name,)) not in facts


def _travel(problem: Problem, roles: Roles, bodies: Mapping[str, Body]) -> dict[str, float]:
    """How far each joint has moved. What `:init` leaves out is false: not `closed` may mean open."""
    truths = {
        (fact.relation, *fact.args): (atom in problem.task.init) != fact.negated
        for atom, facts in problem.binding.observable.items()
        for fact in facts
        if atom in problem.task.init or not facts[1:]
    }
    travel = {}
    for name, body in bodies.items():
        is_open, is_closed = truths.get(("open", name)), truths.get(("closed", name))
        if body.shape.joint is None:
            continue
        if body.shape.joint.kind == "button":
            travel[name] = _PRESSED if truths.get(("pressed", name)) else 0.0
        elif is_open is None and is_closed is None:
            # No action will open it, so it is of use as a container only if it is open already.
            travel[name] = _OPEN if name in roles.containers else 0.0
        elif is_open is False and is_closed is False:
            travel[name] = _AJAR
        else:
            travel[name] = _OPEN if is_open or is_closed is False else 0.0
    return travel
