"""What a task's predicates mean physically, and how a symbolic state is held against a physical one."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

from hwm.files.toml_file import Source
from hwm.symbolic.logic import literals
from hwm.symbolic.task import Action, Atom, State, Task
from hwm.world.relations import RELATIONS, Fact, Relation, holds
from hwm.world.scene import TABLE, Scene, WorldState


@dataclass(frozen=True)
class Rule:
    """One line of a binding, such as `"(at ?x ?l - shelf)" = "on ?x ?l"`."""

    name: str
    """The predicate, or the action."""
    parameters: tuple[str, ...]
    """Variables (`?x`), or object names that must match."""
    types: tuple[str | None, ...]
    meaning: Fact
    """Its arguments are variables or the names of bodies."""
    source: Source | None = field(default=None, compare=False, repr=False)

    def match(self, task: Task, name: str, args: tuple[str, ...]) -> Fact | None:
        if name != self.name or len(args) != len(self.parameters):
            return None
        for parameter, kind, arg in zip(self.parameters, self.types, args, strict=True):
            if (kind and not task.is_a(arg, kind)) or (parameter[0] != "?" and parameter != arg):
                return None
        values = dict(zip(self.parameters, args, strict=True))
        return self.meaning._replace(args=tuple(values.get(arg, arg) for arg in self.meaning.args))


@dataclass(frozen=True, eq=False)
class Binding:
    """A task's rules. The first rule that matches an atom gives its meaning."""

    task: Task
    predicates: tuple[Rule, ...]
    actions: tuple[Rule, ...] = ()
    relations: Mapping[str, Relation] = field(default_factory=lambda: RELATIONS)

    def meaning(self, atom: Atom) -> Fact | None:
        if atom not in self._meanings:
            self._meanings[atom] = self._first(self.predicates, atom[0], atom[1:])
        return self._meanings[atom]

    def event(self, action: Action) -> Fact | None:
        """The skill that `[actions]` names for an action, with its arguments."""
        return self._first(self.actions, action.name, action.args)

    def facts(self, state: State) -> frozenset[Fact]:
        return frozenset(fact for atom in state if (fact := self.meaning(atom)))

    @cached_property
    def observable(self) -> Mapping[Atom, Fact]:
        """The bound atoms that the domain can ever make true, or that the goal names."""
        atoms = set(self.task.init).union(atom for atom, _ in self.task.goal_literals)
        atoms = atoms.union(*(effects.adds for effects in self.task.ground_actions().values()))
        bound = ((atom, self.meaning(atom)) for atom in sorted(atoms))
        return {atom: fact for atom, fact in bound if fact and not self.relations[fact.relation].static}

    @cached_property
    def symbolic_goals(self) -> tuple[Atom, ...]:
        """The goal's atoms that no relation checks. A static one counts only if the goal needs it in every case."""
        task = self.task
        named = {atom for goal in task.ground_goals for atom, _ in literals(goal)}
        atoms = {
            atom for atom in named if atom[0] in task.predicates and atom[0] not in task.static_predicates
        }
        atoms |= {atom for atom, _ in task.goal_literals}
        return tuple(sorted(atom for atom in atoms if not self._is_checked(atom)))

    def holds(self, scene: Scene, world: WorldState, fact: Fact) -> bool | None:
        return holds(self.relations, scene, world, fact)

    def reconcile(self, scene: Scene, state: State, world: WorldState) -> State:
        """Correct a symbolic state wherever the physical one contradicts it."""
        atoms = set(state)
        for atom, fact in self.observable.items():
            truth = self.holds(scene, world, fact) if self._is_physical(atom, fact) else None
            if truth is not None and world.held is not None and fact.args[:1] == (world.held,):
                truth = self._while_held(atom, fact, state, truth)
            if truth:
                atoms.add(atom)
            elif truth is not None:
                atoms.discard(atom)
        return frozenset(atoms)

    def _is_checked(self, atom: Atom) -> bool:
        fact = self.meaning(atom)
        return fact is not None and not self.relations[fact.relation].static and self._is_physical(atom, fact)

    def _is_physical(self, atom: Atom, fact: Fact) -> bool:
        # `(clear table)`, or a `clear` that no action changes, means only "may be used".
        return fact.relation != "clear" or (fact.args != (TABLE,) and atom in self._changing)

    def _while_held(self, atom: Atom, fact: Fact, state: State, truth: bool) -> bool:
        """Domains differ on whether a held block is `clear`, or still `at` its place: ask their effects."""
        grasps = self._grasps.get(fact.args[0], ())
        if fact.relation not in ("clear", "on", "in") or not grasps:
            return truth
        if any(atom in deletes for deletes in grasps):
            return False
        return truth if fact.relation == "clear" else atom in state

    def _first(self, rules: tuple[Rule, ...], name: str, args: tuple[str, ...]) -> Fact | None:
        return next((fact for rule in rules if (fact := rule.match(self.task, name, args))), None)

    @cached_property
    def _meanings(self) -> dict[Atom, Fact | None]:
        return {}

    @cached_property
    def _changing(self) -> frozenset[Atom]:
        return frozenset().union(*(e.adds | e.deletes for e in self.task.ground_actions().values()))

    @cached_property
    def _grasps(self) -> Mapping[str, list[frozenset[Atom]]]:
        """For each object, the delete effects of every action that takes it into the hand."""
        grasps: dict[str, list[frozenset[Atom]]] = {}
        for effects in self.task.ground_actions().values():
            for fact in self.facts(effects.adds):
                if fact.relation == "holding" and not fact.negated:
                    grasps.setdefault(fact.args[0], []).append(effects.deletes)
        return grasps
