"""Whether a hand that holds a thing in some way can bring it to a pose, and let it go there."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import replace
from itertools import islice, tee

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import spread_out
from hwm.geometry.holes import rods_of
from hwm.geometry.pose import Array, Pose
from hwm.planning.kinematics import straight
from hwm.sampling.ways import LEAVING
from hwm.skills.place import LOWERING, RELEASE_ROOM
from hwm.world.keyframe import riders, upright_frame
from hwm.world.protocols import Twin
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move, Placement
from hwm.world.supports import floors

_FROM_BELOW = 0.3  # The most that the fingers may point up.
_UNDERNEATH = (
    0.7  # With the line between the fingers steeper than this, what is let fall stays on the lower one.
)
_GAP, _GRAZE = 0.002, 0.001  # [m] that the hand, and the load on its way, keep from other things.
_OPEN = 0.022  # [m] from everything, where free space begins.
_STRIDE, _FARTHEST = 0.015, 0.3  # [m]
_LIFTS = (0.006, 0.012)  # [m] at which a thing is slid in from the side.
_DROPS = (0.003, 0.007, 0.012)  # [m]
_DROPS_IN = (0.02, 0.03, 0.045, 0.06, 0.08, 0.1)  # Only into something, or down a peg.
_SLANTS = ((0.25, 0.0), (0.3, 0.012), (0.5, 0.016))  # [rad], and [m] that it is lifted first.
_SLIPPED = 0.015  # [m]
_UP = np.array([0, 0, 1.0])


class Delivery:
    def __init__(self, scene: Scene, twin: Twin, state: Belief, move: Move, spare: float = 0.0) -> None:
        """`spare` is room that the hand and its load are to have beyond the least, in [m]."""
        self._gap, self._graze = _GAP + spare, _GRAZE + spare
        self._scene, self._state, self._move, name = scene, state, move, move.subject
        carried = [name, *riders(scene, replace(state, held=name), name)]
        self._all = Solids(scene, state, carried)
        self._standing = Solids(scene, state, carried + floors(scene, state))
        self._twin, self._others = twin, [other for other in state.poses if other not in carried]
        self._shape = shape = state.shape(scene, name)
        self._points = shape.surface[spread_out(shape.surface, 500)]
        self._room = state.shape(scene, move.container).cavity if move.container else None
        is_guided = move.target is not None and move.relation in ("in", "around")
        self.drops = _DROPS + _DROPS_IN if is_guided else _DROPS
        """How far it may be let fall, where the hand cannot get any lower."""

    def placement(
        self,
        rest: Pose,
        grip: Pose,
        width: float,
        drops: tuple[float, ...] = (0.0,),
        turns: Sequence[Pose] = (),
    ) -> Placement | None:
        """`grip` is the hand in the thing's frame, and `turns` are other ways for the wrist to have it.

        The least of `drops` that leaves the hand room is taken.
        """
        robot, gripper, hand = self._scene.robot, self._scene.robot.gripper, rest @ grip
        if hand.rotation[2, 2] > _FROM_BELOW:
            return None
        fingers = hand.apply(gripper.surface(min(width + RELEASE_ROOM, gripper.max_opening)))
        drop, needed = None, -math.inf
        for each in drops:
            # Raising the hand widens a gap by no more than it is raised.
            if (
                each >= needed
                and (needed := each + self._gap - self._all.gap(fingers + each * _UP, self._gap)) < each
            ):
                drop = each
                break
        if drop is None or (drop and gripper.pinches and abs(hand.rotation[2, 1]) > _UNDERNEATH):
            return None
        goal, load = rest.shifted(drop * _UP), rest.apply(self._points) + drop * _UP
        hands = [hand.shifted(drop * _UP) @ turn for turn in (Pose(), *turns)]
        solutions = (joints for each in hands for joints in islice(robot.solutions(each, robot.home), 3))
        (postures,) = tee((joints for joints in solutions if self._lets_go(joints, width)), 1)
        for way, lift in self._ways(hand) if next(copy(postures), None) is not None else ():
            if length := self._way_out(load + lift * _UP, fingers + (drop + lift) * _UP, way):
                shifts = [length * way + lift * _UP, *[lift * _UP] * (lift > 0)]
                if any(self._passes(joints, shifts[::-1], width) for joints in copy(postures)):
                    return self.described(goal, drop, tuple(map(goal.shifted, shifts)))
        return None

    def described(self, goal: Pose, drop: float = 0.0, way_in: tuple[Pose, ...] = ()) -> Placement:
        now = self._state.poses[self._move.subject]
        frame = goal @ now.inverse() @ upright_frame(self._shape, now)
        way_in, usual = way_in or (goal.shifted(LOWERING * _UP),), goal.shifted(LOWERING * _UP)
        plain = (goal @ now.inverse()).tilt < 0.1 and len(way_in) == 1 and way_in[0].distance(usual) < 1e-6
        floor = Pose.at((*goal.position[:2], goal.apply(self._shape.corners)[:, 2].min()), frame.yaw)
        return Placement(floor, None, drop, goal, () if plain else way_in)

    def _lets_go(self, joints: Array, width: float) -> bool:
        """Whether the arm fits there, and the open hand gets away."""
        back = -LEAVING * self._scene.robot.tool(joints).rotation[:, 2]
        return self._passes(joints, [back], width + RELEASE_ROOM)

    def _passes(self, joints: Array, shifts: Sequence[Array], opening: float) -> bool:
        """Whether the arm touches nothing as the hand goes straight through each of its `shifts`."""
        state, robot = replace(self._state, opening=opening), self._scene.robot
        if self._twin.gaps(replace(state, joints=joints), self._others, self._gap):
            return False
        path = straight(robot, joints, *map(robot.tool(joints).shifted, shifts))
        return path is not None and not any(
            self._twin.gaps(replace(state, joints=each), self._others, self._gap) for each in path[:0:-1]
        )

    def _ways(self, hand: Pose) -> Iterator[tuple[Array, float]]:
        """Directions in which it may come out, each with how far it is lifted first."""
        yield _UP, 0.0
        room, container = self._room, self._move.container
        if container is not None and room is not None and room.moving:  # Past what juts out over a drawer.
            outwards = -(self._state.poses[container] @ room.pose).rotation[:, 0]
            yield from ((math.cos(slant) * _UP + math.sin(slant) * outwards, lift) for slant, lift in _SLANTS)
            return
        ways = [-hand.rotation[:, 2] * (1, 1, 0)]
        for other in {name for fact in self._move.effects for name in fact.args} & self._state.poses.keys():
            if other != self._move.subject:
                pose, shape = self._state.poses[other], self._state.shape(self._scene, other)
                axes = [-room.pose.rotation[:, 0] for room in shape.cavities[:1]]
                axes += [side * rod.pose.rotation[:, 2] for rod in rods_of(shape)[:6] for side in (1, -1)]
                ways += [way for axis in axes if abs((way := pose.rotation @ axis)[2]) < 0.8]
        units = [way / length for way in ways if (length := np.linalg.norm(way)) > 0.3]
        units = list({tuple(way.round(2) + 0.0): way for way in units}.values())
        for way in sorted(units, key=lambda way: (round(float(way @ hand.position), 3), *way.round(3))):
            yield from ((way, lift) for lift in _LIFTS)

    def _way_out(self, load: Array, hand: Array, way: Array) -> float | None:
        """How far it has to go to be in the open, if nothing is in the way."""
        for length in np.arange(_STRIDE * (way[2] > 0.8), _FARTHEST, _STRIDE):
            gap = self._standing.gap(load + length * way)
            if gap < self._graze or self._all.gap(hand + length * way) < self._gap:
                return None
            if length > LOWERING - 1e-6 and gap > _OPEN:
                return float(length)
        return None


def for_the_same_hand(scene: Scene, spot: Placement, then: Belief, now: Belief) -> Iterator[Placement]:
    """If a thing lies a little otherwise in the fingers than it was imagined, where the hand's old way takes it."""
    name = now.held
    if name is None or spot.goal is None or then.held != name:
        return
    before, after = (scene.robot.tool(each.joints).inverse() @ each.poses[name] for each in (then, now))
    if not 0.001 < before.distance(after) + 0.05 * before.angle(after) < _SLIPPED:
        return
    slip, corners = before.inverse() @ after, now.shape(scene, name).corners
    rise = (spot.goal @ slip).apply(corners)[:, 2].min() - spot.goal.apply(corners)[:, 2].min()
    goal, *way_in = ((pose @ slip).shifted(max(0.0, -rise) * _UP) for pose in (spot.goal, *spot.way_in))
    floor = spot.pose.shifted(goal.position - spot.goal.position)
    yield replace(spot, pose=floor, drop=spot.drop + max(0.0, rise), goal=goal, way_in=tuple(way_in))
