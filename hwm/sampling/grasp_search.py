"""The sampler for grasps: it proposes those of a thing's shape, orders them by cost, and screens them for room."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice, product, takewhile
from typing import NamedTuple

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import GRAZE, MARGIN, PALM_ROOM, SAME_PLACE, STEP
from hwm.geometry.pose import Array, Pose
from hwm.geometry.turning import is_same_at_any_yaw
from hwm.robot.arm import Robot
from hwm.robot.gripper import PAD_LENGTH
from hwm.sampling.antipodal import antipodal_grasps, is_from_above, lowest_points, off_the_floor
from hwm.sampling.counts import FEW, MANY, MULTITUDE, SOME
from hwm.sampling.directions import ALIKE, RADIANS_A_METRE, UP
from hwm.sampling.edge_pinches import edge_pinches
from hwm.sampling.grasp_costs import GRASP_COSTS, GraspCost
from hwm.sampling.grasp_modes import usual_grasps
from hwm.sampling.grasp_refinement import refined_grasp
from hwm.sampling.grasps import Grasps
from hwm.sampling.ways import GRASP_ROOM, LEAVING, way_out
from hwm.world.scene import Belief, Scene, bounds

_MOST_FREE = 160  # Free grasps that a search offers. The move that follows may have use for only a few.
_MOST_BLOCKED = MULTITUDE  # Blocked ones after which it gives up, since each costs a screen.
_BLAMED = FEW  # Blocked ones that it offers too. Their checks tell the planner what is in the way.
_ENOUGH = FEW  # With fewer roomy grasps than this, near misses are refined.
_REFINED = SOME  # Near misses that are refined. Each costs some twenty screens.
_LEAST_BITE = SAME_PLACE + GRAZE  # Of the fingertips on a thing. What is held by less slips out.
_LEAST_ROOM = GRASP_ROOM / 2  # By which open fingers are wider than a thing, where neighbours allow no more.
_NEAR_MISS = -PAD_LENGTH / 2  # The overlap beyond which refinement cannot free a hand.
_AMPLE = 1.5  # Times a margin, beyond which refinement seeks no more room.
# A score is exp(-_SHARPNESS * cost), which makes a cost of 1 outweigh a right angle of the wrist.
_SHARPNESS = 3
_REFINED_SCORE = math.exp(-2)  # For a refined grasp, whose pads no longer lie quite true.
_CRAMPED_SCORE = _REFINED_SCORE**2  # For one with little room for the palm or the wrist.
_BLOCKED_SCORE = _REFINED_SCORE * _CRAMPED_SCORE  # For one that the screen finds blocked.


class Hold(NamedTuple):
    """One grasp, in the world's frame."""

    hand: Pose
    width: float
    """Of what is between the pads, in [m]."""
    score: float = 1.0
    """How promising it is, 0..1."""


class GraspSampler:
    """Proposes grasps of one thing where it lies. `frame` is an upright frame of the thing."""

    def __init__(
        self, scene: Scene, belief: Belief, name: str, frame: Pose, costs: Sequence[GraspCost] = GRASP_COSTS
    ) -> None:
        self._scene, self._belief, self._name, self._frame, self._costs = scene, belief, name, frame, costs
        self._gripper = scene.robot.gripper
        self._shape, self._pose = belief.shape(scene, name), belief.poses[name]
        self._has_no_yaw = is_same_at_any_yaw(self._shape, self._pose)
        self._is_tiny = self._gripper.pinches and self._shape.size.max() <= 2 * self._gripper.pad

    def usual(self) -> Iterator[Hold]:
        """The few that mostly serve, which take no time to find. Nothing is screened."""
        if not self._gripper.pinches:  # A cup has no modes, and its search is quick.
            if (best := next(self.search(), None)) is not None:
                yield best
            return
        surface = (self._frame.inverse() @ self._pose).apply(self._shape.surface)
        for hand, width in usual_grasps(surface, self._gripper):
            yield Hold(self._frame @ hand, width)

    def search(self, refine: bool = True) -> Iterator[Hold]:
        """Grasps from any side and at any slant that leave the hand room, and a few that show what is in the way.

        With `refine`, near misses are made to fit if hardly any grasp is roomy.
        """
        free = roomy = blocked = blamed = 0
        misses: list[Hold] = []
        for hold in self.ranked():
            cloud = self._open_hand(hold)
            is_free = self._is_free(hold)
            free += is_free
            blocked += not is_free
            # One that only loose things block shows what to move.
            blames = not is_free and blamed < _BLAMED and cloud.fits(self._fixtures, [hold.hand])
            blamed += blames
            is_roomy = False
            if is_free or blames or blocked <= _BLAMED:
                is_cramped = self._is_cramped(cloud, hold.hand) or not self._closes(hold.hand, hold.width)
                is_roomy = is_free and not is_cramped
                penalty = (1.0 if is_free else _BLOCKED_SCORE) * (_CRAMPED_SCORE if is_cramped else 1.0)
                yield hold._replace(score=hold.score * penalty)
            if is_roomy:
                roomy += 1
            else:
                misses.append(hold)
            if free == _MOST_FREE or blocked == _MOST_BLOCKED:
                break
        # A vessel hangs by its rim, which fingers hold only if they lie true on it.
        if refine and roomy < _ENOUGH and self._gripper.pinches and self._shape.cavity is None:
            yield from self._snug(misses)
            yield from self._shallower(misses)
            yield from self._refined(misses)
            yield from self._by_an_edge() if self._is_tiny and not free else ()

    def has_a_free_one(self) -> bool:
        """Whether the search finds a grasp in which the hand meets nothing."""
        return any(map(self._is_free, self.search()))

    def ranked(self) -> Iterator[Hold]:
        """All grasps that what is under the thing allows, the cheapest first, without those like a cheaper one."""
        bottom, top = (corner[2] for corner in bounds(self._scene, self._belief, self._name))
        grasps = self._of_the_shape(bottom, top)
        grasps = grasps.only(is_from_above(grasps, UP))
        lowest = lowest_points(self._gripper, grasps, UP) - MARGIN * UP
        possible = ~self._goes_through_a_fixture(lowest, bottom)
        grasps, dips = grasps.only(possible), lowest[possible, 2] <= bottom
        centre_of_mass = self._pose.apply(self._belief.physical(self._scene, self._name).center_of_mass)
        costs = np.zeros(len(grasps.hands))
        for cost in self._costs:
            costs += cost(grasps, centre_of_mass, self._gripper)
        # One that dips below the thing is free only over an edge, and must not stand for those like it that do not.
        order = np.lexsort((costs.round(6), dips))  # Rounding noise is not to choose between mirror images.
        for index in _varied(grasps.hands, order):
            score = math.exp(-_SHARPNESS * costs[index])
            yield Hold(Pose(grasps.hands[index]), float(grasps.widths[index]), score)

    @cached_property
    def _solids(self) -> Solids:
        return Solids(self._scene, self._belief)

    @cached_property
    def _neighbours(self) -> Solids:
        return Solids(self._scene, self._belief, [self._name])

    @cached_property
    def _fixtures(self) -> Solids:
        return Solids(self._scene, self._belief, self._scene.movable)

    def _of_the_shape(self, bottom: float, top: float) -> Grasps:
        """In the world. A thing whose yaw no look can tell takes that of the frame."""
        pose = Pose.of(self._pose.position, self._frame.rotation) if self._has_no_yaw else self._pose
        grasps = antipodal_grasps(self._shape, self._gripper).moved(pose)
        # Fingers that slant at the middle of a low thing strike its floor.
        if self._gripper.pinches and (top - bottom) / 2 < self._gripper.tip_room:
            return off_the_floor(self._gripper, grasps, UP, -bottom)
        return grasps

    def _goes_through_a_fixture(self, lowest: Array, bottom: float) -> Array:
        """For each hand, whether a fixture lies over its `lowest` point, and under the level that the thing is on.

        That is so of most hands that dip below a thing, but not where the thing juts out over an edge.
        """
        blocked = np.zeros(len(lowest), bool)
        undecided = np.flatnonzero(lowest[:, 2] <= bottom)
        level = bottom - MARGIN
        while len(undecided):
            probes = lowest[undecided]
            probes[:, 2] = np.maximum(probes[:, 2], level)
            blocked[undecided] = self._fixtures.contain(probes)
            undecided = undecided[~blocked[undecided] & (lowest[undecided, 2] < level)]
            level -= STEP
        return blocked

    def _open_hand(self, hold: Hold) -> HandCloud:
        return HandCloud.of(self._gripper, hold.width + GRASP_ROOM)

    def _is_cramped(self, cloud: HandCloud, hand: Pose) -> bool:
        has_room = cloud.palm.fits(self._solids, [hand], PALM_ROOM) and cloud.wrist.fits(self._solids, [hand])
        return not has_room

    def _snug(self, misses: list[Hold]) -> Iterator[Hold]:
        """The best misses that fit with the fingers hardly wider than the thing, or with it at the pads' edge."""
        surface = self._pose.apply(self._shape.surface)
        for hold in misses[:MANY]:
            along = hold.hand.local(surface)[:, 0]
            is_small = np.ptp(along) < 2 * self._gripper.pad
            edges = (along.max() - self._gripper.pad, along.min() + self._gripper.pad) if is_small else ()
            hands = (hold.hand @ Pose.at((shift, 0, 0)) for shift in (0.0, *edges))
            widths = (hold.width, hold.width + _LEAST_ROOM - GRASP_ROOM)
            for hand, width in list(product(hands, widths))[1:]:
                snug = Hold(hand, width, hold.score * _REFINED_SCORE)
                if self._open_hand(snug).fits(self._solids, _way_in(hand)) and self._closes(
                    hand, hold.width, GRAZE
                ):
                    yield snug
                    break

    def _by_an_edge(self) -> Iterator[Hold]:
        pinches = edge_pinches(self._gripper, self._pose.apply(self._shape.surface), self._pose.yaw)
        holds = (Hold(hand, width, _CRAMPED_SCORE) for hand, width in pinches)
        return islice(filter(self._is_free, holds), FEW)

    def _is_free(self, hold: Hold) -> bool:
        is_open = self._open_hand(hold).fits(self._solids, _way_in(hold.hand))
        return is_open and self._closes(hold.hand, hold.width, -GRAZE)

    def _closes(self, hand: Pose, width: float, room: float = MARGIN) -> bool:
        """Whether the shut pads keep that from the neighbours. They stand out only beside a smaller thing."""
        if not self._is_tiny:
            return True
        return HandCloud.of(self._gripper, width).fits(self._neighbours, [hand], room)

    def _shallower(self, misses: list[Hold]) -> Iterator[Hold]:
        """The best misses with the hand drawn back until it fits, as over a rim, if the pads still hold enough."""
        surface = self._pose.apply(self._shape.skin)
        for hold in misses[:MANY]:
            patch = self._gripper.between(hold.hand.local(surface))
            most = self._gripper.tip - patch[:, 2].min(initial=self._gripper.tip) - _LEAST_BITE
            cloud = self._open_hand(hold)
            hands = [hold.hand @ Pose.at((0, 0, -back)) for back in np.arange(most, 0, -MARGIN)]
            fits = (cloud.fits(self._solids, _way_in(hand)) for hand in hands)
            fitting = hands[: sum(takewhile(bool, fits))]
            if fitting:
                # The hand's points may lie on either side of a thin rim, so the deepest is not to be trusted.
                yield Hold(fitting[max(0, len(fitting) - 2)], hold.width, hold.score * _CRAMPED_SCORE)

    def _refined(self, misses: list[Hold]) -> Iterator[Hold]:
        """The nearest misses, where a small motion gives them room. Grasps are sampled only in coarse steps."""
        axis = self._pose.position if self._has_no_yaw else None
        rooms = [self._room(self._open_hand(hold), hold.hand, _NEAR_MISS) for hold in misses]
        nearest = sorted(zip(rooms, misses, strict=True), key=lambda miss: -miss[0])[:_REFINED]
        for hold in (hold for room, hold in nearest if room > _NEAR_MISS):
            cloud = self._open_hand(hold)
            hand = refined_grasp(hold.hand, partial(self._comfort, cloud), axis)
            if hand is not None and self._room(cloud, hand) > MARGIN:
                yield Hold(hand, hold.width, hold.score * _REFINED_SCORE)

    def _room(self, cloud: HandCloud, hand: Pose, needed: float = -math.inf) -> float:
        """The least gap that the hand has on its way in, and the wrist at the end of it."""
        room = cloud.room(self._solids, _way_in(hand), needed)
        return room if room < needed else min(room, cloud.wrist.room(self._solids, [hand], needed))

    def _comfort(self, cloud: HandCloud, hand: Pose) -> float:
        """What refinement raises. Fingertips are close to the floor in any case, so the palm's room counts too."""
        overall = min(self._room(cloud, hand), _AMPLE * MARGIN)
        palm = min(cloud.palm.room(self._solids, [hand]), _AMPLE * PALM_ROOM)
        return overall + palm * MARGIN / PALM_ROOM


def is_accessible(robot: Robot, solids: Solids, hold: Hold, room: float) -> bool:
    """Whether the arm gets to a grasp, and the open hand has `room` on its way there.

    Only the fingertips may come closer, at the very end, to what the thing stands on.
    """
    cloud = HandCloud.of(robot.gripper, hold.width + GRASP_ROOM)
    way = (
        hold.hand @ Pose.at((0, 0, -back))
        for back in (room, LEAVING / 2, LEAVING, LEAVING + robot.gripper.palm)
    )
    if not cloud.fits(solids, way, room) or not cloud.fits(solids, [hold.hand]):
        return False
    hands = (hold.hand @ turn for turn in (Pose(), *robot.gripper.symmetries))
    return any(next(robot.solutions(hand, robot.home), None) is not None for hand in hands)


def _way_in(hand: Pose) -> tuple[Pose, Pose]:
    """The two ends of the approach to a grasp, the grasp first."""
    return hand, hand.shifted(way_out(hand))


def _varied(hands: Array, order: Array) -> Iterator[int]:
    """Those of the indices in `order` that are unlike all before them."""
    left = order
    while len(left):
        yield int(left[0])
        best, others = hands[left[0]], hands[left]
        approach_cosines = others[:, :3, 2] @ best[:3, 2]
        closing_cosines = np.abs(others[:, :3, 1] @ best[:3, 1])
        turns = np.arccos(np.clip([approach_cosines, closing_cosines], -1, 1)).sum(axis=0)
        shifts = np.linalg.norm(others[:, :3, 3] - best[:3, 3], axis=1)
        left = left[(turns + RADIANS_A_METRE * shifts).round(6) > ALIKE]
