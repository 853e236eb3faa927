"""Traces as text: `(:trajectory (:state (on a b) ...) (:action (lift a)) (:state ...) ...)`."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping

from hwm.errors import did_you_mean
from hwm.files.text import read_text
from hwm.symbolic.actions import Action
from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.induction.traces import SymbolicTrace
from hwm.symbolic.logic import Atom, State
from hwm.symbolic.parsing import parse_lists
from hwm.symbolic.syntax import Node, counted
from hwm.symbolic.vocabulary import name_of

_FORM = "Write (:trajectory (:state (on a b) ...) (:action (lift a)) (:state ...) ...)."


def read_traces(path: str | os.PathLike[str], signature: Signature | None) -> list[SymbolicTrace]:
    """Read the traces in a text file, and check their names against `signature` if one is given.

    Two states with no action between them are an unnamed step. Objects get the types that their uses need.
    """
    file = os.fspath(path)
    lists = parse_lists(read_text(path, "trace"), file)
    if stray := [node for node in lists or [Node(file, 1)] if node.head != ":trajectory"]:
        found = f"it has '{stray[0]}'" if lists else "it is empty"
        raise stray[0].error(f"this is neither a data set from `hwm collect` nor a trace: {found}", _FORM)
    reader = _Reader(signature)
    return [reader.trace(node) for node in lists]


class _Reader:
    """Turns `(:trajectory ...)` lists into traces, and infers each object's type from its uses."""

    def __init__(self, signature: Signature | None) -> None:
        self._signature, self._objects = signature, dict[str, str]()
        self._types: Mapping[str, dict[str, tuple[str, ...]]] = {"predicate": {}, "action": {}}
        if signature is not None:
            self._types["predicate"].update(signature.vocabulary.predicates)
            self._types["action"].update(
                {n: tuple(p.type for p in ps) for n, ps in signature.actions.items()}
            )

    def trace(self, node: Node) -> SymbolicTrace:
        self._objects = {}
        states, actions = list[State](), list[Action | None]()
        for item in node.tail:
            if item.head == ":state":
                actions += [None] * (len(states) - len(actions))
                states.append(frozenset(self._atoms(item.tail)))
            elif item.head != ":action":
                raise item.error(f"expected (:state ...) or (:action ...), but found '{item}'", _FORM)
            elif len(states) == len(actions):
                raise item.error(
                    f"there is no state before {item}", "Put a state on both sides of each action."
                )
            else:
                name, *args = self._use(item.operands(1, "(:action (lift a))")[0], "action")
                actions.append(Action(name, tuple(args)))
        if len(states) == len(actions):
            raise (node.tail or [node])[-1].error("a trace must end with a state", _FORM)
        return SymbolicTrace(self._objects, tuple(states), tuple(actions))

    def _atoms(self, nodes: Iterable[Node]) -> Iterable[Atom]:
        """Read a state's true atoms. Negations, numbers and derived predicates are skipped."""
        derived = self._signature.derived if self._signature else ()
        return (self._use(node, "predicate") for node in nodes if node.head not in ("not", "=", *derived))

    def _use(self, node: Node, what: str) -> Atom:
        if not node.items:
            raise node.error(f"expected the {what} in parentheses, but found '{node}'", _FORM)
        name = name_of(node.items[0], f"the {what}")
        args, known = [name_of(term, "an object") for term in node.tail], self._types[what]
        if self._signature is not None and name not in known:
            raise node.error(f"the signature has no {what} '{name}'", did_you_mean(name, known))
        types = known.setdefault(name, ("object",) * len(args))
        if len(types) != len(args):
            raise node.error(
                f"'{name}' takes {counted(len(types), 'argument')}, but has {len(args)} in {node}"
            )
        for arg, wanted in zip(args, types, strict=True):
            if self._objects.setdefault(arg, wanted) != wanted:
                self._narrow(arg, wanted, node)
        return (name, *args)

    def _narrow(self, name: str, wanted: str, use: Node) -> None:
        assert self._signature is not None
        vocabulary, known = self._signature.vocabulary, self._objects[name]
        if vocabulary.within(wanted, known):
            self._objects[name] = wanted
        elif not vocabulary.overlap(known, wanted):
            message = f"'{name}' was used as a {known}, but {use} needs a {wanted}"
            raise use.error(message, "Check the order of the arguments.")
