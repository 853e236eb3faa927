"""Saying which part of a goal cannot be reached."""

from __future__ import annotations

from collections.abc import Sequence

from hwm.errors import NoPlan
from hwm.symbolic.grounding import may_hold
from hwm.symbolic.logic import Formula, Not, conjuncts, format_formula
from hwm.symbolic.space import Space
from hwm.symbolic.task import Task

_EXPANSIONS = 20_000
_SHOWN = 8


def hopeless_goals(task: Task) -> list[Formula]:
    """Return the goal's conjuncts that no sequence of actions reaches even if nothing is ever undone."""
    actions = task.ground_actions().values()
    reached = task.init.union(*(effects.adds for effects in actions))
    permanent = task.init.difference(*(effects.deletes for effects in actions))

    def is_hopeless(ground: Formula) -> bool:
        stuck = any(isinstance(part, Not) and part.body in permanent for part in conjuncts(ground))
        return stuck or not may_hold(ground, reached)

    return [
        goal
        for goal, ground in zip(conjuncts(task.goal), task.ground_goals, strict=True)
        if is_hopeless(ground)
    ]


def conflicting_goals(task: Task, space: Space) -> list[Formula]:
    """Return conjuncts of an unsolvable goal that never hold together; the fewest, if the space is small."""
    goals = conjuncts(task.goal)
    seen, states = {space.start}, [space.start]
    for state in states:
        fresh = {after for _, after in space.successors(state)} - seen
        seen |= fresh
        states += fresh
        if len(states) > _EXPANSIONS:
            return list(goals)
    met = {
        frozenset(index for index, test in enumerate(space.goals) if test.passes(state)) for state in states
    }
    conflict = set(range(len(goals)))
    for index in reversed(range(len(goals))):
        if not any(conflict - {index} <= together for together in met):
            conflict.remove(index)
    return [goals[index] for index in sorted(conflict)]


def no_plan(task: Task, goals: Sequence[Formula], together: bool, obstructed: bool) -> NoPlan:
    named = ", ".join(format_formula(goal)[:200] for goal in goals[:_SHOWN])
    named += f" and {len(goals) - _SHOWN} more" if len(goals) > _SHOWN else ""
    if len(goals) == 1:
        message = f"the goal {named} cannot be reached"
    else:
        message = f"the goals {named} cannot {'all hold at once' if together else 'be reached'}"
    if obstructed:
        message += " without an action that is obstructed"
    elif not task.ground_actions():
        message += ": no action is applicable at the start"
    else:
        message += " by any sequence of the domain's actions" if len(goals) == 1 or not together else ""
    return NoPlan(message, objects=task.objects_in(goals))
