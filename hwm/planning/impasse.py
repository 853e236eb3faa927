"""What a repair is given, and what it proposes."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from hwm.planning.agenda import Agenda
from hwm.planning.refinement import DeadEnd, Refinement, Refiner
from hwm.skills.library import Skills
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class Insertion(NamedTuple):
    """Moves to be made before the agenda's move of the index `before`, within the same step."""

    before: int
    moves: tuple[Move, ...]
    replaces: int = 0
    """How many moves, from there on, they take the place of."""
    then: Move | None = None
    """What the move at the dead end becomes after them, if it is to be made in another way."""


@dataclass(frozen=True, eq=False)
class Impasse:
    """A plan as far as it has been refined, and what a repair needs to think about it."""

    scene: Scene
    skills: Skills
    refiner: Refiner
    belief: Belief
    agenda: Agenda
    refinement: Refinement
    """For a precaution, it is empty."""

    @property
    def dead_end(self) -> DeadEnd:
        assert self.refinement.dead_end is not None
        return self.refinement.dead_end

    def state_before(self, index: int) -> Belief:
        """As it is imagined before the move of an index, which the refinement must have got to."""
        return self.refinement.motion_plans[index - 1].end if index else self.belief

    def last_free_hand(self) -> tuple[int, Belief]:
        """The index of the last move up to the dead end before which the hand is empty, or else 0; and that state."""
        index = min(self.dead_end.index, len(self.refinement.motion_plans))
        while index and self.state_before(index).held is not None:
            index -= 1
        return index, self.state_before(index)


Repair = Callable[[Impasse], Iterator[Insertion]]
