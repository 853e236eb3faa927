"""Imagining moves one after another, and backtracking over their candidates until all of them check out."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from hwm.collision.access import can_get_to
from hwm.collision.tolerances import STEP
from hwm.geometry.pose import Array, Pose
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.planning.options import Options
from hwm.planning.premature import is_premature
from hwm.planning.query import Query
from hwm.sampling.counts import FEW, MANY, PLENTY, SEVERAL
from hwm.world.breadth import USUAL_BREADTH, Breadth
from hwm.world.keyframe import Candidate
from hwm.world.relations import is_closed
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import inside

_BACKTRACKS = MANY  # Spent on getting past one dead end.
_CHECKS = MANY * _BACKTRACKS  # Of candidates, for the same.
_FEW_CHECKS = PLENTY  # The same where another plan could take away what blocks it.
_HARMFUL = MANY  # Checks that a harmful way counts as. It took a rollout, and earlier choices seldom matter.
_OVER = FEW * STEP  # [m] that the tool stays over a surface on which it sets a thing down.
_LEVELS = SEVERAL  # Heights at which a fixture is tried: its top may be out of reach, and its shelves not.


@dataclass(frozen=True, eq=False)
class DeadEnd:
    """The furthest move that nothing worked for."""

    index: int
    move: Move
    state: Belief
    rejections: tuple[Rejection, ...]
    closed: tuple[str, ...] = ()
    exited_early: bool = False
    """Whether it was given up early, for a plan that clears the way."""
    poses_tried: tuple[Pose, ...] = ()
    """The poses that were tested for the move to end in."""

    def is_left_to_the_planner(self, movable_blockers: Collection[str]) -> bool:
        return self.exited_early or self.is_blocked_by(movable_blockers)

    def is_blocked_by(self, names: Collection[str]) -> bool:
        """Whether one of these, other than what the move is about, was in the way of all that met anything."""
        met = [rejection.blockers for rejection in self.rejections if rejection.blockers]
        common = frozenset.intersection(*met) if met else frozenset[str]()
        return not common.difference([self.move.subject, self.move.target, *self.closed]).isdisjoint(names)


@dataclass(frozen=True, eq=False)
class Refinement:
    """How far a sequence of moves could be imagined."""

    motion_plans: tuple[MotionPlan, ...]
    """For the first moves: all of them, or up to a dead end or to something that has not been seen yet."""
    dead_end: DeadEnd | None = None


@dataclass
class _Choice:
    """One move in the backtracking search: its ways so far, and the earlier moves that were in its way."""

    query: Query
    options: Iterator[MotionPlan]
    culprits: set[int] = field(default_factory=set)
    motion_plan: MotionPlan | None = None


class Refiner:
    """Finds a feasible way for each of a sequence of moves, and jumps back to the one to blame where it cannot."""

    def __init__(self, scene: Scene, options: Options, breadth: Breadth = USUAL_BREADTH) -> None:
        self._scene, self.options, self.breadth = scene, options, breadth

    def refine(
        self,
        belief: Belief,
        moves: Sequence[Move],
        horizon: int | None = None,
        hints: Sequence[MotionPlan | None] = (),
        tabu: Sequence[Candidate] = (),
        backtracks: int = _BACKTRACKS,
        movable_blockers: Collection[str] = (),
    ) -> Refinement:
        """Motion plans for the first `horizon` moves; the rest only inform the choice of placements.

        A hint is tried first for its move. What resembles a `tabu` candidate is tried last for the first.
        It soon gives up on a dead end that one of `movable_blockers` blocks.
        """
        choices: list[_Choice] = []
        widened = self.breadth.widened
        dead_end, patience, checks = None, widened(backtracks), widened(_CHECKS)
        while len(choices) < min(len(moves), horizon or len(moves)):
            index = len(choices)
            state = choices[-1].motion_plan.end if choices and choices[-1].motion_plan else belief
            # What a move of many strokes leaves behind is too uncertain to build on before it has been seen.
            if not self._is_known(state, moves[index]) or (index and moves[index - 1].is_in_strokes):
                motion_plans = tuple(choice.motion_plan for choice in choices if choice.motion_plan)
                is_cut = horizon or any(move.is_in_strokes for move in moves[:index])
                return Refinement(motion_plans, None if is_cut else self._beyond_reach(state, moves, index))
            hint = hints[index] if index < len(hints) else None
            query = Query(
                state, moves[index], moves[index + 1 :], hint, () if index else tabu, movable_blockers
            )
            choices.append(_Choice(query, self.options.of(query)))
            while (motion_plan := next(choices[-1].options, None)) is None:
                failed, index = choices.pop(), len(choices)
                if failed.motion_plan is None and (dead_end is None or index > dead_end.index):
                    dead_end = self._dead_end(index, failed.query)
                    patience = widened(backtracks)
                    checks = widened(
                        _FEW_CHECKS if dead_end.is_left_to_the_planner(movable_blockers) else _CHECKS
                    )
                    reached = tuple(choice.motion_plan for choice in choices if choice.motion_plan)
                elif failed.motion_plan is None and dead_end is not None and index == dead_end.index:
                    dead_end = replace(
                        dead_end,
                        rejections=(*dead_end.rejections, *failed.query.rejections),
                        exited_early=dead_end.exited_early or failed.query.exited_early,
                    )
                culprits, patience = failed.culprits | _culprits(moves, choices, failed), patience - 1
                harmful = sum(rejection.cause == "harm" for rejection in failed.query.rejections)
                checks -= len(failed.query.checked) + _HARMFUL * harmful
                if dead_end is not None and is_premature(
                    self._scene, belief, moves, dead_end.index, dead_end.state, dead_end.rejections
                ):
                    return Refinement(reached)
                if not culprits or patience < 0 or checks < 0:
                    return Refinement(reached, dead_end)
                del choices[max(culprits) + 1 :]
                choices[-1].culprits |= culprits - {max(culprits)}
            choices[-1].motion_plan = motion_plan
        return Refinement(tuple(choice.motion_plan for choice in choices if choice.motion_plan))

    def _dead_end(self, index: int, query: Query) -> DeadEnd:
        closed = closed_drawers(self._scene, query.state, query.move)
        rejections = tuple(query.rejections)
        return DeadEnd(
            index, query.move, query.state, rejections, closed, query.exited_early, query.poses_tried
        )

    def _beyond_reach(self, state: Belief, moves: Sequence[Move], first: int) -> DeadEnd | None:
        """What can be told of moves that cannot be imagined yet: whether the arm gets to their fixtures at all."""
        for index, move in enumerate(moves[first:], first):
            if move.target and move.target in self._scene.fixtures.keys() - self._scene.grounds:
                points = self._places_at(state, move.target)
                if not can_get_to(self._scene, state, np.array(points) + (0, 0, _OVER)):
                    return DeadEnd(index, move, state, (Rejection("unreachable", state=state),) * len(points))
        return None

    def _places_at(self, state: Belief, fixture: str) -> list[Array]:
        """Its middle, and its side that is nearest the robot from top to bottom: also with its drawer pulled out."""
        pose, shape = self._scene.fixtures_at(state.travel)[fixture], state.shape(self._scene, fixture)
        half = shape.size / 2
        x, y, _ = np.clip(pose.local(state.base(self._scene).position), -half, half)
        heights = np.linspace(half[2], -half[2], self.breadth.widened(_LEVELS))
        points = [np.zeros(3), *(np.array([x, y, z]) for z in heights)]
        if shape.joint is not None and any(room.moving for room in shape.cavities):
            points += [shape.joint.motion(1.0).apply(point) for point in points]
        return [pose.apply(point) for point in points]

    def _is_known(self, state: Belief, move: Move) -> bool:
        return (
            (move.subject in state.points or (move.is_drive and move.subject in self._scene.fixtures))
            and move.subject in state.poses
            and (move.target is None or move.target in state.poses)
        )


def closed_drawers(scene: Scene, state: Belief, move: Move) -> tuple[str, ...]:
    """The shut drawers that a move has no business in. They are as far out of the way as they go."""
    return tuple(
        name
        for name in scene.jointed
        if name not in (move.subject, move.target)
        and is_closed(scene, state, name)
        and (room := state.shape(scene, name).cavity) is not None
        and room.moving
        and not inside(scene, state, move.subject, name)
    )


def _culprits(moves: Sequence[Move], choices: Sequence[_Choice], failed: _Choice) -> set[int]:
    """The earlier moves in which another choice could help."""
    move, blockers = moves[len(choices)], set().union(*(r.blockers for r in failed.query.rejections))
    culprits = set()
    if (
        move.held_before
        and choices
        and any(
            r.cause != "other-hand" and (r.cause not in ("no-room", "no-route") or not r.blockers)
            for r in failed.query.rejections
        )
    ):
        grips = [index for index in range(len(choices)) if moves[index].held_after == move.held_before]
        culprits.update(grips[-1:])
    if choices and moves[len(choices) - 1].partner is not None:
        culprits.add(len(choices) - 1)
    if choices and any(r.cause == "no-path" for r in failed.query.rejections):
        culprits.add(len(choices) - 1)  # It may have left the arm where it cannot get out.
    wanted = blockers | {move.target if move.releases else move.subject}
    for index in range(len(choices) - 1, -1, -1):
        earlier = moves[index]
        if earlier.relocates and earlier.subject in wanted:
            wanted.remove(earlier.subject)
            motion_plan = choices[index].motion_plan
            if motion_plan is not None and motion_plan.move.spot is not None:
                culprits.add(index)
            else:  # It is where it is because of what it stands on.
                wanted.add(earlier.target)
    return culprits
