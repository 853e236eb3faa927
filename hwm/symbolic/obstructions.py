"""What geometry tells the symbolic planner: "not this action while that object stays where it is"."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

from hwm.symbolic.actions import Action, AtomEffect
from hwm.symbolic.logic import Atom, Not, conjunction
from hwm.symbolic.task import PddlTask


@dataclass(frozen=True)
class Obstruction:
    """A latch that forbids some ground actions while it is on."""

    blocked: frozenset[Action]
    cleared_by: frozenset[Action]
    """These switch it off. If there are none, the ban is permanent."""
    restored_by: frozenset[Action] = frozenset()
    """These switch it on, even if they also clear it."""
    active: bool = True
    reason: str = field(default="", compare=False, kw_only=True)
    """What geometry found, in words."""


def advance(obstructions: Sequence[Obstruction], action: Action) -> tuple[Obstruction, ...]:
    """Return the obstructions as they stand after the action."""

    def after(obstruction: Obstruction) -> Obstruction:
        stays = obstruction.active and action not in obstruction.cleared_by
        active = stays or action in obstruction.restored_by
        return obstruction if active == obstruction.active else replace(obstruction, active=active)

    return tuple(map(after, obstructions))


class ObstructedTask:
    """A private copy of a task in which obstructions are ordinary fluents, so any planner respects them.

    The ground actions that treat all latches alike share a copy of their schema, which a static predicate
    confines to them. Generated names contain a space, so they cannot clash with a user's.
    """

    def __init__(self, task: PddlTask, obstructions: Sequence[Obstruction], strips: bool = False) -> None:
        """Compile the obstructions into `self.task`. With `strips`, no negative precondition is added."""
        self.task = task
        self._names: dict[Action, str] = {}
        groups: defaultdict[tuple[str, _Role], list[Action]] = defaultdict(list)
        touched = {action for o in obstructions for action in o.blocked | o.cleared_by | o.restored_by}
        for action in sorted(touched):
            if task.effects(action) is not None:
                groups[action.name, _role(obstructions, action)].append(action)
        if not groups:
            return

        schemas, predicates, init = dict(task.schemas), dict(task.predicates), set(task.init)
        for index, obstruction in enumerate(obstructions):
            predicates[_free(index)[0]] = ()
            if not obstruction.active:
                init.add(_free(index))
        for index, ((name, (needs, changes)), actions) in enumerate(groups.items()):
            schema, copy, special = task.schemas[name], f"{name} {index}", f"{name} special"
            variables = [parameter.name for parameter in schema.parameters]
            predicates[copy] = predicates[special] = tuple(parameter.type for parameter in schema.parameters)
            init.update((copy, *action.args) for action in actions)
            listed = (
                (a for a in task.ground_actions() if a.name == name and a not in touched)
                if strips
                else actions
            )
            init.update((special, *action.args) for action in listed)
            test = (special, *variables)
            ordinary = conjunction([schema.condition, test if strips else Not(test)])
            confined = conjunction([schema.condition, (copy, *variables), *needs])
            schemas[name] = replace(schema, condition=ordinary)
            schemas[copy] = replace(schema, name=copy, condition=confined, changes=schema.changes + changes)
            self._names.update(dict.fromkeys(actions, copy))
        self.task = replace(task, schemas=schemas, predicates=predicates, init=frozenset(init))

    def private(self, action: Action) -> Action:
        """Return what the copy calls an action of the user's task."""
        return Action(self._names.get(action, action.name), action.args)

    @staticmethod
    def public(action: Action) -> Action:
        """Return what the user's task calls an action of the copy."""
        return Action(action.name.partition(" ")[0], action.args)


_Role = tuple[tuple[Atom, ...], tuple[AtomEffect, ...]]
"""The latches that an action needs free, and what it does to latches."""


def _free(index: int) -> Atom:
    return (f"latch {index} free",)


def _role(obstructions: Sequence[Obstruction], action: Action) -> _Role:
    needs = tuple(_free(index) for index, o in enumerate(obstructions) if action in o.blocked)
    changes = tuple(
        AtomEffect(_free(index), action not in o.restored_by)
        for index, o in enumerate(obstructions)
        if action in o.cleared_by or action in o.restored_by
    )
    return needs, changes
