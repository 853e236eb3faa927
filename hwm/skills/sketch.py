"""Writing a move's keyframes down, one after another."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Pose, rotation_vector
from hwm.sampling.ways import GRASP_ROOM, LEAVING, way_out
from hwm.world.keyframe import Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.scene import Scene, WorldState
from hwm.world.subgoal import Move


class Sketch:
    """Builds keyframes one by one. While the thing handled is carried, its pose is given and the hand's follows."""

    def __init__(self, scene: Scene, state: WorldState, move: Move, frame: Pose) -> None:
        """`frame` is the first of the skill's anchors."""
        self._scene, self._state, self._name = scene, state, move.handled
        self.hand = scene.robot.tool(state.joints)
        self._start = self._frame = frame
        self.keyframes: tuple[Keyframe, ...] = ()

    def add(self, pose: Pose, opening: float, carries: bool = False, via: tuple[Pose, ...] = ()) -> Sketch:
        if carries:
            self.hand, self._frame = pose @ self._frame.inverse() @ self.hand, pose
        else:
            self.hand = pose
        objects, travel = {}, {}
        if self._frame is not self._start:
            if self._state.shape(self._scene, self._name).joint is not None:
                travel[self._name] = self._travel()
            else:
                objects[self._name] = self._frame @ self._start.inverse() @ self._state.poses[self._name]
        self.keyframes += (Keyframe(self.hand, opening, objects, travel, carries, via),)
        return self

    def lead(self, pose: Pose, opening: float, hands: Sequence[Pose]) -> Sketch:
        """Bring the thing to `pose` with the hand passing through `hands`, if it does not go rigidly with it."""
        *before, last = self.add(pose, opening, True).keyframes
        if hands:
            self.hand = hands[-1]
            self.keyframes = (*before, replace(last, gripper=self.hand, via=tuple(hands[:-1])))
        return self

    def take(self, hand: Pose, width: float) -> Sketch:
        """Come up to a grasp of something this wide, and squeeze."""
        return self.add(hand.shifted(way_out(hand)), width + GRASP_ROOM).add(hand, SQUEEZE)

    def leave(self, opening: float) -> Sketch:
        return self.add(self.hand @ Pose.at((0, 0, -LEAVING)), opening)

    def _travel(self) -> float:
        joint = self._state.shape(self._scene, self._name).joint
        assert joint is not None
        handle = self._state.poses[self._name].inverse() @ self._frame
        moved = (
            rotation_vector(handle.rotation @ joint.handle.rotation.T)
            if joint.kind == "hinge"
            else handle.position - joint.handle.position
        )
        return float(np.clip(moved @ joint.axis / joint.travel, 0, 1))
