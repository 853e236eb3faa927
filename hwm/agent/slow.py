"""The slow loop: while the arm moves, it imagines other futures, scores them, and rewrites the agenda."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from concurrent import futures
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import TypeAlias

from hwm.agent.state import AgentState
from hwm.files.interrupts import uninterrupted
from hwm.planning.agenda import Agenda, actions_of, agenda_for, hints_of, moves_of, with_motion_plans
from hwm.planning.emptying import emptied_late
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.options import Spent
from hwm.planning.refinement import Refiner
from hwm.planning.standing_rules import StandingRules
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.symbolic.logic import State
from hwm.symbolic.obstructions import Obstruction, advance
from hwm.symbolic.order import reorderings
from hwm.symbolic.task import PddlTask, Plan
from hwm.world.binding import Binding
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene

_OTHER_ORDERS = 2
_WEAK = (
    0.02  # The risk of a move from which other futures are imagined. Under it, they save only a little time.
)
_BACKTRACKS = 2  # A future that is hard to make feasible is not worth the arm's waiting for.
_CANDIDATES = (
    16  # For each step that it looks ahead. They take about as long to check as a move takes to make.
)


@dataclass(frozen=True)
class Future:
    """One way that the next few steps might go."""

    actions: Plan
    progress: float
    """The share of the remaining steps that it gets done."""
    seconds: float
    """Of motion."""
    risk: float
    """The chance that one of its moves fails."""


Utility: TypeAlias = Callable[[Future], float]
Risk: TypeAlias = Callable[[MotionPlan], float]


def default_utility(future: Future) -> float:
    """Seconds saved for each step, with a failure counted as ten seconds lost."""
    return 10 * future.progress - (future.seconds + 10 * future.risk) / max(1, len(future.actions))


@dataclass(frozen=True)
class Foresight:
    """How far, how often and by what measure the slow loop looks ahead."""

    risk: Risk
    lookahead: int = 2
    plan_every: int = 1
    utility: Utility = default_utility


class SlowLoop:
    """Revises the next steps of the agenda in a thread of its own, while the arm is moving."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        refiner: Refiner,
        rules: StandingRules,
        foresight: Foresight,
    ) -> None:
        self._rules = rules
        self._binding, self._scene, self._skills, self._refiner = binding, scene, skills, refiner
        self._foresight, self._thread = foresight, ThreadPoolExecutor(1, "hwm-slow-loop")

    def start(self, state: AgentState, action: Action | None, end: Belief) -> futures.Future[Agenda] | None:
        """Begin to revise the agenda, if that is due, from the state that `action` should `end` in."""
        due = self._foresight.lookahead and not (state.done + 1) % self._foresight.plan_every
        # With something in the hand, the next step was chosen together with its grasp.
        if not (due and action and state.agenda) or end.in_hands or not self._is_worth_it(state.agenda):
            return None
        facts, obstructions = state.task.apply(state.facts, action), advance(state.obstructions, action)
        obstructions = (*self._rules.at(facts), *obstructions)
        with uninterrupted():  # Ctrl-C in here could leave a lock held, which the thread would wait for.
            return self._thread.submit(
                self.revise, state.task, facts, end, state.agenda, obstructions, state.done
            )

    def finish(self, revision: futures.Future[Agenda]) -> Agenda:
        """Wait for what `start` began. An interrupt waits too, as it would in `close`."""
        with uninterrupted():
            return revision.result()

    def close(self) -> None:
        self._thread.shutdown()

    def revise(
        self,
        task: PddlTask,
        facts: State,
        belief: Belief,
        agenda: Agenda,
        obstructions: Sequence[Obstruction],
        done: int,
    ) -> Agenda:
        """The best agenda from an imagined state on. The present one wins a tie."""
        best = agenda
        with suppress(Spent), self._refiner.options.rationed(_CANDIDATES * self._foresight.lookahead):
            for better in self._ever_better(task, facts, belief, agenda, obstructions, done):
                best = better
        return best

    def _ever_better(
        self,
        task: PddlTask,
        facts: State,
        belief: Belief,
        agenda: Agenda,
        obstructions: Sequence[Obstruction],
        done: int,
    ) -> Iterator[Agenda]:
        most = -float("inf")
        for option, tabu in self._options(task, facts, belief, agenda, obstructions):
            steps = min(self._foresight.lookahead, len(option))
            while steps < len(option) and _ends_holding(
                option[:steps]
            ):  # A grasp is only as good as what follows.
                steps += 1
            moves, horizon = moves_of(option), len(moves_of(option[:steps]))
            hints = () if tabu else hints_of(option)
            motion_plans = (
                self._refiner.refine(belief, moves, horizon, hints, tabu, _BACKTRACKS).motion_plans
                if horizon
                else ()
            )
            if len(motion_plans) < horizon:
                continue
            safe = 1.0
            for motion_plan in motion_plans:
                safe *= 1 - self._foresight.risk(motion_plan)
            ahead = min(self._foresight.lookahead, len(option)) / len(option)
            value = self._foresight.utility(
                Future(actions_of(option[:steps]), ahead, sum(r.seconds for r in motion_plans), 1 - safe)
            )
            if value > most + 1e-9:
                further = self._followed_through(belief, option, motion_plans, agenda)
                if further is not None:
                    most = value
                    yield with_motion_plans(option, further, done)

    def _is_worth_it(self, agenda: Agenda) -> bool:
        """Whether a move of the next steps is risky. A user's own utility may care for more, and is always asked."""
        if self._foresight.utility is not default_utility:
            return True
        ahead = (plan for entry in agenda[: self._foresight.lookahead] for plan in entry.motion_plans)
        return any(self._foresight.risk(motion_plan) > _WEAK for motion_plan in ahead)

    def _followed_through(
        self, belief: Belief, option: Agenda, first: tuple[MotionPlan, ...], agenda: Agenda
    ) -> tuple[MotionPlan, ...] | None:
        """Another order has to hold for all the steps that it moves: a lid brought forward may shut one out."""
        pairs = enumerate(zip(option, agenda, strict=False), 1)
        last = max((step for step, (new, old) in pairs if new.subgoal != old.subgoal), default=0)
        if (horizon := len(moves_of(option[:last]))) <= len(first):
            return first
        former = {entry.subgoal: entry for entry in agenda}
        hints = [*first, *hints_of(tuple(former.get(e.subgoal, e) for e in option))[len(first) :]]
        found = self._refiner.refine(belief, moves_of(option), horizon, hints, (), _BACKTRACKS)
        return None if found.dead_end else found.motion_plans

    def _options(
        self,
        task: PddlTask,
        facts: State,
        belief: Belief,
        agenda: Agenda,
        obstructions: Sequence[Obstruction],
    ) -> Iterator[tuple[Agenda, list[Candidate]]]:
        yield agenda, []
        first = next(iter(hints_of(agenda)), None)
        if first is not None:
            yield agenda, [first.candidate]
        if not belief.in_hands:
            motion_plans = {entry.subgoal: entry for entry in agenda}
            # Of what is still hidden, no refinement would show that a new order has buried it.
            physical = self._binding.facts(facts)
            late = emptied_late(physical, moves_of(agenda))
            for plan in reorderings(task, facts, actions_of(agenda), _OTHER_ORDERS, obstructions):
                other = agenda_for(self._binding, self._scene, self._skills, facts, belief, plan)
                if other[0].subgoal != agenda[0].subgoal and emptied_late(physical, moves_of(other)) <= late:
                    yield tuple(replace(motion_plans.get(e.subgoal, e), motion_plans=()) for e in other), []


def _ends_holding(entries: Agenda) -> bool:
    moves = moves_of(entries)
    return bool(moves) and moves[-1].held_after is not None
