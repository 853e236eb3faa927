"""Pushing a thing to its place with the fingers."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hwm.collision.tolerances import LOOSE_MARGIN, MARGIN, SAME_PLACE, STEP, TRANSIT_MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, SLANT_STEP, UP
from hwm.sampling.grasp_modes import LOWEST_SIDE, SIDE_HEIGHT
from hwm.sampling.modes import FROM_ABOVE, FROM_THE_SIDE
from hwm.sampling.ways import LEAVING, RELAXED, SHUT, way_out
from hwm.skills.grasp import graspable
from hwm.skills.meaning import KNOCK, PUSH
from hwm.skills.nudging import nudged
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.frames import upright_frame_of
from hwm.world.keyframe import RESTING, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.surfaces import floors

_PRESS = 0.002  # [m] by which fingertips that draw a thing aim under its surface, for friction.
_CREEP = 0.015  # [m/s] as they come down on it. A stiff arm then gains less than `KNOCK` in one period.
_SPEED = 0.2  # [m/s] of a draw. Any faster, and the fingertips skid.
_ROLL = SLANT_STEP  # [rad] that the hand may lean to either side, to get past what stands over the thing.
# Of the hand about the vertical, square to the way first.
_TURNS = (0.0, QUARTER_TURN, EIGHTH_TURN, QUARTER_TURN + EIGHTH_TURN)
_BEHIND_THE_MIDDLE = 1 / 3  # Of the way to its rear edge. Pressed there, a thing that is drawn tips later.
# Of the ratio of width to height at which a thing would tip, to allow for its friction's error.
_TIPPING = 0.9
_STAND_OFF = LEAVING / 2  # Of the tool behind a thing, before the servo takes over.
_TALLEST = 0.09  # [m]. A push from above would be so high on a taller thing that it tips.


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
        for start in (frame @ hand for hand in _behind(surface, scene.robot.gripper)):
            sketch = Sketch(scene, belief, move, frame).add(start.shifted(way_out(start)), SQUEEZE)
            yield sketch.add(start, SQUEEZE).add(end, SQUEEZE, True).leave(RELAXED).keyframes

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        """With no room behind it, the fingertips press on a thing and draw it: on its top, or on a dish's floor."""
        frame, destination = self.anchors(scene, belief, move)
        is_dish = belief.shape(scene, move.subject).cavity is not None
        if destination is None or (not is_dish and _tips_over(scene, belief, move.subject)):
            return
        end = Pose.of((*destination.position[:2], frame.position[2]), frame.rotation)
        for touching in _fingertips_on(scene, belief, move.subject, frame):
            over, start = touching.shifted(MARGIN * UP), touching.shifted(-_PRESS * UP)
            sketch = Sketch(scene, belief, move, frame).add(start.shifted(way_out(start)), SHUT)
            yield sketch.add(over, SHUT).add(start, SHUT).add(end, SHUT, True).leave(SHUT).keyframes

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        """A slide changes no fact, so only its pose shows whether it is made."""
        goal = _slid_to(move)
        return "no-effect" if goal and end.poses[move.subject].distance(goal) > SAME_PLACE else None

    def shortfall(self, scene: Scene, before: Belief, after: Belief, move: Move) -> str | None:
        """The fingers may glide over what they are to slide, and then another way has to be tried."""
        goal = _slid_to(move)
        if goal is None or move.subject not in after.poses:
            return None
        then, now = (state.poses[move.subject].distance(goal) for state in (before, after))
        return "missed" if now > max(SAME_PLACE, then / 2) else None

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        if (at := next((k for k, keyframe in enumerate(keyframes) if keyframe.carries), None)) is None:
            return keyframes
        rise = belief.poses[move.subject].position[2] - keyframes[at].objects[move.subject].position[2]
        touches = dict.fromkeys(scene.bodies, RESTING) | dict.fromkeys(floors(scene, belief), math.inf)
        if not keyframes[at].squeezes:
            return _drawing(move.subject, keyframes, at, touches)
        *first, last = (
            replace(k, motion="servo", force=PUSH, load_touches=touches) if k.carries else k
            for k in nudged(keyframes, at, rise, True)
        )
        return *first, last if last.carries else replace(last, motion="relative", force=math.inf)


def _drawing(
    name: str, keyframes: tuple[Keyframe, ...], at: int, load_touches: dict[str, float]
) -> tuple[Keyframe, ...]:
    """What keyframes mean in which the fingertips come down on a thing, and draw it to keyframe `at`."""
    meant = []
    for index, keyframe in enumerate(keyframes):
        depth = RESTING + 2 * _PRESS if index < at else math.inf
        keyframe = replace(keyframe, touches={name: depth}, load_touches=load_touches, force=PUSH)
        if keyframe.carries:
            keyframe = replace(keyframe, speed=_SPEED)
        elif index == at - 1:
            # It stops on force: the depth that a soft arm needs is too much for a stiff one.
            keyframe = replace(keyframe, speed=_CREEP, force=KNOCK)
        meant.append(keyframe)
    return tuple(meant)


def _fingertips_on(scene: Scene, belief: Belief, name: str, frame: Pose) -> Iterator[Pose]:
    """Hands that just touch a thing's top, or a dish's floor near its leading wall. It is to go along `frame`'s x."""
    shape, pose, gripper = belief.shape(scene, name), belief.poses[name], scene.robot.gripper
    way, fingers = frame.rotation[:, 0], gripper.surface(SHUT)

    def gap(points: Array) -> float:
        return float(shape.distance(pose.local(points))[0].min())

    if shape.cavity is None:
        low, high = bounds(scene, belief, name, frame)
        over = frame.apply(np.array([_BEHIND_THE_MIDDLE * low[0], 0, high[2] + TRANSIT_MARGIN]))
    else:
        over = pose.apply(shape.cavity.centre)
    for roll, turn in product((0.0, _ROLL, -_ROLL), _TURNS):
        hand = Pose.from_angles(over + gripper.tip * UP, roll, 0, frame.yaw + turn) @ FROM_ABOVE
        hand = hand.shifted(-gap(hand.apply(fingers)) * UP)
        raised, to_the_wall = hand.apply(fingers) + _PRESS * UP, 0.0
        if shape.cavity is not None:
            while to_the_wall < shape.size.max() / 2 and gap(raised + to_the_wall * way) > 0:
                to_the_wall += _PRESS
        yield hand.shifted(max(0.0, to_the_wall - LOOSE_MARGIN) * way)


def _slid_to(move: Move) -> Pose | None:
    return move.spot.goal if move.interim and move.spot else None


def _tips_over(scene: Scene, belief: Belief, name: str) -> bool:
    """Whether drawing it by its top would overturn it before it slides."""
    low, high = bounds(scene, belief, name, upright_frame_of(scene, belief, name))
    return bool((high - low)[2] * belief.physical(scene, name).friction > _TIPPING * (high - low)[:2].min())


def _behind(surface: Array, gripper: Gripper) -> Iterator[Pose]:
    """The hand behind the object, which is to go along +x."""
    bottom, top = surface[:, 2].min(), surface[:, 2].max()
    before_the_fingers = np.abs(surface[:, 1]) < 2 * gripper.pad + SAME_PLACE
    if not before_the_fingers.any():  # They would pass between its pieces.
        return
    behind = surface[before_the_fingers, 0].min() - _STAND_OFF
    if top - bottom < _TALLEST:
        # Nearly as low as the floor and the palm allow, since a low push does not tip a thing.
        lowest = max(bottom + gripper.tip_room, top - gripper.palm)
        height = np.clip(top + gripper.tip - STEP, lowest, lowest + STEP)  # It must not pass over a low one.
        yield FROM_ABOVE.shifted((behind, 0, height))
    if top - bottom > SIDE_HEIGHT:
        yield FROM_THE_SIDE.shifted((behind, 0, bottom + LOWEST_SIDE))
