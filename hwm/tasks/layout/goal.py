"""Goals that provably cannot hold, found before any planner or simulator is started.

Each proof rests on what hwm's own relations mean, so a relation that the user has replaced takes no part in one.
Whatever is merely unlikely is left to the search.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np

from hwm.errors import NoPlan
from hwm.tasks.layout.generate import Layout
from hwm.tasks.layout.roles import cycle_in, goal_facts
from hwm.tasks.layout.targets import impossible_poses
from hwm.tasks.layout.towers import check_towers
from hwm.tasks.problem import Problem
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.fixity import is_ruled_out_by_fixing
from hwm.world.relations import PLACES, RELATIONS, Fact
from hwm.world.scene import bounds

_SLACK = 0.01  # [m]: more than `on` and `in` allow for a gap, or for an overhang.
_LEVEL = 0.01  # [rad] of tilt, within which a place is level.


def check_goal(problem: Problem, layout: Layout, breadth: Breadth = USUAL_BREADTH) -> None:
    """Raise `NoPlan` of kind "impossible-goal" if the goal cannot hold, or "out-of-reach" for too tall a tower."""
    problem = problem.for_robot(layout.scene.robot)
    wanted = list(dict.fromkeys(goal_facts(problem)))
    relations = problem.binding.relations
    own = [f for f in wanted if not f.negated and relations[f.relation] is RELATIONS.get(f.relation)]
    if ring := cycle_in(fact.args for fact in own if fact.relation in PLACES):
        raise _impossible(f"stacks things in a cycle: {' on '.join(ring)}", *ring[:-1])

    denied = [(fact._replace(negated=False), fact) for fact in wanted if fact.negated]
    clashes = [pair for pair in denied if pair[0] in wanted]
    for first, second in (*clashes, *_exclusive_pairs(layout, own)):
        names = (name for name in (*first.args, *second.args) if name not in layout.scene.grounds)
        raise _impossible(f"needs both '{first}' and '{second}'", *dict.fromkeys(names))

    unmet = [fact for fact in own if not problem.binding.holds(layout.scene, layout.start, fact)]
    for fact in unmet:
        is_bolted = relations[fact.relation].exact and all(x in layout.scene.fixtures for x in fact.args)
        if is_bolted or is_ruled_out_by_fixing(layout.scene, relations, fact):
            raise _impossible(f"needs '{fact.args[0]}' moved, but it is fixed", fact.args[0])

    posed = [fact for fact in own if fact.relation == "at"]
    for reason, fact in impossible_poses(layout.scene, layout.start, posed):
        raise _impossible(reason, *fact.args)

    if not breadth.is_wide and relations["on"] is RELATIONS["on"]:
        to_move = {fact.args[0] for fact in unmet if fact.relation in (*PLACES, "holding")}
        check_towers(problem, layout, to_move, breadth)


def _exclusive_pairs(layout: Layout, facts: Sequence[Fact]) -> Iterator[tuple[Fact, Fact]]:
    """The pairs among these facts, none of them negated, that cannot hold together."""
    bodies, present = layout.scene.bodies, set(facts)
    held = [fact for fact in facts if fact.relation == "holding"]
    has_too_few = len({fact.args for fact in held}) > len(layout.scene.robot.every_arm)
    for first, second in combinations(held, 2):
        if first.args != second.args and (has_too_few or (first.hand and first.hand == second.hand)):
            yield first, second
    places: dict[str, list[Fact]] = {}
    for fact in facts:
        if fact.relation == "holding":
            empty = {Fact("hand-empty"), Fact("hand-empty", hand=fact.hand)}
            yield from ((fact, each) for each in sorted(empty & present))
        if fact.relation == "open" and Fact("closed", fact.args) in present:
            yield fact, Fact("closed", fact.args)
        if fact.relation in PLACES and not bodies[fact.args[0]].fixed:
            thing, below = fact.args
            places.setdefault(thing, []).append(fact)
            # For a pad or the table, a domain's `clear` may only mean that there is still room.
            if not bodies[below].fixed and Fact("clear", (below,)) in present:
                yield fact, Fact("clear", (below,))
    for of_one_thing in places.values():
        for first, second in combinations(sorted(of_one_thing), 2):
            if _is_on_and_off_the_table(layout, first, second) or _are_too_far_apart(layout, first, second):
                yield first, second


def _is_on_and_off_the_table(layout: Layout, first: Fact, second: Fact) -> bool:
    """On the table means on the bare table, and so on no other solid. It may still be in a fence, or under a cup."""
    supports = [fact.args[1] for fact in (first, second) if fact.relation == "on"]
    solid = [name for name in supports if not layout.scene.bodies[name].shape.is_region]
    return len(solid) == 2 and layout.scene.grounds[0] in solid


def _are_too_far_apart(layout: Layout, first: Fact, second: Fact) -> bool:
    """Whether two places of one thing can never move, and the thing is too small to be at both."""
    places = [layout.scene.bodies[fact.args[1]] for fact in (first, second)]
    if any(not place.fixed or place.shape.joint is not None for place in places):
        return False
    (low, high), (other_low, other_high) = (bounds(layout.scene, layout.start, each.name) for each in places)
    gaps = np.maximum(0.0, np.maximum(low - other_high, other_low - high))
    return math.hypot(*gaps[:2]) > _leeway(layout, first) + _leeway(layout, second)


def _leeway(layout: Layout, fact: Fact) -> float:
    """Seen from above, the most that a thing's middle can lie outside the place that it is on or in, in [m]."""
    thing, place = (layout.scene.bodies[name] for name in fact.args)
    is_level = layout.start.poses[place.name].tilt < _LEVEL
    if is_level and (fact.relation == "in" or place.paint):  # Both need the middle itself to be there.
        return _SLACK
    return _SLACK + float(np.linalg.norm(thing.shape.size)) / 2


def _impossible(reason: str, *objects: str) -> NoPlan:
    return NoPlan(f"the goal is physically impossible: it {reason}", kind="impossible-goal", objects=objects)
