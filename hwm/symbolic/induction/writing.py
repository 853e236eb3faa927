"""A learned model as a domain file that a person can read and edit."""

from __future__ import annotations

import textwrap
from collections.abc import Iterable, Iterator

from hwm.symbolic.induction.learning import ActionModel, Operator
from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.logic import EQUALS, Formula, format_formula, literals
from hwm.symbolic.syntax import counted

_WIDTH = 100


def format_domain(model: ActionModel) -> str:
    signature = model.signature
    lines = [
        f"; Learned by `hwm induce` from {counted(model.steps, 'step')} in {counted(model.episodes, 'episode')}."
    ]
    lines += [";", "; What the demonstrations could not tell:"] * bool(model.doubts)
    for doubt in model.doubts:
        lines += textwrap.wrap(
            doubt, _WIDTH, initial_indent="; - ", subsequent_indent=";   ", break_on_hyphens=False
        )
    lines += [f"(define (domain {signature.name})", f"  (:requirements {' '.join(_requirements(model))})"]
    lines += signature.declarations
    for operator in model.operators:
        lines += _action(signature, operator)
    return "\n".join(lines) + ")\n"


def _requirements(model: ActionModel) -> Iterator[str]:
    needs = [pair for each in model.operators for part in each.preconditions for pair in literals(part)]
    signature = model.signature
    wanted = {
        ":strips": True,
        ":typing": len(signature.vocabulary.supertypes) > 1,
        ":negative-preconditions": any(not value for _, value in needs),
        ":equality": any(atom[0] == EQUALS for atom, _ in needs),
        ":adl :derived-predicates": signature.derived,
        ":action-costs": signature.vocabulary.functions,
    }
    return (word for word, needed in wanted.items() if needed)


def _action(signature: Signature, operator: Operator) -> list[str]:
    return [
        "",
        f"  ; {'Invented' if operator.invented else 'Learned'} from {operator.evidence}.",
        f"  (:action {operator.name}",
        f"    :parameters ({signature.typed(operator.parameters)})",
        _conjunction(":precondition", operator.preconditions),
        _conjunction(":effect", operator.effects) + ")",
    ]


def _conjunction(key: str, parts: Iterable[Formula]) -> str:
    lines = [start := f"    {key} (and"]
    for text in map(format_formula, parts):
        if len(lines[-1]) + len(text) >= _WIDTH and lines[-1] != start:
            lines.append(" " * len(start))
        lines[-1] += f" {text}"
    return "\n".join(lines) + ")"
