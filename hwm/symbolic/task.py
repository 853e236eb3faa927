"""A planning task: a domain and a problem, read and checked."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any

from hwm.symbolic.actions import Action, Effects, Plan, Schema
from hwm.symbolic.grounding import Grounder
from hwm.symbolic.logic import (
    EQUALS,
    TRUE,
    And,
    Atom,
    Formula,
    Not,
    Parameter,
    State,
    conjuncts,
    format_atom,
    holds,
    literals,
    substitute,
)

__all__ = ["Action", "Atom", "Effects", "Parameter", "Plan", "Schema", "State", "PddlTask", "format_atom"]


@dataclass(frozen=True, repr=False)
class PddlTask:
    """A symbolic planning task: the objects, action schemas, initial state and goal of a PDDL domain and problem.

    `hwm.Task` holds one of these as its `task`, beside the binding and the scene.

    Derived predicates are replaced by their definitions on reading, so they appear in no state, schema or
    goal. Two tasks are equal if they mean the same, wherever and however they were written.
    """

    name: str
    domain_name: str
    supertypes: Mapping[str, frozenset[str]]
    """For each type, the types that it is a kind of, itself and "object" included."""
    objects: Mapping[str, str]
    """The type of each object, constants included, in the order of the files."""
    predicates: Mapping[str, tuple[str, ...]]
    """The parameter types of each predicate. A type is a name or "(either a b)"; `is_a` takes both."""
    schemas: Mapping[str, Schema]
    init: State = frozenset()
    goal: Formula = TRUE
    values: Mapping[Atom, float] = field(default_factory=dict)
    """The values of the functions that action costs refer to."""
    derived_predicates: frozenset[str] = frozenset()
    """Names only; these are not in `predicates`."""
    domain_file: str = field(default="", compare=False)
    problem_file: str = field(default="", compare=False)
    init_lines: Mapping[Atom, int] = field(default_factory=dict, compare=False)
    """The line of each atom of `:init` in the problem file."""
    warnings: tuple[str, ...] = field(default=(), compare=False)
    """What was odd about the files, for the caller to show."""

    def __repr__(self) -> str:
        return f"<Task {self.name} of {self.domain_name}: {len(self.objects)} objects>"

    def __hash__(self) -> int:
        return hash((self.name, self.domain_name, self.init, self.goal))

    def __getstate__(self) -> dict[str, Any]:
        # Cached groundings are large and quick to rebuild.
        return {item.name: getattr(self, item.name) for item in fields(self)}

    @property
    def types(self) -> tuple[str, ...]:
        return tuple(self.supertypes)

    @cached_property
    def static_predicates(self) -> frozenset[str]:
        """The predicates that no action changes."""
        changed = {change.atom[0] for schema in self.schemas.values() for change in schema.changes}
        return frozenset(self.predicates) - changed

    @cached_property
    def grounder(self) -> Grounder:
        return Grounder(self.supertypes, self.objects, self.schemas, self.values)

    def is_a(self, obj: str, type: str) -> bool:
        return obj in self.grounder.members(type)

    def effects(self, action: Action) -> Effects | None:
        """Return the ground action, or None if its name or arguments are not of this task."""
        return self.grounder.effects(action)

    def applicable(self, state: State, action: Action) -> bool:
        effects = self.grounder.effects(action)
        return effects is not None and effects.applicable(state)

    def precondition(self, action: Action) -> Formula:
        schema = self.schemas[action.name]
        names = [parameter.name for parameter in schema.parameters]
        return substitute(schema.condition, dict(zip(names, action.args, strict=True)))

    def failing(self, state: State, formula: Formula) -> tuple[Formula, ...]:
        """Return the top-level conjuncts of the formula that do not hold."""
        return tuple(part for part in conjuncts(formula) if not holds(self.grounder.expand(part), state))

    def apply(self, state: State, action: Action) -> State:
        """Return the state after the action, whether or not its precondition holds."""
        effects = self.grounder.effects(action)
        if effects is None:
            raise KeyError(f"{action} is not an action of this task")
        return effects.apply(state)

    @cached_property
    def ground_goals(self) -> tuple[Formula, ...]:
        """The goal's top-level conjuncts, with quantifiers expanded."""
        return tuple(self.grounder.expand(part) for part in conjuncts(self.goal))

    def satisfied(self, state: State) -> bool:
        return all(holds(part, state) for part in self.ground_goals)

    def goal_share(self, state: State) -> float:
        """Return the share of the goal's top-level conjuncts that hold."""
        goals = self.ground_goals
        return sum(holds(part, state) for part in goals) / len(goals) if goals else 1.0

    @cached_property
    def goal_literals(self) -> tuple[tuple[Atom, bool], ...]:
        """The atoms that the goal needs in every case, each with its truth value. A `forall` is expanded."""
        parts = dict.fromkeys(part for goal in self.ground_goals for part in conjuncts(goal))
        return tuple(next(literals(part)) for part in parts if isinstance(part, tuple | Not))

    def with_init(self, state: Iterable[Atom]) -> PddlTask:
        return self._changed(init=frozenset(state))

    def with_goal(self, goal: Formula) -> PddlTask:
        return self._changed(goal=goal)

    def without_goals_on(self, objects: Iterable[str]) -> PddlTask:
        """Drop the goal's conjuncts that mention any of the objects; a `forall` keeps its other cases."""
        gone = frozenset(objects)

        def mentions(formula: Formula) -> bool:
            return any(not gone.isdisjoint(atom[1:]) for atom, _ in literals(formula))

        kept: list[Formula] = []
        for part, ground in zip(conjuncts(self.goal), self.ground_goals, strict=True):
            if isinstance(ground, And) and mentions(ground):
                kept += [case for case in ground.parts if not mentions(case)]
            elif not mentions(part):
                kept.append(part)
        return self.with_goal(And(tuple(kept)))

    def objects_in(self, formulas: Iterable[Formula]) -> tuple[str, ...]:
        """Return the objects that the formulas name, in order of appearance."""
        atoms = (atom for formula in formulas for atom, _ in literals(formula) if atom[0] != EQUALS)
        return tuple(dict.fromkeys(term for atom in atoms for term in atom[1:] if term in self.objects))

    def ground_actions(self) -> Mapping[Action, Effects]:
        """Return, in sorted order, the actions reachable from `init` if nothing were ever deleted."""
        return self._reachable

    @cached_property
    def _reachable(self) -> Mapping[Action, Effects]:
        return self.grounder.reachable(self.init, self.static_predicates)

    def _changed(self, **changes: Any) -> PddlTask:
        task = replace(self, **changes)
        task.__dict__["grounder"] = self.grounder  # Its caches depend on neither the start nor the goal.
        return task
