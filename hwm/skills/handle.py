"""What opening and closing share: taking a handle, and going where its joint leads."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from itertools import product

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Joint
from hwm.robot.arm import SIDE_PITCH, hand_rotation
from hwm.sampling.ways import GRASP_ROOM
from hwm.skills.course import Course
from hwm.skills.nudging import finger_work
from hwm.skills.shoving import shoves
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Candidate, Keyframe, riders
from hwm.world.relations import Fact, on_handle
from hwm.world.scene import Belief, Scene, WorldState, handle_frame
from hwm.world.subgoal import Move, Placement

_PITCHES = np.radians([90, 60, 45, 30, 15, 105, 120, 135, 150])  # 90 is straight on.
_SWINGS = np.radians([0, *(side * swing for swing in (8, 15, 25, 40, 55, 70, 90) for side in (1, -1))])
_BACKS = (0.0, 0.005)  # [m] by which the hand may stop short.
_FROM_BELOW = 0.3


class HandleSkill(Skill):
    miss = "no-grasp"
    relation: str
    """What it brings about."""
    opposite: str

    @abstractmethod
    def aim(self, joint: Joint) -> float:
        """The share of the joint's travel that it aims for."""

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation == "holding" and not fact.negated and scene.bodies[fact.args[0]].shape.has_handle:
            # The handle is taken as for the move that is to follow, and the hand stays there.
            there = Fact(self.relation, fact.args) in change.before
            there |= Fact(self.opposite, fact.args) not in change.before and self.relation == "open"
            return None if there else Move(self.name, fact.args[0], effects=(fact,))
        if fact.relation != (self.opposite if fact.negated else self.relation):
            return None
        return Move(self.name, fact.args[0], effects=(Fact(self.relation, fact.args),))

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        joint = belief.shape(scene, move.subject).joint
        assert joint is not None
        return [Placement(handle_frame(scene, move.subject, self.aim(joint)))]

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        return handle_frame(
            scene, move.subject, state.travel[move.subject]
        ), move.spot.pose if move.spot else None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        frame, _ = self.anchors(scene, belief, move)
        return (self._pull(scene, belief, move, [frame @ hand_rotation(pitch)]) for pitch in (0, SIDE_PITCH))

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """At any slant along the bar and any swing about it, where the hand is free all the way; and shoves."""
        gripper, joint = scene.robot.gripper, belief.shape(scene, move.subject).joint
        assert joint is not None
        (frame, _), course = (
            self.anchors(scene, belief, move),
            Course(scene, belief, move.subject, self.aim(joint)),
        )
        spare = max(0.0, joint.handle_size[2] / 2 - 2 * gripper.pad)
        shifts = list(product((0, spare, -spare)[: 3 if spare > 0.01 else 1], _BACKS))
        for swing, pitch, follow in product(_SWINGS, _PITCHES, course.follows):
            turn = hand_rotation(pitch, swing)
            if (frame @ turn).rotation[2, 2] > _FROM_BELOW:
                continue
            opening = min(_width(joint, turn) + GRASP_ROOM, gripper.max_opening)
            starts = (frame @ turn.shifted((0, 0, along)) @ Pose.at((0, 0, -back)) for along, back in shifts)
            rated = (course.rated(start, frame.position, follow, opening) for start in starts)
            ease, hands = next((each for each in rated if each[0]), (0.0, [frame @ turn]))
            if ease or (swing, follow) == (0, 1):  # Blocked ones show what is in the way.
                firmness = follow * math.exp(-2 * abs(math.sin(2 * swing)))  # Less, across a bar's corners.
                yield Candidate(self._pull(scene, belief, move, hands), ease * firmness)
        yield from shoves(scene, belief, move, self.aim(joint))

    def _pull(self, scene: Scene, belief: Belief, move: Move, hands: Sequence[Pose]) -> tuple[Keyframe, ...]:
        """With only the first of `hands`, the hand goes as a part of the handle."""
        (frame, end), joint = self.anchors(scene, belief, move), belief.shape(scene, move.subject).joint
        assert joint is not None and end is not None
        width = _width(joint, frame.inverse() @ hands[0])
        sketch = Sketch(scene, belief, move, frame).take(hands[0], width)
        return sketch.lead(end, width + GRASP_ROOM, hands[1:]).leave(width + GRASP_ROOM).keyframes

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """On its way to the handle, the open hand is to touch nothing."""
        at = finger_work(belief, keyframes) or 0
        # While they are led along, it and what is in it are not where the check would look for them.
        led = dict.fromkeys([move.subject, *riders(scene, belief, move.subject)], math.inf)
        first, last = 0, at + 1 if move.outcome == Fact("holding", (move.subject,)) else None
        depth = RESTING * on_handle(scene, belief, move.subject)
        if depth and keyframes[at].squeezes:
            hand, grip = scene.robot.tool(belief.joints), keyframes[at].gripper
            turn = min(hand.angle(grip @ each) for each in (Pose(), *scene.robot.gripper.symmetries))
            first = at * (hand.distance(grip) < 0.005 and turn < 0.1)
        return tuple(
            replace(k, touches={move.subject: depth})
            if index <= at
            else replace(k, touches=led)
            if k.carries
            else k
            for index, k in enumerate(keyframes)
        )[first:last]


def _width(joint: Joint, hand: Pose) -> float:
    """Between the fingers as they come, for a hand in the handle's frame."""
    return float(np.abs(hand.rotation[:, 1]) @ joint.handle_size) + 0.012
