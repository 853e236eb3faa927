"""What a domain is learned from: readings of the state, and what was done between them."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import compress

from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State

PAUSE = Action("")
"""Nothing was done, so the readings on both sides of it are of one state."""

Place = tuple[int, int]
"""The number of a trace, and of a step or a reading within it."""


@dataclass(frozen=True)
class SymbolicTrace:
    """One demonstration: a sequence of observed states, and the action between each two."""

    objects: Mapping[str, str]
    """The type of each."""
    states: tuple[State, ...]
    """As they were read, so perhaps wrongly. There is one more than there are actions."""
    actions: tuple[Action | None, ...]
    """None where something was done that has no name."""

    @staticmethod
    def of_steps(
        objects: Mapping[str, str], steps: Iterable[tuple[State, Action | None, State]]
    ) -> SymbolicTrace:
        """Build a trace from (before, action, after) triples, with a `PAUSE` between one step and the next."""
        states, actions = list[State](), list[Action | None]()
        for before, action, after in steps:
            states += [before, after]
            actions += [PAUSE, action]
        return SymbolicTrace(objects, tuple(states), tuple(actions[1:]))

    def pieces(self, length: int) -> Iterator[SymbolicTrace]:
        """Parts of at most `length` actions, each of which begins where the last one ended."""
        for start in range(0, len(self.actions), length):
            end = start + length
            yield replace(self, states=self.states[start : end + 1], actions=self.actions[start:end])


def without_echoes(traces: Sequence[SymbolicTrace]) -> Sequence[SymbolicTrace]:
    """Return the traces without their pauses, if the readings on both sides of a pause never differ.

    Such readings are most likely one that was written down twice, and so no independent evidence.
    """
    pauses = ((trace, at) for trace in traces for at, action in enumerate(trace.actions) if action == PAUSE)
    if any(trace.states[at] != trace.states[at + 1] for trace, at in pauses):
        return traces

    def closed_up(trace: SymbolicTrace) -> SymbolicTrace:
        kept = [action != PAUSE for action in trace.actions]
        return SymbolicTrace(
            trace.objects, tuple(compress(trace.states, [True, *kept])), tuple(compress(trace.actions, kept))
        )

    return list(map(closed_up, traces))


def steps_of(traces: Iterable[SymbolicTrace]) -> Iterator[tuple[Place, Action | None]]:
    """Yield the place and the action of every step that is no pause."""
    for number, trace in enumerate(traces):
        yield from (((number, at), action) for at, action in enumerate(trace.actions) if action != PAUSE)
