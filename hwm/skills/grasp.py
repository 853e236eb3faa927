"""Taking a thing into the hand."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.skills.grasp_modes import grasps
from hwm.skills.grasp_search import searched_grasps
from hwm.skills.nudging import finger_work, nudged
from hwm.skills.sketch import Sketch, way_out
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Keyframe, upright_frame
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Belief, Scene, WorldState, bounds, cavity_frame
from hwm.world.subgoal import Move

_REGULAR = ("box", "cylinder", "sphere", "bottle", "bowl")  # The modes leave no grasp of these to search for.


class Grasp(Skill):
    name, stage, miss = "grasp", 5, "no-grasp"

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation != "holding" or fact.negated:
            return None
        return Move(self.name, fact.args[0], effects=(fact,), held_after=fact.args[0])

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        shape, pose = state.shape(scene, move.subject), state.poses[move.subject]
        # A round thing has no sides, so it borrows those of the shelf or bin that the hand must get into.
        for name, place in scene.fixtures.items() if shape.round else ():
            around = state.shape(scene, name)
            centre = cavity_frame(scene, state, name) if around.cavity else place
            within = (np.abs(centre.local(pose.position)[:2]) < around.size[:2] / 2).all()
            if within and name != TABLE and not around.flat and not around.round:
                return upright_frame(shape, pose, upright_frame(around, place).rotation[:, 0]), None
        return upright_frame(shape, pose), None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        return self._lifts(scene, belief, move, grasps)

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        regular = belief.shape(scene, move.subject).kind in _REGULAR
        return () if regular else self._lifts(scene, belief, move, searched_grasps)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        if (at := finger_work(belief, keyframes)) is not None:  # Keep the tips off what a flat thing lies on.
            lowest = bounds(scene, belief, move.subject)[0][2] + scene.robot.gripper.tip_room
            keyframes = nudged(keyframes, at, max(0.0, lowest - keyframes[at].gripper.position[2]), False)
        return tuple(
            replace(
                keyframe,
                touches={move.subject: 0.0},
                load_touches=dict.fromkeys(scene.bodies, RESTING),  # It starts where it stood among them.
                motion="straight" if index else "free",
                label=f"lift {move.subject}" if keyframe.carries else None,
            )
            for index, keyframe in enumerate(keyframes)
        )

    def _lifts(
        self,
        scene: Scene,
        belief: Belief,
        move: Move,
        find: Callable[[Array, Gripper], Iterator[tuple[Pose, float]]],
    ) -> Iterator[Sequence[Keyframe]]:
        frame, _ = self.anchors(scene, belief, move)
        surface = (frame.inverse() @ belief.poses[move.subject]).apply(
            belief.shape(scene, move.subject).surface
        )
        for hand, width in find(surface, scene.robot.gripper):
            sketch = Sketch(scene, belief, move, frame).take(frame @ hand, width)
            yield sketch.add(frame.shifted(way_out(frame @ hand)), SQUEEZE, True).keyframes
