"""Which steps of a plan depend on which, and the cheap changes to a plan that follow from it."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from typing import TYPE_CHECKING

from hwm.symbolic.actions import Action
from hwm.symbolic.editing import fewest_edits
from hwm.symbolic.logic import And, Atom, State, literals
from hwm.symbolic.obstructions import ObstructedTask, Obstruction
from hwm.symbolic.shortening import eliminate, follow
from hwm.symbolic.space import Space, weight
from hwm.symbolic.task import PddlTask, Plan

if TYPE_CHECKING:
    import networkx

_RESUME_EXPANSIONS = 5000
_LONGEST_CHUNK = 8


def dependency_graph(task: PddlTask, plan: Sequence[Action]) -> networkx.DiGraph:
    """Return the orderings that a plan, valid from `task.init`, needs: any topological order is valid too.

    Nodes are step indices. An edge is a causal link or protects one; implied edges are left out.
    """
    import networkx

    graph = networkx.DiGraph()
    graph.add_nodes_from(range(len(plan)))
    graph.add_edges_from(dependencies(task, plan))
    return graph


def dependencies(task: PddlTask, plan: Sequence[Action]) -> list[tuple[int, int]]:
    """The edges of that graph, in order. Every run's report has them, and networkx is slow to load."""
    edges, after = [], defaultdict[int, set[int]](set)
    for first, then in sorted(set(_orderings(task, plan)), key=lambda edge: (-edge[0], edge[1])):
        if then not in after[first]:
            edges.append((first, then))
            after[first] |= {then, *after[then]}
    return sorted(edges)


def _orderings(task: PddlTask, plan: Sequence[Action]) -> Iterator[tuple[int, int]]:
    state = task.init
    producer: dict[Atom, int] = {}
    setters: defaultdict[tuple[Atom, bool], list[int]] = defaultdict(list)
    links: list[tuple[int | None, Atom, bool, int]] = []
    for index, action in enumerate(plan):
        effects = task.effects(action)
        if effects is None:
            continue
        # Holding every atom that a condition reads at its value keeps the condition's outcome.
        conditions = And((effects.rest or And(()), *(change.condition for change in effects.conditional)))
        read = {*effects.preconditions, *effects.forbidden, *(atom for atom, _ in literals(conditions))}
        links += [(producer.get(atom), atom, atom in state, index) for atom in read]
        adds, deletes = effects.fired(state)
        for atom in adds | deletes:
            setters[atom, atom in adds].append(index)
            if (atom in adds) != (atom in state):
                producer[atom] = index
        state = (state - deletes) | adds
    links += [
        (producer.get(atom), atom, atom in state, len(plan)) for atom, _ in literals(And(task.ground_goals))
    ]

    for source, atom, value, consumer in links:
        if source is not None and consumer < len(plan):
            yield source, consumer
        for threat in setters[atom, not value]:
            if threat > consumer:
                yield consumer, threat
            elif source is not None and threat < source:
                yield threat, source


def resume(
    task: PddlTask, state: State, plan: Sequence[Action], done: int, obstructions: Sequence[Obstruction] = ()
) -> Plan | None:
    """Return a valid plan from the observed `state` that uses only steps of `plan`, or None if none is near.

    The first `done` steps were executed. Later steps that are no longer needed are skipped, and earlier ones
    whose results were lost are done again. `obstructions` are as they stand now. No planner is called.
    """
    if task.satisfied(state):
        return ()
    obstructed = ObstructedTask(task.with_init(state), obstructions)
    space = Space(obstructed, plan)
    steps = [space.operators[action] for action in plan if action in space.operators]
    remaining = [space.operators[action] for action in plan[done:] if action in space.operators]

    # The world may simply be further along the plan, or further back.
    outcomes = [follow(space.start, path) for path in (remaining, *(steps[at:] for at in range(len(steps))))]
    candidates = [taken for end, taken in outcomes if space.goal.passes(end)]
    best = min(candidates, key=weight, default=None)
    if best is None:
        space = Space(obstructed, [*plan[done:], *_worth_redoing(task, state, plan, done)])
        remaining = [space.operators[operator.action] for operator in remaining]
        best = fewest_edits(space, space.start, remaining, space.goal.passes, _RESUME_EXPANSIONS)
    return None if best is None else tuple(operator.action for operator in eliminate(space, best))


def _worth_redoing(task: PddlTask, state: State, plan: Sequence[Action], done: int) -> list[Action]:
    """Return the executed steps whose results are lost, and those before and after them in the graph."""
    import networkx

    graph = dependency_graph(task, plan)
    chosen: set[int] = set()
    for index, action in enumerate(plan[:done]):
        effects = task.effects(action)
        if effects is not None and (not effects.adds <= state or (effects.deletes - effects.adds) & state):
            chosen |= {index} | networkx.ancestors(graph, index) | networkx.descendants(graph, index)
    return [plan[index] for index in sorted(chosen) if index < done]


def order_check(
    task: PddlTask, plan: Sequence[Action], obstructions: Sequence[Obstruction]
) -> Callable[[Sequence[Action]], bool]:
    """Return a quick test of whether some order of a plan's steps is valid from `task.init`."""
    space = Space(ObstructedTask(task, obstructions), plan)

    def is_valid(order: Sequence[Action]) -> bool:
        if any(action not in space.operators for action in order):
            return False
        end, taken = follow(space.start, [space.operators[action] for action in order])
        return len(taken) == len(order) and space.goal.passes(end)

    return is_valid


def reorderings(
    task: PddlTask, state: State, plan: Sequence[Action], limit: int, obstructions: Sequence[Obstruction] = ()
) -> list[Plan]:
    """Return up to `limit` other orders of the same steps that are valid from `state`.

    Each moves one short run of steps forward, and those that change the plan soonest come first. They are
    found by trial, because with one hand the dependency graph is a single chain.
    """
    space = Space(ObstructedTask(task.with_init(state), obstructions), plan)
    if any(action not in space.operators for action in plan):
        return []
    path = [space.operators[action] for action in plan]
    found: dict[Plan, None] = {}
    for target, before in enumerate(space.states(path)):
        for first in range(target + 1, len(path)):
            if len(found) >= limit:
                return list(found)
            for last in range(first + 1, min(first + _LONGEST_CHUNK, len(path)) + 1):
                if len(follow(before, path[first:last])[1]) < last - first:
                    break
                moved = path[:target] + path[first:last] + path[target:first] + path[last:]
                states = space.states(moved)
                order = tuple(operator.action for operator in moved)
                if len(states) > len(moved) and space.goal.passes(states[-1]) and order != tuple(plan):
                    found[order] = None
                    break
    return list(found)
