"""Deciding which thing has which name where looks do not settle it, by `:init` and the places in the scene file."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from hwm.agent.state import Perception
from hwm.errors import InputError
from hwm.perception.appearance import appearance_of
from hwm.perception.search import has_same_shape
from hwm.symbolic.logic import Formula, conjuncts, substitute
from hwm.world.binding import Binding
from hwm.world.protocols import Observation
from hwm.world.relations import Fact, is_closed
from hwm.world.scene import Belief, Body, Scene, bounds

_TESTS = 20_000
_WRITTEN = 0.015  # [m] beyond its jitter that a thing may be seen from where the file has it.


class Naming:
    """Wraps a perception that has no masks, to decide at the first look which lookalike body has which name.

    At every look, it keeps a name from being given to something in the open while its own thing is shut away.
    `places` has an x, a y and a jitter for each body that the scene file places.
    """

    def __init__(
        self,
        perception: Perception,
        binding: Binding,
        places: Mapping[str, Sequence[float]],
        by_name: bool = False,
    ) -> None:
        """`by_name` says that a vision model has named the things of whose looks nothing is told."""
        self._perception, self._binding, self._places, self._by_name = perception, binding, places, by_name
        self._has_named = False

    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        belief = self._perception.update(scene, observation, expected)
        if not self._has_named:
            self._has_named = True
            for group in _lookalikes(scene, self._by_name):
                belief = self._named(scene, belief, group)
        for name in self._shut_away(scene, belief, belief.points.keys() - expected.points.keys()):
            alike = (x for group in _lookalikes(scene, self._by_name) if name in group for x in group)
            rightful = (
                x
                for x in alike
                if x not in belief.points and not self._shut_away(scene, _swapped(belief, name, x), [x])
            )
            other = next(rightful, None)
            belief = _unseen(belief, name) if other is None else _swapped(belief, name, other)
        return belief

    def _shut_away(self, scene: Scene, belief: Belief, sighted: Collection[str]) -> list[str]:
        """Those of the `sighted` that seem to be outside what `:init` has them in, although that is shut."""
        facts = self._binding.facts(self._binding.task.init) if sighted else ()
        places = sorted(
            f.args for f in facts if f.relation == "in" and not f.negated and f.args[0] in sighted
        )
        return [
            name
            for name, place in places
            if name in scene.movable and name in belief.poses and scene.bodies[name].located
            if place in scene.jointed and place in belief.points and is_closed(scene, belief, place)
            if _is_outside(scene, belief, name, place)
        ]

    def _named(self, scene: Scene, belief: Belief, group: list[str]) -> Belief:
        """Return the belief with a group's names permuted to fit `:init` and the scene file.

        Raise an `InputError` if that would be a guess.
        """
        facts = [f for f in sorted(self._binding.facts(self._binding.task.init)) if set(f.args) & set(group)]
        facts = [fact for fact in facts if not self._binding.relations[fact.relation].static]
        budget = iter(range(_TESTS))

        def fits(state: Belief, names: Sequence[str], about: str) -> bool:
            tests = [f for f in facts if about in f.args and set(f.args) & set(group) <= set(names)]
            return (may_be_unseen and about not in state.poses) or self._is_as_written(
                scene, state, about, tests
            )

        def extended(state: Belief, done: int) -> Iterator[Belief]:
            if done == len(group):
                yield state
            for other, _ in zip(group[done:], budget, strict=False):
                if fits(swapped := _swapped(state, group[done], other), group[: done + 1], group[done]):
                    yield from extended(swapped, done + 1)

        for may_be_unseen in (False, True):  # noqa: B007  The arm may hide one.
            if (named := next(extended(belief, 0), None)) is not None:
                break
        pairs = (
            (a, b)
            for a, b in combinations(group, 2)
            if named is None or all(fits(_swapped(named, a, b), group, x) for x in (a, b))
        )
        if doubtful := dict.fromkeys(
            x for pair in pairs if not self._are_interchangeable(*pair) for x in pair
        ):
            raise InputError(
                f"{', '.join(doubtful)} look the same, and neither :init nor the scene says which is which, so they"
                " cannot be told apart.",
                hint="Give each a color, a texture or a position of its own in the scene, or use --perception masks.",
                objects=doubtful,
            )
        return named or belief

    def _is_as_written(self, scene: Scene, state: Belief, name: str, facts: Sequence[Fact]) -> bool:
        if name not in state.poses:  # Then it has to be in something.
            return any(fact.relation == "in" and fact.args[0] == name for fact in facts)
        if name in self._places:
            *place, jitter = self._places[name]
            if math.dist(state.poses[name].position[:2], place) > jitter + _WRITTEN:
                return False
        return all(self._binding.holds(scene, state, fact) is not False for fact in facts)

    def _are_interchangeable(self, a: str, b: str) -> bool:
        """Whether the task reads the same with their names swapped."""
        task, swap = self._binding.task, {a: b, b: a}
        parts: tuple[set[Formula], ...] = (
            set(task.init),
            {p for g in task.ground_goals for p in conjuncts(g)},
        )
        same = all({substitute(part, swap) for part in each} == each for each in parts)
        return same and task.objects.get(a) == task.objects.get(b)


def _lookalikes(scene: Scene, by_name: bool) -> list[list[str]]:
    groups: list[list[Body]] = []
    for body in (scene.bodies[name] for name in scene.movable):
        if by_name and not body.known and not len(body.looks):
            continue
        looks = appearance_of(body)
        alike = (
            x
            for x in groups
            if has_same_shape(x[0].shape, body.shape) and looks.resembles(appearance_of(x[0]))
        )
        if (group := next(alike, None)) is None:
            groups.append(group := [])
        group.append(body)
    return [[body.name for body in group] for group in groups if group[1:]]


def _is_outside(scene: Scene, belief: Belief, name: str, place: str) -> bool:
    """Part of a thing may show through a gap, or in a compartment that has no door."""
    low, high = bounds(scene, belief, place)
    middle = belief.poses[name].position
    return bool((middle < low).any() or (middle > high).any())


def _unseen(belief: Belief, name: str) -> Belief:
    return replace(
        belief.without([name]),
        points={x: points for x, points in belief.points.items() if x != name},
        shapes={x: shape for x, shape in belief.shapes.items() if x != name},
        held=None if belief.held == name else belief.held,
    )


def _swapped(belief: Belief, a: str, b: str) -> Belief:
    swap = {a: b, b: a}
    return replace(
        belief,
        poses={swap.get(name, name): pose for name, pose in belief.poses.items()},
        points={swap.get(name, name): points for name, points in belief.points.items()},
        shapes={swap.get(name, name): shape for name, shape in belief.shapes.items()},
        held=belief.held and swap.get(belief.held, belief.held),
    )
