"""Objectives that are met in a roundabout way: along a route, or by moving something else."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from hwm.geometry.pose import Array
from hwm.imagination.objectives import Objective
from hwm.imagination.routes import Route
from hwm.imagination.strokes import unit
from hwm.world.scene import Belief, Scene
from hwm.world.supports import resting_on

_FEW_THINGS = 2  # With more, they are pushed as a heap, and no one of them has a way of its own.
_ROUNDABOUT = 0.1  # The share by which a route is longer than the line. The cells alone add 8%.
_ASTRAY = 0.3  # [m] that it costs to leave a thing where no way leads on from.


class _Wrapped(Objective):
    """Another objective, with other hints of how to meet it."""

    def __init__(self, inner: Objective) -> None:
        self._inner, self.things = inner, inner.things

    def distance(self, state: Belief) -> float:
        return self._inner.distance(state)

    def cost(self, state: Belief) -> float:
        return self._inner.cost(state)


class Routed(_Wrapped):
    """Where the straight way of a thing is blocked, the way round counts and is leant along."""

    def __init__(self, scene: Scene, start: Belief, inner: Objective, rng: np.random.Generator) -> None:
        super().__init__(inner)
        self._routes: dict[str, Route] = {}
        self._is_too_high = False
        loose = [x for x in inner.things if x in scene.movable and x in start.poses and x != start.held]
        for name in loose if len(loose) <= _FEW_THINGS else ():
            lean, position = inner.lean(start, name, rng), start.poses[name].position
            if lean is not None and (length := float(np.linalg.norm(lean[:2]))):
                yielding = [*inner.things, *resting_on(scene, start, name), *filter(None, [start.held])]
                route = Route(scene, start, name, position + lean, yielding)
                if _ROUNDABOUT * length < (detour := route.detour(position)) < math.inf:
                    self._routes[name] = route
                # Turned over an edge, a thing gets up a step of about half its size.
                step = start.shape(scene, name).size.max() / 2
                self._is_too_high |= detour == math.inf and bool(lean[2] > step)

    @property
    def is_conceivable(self) -> bool:
        return not self._is_too_high

    def cost(self, state: Belief) -> float:
        detours = (route.detour(state.poses[name].position) for name, route in self._routes.items())
        extra = sum(each if each < math.inf else _ASTRAY + self._inner.cost(state) for each in detours)
        return self._inner.cost(state) + extra * (self.distance(state) > 0)

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        lean = self._inner.lean(state, name, rng)
        return self._routes[name].ahead(state.poses[name].position) if name in self._routes else lean


class Through(_Wrapped):
    """The hand acts only on `helper`, which carries the first of the things or is to be driven against it."""

    def __init__(self, scene: Scene, inner: Objective, helper: str, between: Sequence[str] = ()) -> None:
        """The things `between` the two may be moved as well."""
        super().__init__(inner)
        self._scene, self._helper, self.things = (
            scene,
            helper,
            tuple(dict.fromkeys([*inner.things, helper, *between])),
        )

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        subject = self.things[0]
        if name != self._helper or (lean := self._inner.lean(state, subject, rng)) is None:
            return None
        if name in self._scene.jointed:
            return np.zeros(3)
        if subject in resting_on(self._scene, state, name):
            return lean
        towards = state.poses[subject].position - state.poses[name].position
        further = 0.0 if subject in self._scene.jointed else max(0.0, float(lean @ unit(towards)))
        return unit(towards) * (further + rng.random() * np.linalg.norm(towards))
