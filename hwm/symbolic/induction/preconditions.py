"""What must hold before an action: what always did, allowing for misreadings."""

from __future__ import annotations

import itertools
import math
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence

import numpy as np

from hwm.symbolic.actions import Action
from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.induction.timelines import Timelines
from hwm.symbolic.induction.traces import Place, SymbolicTrace
from hwm.symbolic.logic import EQUALS, And, Atom, Formula, Not, Parameter, State, bind, holds

_LUCK = (
    0.01  # What the demonstrator always avoided is forbidden if chance would do that less often than this.
)
_STATES, _ACTIONS = 200, 50  # The sample in which the chances to take an action are counted.
_SHARES = np.linspace(0.005, 0.995, 100)[:, None]
_CERTAIN = 20.0
_ENDED = 20.0  # The odds beforehand that an action needs what it makes false.


class Preconditions:
    """Learns an action's preconditions from the denoised states in which it was taken."""

    def __init__(self, signature: Signature, traces: Sequence[SymbolicTrace], timelines: Timelines) -> None:
        self._signature, self._timelines = signature, timelines
        self._one_reading = -math.log(max(timelines.rates.missed, timelines.rates.imagined))
        self._grounders = [signature.grounder(trace) for trace in traces]
        self.states = [self._with_derived(number, each) for number, each in enumerate(timelines.states())]
        distinct = list({state: n for n, each in enumerate(self.states) for state in each}.items())
        self._sample = distinct[:: math.ceil(len(distinct) / _STATES)]

    def of(
        self, name: str, steps: Mapping[Place, Action], effects: Collection[Formula], invented: bool
    ) -> tuple[Formula, ...]:
        """Return the preconditions of the action `name`, from its `effects` and the `steps` in which it worked."""
        cases = [(place, self._signature.values(action)) for place, action in steps.items()]
        counts = Counter(
            atom
            for (number, at), action in steps.items()
            for atom in self._true(action, self.states[number][at])
        )

        def always(atom: Atom, value: bool) -> bool:
            if (counts[atom] if value else len(cases) - counts[atom]) * 2 < len(cases):
                return False
            evidence = np.array([self._evidence(place, bind(atom, values)) for place, values in cases])
            if invented:  # A step's very objects may have been misread, and then no evidence counts for more.
                evidence = evidence.clip(-self._one_reading, self._one_reading)
            prior = _ENDED if value and Not(atom) in effects else 1.0
            return prior * _odds_of_always(evidence if value else -evidence) > 1 - 1e-6

        needed = [atom for atom in sorted(counts) if always(atom, True)]
        chances = list(self._chances(name, needed))
        avoided = [atom for atom in sorted(set().union(*chances)) if always(atom, False)]
        at_risk = [atom for atom in self._beside_wiped(name, needed, effects) if always(atom, False)]
        return (*needed, *map(Not, dict.fromkeys([*_telling(avoided, chances, len(cases)), *at_risk])))

    def _beside_wiped(self, name: str, needed: Collection[Atom], effects: Collection[Formula]) -> list[Atom]:
        """Return the atoms over the same arguments as one that the action deletes without requiring it.

        Such an action may destroy those too. Where the traces never show it with one of them true, the caller
        forbids that atom.
        """
        deleted = (effect.body for effect in effects if isinstance(effect, Not))
        wiped = {atom[1:] for atom in deleted if isinstance(atom, tuple) and atom not in needed and atom[1:]}
        itself = Action(name, tuple(parameter.name for parameter in self._signature.actions[name]))
        predicates = self._signature.vocabulary.predicates
        atoms = frozenset(
            (p, *args) for p, types in predicates.items() for args in wiped if len(args) == len(types)
        )
        return sorted(self._signature.lifted(itself, atoms))

    def _true(self, action: Action, state: State) -> frozenset[Atom]:
        """Return the lifted atoms that hold of an action's parameters in `state`, equalities included."""
        pairs = itertools.combinations(self._signature.values(action).items(), 2)
        same = ((EQUALS, first, second) for (first, one), (second, other) in pairs if one == other)
        return frozenset((*self._signature.lifted(action, state), *same))

    def _evidence(self, place: Place, atom: Atom) -> float:
        if atom[0] == EQUALS:
            return _CERTAIN if atom[1] == atom[2] else -_CERTAIN
        if atom[0] in self._signature.derived:
            return self._one_reading if atom in self.states[place[0]][place[1]] else -self._one_reading
        return self._timelines.evidence(place, atom)

    def _chances(self, name: str, needed: Sequence[Atom]) -> Iterator[frozenset[Atom]]:
        """Yield the lifted atoms that held, for each sampled case in which `needed` would have allowed the action."""
        schema = self._signature.schema(name, And(tuple(needed)))
        for state, number in self._sample:
            for action in itertools.islice(self._grounders[number].matching(schema, state), _ACTIONS):
                if (true := self._true(action, state)).issuperset(needed):
                    yield true

    def _with_derived(self, number: int, states: Sequence[State]) -> list[State]:
        grounder, meanings = self._grounders[number], {}
        for name, definition in self._signature.derived.items():
            types = self._signature.vocabulary.predicates[name]
            for values in grounder.assignments([Parameter(f"?{k}", t) for k, t in enumerate(types)], {}):
                meanings[name, *values.values()] = grounder.expand(definition, values)
        return [
            state.union(a for a, meaning in meanings.items() if holds(meaning, state)) for state in states
        ]


def _odds_of_always(evidence: np.ndarray) -> float:
    """Return the Bayes factor of "it held every time" against "only sometimes", given each case's log-odds."""
    sometimes = np.logaddexp(np.log(_SHARES), np.log1p(-_SHARES) - evidence).sum(axis=1)
    return math.exp(math.log(len(_SHARES)) - np.logaddexp.reduce(sometimes))


def _telling(avoided: Sequence[Atom], chances: Sequence[frozenset[Atom]], taken: int) -> Iterator[Atom]:
    """Yield those of the `avoided` atoms that deserve to be negative preconditions.

    Most atoms are false most of the time. One counts only if it is true in so many of the `chances` that
    `taken` steps would hardly all have missed it by luck.
    """
    while avoided and chances:
        counts = Counter(atom for chance in chances for atom in chance)
        atom = max(avoided, key=lambda atom: counts[atom])
        if (1 - counts[atom] / len(chances)) ** taken >= _LUCK:
            return
        yield atom
        chances = [chance for chance in chances if atom not in chance]
