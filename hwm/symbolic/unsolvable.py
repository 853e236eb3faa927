"""Saying which part of a goal cannot be reached."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from hwm.errors import NoPlan
from hwm.symbolic.actions import Action
from hwm.symbolic.grounding import may_hold
from hwm.symbolic.logic import EQUALS, Atom, Formula, Not, bind, conjuncts, format_atom, format_formula
from hwm.symbolic.space import Space
from hwm.symbolic.task import PddlTask

_EXPANSIONS = 20_000
_SHOWN = 8


def hopeless_goals(task: PddlTask) -> list[Formula]:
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


def missing_facts(task: PddlTask, goals: Sequence[Formula]) -> list[tuple[Atom, Action]]:
    """Return the facts that the hopeless `goals` need, `:init` lacks and no action adds.

    Each comes with an action that has it as a precondition.
    """
    reached = task.init.union(*(effects.adds for effects in task.ground_actions().values()))
    budget = iter(range(_EXPANSIONS))

    def lacking(atom: Atom, above: frozenset[Atom]) -> list[tuple[Atom, Action]] | None:
        """Return the fewest missing facts that would make `atom` reachable, or None if none are found."""
        best, ways = None, list[tuple[list[Atom], Action]]()
        for action, _ in zip(_adders(task, atom), budget, strict=False):
            needs = [
                a for a in conjuncts(task.precondition(action)) if isinstance(a, tuple) and a[0] != EQUALS
            ]
            unmet = [need for need in needs if need not in reached]
            if unmet and above.isdisjoint(unmet) and atom not in unmet:
                ways.append((unmet, action))
        for unmet, action in sorted(ways, key=lambda way: len(way[0]))[:_SHOWN]:
            parts = [lacking(a, above | {atom}) if a[0] in added else [(a, action)] for a in unmet]
            if None not in parts:
                found = [pair for part in parts for pair in part or ()]
                best = found if best is None or len(found) < len(best) else best
        return best

    added = {atom[0] for schema in task.schemas.values() for atom in schema.adds}
    atoms = (
        atom for goal in goals for atom in conjuncts(task.grounder.expand(goal)) if isinstance(atom, tuple)
    )
    pairs = (pair for atom in atoms if atom not in reached for pair in lacking(atom, frozenset()) or ())
    return list(dict(pairs).items())


def _adders(task: PddlTask, atom: Atom) -> Iterator[Action]:
    for schema in task.schemas.values():
        for added in (each for each in schema.adds if each[0] == atom[0]):
            values = {term: value for term, value in zip(added[1:], atom[1:], strict=True) if term[0] == "?"}
            if bind(added, values) == atom:
                free = [parameter for parameter in schema.parameters if parameter.name not in values]
                for each in task.grounder.assignments(free, values):
                    action = Action(schema.name, tuple(each[p.name] for p in schema.parameters))
                    if all(task.is_a(each[p.name], p.type) for p in schema.parameters):
                        yield action


def conflicting_goals(task: PddlTask, space: Space) -> list[Formula]:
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


def no_plan(task: PddlTask, goals: Sequence[Formula], together: bool, obstructed: bool) -> NoPlan:
    """Return the error that says which `goals` cannot be reached.

    `together` means that they conflict with each other, and `obstructed` that some actions were ruled out.
    """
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
    if not obstructed and not together:
        for atom, action in missing_facts(task, goals)[:3]:
            message += f".\n  {action} needs {format_atom(atom)}, which :init lacks and no action adds"
    return NoPlan(message, objects=task.objects_in(goals))
