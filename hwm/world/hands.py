"""The hands that a domain speaks of. The robot has one, which stands for them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable

from hwm.symbolic.actions import Action
from hwm.symbolic.logic import Atom
from hwm.world.binding import Binding


def hands_used(binding: Binding, actions: Iterable[Action]) -> list[str]:
    """The names of the domain's hands that hold something at the start or by these actions, if it has several."""
    task, hands = binding.task, _hands(binding)
    effects = (task.effects(action) for action in actions)
    atoms = task.init.union(*(each.adds for each in effects if each is not None))
    return sorted({_name(binding, atom) for atom in atoms & binding.holdings.keys()} & hands)


def _hands(binding: Binding) -> set[str]:
    """Two ways to hold one thing are two hands, unless both take up the same, as two grasps of one hand do."""
    ways: defaultdict[str, list[Atom]] = defaultdict(list)
    for atom, thing in binding.holdings.items():
        ways[thing].append(atom)
    found: set[str] = set()
    for atoms in (atoms for atoms in ways.values() if len(atoms) > 1):
        taken = {_taken_up(binding, atom) for atom in atoms}
        if len(taken) > 1 or taken == {frozenset()}:
            found.update(_name(binding, atom) for atom in atoms)
    return found


def _taken_up(binding: Binding, holding: Atom) -> frozenset[Atom]:
    """What every action that makes the atom true also changes, apart from the thing itself: `(free left)`, say."""
    actions = binding.task.ground_actions().values()
    changes = [each.adds | each.deletes for each in actions if holding in each.adds] or [frozenset()]
    return frozenset(
        atom for atom in frozenset.intersection(*changes) if binding.holdings[holding] not in atom[1:]
    )


def _name(binding: Binding, holding: Atom) -> str:
    """`left` for `(holding left cup)`, and `in-left` for `(in-left cup)`."""
    return " ".join(name for name in holding[1:] if name != binding.holdings[holding]) or holding[0]
