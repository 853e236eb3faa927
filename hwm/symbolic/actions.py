"""Actions as the domain defines them, as a plan names them, and as they act on a state."""

from __future__ import annotations

from dataclasses import dataclass

from hwm.symbolic.logic import (
    TRUE,
    Atom,
    Formula,
    Parameter,
    State,
    conjuncts,
    format_atom,
    holds,
)


@dataclass(frozen=True, order=True)
class Action:
    """One step of a plan."""

    name: str
    args: tuple[str, ...] = ()

    def __str__(self) -> str:
        return format_atom((self.name, *self.args))


Plan = tuple[Action, ...]


@dataclass(frozen=True)
class AtomEffect:
    """One add or delete effect of an action, which may be conditional and quantified.

    For all values of `variables`, if `condition` held before the action, `atom` becomes `value`.
    """

    atom: Atom
    value: bool
    condition: Formula = TRUE
    variables: tuple[Parameter, ...] = ()


@dataclass(frozen=True)
class Schema:
    """An action of the domain, with variables for its arguments."""

    name: str
    parameters: tuple[Parameter, ...]
    condition: Formula
    """The whole precondition, with derived predicates replaced by their definitions."""
    changes: tuple[AtomEffect, ...]
    costs: tuple[float | Atom, ...] = ()
    """What the action adds to the total cost: numbers, and terms to look up in `Task.values`."""

    @property
    def preconditions(self) -> tuple[Atom, ...]:
        """The atoms that the precondition needs in every case."""
        return tuple(part for part in conjuncts(self.condition) if isinstance(part, tuple) and part[0] != "=")

    @property
    def adds(self) -> tuple[Atom, ...]:
        """The atoms that it may make true, conditional ones included."""
        return tuple(change.atom for change in self.changes if change.value)


@dataclass(frozen=True, slots=True)
class Effects:
    """A ground action, prepared so that testing and applying it is set algebra."""

    preconditions: frozenset[Atom]
    """The atoms that must be true."""
    adds: frozenset[Atom]
    """The atoms that it may make true, conditional ones included."""
    deletes: frozenset[Atom]
    """The atoms that it may make false, conditional ones included."""
    forbidden: frozenset[Atom] = frozenset()
    """The atoms that must be false."""
    rest: Formula | None = None
    """The part of the precondition that is not a literal."""
    conditional: tuple[AtomEffect, ...] = ()
    """All of its ground changes if any has a condition, else empty."""
    cost: float = 1.0

    def applicable(self, state: State) -> bool:
        return (
            self.preconditions <= state
            and self.forbidden.isdisjoint(state)
            and (self.rest is None or holds(self.rest, state))
        )

    def fired(self, state: State) -> tuple[frozenset[Atom], frozenset[Atom]]:
        """Return what it adds and what it deletes in this state."""
        if not self.conditional:
            return self.adds, self.deletes
        changes = [change for change in self.conditional if holds(change.condition, state)]
        return frozenset(c.atom for c in changes if c.value), frozenset(
            c.atom for c in changes if not c.value
        )

    def apply(self, state: State) -> State:
        adds, deletes = self.fired(state)
        return (state - deletes) | adds
