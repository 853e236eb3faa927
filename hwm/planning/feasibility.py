"""Checking a candidate's keyframes: reach, collisions, outcome and a path, in that order of cost."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from itertools import pairwise

from hwm.geometry.pose import Array
from hwm.planning.candidates import AS_REFINED, unlikeness
from hwm.planning.collisions import CollisionChecker, Sweep
from hwm.planning.forecast import RigidAttachment, foreseen
from hwm.planning.kinematics import arm_paths
from hwm.planning.motion_plan import MotionPlan, Rejection, Segment
from hwm.planning.timing import paced_to
from hwm.sampling.counts import FEW
from hwm.skills.library import Skills
from hwm.skills.meaning import with_defaults
from hwm.world.keyframe import Candidate, Keyframe, OutcomeModel
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import RELATIONS, Relation, holds
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


class FeasibilityChecker:
    """Turns a candidate into a motion plan, or says why it cannot be made.

    With its collision checker disabled it tests only reach: the ablation without geometric feedback.
    """

    def __init__(
        self,
        scene: Scene,
        skills: Skills,
        collisions: CollisionChecker,
        relations: Mapping[str, Relation] = RELATIONS,
        outcomes: OutcomeModel | None = None,
    ) -> None:
        self._scene, self._skills, self.collisions, self.relations = scene, skills, collisions, relations
        self._forecaster = RigidAttachment(scene, skills, collisions.twin)
        self._outcomes = outcomes

    def check(
        self, belief: Belief, move: Move, candidate: Candidate, hint: MotionPlan | None = None
    ) -> MotionPlan | Rejection:
        """The free path of a `hint` is taken again if it still serves."""
        meant = self._skills.of(move).interpret(
            self._scene.at(belief), belief, move, tuple(candidate.keyframes)
        )
        keyframes = tuple(with_defaults(self._scene, belief, move, meant))
        pulls = any(before.squeezes and k.carries and k.travel for before, k in pairwise(keyframes))
        if pulls and not self._scene.robot.gripper.pinches:
            return Rejection("no-grasp", state=belief)
        rejection = Rejection("unreachable", state=belief)
        again = hint is not None and unlikeness(candidate, hint.candidate) < AS_REFINED
        for tried, (variant, paths) in enumerate(
            arm_paths(self._scene, belief, keyframes, move.is_in_strokes)
        ):
            sweeps = list(self._sweeps(belief, move, variant, paths))
            room = self.collisions.clearance(move, sweeps, again)
            if not isinstance(room, Rejection):
                end = sweeps[-1].after if move.is_in_strokes else self._outcome(move, sweeps[-1].after)
                if isinstance(end, Rejection):
                    return end
                if isinstance(way := self._way(belief, sweeps[0], hint), Rejection):
                    return way
                end = end if move.spot is None else replace(end, reserved=move.spot.reserves)
                sweeps[-1] = replace(sweeps[-1], after=end)
                self.collisions.transits.note_way(way, end.joints)
                found = MotionPlan(move, candidate, tuple(self._segments(belief, way, sweeps)), room)
                if self._outcomes is None or move.is_in_strokes:
                    return found
                return foreseen(self._scene, belief, found, self._outcomes)
            rejection = room
            # Another posture of the arm seldom gets past what two have met, unless the hand is known to fit.
            if tried >= 1 + FEW * bool(self._scene.robot.shared) and not (move.spot and move.spot.way_in):
                break
        return rejection

    def _sweeps(
        self, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...], paths: list[Array]
    ) -> Iterator[Sweep]:
        before, squeezing = belief, belief.held is not None
        states = self._forecaster.forecast(belief, move, keyframes)
        for keyframe, path, state in zip(keyframes, paths, states, strict=True):
            if not squeezing and not keyframe.squeezes:  # Empty fingers spread on the way.
                before = replace(before, opening=state.opening)
            after = replace(state, joints=path[-1])
            yield self.collisions.sweep(keyframe, path, before, after)
            before, squeezing = after, keyframe.squeezes

    def _outcome(self, move: Move, last: Belief) -> Belief | Rejection:
        skill, end = self._skills.of(move), self._forecaster.at_rest(last, move)
        if not self.collisions.enabled:
            return end or last
        if cause := skill.fault(self._scene, last, move):
            return Rejection(cause, state=last)
        if end is None:
            return Rejection("unstable", state=last)
        # Of what has not been seen yet, only the look after the move can tell.
        met = all(holds(self.relations, self._scene, end, fact) is not False for fact in move.effects)
        return end if met and end.held == move.held_after else Rejection(skill.miss, state=end)

    def _way(self, belief: Belief, first: Sweep, hint: MotionPlan | None) -> Array | Rejection:
        if first.keyframe.via:
            return first.path
        former = hint.segments[0].guide if hint else None
        return self.collisions.transit(belief, first.near, first.path[0], former)

    def _segments(self, belief: Belief, way: Array, sweeps: list[Sweep]) -> Iterator[Segment]:
        squeezing = belief.held is not None
        for sweep in sweeps:
            guide = paced_to(self._scene, sweep.keyframe, way if sweep is sweeps[0] else sweep.path)
            opening = SQUEEZE if squeezing else sweep.before.opening
            yield Segment(sweep.keyframe, guide, opening, sweep.near, sweep.after)
            squeezing = sweep.keyframe.squeezes
