"""Reading an `(:action ...)`."""

from __future__ import annotations

from collections.abc import Iterator

from hwm.errors import did_you_mean
from hwm.symbolic.actions import AtomEffect, Schema
from hwm.symbolic.conditions import ConditionReader, Scope
from hwm.symbolic.logic import TRUE, Atom, Formula, Parameter, conjunction
from hwm.symbolic.syntax import Node
from hwm.symbolic.unsupported import numeric_fluent, refuse_if_unsupported
from hwm.symbolic.vocabulary import name_of

MAX_COST = 1e9

_FIELDS = (":parameters", ":vars", ":precondition", ":effect")


def read_schema(node: Node, reader: ConditionReader, cost_function: str) -> Schema:
    if not node.tail:
        raise node.error("this action has no name", "Write it as (:action NAME :parameters (...) ...).")
    name = name_of(node.tail[0], "an action")
    absent = Node(node.file, node.line)
    fields = _fields(node)
    listed, local, precondition, effect = (fields.get(key, absent) for key in _FIELDS)
    # PDDL 1.2's `:vars` are further parameters. Their types must not reach back to untyped ones before them.
    untyped = [Node(node.file, node.line, word) for word in ("-", "object")] if local.items else []
    parameters = reader.vocabulary.parameters([*listed.items, *untyped, *local.items])
    scope = {parameter.name: parameter for parameter in parameters}
    condition = reader.condition(precondition, scope)
    effects = list(_EffectReader(reader, cost_function).read(effect, scope, TRUE, ()))
    changes = tuple(item for item in effects if isinstance(item, AtomEffect))
    costs = tuple(item for item in effects if not isinstance(item, AtomEffect))
    return Schema(name, parameters, condition, changes, costs)


def read_cost(node: Node) -> float:
    try:
        cost = float(node.word)
    except ValueError:
        raise node.error(f"expected a number, but found '{node}'", "Write it as 3 or 1.5.") from None
    if not 0 <= cost <= MAX_COST:
        raise node.error(f"a cost cannot be {node}", f"Use a number from 0 to {MAX_COST:,.0f}.")
    return cost


def _fields(action: Node) -> dict[str, Node]:
    fields: dict[str, Node] = {}
    items = action.items[2:]
    for index, item in enumerate(items):
        if item.word:
            refuse_if_unsupported(item.word, item)
            if item.word not in _FIELDS:
                raise item.error(f"'{item}' is not a part of an action", did_you_mean(item.word, _FIELDS))
            if any(item.word == earlier.word for earlier in items[:index]):
                raise item.error(f"this action has {item} twice", "Join the two with (and ...).")
        elif index and items[index - 1].word:
            fields[items[index - 1].word] = item
        else:
            raise item.error(
                f"{item} belongs to no :parameters, :precondition or :effect",
                "Join several atoms with (and ...), and check that it is not closed too early.",
            )
    return fields


class _EffectReader:
    """Flattens an action's `:effect` into single add and delete effects and cost terms."""

    def __init__(self, reader: ConditionReader, cost_function: str) -> None:
        self._reader, self._cost_function = reader, cost_function

    def read(
        self, node: Node, scope: Scope, condition: Formula, variables: tuple[Parameter, ...]
    ) -> Iterator[AtomEffect | float | Atom]:
        """Yield changes and costs, each change under all the `when`s and `forall`s around it."""
        if not node.word and not node.items:
            return
        match node.head:
            case "and":
                for part in node.tail:
                    yield from self.read(part, scope, condition, variables)
            case "not":
                (body,) = node.operands(1, "(not (p ...)), with one 'not' for each atom")
                yield AtomEffect(self._reader.stored_atom(body, scope), False, condition, variables)
            case "when":
                test, body = node.operands(2, "(when CONDITION EFFECT), joining several with (and ...)")
                both = conjunction([condition, self._reader.condition(test, scope)])
                yield from self.read(body, scope, both, variables)
            case "forall":
                more, inner, body = self._reader.quantified(node, scope)
                yield from self.read(body, inner, condition, variables + more)
            case "increase" if "increase" not in self._reader.vocabulary.predicates:
                cost = self._cost(node, scope)
                if variables or condition != TRUE:
                    raise node.error(
                        f"conditional action costs are not supported: {node}",
                        "Move it out of the 'when' or 'forall', or split the action.",
                    )
                yield cost
            case _:
                yield AtomEffect(self._reader.stored_atom(node, scope), True, condition, variables)

    def _cost(self, node: Node, scope: Scope) -> float | Atom:
        target, amount = node.operands(2, "(increase (total-cost) 1)")
        if target.tail or (target.head or target.word) != self._cost_function:
            raise numeric_fluent(node)
        if amount.word:
            return read_cost(amount)
        functions = self._reader.vocabulary.functions
        if amount.head in ("+", "-", "*", "/", self._cost_function):
            raise numeric_fluent(node)
        if amount.head not in functions:
            raise amount.error(
                f"the function {amount} is not declared",
                did_you_mean(amount.head, functions) or "Add it to :functions.",
            )
        return self._reader.application(amount, functions[amount.head], scope)
