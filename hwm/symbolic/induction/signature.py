"""A domain's names without its rules: types, constants, predicates, and the parameters of its actions."""

from __future__ import annotations

import itertools
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hwm.errors import InputError, did_you_mean
from hwm.files.text import read_text
from hwm.symbolic.actions import Action, Schema
from hwm.symbolic.grounding import Grounder
from hwm.symbolic.induction.traces import SymbolicTrace, steps_of
from hwm.symbolic.logic import TRUE, Atom, Formula, Parameter, State, format_atom
from hwm.symbolic.reader import domain_of
from hwm.symbolic.sections import parse_definition
from hwm.symbolic.syntax import counted
from hwm.symbolic.vocabulary import Vocabulary


@dataclass(frozen=True, eq=False)
class Signature:
    """A domain's declarations and its actions' parameters, without preconditions or effects."""

    name: str
    declarations: tuple[str, ...]
    """The lines of a domain file between its requirements and its actions."""
    vocabulary: Vocabulary
    derived: Mapping[str, Formula]
    actions: Mapping[str, tuple[Parameter, ...]]

    def __str__(self) -> str:
        """Return it as a PDDL domain whose actions have no preconditions and no effects."""
        actions = (
            f"  (:action {name} :parameters ({self.typed(parameters)}))"
            for name, parameters in self.actions.items()
        )
        return "\n".join([f"(define (domain {self.name})", *self.declarations, *actions]) + ")\n"

    def typed(self, parameters: Iterable[Parameter]) -> str:
        return _typed(self.vocabulary, ((p.name, p.type) for p in parameters))

    def with_actions(self, actions: Mapping[str, tuple[Parameter, ...]]) -> Signature:
        return replace(self, actions=actions)

    def check(self, traces: Sequence[SymbolicTrace], file: Path) -> None:
        """Refuse traces that use other names, or the same ones with other numbers of arguments."""
        for what, uses, known in (
            ("predicate", sorted(_predicates_in(traces)), self.vocabulary.predicates),
            ("action", _actions_in(traces), self.actions),
        ):
            for name, arity in uses:
                if name not in known:
                    raise InputError(
                        f"its domain has no {what} '{name}'", file=file, hint=did_you_mean(name, known)
                    )
                if len(known[name]) != arity:
                    message = f"'{name}' has {counted(arity, 'argument')}, and elsewhere {len(known[name])}"
                    raise InputError(message, file=file, hint="Learn from one domain at a time.")

    def grounder(self, trace: SymbolicTrace) -> Grounder:
        return Grounder(self.vocabulary.supertypes, {**self.vocabulary.objects, **trace.objects}, {}, {})

    def schema(self, name: str, condition: Formula = TRUE) -> Schema:
        return Schema(name, self.actions[name], condition, ())

    def values(self, action: Action) -> dict[str, str]:
        """The object that each parameter stands for."""
        return {p.name: arg for p, arg in zip(self.actions[action.name], action.args, strict=True)}

    def lifted(self, action: Action, atoms: State) -> Iterator[Atom]:
        """Yield every way to write each of the ground `atoms` over the action's parameters and the constants."""
        terms = {name: [Parameter(name, kind)] for name, kind in self.vocabulary.objects.items()}
        for parameter, arg in zip(self.actions[action.name], action.args, strict=True):
            terms.setdefault(arg, []).append(parameter)
        for atom in atoms:
            if all(arg in terms for arg in atom[1:]):
                options = (
                    [term.name for term in terms[arg] if self.vocabulary.within(term.type, wanted)]
                    for arg, wanted in zip(atom[1:], self.vocabulary.predicates[atom[0]], strict=True)
                )
                yield from itertools.product(atom[:1], *options)


def read_signature(path: str | os.PathLike[str]) -> Signature:
    """Read the signature of a domain file. Its preconditions and effects are dropped."""
    return parse_signature(read_text(path, "domain"), os.fspath(path))


def parse_signature(text: str, file: str) -> Signature:
    domain = parse_definition(text, file, "domain", [])
    task, reader = domain_of(domain, [])
    vocabulary = reader.vocabulary
    sections = {
        ":types": " ".join(node.text for node in domain.items(":types")),
        ":constants": _typed(vocabulary, task.objects.items()),
        ":predicates": "\n    ".join(node.text for node in domain.items(":predicates")),
        ":functions": " ".join(node.text for node in domain.items(":functions")),
    }
    lines = [f"  ({key}{_gap(text)}{text})" for key, text in sections.items() if text]
    lines += [f"  {rule.text}" for rule in domain.sections[":derived"]]
    actions = {name: schema.parameters for name, schema in task.schemas.items()}
    return Signature(domain.name, tuple(lines), vocabulary, reader.definitions, actions)


def signature_of(traces: Mapping[Path, Sequence[SymbolicTrace]]) -> Signature:
    """Return an untyped signature with the predicates and actions that the traces use."""
    every = [trace for own in traces.values() for trace in own]
    predicates = dict(sorted(_predicates_in(every)))
    declared = " ".join(format_atom((name, *variables(arity))) for name, arity in predicates.items())
    text = f"(define (domain induced) (:predicates {declared}))"
    actions = {name: tuple(map(Parameter, variables(arity))) for name, arity in _actions_in(every)}
    return parse_signature(text, str(next(iter(traces)))).with_actions(actions)


def _predicates_in(traces: Sequence[SymbolicTrace]) -> set[tuple[str, int]]:
    return {(atom[0], len(atom) - 1) for trace in traces for atom in set().union(*trace.states)}


def _actions_in(traces: Sequence[SymbolicTrace]) -> list[tuple[str, int]]:
    return [(action.name, len(action.args)) for _, action in steps_of(traces) if action]


def variables(count: int) -> tuple[str, ...]:
    return ("?x", "?y", "?z")[:count] if count <= 3 else tuple(f"?x{n}" for n in range(1, count + 1))


def _typed(vocabulary: Vocabulary, names: Iterable[tuple[str, str]]) -> str:
    has_types = len(vocabulary.supertypes) > 1
    return " ".join(f"{name} - {kind}" if has_types else name for name, kind in names)


def _gap(text: str) -> str:
    return "\n    " if "\n" in text else " "
