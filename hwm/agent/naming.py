"""Telling apart bodies that look the same, at the first look, by `:init` and the places in the scene file."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import combinations

from hwm.agent.state import Perception
from hwm.symbolic.logic import Formula, conjuncts, substitute
from hwm.world.binding import Binding
from hwm.world.protocols import Observation
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene

_TESTS = 20_000
_WRITTEN = 0.015  # [m] beyond its jitter that a thing may be seen from where the file has it.


class Naming:
    """Wraps a perception that has no masks, to decide at the first look which lookalike body has which name.

    `places` has an x, a y and a jitter for each body that the scene file places.
    """

    def __init__(
        self,
        perception: Perception,
        binding: Binding,
        places: Mapping[str, Sequence[float]],
        warn: Callable[[str], None],
    ) -> None:
        self._perception, self._binding, self._places, self._warn = perception, binding, places, warn
        self._has_named = False

    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        belief = self._perception.update(scene, observation, expected)
        if not self._has_named:
            self._has_named = True
            for group in _lookalikes(scene):
                belief = self._named(scene, belief, group)
        return belief

    def _named(self, scene: Scene, belief: Belief, group: list[str]) -> Belief:
        """Return the belief with a group's names permuted to fit `:init` and the scene file.

        Warn if that is a guess.
        """
        facts = [f for f in sorted(self._binding.facts(self._binding.task.init)) if set(f.args) & set(group)]
        facts = [fact for fact in facts if not self._binding.relations[fact.relation].static]
        budget = iter(range(_TESTS))

        def fits(state: Belief, names: Sequence[str], about: str) -> bool:
            tests = (f for f in facts if about in f.args and set(f.args) & set(group) <= set(names))
            return self._is_as_written(scene, state, about, list(tests))

        def extended(state: Belief, done: int) -> Iterator[Belief]:
            if done == len(group):
                yield state
            for other, _ in zip(group[done:], budget, strict=False):
                if fits(swapped := _swapped(state, group[done], other), group[: done + 1], group[done]):
                    yield from extended(swapped, done + 1)

        belief = next(extended(belief, 0), belief)
        pairs = (p for p in combinations(group, 2) if all(fits(_swapped(belief, *p), group, x) for x in p))
        if doubtful := dict.fromkeys(
            x for pair in pairs if not self._are_interchangeable(*pair) for x in pair
        ):
            self._warn(
                f"{', '.join(doubtful)} look the same, and neither :init nor the scene tells them apart, so hwm"
                " has guessed which is which. Give each a color or a position, or use --perception masks."
            )
        return belief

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


def _lookalikes(scene: Scene) -> list[list[str]]:
    groups: dict[tuple[object, ...], list[str]] = {}
    for body in (scene.bodies[name] for name in scene.movable if scene.bodies[name].known):
        looks = (body.shape.kind, *body.shape.size.round(3), *body.colors)
        groups.setdefault(looks, []).append(body.name)
    return [names for names in groups.values() if names[1:]]


def _swapped(belief: Belief, a: str, b: str) -> Belief:
    swap = {a: b, b: a}
    return replace(
        belief,
        poses={swap.get(name, name): pose for name, pose in belief.poses.items()},
        points={swap.get(name, name): points for name, points in belief.points.items()},
        held=belief.held and swap.get(belief.held, belief.held),
    )
