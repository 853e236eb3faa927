"""How a model that has learned from earlier searches may guide the optimiser. Physics keeps the last word."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Protocol

from numpy.random import Generator

from hwm.imagination.draws import Draws
from hwm.imagination.objectives import Objective
from hwm.imagination.room import Room
from hwm.imagination.strokes import Stroke


class Guide(Protocol):
    """Advises one search."""

    def sifted(self, tried: Sequence[Stroke], parents: Sequence[Stroke]) -> Iterable[Stroke]:
        """The most promising of many strokes, the best first. `parents` are the best of those `tried` so far."""


class StrokeModel(Protocol):
    """What makes a guide for each search."""

    def guide(self, room: Room, objective: Objective, draws: Draws, rng: Generator) -> Guide: ...
