"""The likeliest true history of each atom, given readings that may be wrong and what the steps should do.

Each atom of each trace is a hidden Markov chain of two states. Costs are negative log-probabilities.
"""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from hwm.symbolic.induction.traces import Place, SymbolicTrace
from hwm.symbolic.logic import Atom, State

_NEVER = 1e-9  # The rate of what was not once seen to happen.
_OPEN_CHANGE = 1.5  # What a change costs at a step of which nothing is expected.

Rows = NDArray[np.intp] | slice
Costs = NDArray[np.float64]


@dataclass(frozen=True)
class Rates:
    """The probabilities of the noise model. The defaults are only where the estimate starts."""

    missed: float = 0.02
    """That a true atom is read as false."""
    imagined: float = 0.02
    """That a false one is read as true."""
    surprise: float = 0.001
    """That an atom does not do what a step predicts."""


FLAWLESS = Rates(_NEVER, _NEVER, Rates.surprise)


class Timelines:
    """Infers the true value of each atom at each reading of each trace, with a row for each atom of a trace.

    The caller enters the effects that it expects in `adds` and `deletes`, as counts by row and step.
    """

    def __init__(self, traces: Sequence[SymbolicTrace], unseen: Iterable[tuple[int, Atom]] = ()) -> None:
        """`unseen` are atoms that need a row in a trace even if they are never read there."""
        read = {(number, atom) for number, trace in enumerate(traces) for atom in set().union(*trace.states)}
        self.rows = {key: row for row, key in enumerate(sorted(read.union(unseen)))}
        self._lengths = [len(trace.states) for trace in traces]
        self._trace = np.array([number for number, _ in self.rows], np.intp)
        shape = len(self.rows), max(self._lengths)
        self._read = np.zeros(shape, bool)
        for number, trace in enumerate(traces):
            for at, state in enumerate(trace.states):
                self._read[[self.rows[number, atom] for atom in state], at] = True
        self._exists = np.arange(shape[1]) < np.array(self._lengths)[self._trace, None]
        self.adds, self.deletes = np.zeros(shape, np.int8), np.zeros(shape, np.int8)
        self._open = np.zeros((len(traces), shape[1]), bool)
        self.rates = Rates()
        self._margins = np.zeros(shape)

    def leave_open(self, steps: Iterable[Place]) -> None:
        """Mark exactly these steps as having unknown effects, so that any atom may change in them."""
        self._open[:] = False
        for step in steps:
            self._open[step] = True

    def cost(self, rows: Rows) -> float:
        """Return the negative log-probability of the likeliest histories of these rows."""
        return float(self._forward(*self._costs(rows))[:, -1].min(axis=1).sum())

    def settle(self) -> None:
        """Find the likeliest histories, and then the rates that they imply."""
        readings, changes = self._costs(slice(None))
        total, ahead = self._forward(readings, changes), np.zeros(readings[:, 0].shape)
        for at in reversed(range(readings.shape[1] - 1)):
            ahead = (changes[:, at] + (ahead + readings[:, at + 1])[:, None]).min(axis=2)
            total[:, at] += ahead
        self._margins = total[..., 0] - total[..., 1]
        true, false = self._true & self._exists, ~self._true & self._exists
        # An atom that never held has a row only because it was misread, so it counts only from then on.
        counts = true.any(axis=1, keepdims=True) | (self._read.cumsum(axis=1) > self._read)
        imagined = false & self._read
        self.rates = Rates(
            _rate((true & ~self._read).sum(), true.sum()),
            _rate((imagined & counts).sum() + imagined.any(), (false & counts).sum()),
            _rate(self._surprising.sum(), self._exists.sum()),
        )

    def evidence(self, place: Place, atom: Atom) -> float:
        """The log-odds that an atom held at a reading."""
        row = self.rows.get((place[0], atom))
        return math.log(_NEVER) if row is None else float(self._margins[row, place[1]])

    def states(self) -> list[list[State]]:
        """Each trace's states, with the misreadings put right."""
        found = [[set[Atom]() for _ in range(length)] for length in self._lengths]
        atoms = list(self.rows)
        for row, at in np.argwhere(self._true & self._exists).tolist():
            found[atoms[row][0]][at].add(atoms[row][1])
        return [[frozenset(state) for state in states] for states in found]

    def surprises(self) -> list[tuple[Place, Atom]]:
        """Where an atom changed, or did not, against what the step predicts."""
        atoms = list(self.rows)
        return [((atoms[row][0], at), atoms[row][1]) for row, at in np.argwhere(self._surprising).tolist()]

    @property
    def misread(self) -> int:
        return int(((self._true != self._read) & self._exists).sum())

    @property
    def _true(self) -> NDArray[np.bool_]:
        return self._margins > 1e-9  # Sums in another order must not break a tie another way.

    @property
    def _surprising(self) -> NDArray[np.bool_]:
        predicted = (self.adds > 0) | (self._true & (self.deletes == 0))
        counted = self._exists[:, 1:] & ~self._open[self._trace, :-1]
        return (predicted[:, :-1] != self._true[:, 1:]) & counted

    def _costs(self, rows: Rows) -> tuple[Costs, Costs]:
        """Return the costs of false and true at each reading, (R, T, 2), and of each transition, (R, T, 2, 2)."""
        missed, imagined = self.rates.missed, self.rates.imagined
        by_reading = -np.log([[1 - imagined, missed], [imagined, 1 - missed]])
        readings = by_reading[self._read[rows].astype(np.intp)] * self._exists[rows][..., None]
        surprise = -math.log(self.rates.surprise)
        keep, delete, add, anything = range(4)
        by_kind = np.array(
            [
                [[0, surprise], [surprise, 0]],
                [[0, surprise], [0, surprise]],
                [[surprise, 0], [surprise, 0]],
                [[0, _OPEN_CHANGE], [_OPEN_CHANGE, 0]],
            ]
        )
        cases = [self._open[self._trace[rows]], self.adds[rows] > 0, self.deletes[rows] > 0]
        return readings, by_kind[np.select(cases, [anything, add, delete], keep)]

    @staticmethod
    def _forward(readings: Costs, changes: Costs) -> Costs:
        best = readings.copy()
        for at in range(1, best.shape[1]):
            ways = best[:, at - 1, :, None] + changes[:, at - 1]
            best[:, at] += np.minimum(ways[:, 0], ways[:, 1])
        return best


def _rate(count: int, total: int) -> float:
    return min(0.3, max(_NEVER, float(count / max(1, total))))
