"""Atoms and first-order formulas. Variables are the terms that begin with "?"."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

Atom = tuple[str, ...]
"""The predicate, then its arguments, all in lower case."""
State = frozenset[Atom]
"""The atoms that are true; all others are false."""

EQUALS = "="


@dataclass(frozen=True)
class Parameter:
    """A typed variable of an action, a predicate or a quantifier."""

    name: str
    """With its question mark."""
    type: str = "object"
    """A type's name, or "(either a b)"."""


@dataclass(frozen=True)
class Not:
    """The negation of a formula."""

    body: Formula


@dataclass(frozen=True)
class And:
    """A conjunction. With no parts, it is true."""

    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Or:
    """A disjunction. With no parts, it is false."""

    parts: tuple[Formula, ...]


@dataclass(frozen=True)
class Exists:
    """A formula that holds if its body does for some values of the variables."""

    variables: tuple[Parameter, ...]
    body: Formula


@dataclass(frozen=True)
class Forall:
    """A formula that holds if its body does for all values of the variables."""

    variables: tuple[Parameter, ...]
    body: Formula


Formula = Atom | Not | And | Or | Exists | Forall

TRUE = And(())
FALSE = Or(())


def format_atom(atom: Atom) -> str:
    return f"({' '.join(atom)})"


def format_formula(formula: Formula) -> str:
    """Return the formula as PDDL text."""
    if isinstance(formula, tuple):
        return format_atom(formula)
    if isinstance(formula, Not):
        return f"(not {format_formula(formula.body)})"
    word = type(formula).__name__.lower()
    if isinstance(formula, And | Or):
        return format_atom((word, *map(format_formula, formula.parts)))
    variables = " ".join(f"{variable.name} - {variable.type}" for variable in formula.variables)
    return f"({word} ({variables}) {format_formula(formula.body)})"


def conjuncts(formula: Formula) -> tuple[Formula, ...]:
    """Return the parts that must all hold, with nested `and`s flattened."""
    if isinstance(formula, And):
        return tuple(leaf for part in formula.parts for leaf in conjuncts(part))
    return (formula,)


def conjunction(formulas: Iterable[Formula]) -> Formula:
    parts = tuple(dict.fromkeys(leaf for formula in formulas for leaf in conjuncts(formula)))
    if FALSE in parts:
        return FALSE
    return parts[0] if len(parts) == 1 else And(parts)


def disjunction(formulas: Iterable[Formula]) -> Formula:
    parts = tuple(dict.fromkeys(leaf for f in formulas for leaf in (f.parts if isinstance(f, Or) else (f,))))
    if TRUE in parts:
        return TRUE
    return parts[0] if len(parts) == 1 else Or(parts)


def literals(formula: Formula, positive: bool = True) -> Iterator[tuple[Atom, bool]]:
    """Yield every atom in the formula, and whether it stands under an even number of `not`s."""
    if isinstance(formula, tuple):
        yield formula, positive
    elif isinstance(formula, And | Or):
        for part in formula.parts:
            yield from literals(part, positive)
    else:
        yield from literals(formula.body, positive != isinstance(formula, Not))


def bind(atom: Atom, values: Mapping[str, str]) -> Atom:
    """Return the atom with each term that is in `values` replaced by its value."""
    return tuple([values.get(term, term) for term in atom])


def substitute(formula: Formula, values: Mapping[str, str]) -> Formula:
    """Replace free variables, renaming any quantified variable that would capture a replacement."""
    if isinstance(formula, tuple):
        return bind(formula, values)
    if isinstance(formula, Not):
        return Not(substitute(formula.body, values))
    if isinstance(formula, And | Or):
        return type(formula)(tuple(substitute(part, values) for part in formula.parts))
    inner, variables = dict(values), []
    for variable in formula.variables:
        name = variable.name
        while name in inner.values():
            name += "'"
        inner[variable.name] = name
        variables.append(Parameter(name, variable.type))
    return type(formula)(tuple(variables), substitute(formula.body, inner))


def holds(formula: Formula, state: State) -> bool:
    """Evaluate a ground formula whose quantifiers have been expanded."""
    if isinstance(formula, tuple):
        return formula in state
    if isinstance(formula, Not):
        return not holds(formula.body, state)
    if isinstance(formula, And):
        return all(holds(part, state) for part in formula.parts)
    assert isinstance(formula, Or)
    return any(holds(part, state) for part in formula.parts)
