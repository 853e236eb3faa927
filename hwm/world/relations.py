"""The physical relations that a binding can name, as tests on a `WorldState`."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from functools import partial
from types import MappingProxyType
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from hwm.geometry.pose import Pose
from hwm.world import proposals, spatial
from hwm.world.scene import TABLE, Scene, WorldState, handle_frame
from hwm.world.supports import above, inside, on, resting_on

LATCH = 0.4  # The share of its travel at which a button rests while it is latched.
LATCHED = 0.2  # Past this share, it is taken to be.
_FINEST = 0.015  # The least share of a travel that a look can tell from none.
_ABOUT = 0.008  # [m] from a handle, within which the tool is at it.
TOGGLED = 0.6  # A button toggles when it is pushed past this share.
INCIDENTAL = ("clear", "hand-empty")
"""Relations that no move aims at: they follow from where things go."""
PLACES = ("on", "in")
LOCATING = (*PLACES, "above", "around", "hangs")
"""Relations that say what carries a thing."""
NOT_OF_A_POSE = (*INCIDENTAL, "holding", "open", "closed", "pressed")
"""Any other relation, a user's too, is brought about by putting a thing somewhere."""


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
    propose: Callable[..., Iterable[Pose]] | None = field(default=None, kw_only=True)
    """Called as `propose(scene, state, rng, *names)`: poses of the first body to let down and test."""
    accidental: bool = field(default=False, kw_only=True)
    """It often holds by chance, so `:init` need not list it, and seeing it unexpectedly causes no replan."""

    def __reduce_ex__(self, protocol: SupportsIndex) -> str | tuple[Any, ...]:
        """hwm's own are pickled by their names, so that a task can go to another process."""
        name = next((name for name, relation in RELATIONS.items() if relation is self), None)
        return super().__reduce_ex__(protocol) if name is None else (_named, (name,))


def _named(name: str) -> Relation:
    return RELATIONS[name]


def holds(relations: Mapping[str, Relation], scene: Scene, state: WorldState, fact: Fact) -> bool | None:
    """Whether a fact is true, or None where one of its bodies has no known pose."""
    if any(name not in state.poses for name in fact.args):
        return None
    return bool(relations[fact.relation].holds(scene, state, *fact.args)) != fact.negated


def support(scene: Scene, state: WorldState, x: str) -> Fact | None:
    """Where `x` is: in the hand, in or on something, or None if it leans, lies askew or is unseen."""
    if state.held == x:
        return Fact("holding", (x,))
    if x not in state.poses:
        return None
    solid = (y for y in state.poses if not state.shape(scene, y).is_region)
    others = sorted(solid, key=lambda y: (y == TABLE, scene.bodies[y].fixed))
    for y in others:
        if inside(scene, state, x, y):
            return Fact("in", (x, y))
        if on(scene, state, x, y):
            return Fact("on", (x, y))
    return None


def on_handle(scene: Scene, state: WorldState, x: str) -> bool:
    """Whether the fingers are shut on the handle of a drawer or a door."""
    shape = state.shape(scene, x)
    if shape.joint is None or not shape.has_handle or state.held is not None:
        return False
    size, frame = np.array(shape.joint.handle_size), handle_frame(scene, x, state.travel.get(x, 0.0))
    hand = frame.inverse() @ scene.robot.tool(state.joints)
    width = np.abs(hand.rotation[:, 1]) @ size
    around = (np.abs(hand.position) < size / 2 + _ABOUT).all()
    return bool(around and size.min() / 2 < state.opening < width + 0.002)


def is_free(scene: Scene, state: WorldState) -> bool:
    return state.held is None and not any(on_handle(scene, state, name) for name in scene.jointed)


def is_open(scene: Scene, state: WorldState, x: str) -> bool:
    joint = state.shape(scene, x).joint
    return joint is not None and state.travel.get(x, 0.0) > joint.open_at


def is_closed(scene: Scene, state: WorldState, x: str) -> bool:
    joint = state.shape(scene, x).joint
    return joint is None or state.travel.get(x, 0.0) <= max(joint.closed_at, _FINEST)


def _wider(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return bool(max(state.shape(scene, x).size[:2]) > max(state.shape(scene, y).size[:2]))


RELATIONS: Mapping[str, Relation] = MappingProxyType(
    {
        "on": Relation(2, on, propose=proposals.on_top),
        "in": Relation(2, inside, propose=proposals.within),
        "above": Relation(2, above, propose=proposals.over),
        "around": Relation(2, spatial.around, propose=proposals.threaded),
        "hangs": Relation(2, spatial.hangs, propose=proposals.hooked),
        "near": Relation(2, spatial.near, propose=proposals.beside, accidental=True),
        **{
            name: Relation(
                2, partial(spatial.towards, way), propose=partial(proposals.towards, way), accidental=True
            )
            for name, way in spatial.DIRECTIONS.items()
        },
        **{
            name: Relation(1, partial(spatial.tilted, tilt), accidental=True)
            for name, tilt in spatial.TILTS.items()
        },
        "clear": Relation(1, lambda scene, state, x: not resting_on(scene, state, x)),
        "holding": Relation(1, lambda scene, state, x: state.held == x or on_handle(scene, state, x)),
        "hand-empty": Relation(0, is_free),
        "open": Relation(1, is_open),
        "closed": Relation(1, is_closed),
        "pressed": Relation(1, lambda scene, state, x: state.travel.get(x, 0.0) > LATCHED),
        "wider": Relation(2, _wider, static=True),
    }
)
