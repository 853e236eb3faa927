"""The physical relations that a binding can name, as tests on a `WorldState`."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from types import MappingProxyType
from typing import NamedTuple

import numpy as np

from hwm.geometry.shapes import Cavity
from hwm.world.scene import TABLE, Scene, WorldState, bounds, cavity_frame

OPEN, CLOSED, LATCHED = 0.8, 0.05, 0.2  # Shares of a joint's travel.
TOGGLED = 0.6  # A button toggles when it is pushed past this share.
INCIDENTAL = ("clear", "hand-empty")
"""Relations that no move aims at: they follow from where things go."""
_PAD_SLACK, _PAD_CENTRED = 0.005, 0.01
_TOUCH = 0.004  # Estimated bodies this close are taken to touch.


class Fact(NamedTuple):
    """A physical relation between named bodies."""

    relation: str
    args: tuple[str, ...] = ()
    negated: bool = False

    def __str__(self) -> str:
        return " ".join(("not",) * self.negated + (self.relation, *self.args))


@dataclass(frozen=True)
class Relation:
    arity: int
    holds: Callable[..., bool]
    """Called as `holds(scene, state, *names)`, only when every named body has a pose."""
    static: bool = False
    """It shapes a generated scene, and is not observed afterwards."""


def holds(relations: Mapping[str, Relation], scene: Scene, state: WorldState, fact: Fact) -> bool | None:
    """Whether a fact is true, or None where one of its bodies has no known pose."""
    if any(name not in state.poses for name in fact.args):
        return None
    return bool(relations[fact.relation].holds(scene, state, *fact.args)) != fact.negated


def touching(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if state.contacts is not None:
        return frozenset((x, y)) in state.contacts
    first, second = state.shape(scene, x), state.shape(scene, y)
    if second.joint is None:
        reach = (np.linalg.norm(first.size) + np.linalg.norm(second.size)) / 2
        if state.poses[x].distance(state.poses[y]) > reach + _TOUCH:
            return False
    points = (state.poses[y].inverse() @ state.poses[x]).apply(first.surface)
    if second.joint is None:
        points = points[(np.abs(points) <= second.size / 2 + _TOUCH).all(axis=1)]
    points = points[:: 1 + len(points) // 400]
    return bool(len(points)) and second.distance(points, state.travel.get(y, 0.0))[0].min() <= _TOUCH


def on(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.held == x or (y in scene.movable and inside(scene, state, y, x)):
        return False
    below, above = state.shape(scene, y), state.poses[x].position
    if below.flat:
        return _on_pad(scene, state, x, y)
    centre = state.poses[y].local(above)
    if above[2] <= state.poses[y].position[2]:
        return False
    up = int(np.argmax(np.abs(state.poses[y].rotation[2])))
    across = np.delete(centre, up) / np.delete(below.size / 2, up)
    if (np.linalg.norm(across) if below.round and up == 2 else np.abs(across).max()) > 1:
        return False
    # A mesh or a bowl has no one top face, so whatever lies over its middle will do.
    uneven = below.mesh is not None or (below.cavity is not None and below.joint is None)
    if not uneven and abs(centre[up]) < below.size[up] / 2:
        return False
    if y == TABLE:
        pads = (name for name in state.poses if state.shape(scene, name).flat)
        return bounds(scene, state, x)[0][2] <= _TOUCH and not any(
            _on_pad(scene, state, x, name) or inside(scene, state, x, name) for name in pads if name != x
        )
    return touching(scene, state, x, y)


def _on_pad(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    half = state.shape(scene, y).size / 2
    centre = state.poses[y].local(state.poses[x].position)
    if (np.abs(centre[:2]) > half[:2] + _PAD_SLACK).any():
        return False
    low, high = bounds(scene, state, x, state.poses[y])
    if abs(low[2] - half[2]) > _TOUCH:
        return False
    if (np.maximum(-low, high)[:2] <= half[:2] + _PAD_SLACK).all():
        return True
    return bool(np.linalg.norm(centre[:2]) <= _PAD_CENTRED) and not could_fit(scene, state, x, y)


def could_fit(scene: Scene, state: WorldState, x: str, pad: str) -> bool:
    """Whether a thing, the way up that it is, would lie wholly on a pad if it were turned to suit."""
    footprint = np.delete(state.shape(scene, x).size, np.argmax(np.abs(state.poses[x].rotation[2])))
    return bool((np.sort(footprint) <= np.sort(state.shape(scene, pad).size[:2])).all())


def inside(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.held == x:
        return False
    return any(_in_cavity(scene, state, x, y, cavity) for cavity in state.shape(scene, y).cavities)


def _in_cavity(scene: Scene, state: WorldState, x: str, y: str, cavity: Cavity) -> bool:
    frame = cavity_frame(scene, state, y, cavity)
    centre = frame.local(state.poses[x].position) / (cavity.size / 2)
    if (np.linalg.norm(centre[:2]) if cavity.round else np.abs(centre[:2]).max()) > 1 or centre[2] < -1:
        return False
    return bool(bounds(scene, state, x, frame)[0][2] < cavity.size[2] / 2 - 0.001)


def resting_on(scene: Scene, state: WorldState, y: str) -> list[str]:
    """Whatever rests on or in `y`, even in part."""
    shape, found = state.shape(scene, y), []
    low, high = bounds(scene, state, y)
    for x in scene.movable:
        if (
            x == y
            or x == state.held
            or x not in state.poses
            or (y in scene.movable and inside(scene, state, y, x))
        ):
            continue
        position, reach = state.poses[x].position, max(state.shape(scene, x).size)
        if shape.cavity is not None and inside(scene, state, x, y):
            found.append(x)
        elif position[2] > state.poses[y].position[2] and _within(position, low - reach, high + reach):
            points = state.poses[x].apply(state.shape(scene, x).surface)
            # Something that only stands beside `y` has no point low over it.
            local = state.poses[y].local(points[points[:, 2] <= high[2] + _TOUCH])
            inset = shape.size / 2 - 0.002
            inset[np.argmax(np.abs(state.poses[y].rotation[2]))] = np.inf
            over = (np.abs(local) < inset).all(axis=1)
            if shape.round and state.poses[y].tilt < 0.5:
                over &= np.hypot(local[:, 0], local[:, 1]) < inset[0]
            if over.any() and (shape.flat or touching(scene, state, x, y)):
                found.append(x)
    return found


def _within(point: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    return all(a <= value <= b for a, value, b in zip(low, point, high, strict=True))


def support(scene: Scene, state: WorldState, x: str) -> Fact | None:
    """Where `x` is: in the hand, in or on something, or None if it leans, lies askew or is unseen."""
    if state.held == x:
        return Fact("holding", (x,))
    if x not in state.poses:
        return None
    others = sorted(state.poses, key=lambda y: (y == TABLE, scene.bodies[y].fixed))
    for y in others:
        if inside(scene, state, x, y):
            return Fact("in", (x, y))
        if on(scene, state, x, y):
            return Fact("on", (x, y))
    return None


def _wider(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return bool(max(state.shape(scene, x).size[:2]) > max(state.shape(scene, y).size[:2]))


RELATIONS: Mapping[str, Relation] = MappingProxyType(
    {
        "on": Relation(2, on),
        "in": Relation(2, inside),
        "clear": Relation(1, lambda scene, state, x: not resting_on(scene, state, x)),
        "holding": Relation(1, lambda scene, state, x: state.held == x),
        "hand-empty": Relation(0, lambda scene, state: state.held is None),
        "open": Relation(1, lambda scene, state, x: state.travel.get(x, 0.0) > OPEN),
        "closed": Relation(1, lambda scene, state, x: state.travel.get(x, 0.0) <= CLOSED),
        "pressed": Relation(1, lambda scene, state, x: state.travel.get(x, 0.0) > LATCHED),
        "wider": Relation(2, _wider, static=True),
    }
)
