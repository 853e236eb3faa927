"""The room that a chassis has. It travels as the circle that it sweeps, and pulls up as what it is."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from hwm.collision.floor_map import CELL, FloorMap
from hwm.collision.tolerances import BASE_MARGIN, STEP
from hwm.geometry.pose import Array
from hwm.robot.mobile import Chassis
from hwm.world.scene import WorldState


@dataclass(frozen=True, eq=False)
class BaseRoom:
    """Among some bodies, each as it is in one or more states."""

    floor: FloorMap
    chassis: Chassis
    among: Sequence[tuple[WorldState, Collection[str]]]

    @cached_property
    def gaps(self) -> Array:
        """At each point of the map, whichever way it faces."""
        maps = [self.floor.gaps(state, self.chassis.profile, names) for state, names in self.among]
        return np.asarray(np.min(maps, axis=0))

    @property
    def slack(self) -> float:
        """How much more it may have if it faces the right way. Less than the map resolves counts as none."""
        return self.chassis.slack * (self.chassis.slack > CELL / 2)

    def at(self, stances: Array) -> Array:
        """At rows that begin with x, y and yaw."""
        gaps = self.floor.at(self.gaps, stances)
        is_tight = (gaps < BASE_MARGIN + STEP) & (gaps > -self.slack)
        if self.slack and (is_tight := is_tight & self.floor.covers(stances)).any():
            near = self._near(tight := stances[is_tight])
            exact = [self.floor.standing_gaps(state, self.chassis, name, tight) for state, name in near]
            gaps[is_tight] = np.min([gaps[is_tight] + self.slack, *exact], axis=0)
        return gaps

    def _near(self, stances: Array) -> list[tuple[WorldState, str]]:
        bodies = ((state, name) for state, names in self.among for name in names)
        radius = self.chassis.profile[:, 2].max() + BASE_MARGIN + self.slack
        low, high = stances[:, :2].min(axis=0) - radius, stances[:, :2].max(axis=0) + radius
        return [(state, name) for state, name in bodies if self.floor.reaches_into(state, name, low, high)]
