"""Operators for steps that have no name: one for each kind of change that they bring about."""

from __future__ import annotations

import itertools
import math
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from hwm.symbolic.actions import Action
from hwm.symbolic.induction.effects import explain
from hwm.symbolic.induction.signature import Signature, variables
from hwm.symbolic.induction.timelines import Timelines
from hwm.symbolic.induction.traces import Place, SymbolicTrace, steps_of
from hwm.symbolic.logic import Atom, Parameter, bind

HOLDING = "holding"
"""Where a predicate has this name, the operators that change it are called after picking and putting."""
_MOST_OBJECTS = 5  # A step that changes more than these is an accident, such as a tower that falls.
_OUTNUMBERED = 3  # A change is taken for a flawed copy of another only if that is this many times as common.
_COMMON = 0.15
_FLAWS_TO_A_REPEAT = 50

StateChange = frozenset[tuple[Atom, bool]]
"""What became true or false, over objects or over variables."""


def name_steps(
    signature: Signature, traces: Sequence[SymbolicTrace]
) -> tuple[Signature, list[SymbolicTrace]]:
    """Invent operators for the unnamed steps. Return the extended signature, and the traces labelled with it.

    A step that fits no operator stays unnamed.
    """
    if all(action is not None for _, action in steps_of(traces)):
        return signature, list(traces)
    timelines = Timelines(traces)
    timelines.leave_open(place for place, _ in steps_of(traces))
    timelines.settle()
    # The common operators show many misreadings for what they are, which would otherwise pass for rare ones.
    timelines = explain(*_named(signature, traces, timelines, _COMMON)).timelines
    return _named(signature, traces, timelines, 0.0)


def _named(
    signature: Signature, traces: Sequence[SymbolicTrace], timelines: Timelines, share: float
) -> tuple[Signature, list[SymbolicTrace]]:
    """Do as `name_steps` does, for the kinds of change that are at least `share` as frequent as the commonest."""
    states, places = timelines.states(), defaultdict[StateChange, list[Place]](list)
    for number, at in (place for place, action in steps_of(traces) if action is None):
        before, after = states[number][at : at + 2]
        change = frozenset((atom, atom in after) for atom in before ^ after)
        if change and len(_terms(change)) <= _MOST_OBJECTS:
            places[change].append((number, at))
    counts = Counter[StateChange]()
    for change, where in places.items():
        counts[_lifted(change)] += len(where)
    names: dict[StateChange, str] = {}
    for kind in _kinds(counts, timelines.misread):
        if counts[kind] >= share * max(counts.values()):
            names[kind] = _name(kind, [*signature.actions, *names.values()])

    actions, types = [list(trace.actions) for trace in traces], defaultdict[str, list[list[str]]](list)
    for change, where in places.items() if names else ():
        kind = max(names, key=lambda kind: _likeness(kind, change))
        shared, args = _fit(kind, change)
        for number, at in where if 2 * shared > len(kind) else ():
            actions[number][at] = Action(names[kind], args)
            types[names[kind]].append([traces[number].objects.get(arg, "object") for arg in args])
    invented = {name: _parameters(signature, types[name]) for name in names.values() if name in types}
    labelled = [replace(trace, actions=tuple(each)) for trace, each in zip(traces, actions, strict=True)]
    return signature.with_actions({**signature.actions, **invented}), labelled


def _kinds(counts: Counter[StateChange], misread: int) -> list[StateChange]:
    """Return the changes that deserve an operator: neither a noisy copy of a commoner one, nor a one-off."""
    kinds: list[StateChange] = []
    for change, count in sorted(counts.items(), key=lambda item: (-item[1], sorted(item[0]))):
        if not any(counts[kind] >= _OUTNUMBERED * count and _are_nested(kind, change) for kind in kinds):
            kinds.append(change)
    # Flaws seldom repeat each other, but the more there are, the more do.
    flaws = misread + counts.total() - sum(counts[kind] for kind in kinds)
    by_chance = math.ceil(flaws / _FLAWS_TO_A_REPEAT)
    widest = max([2, *(len(_terms(kind)) for kind in kinds if counts[kind] > 1)])

    def is_one_off(kind: StateChange) -> bool:
        is_rare = counts[kind] <= by_chance or len(_terms(kind)) > widest
        return is_rare and counts[kinds[0]] >= _OUTNUMBERED * counts[kind]

    return [kind for kind in kinds if not is_one_off(kind)]


def _are_nested(first: StateChange, second: StateChange) -> bool:
    small, large = sorted((first, second), key=len)
    return _fit(small, large)[0] == len(small)


def _terms(change: StateChange) -> list[str]:
    return sorted({term for atom, _ in change for term in atom[1:]})


def _renamed(change: StateChange, old: Iterable[str], new: Iterable[str]) -> StateChange:
    names = dict(zip(old, new, strict=True))
    return frozenset(((atom[0], *bind(atom[1:], names)), value) for atom, value in change)


def _lifted(change: StateChange) -> StateChange:
    """Return a canonical form over variables, which is equal for changes that differ only in their objects."""
    objects = _terms(change)
    forms = (_renamed(change, order, variables(len(objects))) for order in itertools.permutations(objects))
    return min(forms, key=lambda form: sorted((-len(atom), not value, atom) for atom, value in form))


def _fit(kind: StateChange, change: StateChange) -> tuple[int, tuple[str, ...]]:
    """Match `kind` to `change`.

    Return the most literals that they share, and the terms for `kind`'s variables.
    """
    own = _terms(kind)
    orders = itertools.permutations(_terms(change), len(own))
    return max(((len(_renamed(kind, own, order) & change), order) for order in orders), default=(0, ()))


def _likeness(kind: StateChange, change: StateChange) -> int:
    return 2 * _fit(kind, change)[0] - len(kind)


def _name(kind: StateChange, taken: Collection[str]) -> str:
    """Name an invented operator after its atom with the most arguments: `pick-on-table`, `put-in`, `make-open`."""
    hand = next((value for atom, value in kind if atom[0] == HOLDING), None)
    atom, value = max(kind, key=lambda item: (item[0][0] != HOLDING, len(item[0]), item[1], item[0]))
    verb = ("make" if value else "undo") if hand is None else "pick" if hand else "put"
    names = (f"{verb}-{atom[0]}-{number}".removesuffix("-1") for number in itertools.count(1))
    return next(name for name in names if name not in taken)


def _parameters(signature: Signature, seen: Sequence[Sequence[str]]) -> tuple[Parameter, ...]:
    """Return an operator's parameters, each with the narrowest type that covers the types `seen` in its place."""
    vocabulary = signature.vocabulary
    kinds = sorted(vocabulary.supertypes, key=lambda kind: (-len(vocabulary.supertypes[kind]), kind))
    return tuple(
        Parameter(
            name, next(kind for kind in kinds if all(vocabulary.within(own, kind) for own in set(column)))
        )
        for name, column in zip(variables(len(seen[0])), zip(*seen, strict=True), strict=True)
    )
