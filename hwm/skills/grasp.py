"""Taking a thing into the hand."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from itertools import islice

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.holes import holes_of
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor
from hwm.sampling.grasp_modes import grasps
from hwm.sampling.grasp_search import searched_grasps
from hwm.sampling.unthreading import way_off
from hwm.sampling.ways import way_out
from hwm.skills.nudging import finger_work, nudged
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.keyframe import RESTING, Candidate, Keyframe, upright_frame
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import TABLE, Belief, Scene, WorldState, bounds, cavity_frame
from hwm.world.subgoal import Move

_LOW = 0.03  # [m]. The search for grasps is slow, and is spared for what is taller.
_GAP = 0.002  # [m]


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
            centre = cavity_frame(scene, state, name) if around.cavity and name in state.poses else place
            within = (np.abs(centre.local(pose.position)[:2]) < around.size[:2] / 2).all()
            if within and name != TABLE and not around.flat and not around.round:
                return upright_frame(shape, pose, upright_frame(around, place).rotation[:, 0]), None
        return upright_frame(shape, pose), None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        if not scene.robot.gripper.pinches:  # A cup has no usual grasps, and its search is quick.
            yield from (candidate.keyframes for candidate in islice(self.search(scene, belief, move), 1))
            return
        frame, _ = self.anchors(scene, belief, move)
        surface = (frame.inverse() @ belief.poses[move.subject]).apply(
            belief.shape(scene, move.subject).surface
        )
        off = way_off(scene, belief, move.subject)
        for hand, width in grasps(surface, scene.robot.gripper):
            yield _lift(Sketch(scene, belief, move, frame), frame, frame @ hand, width, off)

    def search(self, scene: Scene, belief: Belief, move: Move, ease: bool = True) -> Iterable[Candidate]:
        """Grasps from any side, at any slant, and away from the middle."""
        (frame, _), off = self.anchors(scene, belief, move), way_off(scene, belief, move.subject)
        for hand, width, score in searched_grasps(scene, belief, move.subject, frame, ease):
            yield Candidate(_lift(Sketch(scene, belief, move, frame), frame, hand, width, off), score)

    def keyframes(
        self, scene: Scene, belief: Belief, move: Move, hand: Pose, width: float
    ) -> tuple[Keyframe, ...]:
        """For a grasp that was found some other way."""
        frame, off = belief.poses[move.subject], way_off(scene, belief, move.subject)
        return _lift(Sketch(scene, belief, move, frame), frame, hand, width, off)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        at = finger_work(belief, keyframes)
        if at is not None and keyframes[at].gripper.rotation[2, 2] < -0.95:  # Keep the tips off the floor.
            lowest = bounds(scene, belief, move.subject)[0][2] + scene.robot.gripper.tip_room
            keyframes = nudged(keyframes, at, max(0.0, lowest - keyframes[at].gripper.position[2]), False)
        return tuple(
            replace(
                keyframe,
                touches={move.subject: 0.0 if scene.robot.gripper.pinches else RESTING},
                load_touches=dict.fromkeys(scene.bodies, RESTING),  # It starts where it stood among them.
                motion="straight" if index else "free",
                label=f"lift {move.subject}" if keyframe.carries else None,
            )
            for index, keyframe in enumerate(keyframes)
        )

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        return "no-path" if _is_threaded(scene, end, move.subject) else None


@lru_cache(maxsize=64)
def graspable(shape: Shape, gripper: Gripper) -> bool:
    """Whether the fingers can get round some part of a thing that stands on a table, as they cannot a plate's."""
    if not gripper.pinches:
        return bool((antipodal_grasps(shape, gripper).hands[:, 2, 2] < 0.1).any())
    if min(shape.size[:2]) <= gripper.widest_grasp:
        return True
    if len(shape.parts) == 1 and shape.mesh is None:
        return False
    if shape.size[2] > _LOW or next(grasps(shape.surface, gripper), None) is not None:
        return True
    found = antipodal_grasps(shape, gripper)
    return bool(clear_of_floor(gripper, found, np.array([0, 0, 1.0]), shape.size[2] / 2).any())


def is_free(scene: Scene, solids: Solids, grasp: Sequence[Keyframe], room: float) -> bool:
    """A quick screen: whether the arm gets to a grasp, and the open hand has `room` there and on its way.

    Only the fingertips may come closer, to what the thing stands on.
    """
    robot, (above, at, *_) = scene.robot, grasp
    hand = robot.gripper.surface(min(above.opening, robot.max_opening))
    way = (at.gripper @ Pose.at((0, 0, -back)) for back in (room, 0.03, 0.06, 0.1))
    return (
        all(solids.gap(pose.apply(hand), room) > room for pose in way)
        and solids.gap(at.gripper.apply(hand), _GAP) > _GAP
        and any(
            next(robot.solutions(at.gripper @ turn, robot.home), None) is not None
            for turn in (Pose(), *robot.gripper.symmetries)
        )
    )


def _is_threaded(scene: Scene, state: Belief, name: str) -> bool:
    shape, pose = state.shape(scene, name), state.poses[name]
    return any(Solids(scene, state, [name]).gap(pose.apply(hole.points)) <= 0 for hole in holes_of(shape))


def _lift(
    sketch: Sketch, frame: Pose, hand: Pose, width: float, off: Sequence[Array]
) -> tuple[Keyframe, ...]:
    out = way_out(hand)
    if hand.rotation[2, 2] > -0.2:  # It is not to be dragged out along the floor.
        out = out + (0, 0, 0.015)
    sketch.take(hand, width)
    for shift in off or [out]:
        sketch.add(frame.shifted(shift), SQUEEZE, True)
    return sketch.keyframes
