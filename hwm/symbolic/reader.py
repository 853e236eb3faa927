"""The one front door for PDDL: files in, a checked `PddlTask` out."""

from __future__ import annotations

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import replace

from hwm.errors import did_you_mean
from hwm.symbolic.actions import Schema
from hwm.symbolic.conditions import ConditionReader
from hwm.symbolic.logic import TRUE, And, Atom, Formula, Not, Or, Parameter, conjunction, format_atom
from hwm.symbolic.schemas import read_cost, read_schema
from hwm.symbolic.sections import Definition, read_definition
from hwm.symbolic.syntax import Node
from hwm.symbolic.task import PddlTask
from hwm.symbolic.unsupported import numeric_fluent
from hwm.symbolic.vocabulary import Vocabulary

MAX_EXPANSION = 200_000
"""The most atoms in one goal or action once its quantifiers are written out."""


def read_task(
    domain_path: str | os.PathLike[str], problem_path: str | os.PathLike[str], needs_goal: bool = True
) -> PddlTask:
    """Read a domain and a problem. Whatever is wrong or unsupported raises an `InputError`."""
    warnings: list[str] = []
    domain = read_definition(domain_path, "domain", warnings)
    problem = read_definition(problem_path, "problem", warnings)
    for named in problem.sections[":domain"]:
        if (name := " ".join(map(str, named.tail))) != domain.name:
            warnings.append(named.warning(f"the problem is for the domain '{name}', not '{domain.name}'"))
    cost_function = _cost_function(problem)
    reader = declarations(domain, problem, warnings)
    task = _domain(domain, reader, cost_function)
    lines, values = _init(problem.items(":init"), reader, task)
    goal = _goal(problem, reader, task) if needs_goal or problem.sections[":goal"] else TRUE
    return replace(
        task,
        name=problem.name,
        problem_file=problem.node.file,
        init=frozenset(lines),
        init_lines=lines,
        values=values,
        goal=goal,
        warnings=tuple(dict.fromkeys(warnings)),
    )


def read_domain(domain_path: str | os.PathLike[str]) -> PddlTask:
    """Read a domain alone, as a task with only its constants, no facts and no goal."""
    warnings: list[str] = []
    return domain_of(read_definition(domain_path, "domain", warnings), warnings)[0]


def domain_of(domain: Definition, warnings: list[str]) -> tuple[PddlTask, ConditionReader]:
    """Return the task of a parsed domain, as `read_domain` does, and the reader that knows its vocabulary."""
    reader = declarations(domain, None, warnings)
    # With no :metric to name it, a lone function without arguments is taken for the cost.
    counters = [name for name, types in reader.vocabulary.functions.items() if not types]
    return _domain(domain, reader, counters[0] if len(counters) == 1 else "total-cost"), reader


def declarations(domain: Definition, problem: Definition | None, warnings: list[str]) -> ConditionReader:
    """Collect the declared types, objects, predicates and functions, and return a reader that checks against them."""
    vocabulary = Vocabulary(domain.items(":types"), warnings)
    for section in domain.sections[":constants"]:
        vocabulary.declare_objects(section.tail)
    for predicate in domain.items(":predicates"):
        vocabulary.declare_predicate(predicate)
    vocabulary.declare_functions(domain.items(":functions"))
    # Objects come before actions, because many domains use one as a constant without declaring it.
    for section in problem.sections[":objects"] if problem else ():
        vocabulary.declare_objects(section.tail)
    return ConditionReader(vocabulary, domain.sections[":derived"], has_problem=problem is not None)


def _domain(domain: Definition, reader: ConditionReader, cost_function: str) -> PddlTask:
    schemas: dict[str, Schema] = {}
    places: dict[str, Node] = {}
    for node in domain.sections[":action"]:
        schema = read_schema(node, reader, cost_function)
        first = places.setdefault(schema.name, node)
        if schemas.setdefault(schema.name, schema) != schema:
            raise node.error(
                f"the action '{schema.name}' is already defined on line {first.line}", "Rename one of them."
            )
    vocabulary, derived = reader.vocabulary, reader.derived
    task = PddlTask(
        name=domain.name,
        domain_name=domain.name,
        supertypes=vocabulary.supertypes,
        objects=vocabulary.objects,
        predicates={name: types for name, types in vocabulary.predicates.items() if name not in derived},
        schemas=schemas,
        derived_predicates=derived,
        domain_file=domain.node.file,
        warnings=tuple(dict.fromkeys(vocabulary.warnings)),
    )
    for name, schema in schemas.items():
        changes = (_cases(task, c.variables) * _expansion(task, c.condition) for c in schema.changes)
        _check_expansion(_expansion(task, schema.condition) + sum(changes), places[name])
    return task


def _cost_function(problem: Definition) -> str:
    """Return the name of the function that the problem minimises."""
    for metric in problem.sections[":metric"]:
        direction, target = metric.operands(2, "(:metric minimize (total-cost))")
        name = target.head or target.word
        if direction.word not in ("minimize", "minimise") or target.tail or not name:
            raise metric.error(
                f"this metric is not supported: {metric}", "Use (:metric minimize (total-cost))."
            )
        if name != "total-time":
            return name
    return "total-cost"


def _init(
    nodes: Sequence[Node], reader: ConditionReader, task: PddlTask
) -> tuple[dict[Atom, int], dict[Atom, float]]:
    """Return the line of each true atom, and the values of the functions that costs refer to."""
    lines: dict[Atom, int] = {}
    denied: dict[Atom, Node] = {}
    values: dict[Atom, float] = {}
    priced = {cost[0] for schema in task.schemas.values() for cost in schema.costs if isinstance(cost, tuple)}
    functions = reader.vocabulary.functions
    for node in _flattened(nodes):
        if node.head == "not":
            denied[reader.stored_atom(node.operands(1, "(not (p ...))")[0], {})] = node
        elif node.head != "=":
            lines.setdefault(reader.stored_atom(node, {}), node.line)
        else:
            term, value = node.operands(2, "(= (function ...) NUMBER)")
            name = term.head or term.word
            if term.head in priced:
                key = reader.application(term, functions[name], {})
                if values.setdefault(key, read_cost(value)) != read_cost(value):
                    raise node.error(f"{term} is given two different values", "Remove one of them.")
            elif name not in functions and name != "total-cost":
                if not functions:
                    raise numeric_fluent(node)
                raise term.error(f"the function {term} is not declared", did_you_mean(name, functions))
    for atom, node in denied.items():
        if atom in lines:
            raise node.error(
                f":init says both {node} and, on line {lines[atom]}, {format_atom(atom)}",
                "Remove one of them. What :init leaves out is false.",
            )
    return lines, values


def _flattened(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        if node.head == "and":
            yield from _flattened(node.tail)
        elif node.word or node.items:
            yield node


def _goal(problem: Definition, reader: ConditionReader, task: PddlTask) -> Formula:
    sections = problem.sections[":goal"]
    if not sections:
        raise problem.node.error("the problem has no :goal", "Add one, such as (:goal (and (on a b))).")
    if len(sections) > 1:
        raise sections[1].error("the problem has a second :goal", "Remove one, or join them with (and ...).")
    return read_goal(task, reader, sections[0].tail, sections[0])


def read_goal(task: PddlTask, reader: ConditionReader, parts: Sequence[Node], whole: Node) -> Formula:
    goal = conjunction([reader.condition(part, {}) for part in parts])
    _check_expansion(_expansion(task, goal), whole)
    return goal


def _cases(task: PddlTask, variables: Sequence[Parameter]) -> int:
    return math.prod(len(task.grounder.members(variable.type)) for variable in variables)


def _expansion(task: PddlTask, formula: Formula) -> int:
    if isinstance(formula, tuple):
        return 1
    if isinstance(formula, And | Or):
        return max(1, sum(_expansion(task, part) for part in formula.parts))
    cases = 1 if isinstance(formula, Not) else _cases(task, formula.variables)
    return cases * _expansion(task, formula.body)


def _check_expansion(size: int, node: Node) -> None:
    if size > MAX_EXPANSION:
        raise node.error(
            f"the quantifiers in {node} expand past the limit of {MAX_EXPANSION:,} atoms",
            "Quantify over fewer variables or narrower types.",
        )
