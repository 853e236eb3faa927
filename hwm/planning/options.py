"""The feasible ways to make one move: each placement, each predictor, each candidate, as they are asked for."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, tee

from hwm.planning.candidates import Ranking, alike, likely_and_near, same
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.placements import Placements
from hwm.skills.library import Skills
from hwm.world.keyframe import Candidate, Predictor
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement

_PLACEMENTS = 12  # Tried for one move.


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
    checked: list[Candidate] = field(default_factory=list)
    rejections: list[Rejection] = field(default_factory=list)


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
    ) -> None:
        """`check_in` is called between checks, and may raise to abort."""
        self._scene, self._skills, self.checker, self._predictors = scene, skills, checker, predictors
        self._ranking, self._check_in, self._goal_poses = ranking, check_in, Placements(scene)

    def of(self, query: Query) -> Iterator[MotionPlan]:
        """Whatever fails on the way is added to `query.rejections`."""
        state, move, found = query.state, query.move, False
        if state.held != move.held_before:
            query.rejections.append(Rejection("hand-busy", frozenset(filter(None, [state.held])), state))
            return
        copies = tee(self._placements(query), len(self._predictors))
        for predictor, placements in zip(self._predictors, copies, strict=True):
            for motion_plan in chain.from_iterable(self._at(query, predictor, each) for each in placements):
                found = True
                yield motion_plan
            # A grasp has failed its check too if nothing can follow it, as when a shelf needs one from the side.
            if found and not move.takes:
                return
        if not query.rejections and not found:
            occupants = self._goal_poses.occupants(state, move) if move.target else ()
            query.rejections.append(Rejection("no-room", frozenset(occupants), state))

    def _placements(self, query: Query) -> Iterator[Placement | None]:
        state, move, hint = query.state, query.move, query.hint
        if hint and hint.move.spot and self._scene.bodies[move.target or move.subject].fixed:
            yield hint.move.spot
        placements = self._skills.of(move).placements(
            self._scene, state, move, lambda: self._goal_poses.options(state, move, query.later)
        )
        yield from islice(placements, _PLACEMENTS)

    def _at(self, query: Query, predictor: Predictor, placement: Placement | None) -> Iterator[MotionPlan]:
        move = replace(query.move, spot=placement)
        for candidate in self._candidates(query, predictor, move):
            self._check_in()
            query.checked.append(candidate)
            result = self.checker.check(query.state, move, candidate)
            if isinstance(result, Rejection):
                query.rejections.append(replace(result, source=candidate.source))
                continue
            yield result
            if placement is not None and move.releases:
                return  # Another placement changes more than another turn.

    def _candidates(self, query: Query, predictor: Predictor, move: Move) -> Iterator[Candidate]:
        """Best first, without those that an earlier predictor has offered."""
        hand = self._scene.robot.tool(query.state.joints)

        def order(candidate: Candidate) -> tuple[bool, bool, float]:
            hinted = query.hint is not None and alike(candidate, query.hint.candidate)
            return (
                any(alike(candidate, c) for c in query.shunned),
                not hinted,
                self._ranking(hand, move, candidate),
            )

        candidates = sorted(predictor.predict(self._scene, query.state, move), key=order)
        if not candidates and not query.checked:
            query.rejections.append(
                Rejection("no-keyframes", state=query.state, source=getattr(predictor, "source", ""))
            )
        is_first = predictor is self._predictors[0]
        return (c for c in candidates if is_first or not any(same(c, other) for other in query.checked))
