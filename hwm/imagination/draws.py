"""Blind draws of strokes. They know where a thing is to go and where it can be touched, and nothing else."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array
from hwm.imagination.contacts import Contacts
from hwm.imagination.flight import letting_go
from hwm.imagination.lanes import along_a_lane
from hwm.imagination.objectives import Objective, into_reach
from hwm.imagination.room import Room
from hwm.imagination.strokes import Stroke

_LEANS = 16  # That are asked for, over all the things. Each thing has at least one.
_BEYOND = 0.15  # [m] past its easy reach, where even a stretched arm no longer gets behind a thing.
_PINCHING = 0.4  # The share of an empty hand's draws. Few of them have room.
_IN_A_LANE = 0.5  # The share of a tool's draws that are for several things at once, where there are several.


class Draws:
    """Draws strokes for an objective from one state, with the bare hand or with what that holds."""

    def __init__(self, room: Room, objective: Objective, rng: np.random.Generator, lets_go: bool) -> None:
        self._room, self._rng, self.lets_go, state = room, rng, lets_go, room.state
        names = [name for name in objective.things if name in state.poses]
        asked = names * max(1, _LEANS // (len(names) or 1))
        self.leans = [(x, lean) for x in asked if (lean := objective.lean(state, x, rng)) is not None]
        """Things that are to move, each with a shift that may help."""

    @cached_property
    def lead_out_of_reach(self) -> bool:
        """Whether every place that a thing is to go to is well beyond where the arm works with ease."""
        scene, state = self._room.scene, self._room.state
        places = [
            state.poses[x].position + lean for x, lean in self.leans if x in scene.movable and lean.any()
        ]
        return bool(places) and all(
            np.linalg.norm(into_reach(scene, state, place)) > _BEYOND for place in places
        )

    @cached_property
    def _several(self) -> list[tuple[str, Array]]:
        """The leans of loose things that have a way to go, if the objective is of more than one such thing."""
        leans = [(x, lean) for x, lean in self.leans if x in self._room.scene.movable and lean[:2].any()]
        return leans if len({name for name, _ in leans}) > 1 else []

    def draw(self) -> Stroke | None:
        """None if this draw has no room. Another may well have."""
        stroke = self.rough()
        return stroke and self._room.freed(stroke)

    def rough(self) -> Stroke | None:
        """A draw that has not yet been fitted in among the bodies."""
        room, rng, state = self._room, self._rng, self._room.state
        if not self.leans:
            return None
        name, lean = self.leans[rng.integers(len(self.leans))]
        if name == state.held:
            stroke = letting_go(room, state.poses[name].position + lean, rng)
        elif self.lets_go:
            stroke = letting_go(room, rng.choice(room.surface(name)[0]), rng)
        elif name in room.scene.jointed:
            stroke = Contacts(room, name, lean, rng).along_the_joint()
        elif state.held is not None and self._several and rng.random() < _IN_A_LANE:
            stroke = along_a_lane(room, self._several, rng)
        elif state.held is None and rng.random() < _PINCHING:
            stroke = Contacts(room, name, lean, rng).pinching()
        else:
            stroke = Contacts(room, name, lean, rng).touching()
        return stroke
