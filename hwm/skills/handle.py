"""What opening and closing share: taking a handle, and going where its joint leads."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Pose
from hwm.robot.arm import SIDE_PITCH, hand_rotation
from hwm.skills.nudging import finger_work
from hwm.skills.sketch import GRASP_ROOM, Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import Keyframe
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState, handle_frame
from hwm.world.subgoal import Move, Placement


class HandleSkill(Skill):
    miss = "no-grasp"
    relation: str
    """What it brings about."""
    opposite: str
    travel: float
    """The share of the joint's travel that it aims for."""

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation != (self.opposite if fact.negated else self.relation):
            return None
        return Move(self.name, fact.args[0], effects=(Fact(self.relation, fact.args),))

    def placements(
        self, scene: Scene, belief: Belief, move: Move, goal_poses: Callable[[], Iterable[Placement | None]]
    ) -> Iterable[Placement | None]:
        return [Placement(handle_frame(scene, move.subject, self.travel))]

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        return handle_frame(
            scene, move.subject, state.travel[move.subject]
        ), move.spot.pose if move.spot else None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        return self._pulls(scene, belief, move, (0, SIDE_PITCH))

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        """Straight on, as an upright bar needs, and at the slants between."""
        return self._pulls(scene, belief, move, np.radians([90, 60, 45, 30, 15, 105]))

    def _pulls(
        self, scene: Scene, belief: Belief, move: Move, pitches: Iterable[float]
    ) -> Iterator[Sequence[Keyframe]]:
        (frame, end), joint = self.anchors(scene, belief, move), belief.shape(scene, move.subject).joint
        assert joint is not None and end is not None
        width = joint.handle_size[1] + 0.012
        for hand in map(hand_rotation, pitches):
            sketch = Sketch(scene, belief, move, frame).take(frame @ hand, width)
            yield sketch.add(end, width + GRASP_ROOM, True).leave(width + GRASP_ROOM).keyframes

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        """On its way to the handle, the open hand is to touch nothing."""
        at = finger_work(belief, keyframes) or 0
        return tuple(
            replace(k, touches={move.subject: 0.0}) if index <= at else k for index, k in enumerate(keyframes)
        )
