"""Keyframes of a held thing, told as where one of its points goes relative to what it works on.

That point is a cup's lip, or the face of a rake. A *mode* is a choice of it, with a quarter turn of the thing.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.world.frames import upright_frame
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

POINTS, ANCHORS, SLOTS = 96, 48, 8
_HEADINGS = 12
_QUARTER = math.pi / 2


@dataclass(frozen=True, eq=False)
class ToolUse:
    """A move's frames and points."""

    name: str
    """Of what is worked on."""
    pose: Pose
    travel: Array
    """How far that is to go."""
    grip: Pose
    """The hand, in the held thing's level frame."""
    held: Array
    other: Array
    """In the world."""
    facing: float
    """The robot's heading."""

    @staticmethod
    def of(scene: Scene, belief: Belief, move: Move) -> ToolUse | None:
        """None unless the hand keeps one thing throughout, and that and the other have both been seen."""
        name = move.target if move.subject == move.handled else move.subject
        if name is None or belief.held is None or belief.held != move.held_after:
            return None
        if any(each not in belief.points or each not in belief.poses for each in (name, belief.held)):
            return None
        hand, pose = scene.robot.tool(belief.joints), belief.poses[name]
        level = upright_frame(
            belief.shape(scene, belief.held), belief.poses[belief.held], hand.rotation[:, 1]
        )
        goes = move.spot is not None and name == move.subject
        travel = (move.spot.pose.position - pose.position) * (1, 1, 0) if move.spot and goes else np.zeros(3)
        held = level.local(_points(scene, belief, belief.held))
        return ToolUse(
            name,
            pose,
            travel,
            level.inverse() @ hand,
            held,
            _points(scene, belief, name),
            belief.base(scene).yaw,
        )

    @property
    def hand(self) -> Array:
        return np.concatenate([self.grip.position, self.grip.rotation[:, 1], self.grip.rotation[:, 2]])

    def headings(self) -> list[float]:
        """The way that the other is to go. If it stays, it may be come at from any side."""
        if self.travel.any():
            return [math.atan2(self.travel[1], self.travel[0])]
        return [self.facing + math.tau * k / _HEADINGS for k in range(_HEADINGS)]

    def start(self, heading: float) -> Pose:
        return Pose.at(self.pose.position, heading)

    def keyframes(self, heading: float, mode: int, offsets: Array, flags: Array) -> tuple[Keyframe, ...]:
        to_hand, keyframes = self._anchor(mode).inverse() @ self.grip, []
        for offset, (used, at_end) in zip(offsets, flags, strict=True):
            if used:
                frame = self.start(heading).shifted(self.travel * at_end)
                hand = frame @ Pose.of(offset[:3], rotation_about(offset[3:])) @ to_hand
                moved = {self.name: self.pose.shifted(self.travel)} if at_end else {}
                keyframes.append(Keyframe(hand, SQUEEZE, moved, carries=True))
        return tuple(keyframes)

    def _anchor(self, mode: int) -> Pose:
        return Pose.at(self.held[mode // 4], mode % 4 * _QUARTER)


def _points(scene: Scene, belief: Belief, name: str) -> Array:
    """What was seen of a body, filled up from its believed surface; spread out, and in the world."""
    surface = belief.shape(scene, name).surface
    points = np.concatenate([belief.points[name][:, :3], surface[:: 1 + len(surface) // 600]])
    return belief.poses[name].apply(np.resize(points[spread_out(points, POINTS)], (POINTS, 3)))
