"""The objective "can be seen", for the places at which a hidden thing may be."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import MARGIN
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.imagination.objectives import UNMET, Objective
from hwm.sampling.directions import EIGHTH_TURN, UP, turns
from hwm.world.scene import Belief, Scene, bounds, cavity_frame
from hwm.world.visibility import out_of_sight

_POINTS = 24  # That stand for all the places.
_ENOUGH = 0.85  # The share of them that is to come into view.
_STRIDE = 0.02  # [m] between the shifts that are tried along each way.
_FARTHEST = 0.4  # [m] of such a way.


class Revealed(Objective):
    """That the cameras see what a body hides: its hollow if that is open upwards, or else the ground about it."""

    def __init__(self, scene: Scene, start: Belief, name: str) -> None:
        self._scene, self._start, self._name, self.things = scene, start, name, (name,)
        shape, (low, high) = start.shape(scene, name), bounds(scene, start, name)
        shares = np.random.default_rng(0).uniform(-1, 1, (8 * _POINTS, 3))
        rooms = [(cavity_frame(scene, start, name, room), room) for room in shape.cavities]
        rooms = [(frame, room) for frame, room in rooms if frame.rotation[2, 2] > 0]
        self._rides = bool(rooms)
        if rooms:
            points = np.concatenate([frame.apply(shares * room.size / 3) for frame, room in rooms])
        else:
            points = (low + high) / 2 + shares * (high - low) * (1, 1, 0)
            points[:, 2] = low[2] + 4 * MARGIN
        hidden = points[self._is_hidden(start, points)]
        self._points = hidden[spread_out(hidden, _POINTS)] if len(hidden) else hidden
        ways = (np.array([math.cos(k), math.sin(k), 0]) for k in start.poses[name].yaw + turns(EIGHTH_TURN))
        self._shifts = [shift for way in ways if (shift := next(self._clear_along(way), None)) is not None]

    def distance(self, state: Belief) -> float:
        if (unseen := self._unseen(state)) <= 1 - _ENOUGH:
            return 0.0
        ways = (float(np.linalg.norm(shift)) for shift in self._left(state))
        return UNMET + min(ways, default=_FARTHEST * unseen)

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        return rng.choice(self._left(state)) if self._shifts else np.zeros(3)

    def _left(self, state: Belief) -> list[Array]:
        gone = state.poses[self._name].position - self._start.poses[self._name].position
        return [shift - gone for shift in self._shifts]

    def _unseen(self, state: Belief) -> float:
        moved = state.poses[self._name] @ self._start.poses[self._name].inverse()
        points = moved.apply(self._points) if self._rides else self._points
        return float(self._is_hidden(state, points).mean()) if len(points) else 0.0

    def _is_hidden(self, state: Belief, points: Array) -> Array:
        names = [x for x in state.poses if x != state.held and not state.shape(self._scene, x).is_region]
        return out_of_sight(self._scene, state, points, names)

    def _clear_along(self, way: Array) -> Iterator[Array]:
        scene, start, pose = self._scene, self._start, self._start.poses[self._name]
        others, body = Solids(scene, start, [self._name]), pose.apply(start.shape(scene, self._name).surface)
        for length in np.arange(_STRIDE, _FARTHEST, _STRIDE):
            if others.gap(body + length * way + MARGIN * UP, -MARGIN) < -MARGIN:
                return
            if not self._unseen(
                replace(start, poses={**start.poses, self._name: pose.shifted(length * way)})
            ):
                yield length * way
