"""Trying many candidates for one move from one state, and keeping what came of each."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from dataclasses import replace
from itertools import chain, islice
from typing import Self

from numpy.random import Generator

from hwm.data.exploration.guesses import jolted, pinch, roughness
from hwm.data.exploration.rig import Rig, TrialResult
from hwm.episode.briefing import briefing
from hwm.geometry.pose import Array, Pose
from hwm.keyframes.contact.contact_input import ContactInput, contact_input_of, contact_of
from hwm.keyframes.contact.trials import Trial
from hwm.keyframes.sampler import Sampler
from hwm.perception.estimator import DepthPerception, first_belief
from hwm.planning.collisions import CollisionChecker
from hwm.planning.feasibility import FeasibilityChecker
from hwm.planning.motion_plan import MotionPlan, Rejection
from hwm.sim.twin import BulletTwin
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.world.keyframe import Candidate, Predictor, displaced
from hwm.world.relations import RELATIONS, Fact, Relation
from hwm.world.scene import TABLE, Belief, Scene, WorldState
from hwm.world.subgoal import Move, Placement

_GRASPS, _PLACES, _CHECKS = 10, 2, 3  # Tried for each object, and checked for each one that is to be tried.


class Explorer:
    """Tries candidates for moves in one scene, each from the same state, and collects them in `trials`.

    With a `model`, most candidates are its own. Without, they are rough guesses and the sampler's.
    """

    def __init__(
        self,
        scene: Scene,
        start: WorldState,
        unknown: bool,
        rng: Generator,
        model: Predictor | None = None,
        relations: Mapping[str, Relation] = RELATIONS,
    ) -> None:
        self.scene, self.skills, self._rng, self._model = briefing(scene, unknown), Skills(), rng, model
        with ExitStack() as stack:
            collisions = CollisionChecker(self.scene, stack.enter_context(BulletTwin(self.scene)))
            self.checker = FeasibilityChecker(self.scene, self.skills, collisions, relations)
            self._rig = rig = Rig(scene, start, self.scene, collisions, relations)
            stack.enter_context(rig.world)
            self.truth = rig.rest(0.3) if start.held is None else start
            expected = first_belief(self.scene, rig.world.sense())
            self.belief = DepthPerception().update(self.scene, rig.world.observe(), expected)
            self._close = stack.pop_all().close
        self.trials: list[Trial] = []
        self.tried: list[tuple[Belief, MotionPlan, TrialResult]] = []

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._close()

    def pick_and_place(self, name: str) -> None:
        """Try grasps of one object, and then ways to set it down from a grasp that worked."""
        if name not in self.belief.poses or name not in self.belief.points:
            return
        (grasp,) = moves_to(self.scene, self.skills, Fact("holding", (name,)))
        results = self.explore(self.truth, self.belief, grasp, self._grasps(grasp), _GRASPS)
        if not (
            held := [result for result in results if result.truth.held == name and result.slip is not None]
        ):
            return
        result = held[self._rng.integers(len(held))]
        for move in islice(self._places(result.belief, name), _PLACES):
            self.explore(result.truth, result.belief, move, self.variants(result.belief, move), 1)

    def variants(self, belief: Belief, move: Move, usual: Sequence[Candidate] = ()) -> Iterator[Candidate]:
        """Yield random candidates without end, most of them perturbed.

        They are the model's, else the `usual` ones, else the sampler's.
        """
        own = self._model.predict(self.scene, belief, move) if self._model else ()
        candidates, rng = own or usual or Sampler(self.skills).predict(self.scene, belief, move), self._rng
        while candidates:
            candidate = candidates[int(len(candidates) * rng.random() ** 2)]
            yield candidate if rng.random() < 0.3 else jolted(belief, move, candidate, roughness(rng), rng)

    def explore(
        self, truth: WorldState, belief: Belief, move: Move, candidates: Iterable[Candidate], count: int
    ) -> list[TrialResult]:
        """Execute up to `count` of the candidates that pass their check, and return their results."""
        results, contact_input = list[TrialResult](), None
        for candidate in islice(candidates, _CHECKS * count):
            contact = contact_of(self.scene, belief, move, candidate.keyframes)
            focus = (contact.hand if move.handled in self.scene.jointed else contact.body)[:3, 3]
            contact_input = contact_input or contact_input_of(self.scene, belief, move, focus)
            if (found := self._attempt(truth, belief, move, candidate, contact_input)) is not None:
                results.append(found)
            if len(results) == count:
                break
        return results

    def _attempt(
        self, truth: WorldState, belief: Belief, move: Move, candidate: Candidate, contact_input: ContactInput
    ) -> TrialResult | None:
        contact = contact_of(self.scene, belief, move, candidate.keyframes)
        if (there := self._at_first_keyframe(belief, candidate.keyframes[0].gripper)) is None:
            return None
        motion_plan = self.checker.check(there, move, candidate)
        if isinstance(motion_plan, Rejection):
            # The network does not see the arm, so reach and paths are not for it to learn.
            if motion_plan.cause not in ("unreachable", "no-path"):
                self.trials.append(Trial(move.kind, contact_input, contact, free=False))
            return None
        if belief.held is None:  # It may have been turned round, or be reached in another posture.
            there = replace(there, joints=motion_plan.segments[0].guide[-1])
        elif len(motion_plan.segments[0].guide) > 4:
            return None
        first = replace(motion_plan.segments[0], guide=there.joints[None])
        motion_plan = replace(motion_plan, segments=(first, *motion_plan.segments[1:]))
        result = self._rig.attempt(truth, there, motion_plan)
        self.trials.append(
            Trial(move.kind, contact_input, contact, True, result.works, result.width, result.slip)
        )
        self.tried.append((there, motion_plan, result))
        return result

    def _at_first_keyframe(self, belief: Belief, hand: Pose) -> Belief | None:
        robot = self.scene.robot
        turns = (Pose(), *(robot.gripper.symmetries if belief.held is None else ()))
        joints = next(chain.from_iterable(robot.solutions(hand @ turn, robot.home) for turn in turns), None)
        if joints is None:
            return None
        if (held := belief.held) is not None:
            shift = robot.tool(joints) @ robot.tool(belief.joints).inverse()
            belief = displaced(self.scene, belief, {held: shift @ belief.poses[held]}, {})
        return replace(belief, joints=joints)

    def _grasps(self, move: Move) -> Iterator[Candidate]:
        usual, rng = self.variants(self.belief, move), self._rng
        for _ in range(200):
            if rng.random() < (0.85 if self._model else 0.12) and (candidate := next(usual, None)):
                yield candidate
            elif candidate := pinch(self.scene, self.belief, move, rng):
                yield (
                    candidate
                    if rng.random() < 0.45
                    else jolted(self.belief, move, candidate, roughness(rng), rng)
                )

    def _places(self, belief: Belief, name: str) -> Iterator[Move]:
        rng, others = self._rng, [x for x in self.scene.movable if x != name and x in belief.poses]
        while True:
            target = str(rng.choice(others)) if others and rng.random() < 0.35 else TABLE
            (move,) = moves_to(self.scene, self.skills, Fact("on", (name, target)), name)
            here = self.belief.poses[name]
            place = _beside(here.position, rng.uniform(0, 0.2), rng.uniform(-math.pi, math.pi))
            yield (
                replace(move, spot=Placement(Pose.at(place, rng.uniform(-0.8, 0.8))))
                if target == TABLE
                else move
            )


def _beside(position: Array, distance: float, bearing: float) -> tuple[float, float, float]:
    return position[0] + distance * math.cos(bearing), position[1] + distance * math.sin(bearing), 0.0
