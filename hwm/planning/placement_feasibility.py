"""Whether a hand that holds a thing in some way can bring it to a pose, and let it go there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from functools import lru_cache
from itertools import islice, tee
from typing import NamedTuple

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import (
    CHECKED_MARGIN,
    FARTHEST,
    GRAZE,
    MARGIN,
    SAME_PLACE,
    SAME_TURN,
    TRANSIT_MARGIN,
)
from hwm.geometry.distance import spread_out
from hwm.geometry.holes import rods_of
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape
from hwm.planning.candidates import AS_REFINED
from hwm.planning.kinematics import POSTURES, STRIDE, straight
from hwm.sampling.counts import FEW, MULTITUDE, SEVERAL, SOME
from hwm.sampling.directions import (
    ALIKE,
    DIAGONAL,
    LEANING,
    QUARTER_TURN,
    RADIANS_A_METRE,
    SLANT_STEP,
    STEEP,
    UP,
    turns,
)
from hwm.sampling.footprint import RELEASE_ROOM
from hwm.sampling.placements import EndPose
from hwm.sampling.ways import FROM_BELOW, LEAVING
from hwm.skills.place import LOWERING
from hwm.world.frames import outwards, upright_frame_of
from hwm.world.keyframe import carried_objects
from hwm.world.protocols import Twin
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement
from hwm.world.surfaces import floors, mouth_of

SPARE = 2 * CHECKED_MARGIN
"""Room for the hand beyond the least, in [m]. A thing never lies in the fingers quite as it was imagined."""
# With the line between the fingers any steeper, what is let fall stays on the lower one.
_UNDERNEATH = DIAGONAL
# [m] from everything, where free space begins: a little more than a path keeps.
_OPEN = TRANSIT_MARGIN + MARGIN
_SAFE_LEAN = 1 - LEANING  # Of the slant past which a thing would fall over the other way.
_SAFE_DROP = 0.012  # [m] from which anything lands as it is let go.
_LONGEST_DROP = 0.1  # [m] into a container. From higher up, things bounce out.
_DROPS = (0.0, *np.geomspace(SAME_PLACE / 2, _LONGEST_DROP, SOME).tolist())  # Each is about a third more.
_LIFTS = (_SAFE_DROP / 2, _SAFE_DROP)  # At which a thing is slid in from the side.
# Of a way into a drawer, each with how far above its place it ends.
_SLANTS = ((SLANT_STEP, 0.0), (SLANT_STEP, _SAFE_DROP), (2 * SLANT_STEP, _SAFE_DROP + 2 * MARGIN))
_LOAD_POINTS = MULTITUDE  # Of the load's surface: about one a centimetre on a box that one hand can hold.


class Grip(NamedTuple):
    """How the hand holds a thing."""

    grip: Pose
    """The hand, in the thing's frame."""
    width: float
    turns: Sequence[Pose] = ()
    """Other ways for the wrist to have the same grasp, if it is still to be made."""


class Release(NamedTuple):
    """How a thing is let go at its place."""

    drop: float
    """How far it falls, in [m]."""
    spare: float
    """The room that the hand and its load have beyond the least, in [m]."""


class PlacementCheck:
    """Screens the poses in which one move could end: first for the hand alone, and then for the arm and the way."""

    def __init__(self, scene: Scene, twin: Twin, state: Belief, move: Move) -> None:
        self._scene, self._state, self._move, name = scene, state, move, move.subject
        carried = [name, *carried_objects(scene, replace(state, held=name), name)]
        self._all = Solids(scene, state, carried)
        self._standing = Solids(scene, state, carried + floors(scene, state))
        solid = (other for other in state.poses if not state.shape(scene, other).is_region)
        self._twin, self._others = twin, [other for other in solid if other not in carried]
        self._arm_was_stuck = False
        """At the last pose that was tried. It is then likely to be at the next, and is asked about first."""
        self._is_loaded = len(carried) > 1 or name in scene.guardrails.upright
        self._shape = state.shape(scene, name)
        self._points = _sparse_surface(self._shape)
        self._room = state.shape(scene, move.container).cavity if move.container else None

    def releases(self, rest: EndPose, hold: Grip) -> Iterator[Release]:
        """The least drop that leaves the open hand room to spare, and the least that leaves it any. This is quick."""
        hand = rest.pose @ hold.grip
        if hand.rotation[2, 2] > FROM_BELOW or not self._scene.robot.may_reach(hand):
            return
        is_on_a_finger = self._scene.robot.gripper.pinches and abs(hand.rotation[2, 1]) > _UNDERNEATH
        can_fall = bool(rest.least_drop) or not is_on_a_finger
        drops = [drop for drop in _DROPS if rest.least_drop <= drop <= self._longest_drop(rest) * can_fall]
        fingers = self._open_hand(hand, hold)
        tight = self._least_drop(fingers, drops, MARGIN)
        if tight is None:
            return
        roomy = self._least_drop(fingers, [drop for drop in drops if drop >= tight], MARGIN + SPARE)
        if roomy is not None:
            yield Release(roomy, SPARE)
        yield Release(tight, 0.0)

    def leaning(self, rest: EndPose, hold: Grip) -> Iterator[EndPose]:
        """The pose tipped about its lower edge furthest from the hand, which raises that. Let go, it falls back."""
        hand, corners = rest.pose @ hold.grip, rest.pose.apply(self._shape.corners)
        ahead = hand.rotation[:, 2] * (1, 1, 0)
        if np.linalg.norm(ahead) < STEEP or rest.least_drop or self._is_loaded:
            return
        ahead /= np.linalg.norm(ahead)
        bottom = corners[corners[:, 2] < corners[:, 2].min() + GRAZE]
        edge = bottom[np.argmax(bottom @ ahead)]
        lever = edge - rest.pose.apply(self._state.physical(self._scene, self._move.subject).center_of_mass)
        falls_back_from = math.atan2(lever @ ahead, -lever[2])
        for slant in turns(SLANT_STEP, QUARTER_TURN)[1:]:
            if slant > falls_back_from * _SAFE_LEAN:
                return
            turn = Pose.of(edge, rotation_about(slant * np.cross(UP, ahead))) @ Pose.at(-edge)
            yield EndPose(turn @ rest.pose, least_drop=GRAZE)

    def placement(self, rest: EndPose, hold: Grip, release: Release) -> Placement | None:
        """With its way in, if the arm can bring the thing there and get away."""
        robot, (drop, spare), gap = self._scene.robot, release, MARGIN + release.spare
        goal = rest.pose.shifted(drop * UP)
        hand = goal @ hold.grip
        load, fingers = goal.apply(self._points), self._open_hand(hand, hold)
        hands = [hand @ turn for turn in (Pose(), *hold.turns)]
        solutions = (
            joints for each in hands for joints in islice(robot.solutions(each, robot.home), POSTURES)
        )
        (postures,) = tee((joints for joints in solutions if self._lets_go(joints, hold.width, gap)), 1)
        if self._arm_was_stuck and next(copy(postures), None) is None:
            return None
        self._arm_was_stuck = False
        # Where things are packed close, the load has no more room than its place gives it.
        graze = min(MARGIN / 2 + spare, math.inf if rest.leeway is None else rest.leeway / 2)
        for way, lift in self._ways(hand):
            length = self._way_out(load + lift * UP, fingers + lift * UP, way, graze, gap)
            if length is None:
                continue
            shifts = [length * way + lift * UP, *[lift * UP] * (lift > 0)]
            if any(self._passes(joints, shifts[::-1], hold.width, gap) for joints in copy(postures)):
                return self.described(rest, drop, shifts)
            if next(copy(postures), None) is None:
                self._arm_was_stuck = True
                break
        return None

    def described(self, rest: EndPose, drop: float = 0.0, shifts: Sequence[Array] = ()) -> Placement:
        """`shifts` lead from the thing's goal to each pose on its way in. By default it comes straight down."""
        now, goal, usual = (
            self._state.poses[self._move.subject],
            rest.pose.shifted(drop * UP),
            LOWERING * UP,
        )
        frame = goal @ now.inverse() @ upright_frame_of(self._scene, self._state, self._move.subject)
        shifts = shifts or [usual]
        is_usual = (
            (goal @ now.inverse()).tilt < SAME_TURN and len(shifts) == 1 and np.allclose(shifts[0], usual)
        )
        floor = Pose.at((*goal.position[:2], goal.apply(self._shape.corners)[:, 2].min()), frame.yaw)
        way_in = () if is_usual else tuple(map(goal.shifted, shifts))
        return Placement(floor, rest.leeway, drop, goal, way_in, rest.reserves)

    def _longest_drop(self, rest: EndPose) -> float:
        """Walls or a peg guide a thing. On a level place of its own, a wide one lands flat from higher up."""
        if self._move.target is not None and self._move.relation in ("in", "around"):
            return _DROPS[-1]
        if rest.leeway is None:
            return _SAFE_DROP
        *across, height = np.ptp(self._shape.corners @ rest.pose.rotation.T, axis=0)
        return max(_SAFE_DROP, min(across) - height, min(*across, height))

    def _least_drop(self, fingers: Array, drops: Sequence[float], gap: float) -> float | None:
        needed = -math.inf
        for drop in drops:
            if drop >= needed:  # Raising the hand widens a gap by no more than it is raised.
                needed = drop + gap - self._all.gap(fingers + drop * UP, gap)
                if needed < drop:
                    return drop
        return None

    def _open_hand(self, hand: Pose, hold: Grip) -> Array:
        gripper = self._scene.robot.gripper
        return hand.apply(gripper.surface(min(hold.width + RELEASE_ROOM, gripper.max_opening)))

    def _lets_go(self, joints: Array, width: float, gap: float) -> bool:
        """Whether the arm fits there, and the open hand gets away."""
        back = -LEAVING * self._scene.robot.tool(joints).rotation[:, 2]
        return self._passes(joints, [back], width + RELEASE_ROOM, gap)

    def _passes(self, joints: Array, shifts: Sequence[Array], opening: float, gap: float) -> bool:
        """Whether the arm touches nothing as the hand goes straight through each of its `shifts`."""
        state, robot = replace(self._state, opening=opening), self._scene.robot
        if self._twin.gaps(replace(state, joints=joints), self._others, gap):
            return False
        path = straight(robot, joints, *map(robot.tool(joints).shifted, shifts))
        return path is not None and not any(
            self._twin.gaps(replace(state, joints=each), self._others, gap) for each in path[:0:-1]
        )

    def _ways(self, hand: Pose) -> Iterator[tuple[Array, float]]:
        """Directions in which it may come out, each with how far it is lifted first."""
        yield UP, 0.0
        room, container = self._room, self._move.container
        if container is not None and room is not None and room.moving:  # Past what juts out over a drawer.
            drawn_out = -(self._state.poses[container] @ room.pose).rotation[:, 0]
            yield from ((math.cos(slant) * UP + math.sin(slant) * drawn_out, lift) for slant, lift in _SLANTS)
            return
        ways = [-hand.rotation[:, 2] * (1, 1, 0)]
        for other in {name for fact in self._move.effects for name in fact.args} & self._state.poses.keys():
            if other != self._move.subject:
                pose, shape = self._state.poses[other], self._state.shape(self._scene, other)
                mouth = mouth_of(self._scene, self._state, other)
                ways += [] if mouth is None else [-mouth.rotation[:, 0]]
                axes = [
                    side * rod.pose.rotation[:, 2] for rod in rods_of(shape)[:SEVERAL] for side in (1, -1)
                ]
                ways += [way for axis in axes if abs((way := pose.rotation @ axis)[2]) < STEEP]
        units = [way / length for way in ways if (length := np.linalg.norm(way)) > LEANING]
        units = list({tuple(way.round(2) + 0.0): way for way in units}.values())
        base = self._state.base(self._scene)
        away = outwards(self._scene, self._state, hand.position) + hand.position[2] * UP
        for way in sorted(
            units, key=lambda way: (round(float(way @ away), 3), *(way @ base.rotation).round(3))
        ):
            yield from ((way, lift) for lift in _LIFTS)

    def _way_out(self, load: Array, hand: Array, way: Array, graze: float, gap: float) -> float | None:
        """How far it has to go to be in the open, if nothing is in the way."""
        for length in np.arange(STRIDE * (way[2] > STEEP), FARTHEST, STRIDE):
            room = self._standing.gap(load + length * way, graze)
            if room < graze or self._all.gap(hand + length * way, gap) < gap:
                return None
            if length > LOWERING - 1e-6 and room > _OPEN:
                return float(length)
        return None


@lru_cache(maxsize=64)
def _sparse_surface(shape: Shape) -> Array:
    return shape.surface[spread_out(shape.surface, _LOAD_POINTS)]


def for_the_same_hand(scene: Scene, spot: Placement, then: Belief, now: Belief) -> Iterator[Placement]:
    """If a thing lies a little otherwise in the fingers than it was imagined, where the hand's old way takes it."""
    name = now.held
    if name is None or spot.goal is None or then.held != name:
        return
    before, after = (scene.robot.tool(each.joints).inverse() @ each.poses[name] for each in (then, now))
    if not AS_REFINED / FEW < RADIANS_A_METRE * before.distance(after) + before.angle(after) < ALIKE:
        return
    slip, corners = before.inverse() @ after, now.shape(scene, name).corners
    rise = (spot.goal @ slip).apply(corners)[:, 2].min() - spot.goal.apply(corners)[:, 2].min()
    goal, *way_in = ((pose @ slip).shifted(max(0.0, -rise) * UP) for pose in (spot.goal, *spot.way_in))
    floor = spot.pose.shifted(goal.position - spot.goal.position)
    yield replace(spot, pose=floor, drop=spot.drop + max(0.0, rise), goal=goal, way_in=tuple(way_in))
