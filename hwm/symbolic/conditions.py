"""Reading atoms and conditions, with derived predicates replaced by their definitions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hwm.errors import did_you_mean
from hwm.symbolic.deadline import check_time
from hwm.symbolic.logic import (
    EQUALS,
    TRUE,
    And,
    Atom,
    Exists,
    Forall,
    Formula,
    Not,
    Or,
    Parameter,
    conjunction,
    disjunction,
    substitute,
)
from hwm.symbolic.parsing import MAX_NESTING
from hwm.symbolic.syntax import Node, counted
from hwm.symbolic.unsupported import numeric_fluent, refuse_if_unsupported, timed
from hwm.symbolic.vocabulary import Vocabulary, name_of

MAX_DERIVED_SIZE = 10_000

Scope = Mapping[str, Parameter]
"""The variables in reach, by the name in the file. One that shadows another has been renamed."""

_CONNECTIVES = ("and", "or", "not", "imply", "exists", "forall", "when")


class ConditionReader:
    """Turns PDDL syntax nodes into atoms and formulas, and checks each name against the vocabulary."""

    def __init__(self, vocabulary: Vocabulary, rules: Sequence[Node], has_problem: bool) -> None:
        self.vocabulary = vocabulary
        self._has_problem = has_problem
        self._rules: dict[str, list[Node]] = {}
        self._definitions: dict[str, Formula] = {}
        self._expanding: list[str] = []
        self._depth = 0
        for rule in rules:
            head, _ = rule.operands(2, "(:derived (name ?x) CONDITION)")
            if head.head not in vocabulary.predicates:
                vocabulary.declare_predicate(head)
            self._rules.setdefault(head.head, []).append(rule)
        for name, (rule, *_) in self._rules.items():
            self._definition(name, rule)

    @property
    def derived(self) -> frozenset[str]:
        return frozenset(self._rules)

    @property
    def definitions(self) -> Mapping[str, Formula]:
        """What each derived predicate means, in terms of ?0, ?1, ... for its arguments."""
        return self._definitions

    def condition(self, node: Node, scope: Scope) -> Formula:
        """Read a precondition or a goal, with derived predicates replaced by their definitions."""
        # Only the definitions of derived predicates can take this past what the parser let through.
        self._depth += 1
        if self._depth > MAX_NESTING:
            raise node.error(f"derived predicates nest deeper than the limit of {MAX_NESTING} at {node}")
        formula = self._condition(node, scope)
        self._depth -= 1
        return formula

    def _condition(self, node: Node, scope: Scope) -> Formula:
        check_time()
        if not node.word and not node.items:
            return TRUE
        match node.head:
            case "and":
                return conjunction([self.condition(part, scope) for part in node.tail])
            case "or":
                return disjunction([self.condition(part, scope) for part in node.tail])
            case "not":
                (body,) = node.operands(1, "(not (p ...)), with one 'not' for each atom")
                return Not(self.condition(body, scope))
            case "imply":
                premise, consequence = node.operands(2, "(imply CONDITION CONDITION)")
                return Or((Not(self.condition(premise, scope)), self.condition(consequence, scope)))
            case "exists" | "forall":
                variables, inner, body = self.quantified(node, scope)
                return (Exists if node.head == "exists" else Forall)(variables, self.condition(body, inner))
            case "=":
                terms = node.operands(2, "(= ?x ?y)")
                if not all(term.word for term in terms):
                    raise numeric_fluent(node)
                return (EQUALS, *(self._term(term, "object", node, scope) for term in terms))
        atom = self.atom(node, scope)
        if atom[0] not in self._rules:
            return atom
        return substitute(self._definition(atom[0], node), {f"?{i}": arg for i, arg in enumerate(atom[1:])})

    def quantified(self, node: Node, scope: Scope) -> tuple[tuple[Parameter, ...], Scope, Node]:
        """Return a quantifier's variables, the scope inside it, and its body."""
        form = f"({node.head} (?x - type) BODY)"
        listed, body = node.operands(2, form)
        if listed.word:
            raise listed.error(f"the variables of {node} need parentheses", f"Write it as {form}.")
        inner, variables = dict(scope), []
        for variable in self.vocabulary.parameters(listed.items):
            name = variable.name
            while any(name == other.name for other in inner.values()):
                name += "'"
            inner[f"hidden {name}"] = inner[variable.name] = Parameter(name, variable.type)
            variables.append(inner[variable.name])
        hidden = {f"hidden {outer.name}": outer for outer in scope.values()}
        return tuple(variables), {**hidden, **inner}, body

    def atom(self, node: Node, scope: Scope) -> Atom:
        predicates = self.vocabulary.predicates
        if node.word:
            raise node.error(
                f"expected an atom in parentheses, but found '{node}'", f"Write it as ({node} ...)."
            )
        if not node.head:
            raise node.error(
                f"expected a predicate at the start of {node}",
                "Remove the doubled parentheses, or join several atoms with (and ...).",
            )
        has_list = any(not term.word for term in node.tail)
        if node.head in ("at", "over") and len(node.tail) == 2 and has_list:
            raise timed(node)
        if node.head not in predicates:
            refuse_if_unsupported(node.head, node)
            if node.head in self.vocabulary.functions:
                raise numeric_fluent(node)
            if node.head in (*_CONNECTIVES, EQUALS):
                raise node.error(f"'{node.head}' cannot stand here: {node}", "Only a plain atom can.")
            raise node.error(
                f"the predicate '{node.items[0]}' is not declared in the domain: {node}",
                did_you_mean(node.head, _CONNECTIVES if has_list else predicates) or "Add it to :predicates.",
            )
        return self.application(node, predicates[node.head], scope)

    def stored_atom(self, node: Node, scope: Scope) -> Atom:
        """Read an atom that is to be made true or false."""
        atom = self.atom(node, scope)
        if atom[0] in self._rules:
            raise node.error(
                f"'{atom[0]}' is a derived predicate, so {node} cannot be set",
                "Remove it here: its value follows from its definition.",
            )
        return atom

    def application(self, node: Node, types: Sequence[str], scope: Scope) -> Atom:
        """Read a predicate or function with its arguments, which must have the given types."""
        check_time()
        for term in node.tail:
            if not term.word:
                raise term.error(
                    f"{term} stands where an object should, in {node}",
                    "Atoms do not nest. Check the parentheses, and join atoms with (and ...).",
                )
        if len(node.tail) != len(types):
            typed = any(term.word.startswith("-") for term in node.tail)
            declared = " ".join([node.head, *(f"<{type}>" for type in types)])
            raise node.error(
                f"'{node.head}' takes {counted(len(types), 'argument')}, but has {len(node.tail)} in {node}",
                "Types are given only where a name is declared." if typed else f"Write it as ({declared}).",
            )
        return (
            node.head,
            *(self._term(t, type, node, scope) for t, type in zip(node.tail, types, strict=True)),
        )

    def _term(self, term: Node, wanted: str, atom: Node, scope: Scope) -> str:
        vocabulary, name = self.vocabulary, term.word
        if name.startswith("?"):
            if name not in scope:
                hint = did_you_mean(name, (known for known in scope if known.startswith("?")))
                raise term.error(
                    f"the variable {term} is not declared: {atom}",
                    hint or "Name an object, or declare the variable in :parameters or a quantifier.",
                )
            type = scope[name].type
            if not vocabulary.within(type, wanted) and not vocabulary.overlap(type, wanted):
                vocabulary.warnings.append(term.warning(f"{term} is a {type}, but {atom} needs a {wanted}"))
            return scope[name].name
        if name not in vocabulary.objects:
            if f"?{name}" in scope:
                raise term.error(f"'{term}' is not an object: {atom}", f"Did you mean '?{term}'?")
            if self._has_problem:
                hint = f"{did_you_mean(name, vocabulary.objects)} A new object goes in :objects."
                raise term.error(f"the object '{term}' is not declared: {atom}", hint.strip())
            vocabulary.objects[name_of(term, "an object")] = wanted
            vocabulary.warnings.append(
                term.warning(f"'{term}' is no constant, so each problem must declare it")
            )
        type = vocabulary.objects[name]
        if self._has_problem and not vocabulary.within(type, wanted):
            raise term.error(
                f"'{term}' is of type {type}, but {atom} needs a {wanted} there",
                f"Check the order of the arguments, or declare it as '{term} - {wanted}'.",
            )
        return name

    def _definition(self, name: str, use: Node) -> Formula:
        """Return what a derived predicate means, in terms of ?0, ?1, ... for its arguments."""
        if name in self._expanding:
            cycle = " -> ".join([*self._expanding[self._expanding.index(name) :], name])
            raise use.error(
                f"recursive derived predicates are not supported: {cycle}, at {use}",
                "Remove it if nothing needs it, or let the actions' effects keep it up to date.",
            )
        if name not in self._definitions:
            self._expanding.append(name)
            definition = disjunction([self._rule(rule) for rule in self._rules[name]])
            self._expanding.pop()
            if not _is_small(definition):
                raise use.error(
                    f"the definition of '{name}' expands past the limit of {MAX_DERIVED_SIZE:,} parts "
                    f"or {MAX_NESTING} levels"
                )
            self._definitions[name] = definition
        return self._definitions[name]

    def _rule(self, rule: Node) -> Formula:
        head, body = rule.tail
        parameters = self.vocabulary.parameters(head.tail)
        declared = self.vocabulary.predicates[head.head]
        if len(parameters) != len(declared):
            raise head.error(f"'{head.head}' takes {counted(len(declared), 'argument')}, unlike {head}")
        scope = {old.name: Parameter(f"?{index}", old.type) for index, old in enumerate(parameters)}
        # A rule for a narrower type than the predicate's holds only for objects of that type.
        guards = [
            Exists((Parameter("?same", parameter.type),), (EQUALS, "?same", parameter.name))
            for parameter, type in zip(scope.values(), declared, strict=True)
            if not self.vocabulary.within(type, parameter.type)
        ]
        return conjunction([*guards, self.condition(body, scope)])


def _is_small(formula: Formula) -> bool:
    todo = [(formula, 1)]
    for _ in range(MAX_DERIVED_SIZE):
        if not todo:
            return True
        part, depth = todo.pop()
        if depth > MAX_NESTING:
            break
        if not isinstance(part, tuple):
            todo += [
                (inner, depth + 1) for inner in (part.parts if isinstance(part, And | Or) else [part.body])
            ]
    return False
