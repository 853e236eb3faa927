"""Goals that no motion can reach, found before any planner or simulator is started."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from hwm.errors import NoPlan
from hwm.robot.arm import Robot
from hwm.tasks.layout.generate import Layout
from hwm.tasks.layout.roles import Roles, beneath, cycle_in, find_roles, goal_facts
from hwm.tasks.problem import Problem
from hwm.world.relations import PLACES, Fact
from hwm.world.scene import TABLE, Body

_RADII = np.arange(0.36, 0.73, 0.04)  # Nearer than this, a tower is in the arm's own way.


def check_goal(problem: Problem, layout: Layout) -> None:
    """Raise `NoPlan`, of kind "impossible-goal" or "out-of-reach", if the goal is physically impossible."""
    scene, roles = layout.scene, find_roles(problem)
    wanted = list(dict.fromkeys(goal_facts(problem)))
    facts = [fact for fact in wanted if not fact.negated]
    places = [fact for fact in facts if fact.relation in PLACES]
    if ring := cycle_in(fact.args for fact in places):
        raise _impossible(f"stacks things in a cycle: {' on '.join(ring)}", *ring[:-1])
    for first, second in _clashes(wanted, places, scene.bodies):
        names = (name for name in (*first.args, *second.args) if name != TABLE)
        raise _impossible(f"needs both '{first}' and '{second}'", *dict.fromkeys(names))

    unmet = [fact for fact in facts if not problem.binding.holds(scene, layout.start, fact)]
    to_move = [fact.args[0] for fact in unmet if fact.relation in (*PLACES, "holding")]
    for name in to_move:
        if scene.bodies[name].fixed:
            raise _impossible(f"needs '{name}' moved, but it is fixed", name)
    _check_heights(roles, layout, to_move)


def _clashes(wanted: list[Fact], places: list[Fact], bodies: Mapping[str, Body]) -> list[tuple[Fact, Fact]]:
    """Pairs of facts that cannot hold together."""
    pairs = [(fact, fact._replace(negated=True)) for fact in wanted if not fact.negated]
    held = [fact for fact in wanted if fact.relation == "holding" and not fact.negated]
    pairs += [*zip(held, held[1:], strict=False), *((fact, Fact("hand-empty")) for fact in held)]
    pairs += [(fact, Fact("closed", fact.args)) for fact in wanted if fact == Fact("open", fact.args)]
    for fact in places:
        thing, below = fact.args
        for other in places:
            if other.args[0] == thing and other < fact and not _can_nest(bodies, fact, other):
                pairs.append((other, fact))
        # For a pad or the table, a domain's `clear` may only mean that there is still room.
        if not bodies[below].fixed:
            pairs.append((fact, Fact("clear", (below,))))
    present = set(wanted)
    return [pair for pair in pairs if pair[1] in present]


def _can_nest(bodies: Mapping[str, Body], first: Fact, second: Fact) -> bool:
    """In a bowl and in the bin that holds the bowl is one place."""
    a, b = bodies[first.args[1]], bodies[second.args[1]]
    if a is b:
        return True
    if a.shape.is_region or b.shape.is_region:
        return True
    if first.relation == second.relation == "on" and TABLE not in (a.name, b.name):  # It may span both.
        return not (a.paint or b.paint)
    return (first.relation == "in" and (not b.fixed or b.shape.flat)) or (
        second.relation == "in" and (not a.fixed or a.shape.flat)
    )


def _check_heights(roles: Roles, layout: Layout, to_move: list[str]) -> None:
    bodies = layout.scene.bodies
    for places, verb in ((roles.goal, "the goal's tower"), (roles.start, "the tower at the start")):
        chains = (beneath(places, name) for name in places)
        towers = [
            chain
            for chain in chains
            if sum(not bodies[name].fixed for name in chain) > 2 and any(name in to_move for name in chain)
        ]
        heights = [float(sum(bodies[name].shape.size[2] for name in tower)) for tower in towers]
        if towers and not _reaches_down_at(layout.scene.robot, height := max(heights)):
            tower = towers[heights.index(height)]
            raise NoPlan(
                f"{verb}, {len(tower)} objects from '{tower[-1]}' up to '{tower[0]}', "
                f"is {height:.2f} m tall, and the {layout.scene.robot.name} cannot reach its top from above",
                kind="out-of-reach",
                objects=tower,
            )


def _reaches_down_at(robot: Robot, height: float) -> bool:
    return any(robot.points_down_at((*robot.fitted((radius, 0)), height)) for radius in _RADII)


def _impossible(reason: str, *objects: str) -> NoPlan:
    return NoPlan(f"the goal is physically impossible: it {reason}", kind="impossible-goal", objects=objects)
