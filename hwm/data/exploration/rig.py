"""A rig for trials: the real simulator and the real fast loop, put back to one state before each try."""

from __future__ import annotations

import math
from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from hwm.agent.fast import FastLoop
from hwm.agent.tracking import Tracker
from hwm.geometry.pose import Array, Pose, rotation_vector
from hwm.motion.control import Reach
from hwm.planning.collisions import CollisionChecker
from hwm.planning.kinematics import straight
from hwm.planning.motion_plan import MotionPlan
from hwm.planning.timing import paced
from hwm.sim.simulator import Simulator
from hwm.world.keyframe import carried_objects, contact_index
from hwm.world.protocols import SQUEEZE, Command
from hwm.world.relations import Relation, holds
from hwm.world.rollouts import PERIOD
from hwm.world.scene import TABLE, Belief, Scene, WorldState
from hwm.world.subgoal import Subgoal

# [m] from the robot's coarse spheres; where a body falls undisturbed.
_NEAR, _AWAY = 0.003, np.array([0, 0, 30.0])
_HOIST = 0.1  # [m] that what is taken is then swung up by, at the pace of free motion.
_TURNED, _ASTRAY, _JOSTLED = math.radians(20), 0.015, 0.01  # [rad], [m], [m]


@dataclass(frozen=True, eq=False)
class TrialResult:
    """What came of executing one candidate: whether it worked, and the state afterwards."""

    works: bool
    """There was no trouble, the effects hold, the thing is about as imagined, and nothing else was jostled."""
    width: float
    """The fingers' opening at the end of the motion, in [m]."""
    slip: Array | None
    """The object's shift and rotation vector from rigid attachment, in the hand's frame, (6,); None after trouble."""
    truth: WorldState
    belief: Belief
    """What a faultless look would now make of the belief."""


class _World(Simulator):
    """The simulator as the tracker's environment, which ignores the announcements of steps."""

    def begin(self, subgoal: Subgoal) -> None:
        """There is no judge to tell."""

    end = begin


class _Guided:
    """A controller that follows the checked path exactly, which is enough for a trial's short motions."""

    def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
        return (reach.guide[min(tick + 1, len(reach.guide) - 1)] - joints) / PERIOD


class _Unfazed(FastLoop):
    """A fast loop that does not back away after trouble, since the trial ends there."""

    def _withdraw(self, state: Belief, trouble: str) -> Belief:
        return state


class Rig:
    """Executes one motion plan at a time in the simulator, each from a given state.

    `scene` is the true one, and `told` is the one that the agent knows.
    """

    def __init__(
        self,
        scene: Scene,
        start: WorldState,
        told: Scene,
        collisions: CollisionChecker,
        relations: Mapping[str, Relation],
    ) -> None:
        self._relations = relations
        rng = np.random.default_rng(0)
        self.world, self._scene, self._told = _World(scene, start, rng), scene, told
        self._tracker = Tracker(told, self.world, _Guided(), collisions)
        self._fast = _Unfazed(told, self._tracker, lambda belief: belief, rng)

    def rest(self, seconds: float) -> WorldState:
        """Hold the robot still for `seconds`, and return the true state."""
        senses, held = self.world.sense(), self.world.truth().held
        for _ in range(round(seconds / self.world.tick)):
            self.world.step(Command(senses.joints, SQUEEZE if held else senses.opening))
        return self.world.truth()

    def attempt(self, truth: WorldState, belief: Belief, motion_plan: MotionPlan) -> TrialResult:
        """Execute a motion plan, and return what came of it.

        The arm starts where `belief` has it, with its load. All else starts as `truth` has it.
        """
        robot, move, name = self._scene.robot, motion_plan.move, motion_plan.move.handled
        carry = robot.tool(belief.joints) @ robot.tool(truth.joints).inverse()
        load = {x: carry @ truth.poses[x] for x in self._load(truth)}
        opening = truth.opening if truth.held else motion_plan.segments[0].opening or belief.opening
        start = replace(truth, joints=belief.joints, opening=opening, poses={**truth.poses, **load})
        aloof = self._aloof(truth, motion_plan)
        self.world.restore(
            replace(
                start,
                poses={
                    x: pose.shifted(_AWAY * (x in aloof) * (1 + k))
                    for k, (x, pose) in enumerate(start.poses.items())
                },
            )
        )
        _, trouble = self._fast.track(motion_plan, belief)
        width = self.world.sense().opening
        if trouble is None:
            trouble = self._hoist(motion_plan) if move.takes else None
            self.rest(0.25 * (not move.takes))
        end = self.world.truth()
        end = replace(end, poses={**end.poses, **{x: start.poses[x] for x in aloof}})
        # The belief's frames need not be the true ones, but they move with them.
        poses = {x: end.poses[x] @ start.poses[x].inverse() @ pose for x, pose in belief.poses.items()}
        seen = replace(
            belief, joints=end.joints, opening=end.opening, poses=poses, travel=end.travel, held=end.held
        )
        if trouble is not None:
            return TrialResult(False, width, None, end, seen)
        slip = self._slip(belief, seen, motion_plan) if name in self._scene.movable else np.zeros(6)
        moved = {
            move.subject,
            name,
            *(x for fact in move.effects for x in fact.args),
            *self._load(end),
            *load,
        }
        calm = all(
            end.poses[x].distance(start.poses[x]) < _JOSTLED for x in self._scene.movable if x not in moved
        )
        falls = move.spot is not None and move.spot.drop > 0
        aside = (
            math.dist(poses[name].position[:2], motion_plan.end.poses[name].position[:2])
            if move.releases
            else 0.0
        )
        as_imagined = falls or (np.linalg.norm(slip[3:]) < _TURNED and aside < _ASTRAY)
        came_true = all(holds(self._relations, self._scene, end, fact) for fact in move.effects)
        return TrialResult(
            bool(came_true and (calm or name in self._scene.jointed) and as_imagined), width, slip, end, seen
        )

    def _aloof(self, truth: WorldState, motion_plan: MotionPlan) -> set[str]:
        """Return the loose bodies that nothing comes near.

        They are moved away, as their contacts would cost most time.
        """
        move = motion_plan.move
        near = {
            move.subject,
            move.handled,
            *(x for fact in move.effects for x in fact.args),
            *self._load(truth),
        }
        for segment in motion_plan.segments:
            gaps = segment.surroundings.gaps(segment.guide)[0].min(axis=0)
            near.update(x for x, gap in zip(segment.surroundings.names, gaps, strict=True) if gap < _NEAR)
        near.update(x for pair in truth.contacts or () if TABLE not in pair for x in pair)
        return (set(self._scene.movable) & motion_plan.end.poses.keys()) - near

    def _load(self, truth: WorldState) -> list[str]:
        return [truth.held, *carried_objects(self._scene, truth, truth.held)] if truth.held else []

    def _hoist(self, motion_plan: MotionPlan) -> str | None:
        """Lift what was just grasped, if the way up is free, to test the grip. Return any trouble."""
        tracker, last = self._tracker, motion_plan.segments[-1]
        path = straight(self._told.robot, tracker.sense().joints, tracker.tool().shifted((0, 0, _HOIST)))
        gaps = None if path is None else last.surroundings.gaps(path)[1].min(axis=(1, 2), initial=1.0)
        if path is None or gaps is None or gaps.min() < min(0.0, gaps[0]) - 0.002:
            return None
        return tracker.run(tracker.reach(paced(self._told, path), last.surroundings), SQUEEZE, math.inf, True)

    def _slip(self, before: Belief, after: Belief, motion_plan: MotionPlan) -> Array:
        """Return the shift and rotation vector from the body's rigidly attached pose to its true one, (6,).

        Both are in the hand's frame.
        """
        tool, name = self._told.robot.tool, motion_plan.move.handled
        at = contact_index(before, motion_plan.candidate.keyframes)
        contact = motion_plan.segments[at].keyframe.gripper
        meant = (tool(before.joints) if before.held else contact).inverse() @ before.poses[name]
        found = (tool(after.joints) if after.held else contact).inverse() @ after.poses[name]
        slip = np.array(
            [*(found.position - meant.position), *rotation_vector(found.rotation @ meant.rotation.T)]
        )
        # The checker may have turned an empty hand round.
        turn = Pose.of((0, 0, 0), motion_plan.candidate.keyframes[at].gripper.rotation.T @ contact.rotation)
        return turn.apply(slip.reshape(2, 3)).ravel()
