"""What geometry tells the symbolic planner: "not this action while that object stays where it is"."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from hwm.symbolic.task import Action


@dataclass(frozen=True)
class Obstruction:
    """A latch that forbids some ground actions while it is on."""

    blocked: frozenset[Action]
    cleared_by: frozenset[Action]
    """These switch it off. If there are none, the ban is permanent."""
    restored_by: frozenset[Action] = frozenset()
    """These switch it on, even if they also clear it."""
    active: bool = True


def allows(obstructions: Sequence[Obstruction], action: Action) -> bool:
    return not any(obstruction.active and action in obstruction.blocked for obstruction in obstructions)


def advance(obstructions: Sequence[Obstruction], action: Action) -> tuple[Obstruction, ...]:
    """Return the obstructions as they stand after the action."""

    def after(obstruction: Obstruction) -> Obstruction:
        stays = obstruction.active and action not in obstruction.cleared_by
        active = stays or action in obstruction.restored_by
        return obstruction if active == obstruction.active else replace(obstruction, active=active)

    return tuple(map(after, obstructions))
