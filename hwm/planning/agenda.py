"""The agenda: the steps still to do, with the motion plans last imagined for them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

from hwm.planning.motion_plan import MotionPlan
from hwm.skills.decomposition import subgoal_of
from hwm.skills.library import Skills
from hwm.symbolic.logic import State
from hwm.symbolic.task import Plan
from hwm.world.binding import Binding
from hwm.world.scene import Belief, Scene, shaped
from hwm.world.subgoal import Move, Subgoal


@dataclass(frozen=True, eq=False)
class Entry:
    """One step of the agenda."""

    subgoal: Subgoal
    motion_plans: tuple[MotionPlan, ...] = ()
    """For its first moves, as far as they have been imagined."""
    forecasts: tuple[tuple[int, MotionPlan], ...] = ()
    """Each time that it was imagined whole: how many steps were done by then, and its last motion plan."""
    is_forestalled: bool = False
    """Whether a move of an earlier step is to do its work too. The state between the two then never comes about."""


Agenda: TypeAlias = tuple[Entry, ...]


def agenda_for(
    binding: Binding, scene: Scene, skills: Skills, facts: State, belief: Belief, plan: Plan
) -> Agenda:
    entries, scene = [], shaped(scene, belief)
    grips = {(hand, own.held) for hand, own in belief.hands.items() if own.held is not None}
    for action in plan:
        subgoal = subgoal_of(binding, scene, skills, facts, action)
        moves: list[Move] = []
        for move in subgoal.moves:
            # A domain without a word for holding does not know what is in the hand.
            holders = {hand for hand, name in grips if name == move.held_after}
            if not (move.takes and holders and holders >= set(move.hands)):
                moves.append(move)
            elif moves and moves[-1].is_holding_out:
                moves.pop()
            if move.takes:
                grips |= {(hand, move.subject) for hand in move.hands or [""]}
            elif move.releases:
                grips = {
                    (x, name) for x, name in grips if name != move.held_before or x not in (move.hands or [x])
                }
        entries.append(Entry(replace(subgoal, moves=tuple(moves))))
        facts = binding.task.apply(facts, action)
    return tuple(entries)


def actions_of(agenda: Agenda) -> Plan:
    return tuple(entry.subgoal.action for entry in agenda if entry.subgoal.action)


def moves_of(agenda: Agenda) -> list[Move]:
    return [move for entry in agenda for move in entry.subgoal.moves]


def hints_of(agenda: Agenda) -> list[MotionPlan | None]:
    return [
        e.motion_plans[k] if k < len(e.motion_plans) else None
        for e in agenda
        for k in range(len(e.subgoal.moves))
    ]


def step_of(agenda: Agenda, move_index: int) -> int:
    """Which entry a move belongs to."""
    return [step for step, entry in enumerate(agenda) for _ in entry.subgoal.moves][move_index]


def with_motion_plans(agenda: Agenda, motion_plans: Sequence[MotionPlan], done: int) -> Agenda:
    """The agenda with new motion plans for its first moves, imagined when `done` steps were done."""
    entries, at = [], 0
    for entry in agenda:
        own = tuple(motion_plans[at : at + len(entry.subgoal.moves)])
        at += len(entry.subgoal.moves)
        whole = ((done, own[-1]),) if own and len(own) == len(entry.subgoal.moves) else ()
        entries.append(
            replace(
                entry, motion_plans=own + entry.motion_plans[len(own) :], forecasts=entry.forecasts + whole
            )
        )
    return tuple(entries)
