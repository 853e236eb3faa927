"""Which steps of an agenda make up chores that one hand does alone, and which chores have to wait for which."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from hwm.planning.agenda import Agenda, Entry, moves_of
from hwm.sampling.counts import FEW
from hwm.symbolic.logic import Atom
from hwm.symbolic.obstructions import Obstruction
from hwm.world.binding import Binding
from hwm.world.relations import support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


@dataclass(eq=False)
class Chore:
    """The steps from an empty hand to an empty hand. Steps of other chores may lie between them."""

    entries: list[Entry]
    after: list[Chore] = field(default_factory=list)
    """The earlier chores that have to be done first."""

    @property
    def moves(self) -> list[Move]:
        return moves_of(tuple(self.entries))

    @property
    def is_for_one_hand(self) -> bool:
        moves, plans = self.moves, (each for entry in self.entries for each in entry.motion_plans)
        needs_more = any(move.is_in_strokes or move.is_between_hands or move.partner for move in moves)
        return not needs_more and not any(each.partner for each in plans)

    @property
    def hands(self) -> set[str]:
        """The one that the task names, if any."""
        return {hand for move in self.moves for hand in move.hands}


def chores_of(
    binding: Binding, scene: Scene, belief: Belief, agenda: Agenda, obstructions: Sequence[Obstruction]
) -> list[Chore]:
    """Those at the head of an agenda, as far as it has been imagined and its steps' effects are plain."""
    chores: list[Chore] = []
    holding: dict[str, Chore] = {}
    whole = 0
    for entry in agenda if not belief.in_hands else ():
        if not _is_plain(binding, entry):
            break
        first, last = entry.subgoal.moves[0], entry.subgoal.moves[-1]
        if first.held_before is None:
            chores.append(chore := Chore([]))
        elif first.held_before in holding:
            chore = holding.pop(first.held_before)
        else:
            break
        chore.entries.append(entry)
        # After a handover, the last move is the giver's.
        if (kept := last.subject if last.is_letting_go else last.held_after) is not None:
            holding[kept] = chore
        if not holding:
            whole, ends = len(chores), [len(each.entries) for each in chores]
    if not whole:
        return []
    chores = [Chore(each.entries[:end]) for each, end in zip(chores, ends, strict=False)]
    crowded = _crowded(scene, belief, chores)
    for number, later in enumerate(chores):
        later.after = [
            each
            for each in chores[:number]
            if _interfere(binding, each, later, obstructions) or _meet(scene, belief, each, later, crowded)
        ]
    position = {entry: number for number, entry in enumerate(agenda)}
    # Two that depend on each other and overlap, as holding a cup and filling it do, are for one loop.
    ends = [position[each.entries[-1]] for each in chores]
    is_sound = (all(ends[chores.index(x)] < position[each.entries[0]] for x in each.after) for each in chores)
    return chores if all(is_sound) else []


def _is_plain(binding: Binding, entry: Entry) -> bool:
    subgoal, moves = entry.subgoal, entry.subgoal.moves
    if subgoal.action is None or not moves or len(entry.motion_plans) < len(moves):
        return False
    effects = binding.task.ground_actions().get(subgoal.action)
    return effects is not None and not effects.conditional and not binding.task.derived_predicates


def _interfere(binding: Binding, first: Chore, second: Chore, obstructions: Sequence[Obstruction]) -> bool:
    """Whether one changes an atom that the other needs or changes, but for whether the hand is empty."""
    actions = [{entry.subgoal.action for entry in chore.entries} for chore in (first, second)]
    needs, changes = list[set[Atom]](), list[set[Atom]]()
    for own in actions:
        effects = [binding.task.ground_actions()[action] for action in own if action is not None]
        needs.append({atom for each in effects for atom in (*each.preconditions, *each.forbidden)})
        changes.append(
            {atom for each in effects for atom in (*each.adds, *each.deletes)} - binding.about_any_hand.keys()
        )
    if changes[0] & (needs[1] | changes[1]) or changes[1] & needs[0]:
        return True
    return any(
        actions[k] & each.blocked and actions[1 - k] & (each.cleared_by | each.restored_by)
        for each in obstructions
        for k in (0, 1)
    )


def _meet(scene: Scene, belief: Belief, first: Chore, second: Chore, crowded: set[str]) -> bool:
    """Whether one moves something that the other has to do with, or both fill a place with little room."""
    moved, involved = list[set[str]](), list[set[str]]()
    for chore in (first, second):
        moved.append({name for move in chore.moves for name in (move.subject, move.handled, *move.along)})
        places = (support(scene, belief, name) for name in moved[-1] if name in scene.movable)
        named = {name for move in chore.moves for fact in move.effects for name in fact.args}
        involved.append(moved[-1].union(named, *(place.args for place in places if place)))
    return bool(moved[0] & involved[1] or moved[1] & involved[0] or involved[0] & involved[1] & crowded)


def _crowded(scene: Scene, belief: Belief, chores: Sequence[Chore]) -> set[str]:
    """The places where the order of filling may matter."""
    areas: dict[str, float] = {}
    for move in (move for chore in chores for move in chore.moves):
        if move.target is not None and move.target not in scene.grounds:
            areas[move.target] = areas.get(move.target, 0.0) + float(
                np.prod(belief.shape(scene, move.subject).size[:2])
            )
    return {name for name, area in areas.items() if FEW * area > np.prod(belief.shape(scene, name).size[:2])}
