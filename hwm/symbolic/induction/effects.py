"""What each action adds and deletes: the fewest effects that explain the readings."""

from __future__ import annotations

import itertools
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from hwm.symbolic.actions import Action
from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.induction.timelines import FLAWLESS, Timelines
from hwm.symbolic.induction.traces import PAUSE, Place, SymbolicTrace, steps_of
from hwm.symbolic.logic import Atom, bind

# More than one misreading costs at a rate of a few percent, so that one alone is never taken for an effect.
_PRICE = 4.5
_ROUNDS = 4

Candidate = tuple[str, Atom]
"""An action's name, and an atom over its parameters."""
Effects = dict[Candidate, bool]
"""True adds, and False deletes."""


@dataclass(frozen=True, eq=False)
class Explanation:
    """The effects that best explain some traces, with the steps that failed and the corrected readings."""

    effects: Effects
    failed: frozenset[Place]
    """The steps after which too much of their action's effects is missing."""
    timelines: Timelines


def explain(signature: Signature, traces: Sequence[SymbolicTrace]) -> Explanation:
    """Infer each action's add and delete effects from noisy traces.

    It starts from a majority vote, and then improves the effects and the estimate of the noise in turn.
    """
    steps = {place: action for place, action in steps_of(traces) if action}
    unnamed = {place for place, action in steps_of(traces) if not action}
    seen = _changes(signature, traces, steps)
    by_name = defaultdict(list)
    for place, action in steps.items():
        by_name[action.name].append((place, signature.values(action)))
    cases = {
        (name, atom): [(place, bind(atom, values)) for place, values in by_name[name]]
        for name, atom in sorted({candidate for candidate, _ in seen})
    }
    timelines = Timelines(traces, ((place[0], atom) for each in cases.values() for place, atom in each))
    if not _shows_noise(signature, traces):  # Or a short, clean trace would be explained away as misread.
        timelines.rates = FLAWLESS
    search = _Search(timelines, cases)
    for candidate, value in sorted(seen):
        if _wins_vote(traces, cases[candidate], value):
            search.put(candidate, value)
    for _ in range(_ROUNDS):
        failed = _failed(traces, cases, search.effects)
        timelines.leave_open(failed | unnamed)
        # What is missing comes first: without its delete, an add would look wrong and be dropped too.
        for candidate in sorted(cases, key=search.effects.__contains__):
            search.improve(candidate, [value for value in (False, True) if (candidate, value) in seen])
        timelines.settle()
    return Explanation(search.effects, failed, timelines)


Cases = Mapping[Candidate, Sequence[tuple[Place, Atom]]]
"""The ground atom that a candidate stands for at each step of its action."""


class _Search:
    """Local search over the effects, one candidate at a time, which keeps the timelines' counts in step."""

    def __init__(self, timelines: Timelines, cases: Cases) -> None:
        self._timelines, self.effects = timelines, Effects()
        self._cells = {
            candidate: tuple(np.array([(timelines.rows[n, atom], at) for (n, at), atom in each]).T)
            for candidate, each in cases.items()
        }

    def put(self, candidate: Candidate, value: bool | None) -> None:
        """Make a candidate an add effect (True), a delete effect (False) or no effect (None)."""
        counts = {True: self._timelines.adds, False: self._timelines.deletes}
        if candidate in self.effects:
            counts[self.effects.pop(candidate)][self._cells[candidate]] -= 1
        if value is not None:
            self.effects[candidate] = value
            counts[value][self._cells[candidate]] += 1

    def improve(self, candidate: Candidate, values: Sequence[bool]) -> None:
        """Give a candidate whichever of `values`, or no effect, explains the readings at the least cost."""
        rows = np.unique(self._cells[candidate][0])

        def cost(value: bool | None) -> float:
            self.put(candidate, value)
            return self._timelines.cost(rows) + _PRICE * (value is not None)

        self.put(candidate, min([None, *values], key=cost))


def _changes(
    signature: Signature, traces: Sequence[SymbolicTrace], steps: Mapping[Place, Action]
) -> set[tuple[Candidate, bool]]:
    """Return each lifted atom that was seen to change at a step, with its new value.

    Only these can be effects.
    """
    seen = set()
    for (number, at), action in steps.items():
        before, after = traces[number].states[at : at + 2]
        for value, atoms in ((True, after - before), (False, before - after)):
            seen |= {((action.name, atom), value) for atom in signature.lifted(action, atoms)}
    return seen


def _shows_noise(signature: Signature, traces: Sequence[SymbolicTrace]) -> bool:
    """Whether anything changed in a pause, or of an object that the step had nothing to do with."""
    for trace in traces:
        for action, (before, after) in zip(trace.actions, itertools.pairwise(trace.states), strict=True):
            if action == PAUSE and before != after:
                return True
            changed = {name for atom in before ^ after for name in atom[1:]}
            if action is not None and changed.difference(action.args, signature.vocabulary.objects):
                return True
    return False


def _wins_vote(traces: Sequence[SymbolicTrace], cases: Sequence[tuple[Place, Atom]], value: bool) -> bool:
    """Return whether the effect happened in most steps that changed anything and in which it would have shown."""
    votes = Counter[bool]()
    for (number, at), atom in cases:
        before, after = traces[number].states[at : at + 2]
        if before != after and (atom in before) != value:
            votes[(atom in after) == value] += 1
    return votes[True] > votes[False]


def _failed(traces: Sequence[SymbolicTrace], cases: Cases, effects: Effects) -> frozenset[Place]:
    """Return the steps after which two or more expected effects are missing, or the only one is."""
    expected: defaultdict[Place, dict[Atom, bool]] = defaultdict(dict)
    for candidate, value in sorted(
        effects.items(), key=lambda effect: effect[1]
    ):  # An add overrules a delete.
        for place, atom in cases[candidate]:
            expected[place][atom] = value
    return frozenset(
        (number, at)
        for (number, at), atoms in expected.items()
        if sum((atom in traces[number].states[at + 1]) != value for atom, value in atoms.items())
        >= min(2, len(atoms))
    )
