"""Earlier episodes as worked examples, for a planner that learns from them."""

from __future__ import annotations

from collections import Counter

from hwm.agent.memory.matching import Setting
from hwm.agent.memory.store import Memory, Record
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import And, Not
from hwm.symbolic.planner import Example

_CONSIDERED, _OFFERED = 200, 2


def similar_episodes(memory: Memory, setting: Setting) -> list[Example]:
    """Return a few successful episodes of the same domain as worked examples, the most alike first."""
    found, wanted = [], _features(setting)
    for record in memory.successes(setting.domain, _CONSIDERED):
        try:
            old = Setting.from_record(record["setting"])
            features = _features(old)
            shared = (features & wanted).total() / max(1, (features | wanted).total())
            found.append(((old.signature == setting.signature, shared), _example(record, old)))
        except (KeyError, IndexError, TypeError, ValueError, AttributeError):
            continue  # A row that was edited by hand is passed over.
    ranked = sorted(found, key=lambda each: each[0], reverse=True)
    return [example for _, example in ranked if example.plan][:_OFFERED]


def _features(setting: Setting) -> Counter[tuple[str, ...]]:
    """The atoms of the start and the goal, with kinds in place of names."""
    return Counter((atom[0], *(setting.things[name].kind for name in atom[1:])) for atom in setting.atoms)


def _example(record: Record, setting: Setting) -> Example:
    def atoms(prefix: str) -> list[tuple[str, ...]]:
        split = ((*head.rpartition(" ")[::2], args) for head, *args in sorted(setting.atoms))
        return [(name, *args) for part, name, args in split if part == prefix]

    types = {name: thing.kind.split()[0] for name, thing in setting.things.items()}
    return Example(
        record["id"],
        {name: kind for name, kind in types.items() if kind != "obstacle"},
        frozenset(atoms("init")),
        And((*atoms("goal"), *map(Not, atoms("goal not")))),
        tuple(Action(str(name), tuple(map(str, args))) for name, *args in record["plan"]),
    )
