"""Worked examples, made up from a task's own names. A small model follows no rule, but it continues a pattern."""

from __future__ import annotations

import random

from hwm.symbolic.logic import And, Atom, Formula, conjunction
from hwm.symbolic.planner import Example
from hwm.symbolic.task import PddlTask

_MOST_GOALS = 8
_WALKS, _LENGTHS = 20, (2, 4)


def sample_goals(task: PddlTask) -> list[tuple[str, Formula]]:
    """Return example requests with their goals: one for each predicate that actions add, and one for two atoms."""
    rng = random.Random(0)
    atoms = sorted({atom for effects in task.ground_actions().values() for atom in effects.adds if atom[1:]})
    atoms = [atom for atom in atoms if atom not in task.init and len(set(atom[1:])) == len(atom[1:])]
    rng.shuffle(atoms)
    chosen = sorted({atom[0]: atom for atom in atoms}.values(), key=len)[-_MOST_GOALS:]
    groups = [[atom] for atom in chosen]
    if others := [
        atom for atom in atoms if chosen and atom[0] == chosen[-1][0] and atom[1] not in chosen[-1]
    ]:
        groups.insert(-1, [others[0], chosen[-1]])
    return [(f"Get {' and '.join(map(_worded, group))}.", conjunction(group)) for group in groups]


def sample_plans(task: PddlTask) -> list[Example]:
    """Return example plans: short random walks from the start, each with the goal that it happens to reach.

    None of them reaches the task's own goal.
    """
    rng = random.Random(0)
    found = (next(filter(None, (_walk(task, n, rng) for _ in range(_WALKS))), None) for n in _LENGTHS)
    return list(filter(None, found))


def _walk(task: PddlTask, length: int, rng: random.Random) -> Example | None:
    states, plan = [task.init], []
    for _ in range(length):
        steps = [
            (a, e.apply(states[-1])) for a, e in task.ground_actions().items() if e.applicable(states[-1])
        ]
        if not (steps := [(action, state) for action, state in steps if state not in states]):
            return None
        action, state = rng.choice(steps)
        plan.append(action)
        states.append(state)
    gained = sorted(atom for atom in states[-1] - task.init if atom[1:])
    if not gained or any(map(task.satisfied, states)):
        return None
    return Example(0, task.objects, task.init, And(tuple(gained)), tuple(plan))


def _worded(atom: Atom) -> str:
    predicate, subject, *others = atom
    return " ".join([subject, predicate.replace("-", " ").replace("_", " "), *others])
