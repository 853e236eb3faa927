"""What follows for a scene from the poses that things are to be `at`: what they may touch, and what cannot be."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import combinations, islice

import numpy as np

from hwm.geometry.symmetry import symmetry_of
from hwm.tasks.layout.roles import Roles
from hwm.world.alignment import at_proposals
from hwm.world.bearing import TOUCH
from hwm.world.margins import gap_to
from hwm.world.relations import Fact
from hwm.world.scene import Scene, WorldState

_POSES_TRIED = 4  # Of a thing's proposals. They fill the same space, but for one at each height.
_GIVE = 0.002  # [m]: more than one solid sinks into another in the simulator.


def with_holders_in_use(roles: Roles, scene: Scene, start: WorldState) -> Scene:
    """A fixture that a thing touches at its pose, as a peg does its socket, is there for that, and is no obstacle."""
    bodies, rng = dict(scene.bodies), np.random.default_rng(0)
    fixtures = [name for name in scene.fixtures if bodies[name].obstacle and not bodies[name].shape.is_region]
    for target, things in roles.targets.items() if fixtures else ():
        reach = bodies[target].tolerance + TOUCH
        for thing in (thing for thing in things if thing in scene.movable):
            for pose in islice(at_proposals(scene, start, rng, thing, target), _POSES_TRIED):
                points = pose.apply(bodies[thing].shape.surface)
                for name in fixtures:
                    if bodies[name].obstacle and gap_to(scene, start, points, name) < reach:
                        bodies[name] = replace(bodies[name], obstacle=False)
    return replace(scene, bodies=bodies)


def impossible_poses(scene: Scene, start: WorldState, facts: Sequence[Fact]) -> Iterator[tuple[str, Fact]]:
    """For facts of `at` that are all to hold, each proof that they cannot, with the fact that it is about.

    The proofs go by the largest ball about a thing's centre that it contains, which no turn of it changes.
    """
    loose = [fact for fact in facts if fact.args[0] in scene.movable]
    for fact in loose:
        thing, target = fact.args
        if not scene.bodies[target].any_height:
            yield from ((reason, fact) for reason in _buried(scene, start, thing, target))
    placed = [fact for fact in loose if fact.args[1] in scene.fixtures]
    for first, second in combinations(placed, 2):
        targets = [scene.bodies[fact.args[1]] for fact in (first, second)]
        axes = 2 if any(target.any_height for target in targets) else 3
        apart = math.dist(*(start.poses[target.name].position[:axes] for target in targets))
        leeway = sum(_leeway(scene, *fact.args) for fact in (first, second))
        if first.args[0] == second.args[0]:
            is_ruled_out = apart > leeway
        else:
            cores = sum(_core(scene, fact.args[0]) for fact in (first, second))
            is_ruled_out = axes == 3 and apart + leeway + _GIVE < cores
        if is_ruled_out:
            yield f"needs both '{first}' and '{second}'", first


def _buried(scene: Scene, start: WorldState, thing: str, target: str) -> Iterator[str]:
    """Why a thing has no room at its target: a solid that can never leave that place takes it."""
    core, leeway = _core(scene, thing), _leeway(scene, thing, target)
    solids = scene.fixtures if target in scene.fixtures else [target]
    for name in solids if core > 0 else ():
        body = scene.bodies[name]
        if body.shape.is_region or body.shape.joint is not None or body.paint:
            continue
        depth = core - gap_to(scene, start, start.poses[target].position[None], name)
        if depth > leeway + _GIVE:
            solid = f"the {name}" if name in scene.grounds else f"'{name}'"
            yield (
                f"needs the centre of '{thing}' at that of '{target}', where it would be"
                f" {1000 * depth:.0f} mm or more deep in {solid}"
            )


def _core(scene: Scene, name: str) -> float:
    """The radius of a ball about its centre that is all solid. It is negative for a ring."""
    return -float(scene.bodies[name].shape.distance(np.zeros((1, 3)))[0][0])


def _leeway(scene: Scene, thing: str, target: str) -> float:
    """The farthest that a thing's centre can be from its target's. A symmetry about another point shifts it."""
    off_centre = float(np.linalg.norm(symmetry_of(scene.bodies[thing].shape).centre))
    return scene.bodies[target].tolerance + 2 * off_centre
