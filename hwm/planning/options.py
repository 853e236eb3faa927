"""The feasible ways to make one move: each placement, each predictor, each candidate, as they are asked for."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import islice

import numpy as np

from hwm.collision.tolerances import MARGIN
from hwm.geometry.pose import Pose
from hwm.keyframes.sampler import Sampler
from hwm.planning.best_first import BestFirst
from hwm.planning.candidates import (
    AS_REFINED,
    Ranking,
    alike,
    alike_grips,
    likely_and_near,
    regained,
    same,
    unlikeness,
)
from hwm.planning.escorting import escorted
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.goal_poses import GoalPoses
from hwm.planning.grasp_tests import GraspTest, GraspTests
from hwm.planning.heaps import heap_of
from hwm.planning.invention import BLIND, Invention, Inventor
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.placement_feasibility import for_the_same_hand
from hwm.planning.query import Query
from hwm.planning.rehearsal import Rehearsal, is_borne_out
from hwm.planning.standing import Stances
from hwm.robot.mobile import MobileRobot
from hwm.sampling.counts import FEW, MANY, PLENTY, SOME
from hwm.sampling.directions import ALIKE
from hwm.skills.grip import is_sliver, is_too_heavy
from hwm.skills.library import Skills
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import SAMPLED, Candidate, Predictor
from hwm.world.relations import support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement

_PLACEMENTS = MANY  # Tried for one move.
_CHECKS = MANY  # Candidates that are checked for each of those, from one predictor.
_LAST_RESORTS = SOME  # Feasible ways of one predictor that are put off, before it is asked for no more.
_REJECTIONS = PLENTY  # After so many, further placements fare no better.
# The ranks of grasps that are not worth checking while there is any other way.
_POOR, _HOPELESS = (math.inf,), (math.inf, math.inf)

_Queue = BestFirst[Candidate | MotionPlan]


class Spent(Exception):
    """A ration of candidates has been used up."""


class Options:
    """The feasible ways to make moves. A predictor is asked only where those before it have nothing that passes."""

    def __init__(
        self,
        scene: Scene,
        skills: Skills,
        checker: FeasibilityChecker,
        predictors: Sequence[Predictor],
        ranking: Ranking = likely_and_near,
        check_in: Callable[[], None] = lambda: None,
        breadth: Breadth = USUAL_BREADTH,
        invention: Invention = BLIND,
        regions: Sequence[str] = (),
        lead: Options | None = None,
    ) -> None:
        """`check_in` is called between checks, and may raise to abort. A base stays in any of `regions` if it can.

        Those of one of several arms go by the `checks`, `bears_harm` and `exhausted` of their `lead`.
        """
        self._lead = lead or self
        self._scene, self._skills, self.checker, self.predictors = scene, skills, checker, predictors
        self._ranking, self._check_in = ranking, check_in
        self._breadth = breadth
        self.goal_poses = GoalPoses(scene, checker.relations, checker.collisions.twin, breadth)
        self._failed: list[tuple[str, Pose]] = []
        self._rehearsal = Rehearsal(scene, skills, checker.relations, checker.collisions.twin)
        self.inventor = Inventor(
            scene, checker, self._rehearsal, self._can_be_made, check_in, breadth, invention
        )
        self.stances = None
        """For a robot that drives."""
        if isinstance(scene.robot, MobileRobot):
            self.stances = Stances(scene, checker.collisions, checker.relations, breadth, regions)
        self._grasp_tests = GraspTests(scene, skills, self.goal_poses, self.inventor, self.stances)
        self._ration = math.inf
        self.checks = 0
        """How many candidates have been checked so far."""
        self.bears_harm = True
        """Whether a way with harm that is not grave is a last resort. If not, it is no way."""
        self.exhausted: set[Move] = set()
        """Moves for which no skill is to be asked, since that has failed too often."""

    def for_hand(self, hand: str) -> Options:
        """Those of one arm, if there are several."""
        return self

    def renew(self) -> None:
        """Let moves be invented again, with the whole allowance."""
        self.inventor.renew()

    @contextmanager
    def rationed(self, candidates: int) -> Iterator[None]:
        """Within this, testing or checking more than so many raises `Spent`."""
        self._ration = self._breadth.widened(candidates)
        try:
            yield
        finally:
            self._ration = math.inf

    def note_failure(self, state: Belief, motion_plan: MotionPlan) -> None:
        """A grasp that has failed is tried again, for the rest of the run, only if there is no other."""
        if motion_plan.move.takes:
            self._failed += [
                (motion_plan.move.subject, _grip(state, motion_plan.move, motion_plan.candidate))
            ]

    @property
    def has_sampler(self) -> bool:
        return any(getattr(predictor, "source", "") == SAMPLED for predictor in self.predictors)

    def of(self, query: Query) -> Iterator[MotionPlan]:
        """Whatever fails on the way is added to `query.rejections`."""
        state, move = query.state, query.move
        if state.held != move.held_before:
            query.rejections.append(Rejection("hand-busy", frozenset(filter(None, [state.held])), state))
        elif self.stances is not None and move.is_sweep:
            yield from self._with_the_base(query, self.stances)
        elif self.stances is not None:
            yield from self._from_anywhere(query, self.stances)
        elif move.is_drive:
            query.rejections.append(Rejection("no-base", state=state))
        else:
            yield from self._from_here(query)

    def _from_anywhere(self, query: Query, stances: Stances) -> Iterator[MotionPlan]:
        """From one stance after another, each with the drive there."""
        state, move, later = query.state, query.move, query.later
        drives = (
            stances.drives(state, move, later)
            if move.is_drive
            else stances.approaches(state, move, later, query.hint)
        )
        for drive in drives:
            self._check_in()
            if isinstance(drive, Rejection):
                query.rejections.append(drive)
            elif move.is_drive and drive is not None:
                yield drive
            else:
                there = replace(
                    query, state=drive.end if drive else state, proposed=[], checked=[], rejections=[]
                )
                yield from (
                    replace(way, prelude=drive)
                    for way in self._from_here(there)
                    if stances.has_room(there.state, way.end)
                )
                query.checked += there.checked
                query.rejections += there.rejections
                query.exited_early, query.poses_tried = there.exited_early, there.poses_tried
                if there.is_badly_held or there.is_hemmed_in(self._scene):
                    break
        if not query.rejections:
            query.rejections.append(Rejection("unreachable", state=state))

    def _with_the_base(self, query: Query, stances: Stances) -> Iterator[MotionPlan]:
        """Each candidate is too long for the arm alone, and has stances of its own from which the base goes along."""
        state, move, put_off = query.state, query.move, list[MotionPlan]()
        for candidate, drive in escorted(self._scene, stances, state, move, query.hint, query.tabu):
            if isinstance(drive, Rejection):
                query.rejections.append(drive)
            elif way := self._checked(replace(query, state=drive.end if drive else state), move, candidate):
                if way.works and not way.harm:
                    yield replace(way, prelude=drive)
                elif len(put_off := [*put_off, replace(way, prelude=drive)]) == FEW:
                    break
        yield from (way for way in put_off if way.works)
        if not query.rejections:
            query.rejections.append(Rejection("unreachable", state=state))

    def _from_here(self, query: Query) -> Iterator[MotionPlan]:
        state, move, found = query.state, query.move, False
        if move.is_invented:
            way = self.inventor.way(state, move, query.later, query.hint)
            if isinstance(way, Rejection):
                query.rejections.append(way)
            else:
                yield way
            return
        if move in self._lead.exhausted:
            query.rejections.append(Rejection("failed", state=state))
            return
        if move.takes and self.checker.collisions.enabled and is_too_heavy(self._scene, state, move.subject):
            query.rejections.append(Rejection("too-heavy", state=state))
            return
        queue: _Queue = BestFirst()
        put_off = 0
        # Most moves never need it, and it takes some milliseconds to set up.
        grasp_test = cache(lambda: query.grasp_test or self._grasp_tests.of(state, query.later))
        for placement in self._placements(query):
            is_served = False
            for predictor in self._predictors_for(move):
                if not found and _finds_tight_grasps(predictor) and self._can_be_cleared(query):
                    query.exited_early = True
                    break
                most = put_off + _LAST_RESORTS
                for motion_plan in self._feasible(query, queue, predictor, placement, grasp_test):
                    if any(doubt := self._doubt(query, motion_plan)):
                        queue.push(motion_plan, math.inf, doubt)
                        put_off += 1
                    else:
                        found = is_served = True
                        yield motion_plan
                    if put_off == most:
                        break
                # A grasp has failed its check too if nothing can follow it, as when a shelf needs one from the side.
                if (is_served and not move.takes) or query.is_harmful_anyway:
                    break
            is_spent = len(query.rejections) > self._breadth.widened(_REJECTIONS) or query.is_badly_held
            if put_off >= 2 * _LAST_RESORTS or is_spent or query.is_harmful_anyway:
                break
        yield from self._last_resorts(query, queue, found)
        if not found and not query.rejections and not query.proposed:
            query.rejections.append(self.goal_poses.why_none(state, move, query.later))
        query.poses_tried = self.goal_poses.tried(state, move, query.later)

    def _predictors_for(self, move: Move) -> Sequence[Predictor]:
        """No network has learned what passes between hands, what is done in bulk, or how a blade or a lip is held."""
        is_a_special_grasp = move.purpose in ("sweep", "dangle")
        if move.is_between_hands or move.is_in_bulk or is_a_special_grasp:
            return [Sampler(self._skills, search=is_a_special_grasp)]
        return self.predictors

    def _can_be_made(self, state: Belief, moves: Sequence[Move]) -> bool:
        way = next(self.of(Query(state, moves[0], moves[1:])), None)
        return way is not None and way.works and not way.harm

    def _last_resorts(self, query: Query, queue: _Queue, found: bool) -> Iterator[MotionPlan]:
        """The feasible ways that were put off. With none at all, one hopeless grasp lets the next move say why."""
        for way in islice(queue.last_resorts(), self._breadth.widened(_CHECKS) + 2 * _LAST_RESORTS):
            if isinstance(way, MotionPlan):
                found = True
                yield way
            elif not found and (motion_plan := self._checked(query, query.move, way)) is not None:
                yield motion_plan
                return

    def _can_be_cleared(self, query: Query) -> bool:
        """Whether a grasp has met nothing but neighbours that could be moved."""
        if not query.move.takes or not query.movable_blockers:
            return False
        name, place = query.move.subject, support(self._scene, query.state, query.move.subject)
        loose = (
            set(self._scene.movable)
            .intersection(query.movable_blockers)
            .difference(place.args if place else [name])
        )
        return any(rejection.blockers and rejection.blockers <= loose for rejection in query.rejections)

    def _doubt(self, query: Query, motion_plan: MotionPlan) -> tuple[bool, int, bool, float]:
        """Whether it fails in physics, harms, is like a tabu way or strains the arm. It then waits for all others."""
        ends = np.array([segment.guide[-1] for segment in motion_plan.segments])
        # What was chosen for want of a better way is not weighed again.
        settled = query.hint is not None and alike(motion_plan.candidate, query.hint.candidate)
        strain = 0.0 if settled else round(self._scene.robot.strain(ends), 1)
        is_tabu = any(alike(motion_plan.candidate, other) for other in query.tabu)
        if query.was_settled_for(motion_plan):
            return False, 0, is_tabu, strain
        return not motion_plan.works, len(motion_plan.harm), is_tabu, strain

    def _placements(self, query: Query) -> Iterator[Placement | None]:
        state, move, hint = query.state, query.move, query.hint
        if (
            hint
            and (spot := hint.move.spot)
            and hint.move == replace(move, spot=spot)
            and _weighs_as(state, hint)
        ):
            anchor = move.target or move.subject
            if anchor in self._scene.fixtures or (move.target is None and spot.goal is not None):
                yield spot
                if move.releases:
                    yield from for_the_same_hand(self._scene, spot, hint.segments[0].state, state)
            # It goes with its target, wherever that is now seen. Of two supports, neither says where that is.
            elif (
                spot.goal is not None and sum(f.relation == "on" and not f.negated for f in move.effects) < 2
            ):
                yield spot.moved(state.poses[anchor] @ hint.end.poses[anchor].inverse())
        placements = self._skills.of(move).placements(
            self._scene.at(state), state, move, lambda: self.goal_poses.placements(state, move, query.later)
        )
        yield from islice(placements, self._breadth.widened(_PLACEMENTS))

    def _feasible(
        self,
        query: Query,
        queue: _Queue,
        predictor: Predictor,
        placement: Placement | None,
        grasp_test: Callable[[], GraspTest],
    ) -> Iterator[MotionPlan]:
        """One predictor's candidates for one placement that pass their check, in the order of the queue."""
        move = replace(query.move, spot=placement)
        candidates = self._candidates(query, predictor, move)
        delays = ((each, self._delay(query, predictor, each, grasp_test)) for each in candidates)
        ranked = ((x, math.inf, _HOPELESS) if delay is None else (x, delay, _POOR) for x, delay in delays)
        for way in islice(queue.sorting(ranked), self._breadth.widened(_CHECKS)):
            assert isinstance(way, Candidate)
            if query.is_harmful_anyway:
                return
            if (motion_plan := self._checked(query, move, way)) is not None:
                yield motion_plan
                if (
                    placement is not None and move.releases
                ):  # Another placement changes more than another turn.
                    return

    def _delay(
        self, query: Query, predictor: Predictor, candidate: Candidate, grasp_test: Callable[[], GraspTest]
    ) -> float | None:
        """How long a candidate waits, or None if it is hopeless. Only grasps wait, for what is to follow."""
        state, move = query.state, query.move
        query.proposed.append(candidate)
        if not move.takes:
            return 0.0
        grip = _grip(state, move, candidate)
        if any(name == move.subject and alike_grips(grip, other) for name, other in self._failed):
            return None
        if is_sliver(self._scene, state, move.subject, state.poses[move.subject] @ grip):
            return None
        is_refined = query.hint is not None and unlikeness(candidate, query.hint.candidate) < AS_REFINED
        is_a_search = getattr(predictor, "searches", False)
        if is_refined or not (
            query.grasp_test or self._grasp_tests.is_needed(state, move, query.later, is_a_search)
        ):
            return 0.0
        self._spend()
        return grasp_test()(candidate)

    def _spend(self) -> None:
        self._check_in()
        self._lead._ration -= 1
        if self._lead._ration < 0:
            raise Spent

    def _checked(self, query: Query, move: Move, candidate: Candidate) -> MotionPlan | None:
        self._spend()
        query.checked.append(candidate)
        self._lead.checks += 1
        result = self.checker.check(query.state, move, candidate, query.hint)
        if isinstance(result, MotionPlan) and not (
            query.hint and is_borne_out(self._scene.at(query.state), query.state, result, query.hint)
        ):
            result = self.rehearsed(query.state, result, query.later)
        if isinstance(result, Rejection):
            query.rejections.append(replace(result, source=candidate.source, candidate=candidate))
            return None
        return result

    def rehearsed(
        self, state: Belief, motion_plan: MotionPlan, later: Sequence[Move] = ()
    ) -> MotionPlan | Rejection:
        """As its rollout has it, unless that does harm which cannot be borne. The rest of a heap may well shift."""
        if not self.checker.collisions.enabled:
            return motion_plan
        harm = (motion_plan := self._rehearsal.rehearsed(state, motion_plan)).harm
        if harm and (heap := heap_of(self._scene, state, [motion_plan.move, *later])):
            harm = tuple(each for each in harm if each.name not in heap[1:] or not each.stays_near)
            motion_plan = replace(motion_plan, harm=harm)
        if not any(each.is_grave or not self._lead.bears_harm for each in harm):
            return motion_plan
        names = frozenset(each.name for each in harm)
        course = tuple(segment.state for segment in motion_plan.segments)
        return Rejection("harm", names, motion_plan.end, detail=" and ".join(map(str, harm)), course=course)

    def _candidates(self, query: Query, predictor: Predictor, move: Move) -> Iterator[Candidate]:
        """Best first, without those that an earlier predictor has offered."""
        hand = self._scene.robot.tool(query.state.joints)

        def order(candidate: Candidate) -> tuple[bool, float, float]:
            return (
                any(alike(candidate, c) for c in query.tabu),
                min(unlikeness(candidate, query.hint.candidate), ALIKE) if query.hint else ALIKE,
                self._ranking(hand, move, candidate),
            )

        candidates, is_first = (
            list(predictor.predict(self._scene.at(query.state), query.state, move)),
            predictor is self.predictors[0],
        )
        if is_first and (again := regained(self._scene, query.state, move, query.hint)) is not None:
            candidates += [again] * all(unlikeness(again, each) > AS_REFINED for each in candidates)
        candidates.sort(key=order)
        if not candidates and not query.checked:
            query.rejections.append(
                Rejection("no-keyframes", state=query.state, source=getattr(predictor, "source", ""))
            )
        earlier = () if is_first else tuple(query.proposed)
        return (each for each in candidates if not any(same(each, other) for other in earlier))


def _weighs_as(state: Belief, hint: MotionPlan) -> bool:
    """Whether a thing's centre of mass is still believed where it was when a way was chosen for it."""
    now, then = (each.physics.get(hint.move.subject) for each in (state, hint.end))
    return now is None or then is None or math.dist(now.center_of_mass, then.center_of_mass) < MARGIN


def _finds_tight_grasps(predictor: Predictor) -> bool:
    """Of a network's many guesses, some pass their check by a hair, and no longer do after the next look."""
    return getattr(predictor, "searches", False) and getattr(predictor, "source", "") == "learned"


def _grip(state: Belief, move: Move, grasp: Candidate) -> Pose:
    return state.poses[move.subject].inverse() @ grasp.keyframes[min(1, len(grasp.keyframes) - 1)].gripper
