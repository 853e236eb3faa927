"""A goal that comes as free text, read with the names of a task's own files."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hwm.errors import InputError
from hwm.symbolic.logic import And, Formula, conjuncts, format_formula, literals
from hwm.symbolic.parsing import parse_lists
from hwm.symbolic.reader import declarations, read_goal
from hwm.symbolic.sections import read_definition
from hwm.symbolic.syntax import Node
from hwm.symbolic.task import PddlTask

_FORM = "Write one formula, such as (and (predicate object object) (not (predicate object)))."


class GoalText:
    """Reads a goal from free text in the vocabulary of a task's files, and writes it into the problem's text."""

    def __init__(self, task: PddlTask) -> None:
        self._task, domain = task, read_definition(task.domain_file, "domain", [])
        self._problem = read_definition(task.problem_file, "problem", [])
        self._reader = declarations(domain, self._problem, [])
        heads = [*(rule.tail[0] for rule in domain.sections[":derived"]), *domain.items(":predicates")]
        self.predicates = {node.head: node.text for node in heads}
        """Each as it is declared, derived ones included."""

    def read(self, text: str) -> Formula:
        """Return the goal formula in `text`. Raises `InputError` if it is missing, ambiguous or malformed."""
        items = parse_lists(text, "")
        parts = self._formulas([item for item in items if not item.word])
        goal = read_goal(self._task, self._reader, parts, Node("", 1, "the goal"))
        if not any(literals(goal)):
            raise InputError("there is no goal in the answer", hint=_FORM)
        return goal

    def problem_with(self, goal: Formula, comment: str) -> str:
        """The text of the problem file with this goal in place of its own."""
        kept = [f"  {node.text}" for node in self._problem.node.tail[1:] if node.head != ":goal"]
        last = next((k for k, line in enumerate(kept) if line.startswith("  (:metric")), len(kept))
        kept.insert(last, f"  (:goal {format_formula(And(conjuncts(goal)))})")
        remark = " ".join("".join(c if c.isprintable() else " " for c in comment).split())
        return "\n".join([f"; {remark}", f"(define (problem {self._problem.name})", *kept]) + ")\n"

    def _formulas(self, lists: Sequence[Node]) -> Sequence[Node]:
        marked = [part for node in _within(lists) if node.head == ":goal" for part in node.tail]
        whole = list({node.text: node for node in marked or lists if node.head in ("and", "or")}.values())
        if len(whole) > 1:
            raise InputError(f"there are several goals, such as {whole[0]} and {whole[1]}", hint=_FORM)
        if marked or not whole:
            return marked or lists
        # An explanation may quote the formula's atoms, and have asides in parentheses.
        known = (*self.predicates, "not", "forall", "exists", "imply")
        return [*whole, *(node for node in lists if node.head in known and node.text not in whole[0].text)]


def _within(nodes: Sequence[Node]) -> Iterator[Node]:
    for node in nodes:
        yield node
        yield from _within(node.items)
