"""From a planned action to the physical change that it stands for, and the moves that bring it about."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, TypeAlias

from hwm.geometry.pose import Array, Pose
from hwm.symbolic.task import Action, State
from hwm.world.binding import Binding
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Scene

MoveKind: TypeAlias = Literal["grasp", "place", "push", "open", "close", "press"]
MOVE_KINDS: tuple[MoveKind, ...] = ("grasp", "place", "push", "open", "close", "press")
PLACES = ("on", "in")


@dataclass(frozen=True, eq=False)
class Placement:
    """A place chosen for an object, at the height of the surface."""

    pose: Pose
    size: Array | None = None
    """The footprint reserved for it along the placement's x and y, where room is tight."""
    drop: float = 0.0
    """How far the placement lies above the surface, where the hand cannot get any lower."""


@dataclass(frozen=True)
class Move:
    """One use of the hand, which a predictor turns into keyframes."""

    kind: MoveKind
    subject: str
    target: str | None = None
    relation: str | None = None
    """`on` or `in`, for a place or a push."""
    spot: Placement | None = None

    @property
    def outcome(self) -> Fact | None:
        """What holds afterwards. A press toggles, so it has no one outcome."""
        if self.relation and self.target:
            return Fact(self.relation, (self.subject, self.target))
        relation = {"grasp": "holding", "open": "open", "close": "closed"}.get(self.kind)
        return Fact(relation, (self.subject,)) if relation else None

    def __str__(self) -> str:
        return " ".join(word for word in (self.kind, self.subject, self.relation, self.target) if word)


@dataclass(frozen=True)
class Subgoal:
    action: Action | None
    """None for a restoring move, which the domain has no word for."""
    facts: frozenset[Fact]
    """What is to become true."""
    moves: tuple[Move, ...]
    """Empty for a purely symbolic action."""

    def __str__(self) -> str:
        return str(self.action) if self.action else f"(restore {self.moves[-1].outcome})"


def subgoal_of(binding: Binding, scene: Scene, state: State, action: Action) -> Subgoal:
    """The subgoal of taking `action` in `state`."""
    after = binding.task.apply(state, action)
    effects = binding.task.ground_actions().get(action)
    # A move from table to table deletes and adds the same atom.
    renewed = effects.adds & effects.deletes & after if effects else frozenset()
    facts = changes(binding, (after - state) | renewed, state - after)
    standing = binding.facts(after)
    held = next((f.args[0] for f in sorted(binding.facts(state)) if _is(f, "holding")), None)
    return Subgoal(action, facts, moves_for(scene, facts, held, standing, binding.event(action)))


def changes(binding: Binding, added: State, deleted: State) -> frozenset[Fact]:
    gained = binding.facts(added)
    lost = {fact._replace(negated=not fact.negated) for fact in binding.facts(deleted) - gained}
    return frozenset(fact for fact in gained | lost if not binding.relations[fact.relation].static)


def moves_for(
    scene: Scene,
    facts: frozenset[Fact],
    held: str | None = None,
    standing: Iterable[Fact] = (),
    event: Fact | None = None,
) -> tuple[Move, ...]:
    """The moves that make `facts` true, in an order that one hand can follow.

    A grasp of what is already in the hand is left in; the agent skips it when it gets there.
    """
    ordered = sorted(fact for fact in facts if all(name in scene.bodies for name in fact.args))
    places = _places(scene, ordered)
    taken = [fact.args[0] for fact in ordered if _is(fact, "holding")]
    for fact in ordered:
        released = fact.relation in (*PLACES, "holding") and fact.negated
        if released and fact.args[0] not in places and fact.args[0] not in taken:
            if fact.relation in PLACES and Fact("hand-empty", (), True) in facts and not taken:
                taken.append(fact.args[0])
            else:
                kept = _places(scene, sorted(standing)).get(fact.args[0])
                places[fact.args[0]] = kept or Fact("on", (fact.args[0], TABLE))

    carried: list[Move] = []
    for name in sorted(places, key=lambda x: (x != held, _depth(places, x))):
        carried += carry(scene, places[name], in_hand=name == held)
    first = 1 if held in places else 0
    opens = [Move("open", f.args[0]) for f in ordered if _is(f, "open") or _is_not(f, "closed")]
    closes = [Move("close", f.args[0]) for f in ordered if _is(f, "closed") or _is_not(f, "open")]
    presses = [
        Move("press", f.args[0]) for f in (*ordered, event) if f and f.relation in ("pressed", "press")
    ]
    rest = dict.fromkeys([*opens, *carried[first:], *closes, *presses, *(Move("grasp", x) for x in taken)])
    return (*carried[:first], *rest)


def carry(scene: Scene, place: Fact, in_hand: bool = False) -> list[Move]:
    """The moves that bring one object to its place."""
    subject, target = place.args
    if in_hand:
        return [Move("place", subject, target, place.relation)]
    if not graspable(scene, subject):
        return [Move("push", subject, target, place.relation)]
    return [Move("grasp", subject), Move("place", subject, target, place.relation)]


def graspable(scene: Scene, name: str) -> bool:
    """Whether some part of a body might fit between the fingers."""
    shape = scene.bodies[name].shape
    narrow = float(min(shape.size[:2])) <= scene.robot.widest_grasp
    return narrow or len(shape.parts) > 1 or shape.mesh is not None


def _places(scene: Scene, facts: Iterable[Fact]) -> dict[str, Fact]:
    """The new place of each object. On a thing that can move says more than in or on a fixture."""
    found = [f for f in facts if f.relation in PLACES and not f.negated and f.args[1] in scene.bodies]
    found.sort(key=lambda f: (f.args[1] != TABLE, not scene.bodies[f.args[1]].fixed))
    return {fact.args[0]: fact for fact in found}


def _depth(places: dict[str, Fact], name: str) -> int:
    depth = 0
    while name in places and depth <= len(places):
        name, depth = places[name].args[1], depth + 1
    return depth


def _is(fact: Fact, relation: str) -> bool:
    return fact.relation == relation and not fact.negated


def _is_not(fact: Fact, relation: str) -> bool:
    return fact.relation == relation and fact.negated
