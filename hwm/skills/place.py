"""Setting down what is in the hand, on or in something."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np

from hwm.collision.tolerances import GRAZE
from hwm.geometry.pose import Pose
from hwm.sampling.footprint import RELEASE_ROOM
from hwm.sampling.modes import MODES
from hwm.skills.nudging import finger_work, nudged
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.supports import could_fit

_RELEASE_GAP = 0.0008  # [m] between a thing and its support when the fingers open.
LOWERING = 0.045
"""How far a thing comes straight down onto its place, in [m]."""


class Place(Skill):
    """Sets down what is in the hand, at a pose in which the move's effects hold."""

    name, miss = "place", "unstable"

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        move = change.relocation(self.name, fact)
        return move and replace(move, held_before=move.subject)

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        return goal_poses()

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        """For a thing that is to be turned, the first is the frame of it that will be level at its goal."""
        if move.spot is None or move.spot.goal is None or not move.spot.way_in:
            return super().anchors(scene, state, move)
        goal = move.spot.goal
        level = Pose.at(goal.position, move.spot.pose.yaw)
        return state.poses[move.subject] @ goal.inverse() @ level, move.spot.pose

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        frame, destination = self.anchors(scene, belief, move)
        opening = belief.opening + RELEASE_ROOM
        if move.spot is not None and move.spot.goal is not None:
            grip, sketch = belief.poses[move.subject].inverse() @ frame, Sketch(scene, belief, move, frame)
            for pose in move.spot.way_in or [move.spot.goal.shifted((0, 0, LOWERING))]:
                sketch.add(pose @ grip, SQUEEZE, True)
            yield (
                sketch.add(move.spot.goal.shifted((0, 0, _RELEASE_GAP)) @ grip, opening, True)
                .leave(opening)
                .keyframes
            )
            return
        assert destination is not None and move.target is not None
        surface = (frame.inverse() @ belief.poses[move.subject]).apply(
            belief.shape(scene, move.subject).surface
        )
        floor = 0.0 if move.spot else bounds(scene, belief, move.target, destination)[1][2]
        level = destination @ Pose.at((0, 0, floor - surface[:, 2].min() + _RELEASE_GAP))
        for rest in (level @ mode.rotation for mode in MODES if mode.kind == "turn"):
            sketch = Sketch(scene, belief, move, frame).add(rest.shifted((0, 0, LOWERING)), SQUEEZE, True)
            yield sketch.add(rest, opening, True).leave(opening).keyframes

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        at = finger_work(belief, keyframes)
        exact = move.spot is not None and move.spot.goal is not None
        released = None if at is None else keyframes[at].objects.get(move.subject)
        if at is not None and released and move.spot and move.spot.goal and move.spot.way_in:
            keyframes = nudged(
                keyframes, at, move.spot.goal.position[2] + _RELEASE_GAP - released.position[2], True
            )
        elif at is not None and released and (surface := _surface(scene, belief, move)) is not None:
            corners = released.apply(belief.shape(scene, move.subject).corners)
            # What has slipped up in the hand is let fall that little, so that the fingertips stay clear.
            tips = surface + _RELEASE_GAP + scene.robot.gripper.tip_room - keyframes[at].gripper.position[2]
            keyframes = nudged(keyframes, at, max(surface + _RELEASE_GAP - corners[:, 2].min(), tips), True)
        named = {name: RESTING for fact in move.effects for name in fact.args}
        # What an imagined pose rests on may be anything.
        touches = [
            dict.fromkeys(scene.bodies, RESTING) if exact and k == at else named
            for k in range(len(keyframes))
        ]
        return tuple(
            replace(keyframe, label=f"carry {move.subject}", load_touches=touched)
            if keyframe.carries
            else keyframe
            for keyframe, touched in zip(keyframes, touches, strict=True)
        )

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        if move.target is None:
            return None
        if (spot := move.spot) is not None and spot.goal is not None and spot.leeway is not None:
            corners = end.shape(scene, move.subject).corners
            shifts = (end.poses[move.subject].apply(corners) - spot.goal.apply(corners))[:, :2]
            if np.linalg.norm(shifts, axis=1).max() > max(spot.leeway, _RELEASE_GAP):
                return "no-room"
        if (pad := end.shape(scene, move.target)).flat and move.relation == "on":
            # The 5 mm that `on` allows are for errors of execution, not for a plan to spend.
            low, high = bounds(scene, end, move.subject, end.poses[move.target])
            if (high - low > pad.size + GRAZE)[:2].any() and could_fit(scene, end, move.subject, move.target):
                return "no-room"
        return None


def _surface(scene: Scene, belief: Belief, move: Move) -> float | None:
    """The height at which the subject is to be set down, in [m], if the move has a placement or a target."""
    if move.spot is not None:
        return float(move.spot.pose.position[2])
    return None if move.target is None else float(bounds(scene, belief, move.target)[1][2])
