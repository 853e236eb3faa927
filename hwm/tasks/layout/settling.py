"""Bringing a drawn start to rest, with each thing where `:init` says, by the search that planning uses."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import islice

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.stability import stable_ups, turned_up
from hwm.sampling.rests import GoalSearch
from hwm.tasks.layout.roles import goal_facts
from hwm.tasks.layout.soundness import AIR, floating
from hwm.tasks.problem import Problem
from hwm.world.proposals import standing
from hwm.world.protocols import Scratch
from hwm.world.relations import LOCATING, NOT_OF_A_POSE, PLACES, Fact
from hwm.world.scene import TABLE, Scene, WorldState, bounds

_FALLS = 0.01  # [m]
_CHOICES = 4  # A seed picks among the first few poses that are found.


class Settler:
    def __init__(self, problem: Problem, scratch: Scratch) -> None:
        self._problem, self._scratch, binding = problem, scratch, problem.binding
        stated = (fact for atom in sorted(problem.task.init) for fact in binding.observable.get(atom, ()))
        self._stated = [f for f in stated if f.args and not f.negated and f.relation not in NOT_OF_A_POSE]
        self.unwanted = [
            fact._replace(negated=True)
            for fact in goal_facts(problem)
            if binding.relations[fact.relation].accidental and not fact.negated and fact not in self._stated
        ]
        """What a drawn start should meet, so that the goal does not hold by accident."""
        self._hopeless: set[str] = set()

    def settled(self, scene: Scene, start: WorldState, rng: np.random.Generator) -> WorldState:
        """Raises an `InputError` for a thing that the scene file leaves in the air."""
        tilts = [fact for fact in self.unwanted if not fact.args[1:] and self._is_free_to_turn(fact.args[0])]
        facts = {
            name: [fact for fact in (*self._stated, *tilts) if fact.args[0] == name] for name in scene.movable
        }
        order = _supports_first(scene, start, facts)
        for index, name in enumerate(order):
            if name != start.held:
                # What is still to be put on or in something is not there yet.
                waiting = [x for x in order[index + 1 :] if not self._is_down(scene, start, x, facts[x])]
                there = replace(start, poses={x: pose for x, pose in start.poses.items() if x not in waiting})
                pose = self._rest(scene, there, name, facts[name], rng)
                start = replace(start, poses={**start.poses, name: pose})
        return start

    def _is_free_to_turn(self, name: str) -> bool:
        """Whether the files leave all of its pose to the seed. Otherwise the goal has no say in how it starts."""
        keys = self._problem.spec.entries[name].keys
        return all(key is None for key in (keys.position, keys.roll, keys.pitch, keys.yaw))

    def _is_down(self, scene: Scene, state: WorldState, name: str, facts: Sequence[Fact]) -> bool:
        carried = any(fact.relation in LOCATING and fact.args[1] != TABLE for fact in facts)
        return not carried and bounds(scene, state, name)[0][2] < AIR

    def _rest(
        self, scene: Scene, state: WorldState, name: str, facts: list[Fact], rng: np.random.Generator
    ) -> Pose:
        keys, drawn, scratch = self._problem.spec.entries[name].keys, state.poses[name], self._scratch
        top = max(bounds(scene, state, other)[1][2] for other in state.poses if other != name)
        threaded = any(fact.relation not in PLACES and fact.relation in LOCATING for fact in facts)
        lowered = scratch.lowered(state, name)
        if lowered is None and threaded:
            lowered = scratch.lowered(_at(state, name, drawn.shifted((0, 0, top))), name)
        rest = None if lowered is None else scratch.settled(_at(state, name, lowered), name)
        if keys.position is not None and len(keys.position) == 3 and not threaded:
            if lowered is not None and (
                rest is None
                or drawn.position[2] - rest.pose.position[2] > _FALLS
                or drawn.distance(lowered) > AIR
            ):
                raise floating(self._problem, scene, state, name)
            return drawn
        if rest is None and not self._is_over_the_table(scene, drawn):
            raise floating(self._problem, scene, state, name)
        pose = drawn if rest is None or _is_as_drawn(rest.pose, drawn) else rest.pose
        holds = all(self._holds(scene, _at(state, name, pose), fact) for fact in facts)
        if (holds and rest) or not facts or name in self._hopeless:
            return pose
        known = tuple(fact for fact in facts if all(x in state.poses for x in fact.args))
        search = GoalSearch(
            scene, self._problem.binding.relations, scratch, state, name, known, rng, [drawn.position]
        )
        askew = [f for f in facts if not f.args[1:] and not self._holds(scene, _at(state, name, pose), f)]
        if askew and (keys.roll is not None or keys.pitch is not None):
            return pose  # The files contradict `:init`, which the check of the start will say.
        if keys.position is not None:
            # A given position is kept. Only `:init` can then ask for another side to be up.
            return next(_turned_in_place(search, pose), pose) if askew else pose
        if not (found := list(islice(search.poses(), _CHOICES))):
            self._hopeless.add(name)
            return pose
        return found[rng.integers(len(found))]

    def _holds(self, scene: Scene, state: WorldState, fact: Fact) -> bool:
        return self._problem.binding.holds(scene, state, fact) is not False

    def _is_over_the_table(self, scene: Scene, pose: Pose) -> bool:
        offset = np.abs(scene.fixtures[TABLE].local(pose.position))
        return bool((offset < scene.bodies[TABLE].shape.size / 2)[:2].all())


def _turned_in_place(search: GoalSearch, pose: Pose) -> Iterator[Pose]:
    """The poses that meet the search's facts, with the thing tipped onto another side just where it stands."""
    scene, state, name = search.scene, _at(search.state, search.name, pose), search.name
    floor = bounds(scene, state, name)[0][2]
    for up in stable_ups(state.shape(scene, name)):
        proposal = standing(scene, _at(state, name, turned_up(pose, up)), name, pose.position, floor)
        if (found := search.tested(proposal)) is not None:
            yield found


def _is_as_drawn(rest: Pose, drawn: Pose) -> bool:
    """A hull's skin alone makes a difference this small."""
    return rest.distance(drawn) < 0.0005 and rest.angle(drawn) < 0.005


def _at(state: WorldState, name: str, pose: Pose) -> WorldState:
    return replace(state, poses={**state.poses, name: pose})


def _supports_first(scene: Scene, start: WorldState, facts: dict[str, list[Fact]]) -> list[str]:
    """From the bottom up and the largest first, but each thing after those that its facts name."""
    boxes = {name: bounds(scene, start, name) for name in facts}
    upwards = sorted(facts, key=lambda x: (round(boxes[x][0][2], 3), -max(start.shape(scene, x).size)))
    for relations in (None, LOCATING):  # Two things may well be near each other.
        about = {x: [f for f in facts[x] if relations is None or f.relation in relations] for x in upwards}
        graph = TopologicalSorter(
            {x: [y for f in about[x] for y in f.args[1:] if y in facts and y != x] for x in upwards}
        )
        try:
            graph.prepare()
        except CycleError:
            continue
        order, ready = list[str](), list[str]()
        while graph.is_active():
            ready = sorted([*ready, *graph.get_ready()], key=upwards.index)
            order.append(ready.pop(0))
            graph.done(order[-1])
        return order
    return upwards
