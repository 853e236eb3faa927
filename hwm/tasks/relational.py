"""Predicates for demonstrations that have only physical relations, and the binding that goes with them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from hwm.symbolic.induction.signature import variables
from hwm.symbolic.induction.traces import SymbolicTrace, steps_of
from hwm.symbolic.logic import Atom, State, format_atom
from hwm.world.relations import RELATIONS
from hwm.world.scene import TABLE

_ON_TABLE = "on-table"


def in_predicates(traces: Mapping[Path, Sequence[SymbolicTrace]]) -> dict[Path, list[SymbolicTrace]]:
    """The table gets a predicate of its own, and what follows from the relations is spelled out.

    An operator can then ask for an empty hand or a free top without a quantifier.
    """
    facts = {fact for own in traces.values() for trace in own for fact in set().union(*trace.states)}
    stacks = any(_is_stacked(fact) for fact in facts) and not any(fact[0] == "clear" for fact in facts)
    return {file: [_completed(trace, stacks) for trace in own] for file, own in traces.items()}


def meanings(arities: Mapping[str, int]) -> dict[str, str]:
    """The `[predicates]` of a binding, for those that stand for one of hwm's relations."""
    found = {}
    for name, arity in arities.items():
        if (name, arity) == (_ON_TABLE, 1):
            found[f"({name} ?x)"] = f"on ?x {TABLE}"
        elif name in RELATIONS and RELATIONS[name].arity == arity:
            found[format_atom((name, *variables(arity)))] = " ".join((name, *variables(arity)))
    return found


def _completed(trace: SymbolicTrace, stacks: bool) -> SymbolicTrace:
    facts = set().union(*trace.states)
    things = {name for fact in facts for name in fact[1:]} - {TABLE}
    things.update(arg for _, action in steps_of([trace]) if action for arg in action.args)
    tops = {name for fact in facts for name in (fact[1:] if fact[0] == "on" else fact[1:2])} - {TABLE}

    def completed(state: State) -> State:
        held = {name for fact in state if fact[0] == "holding" for name in fact[1:]}
        free = tops - held - {fact[2] for fact in state if _is_stacked(fact)} if stacks else set()
        atoms = {(_ON_TABLE, fact[1]) if fact[:1] + fact[2:] == ("on", TABLE) else fact for fact in state}
        return frozenset({*atoms, *(("clear", name) for name in free), *[("hand-empty",)] * (not held)})

    objects = dict.fromkeys(sorted(things), "object")
    return replace(trace, objects=objects, states=tuple(map(completed, trace.states)))


def _is_stacked(fact: Atom) -> bool:
    return fact[0] == "on" and len(fact) == 3 and fact[2] != TABLE
