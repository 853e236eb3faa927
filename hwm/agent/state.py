"""What the agent takes to be so, and means to do: the one state that its loops share."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Protocol

from hwm.planning.agenda import Agenda
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.task import PddlTask
from hwm.world.protocols import Observation
from hwm.world.scene import Belief, Scene


class Perception(Protocol):
    """Estimates the state from observations. Pass an object with this method as `perception`."""

    def update(self, scene: Scene, observation: Observation, expected: Belief) -> Belief:
        """The state that an observation shows, given the one that was expected."""


@dataclass(eq=False)
class AgentState:
    """What the agent believes and intends at present: its task, facts, belief, agenda and obstructions."""

    task: PddlTask
    """The user's task, less the goals on whatever has been given up."""
    facts: State
    belief: Belief
    agenda: Agenda = ()
    obstructions: tuple[Obstruction, ...] = ()
    done: int = 0
    """How many actions have been carried out."""
    origin: State = frozenset()
    """The facts that the present plan started from."""
    taken: list[Action] = field(default_factory=list)
    """The steps of the present plan that are done."""

    def complete(self, action: Action) -> None:
        """Note that an action is done, by applying its effects. The next look corrects what did not come true."""
        self.facts, self.obstructions = (
            self.task.apply(self.facts, action),
            advance(self.obstructions, action),
        )
        self.taken.append(action)
        self.done += 1
