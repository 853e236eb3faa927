"""Carrying out one step: imagine each move afresh, track it, look, and check that it came true."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from hwm.agent.deciding import planning
from hwm.agent.fast import FastLoop
from hwm.agent.journal import Attempt, Effort, Journal
from hwm.agent.learning import Learner, as_grasped, is_lopsided
from hwm.agent.slow import SlowLoop
from hwm.agent.state import AgentState
from hwm.planning.agenda import hints_of, moves_of
from hwm.planning.candidates import AS_REFINED, alike, unlikeness
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.refinement import Refiner
from hwm.skills.bulk import has_gained, left_over
from hwm.skills.decomposition import moves_to, unmet
from hwm.skills.library import Skills
from hwm.world.binding import Binding
from hwm.world.keyframe import Candidate
from hwm.world.relations import Fact, support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_TRIES = 3  # For one move.
_PRELUDES = (
    8  # For one try. A drive may be broken off by what comes into view, or show that another is needed.
)
_PROBES = 2  # One shows to which side a thing's weight lies, and the next just where.
_STROKES = 24  # For one invented move.
_SETTLING = 0.5  # [s]
_GONE = 0.02  # [m]
_ASKEW = 0.2  # Of its width: a stacked thing further from its keyframe is no base to build on.


class Executor:
    """Carries out the moves of one step, with the retries that need no new plan."""

    def __init__(
        self,
        binding: Binding,
        scene: Scene,
        skills: Skills,
        state: AgentState,
        refiner: Refiner,
        fast: FastLoop,
        slow: SlowLoop | None,
        journal: Journal,
        learner: Learner | None = None,
    ) -> None:
        self._journal, self._learner = journal, learner
        self._binding, self._scene, self._skills, self._state = binding, scene, skills, state
        self._refiner, self._fast, self._slow = refiner, fast, slow
        self._tabu: dict[Move, list[Candidate]] = {}
        """What has failed for each move since it last worked."""

    def carry_out(self, attempt: Attempt, moves: Sequence[Move], hints: Sequence[MotionPlan | None]) -> bool:
        start = self._state.belief
        for k, move in enumerate(moves):
            if self._has_left(start, move.target, moves) or not self._make(attempt, moves[k:], hints[k:]):
                return False
            if move.takes and not self._weigh_up(attempt, moves[k:]):
                return False
        if any(move.is_in_bulk and self._untrue(move) for move in moves):
            return False
        if unmet(self._binding, self._scene, attempt.subgoal, self._state.belief) is not None:
            return False
        if not moves or not attempt.efforts or not self._is_askew(attempt.efforts[-1]):
            return True
        again = *moves_to(self._scene, self._skills, Fact("holding", (moves[-1].subject,))), moves[-1]
        return all(self._make(attempt, again[k:], [None] * len(again[k:])) for k in range(len(again)))

    def _make(self, attempt: Attempt, moves: Sequence[Move], hints: Sequence[MotionPlan | None]) -> bool:
        """Make the first of a step's remaining moves, with the remedies that need no new plan."""
        state, move = self._state, moves[0]
        if move.is_invented:
            is_plain = not (self._scene.robot.shared or self._scene.robot.arms)
            hint = hints[0] if is_plain else self._after_its_preludes(attempt, moves, hints, ())
            state.belief = state.belief.with_hand(self._scene, hint.end.hand if hint else state.belief.hand)
            return self._stroke(attempt, moves, hint)
        if move.is_in_bulk:
            return self._in_bulk(attempt, moves, hints[0])
        tabu = self._tabu.setdefault(move, [])
        for _ in range(_TRIES):
            if unseen := [x for x in (move.subject, move.target) if x and x not in state.belief.poses]:
                state.belief = self._fast.look_around(state.belief, unseen)
            if not move.is_passage:
                self._look_closer(attempt, move.subject)
            if (motion_plan := self._after_its_preludes(attempt, moves, hints, tabu)) is None:
                return False
            before = state.belief
            effort = self._track(attempt, motion_plan, is_last=len(moves) == 1)
            effort.trouble = effort.trouble or self._shortfall(effort, before)
            if effort.trouble is None:
                del self._tabu[move]
                return True
            if effort.trouble != "moved":  # That is no fault of the candidate's.
                self._refiner.options.note_failure(before, motion_plan)
                tabu.append(motion_plan.candidate)
            if self._has_changed(before) or (
                move.held_before and not state.belief.is_in_a_hand(move.held_before)
            ):
                return False
        return False

    def _look_closer(self, attempt: Attempt, name: str) -> None:
        belief = self._state.belief
        with planning(self._journal):
            way = self._fast.for_hand(belief.hand).inspector.way_for(belief, name)
        if way is not None:
            self._track(attempt, way, is_last=False)

    def _after_its_preludes(
        self,
        attempt: Attempt,
        moves: Sequence[Move],
        hints: Sequence[MotionPlan | None],
        tabu: Sequence[Candidate],
    ) -> MotionPlan | None:
        """A motion plan that needs no prelude. After each that is made for it, the move is imagined anew."""
        agenda, first = self._state.agenda, hints[0]
        for _ in range(_PRELUDES):
            found = self._when_free([*moves, *moves_of(agenda)], [first, *hints[1:], *hints_of(agenda)], tabu)
            if found is None or found.prelude is None:
                return found
            self._track(attempt, found.in_order[0], is_last=False)
            belief = self._state.belief
            if moves[0].subject not in belief.poses or not (
                moves[0].is_drive or belief.holders(moves[0].held_before)
            ):
                return None
            first = replace(found, prelude=None)
        return None

    def _weigh_up(self, attempt: Attempt, moves: Sequence[Move]) -> bool:
        """A lift is a probe. If it shows the weight far from the fingers, the thing is taken anew, nearer it."""
        scene, state, name = self._scene, self._state, moves[0].subject
        for _ in range(_PROBES if self._learner is not None and name in state.belief.particles else 0):
            lift = attempt.efforts[-1].motion_plan
            if (
                len(state.belief.holders(name)) > 1
                or not is_lopsided(scene, state.belief, lift)
                or not (place := support(scene, lift.segments[0].state, name))
            ):
                break
            # Set down, it comes level again as it touches.
            state.belief = replace(
                state.belief, poses={**state.belief.poses, name: as_grasped(scene, state.belief, lift)}
            )
            back = replace(moves_to(scene, self._skills, place, name)[-1], purpose="weigh")
            if not (self._make(attempt, [back], [None]) and self._make(attempt, moves, [None] * len(moves))):
                return False
        return True

    def _stroke(self, attempt: Attempt, moves: Sequence[Move], hint: MotionPlan | None) -> bool:
        """Make an invented move stroke by stroke, with a look after each, until it has done its work."""
        state, move = self._state, moves[0]
        inventor = self._refiner.options.for_hand(hand := state.belief.hand).inventor
        start, later, troubles = state.belief, [*moves[1:], *moves_of(state.agenda)], 0
        names = [move.subject, *(name for fact in move.effects for name in fact.args)]
        for made in range(_STROKES):
            if unseen := [name for name in names if name not in state.belief.poses]:
                state.belief = self._fast.look_around(state.belief, unseen)
            if any(name not in state.belief.poses for name in names):
                return False
            inventor.renew()
            state.belief = state.belief.with_hand(self._scene, hand)
            with planning(self._journal):
                if (made or move.effects) and inventor.is_met(start, state.belief, move, later):
                    return True
                if state.belief.held != move.held_before or troubles == _TRIES:
                    break
                motion_plan = inventor.way(state.belief, move, later, hint)
            if not isinstance(motion_plan, MotionPlan):
                break
            effort = self._track(attempt, motion_plan, is_last=False)
            troubles += effort.trouble is not None
            if move.subject in state.belief.poses:
                effort.miss = state.belief.poses[move.subject].distance(motion_plan.end.poses[move.subject])
            # The strokes that were imagined to follow are where the next search begins.
            again = motion_plan.strokes[: effort.miss < _GONE]  # So may this one, if it went as foreseen.
            hint = replace(motion_plan, strokes=(*motion_plan.strokes[1:], *again))
        return False

    def _in_bulk(self, attempt: Attempt, moves: Sequence[Move], hint: MotionPlan | None) -> bool:
        """Make strokes for as long as they bring things nearer. False if the step cannot go on to its next move."""
        state, move, tabu = self._state, moves[0], list[Candidate]()
        start, is_held_anew = state.belief, True
        for _ in range(len(move.effects) + _STROKES):
            if not left_over(self._scene, state.belief, move) or len(tabu) == _TRIES:
                break
            motion_plan, hint = self._after_its_preludes(attempt, [move], [hint], tabu), None
            if motion_plan is None:
                if is_held_anew or not (is_held_anew := self._take_anew(attempt, moves)):
                    break
                continue
            before, is_held_anew = state.belief, False
            effort = self._track(attempt, motion_plan, is_last=False)
            if has_gained(self._scene, before, state.belief, move):
                tabu = []
            else:
                effort.trouble = effort.trouble or "missed"
                tabu.append(motion_plan.candidate)
        if not has_gained(self._scene, start, state.belief, move):
            self._refiner.options.exhausted.add(move)
        return state.belief.held == move.held_after

    def _take_anew(self, attempt: Attempt, moves: Sequence[Move]) -> bool:
        """Set down the tool of the first of some moves, which may have slipped in the fingers, and grasp it again."""
        taking = [
            move for move in attempt.subgoal.moves if move.takes and move.subject == moves[0].held_before
        ]
        if not taking or (
            self._state.belief.held is not None and not self._make(attempt, moves[1:2], [None])
        ):
            return False
        return self._make(attempt, [taking[0], moves[0]], [None, None])

    def _when_free(
        self, moves: Sequence[Move], hints: Sequence[MotionPlan | None], tabu: Sequence[Candidate]
    ) -> MotionPlan | None:
        """The way of the first of some moves. Alone, an arm has nothing to wait for."""
        with planning(self._journal):
            return self._imagine(moves, hints, tabu)

    def _imagine(
        self, moves: Sequence[Move], hints: Sequence[MotionPlan | None], tabu: Sequence[Candidate]
    ) -> MotionPlan | None:
        """A motion plan from what was last seen. A grasp other than the refined one is checked with what follows."""
        belief = self._state.belief
        motion_plans = self._refiner.refine(belief, moves, 1, hints, tabu).motion_plans
        if (
            motion_plans
            and moves[0].takes
            and not any(move.is_in_strokes for move in moves[1:2])
            and not (hints[0] and unlikeness(motion_plans[0].candidate, hints[0].candidate) < AS_REFINED)
        ):
            refinement = self._refiner.refine(belief, moves, 2, hints, tabu)
            motion_plans = refinement.motion_plans if refinement.dead_end is None else ()
        return motion_plans[0] if motion_plans else None

    def _track(self, attempt: Attempt, motion_plan: MotionPlan, is_last: bool) -> Effort:
        state = self._state
        # A drive looks as it goes, and plans with what it sees.
        thinks = is_last and not motion_plan.move.is_passage
        slow = self._slow if thinks else None
        revision = slow.start(state, attempt.subgoal.action, motion_plan.end) if slow else None
        before = state.belief
        expected, trouble = self._fast.track(motion_plan, before)
        effort = Effort(motion_plan, self._fast.arrivals, trouble)
        attempt.efforts.append(effort)
        # The hand-over is at the end of the move, however long the thinking took, so a seed gives one run.
        if slow and revision is not None and (agenda := slow.finish(revision)) and trouble is None:
            new, old = (next(iter(hints_of(each)), None) for each in (agenda, state.agenda))
            attempt.rewrote = bool(new and old and not alike(new.candidate, old.candidate))
            state.agenda = agenda
        tracker = self._fast.for_hand(expected.hand).tracker
        if motion_plan.move.is_invented:  # Things may still be falling or sliding.
            tracker.wait(expected, _SETTLING)
        state.belief = self._fast.look(expected)
        move = motion_plan.move
        # Learning takes many rollouts, which is of no use once the work is done.
        is_over = not state.agenda and move in attempt.subgoal.moves[-1:] and move.effects
        # A drive shows nothing of a thing, and where one of a heap ends is a matter of chance.
        is_telling = trouble is None and not (move.is_passage or move.is_in_bulk)
        may_teach = is_telling and not (is_over and not self._untrue(move))
        if self._learner is not None and may_teach:
            with planning(self._journal):
                state.belief = self._learner.after(tracker, motion_plan, before, state.belief)
        return effort

    def _shortfall(self, effort: Effort, before: Belief) -> str | None:
        """The completion check: what is seen is held against the move's effects and its last keyframe."""
        state, move = self._state, effort.motion_plan.move
        trouble = self._skills.of(move).shortfall(self._scene, before, state.belief, move)
        if trouble is not None or not move.effects:
            return trouble
        if self._untrue(move):
            # It may still be falling into place.
            self._fast.for_hand(state.belief.hand).tracker.wait(state.belief, 0.3)
            state.belief = self._fast.look(state.belief)
            if unseen := [x for fact in move.effects for x in fact.args if x not in state.belief.poses]:
                state.belief = self._fast.look_around(state.belief, unseen)
            if untrue := self._untrue(move):
                # Of several effects, the move's name gives only the first, which may well hold.
                return f"missed: {' and '.join(map(str, untrue))}" if move.effects[1:] else "missed"
        effort.miss = state.belief.poses[move.subject].distance(effort.motion_plan.end.poses[move.subject])
        return None

    def _has_left(self, start: Belief, target: str | None, moves: Sequence[Move]) -> bool:
        """Whether what is to be built on has left its place since the step began. The step may then be a mistake."""
        scene, now = self._scene, self._state.belief
        if target not in scene.movable or any(move.subject == target for move in moves):
            return False
        seen = target in start.poses and target in now.poses
        return (
            seen
            and start.poses[target].distance(now.poses[target]) > _GONE
            and support(scene, start, target) != support(scene, now, target)
        )

    def _untrue(self, move: Move) -> list[Fact]:
        """Those of a move's effects that are not seen to hold."""
        return [
            fact for fact in move.effects if not self._binding.holds(self._scene, self._state.belief, fact)
        ]

    def _is_askew(self, effort: Effort) -> bool:
        move = effort.motion_plan.move
        width = min(self._state.belief.shape(self._scene, move.subject).size[:2])
        return move.releases and move.relocates and move.spot is None and effort.miss > _ASKEW * width

    def _has_changed(self, before: Belief) -> bool:
        then, now = (
            self._binding.reconcile(self._scene, self._state.facts, b) for b in (before, self._state.belief)
        )
        return then != now
