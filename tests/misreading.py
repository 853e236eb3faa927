"""Traces as a poor sensor would have read them."""

from __future__ import annotations

import itertools
from dataclasses import replace

import numpy as np

from hwm.symbolic.induction.signature import Signature
from hwm.symbolic.induction.traces import SymbolicTrace


def misread(
    signature: Signature, trace: SymbolicTrace, share: float, rng: np.random.Generator
) -> SymbolicTrace:
    """Return a trace in whose states each well-typed atom, true or false, is flipped with probability `share`."""
    members = signature.grounder(trace).members
    atoms = sorted(
        atom
        for name, types in signature.vocabulary.predicates.items()
        for atom in itertools.product([name], *map(members, types))
    )
    flipped = (itertools.compress(atoms, rng.random(len(atoms)) < share) for _ in trace.states)
    return replace(trace, states=tuple(map(frozenset.symmetric_difference, trace.states, flipped)))
