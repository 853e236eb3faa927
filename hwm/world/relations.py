"""The physical relations that a binding can name: for each, a test on a `WorldState` and a distance from holding.

To add one, write its test, its margin and any proposals here, and give it a line in `RELATIONS`. The groups of names
below that table follow from it. Long ones have a module of their own, as `alignment.py` shows.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import KW_ONLY, dataclass, replace
from functools import partial
from itertools import islice
from types import MappingProxyType
from typing import Any, Literal, NamedTuple, SupportsIndex, TypeAlias

import numpy as np

from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.world import alignment, proposals, reaching, spatial, supports, visibility
from hwm.world.margins import FAR, LETTING_GO, gap_to, joint_length
from hwm.world.probing import probed_distance
from hwm.world.scene import Scene, WorldState, handle_frame
from hwm.world.supports import inside, on

LATCH = 0.4  # The share of its travel at which a button rests while it is latched.
LATCHED = 0.2  # Past this share, it is taken to be.
_FINEST = 0.015  # The least share of a travel that a look can tell from none.
_ABOUT = 0.008  # [m] from a handle, within which the tool is at it.
TOGGLED = 0.6  # A button toggles when it is pushed past this share.
LEAST_DISTANCE = 1e-4  # [m]: what does not hold is at least this far, even where only its test can tell why.
_PROPOSALS_PROBED = (
    3  # Of a relation with no distance. The likeliest come first, and each costs a dozen tests.
)

Role: TypeAlias = Literal["pose", "location", "place", "state", "incidental"]
"""What a relation is to the moves that bring it about.

- `pose`: it comes about by putting its first body somewhere.
- `location`: the same, and it says where that body is, so the body needs no other place.
- `place`: a location on or in the second body.
- `state`: it is about the hand, the base or a joint, and has a skill of its own.
- `incidental`: no move aims at it. It follows from where things go.
"""


class Fact(NamedTuple):
    """A physical relation between named bodies."""

    relation: str
    args: tuple[str, ...] = ()
    negated: bool = False
    hand: str = ""
    """For `holding` and `hand-empty`: which of several hands. Without, any holds, and all are empty."""

    def __str__(self) -> str:
        return " ".join(
            ("not",) * self.negated + (self.relation, *self.args) + (self.hand,) * bool(self.hand)
        )


@dataclass(frozen=True)
class Relation:
    """What a word of a binding means. Its functions are called only when every named body has a pose."""

    arity: int
    holds: Callable[..., bool]
    """Called as `holds(scene, state, *names)`."""
    _: KW_ONLY
    static: bool = False
    """It shapes a generated scene, and is not observed afterwards."""
    distance: Callable[..., float] | None = None
    """Called as `holds` is: how far the state is from one in which it holds, in [m], and 0 if it does."""
    depth: Callable[..., float] | None = None
    """The same for its negation: how far the state is from one in which it no longer holds."""
    propose: Callable[..., Iterable[Pose]] | None = None
    """Called as `propose(scene, state, rng, *names)`: poses of the first body to let down and test."""
    exact: bool = False
    """It fixes the first body's place and turn: only its proposals are tried, and on whatever lies under them."""
    accidental: bool = False
    """It often holds by chance, so `:init` need not list it, and seeing it unexpectedly causes no replan."""
    role: Role = "pose"
    """For hwm's own. A user's has the role of the one whose name it takes, and otherwise `pose`."""

    @staticmethod
    def with_margin(
        arity: int, holds: Callable[..., bool], margin: Callable[..., float], **more: Any
    ) -> Relation:
        """A relation whose `distance` and `depth` come from one signed length, which is negative where it holds."""
        distance, depth = (partial(_from_margin, holds, margin, wanted) for wanted in (True, False))
        return Relation(arity, holds, distance=distance, depth=depth, **more)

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
    state = _of_its_hand(scene, state, fact)
    return bool(relations[fact.relation].holds(scene, state, *fact.args)) != fact.negated


def _of_its_hand(scene: Scene, state: WorldState, fact: Fact) -> WorldState:
    """A fact about one hand is tested as if the robot had no other."""
    return replace(state.with_hand(scene, fact.hand), idle_hands={}) if fact.hand else state


def distance(relations: Mapping[str, Relation], scene: Scene, state: WorldState, fact: Fact) -> float:
    """How far a state is from one in which a fact is true, in [m]: 0 if it is, and otherwise more.

    It is infinite where a body has no known pose. `hwm.world.margins` says what angles and joints count.
    A relation that gives no distance is probed: its first loose body is moved until the fact is true.
    """
    truth = holds(relations, scene, state, fact)
    if truth is None:
        return math.inf
    if truth:
        return 0.0
    relation, state = relations[fact.relation], _of_its_hand(scene, state, fact)
    measure = relation.depth if fact.negated else relation.distance
    length = _probed(relations, scene, state, fact) if measure is None else measure(scene, state, *fact.args)
    if not isinstance(length, int | float | np.number) or math.isnan(length):
        hint = "Return a length in metres: 0 where it holds, and more elsewhere."
        raise InputError(f"the distance of '{fact}' is {length!r}", hint=hint)
    return max(float(length), LEAST_DISTANCE)


def _from_margin(
    test: Callable[..., bool], margin: Callable[..., float], wanted: bool, *arguments: Any
) -> float:
    """The distance from a state in which the test gives `wanted`."""
    if bool(test(*arguments)) == wanted:
        return 0.0
    length = margin(*arguments) if wanted else -margin(*arguments)
    return LEAST_DISTANCE + max(float(length), 0.0)


def _probed(relations: Mapping[str, Relation], scene: Scene, state: WorldState, fact: Fact) -> float:
    """The body is tried on the way to the relation's first proposals, and to each of the other bodies."""
    name = next((name for name in fact.args if name in scene.movable), None)
    if name is None:
        return FAR
    turn, propose = state.poses[name].rotation, relations[fact.relation].propose
    goals = [Pose.of(state.poses[other].position, turn) for other in fact.args if other != name]
    if propose is not None and not fact.negated and name == fact.args[0]:
        goals += islice(propose(scene, state, np.random.default_rng(0), *fact.args), _PROPOSALS_PROBED)
    return probed_distance(lambda moved: bool(holds(relations, scene, moved, fact)), state, name, goals)


def support(scene: Scene, state: WorldState, x: str) -> Fact | None:
    """Where `x` is: in the hand, in or on something, or None if it leans, lies askew or is unseen."""
    if state.is_in_a_hand(x):
        return Fact("holding", (x,))
    if x not in state.poses:
        return None
    solid = (y for y in state.poses if not state.shape(scene, y).is_region)
    others = sorted(solid, key=lambda y: (y in scene.grounds, scene.bodies[y].fixed))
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
    size, frame = np.array(shape.joint.handle_size), handle_frame(scene, state, x)
    hand = frame.inverse() @ state.tool(scene)
    width = np.abs(hand.rotation[:, 1]) @ size
    around = (np.abs(hand.position) < size / 2 + _ABOUT).all()
    return bool(around and size.min() / 2 < state.opening < width + 0.002)


def is_held(scene: Scene, state: WorldState, x: str) -> bool:
    return state.is_in_a_hand(x) or any(on_handle(scene, own, x) for own in state.for_each_hand(scene))


def _held_margin(scene: Scene, state: WorldState, x: str) -> float:
    """From the tool to the thing or its handle, with the fingers' work: letting another go, and taking this."""
    if is_held(scene, state, x):
        return -LETTING_GO
    tool = state.tool(scene).position
    if state.shape(scene, x).has_handle:
        way = math.dist(tool, handle_frame(scene, state, x).position)
    else:
        way = max(gap_to(scene, state, tool[None], x), 0.0)
    return way + LETTING_GO * (1 if state.held is None else 2)


def is_free(scene: Scene, state: WorldState) -> bool:
    return not state.in_hands and not any(is_held(scene, state, name) for name in scene.jointed)


def _free_margin(scene: Scene, state: WorldState) -> float:
    """From letting go. For a free hand, how far it is from holding the nearest thing."""
    if not is_free(scene, state):
        return LETTING_GO
    things = (x for x in state.poses if x in scene.movable or state.shape(scene, x).has_handle)
    return -min((_held_margin(scene, state, x) for x in things), default=FAR)


def is_open(scene: Scene, state: WorldState, x: str) -> bool:
    joint = state.shape(scene, x).joint
    return joint is not None and state.travel.get(x, 0.0) > joint.open_at


def _open_margin(scene: Scene, state: WorldState, x: str) -> float:
    joint = state.shape(scene, x).joint
    return FAR if joint is None else _short_of(joint.open_at, scene, state, x)


def is_closed(scene: Scene, state: WorldState, x: str) -> bool:
    joint = state.shape(scene, x).joint
    return joint is None or state.travel.get(x, 0.0) <= max(joint.closed_at, _FINEST)


def closed_margin(scene: Scene, state: WorldState, x: str) -> float:
    joint = state.shape(scene, x).joint
    return -FAR if joint is None else -_short_of(max(joint.closed_at, _FINEST), scene, state, x)


def _is_pressed(scene: Scene, state: WorldState, x: str) -> bool:
    return state.travel.get(x, 0.0) > LATCHED


def _pressed_margin(scene: Scene, state: WorldState, x: str) -> float:
    return FAR if state.shape(scene, x).joint is None else _short_of(LATCHED, scene, state, x)


def _short_of(share: float, scene: Scene, state: WorldState, x: str) -> float:
    """How far a joint has yet to go to this share of its travel, in [m]."""
    return (share - state.travel.get(x, 0.0)) * joint_length(scene, state, x)


def _wider(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return _wider_margin(scene, state, x, y) < 0


def _wider_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    return float(max(state.shape(scene, y).size[:2]) - max(state.shape(scene, x).size[:2]))


def _direction(way: tuple[float, float]) -> Relation:
    test, margin = partial(spatial.towards, way), partial(spatial.towards_margin, way)
    return Relation.with_margin(2, test, margin, propose=partial(proposals.towards, way), accidental=True)


def _tilt(angle: float) -> Relation:
    test, margin = partial(spatial.tilted, angle), partial(spatial.tilted_margin, angle)
    return Relation.with_margin(1, test, margin, accidental=True)


_of = Relation.with_margin
RELATIONS: Mapping[str, Relation] = MappingProxyType(
    {
        "on": _of(2, on, supports.on_margin, propose=proposals.on_top, role="place"),
        "in": _of(2, inside, supports.inside_margin, propose=proposals.within, role="place"),
        "above": _of(2, supports.above, supports.above_margin, propose=proposals.over, role="location"),
        "around": _of(2, spatial.around, spatial.around_margin, propose=proposals.threaded, role="location"),
        "hangs": _of(2, spatial.hangs, spatial.hangs_margin, propose=proposals.hooked, role="location"),
        "at": _of(
            2, alignment.at, alignment.at_margin, propose=alignment.at_proposals, exact=True, role="location"
        ),
        "near": _of(2, spatial.near, spatial.near_margin, propose=proposals.beside, accidental=True),
        "under": _of(2, spatial.under, spatial.under_margin, propose=proposals.beneath, accidental=True),
        **{name: _direction(way) for name, way in spatial.DIRECTIONS.items()},
        **{name: _tilt(angle) for name, angle in spatial.TILTS.items()},
        "level": _of(1, spatial.level, spatial.level_margin, accidental=True),
        "clear": _of(1, supports.clear, supports.clear_margin, role="incidental"),
        "visible": _of(1, visibility.visible, visibility.visible_margin, accidental=True, role="incidental"),
        "holding": _of(1, is_held, _held_margin, role="state"),
        "hand-empty": _of(0, is_free, _free_margin, role="incidental"),
        "open": _of(1, is_open, _open_margin, role="state"),
        "closed": _of(1, is_closed, closed_margin, role="state"),
        "pressed": _of(1, _is_pressed, _pressed_margin, role="state"),
        "base-in": _of(1, reaching.base_in, reaching.base_in_margin, accidental=True, role="state"),
        "base-near": _of(1, reaching.base_near, reaching.base_near_margin, accidental=True, role="state"),
        "wider": _of(2, _wider, _wider_margin, static=True),
    }
)


def _names_with(*roles: Role) -> tuple[str, ...]:
    return tuple(name for name, relation in RELATIONS.items() if relation.role in roles)


OF_A_HAND = ("holding", "hand-empty")
OF_THE_BASE = ("base-in", "base-near")
INCIDENTAL = _names_with("incidental")
PLACES = _names_with("place")
LOCATING = _names_with("place", "location")
"""Relations that say where a thing is."""
NOT_OF_A_POSE = _names_with("incidental", "state")
"""Any other relation, a user's too, is brought about by putting a thing somewhere."""
