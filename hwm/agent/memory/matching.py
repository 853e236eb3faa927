"""Telling that two tasks are one task under other names, and which object stands for which."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from hwm.symbolic.logic import Atom
from hwm.symbolic.task import PddlTask
from hwm.world.scene import Belief, Scene

_ROUNDS = 4  # Of colour refinement. What it cannot tell apart, the search for a renaming does.
_BUDGET = 2000  # Pairs tried in one search.
_SAME = 0.006  # [m] by which sizes and offsets may differ in one arrangement.
_NEAR = 0.05  # [m]; a neighbour's say in a match falls off beyond this.


class Thing(NamedTuple):
    """One object as memory keeps it: its kind, its size, and where it stood."""

    kind: str
    """Its PDDL type and its shape."""
    size: tuple[float, ...] = ()
    place: tuple[float, ...] = ()
    """x, y, z and yaw as first seen. A round thing has no yaw, and an unseen one no place."""


@dataclass(frozen=True, eq=False)
class Setting:
    """A task and its starting scene as memory keeps them, for comparison with later tasks."""

    domain: str
    """A digest of the actions."""
    things: Mapping[str, Thing]
    atoms: frozenset[Atom]
    """Those of the start and of the goal, told apart by a prefix of the predicate."""

    @staticmethod
    def of(task: PddlTask, scene: Scene, belief: Belief) -> Setting:
        things = {}
        for name in dict.fromkeys(
            [*task.objects, *(name for name in scene.bodies if name not in scene.grounds)]
        ):
            kind, body, pose = (
                task.objects.get(name, "obstacle"),
                scene.bodies.get(name),
                belief.poses.get(name),
            )
            if body is None:
                things[name] = Thing(kind)
                continue
            shape = belief.shape(scene, name)
            place = () if pose is None else (*pose.position, pose.yaw)[: 4 - shape.round]
            things[name] = Thing(f"{kind} {shape.kind}", _rounded(shape.size), _rounded(place))
        atoms = {(f"init {atom[0]}", *atom[1:]) for atom in task.init}
        atoms |= {
            (f"goal {'' if wanted else 'not '}{atom[0]}", *atom[1:]) for atom, wanted in task.goal_literals
        }
        return Setting(_domain_digest(task), things, frozenset(atoms))

    @staticmethod
    def from_record(record: Mapping[str, Any]) -> Setting:
        things = {
            n: Thing(t["kind"], tuple(t["size"]), tuple(t["place"])) for n, t in record["things"].items()
        }
        return Setting(record["domain"], things, frozenset(map(tuple, record["atoms"])))

    def to_record(self) -> dict[str, Any]:
        things = {name: thing._asdict() for name, thing in self.things.items()}
        return {"domain": self.domain, "things": things, "atoms": sorted(self.atoms)}

    @cached_property
    def signature(self) -> str:
        """A digest that is equal for tasks that differ only in names, sizes and places."""
        bare = sorted(atom for atom in self.atoms if len(atom) == 1)
        return _digest((self.domain, bare, sorted(self.colours.values())))

    @cached_property
    def colours(self) -> dict[str, str]:
        """A label for each object's role in the task, by Weisfeiler-Leman colour refinement."""
        colours = {name: thing.kind for name, thing in self.things.items()}
        for _ in range(_ROUNDS):
            colours = {
                name: _digest(
                    (own, sorted((a[0], [(colours[n], n == name) for n in a[1:]]) for a in self.about[name]))
                )
                for name, own in colours.items()
            }
        return colours

    @cached_property
    def about(self) -> dict[str, list[Atom]]:
        """The atoms that mention each object."""
        atoms: dict[str, list[Atom]] = {name: [] for name in self.things}
        for atom in self.atoms:
            for name in set(atom[1:]):
                atoms[name].append(atom)
        return atoms


class Match(NamedTuple):
    """A renaming that turns a remembered task into the present one."""

    mismatch: float
    """How unlike the two scenes are; 0 for the same arrangement, wherever it stands."""
    names: Mapping[str, str]
    """From the old task's objects to the new one's."""


def match(old: Setting, new: Setting) -> Match | None:
    """Return a renaming of objects that turns `old` into `new`, or None if none is found.

    Where the logic leaves a choice, sizes and neighbours decide.
    """
    counts = Counter(old.colours.values())
    if counts != Counter(new.colours.values()):
        return None
    order = sorted(old.things, key=lambda name: counts[old.colours[name]])
    names: dict[str, str] = {}
    costs: list[float] = []

    def options(name: str) -> Iterator[tuple[float, str]]:
        free = (n for n in new.things if new.colours[n] == old.colours[name] and n not in names.values())
        return iter(sorted((_unlikeness(old, new, names, name, other), other) for other in free))

    stack: list[Iterator[tuple[float, str]]] = []
    for _ in range(_BUDGET):
        if len(names) == len(order):
            return Match(sum(costs), names)
        name = order[len(names)]
        if len(stack) == len(names):
            stack.append(options(name))
        if (option := next(stack[-1], None)) is None:
            if not names:
                break
            del stack[-1], costs[-1], names[order[len(names) - 1]]
            continue
        trial = {**names, name: option[1]}
        settled = (atom for atom in old.about[name] if all(n in trial for n in atom[1:]))
        if all((atom[0], *(trial[n] for n in atom[1:])) in new.atoms for atom in settled):
            names[name] = option[1]
            costs.append(option[0])
    return None


def same_arrangement(
    old: Setting, new: Setting, names: Mapping[str, str], among: Collection[str], anchored: bool
) -> bool:
    """Return whether the objects `among` have the same sizes and relative positions under the renaming `names`.

    With `anchored`, they must also stand at the same places in the world.
    """
    pairs = [(old.things[name], new.things[names[name]]) for name in among]
    return all(
        was.place
        and now.place
        and math.dist(was.size, now.size) < _SAME
        and not (anchored and math.dist(was.place[:3], now.place[:3]) > _SAME)
        for was, now in pairs
    ) and all(math.dist(_offset(a, b), _offset(c, d)) < _SAME for a, c in pairs for b, d in pairs)


def _unlikeness(old: Setting, new: Setting, names: Mapping[str, str], name: str, other: str) -> float:
    was, now = old.things[name], new.things[other]
    cost = math.dist(was.size, now.size)
    for a, b in ((old.things[a], new.things[b]) for a, b in names.items()):
        if was.place and now.place and a.place and b.place:
            before, after = _offset(a, was), _offset(b, now)
            closeness = _NEAR / max(_NEAR, min(math.hypot(*before), math.hypot(*after)))
            cost += closeness**4 * math.dist(before, after)
    return cost


def _offset(origin: Thing, other: Thing) -> tuple[float, float, float]:
    """Where `other` stands in the frame of `origin`, folded by a square's symmetries, which a camera confuses."""
    x, y, z = (b - a for a, b in zip(origin.place[:3], other.place[:3], strict=True))
    angle = math.atan2(y, x) - origin.place[3] if len(origin.place) > 3 else 0.0
    minor, major = sorted((abs(math.sin(angle)), abs(math.cos(angle))))
    return math.hypot(x, y) * major, math.hypot(x, y) * minor, z


def _rounded(values: Collection[float]) -> tuple[float, ...]:
    return tuple(round(float(value), 4) for value in values)


def _domain_digest(task: PddlTask) -> str:
    """Return the digest of a task's action schemas, under which memories store their episodes.

    It is taken of the schemas' `repr`, so their class and field names are part of the stored format. In that
    format an `AtomEffect` is called "Change". PDDL names are in lower case, so none of them is replaced.
    """
    text = repr(sorted(task.schemas.items()))
    return _text_digest(text.replace("AtomEffect(", "Change("))


def _digest(value: object) -> str:
    return _text_digest(repr(value))


def _text_digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()[:16]
