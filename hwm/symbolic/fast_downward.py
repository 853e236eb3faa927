"""Running Fast Downward by its own command line. Through unified-planning, the import alone would take a second."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping, Sequence
from importlib.util import find_spec
from pathlib import Path

from hwm.symbolic.actions import Action, Schema
from hwm.symbolic.logic import EQUALS, And, Atom, Exists, Formula, Not, Or, Parameter, conjuncts
from hwm.symbolic.sandbox import failure, gave_up, run_confined
from hwm.symbolic.task import PddlTask, Plan

_UNSOLVABLE_CODES = (
    10,
    11,
)  # Of its driver: the translator, or the search, has proved that there is no plan.
_GAVE_UP_CODES = (12, 13)  # The search ended, but it may have left out states that lead to the goal.


def search(task: PddlTask, folder: Path, timeout: float, memory: int) -> Plan | None:
    """Run Fast Downward in `folder`. Return its plan, or None if it proves that there is none."""
    text = _PlainPddl(task)
    (folder / "domain.pddl").write_text(text.domain)
    (folder / "problem.pddl").write_text(text.problem)
    code, output = run_confined(command(), folder, timeout, memory)
    if code in _UNSOLVABLE_CODES:
        return None
    if code in _GAVE_UP_CODES:
        raise gave_up("fast-downward")
    if code != 0 or not (folder / "plan.txt").exists():
        raise failure("fast-downward", code, output, memory)
    lines = (folder / "plan.txt").read_text().splitlines()
    return tuple(text.action(line.strip("() ").split()) for line in lines if line.startswith("("))


def command() -> list[str]:
    """Return the command line that solves `domain.pddl` and `problem.pddl` of the current folder into `plan.txt`."""
    package = find_spec("up_fast_downward")
    assert package is not None and package.origin is not None
    driver = Path(package.origin).with_name("downward") / "fast-downward.py"
    return [
        sys.executable,
        str(driver),
        *["--plan-file", "plan.txt", "--alias", "lama-first", "domain.pddl", "problem.pddl"],
    ]


class _PlainPddl:
    """A task as PDDL text for Fast Downward, under generated names.

    Types become static predicates. Costs are left out, as the search ignores them.
    """

    def __init__(self, task: PddlTask) -> None:
        self._task, self._objects = task, {name: f"o{index}" for index, name in enumerate(task.objects)}
        self._predicates = {
            name: (f"p{k}", len(types)) for k, (name, types) in enumerate(task.predicates.items())
        }
        self._init, self._derived = sorted(task.init), list[str]()
        # No plan needs an action without effects, and Fast Downward rejects one.
        self._schemas = {
            f"a{k}": each for k, each in enumerate(s for s in task.schemas.values() if s.changes)
        }
        actions = [self._action(name, schema) for name, schema in self._schemas.items()]
        goal = _list("and", [self._goal(part) for goal in task.ground_goals for part in conjuncts(goal)])
        predicates = (
            _list(name, (f"?x{k}" for k in range(count))) for name, count in self._predicates.values()
        )
        sections = [_list(":constants", self._objects.values()), _list(":predicates", predicates)]
        self.domain = "\n".join(
            ["(define (domain d) (:requirements :adl)", *sections, *self._derived, *actions, ")"]
        )
        init = _list(":init", (self._formula(atom, {}) for atom in self._init))
        self.problem = f"(define (problem p) (:domain d)\n{init}\n(:goal {goal}))"

    def action(self, words: Sequence[str]) -> Action:
        """Return the task's action for the words of one step of Fast Downward's plan."""
        names = list(self._objects)
        return Action(self._schemas[words[0]].name, tuple(names[int(word[1:])] for word in words[1:]))

    def _goal(self, formula: Formula) -> str:
        """Return a goal as text, with a derived predicate for each `or`, which would otherwise be multiplied out."""
        if isinstance(formula, And):
            return _list("and", map(self._goal, formula.parts))
        if not isinstance(formula, Or):
            return self._formula(formula, {})
        body, name = _list("or", map(self._goal, formula.parts)), f"g{len(self._derived)}"
        self._predicates[f"goal {name}"] = name, 0
        self._derived.append(f"(:derived ({name}) {body})")
        return f"({name})"

    def _action(self, name: str, schema: Schema) -> str:
        scope, effects = _declared(schema.parameters, {}), []
        needs = [*self._type_tests(schema.parameters, scope), self._formula(schema.condition, scope)]
        for change in schema.changes:
            inner = _declared(change.variables, scope)
            tests = [*self._type_tests(change.variables, inner), self._formula(change.condition, inner)]
            effect = self._formula(change.atom if change.value else Not(change.atom), inner)
            effect = effect if tests == ["(and)"] else _list("when", [_list("and", tests), effect])
            effects.append(_quantified("forall", change.variables, inner, effect))
        fields = f":precondition {_list('and', needs)} :effect {_list('and', effects)}"
        return f"(:action {name} :parameters ({' '.join(scope.values())}) {fields})"

    def _formula(self, formula: Formula, scope: Mapping[str, str]) -> str:
        if isinstance(formula, tuple):
            name = EQUALS if formula[0] == EQUALS else self._predicates[formula[0]][0]
            return _list(name, (scope.get(term) or self._objects[term] for term in formula[1:]))
        if isinstance(formula, Not):
            return f"(not {self._formula(formula.body, scope)})"
        if isinstance(formula, And | Or):
            return _list(
                type(formula).__name__.lower(), (self._formula(part, scope) for part in formula.parts)
            )
        inner = _declared(formula.variables, scope)
        tests, body = list(self._type_tests(formula.variables, inner)), self._formula(formula.body, inner)
        if isinstance(formula, Exists):
            return _quantified("exists", formula.variables, inner, _list("and", [*tests, body]))
        return _quantified(
            "forall", formula.variables, inner, _list("or", [*(f"(not {t})" for t in tests), body])
        )

    def _type_tests(self, variables: Sequence[Parameter], scope: Mapping[str, str]) -> Iterator[str]:
        for variable in variables:
            members, name = self._task.grounder.members(variable.type), f"type {variable.type}"
            if len(members) < len(self._objects):
                if name not in self._predicates:
                    self._predicates[name] = f"p{len(self._predicates)}", 1
                    self._init += list[Atom]((name, member) for member in members)
                yield self._formula((name, variable.name), scope)


def _declared(variables: Sequence[Parameter], scope: Mapping[str, str]) -> dict[str, str]:
    first = max((int(name[2:]) + 1 for name in scope.values()), default=0)
    return {**scope, **{variable.name: f"?x{k}" for k, variable in enumerate(variables, first)}}


def _quantified(word: str, variables: Sequence[Parameter], scope: Mapping[str, str], body: str) -> str:
    return f"({word} ({' '.join(scope[each.name] for each in variables)}) {body})" if variables else body


def _list(head: str, items: Iterable[str]) -> str:
    return f"({' '.join((head, *items))})"
