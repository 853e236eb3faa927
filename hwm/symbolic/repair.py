"""Mending a faulty plan."""

from __future__ import annotations

import difflib
from collections.abc import Sequence

from hwm.errors import NoPlan
from hwm.symbolic.actions import Action
from hwm.symbolic.editing import fewest_edits
from hwm.symbolic.obstructions import ObstructedTask, Obstruction, advance
from hwm.symbolic.planner import SymbolicPlanner
from hwm.symbolic.shortening import follow
from hwm.symbolic.space import Path, Space
from hwm.symbolic.task import PddlTask, Plan

_EDIT_EXPANSIONS = 20_000
_BRIDGE_EXPANSIONS = 300


def repair(
    task: PddlTask, plan: Sequence[Action], planner: SymbolicPlanner, obstructions: Sequence[Obstruction] = ()
) -> Plan | None:
    """Return a whole valid plan that keeps as much of `plan` as it can, or None if the task has no plan.

    A few faults are mended with the fewest edits. With more, each step is kept if a short detour makes it
    applicable, and the planner does what is left.
    """
    space = Space(ObstructedTask(task, obstructions))
    spelled = (_respelled(task, action) for action in plan)
    path = [space.operators[action] for action in spelled if action in space.operators]
    space.index_by(space.states(path))
    edited = fewest_edits(space, space.start, path, space.goal.passes, _EDIT_EXPANSIONS + len(path))
    if edited is not None:
        return tuple(operator.action for operator in edited)

    kept = tuple(operator.action for operator in _bridged(space, path))
    while True:
        state, latches = task.init, tuple(obstructions)
        for action in kept:
            state, latches = task.apply(state, action), advance(latches, action)
        try:
            return kept + planner.solve(task.with_init(state), latches)
        except NoPlan:
            if not kept:
                return None
            kept = kept[: len(kept) // 2]  # Some step led into a dead end.


def _respelled(task: PddlTask, action: Action) -> Action:
    """Read "pickup" or "pick_up" as "pick-up"."""
    if action.name in task.schemas:
        return action
    close = difflib.get_close_matches(action.name, task.schemas, n=1, cutoff=0.8)
    return Action(close[0], action.args) if close else action


def _bridged(space: Space, path: Path) -> Path:
    state, kept = space.start, []
    for operator in path:
        bridge = fewest_edits(space, state, [], operator.test.passes, _BRIDGE_EXPANSIONS)
        if bridge is not None:
            state, steps = follow(state, [*bridge, operator])
            kept += steps
    return kept
