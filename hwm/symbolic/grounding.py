"""Putting objects in place of variables."""

from __future__ import annotations

import itertools
import math
from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence

from hwm.errors import InputError
from hwm.symbolic.actions import Action, AtomEffect, Effects, Schema
from hwm.symbolic.deadline import check_time
from hwm.symbolic.logic import (
    EQUALS,
    FALSE,
    TRUE,
    And,
    Atom,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    State,
    bind,
    conjunction,
    conjuncts,
    disjunction,
)

MAX_GROUND_ACTIONS = 300_000

Values = Mapping[str, str]
"""The object that each variable stands for."""


def alternatives(type: str) -> list[str]:
    """Return the type names in "(either a b)", or the one name of a plain type."""
    return type[1:-1].split()[1:] if type.startswith("(") else [type]


class Grounder:
    """Grounds the formulas and actions of one domain over one set of objects, and remembers the results."""

    def __init__(
        self,
        supertypes: Mapping[str, frozenset[str]],
        objects: Mapping[str, str],
        schemas: Mapping[str, Schema],
        values: Mapping[Atom, float],
    ) -> None:
        self._supertypes, self._objects, self._schemas, self._values = supertypes, objects, schemas, values
        self._has_costs = any(schema.costs for schema in schemas.values())
        self._members: dict[str, dict[str, None]] = {}
        self._effects: dict[Action, Effects] = {}

    def members(self, type: str) -> Mapping[str, None]:
        """Return the objects of a type, as an ordered set."""
        if type not in self._members:
            wanted = alternatives(type)
            self._members[type] = {
                name: None
                for name, own in self._objects.items()
                if any(not self._supertypes[kind].isdisjoint(wanted) for kind in alternatives(own))
            }
        return self._members[type]

    def assignments(self, variables: Sequence[Parameter], values: Values) -> Iterator[Values]:
        """Yield every extension of `values` to the variables."""
        names = [variable.name for variable in variables]
        for objects in itertools.product(*(self.members(variable.type) for variable in variables)):
            check_time()
            yield {**values, **dict(zip(names, objects, strict=True))}

    def expand(self, formula: Formula, values: Values | None = None, positive: bool = True) -> Formula:
        """Return a ground formula with no quantifier or equality, and `not` only on atoms."""
        values = values or {}
        if isinstance(formula, tuple):
            atom = bind(formula, values)
            if atom[0] == EQUALS:
                return TRUE if (atom[1] == atom[2]) == positive else FALSE
            return atom if positive else Not(atom)
        if isinstance(formula, Not):
            return self.expand(formula.body, values, not positive)
        if isinstance(formula, And | Or):
            parts = [self.expand(part, values, positive) for part in formula.parts]
        else:
            cases = self.assignments(formula.variables, values)
            parts = [self.expand(formula.body, case, positive) for case in cases]
        return conjunction(parts) if isinstance(formula, And | Forall) == positive else disjunction(parts)

    def effects(self, action: Action) -> Effects | None:
        known = self._effects.get(action)
        if known is not None:
            return known
        schema = self._schemas.get(action.name)
        if schema is None or len(schema.parameters) != len(action.args):
            return None
        values = {}
        for parameter, arg in zip(schema.parameters, action.args, strict=True):
            if arg not in self.members(parameter.type):
                return None
            values[parameter.name] = arg
        self._effects[action] = effects = self._ground(schema, values)
        return effects

    def _ground(self, schema: Schema, values: Values) -> Effects:
        check_time()
        needed, forbidden, rest = [], [], []
        for part in conjuncts(self.expand(schema.condition, values)):
            if isinstance(part, tuple):
                needed.append(part)
            elif isinstance(part, Not) and isinstance(part.body, tuple):
                forbidden.append(part.body)
            else:
                rest.append(part)
        changes = []
        for change in schema.changes:
            for case in self.assignments(change.variables, values) if change.variables else (values,):
                condition = TRUE if change.condition is TRUE else self.expand(change.condition, case)
                if condition != FALSE:
                    changes.append((bind(change.atom, case), change.value, condition))
        is_conditional = any(condition != TRUE for _, _, condition in changes)
        terms = (self._values.get(bind(c, values), 0.0) if isinstance(c, tuple) else c for c in schema.costs)
        return Effects(
            preconditions=frozenset(needed),
            adds=frozenset([atom for atom, value, _ in changes if value]),
            deletes=frozenset([atom for atom, value, _ in changes if not value]),
            forbidden=frozenset(forbidden),
            rest=conjunction(rest) if rest else None,
            conditional=tuple(AtomEffect(*change) for change in changes) if is_conditional else (),
            cost=math.fsum(terms) if self._has_costs else 1.0,
        )

    def reachable(self, init: State, static: frozenset[str]) -> dict[Action, Effects]:
        """Return the actions that become applicable under the delete relaxation, in sorted order."""
        facts = _Facts()
        found: dict[Action, Effects] = {}
        waiting: dict[Action, Effects] = {}
        fresh, first_round = set(init), True
        while fresh or first_round:
            facts.add(fresh)
            # Matching is much cheaper than grounding, so the limit is checked in between.
            matched: set[Action] = set()
            for schema in self._schemas.values():
                for action in self._matches(schema, facts, fresh, first_round):
                    matched.add(action)
                    if len(found) + len(waiting) + len(matched) > MAX_GROUND_ACTIONS:
                        raise _too_many(schema)
            waiting |= {action: effects for action in matched if (effects := self.effects(action))}
            fresh, first_round = set(), False
            for action, effects in list(waiting.items()):
                check_time()
                if any(atom[0] in static and atom in init for atom in effects.forbidden):
                    del waiting[action]
                elif effects.preconditions <= facts.all and may_hold(effects.rest or TRUE, facts.all):
                    found[action] = waiting.pop(action)
                    fresh |= effects.adds - facts.all
        return {action: found[action] for action in sorted(found, key=lambda a: (a.name, a.args))}

    def matching(self, schema: Schema, state: State) -> Iterator[Action]:
        """Yield, in a fixed order, the schema's actions whose positive preconditions hold in the state."""
        facts = _Facts()
        facts.add(sorted(state))
        return self._matches(schema, facts, set(), True)

    def _matches(
        self, schema: Schema, facts: _Facts, fresh: set[Atom], first_round: bool
    ) -> Iterator[Action]:
        """Yield the actions whose positive preconditions are all among the facts, one of them fresh."""
        patterns = schema.preconditions
        names = [parameter.name for parameter in schema.parameters]
        allowed = {parameter.name: self.members(parameter.type) for parameter in schema.parameters}
        free = [p for p in schema.parameters if not any(p.name in pattern for pattern in patterns)]
        if math.prod(len(allowed[parameter.name]) for parameter in free) > MAX_GROUND_ACTIONS:
            raise _too_many(schema)

        def join(todo: Sequence[Atom], values: Values) -> Iterator[Values]:
            stack = [(todo, values)]
            while stack:
                check_time()
                todo, values = stack.pop()
                if not todo:
                    yield from self.assignments(free, values) if free else (values,)
                    continue
                options = [facts.candidates(pattern, values) for pattern in todo]
                best = min(range(len(todo)), key=lambda index: len(options[index]))
                others = [*todo[:best], *todo[best + 1 :]]
                for atom in options[best]:
                    if (more := _unify(todo[best], atom, values, allowed)) is not None:
                        stack.append((others, more))

        starts: list[tuple[Sequence[Atom], Values]] = [(patterns, {})] if first_round else []
        for index, pattern in enumerate(() if first_round else patterns):
            for atom in fresh:
                if atom[0] == pattern[0] and (start := _unify(pattern, atom, {}, allowed)) is not None:
                    starts.append((patterns[:index] + patterns[index + 1 :], start))
        for todo, start in starts:
            for values in join(todo, start):
                yield Action(schema.name, tuple([values[name] for name in names]))


def may_hold(formula: Formula, reached: set[Atom] | State) -> bool:
    """Evaluate an expanded formula optimistically: any atom can be false, and any reached atom true."""
    if isinstance(formula, tuple):
        return formula in reached
    if isinstance(formula, And):
        return all(may_hold(part, reached) for part in formula.parts)
    if isinstance(formula, Or):
        return any(may_hold(part, reached) for part in formula.parts)
    return True


class _Facts:
    """A growing set of atoms, indexed by predicate and by each argument."""

    def __init__(self) -> None:
        self.all: set[Atom] = set()
        self._index: defaultdict[tuple[str, int, str], list[Atom]] = defaultdict(list)

    def add(self, atoms: Collection[Atom]) -> None:
        self.all.update(atoms)
        for atom in atoms:
            for position, term in enumerate(atom):
                self._index[atom[0], position, term].append(atom)

    def candidates(self, pattern: Atom, values: Values) -> Sequence[Atom]:
        """Return a short list that contains every atom matching the pattern."""
        atom = bind(pattern, values)
        lists = [self._index.get((atom[0], i, term), ()) for i, term in enumerate(atom) if term[0] != "?"]
        if len(lists) == len(atom):
            return (atom,) if atom in self.all else ()
        return min(lists, key=len)


def _unify(
    pattern: Atom, atom: Atom, values: Values, allowed: Mapping[str, Mapping[str, None]]
) -> Values | None:
    more = dict(values)
    for term, name in zip(pattern, atom, strict=True):
        if term not in allowed:
            if term != name:
                return None
        elif more.setdefault(term, name) != name or name not in allowed[term]:
            return None
    return more


def _too_many(schema: Schema) -> InputError:
    return InputError(
        f"the task has more than {MAX_GROUND_ACTIONS:,} ground actions; '{schema.name}' passed the limit",
        hint="Use fewer objects, give the parameters narrower types, or split the action.",
    )
