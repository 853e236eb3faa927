"""Pushing a thing to its place with the fingers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.sampling.grasp_modes import SIDE_HEIGHT
from hwm.sampling.modes import FROM_ABOVE, FROM_THE_SIDE
from hwm.sampling.ways import way_out
from hwm.skills.grasp import graspable
from hwm.skills.meaning import SHOVE
from hwm.skills.nudging import nudged
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Keyframe, upright_frame
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.supports import floors

_SHUT, _PRESS = 0.004, 0.002  # [m] between the fingers, and by which they aim under a floor.
_SPEED = 0.2  # [m/s]
_SHORT = 0.005  # [m]


class Push(Skill):
    """For what is too wide to grasp, and wherever a binding's `[actions]` names it."""

    name, miss = "push", "unstable"

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        move = change.relocation(self.name, fact)
        if move is None or move.subject == change.held:
            return None
        named = change.named == Fact(self.name, (move.subject,))
        return move if named or not graspable(scene.bodies[move.subject].shape, scene.robot.gripper) else None

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        return goal_poses()

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        """Both have x along the way to go."""
        if move.spot is None:
            return super().anchors(scene, state, move)
        here, there = state.poses[move.subject].position, move.spot.pose.position
        frame = Pose.at(here, math.atan2(*(there - here)[1::-1]))
        return frame, Pose.at(there, frame.yaw)

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        frame, destination = self.anchors(scene, belief, move)
        assert destination is not None
        surface = (frame.inverse() @ belief.poses[move.subject]).apply(
            belief.shape(scene, move.subject).surface
        )
        end = Pose.of((*destination.position[:2], frame.position[2]), frame.rotation)
        for start in (frame @ hand for hand in _behind(surface)):
            sketch = Sketch(scene, belief, move, frame).add(start.shifted(way_out(start)), SQUEEZE)
            yield sketch.add(start, SQUEEZE).add(end, SQUEEZE, True).leave(0.03).keyframes

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        """With no room behind it, the fingertips press on a thing and draw it: on its top, or on a dish's floor."""
        (frame, destination), gripper = self.anchors(scene, belief, move), scene.robot.gripper
        shape, pose = belief.shape(scene, move.subject), belief.poses[move.subject]
        if destination is None or (shape.cavity is None and _tips_over(scene, belief, move.subject)):
            return

        def gap(points: Array) -> float:
            return float(shape.distance(pose.local(points))[0].min())

        way, (low, high) = frame.rotation[:, 0], bounds(scene, belief, move.subject, frame)
        top = frame.apply(np.array([low[0] / 3, 0, high[2] + 0.02]))  # Behind its middle, it tips later.
        over = (top if shape.cavity is None else pose.apply(shape.cavity.centre)) + (0, 0, gripper.tip)
        end = Pose.of((*destination.position[:2], frame.position[2]), frame.rotation)
        for roll, turn in product((0.0, 0.25, -0.25), np.radians([0, 90, 45, 135])):
            middle = Pose.from_angles(over, roll, 0, frame.yaw + turn) @ FROM_ABOVE
            middle = middle.shifted((0, 0, -gap(middle.apply(gripper.surface(_SHUT)))))
            fingers, ahead = middle.apply(gripper.surface(_SHUT)) + (0, 0, _PRESS), 0.0
            while (
                shape.cavity is not None and ahead < shape.size.max() / 2 and gap(fingers + ahead * way) > 0
            ):
                ahead += 0.002
            start = middle.shifted(max(0.0, ahead - 0.008) * way - (0, 0, _PRESS))
            sketch = Sketch(scene, belief, move, frame).add(start.shifted(way_out(start)), _SHUT)
            yield sketch.add(start, _SHUT).add(end, _SHUT, True).leave(_SHUT).keyframes

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        """A slide changes no fact, so only its pose shows whether it is made."""
        goal = _slid_to(move)
        return "no-effect" if goal and end.poses[move.subject].distance(goal) > _SHORT else None

    def shortfall(self, scene: Scene, before: Belief, after: Belief, move: Move) -> str | None:
        """The fingers may glide over what they are to slide, and then another way has to be tried."""
        goal = _slid_to(move)
        if goal is None or move.subject not in after.poses:
            return None
        then, now = (state.poses[move.subject].distance(goal) for state in (before, after))
        return "missed" if now > max(_SHORT, then / 2) else None

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        if (at := next((k for k, keyframe in enumerate(keyframes) if keyframe.carries), None)) is None:
            return keyframes
        rise = belief.poses[move.subject].position[2] - keyframes[at].objects[move.subject].position[2]
        touches = dict.fromkeys(scene.bodies, RESTING) | dict.fromkeys(floors(scene, belief), math.inf)
        if not keyframes[at].squeezes:
            pressing, led = ({move.subject: depth} for depth in (RESTING + 2 * _PRESS, math.inf))
            return tuple(
                replace(k, touches=pressing if index < at else led, load_touches=touches, force=SHOVE)
                for index, k in enumerate(replace(k, speed=_SPEED) if k.carries else k for k in keyframes)
            )
        *first, last = (
            replace(k, motion="servo", force=SHOVE, load_touches=touches) if k.carries else k
            for k in nudged(keyframes, at, rise, True)
        )
        return *first, last if last.carries else replace(last, motion="relative", force=math.inf)


def _slid_to(move: Move) -> Pose | None:
    return move.spot.goal if move.interim and move.spot else None


def _tips_over(scene: Scene, belief: Belief, name: str) -> bool:
    """Whether drawing it by its top would overturn it before it slides."""
    low, high = bounds(scene, belief, name, upright_frame(belief.shape(scene, name), belief.poses[name]))
    return bool((high - low)[2] * scene.bodies[name].friction > 0.9 * (high - low)[:2].min())


def _behind(surface: Array) -> Iterator[Pose]:
    """The hand behind the object, which is to go along +x."""
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    behind = surface[np.abs(surface[:, 1]) < 0.025, 0].min() - 0.03
    if top - bottom < 0.09:
        yield FROM_ABOVE.shifted((behind, 0, max(bottom + 0.02, top - 0.028)))
    if top - bottom > SIDE_HEIGHT:
        yield FROM_THE_SIDE.shifted((behind, 0, bottom + 0.05))
