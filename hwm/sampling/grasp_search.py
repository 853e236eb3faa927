"""The search for grasps of a thing where it lies: those of its shape, held against what is around it."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper
from hwm.sampling.antipodal import antipodal_grasps, floor_heights, off_the_floor
from hwm.sampling.grasp_refinement import wriggled
from hwm.sampling.ways import GRASP_ROOM, way_out
from hwm.world.scene import Belief, Scene, bounds

_SEARCHED = 160  # Free grasps that a search offers.
_BLAMED = 3  # Blocked ones that it offers too, which show what is in the way.
_ENOUGH, _EASED = 4, 8  # With fewer roomy grasps than this, so many of the near misses are eased.
_FLAT = 0.022  # [m]. Fingers that slant at the middle of what is lower strike its floor.
_UNLIKE = 0.3
_WRIST = Pose.at((0, 0, -0.13))  # Roughly where the arm goes on from the hand.
_GAP, _ROOM = 0.002, 0.006  # [m]. A thin rod may pass between the points of a palm that has less room.
_NEAR_MISS = -0.012  # [m]


class Hold(NamedTuple):
    hand: Pose
    width: float
    score: float


def searched_grasps(scene: Scene, belief: Belief, name: str, frame: Pose, ease: bool) -> Iterator[Hold]:
    """A round thing, whose yaw no look tells, takes that of `frame`. With `ease`, near misses are made to fit."""
    gripper, shape, pose = scene.robot.gripper, belief.shape(scene, name), belief.poses[name]
    turns_freely = shape.round and (shape.parts[0].kind == "sphere" or pose.tilt < 0.05)
    solids, fixtures = Solids(scene, belief), Solids(scene, belief, scene.movable)
    free = roomy = blocked = blamed = 0
    cramped: list[Hold] = []
    for hold in _of_the_shape(
        scene, belief, name, Pose.of(pose.position, frame.rotation) if turns_freely else pose
    ):
        hand, points = hold.hand, _open_hand(gripper, hold.width)
        way = (hand, hand.shifted(way_out(hand)))
        is_free = all(solids.gap(each.apply(points), _GAP) > _GAP for each in way)
        free, blocked = free + is_free, blocked + (not is_free)
        # One that only loose things block shows what to move.
        shows = not is_free and blamed < _BLAMED and fixtures.gap(hand.apply(points), _ROOM) > _GAP
        blamed, tight = blamed + shows, True
        if is_free or shows or blocked <= _BLAMED:
            tight = solids.gap(hand.apply(points[points[:, 2] < -gripper.palm / 2]), _ROOM) < _ROOM
            tight |= solids.gap(hand.apply(_wrist(points)), _GAP) < _GAP
            yield hold._replace(score=hold.score * math.exp(-6 * (not is_free) - 4 * tight))
        if is_free and not tight:
            roomy += 1
        else:
            cramped.append(hold)
        if free == _SEARCHED or blocked == 3 * _SEARCHED:
            break
    # A vessel hangs by its rim, which fingers hold only if they lie true on it.
    if ease and roomy < _ENOUGH and gripper.pinches and shape.cavity is None:
        yield from _eased(gripper, solids, cramped, pose.position if turns_freely else None)


def _of_the_shape(scene: Scene, belief: Belief, name: str, pose: Pose) -> Iterator[Hold]:
    """The best first, without those that are like a better one."""
    gripper, shape = scene.robot.gripper, belief.shape(scene, name)
    found, (low, high) = antipodal_grasps(shape, gripper), bounds(scene, belief, name)
    if gripper.pinches and high[2] - low[2] < _FLAT:
        found = off_the_floor(gripper, found, pose.rotation[2], pose.position[2] - low[2])
    heights = floor_heights(gripper, found, pose.rotation[2]) + pose.position[2]
    possible = np.flatnonzero(heights > 0)
    hands, widths = pose.matrix @ found.hands[possible], found.widths[possible]
    # A load that hangs far from the fingers swings round.
    weight = belief.poses[name].apply(shape.center_of_mass)
    levers = np.linalg.norm((hands[:, :3, 3] - weight)[:, :2], axis=1)
    levers += 0.1 * (1 + hands[:, 2, 2]) * (not gripper.pinches)  # On a side, only friction holds it up.
    costs = found.costs[possible] + 10 * levers
    # One that dips below the thing is free only over an edge, and must not stand for those like it that do not.
    for index in _varied(hands, np.lexsort((costs, heights[possible] <= low[2]))):
        yield Hold(Pose(hands[index]), float(widths[index]), math.exp(-3 * costs[index]))


def _eased(gripper: Gripper, solids: Solids, holds: list[Hold], axis: Array | None) -> Iterator[Hold]:
    """The nearest misses, where a small motion gives them room. Opposite faces are tried only in coarse steps."""

    def room(points: Array, hand: Pose, needed: float = -math.inf) -> float:
        least = math.inf
        for there, part in ((hand, points), (hand, _wrist(points)), (hand.shifted(way_out(hand)), points)):
            if (least := min(least, solids.gap(there.apply(part), needed))) < needed:
                break
        return least

    def margin(points: Array, hand: Pose) -> float:
        """Fingertips are close to the floor in any case, so the rest of the hand counts as well."""
        rest = solids.gap(hand.apply(points[points[:, 2] < -gripper.palm / 2]))
        return min(room(points, hand), 1.5 * _GAP) + min(rest, 1.5 * _ROOM) / 4

    misses = [(room(_open_hand(gripper, hold.width), hold.hand, _NEAR_MISS), hold) for hold in holds]
    for gap, hold in sorted(misses, key=lambda miss: -miss[0])[:_EASED]:
        if gap > _NEAR_MISS:
            points = _open_hand(gripper, hold.width)
            hand = wriggled(hold.hand, partial(margin, points), axis)
            if hand is not None and room(points, hand) > _GAP:
                yield Hold(hand, hold.width, hold.score * math.exp(-2))


def _open_hand(gripper: Gripper, width: float) -> Array:
    points = gripper.surface(min(width + GRASP_ROOM, gripper.max_opening))
    return points if gripper.pinches else points[points[:, 2] < -2 * _GAP]


def _wrist(hand: Array) -> Array:
    return _WRIST.apply(hand[np.abs(hand[:, 1]) < 0.04])


def _varied(hands: Array, order: Array) -> Iterator[int]:
    """Those of the indices in `order` that are unlike all before them."""
    left = order
    while len(left):
        best, others = hands[left[0]], hands[left]
        yield int(left[0])
        turns = np.arccos(
            np.clip([others[:, :3, 2] @ best[:3, 2], np.abs(others[:, :3, 1] @ best[:3, 1])], -1, 1)
        )
        left = left[turns.sum(axis=0) + 15 * np.linalg.norm(others[:, :3, 3] - best[:3, 3], axis=1) > _UNLIKE]
