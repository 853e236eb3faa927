"""The hands that a domain speaks of, and which of the robot's they are. A single one stands for them all."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace

from hwm.symbolic.actions import Action
from hwm.symbolic.logic import Atom
from hwm.world.binding import Binding


def with_hands(binding: Binding, hands: Sequence[str]) -> Binding:
    """The binding for a robot with these hands. The task's others are paired with those that it does not name."""
    if len(hands) < 2 or binding.hands:
        return binding
    written = {fact.hand for rule in binding.predicates for fact in rule.meanings}
    spoken_of = (_hands(binding) & binding.task.objects.keys()) | {x for x in written if x and x[0] != "?"}
    others, unnamed = sorted(spoken_of.difference(hands)), [hand for hand in hands if hand not in spoken_of]
    paired = dict(zip(others, unnamed, strict=False)) if len(others) <= len(unnamed) else {}
    return replace(binding, hands={hand: hand for hand in hands} | paired)


def hands_used(binding: Binding, actions: Iterable[Action]) -> list[str]:
    """The names of the domain's hands that hold something at the start or by these actions, if it has several.

    Those that are hands of the robot's are left out.
    """
    task, hands = binding.task, _hands(binding)
    effects = (task.effects(action) for action in actions)
    atoms = task.init.union(*(each.adds for each in effects if each is not None))
    merged = (x for x in atoms & binding.holdings.keys() if not any(f.hand for f in binding.meanings(x)))
    return sorted({_name(binding, atom) for atom in merged} & hands)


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
