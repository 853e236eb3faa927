"""A task's state space with states as bit sets, fast enough for small searches in Python."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from hwm.symbolic.actions import Action
from hwm.symbolic.deadline import check_time
from hwm.symbolic.logic import And, Atom, Formula, Not, Or, conjunction, conjuncts
from hwm.symbolic.obstructions import ObstructedTask
from hwm.symbolic.task import Effects

_COST_UNITS = 10**9
"""Weight of a cost of 1. Each step adds one more, so that among plans of equal cost the shorter wins."""


@dataclass(frozen=True, slots=True)
class Test:
    """A ground condition on a bit set."""

    true: int
    false: int
    choices: tuple[tuple[Test, ...], ...]
    """In each of these groups, at least one must pass."""

    def passes(self, state: int) -> bool:
        if state & self.true != self.true or state & self.false:
            return False
        return not self.choices or all(any(test.passes(state) for test in group) for group in self.choices)


@dataclass(frozen=True, slots=True, eq=False)
class PackedOperator:
    """A ground action over bit sets: its precondition, its effects and its weight in a search."""

    action: Action
    """The action under its name in the user's task."""
    test: Test
    adds: int
    deletes: int
    conditional: tuple[tuple[Test, int, bool], ...]
    weight: int

    def step(self, state: int) -> int | None:
        """Return the next state, or None if the operator is not applicable."""
        test = self.test
        if state & test.true != test.true or (test.false or test.choices) and not test.passes(state):
            return None
        if not self.conditional:
            return state & ~self.deletes | self.adds
        changes = [0, 0]
        for condition, bit, value in self.conditional:
            if condition.passes(state):
                changes[value] |= bit
        return state & ~changes[False] | changes[True]


Path = list[PackedOperator]


def weight(path: Iterable[PackedOperator]) -> int:
    return sum(operator.weight for operator in path)


def bits(mask: int) -> Iterator[int]:
    while mask:
        lowest = mask & -mask
        yield lowest
        mask ^= lowest


class Space:
    """A task's ground operators, start and goal as bit sets, for the searches that run in this process.

    It has all reachable actions, or only the given `actions`. No order in it depends on hashing.
    """

    def __init__(self, obstructed: ObstructedTask, actions: Iterable[Action] | None = None) -> None:
        task = self._task = obstructed.task
        self._bits: dict[Atom, int] = {}
        private = task.ground_actions() if actions is None else map(obstructed.private, actions)
        self.operators = {
            obstructed.public(action): self._operator(obstructed.public(action), effects)
            for action in private
            if (effects := task.effects(action)) is not None
        }
        self.goals = [self._test(goal) for goal in task.ground_goals]
        self.goal = self._test(conjunction(task.ground_goals))
        self.start = self._mask(task.init)
        self.index_by([self.start])

    def index_by(self, typical: Sequence[int]) -> None:
        """File each operator under the precondition that is least often true in the typical states."""
        frequency = Counter(bit for state in typical for bit in bits(state))
        self._filed: defaultdict[int, Path] = defaultdict(list)
        for operator in self.operators.values():
            check_time()
            self._filed[min(bits(operator.test.true), key=frequency.__getitem__, default=0)].append(operator)
        self._keys = sum(self._filed)

    def successors(self, state: int) -> list[tuple[PackedOperator, int]]:
        """Return each operator that is applicable in `state`, with the state that it leads to."""
        check_time()
        found = []
        for key in (0, *bits(state & self._keys)):
            for operator in self._filed[key]:
                needed = operator.test.true
                if state & needed == needed and (after := operator.step(state)) is not None:
                    found.append((operator, after))
        return found

    def states(self, path: Iterable[PackedOperator]) -> list[int]:
        """Return the start and the state after each step, up to the first step that is not applicable."""
        states = [self.start]
        for operator in path:
            if (after := operator.step(states[-1])) is None:
                break
            states.append(after)
        return states

    def _mask(self, atoms: Iterable[Atom]) -> int:
        mask = 0
        for atom in sorted(atoms):
            if atom[0] not in self._task.static_predicates:
                mask |= self._bits.get(atom) or self._bits.setdefault(atom, 1 << len(self._bits))
        return mask

    def _test(self, formula: Formula) -> Test:
        parts = conjuncts(formula)
        true = [part for part in parts if isinstance(part, tuple)]
        false = [part.body for part in parts if isinstance(part, Not) and isinstance(part.body, tuple)]
        choices = [tuple(map(self._test, part.parts)) for part in parts if isinstance(part, Or)]
        static, init = self._task.static_predicates, self._task.init
        if any(a[0] in static and a not in init for a in true) or any(
            a[0] in static and a in init for a in false
        ):
            choices = [()]
        return Test(self._mask(true), self._mask(false), tuple(choices))

    def _operator(self, action: Action, effects: Effects) -> PackedOperator:
        check_time()
        rest = () if effects.rest is None else (effects.rest,)
        test = self._test(And((*effects.preconditions, *map(Not, effects.forbidden), *rest)))
        conditional = tuple(
            (self._test(c.condition), self._mask([c.atom]), c.value) for c in effects.conditional
        )
        adds, deletes = self._mask(effects.adds), self._mask(effects.deletes)
        return PackedOperator(action, test, adds, deletes, conditional, round(effects.cost * _COST_UNITS) + 1)
