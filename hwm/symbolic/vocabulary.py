"""The names that a domain and a problem declare. Types, objects and predicates have separate name spaces."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import pairwise

from hwm.errors import did_you_mean
from hwm.symbolic.grounding import alternatives
from hwm.symbolic.logic import Parameter
from hwm.symbolic.syntax import Node

MAX_OBJECTS = 2000
MAX_TYPES = 500

_RESERVED = frozenset({"and", "or", "not", "imply", "exists", "forall", "when", "="})


def name_of(node: Node, what: str) -> str:
    """Return the node's word, which must be fit to name a `what`."""
    if not node.word or node.word[0] in "?:" or node.word == "-":
        hint = (
            "Only variables begin with '?'." if node.word.startswith("?") else "Check the parentheses here."
        )
        raise node.error(f"expected the name of {what}, but found '{node}'", hint)
    return node.word


def typed_list(nodes: Sequence[Node], types: Collection[str] = ()) -> list[tuple[Node, Node | None]]:
    """Pair each item of "a b - cube c" with its type, or with None. `types` are those that are declared."""
    pairs: list[tuple[Node, Node | None]] = []
    waiting: list[Node] = []
    items = iter(nodes)
    for node in items:
        if node.word.startswith("-"):
            kind = (
                Node(node.file, node.line, node.word.lstrip("-"))
                if node.word.strip("-")
                else next(items, None)
            )
            if kind is None:
                raise node.error("a type is missing after '-'", "Write it as: a b - cube.")
            pairs += [(item, kind) for item in waiting]
            waiting = []
        elif node.word.endswith("-") and _is_glued(node, nodes, types):
            kind = next(items)
            pairs += [(item, kind) for item in [*waiting, Node(node.file, node.line, node.word.rstrip("-"))]]
            waiting = []
        else:
            waiting.append(node)
    return pairs + [(item, None) for item in waiting]


def _is_glued(node: Node, nodes: Sequence[Node], types: Collection[str]) -> bool:
    """Tell the glued dash in "a b- cube" from the names in "na- cl- - ion"."""
    after = next((other for one, other in pairwise(nodes) if one is node), None)
    if after is None or after.word.endswith("-"):
        return False
    return node.word.startswith("?") or not after.word or not types or after.word in types


class Vocabulary:
    """The declared types, objects, predicates and functions of a task. It refuses declarations that clash."""

    def __init__(self, types: Sequence[Node], warnings: list[str]) -> None:
        self.warnings = warnings
        self.supertypes: dict[str, frozenset[str]] = {"object": frozenset({"object"})}
        self.objects: dict[str, str] = {}
        self.predicates: dict[str, tuple[str, ...]] = {}
        self.functions: dict[str, tuple[str, ...]] = {}
        self.implicit_types = not types
        """Whether using a type declares it, as it does in a domain that lists none."""
        self._declare_types(types)

    def _declare_types(self, nodes: Sequence[Node]) -> None:
        parents: dict[str, list[str]] = {}
        places: dict[str, Node] = {}
        for node, kind in typed_list(nodes):
            name = name_of(node, "a type")
            above = [parent.word for parent in _type_names(kind)] if kind else []
            parents.setdefault(name, []).extend(parent for parent in above if parent not in (name, "object"))
            places[name] = node
            for parent in above:
                parents.setdefault(parent, [])
            if len(parents) > MAX_TYPES:
                raise node.error(f"there are more types than the limit of {MAX_TYPES}")
        for name in parents:
            found, todo = {"object"}, list(parents[name])
            while todo:
                parent = todo.pop()
                if parent == name:
                    raise places[name].error(
                        f"the type '{name}' is a kind of itself", "Break the cycle in :types."
                    )
                if parent not in found:
                    found.add(parent)
                    todo += parents[parent]
            self.supertypes[name] = frozenset(found | {name})

    def type_of(self, node: Node | None) -> str:
        if node is None:
            return "object"
        for part in _type_names(node):
            if part.word not in self.supertypes:
                if not self.implicit_types:
                    raise part.error(
                        f"the type '{part}' is not declared in the domain",
                        did_you_mean(part.word, self.supertypes),
                    )
                self.supertypes[part.word] = frozenset({part.word, "object"})
        names = sorted({part.word for part in _type_names(node)})
        return names[0] if len(names) == 1 else f"(either {' '.join(names)})"

    def within(self, type: str, other: str) -> bool:
        """Return whether everything of `type` is also of `other`."""
        return all(not self.supertypes[kind].isdisjoint(alternatives(other)) for kind in alternatives(type))

    def overlap(self, type: str, other: str) -> bool:
        """Return whether something could be of both types."""
        return any(self.within(kind, type) and self.within(kind, other) for kind in self.supertypes)

    def declare_objects(self, nodes: Sequence[Node]) -> None:
        for node, kind in typed_list(nodes, () if self.implicit_types else self.supertypes):
            name, type = name_of(node, "an object"), self.type_of(kind)
            known = self.objects.get(name, type)
            if self.within(type, known):
                self.objects[name] = type
            elif not self.within(known, type):
                raise node.error(
                    f"'{name}' is declared both as a {known} and as a {type}",
                    "Rename one of them. Letter case does not tell names apart.",
                )
            if len(self.objects) > MAX_OBJECTS:
                raise node.error(f"there are more objects than the limit of {MAX_OBJECTS}", "Split the task.")

    def declare_predicate(self, node: Node) -> None:
        self._declare(node, self.predicates, "a predicate")

    def declare_functions(self, nodes: Sequence[Node]) -> None:
        for node, _ in typed_list(nodes):
            self._declare(node, self.functions, "a function")

    def _declare(self, node: Node, table: dict[str, tuple[str, ...]], what: str) -> None:
        if not node.items:
            raise node.error(f"expected {what}, but found '{node}'", "Write it as (name ?x - type ...).")
        name = name_of(node.items[0], what)
        if name in _RESERVED:
            raise node.error(
                f"'{name}' is a word of PDDL and cannot name {what}: {node}", "Rename or remove it."
            )
        types = tuple(parameter.type for parameter in self.parameters(node.tail, distinct=False))
        if table.setdefault(name, types) != types:
            raise node.error(
                f"'{name}' is declared twice, with different parameters: {node}",
                "Rename one of them, or declare it once with (either ...) types.",
            )

    def parameters(self, nodes: Sequence[Node], distinct: bool = True) -> tuple[Parameter, ...]:
        parameters: list[Parameter] = []
        for node, kind in typed_list(nodes):
            if not node.word.startswith("?") or node.word == "?":
                hint = f"Write ?{node} for a variable, or '- {node}' for a type." if node.word else None
                raise node.error(f"expected a variable, but found '{node}'", hint or "Write it as ?x - type.")
            if distinct and any(node.word == other.name for other in parameters):
                raise node.error(
                    f"the parameter {node} is declared twice", "Give each parameter its own name."
                )
            parameters.append(Parameter(node.word, self.type_of(kind)))
        return tuple(parameters)


def _type_names(node: Node) -> list[Node]:
    parts = node.tail if node.head == "either" and node.tail else [node]
    for part in parts:
        name_of(part, "a type")
    return parts
