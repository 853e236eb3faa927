"""Testing a grasp by what the move after it could do with the thing, before either is checked in full."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice
from typing import TypeAlias

from hwm.geometry.pose import Array, Pose
from hwm.planning.goal_poses import GoalPoses
from hwm.planning.invention import Inventor
from hwm.planning.standing import Stances
from hwm.sampling.counts import FEW, PLENTY
from hwm.skills.library import Skills
from hwm.world.arms import as_if_withdrawn, let_go_by_the_others
from hwm.world.keyframe import Candidate, Keyframe
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_USES_TRIED = FEW  # Placements of a tool's move, in the test of a grasp of the tool.

GraspTest: TypeAlias = Callable[[Candidate], float | None]
"""A grasp's delay for what the next move can do with it, or None if that move cannot be made.

It is infinite if the move can only just be made, and the grasp then waits for those of every predictor.
"""
_Source: TypeAlias = Callable[[Scene, Belief, Move], Iterable[Sequence[Keyframe] | Candidate]]


class GraspTests:
    """Makes the test that suits the next move: a placement, an invented move, or a skill's use of a tool."""

    def __init__(
        self, scene: Scene, skills: Skills, goal_poses: GoalPoses, inventor: Inventor, stances: Stances | None
    ) -> None:
        self._scene, self._skills, self._goal_poses = scene, skills, goal_poses
        self._inventor, self._stances = inventor, stances

    def is_needed(self, state: Belief, move: Move, later: Sequence[Move], is_a_search: bool) -> bool:
        """The few usual grasps before stacking are quicker to try than to screen."""
        following = later[0] if later else None
        if following is None or following.held_before != move.held_after or following.is_sweep:
            return False
        if any(name not in state.poses for name in (following.subject, following.target) if name):
            return False
        if is_a_search or not _sets_down(following):
            return True
        return not self._goal_poses.is_stacking(state, following, later[1:])

    def of(self, state: Belief, later: Sequence[Move]) -> GraspTest:
        if state.idle_hands:  # They will have let go, and made room.
            state = let_go_by_the_others(state, str(later[0].held_before))
            state = as_if_withdrawn(self._scene, state, [later[0].target])
        there = state if self._stances is None else self._stances.standing_for(state, later)
        if _sets_down(later[0]) and not later[0].is_invented:
            return self._goal_poses.delay_of_grasps(there, later)
        if later[0].is_drive or (later[0].is_invented and there is not state):
            return lambda grasp: 0.0
        if later[0].is_invented:
            return self._inventor.delay_of_grasps(state, later)
        return self._by_its_skill(state, there, later)

    def _by_its_skill(self, state: Belief, there: Belief, later: Sequence[Move]) -> GraspTest:
        """`there` has the base where it will stand."""
        move, skill, robot = later[0], self._skills.of(later[0]), self._scene.at(there).robot
        goal_poses = partial(
            self._goal_poses.placements, replace(there, held=move.held_before), move, later[1:]
        )
        placements = list(islice(skill.placements(self._scene, there, move, goal_poses), _USES_TRIED))

        def in_reach(hand: Pose) -> Array | None:
            return next(robot.solutions(hand, robot.home), None)

        def serves(grasp: Candidate, source: _Source) -> bool:
            """Whether the skill that is to use the thing has a way within the arm's reach."""
            last = grasp.keyframes[-1]
            # A base takes the thing along to where it is used.
            carried = Pose() if there is state else robot.tool(robot.home) @ last.gripper.inverse()
            hands = (carried @ last.gripper @ turn for turn in (Pose(), *robot.gripper.symmetries))
            if (joints := next((each for each in map(in_reach, hands) if each is not None), None)) is None:
                return False
            poses = {**state.poses, **{name: carried @ pose for name, pose in last.objects.items()}}
            opening = grasp.keyframes[0].opening
            holding = replace(state, joints=joints, poses=poses, opening=opening, held=move.held_before)
            ways = (
                way
                for spot in placements
                for way in islice(source(self._scene.at(there), holding, replace(move, spot=spot)), PLENTY)
            )
            return any(
                all(
                    in_reach(k.gripper) is not None
                    for k in (way.keyframes if isinstance(way, Candidate) else way)
                )
                for way in ways
            )

        def delay(grasp: Candidate) -> float | None:
            return 0.0 if serves(grasp, skill.sample) else math.inf if serves(grasp, skill.search) else None

        return delay


def _sets_down(move: Move) -> bool:
    return move.releases and move.relocates
