"""Taking a thing into the hand."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import CHECKED_MARGIN, GRAZE, IN_THE_OPEN, LOOSE_MARGIN, MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor, is_from_above
from hwm.sampling.blades import BladeLever
from hwm.sampling.directions import LEANING, LEVEL, UP
from hwm.sampling.grasp_costs import GRASP_COSTS, GraspCost, Lever, OffCentrePads
from hwm.sampling.grasp_modes import usual_grasps
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.ways import is_threaded, way_off, way_out
from hwm.skills.nudging import finger_work, nudged
from hwm.skills.sketch import Sketch
from hwm.skills.skill import Change, Skill
from hwm.world.frames import outwards, upright_frame, upright_frame_of
from hwm.world.keyframe import RESTING, Candidate, Keyframe
from hwm.world.protocols import SQUEEZE
from hwm.world.relations import Fact
from hwm.world.scene import Belief, Scene, WorldState, bounds, cavity_frame
from hwm.world.subgoal import Move

_LOW = 0.03  # [m]. What is taller is taken to have a grasp somewhere, which spares the slow search for one.
# The sine of the slope under which going straight back would drag a thing along its floor.
_LEVEL = 2 * LEVEL


class Grasp(Skill):
    """Takes a loose thing, and lifts it clear. A subclass may order its search by other `costs`."""

    name, stage, miss = "grasp", 5, "no-grasp"
    costs: Sequence[GraspCost] = GRASP_COSTS

    def claim(self, scene: Scene, fact: Fact, change: Change) -> Move | None:
        if fact.relation != "holding" or fact.negated:
            return None
        return Move(self.name, fact.args[0], effects=(fact,), held_after=fact.args[0])

    def anchors(self, scene: Scene, state: WorldState, move: Move) -> tuple[Pose, Pose | None]:
        shape, pose = state.shape(scene, move.subject), state.poses[move.subject]
        # A round thing has no sides, so it borrows those of the shelf or bin that the hand must get into.
        for name, place in scene.fixtures_at(state.travel).items() if shape.round else ():
            around = state.shape(scene, name)
            centre = cavity_frame(scene, state, name) if around.cavity and name in state.poses else place
            within = (np.abs(centre.local(pose.position)[:2]) < around.size[:2] / 2).all()
            if within and name not in scene.grounds and not around.flat and not around.round:
                sides = upright_frame(around, place, outwards(scene, state, place.position))
                return upright_frame(shape, pose, sides.rotation[:, 0]), None
        return upright_frame_of(scene, state, move.subject), None

    def sample(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Sequence[Keyframe]]:
        frame = self.anchors(scene, belief, move)[0]
        off = way_off(scene, belief, move.subject)
        for hand, width, _ in GraspSampler(scene, belief, move.subject, frame, self.costs).usual():
            yield lifting(Sketch(scene, belief, move, frame), frame, hand, width, off)

    def search(self, scene: Scene, belief: Belief, move: Move) -> Iterable[Candidate]:
        """Grasps from any side, at any slant, and away from the middle."""
        frame = self.anchors(scene, belief, move)[0]
        off = way_off(scene, belief, move.subject)
        name, costs = move.subject, self.costs
        if move.purpose == "sweep":
            of_the_pads = (cost for cost in costs if not isinstance(cost, Lever | OffCentrePads))
            costs = (*of_the_pads, BladeLever(belief.shape(scene, name), belief.poses[name]))
        for hand, width, score in GraspSampler(scene, belief, name, frame, costs).search():
            yield Candidate(lifting(Sketch(scene, belief, move, frame), frame, hand, width, off), score)

    def keyframes(
        self, scene: Scene, belief: Belief, move: Move, hand: Pose, width: float
    ) -> tuple[Keyframe, ...]:
        """For a grasp that was found some other way."""
        frame, off = belief.poses[move.subject], way_off(scene, belief, move.subject)
        return lifting(Sketch(scene, belief, move, frame), frame, hand, width, off)

    def interpret(
        self, scene: Scene, belief: Belief, move: Move, keyframes: tuple[Keyframe, ...]
    ) -> tuple[Keyframe, ...]:
        at = finger_work(belief, keyframes)
        if at is not None and _points_down(keyframes[at].gripper):  # Keep the tips off the floor.
            lowest = bounds(scene, belief, move.subject)[0][2] + scene.robot.gripper.tip_room
            keyframes = nudged(keyframes, at, max(0.0, lowest - keyframes[at].gripper.position[2]), False)
        if at and move.subject in belief.shapes and scene.robot.gripper.pinches:
            keyframes = (*_opened_wide(scene, belief, move.subject, keyframes[: at + 1]), *keyframes[at:])
        own = {move.subject: 0.0 if scene.robot.gripper.pinches else RESTING}
        # Fingers may graze a loose neighbour as they shut, and so as they leave.
        grazed = dict.fromkeys(scene.movable, CHECKED_MARGIN) | own
        return tuple(
            replace(
                keyframe,
                touches=grazed if at is not None and index == at + 1 else own,
                load_touches=dict.fromkeys(scene.bodies, RESTING),  # It starts where it stood among them.
                motion="straight" if index else "free",
                label=f"lift {move.subject}" if keyframe.carries else None,
            )
            for index, keyframe in enumerate(keyframes)
        )

    def fault(self, scene: Scene, end: Belief, move: Move) -> str | None:
        return "no-path" if is_threaded(scene, end, move.subject) else None


@lru_cache(maxsize=64)
def graspable(shape: Shape, gripper: Gripper) -> bool:
    """Whether a shape has a firm grasp wherever it may stand on a table. A plate has one only over an edge.

    This chooses between grasping and pushing, before any pose is known. `GraspSampler` goes by how a thing lies.
    """
    if not gripper.pinches:
        return bool(is_from_above(antipodal_grasps(shape, gripper), UP).any())
    if min(shape.size[:2]) <= gripper.widest_grasp:
        return True
    if shape.is_convex:  # It has no rim or neck.
        return False
    if shape.size[2] > _LOW or next(usual_grasps(shape.surface, gripper), None) is not None:
        return True
    return bool(clear_of_floor(gripper, antipodal_grasps(shape, gripper), UP, shape.size[2] / 2).any())


def with_way_off(
    belief: Belief, move: Move, grasp: Sequence[Keyframe], shifts: Sequence[Array]
) -> tuple[Keyframe, ...]:
    """A grasp whose lift is replaced by the shifts of `way_off`, if there are any."""
    closed = next((k for k, keyframe in enumerate(grasp) if keyframe.squeezes), None)
    if closed is None or not shifts:
        return tuple(grasp)
    hand, pose = grasp[closed].gripper, belief.poses[move.subject]
    lifts = (
        Keyframe(hand.shifted(s), SQUEEZE, {move.subject: pose.shifted(s)}, carries=True) for s in shifts
    )
    return (*grasp[: closed + 1], *lifts)


def _opened_wide(scene: Scene, belief: Belief, name: str, way: Sequence[Keyframe]) -> Sequence[Keyframe]:
    """The keyframes before the last of a `way` to a grasp, with the fingers as far apart as there is room for.

    A shape that perception has built ends at the last point that was seen. The thing itself may go on.
    """
    gripper, (*coming, _) = scene.robot.gripper, way
    hands, usual = [keyframe.gripper for keyframe in way], coming[-1].opening
    neighbours = set(scene.movable) - {name}
    screens = [
        (solids, min(most, HandCloud.of(gripper, usual).room(solids, hands) - GRAZE))
        for solids, most in (
            (Solids(scene, belief, neighbours), LOOSE_MARGIN),
            (Solids(scene, belief, belief.poses.keys() - neighbours), 2 * LOOSE_MARGIN),
        )
    ]
    for opening in np.arange(gripper.max_opening, usual, -LOOSE_MARGIN).tolist():
        cloud = HandCloud.of(gripper, opening)
        if all(cloud.fits(solids, hands, max(room, MARGIN)) for solids, room in screens):
            return [replace(keyframe, opening=opening) for keyframe in coming]
    return coming


def _points_down(hand: Pose) -> bool:
    """Whether the fingertips are the hand's lowest points."""
    return bool(hand.rotation[2, 2] < -math.sqrt(1 - LEANING**2))


def lifting(
    sketch: Sketch, frame: Pose, hand: Pose, width: float, off: Sequence[Array]
) -> tuple[Keyframe, ...]:
    """Take the thing, and go out: by the shifts `off` a peg, or else the way that the hand came."""
    out = way_out(hand)
    if hand.rotation[2, 2] > -_LEVEL:
        out = out + IN_THE_OPEN * UP
    sketch.take(hand, width)
    for shift in off or [out]:
        sketch.add(frame.shifted(shift), SQUEEZE, True)
    return sketch.keyframes
