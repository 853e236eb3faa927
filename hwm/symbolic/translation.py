"""A task as a unified-planning problem, under generated names that every engine accepts."""

from __future__ import annotations

from collections import OrderedDict
from collections.abc import Mapping, Sequence
from typing import Any

from unified_planning import model
from unified_planning.environment import Environment

from hwm.symbolic.actions import Action, Schema
from hwm.symbolic.logic import EQUALS, TRUE, And, Atom, Exists, Formula, Not, Or, Parameter, conjuncts
from hwm.symbolic.task import PddlTask

_Scope = Mapping[str, Any]


class Translation:
    """Builds a unified-planning `problem` from a task, and maps an engine's steps back to the task's actions.

    Types become static predicates over one type, which covers `either` and multiple inheritance.
    """

    def __init__(self, task: PddlTask, environment: Environment) -> None:
        self._task, self._environment = task, environment
        self._build = environment.expression_manager
        self._thing = environment.type_manager.UserType("thing")
        self.problem = model.Problem("task", environment)
        self._objects = {
            name: model.Object(f"o{index}", self._thing, environment)
            for index, name in enumerate(task.objects)
        }
        self.problem.add_objects(self._objects.values())
        self._fluents: dict[str, Any] = {}
        self._variables = 0
        self._names = {f"o{index}": name for index, name in enumerate(task.objects)}
        for name, types in task.predicates.items():
            self._add_fluent(name, len(types))
        for atom in sorted(task.init):
            self.problem.set_initial_value(self._atom(atom, {}), True)
        # No plan needs an action without effects, and Fast Downward rejects one.
        actions = {self._add_action(schema): schema for schema in task.schemas.values() if schema.changes}
        for goal in task.ground_goals:
            for part in conjuncts(goal):
                self.problem.add_goal(self._formula(part, {}))
        self._add_costs(actions)

    def action(self, name: str, args: Sequence[str]) -> Action:
        """Return the task's action for a step of the engine's plan."""
        return Action(self._names[name], tuple(self._names[arg] for arg in args))

    def _add_fluent(self, name: str, arity: int, numeric: bool = False) -> None:
        types = self._environment.type_manager
        signature = OrderedDict((f"x{index}", self._thing) for index in range(arity))
        kind = types.IntType() if numeric else types.BoolType()
        self._fluents[name] = model.Fluent(f"p{len(self._fluents)}", kind, signature, self._environment)
        self.problem.add_fluent(self._fluents[name], default_initial_value=0 if numeric else False)

    def _atom(self, atom: Atom, scope: _Scope) -> Any:
        args = [scope[term] if term in scope else self._objects[term] for term in atom[1:]]
        return self._build.Equals(*args) if atom[0] == EQUALS else self._fluents[atom[0]](*args)

    def _type_tests(self, variables: Sequence[Parameter], scope: _Scope) -> list[Any]:
        tests = []
        for variable in variables:
            members, name = self._task.grounder.members(variable.type), f"type {variable.type}"
            if len(members) < len(self._objects):
                if name not in self._fluents:
                    self._add_fluent(name, 1)
                    for member in members:
                        self.problem.set_initial_value(self._atom((name, member), {}), True)
                tests.append(self._atom((name, variable.name), scope))
        return tests

    def _declare(self, variables: Sequence[Parameter]) -> dict[str, Any]:
        first, self._variables = self._variables, self._variables + len(variables)
        return {
            variable.name: model.Variable(f"v{index}", self._thing, self._environment)
            for index, variable in enumerate(variables, first)
        }

    def _formula(self, formula: Formula, scope: _Scope) -> Any:
        build = self._build
        if isinstance(formula, tuple):
            return self._atom(formula, scope)
        if isinstance(formula, Not):
            return build.Not(self._formula(formula.body, scope))
        if isinstance(formula, And | Or):
            parts = [self._formula(part, scope) for part in formula.parts]
            return build.And(parts) if isinstance(formula, And) else build.Or(parts)
        declared = self._declare(formula.variables)
        inner = {**scope, **declared}
        tests, body = self._type_tests(formula.variables, inner), self._formula(formula.body, inner)
        if not declared:
            return body
        if isinstance(formula, Exists):
            return build.Exists(build.And(*tests, body), *declared.values())
        return build.Forall(build.Or(*map(build.Not, tests), body), *declared.values())

    def _add_action(self, schema: Schema) -> Any:
        name = f"a{len(self.problem.actions)}"
        self._names[name] = schema.name
        signature = OrderedDict((f"x{index}", self._thing) for index in range(len(schema.parameters)))
        action = model.InstantaneousAction(name, signature, self._environment)
        scope = {ours.name: theirs for ours, theirs in zip(schema.parameters, action.parameters, strict=True)}
        for test in self._type_tests(schema.parameters, scope):
            action.add_precondition(test)
        for part in conjuncts(schema.condition):
            action.add_precondition(self._formula(part, scope))
        for change in schema.changes:
            declared = self._declare(change.variables)
            inner = {**scope, **declared}
            tests = self._type_tests(change.variables, inner)
            if change.condition != TRUE:
                tests.append(self._formula(change.condition, inner))
            atom = self._atom(change.atom, inner)
            action.add_effect(atom, change.value, self._build.And(tests), forall=declared.values())
        self.problem.add_action(action)
        return action

    def _add_costs(self, actions: Mapping[Any, Schema]) -> None:
        terms = [cost for schema in actions.values() for cost in schema.costs]
        if not terms:
            return
        # Engines take whole numbers that fit 32 bits, even when summed over a plan.
        numbers = [*self._task.values.values(), *(term for term in terms if not isinstance(term, tuple))]
        scale = 1.0 if all(number.is_integer() for number in numbers) else 1000.0
        scale = min(scale, 1e6 / max([1.0, *numbers]))
        for term in terms:
            if isinstance(term, tuple) and f"cost {term[0]}" not in self._fluents:
                self._add_fluent(f"cost {term[0]}", len(term) - 1, numeric=True)
        for (name, *args), value in sorted(self._task.values.items()):
            self.problem.set_initial_value(self._atom((f"cost {name}", *args), {}), round(value * scale))
        costs = {}
        for action, schema in actions.items():
            scope = {
                ours.name: theirs for ours, theirs in zip(schema.parameters, action.parameters, strict=True)
            }
            parts = [
                self._atom((f"cost {c[0]}", *c[1:]), scope) if isinstance(c, tuple) else round(c * scale)
                for c in schema.costs
            ]
            costs[action] = self._build.Plus(parts)
        self.problem.add_quality_metric(model.MinimizeActionCosts(costs, environment=self._environment))
