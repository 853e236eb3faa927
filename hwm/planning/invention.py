"""Inventing a move: strokes are imagined one after another until its objective is met, and the first is offered."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from itertools import dropwhile, islice

import numpy as np
from numpy.random import Generator

from hwm.imagination.draws import Draws
from hwm.imagination.graspability import Graspable
from hwm.imagination.guidance import StrokeModel
from hwm.imagination.indirect import Routed, Through
from hwm.imagination.objectives import Aside, Facts, InReach, Looser, Objective
from hwm.imagination.optimiser import SURE, Optimiser, Search
from hwm.imagination.revealing import Revealed
from hwm.imagination.room import Room
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan, Rejection, Weighed
from hwm.planning.rehearsal import Rehearsal, starts_about
from hwm.planning.stroking import StrokingArm
from hwm.sampling.counts import FEW, MANY, MULTITUDE, PLENTY, SEVERAL, SOME
from hwm.sampling.stances import OFF_THE_ROUTE
from hwm.world.breadth import Breadth
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import INVENTED, Move

_SERIES = 2  # Of strokes, that are begun for one move.
_TURN = PLENTY  # Rollouts after which a repair begins no more searches, until the others have had their turn.
_STROKES = SOME  # That are imagined for one move.


@dataclass(frozen=True)
class Invention:
    """How strokes are searched for."""

    model: StrokeModel | None = None
    """What guides the search. Without one it is blind."""
    rollouts: int = MULTITUDE
    """For one stroke."""
    allowance: int = 1 + FEW
    """How many times that one decision may spend, or one try at a move."""
    on_search: Callable[[Optimiser], None] = lambda optimiser: None
    """It is shown each search as that begins."""


BLIND = Invention()


class Inventor:
    """Finds the ways of invented moves. `can_be_made(state, moves)` says whether the first of some moves can be."""

    def __init__(
        self,
        scene: Scene,
        checker: FeasibilityChecker,
        rehearsal: Rehearsal,
        can_be_made: Callable[[Belief, Sequence[Move]], bool],
        check_in: Callable[[], None],
        breadth: Breadth,
        invention: Invention,
    ) -> None:
        self._invention, self._budget = invention, breadth.widened(invention.rollouts)
        self._scene, self._checker, self._rehearsal = scene, checker, rehearsal
        self._can_be_made, self._check_in = can_be_made, check_in
        self._searches = self._strokes = 0
        self._turn_ends = math.inf
        self.put_off = 0
        """How many searches have not been begun, since a turn was over."""
        self._weighed: tuple[Weighed, ...] = ()
        """Of the last search for a first stroke."""
        self.renew()

    def renew(self) -> None:
        """Give it its whole allowance of rollouts again, and forget what it has found no way for."""
        self._left = self._invention.allowance * self._budget
        self._hopeless: dict[tuple[object, ...], Rejection] = {}
        self.faults: Counter[str] = Counter()
        """Why strokes that would have done could not be taken."""
        self.rollouts = 0

    @contextmanager
    def for_a_turn(self) -> Iterator[None]:
        """Within this, no search is begun once a few rollouts are spent. One that has begun goes on to its end."""
        self._turn_ends = self.rollouts + _TURN
        try:
            yield
        finally:
            self._turn_ends = math.inf

    def way(
        self, state: Belief, move: Move, later: Sequence[Move], hint: MotionPlan | None
    ) -> MotionPlan | Rejection:
        """The next stroke. Without a `hint`, it is offered only if strokes after it are seen to finish the work."""
        if hint is not None and hint.move == move and hint.strokes and _starts_in(hint, state):
            return hint
        key = (
            move,
            move.effects,
            move.along,
            state.joints[~self._scene.robot.planned].round(2).tobytes(),
            *state.travel.values(),
            *(pose.matrix.round(3).tobytes() for pose in state.poses.values()),
        )
        if key not in self._hopeless:
            for _ in range(_SERIES):
                if self.rollouts >= self._turn_ends:
                    self.put_off += 1
                    return Rejection("not-invented", state=state, source=INVENTED, weighed=self._weighed)
                strokes = self._strokes
                found = self._first_of_a_series(
                    state, move, later, hint if hint and hint.move.is_invented else None
                )
                if found is not None:
                    return found
                if (
                    self._strokes == strokes
                ):  # Another try is of use only where a first stroke has led nowhere.
                    break
            self._hopeless[key] = Rejection(
                "not-invented", state=state, source=INVENTED, weighed=self._weighed
            )
        return self._hopeless[key]

    def is_met(self, start: Belief, state: Belief, move: Move, later: Sequence[Move]) -> bool:
        """Whether a move that began in `start` has done its work."""
        if move.purpose == "grasp":
            return self._lets_grasp(state, move, later)
        if move.purpose == "see" and state.points.keys() - start.points.keys():
            return True
        return state.held == move.held_after and self._objective(start, move, later).distance(state) == 0

    def delay_of_grasps(self, state: Belief, later: Sequence[Move]) -> Callable[[Candidate], float | None]:
        """For a grasp of a tool: how seldom the arm reaches a stroke with it. None if it never does."""
        move, robot = later[0], self._scene.at(state).robot
        if move.releases:
            return lambda grasp: 0.0
        objective = self._searched(
            replace(state, held=move.held_before), move, later[1:], np.random.default_rng(0)
        )
        if objective is None:
            return lambda grasp: None
        arm = StrokingArm(self._scene.at(state), self._checker, move, objective.things)

        def delay(grasp: Candidate) -> float | None:
            last = grasp.keyframes[-1]
            if (joints := next(robot.solutions(last.gripper, robot.home), None)) is None:
                return None
            poses, opening = {**state.poses, **last.objects}, grasp.keyframes[0].opening
            holding = replace(state, joints=joints, poses=poses, opening=opening, held=move.held_before)
            room = Room(self._scene.at(state), holding, objective.things)
            draws = Draws(room, objective, np.random.default_rng(0), move.releases)
            strokes = filter(None, (draws.draw() for _ in range(2 * MANY)))
            reached = len(list(islice((s for s in strokes if arm.motion(room, s) is not None), FEW)))
            return SEVERAL * (FEW - reached) if reached else None

        return delay

    def _first_of_a_series(
        self, state: Belief, move: Move, later: Sequence[Move], hint: MotionPlan | None
    ) -> MotionPlan | None:
        self._searches, self._weighed = self._searches + 1, ()
        rng, plans = np.random.default_rng(self._searches), list[MotionPlan]()
        if (objective := self._searched(state, move, later, rng)) is None:
            return None
        arm = StrokingArm(self._scene.at(state), self._checker, move, objective.things)
        seeds = hint.strokes if hint else ()
        is_proven = (
            hint is not None and hint.chance == SURE and starts_about(self._scene.at(state), hint, state)
        )
        proven = seeds[0] if seeds and is_proven else None

        def will_do(end: Belief) -> bool:
            return move.purpose != "grasp" or self._lets_grasp(end, move, later)

        for _ in range(_STROKES):
            if self._left <= 0:
                return None
            twin = self._checker.collisions.twin
            jostled = move.along if move.purpose == "aside" else ()
            search = Search(
                self._scene.at(state), twin, arm, state, objective, move.releases, will_do, proven, jostled
            )
            optimiser = Optimiser(search, rng, self._invention.model, self._check_in)
            self._invention.on_search(optimiser)
            found = optimiser.best(min(self._left, self._budget), seeds)
            self._left -= optimiser.rollouts + 1
            self.rollouts += optimiser.rollouts
            self.faults += optimiser.faults
            self._weighed = self._weighed or tuple(
                Weighed(
                    np.array([hand.position for hand in each.stroke.hands(state)]),
                    each.is_done,
                    each.is_sound,
                )
                for each in optimiser.tried[: 2 * MANY]
            )
            motion_plan = None if found is None else arm.motion_plan(optimiser.room, found.stroke)
            if found is None or motion_plan is None:
                return None
            motion_plan = self._rehearsal.rehearsed(state, replace(motion_plan, chance=found.chance))
            plans.append(replace(motion_plan, strokes=(found.stroke,)))
            state, self._strokes = motion_plan.end, self._strokes + 1
            if hint or found.may_be_done or (move.effects and objective.distance(state) == 0):
                strokes = (*(each.strokes[0] for each in plans), *seeds[1:])
                # A stroke that is only confirmed keeps the record of the search that found it.
                weighed = max(self._weighed, hint.weighed if hint and is_proven else (), key=len)
                return replace(plans[0], strokes=strokes, weighed=weighed)
        return None

    def _searched(self, state: Belief, move: Move, later: Sequence[Move], rng: Generator) -> Objective | None:
        """A move's objective with the hints that a search needs. None if there is no way even in outline."""
        objective = self._objective(state, move, later)
        # A joint that carries a thing may well lift it.
        if move.effects and not move.releases and move.through not in self._scene.jointed:
            objective = Routed(self._scene.at(state), state, objective, rng)
        if not objective.things or not objective.is_conceivable:
            return None
        if move.through is None:
            return objective
        return Through(
            self._scene.at(state), objective, move.through, move.along[move.along.index(move.through) + 1 :]
        )

    def _objective(self, state: Belief, move: Move, later: Sequence[Move]) -> Objective:
        scene, name = self._scene.at(state), move.subject
        if move.purpose == "grasp":
            return Graspable(scene, self._checker.collisions.world, state, name, move.along)
        if move.purpose == "reach":
            return InReach(scene, name)
        if move.purpose == "loosen":
            return Looser(scene, state, (name, *move.along))
        if move.purpose == "see":
            return Revealed(scene, state, name)
        if move.purpose == "route":
            return Aside(state, name, OFF_THE_ROUTE / 2)
        if move.purpose == "aside":
            return Aside(state, name, float(np.linalg.norm(state.shape(scene, name).size[:2])))
        also = [
            fact for each in later for fact in each.effects if each.subject in move.along and each.relocates
        ]
        seen = [fact for fact in also if all(x in state.poses for x in fact.args)]
        return Facts(scene, self._checker.relations, move.effects, seen)

    def _lets_grasp(self, state: Belief, move: Move, later: Sequence[Move]) -> bool:
        """As if the hand were at home, and any tool put away."""
        poses = {name: pose for name, pose in state.poses.items() if name != state.held}
        ready = replace(state, poses=poses, held=None, joints=self._scene.at(state).robot.home)
        rest = list(dropwhile(lambda each: not each.takes or each.subject != move.subject, later))
        return move.subject in poses and self._can_be_made(ready, rest)


def _starts_in(motion_plan: MotionPlan, state: Belief) -> bool:
    """Whether nothing has been moved or seen since it was found, so that its rollouts still hold."""
    first = motion_plan.segments[0]
    return (
        first.state.poses == state.poses
        and first.state.travel == state.travel
        and first.state.physics == state.physics
        and np.array_equal(first.guide[0], state.joints)
    )
