"""A task's goal, held against a true state."""

from __future__ import annotations

from collections.abc import Iterator

from hwm.symbolic.logic import And, Atom, Formula, Not, Or, State, format_atom, format_formula, literals
from hwm.world.binding import Binding
from hwm.world.scene import Scene, WorldState
from hwm.world.supports import has_left_the_table


class Goal:
    """Evaluates a task's goal on a true state, and says why it fails.

    An atom about a thing that has left the table never counts, whether the goal wants it true or false.
    """

    def __init__(self, binding: Binding, scene: Scene, state: State, truth: WorldState) -> None:
        """`state` supplies the purely symbolic atoms. The physical ones are read from `truth`."""
        self._binding, self._task, self._scene, self._truth = binding, binding.task, scene, truth
        self._atoms = binding.reconcile(scene, state, truth, accidents=True)
        self._fallen = [name for name in scene.movable if has_left_the_table(scene, truth, name)]

    def holds(self) -> bool:
        return all(map(self._counts, self._task.ground_goals))

    def share(self) -> float:
        """The share of the goal's top-level conjuncts that hold."""
        goals = self._task.ground_goals
        return sum(map(self._counts, goals)) / len(goals) if goals else 1.0

    def objections(self) -> Iterator[str]:
        """Yield each reason why the goal does not hold, in words; nothing if it holds."""
        if self.holds():
            return
        yield from (f"{name} has left the table" for name in self._lost())
        missed = self._missed()
        for atom, wanted in missed:
            if not self._fallen_in(atom):
                fault = self._binding.lacking(self._scene, self._truth, atom) or " does not hold"
                yield format_atom(atom) + (fault if wanted else " holds")
        if not missed:
            yield "the goal does not hold"

    def culprits(self) -> list[str]:
        """The objects that the objections are about."""
        return [*self._lost(), *(name for atom, _ in self._missed() for name in atom[1:])]

    def _missed(self) -> list[tuple[Atom, bool]]:
        return [(atom, wanted) for atom, wanted in self._task.goal_literals if not self._counts(atom, wanted)]

    def _lost(self) -> list[str]:
        """What has left the table, and is named by a part of the goal that fails."""
        failing = (goal for goal in self._task.ground_goals if not self._counts(goal))
        named = {name for goal in failing for atom, _ in literals(goal) for name in self._fallen_in(atom)}
        return [name for name in self._fallen if name in named]

    def _counts(self, formula: Formula, wanted: bool = True) -> bool:
        if isinstance(formula, tuple):
            return (formula in self._atoms) == wanted and not self._fallen_in(formula)
        if isinstance(formula, Not):
            return self._counts(formula.body, not wanted)
        assert isinstance(formula, And | Or), format_formula(formula)
        needs_all = isinstance(formula, And) == wanted
        return (all if needs_all else any)(self._counts(part, wanted) for part in formula.parts)

    def _fallen_in(self, atom: Atom) -> list[str]:
        """The fallen things that an atom is about. One that nothing can change, as `(red a)`, is about none."""
        if not self._fallen:
            return []
        facts = self._binding.observable.get(atom, ())
        if not facts and atom[0] in self._task.static_predicates:
            return []
        names = {*atom[1:], *(name for fact in facts for name in fact.args)}
        return [name for name in self._fallen if name in names]
