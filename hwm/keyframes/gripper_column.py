"""Which column of a data set's actions works the gripper, by the data's own evidence."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hwm.geometry.pose import Array

_LAGS = (0, 2, 5, 10)  # Frames by which the fingers may follow their command.
_FOLLOWS = 0.6  # The correlation from which they do.
_ONE_ARM = 8  # Columns at most: up to seven joints, and the gripper.
STILL = 0.004
"""Fingers that move by less have not been worked."""


@dataclass(frozen=True)
class GripperColumn:
    """The column of a data set's actions that opens and closes the gripper."""

    index: int
    middle: float
    sign: float
    """1 if what is above the `middle` closes."""
    evidence: str

    def closed(self, actions: Array) -> Array:
        return self.sign * _held(actions[:, self.index] - self.middle) > 0


class Ambiguous(Exception):
    """Its argument lists the columns that it may be."""


def gripper_column(
    actions: Sequence[Array], fingers: Sequence[Array] | None, given: int | None = None
) -> GripperColumn | None:
    """Of some demonstrations. None where the fingers themselves are better evidence than any column."""
    pooled = np.concatenate(actions)
    low, high, last = pooled.min(axis=0), pooled.max(axis=0), pooled.shape[1] - 1
    middles = np.where(low < 0, 0.0, (low + high) / 2 * (high > low))
    switches = np.flatnonzero(
        (high > low) & (((pooled == low) | (pooled == high) | (pooled == 0)).mean(0) > 0.99)
    )
    follows = None if fingers is None else _correlations([_held(each - middles) for each in actions], fingers)

    def column(index: int, evidence: str) -> GripperColumn:
        # Only of two sliding fingers is it known that smaller values are more closed.
        opens = fingers and follows is not None and fingers[0].shape[1] <= 2 and follows[index] > _FOLLOWS
        return GripperColumn(index, float(middles[index]), -1.0 if opens else 1.0, evidence)

    if given is not None:
        return column(given, "it was given")
    if follows is not None:
        scores = np.abs(follows) + 0.2 * np.isin(np.arange(last + 1), switches)
        if abs(follows[best := int(scores.round(2).argmax())]) > _FOLLOWS:
            return column(best, "the fingers follow it")
    if last < _ONE_ARM and (last in switches or not len(switches)):
        return column(last, "it is the last of one arm's")
    if fingers is not None:
        return None
    if len(switches) == 1:
        return column(int(switches[0]), "it alone is a switch")
    raise Ambiguous(switches.tolist())


def gaps_of(fingers: Array) -> Array:
    return np.asarray(np.abs(fingers).sum(axis=1))


def _held(commands: Array) -> Array:
    """With each 0 replaced by what came before it."""
    rows = np.arange(len(commands)).reshape(-1, *[1] * (commands.ndim - 1))
    return np.take_along_axis(commands, np.maximum.accumulate(rows * (commands != 0), axis=0), axis=0)


def _correlations(actions: Sequence[Array], fingers: Sequence[Array]) -> Array | None:
    """Of each column with the fingers' gap, at the lag that suits it best. None if they never move."""
    gaps, found = [gaps_of(each) for each in fingers], []
    if np.ptp(np.concatenate(gaps)) < STILL:
        return None
    commands = np.concatenate(actions)
    commands = commands - commands.mean(axis=0)
    for lag in _LAGS:
        later = np.concatenate([gap[np.minimum(np.arange(len(gap)) + lag, len(gap) - 1)] for gap in gaps])
        later -= later.mean()
        found.append(later @ commands / (np.linalg.norm(later) * np.linalg.norm(commands, axis=0) + 1e-12))
    return np.take_along_axis(np.array(found), np.abs(found).argmax(axis=0)[None], axis=0)[0]
