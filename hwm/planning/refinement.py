"""Imagining moves one after another, and backtracking over their candidates until all of them check out."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain, islice, tee
from typing import TypeAlias

import numpy as np

from hwm.geometry.pose import Pose
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.placements import Placements
from hwm.robot.arm import FLIP
from hwm.world.keyframe import Candidate, Predictor
from hwm.world.scene import TABLE, Belief, Scene
from hwm.world.subgoal import Move

Ranking: TypeAlias = Callable[[Pose, Move, Candidate], float]
"""Orders a move's candidates, lowest first, given where the hand is."""

_PLACEMENTS = 12  # Tried for one move.
_BACKTRACKS = 24  # For each move that gets further than any before.


@dataclass(frozen=True, eq=False)
class DeadEnd:
    """The furthest move that nothing worked for."""

    index: int
    move: Move
    state: Belief
    rejections: tuple[Rejection, ...]


@dataclass(frozen=True, eq=False)
class Refinement:
    motion_plans: tuple[MotionPlan, ...]
    """For the first moves: all of them, or up to a dead end or to something that has not been seen yet."""
    dead_end: DeadEnd | None = None


@dataclass
class _Choice:
    state: Belief
    options: Iterator[MotionPlan]
    rejections: list[Rejection]
    culprits: set[int] = field(default_factory=set)
    motion_plan: MotionPlan | None = None


def likely_and_near(hand: Pose, move: Move, candidate: Candidate) -> float:
    first = candidate.keyframes[0]
    turn = hand.angle(first.gripper) if first.carries else _turn(hand, first.gripper)
    # From above, the arm has the most freedom for whatever comes next.
    return turn + 1.5 * (1 + first.gripper.rotation[2, 2]) - 0.5 * math.log(candidate.score + 1e-6)


def _turn(a: Pose, b: Pose) -> float:
    return min(a.angle(b), a.angle(b @ FLIP))


def alike(a: Candidate, b: Candidate) -> bool:
    """Whether two candidates are the same way to make a move, give or take a fresh look."""
    first, second = (c.keyframes[min(1, len(c.keyframes) - 1)] for c in (a, b))
    turn = first.gripper.angle(second.gripper) if first.carries else _turn(first.gripper, second.gripper)
    return turn + 10 * first.gripper.distance(second.gripper) < 0.35


def _same(a: Candidate, b: Candidate) -> bool:
    """Whether checking one says all there is to say of the other."""
    return (a.source, len(a.keyframes)) == (b.source, len(b.keyframes)) and all(
        x.gripper.distance(y.gripper) < 0.001
        and abs(x.opening - y.opening) < 0.001
        and x.gripper.angle(y.gripper) < 0.02
        for x, y in zip(a.keyframes, b.keyframes, strict=True)
    )


class Refiner:
    """Each of `predictors` is asked only where every candidate of those before it has failed its check."""

    def __init__(
        self,
        scene: Scene,
        checker: FeasibilityChecker,
        predictors: Sequence[Predictor],
        ranking: Ranking = likely_and_near,
        check_in: Callable[[], None] = lambda: None,
    ) -> None:
        """`check_in` is called between checks, and may raise to abort."""
        self._scene, self.checker, self._predictors, self._ranking = scene, checker, predictors, ranking
        self._placements, self._check_in = Placements(scene), check_in

    def refine(
        self,
        belief: Belief,
        moves: Sequence[Move],
        horizon: int | None = None,
        hints: Sequence[MotionPlan | None] = (),
        shunned: Sequence[Candidate] = (),
    ) -> Refinement:
        """Motion plans for the first `horizon` moves; the rest only inform the choice of placements.

        A hint is tried first for its move. What resembles a `shunned` candidate is tried last for the first.
        """
        choices: list[_Choice] = []
        dead_end, patience = None, _BACKTRACKS
        while len(choices) < min(len(moves), horizon or len(moves)):
            index = len(choices)
            state = choices[-1].motion_plan.end if choices and choices[-1].motion_plan else belief
            if not self._is_known(state, moves[index]):
                motion_plans = tuple(choice.motion_plan for choice in choices if choice.motion_plan)
                return Refinement(motion_plans, None if horizon else self._beyond_reach(state, moves, index))
            hint, rejections = hints[index] if index < len(hints) else None, list[Rejection]()
            options = self._motion_plans(state, moves[index:], hint, () if index else shunned, rejections)
            choices.append(_Choice(state, options, rejections))
            while (motion_plan := next(choices[-1].options, None)) is None:
                failed, index = choices.pop(), len(choices)
                if failed.motion_plan is None and (dead_end is None or index > dead_end.index):
                    dead_end, patience = (
                        DeadEnd(index, moves[index], failed.state, tuple(failed.rejections)),
                        _BACKTRACKS,
                    )
                    reached = tuple(choice.motion_plan for choice in choices if choice.motion_plan)
                culprits, patience = failed.culprits | _culprits(moves, choices, failed), patience - 1
                if not culprits or patience < 0:
                    return Refinement(reached, dead_end)
                del choices[max(culprits) + 1 :]
                choices[-1].culprits |= culprits - {max(culprits)}
            choices[-1].motion_plan = motion_plan
        return Refinement(tuple(choice.motion_plan for choice in choices if choice.motion_plan))

    def _beyond_reach(self, state: Belief, moves: Sequence[Move], first: int) -> DeadEnd | None:
        """What can be told of moves that cannot be imagined yet: whether the arm gets to their fixtures at all."""
        for index, move in enumerate(moves[first:], first):
            if move.target and move.target != TABLE and move.target in self._scene.fixtures:
                pose, half = self._scene.fixtures[move.target], self._scene.bodies[move.target].shape.size / 2
                nearest = pose.apply(np.array([*np.clip(pose.local(np.zeros(3)), -half, half)[:2], half[2]]))
                if not any(
                    self._scene.robot.reaches(point + (0, 0, 0.03)) for point in (nearest, pose.position)
                ):
                    return DeadEnd(index, move, state, (Rejection("unreachable", state=state),))
        return None

    def _is_known(self, state: Belief, move: Move) -> bool:
        return (
            move.subject in state.points
            and move.subject in state.poses
            and (move.target is None or move.target in state.poses)
        )

    def _motion_plans(
        self,
        state: Belief,
        moves: Sequence[Move],
        hint: MotionPlan | None,
        shunned: Sequence[Candidate],
        rejections: list[Rejection],
    ) -> Iterator[MotionPlan]:
        move, hand = moves[0], self._scene.robot.tool(state.joints)
        if state.held != (move.subject if move.kind == "place" else None):
            rejections.append(Rejection("hand-busy", frozenset([state.held] if state.held else []), state))
            return

        def order(candidate: Candidate) -> tuple[bool, bool, float]:
            hinted = hint is not None and alike(candidate, hint.candidate)
            return (
                any(alike(candidate, c) for c in shunned),
                not hinted,
                self._ranking(hand, move, candidate),
            )

        placements = (
            [hint.move.spot]
            if hint and hint.move.spot and self._scene.bodies[move.target or move.subject].fixed
            else []
        )
        found, checked = False, list[Candidate]()
        copies = tee(
            chain(placements, islice(self._placements.options(state, move, moves[1:]), _PLACEMENTS)),
            len(self._predictors),
        )
        for predictor, options in zip(self._predictors, copies, strict=True):
            for placement in options:
                placed = replace(move, spot=placement)
                candidates = sorted(predictor.predict(self._scene, state, placed), key=order)
                if not candidates and not checked:
                    rejections.append(Rejection("no-keyframes", state=state))
                for candidate in candidates:
                    if predictor is not self._predictors[0] and any(_same(candidate, c) for c in checked):
                        continue
                    self._check_in()
                    checked.append(candidate)
                    result = self.checker.check(state, placed, candidate)
                    if isinstance(result, Rejection):
                        rejections.append(replace(result, source=candidate.source))
                        continue
                    found = True
                    yield result
                    if placement is not None and move.kind == "place":
                        break  # Another placement changes more than another turn.
            # A grasp has failed its check too if nothing can follow it, as when a shelf needs one from the side.
            if found and move.kind != "grasp":
                return
        if not rejections and not found:
            rejections.append(Rejection("no-room", frozenset(self._placements.occupants(state, move)), state))


def _culprits(moves: Sequence[Move], choices: Sequence[_Choice], failed: _Choice) -> set[int]:
    """The earlier moves in which another choice could help."""
    move, blockers = moves[len(choices)], set().union(*(r.blockers for r in failed.rejections))
    culprits = set()
    if (
        move.kind == "place"
        and choices
        and any(r.cause != "no-room" or not r.blockers for r in failed.rejections)
    ):
        culprits.add(len(choices) - 1)
    wanted = blockers | {move.subject if move.kind != "place" else move.target}
    for index in range(len(choices) - 1, -1, -1):
        earlier = moves[index]
        if earlier.kind in ("place", "push") and earlier.subject in wanted:
            wanted.remove(earlier.subject)
            motion_plan = choices[index].motion_plan
            if motion_plan is not None and motion_plan.move.spot is not None:
                culprits.add(index)
            else:  # It is where it is because of what it stands on.
                wanted.add(earlier.target)
    return culprits
