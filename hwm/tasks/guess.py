"""A binding for a domain that comes without one, from the usual spellings of blocks worlds and Hanoi."""

from __future__ import annotations

import re

from hwm.symbolic.task import PddlTask
from hwm.world.binding import Rule
from hwm.world.relations import Fact
from hwm.world.scene import TABLE

_HAND = r"(hand|arm|gripper|robot)"
_EMPTY = rf"{_HAND}(is)?(empty|free)|(empty|free){_HAND}"
_FULL = rf"{_HAND}(is)?(full|busy)"
_HOLDING = rf"holding|holds|held|grasped|grasping|carry|carrying|in{_HAND}"
_ON = r"on|ontop|ontopof|onblock|ondis[ck]|onpeg|stacked|stackedon"
_SIZE = r"(smaller|narrower|larger|bigger|wider)(than)?"


def guess_rules(task: PddlTask, ground: str = TABLE) -> tuple[Rule, ...]:
    """A rule for each predicate whose name and arity are familiar."""
    rules = [rule for name in task.predicates if (rule := _guess(task, name, ground))]
    stacks = [rule.name for rule in rules if Fact("on", ("?x", "?y")) in rule.meanings]
    for name, types in task.predicates.items():
        if len(types) == 2 and name in task.static_predicates and re.fullmatch(_SIZE, _plain(name)):
            order = ("?x", "?y") if _wider_comes_first(task, name, stacks) else ("?y", "?x")
            rules.append(Rule(name, ("?x", "?y"), (None, None), (Fact("wider", order),)))
    return tuple(rules)


def _guess(task: PddlTask, name: str, ground: str) -> Rule | None:
    word, arity = _plain(name), len(task.predicates[name])

    def rule(parameters: tuple[str, ...], relation: str, *args: str, negated: bool = False) -> Rule:
        return Rule(name, parameters, (None,) * arity, (Fact(relation, args, negated),))

    # A fact that no action changes, such as PDDLGym's (stack a b), only says what is allowed.
    if name in task.static_predicates:
        return None
    if arity == 2 and re.fullmatch(_ON, word):
        return rule(("?x", "?y"), "on", "?x", "?y")
    if arity == 1 and re.fullmatch(r"on(the)?(table|floor|ground)", word):
        return rule(("?x",), "on", "?x", ground)
    if arity == 1 and re.fullmatch(r"clear|cleartop|topclear", word):
        return rule(("?x",), "clear", "?x")
    if arity <= 1 and (re.fullmatch(_EMPTY, word) or (arity == 0 and word in ("empty", "free"))):
        return rule(("?robot",) * arity, "hand-empty")
    if arity <= 1 and re.fullmatch(_FULL, word):
        return rule(("?robot",) * arity, "hand-empty", negated=True)
    if arity in (1, 2) and re.fullmatch(_HOLDING, word):
        parameters = (
            ("?x",) if arity == 1 else ("?robot", "?x") if _hand_comes_first(task, name) else ("?x", "?robot")
        )
        return rule(parameters, "holding", "?x")
    return None


def _plain(name: str) -> str:
    return re.sub(r"^is[-_]|[-_]", "", name)


def _hand_comes_first(task: PddlTask, name: str) -> bool:
    """By the names of the types, else because there are fewer hands than things."""
    first, second = (bool(re.search(f"{_HAND}|agent", kind)) for kind in task.predicates[name])
    if first != second:
        return first
    atoms = [atom for effects in task.ground_actions().values() for atom in effects.adds if atom[0] == name]
    return len({atom[1] for atom in atoms}) < len({atom[2] for atom in atoms})


def _wider_comes_first(task: PddlTask, name: str, stacks: list[str]) -> bool:
    """Hanoi files disagree on what (smaller a b) says, but in all of them the wider disc lies below."""
    evidence = [(schema.adds, schema.preconditions) for schema in task.schemas.values()]
    for placed, sized in (*evidence, (tuple(sorted(task.init)), tuple(task.init))):
        for _, above, below in (atom for atom in placed if atom[0] in stacks):
            if ((name, below, above) in sized) != ((name, above, below) in sized):
                return (name, below, above) in sized
    return not _plain(name).startswith(("smaller", "narrower"))
