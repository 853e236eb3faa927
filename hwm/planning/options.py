"""The feasible ways to make one move: each placement, each predictor, each candidate, as they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, islice, tee

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.planning.candidates import (
    ALIKE,
    AS_REFINED,
    Ranking,
    alike,
    alike_grips,
    likely_and_near,
    regained,
    same,
    unlikeness,
)
from hwm.planning.delivery import for_the_same_hand
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.goal_poses import SPARE, GoalPoses
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.skills.grip import is_sliver, is_too_heavy
from hwm.skills.library import Skills
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import SAMPLED, Candidate, Predictor
from hwm.world.relations import support
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement

_PLACEMENTS, _CHECKS = 24, 20  # Tried for one move, and for each of those with one predictor.
_WAITING, _LAST_RESORTS = 6, 10


@dataclass(eq=False)
class Query:
    """One move to be made from one state, and what has been tried for it."""

    state: Belief
    move: Move
    later: Sequence[Move] = ()
    hint: MotionPlan | None = None
    """What resembles it is tried first."""
    shunned: Sequence[Candidate] = ()
    """What resembles one of these is tried last."""
    yielding: Collection[str] = ()
    """What another plan could take out of the way."""
    hurried: bool = False
    """Whether a search was left out, since such a plan would do better."""
    checked: list[Candidate] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)
    serves: Callable[[Candidate], bool] | None = None
    """For a grasp, whether the move that follows could be made with it."""
    useless: list[Candidate] = field(default_factory=list)
    """The grasps with which it could not, those that have failed before, and those of a mere corner."""
    poses_tried: int = 0
    """How many poses were tested for the move to end in. It is set when there are no more ways."""


class Options:
    """Each of `predictors` is asked only where every candidate of those before it has failed its check."""

    def __init__(
        self,
        scene: Scene,
        skills: Skills,
        checker: FeasibilityChecker,
        predictors: Sequence[Predictor],
        ranking: Ranking = likely_and_near,
        check_in: Callable[[], None] = lambda: None,
        breadth: Breadth = USUAL_BREADTH,
    ) -> None:
        """`check_in` is called between checks, and may raise to abort."""
        self._scene, self._skills, self.checker, self._predictors = scene, skills, checker, predictors
        self._ranking, self._check_in = ranking, check_in
        self._breadth = breadth
        self.goal_poses = GoalPoses(scene, checker.relations, checker.collisions.twin, breadth)
        self._failed: list[tuple[str, Pose]] = []

    def note_failure(self, state: Belief, motion_plan: MotionPlan) -> None:
        """A grasp that has failed is tried again, for the rest of the run, only if there is no other."""
        if motion_plan.move.takes:
            self._failed += [
                (motion_plan.move.subject, _grip(state, motion_plan.move, motion_plan.candidate))
            ]

    @property
    def has_sampler(self) -> bool:
        return any(getattr(predictor, "source", "") == SAMPLED for predictor in self._predictors)

    def of(self, query: Query) -> Iterator[MotionPlan]:
        """Whatever fails on the way is added to `query.rejections`."""
        state, move, found = query.state, query.move, False
        if state.held != move.held_before:
            query.rejections.append(Rejection("hand-busy", frozenset(filter(None, [state.held])), state))
            return
        if move.takes and self.checker.collisions.enabled and is_too_heavy(self._scene, state, move.subject):
            query.rejections.append(Rejection("too-heavy", state=state))
            return
        copies, doubtful = tee(self._placements(query), len(self._predictors)), list[MotionPlan]()
        doubt = partial(self._doubt, query)
        for predictor, placements in zip(self._predictors, copies, strict=True):
            if not found and _finds_tight_grasps(predictor) and self._can_be_cleared(query):
                query.hurried = True
                break
            most = len(doubtful) + _LAST_RESORTS
            for motion_plan in chain.from_iterable(self._at(query, predictor, each) for each in placements):
                if not any(doubt(motion_plan)):
                    found = True
                    yield motion_plan
                elif len(doubtful := [*doubtful, motion_plan]) == most:
                    break
            # A grasp has failed its check too if nothing can follow it, as when a shelf needs one from the side.
            if found and not move.takes:
                break
        found |= bool(doubtful)
        yield from sorted(doubtful, key=doubt)
        if not found:  # With one such grasp, the move that follows can say what is wrong.
            useless = query.useless[: self._breadth.widened(_CHECKS)]
            yield from islice(self._checked(query, move, useless), 1)
        if not query.rejections and not found and not query.useless:
            query.rejections.append(self.goal_poses.why_none(state, move))
        query.poses_tried = self.goal_poses.tried(state, move, query.later)

    def _can_be_cleared(self, query: Query) -> bool:
        """Whether a grasp has met nothing but neighbours that could be moved."""
        if not query.move.takes or not query.yielding:
            return False
        name, place = query.move.subject, support(self._scene, query.state, query.move.subject)
        loose = (
            set(self._scene.movable).intersection(query.yielding).difference(place.args if place else [name])
        )
        return any(rejection.blockers and rejection.blockers <= loose for rejection in query.rejections)

    def _doubt(self, query: Query, motion_plan: MotionPlan) -> tuple[bool, float]:
        """Whether it is like a shunned way, and how much it strains the arm. Such a one waits for all others."""
        ends = np.array([segment.guide[-1] for segment in motion_plan.segments])
        # What was chosen for want of a better way is not weighed again.
        settled = query.hint is not None and alike(motion_plan.candidate, query.hint.candidate)
        strain = 0.0 if settled else round(self._scene.robot.strain(ends), 1)
        return any(alike(motion_plan.candidate, other) for other in query.shunned), strain

    def _placements(self, query: Query) -> Iterator[Placement | None]:
        state, move, hint = query.state, query.move, query.hint
        if hint and (spot := hint.move.spot) and hint.move == replace(move, spot=spot):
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
            self._scene, state, move, lambda: self.goal_poses.placements(state, move, query.later)
        )
        yield from islice(placements, self._breadth.widened(_PLACEMENTS))

    def _at(self, query: Query, predictor: Predictor, placement: Placement | None) -> Iterator[MotionPlan]:
        move = replace(query.move, spot=placement)
        candidates = self._candidates(query, predictor, move)
        if move.takes:
            candidates = self._promising(query, candidates)
        if self._needs_foresight(query, predictor):
            candidates = self._serving(query, candidates)
        found = self._checked(query, move, islice(candidates, self._breadth.widened(_CHECKS)))
        # Another placement changes more than another turn.
        return islice(found, 1) if placement is not None and move.releases else found

    def _promising(self, query: Query, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        failed = [grip for name, grip in self._failed if name == query.move.subject]
        for candidate in candidates:
            grip = _grip(query.state, query.move, candidate)
            hand = query.state.poses[query.move.subject] @ grip
            if any(alike_grips(grip, other) for other in failed) or is_sliver(
                self._scene, query.state, query.move.subject, hand
            ):
                query.useless.append(candidate)
            else:
                yield candidate

    def _needs_foresight(self, query: Query, predictor: Predictor) -> bool:
        """The few usual grasps before a plain placement are quicker to try than to screen."""
        following = query.later[0] if query.later else None
        if following is None or not query.move.takes or following.held_before != query.move.held_after:
            return False
        if any(name not in query.state.poses for name in (following.subject, following.target) if name):
            return False
        searches = getattr(predictor, "searches", False)
        if searches or not (_sets_down(following) and self.goal_poses.is_plain(query.state, following)):
            return True
        # The usual grasps are from above, and none of those gets into a cupboard.
        if following.container is None:
            return False
        holder = query.state.shape(self._scene, following.container)
        return holder.joint is not None and not holder.cavities[0].moving

    def _test_of_grasps(self, state: Belief, later: Sequence[Move]) -> Callable[[Candidate], bool]:
        if _sets_down(later[0]):
            return self.goal_poses.served_by(state, later)
        move, skill, robot = later[0], self._skills.of(later[0]), self._scene.robot
        goal_poses = partial(
            self.goal_poses.placements, replace(state, held=move.held_before), move, later[1:]
        )
        placements = list(islice(skill.placements(self._scene, state, move, goal_poses), 3))

        def in_reach(hand: Pose) -> Array | None:
            return next(robot.solutions(hand, robot.home), None)

        def serves(grasp: Candidate) -> bool:
            """Whether the skill that is to use the thing has a way within the arm's reach."""
            hands = (
                k.gripper @ turn for k in grasp.keyframes[-1:] for turn in (Pose(), *robot.gripper.symmetries)
            )
            if (joints := next((each for each in map(in_reach, hands) if each is not None), None)) is None:
                return False
            poses, opening = {**state.poses, **grasp.keyframes[-1].objects}, grasp.keyframes[0].opening
            holding = replace(state, joints=joints, poses=poses, opening=opening, held=move.held_before)
            ways = (
                way
                for spot in placements
                for way in skill.sample(self._scene, holding, replace(move, spot=spot))
            )
            return any(
                all(
                    in_reach(k.gripper) is not None
                    for k in (way.keyframes if isinstance(way, Candidate) else way)
                )
                for way in ways
            )

        return serves

    def _serving(self, query: Query, candidates: Iterable[Candidate]) -> Iterator[Candidate]:
        """One that only just serves waits for a few more to be looked at."""
        waiting: list[Candidate] = []
        for candidate in candidates:
            self._check_in()
            query.serves = query.serves or self._test_of_grasps(query.state, query.later)
            if not query.serves(candidate):
                query.useless.append(candidate)
            elif self._has_room_to_spare(query, candidate):
                yield candidate
            elif len(waiting := [*waiting, candidate]) == _WAITING:
                yield waiting.pop(0)
        yield from waiting

    def _has_room_to_spare(self, query: Query, grasp: Candidate) -> bool:
        return not _sets_down(query.later[0]) or self.goal_poses.served_by(query.state, query.later, SPARE)(
            grasp
        )

    def _checked(self, query: Query, move: Move, candidates: Iterable[Candidate]) -> Iterator[MotionPlan]:
        for candidate in candidates:
            self._check_in()
            query.checked.append(candidate)
            result = self.checker.check(query.state, move, candidate, query.hint)
            if isinstance(result, Rejection):
                query.rejections.append(replace(result, source=candidate.source))
            else:
                yield result

    def _candidates(self, query: Query, predictor: Predictor, move: Move) -> Iterator[Candidate]:
        """Best first, without those that an earlier predictor has offered."""
        hand = self._scene.robot.tool(query.state.joints)

        def order(candidate: Candidate) -> tuple[bool, float, float]:
            return (
                any(alike(candidate, c) for c in query.shunned),
                min(unlikeness(candidate, query.hint.candidate), ALIKE) if query.hint else ALIKE,
                self._ranking(hand, move, candidate),
            )

        candidates, is_first = (
            list(predictor.predict(self._scene, query.state, move)),
            predictor is self._predictors[0],
        )
        if is_first and (again := regained(self._scene, query.state, move, query.hint)) is not None:
            candidates += [again] * all(unlikeness(again, each) > AS_REFINED for each in candidates)
        candidates.sort(key=order)
        if not candidates and not query.checked:
            query.rejections.append(
                Rejection("no-keyframes", state=query.state, source=getattr(predictor, "source", ""))
            )
        return (
            c
            for c in candidates
            if is_first or not any(same(c, other) for other in (*query.checked, *query.useless))
        )


def _finds_tight_grasps(predictor: Predictor) -> bool:
    """Of a network's many guesses, some pass their check by a hair, and no longer do after the next look."""
    return getattr(predictor, "searches", False) and getattr(predictor, "source", "") == "learned"


def _sets_down(move: Move) -> bool:
    return move.releases and move.relocates


def _grip(state: Belief, move: Move, grasp: Candidate) -> Pose:
    return state.poses[move.subject].inverse() @ grasp.keyframes[min(1, len(grasp.keyframes) - 1)].gripper
