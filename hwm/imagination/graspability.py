"""The objective "can be grasped", for what is too wide, too flat, out of reach or hemmed in as it lies."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

import numpy as np

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import MARGIN, STEP
from hwm.collision.world import CollisionWorld
from hwm.geometry.pose import Array, Pose
from hwm.geometry.stability import stable_ups, turned_up
from hwm.imagination.hand_outline import outline_of
from hwm.imagination.objectives import UNMET, Objective, into_reach
from hwm.sampling.antipodal import antipodal_grasps
from hwm.sampling.directions import LEVEL, RADIANS_A_METRE, TURN_STEP, UP, turns
from hwm.sampling.ways import GRASP_ROOM
from hwm.world.scene import Belief, Scene, bounds

_GRASPS = 160  # That stand for all. Of these, those that point upwards are left out in each pose.
_TRIED_FOR_REACH = 4  # Free grasps for which the arm's postures are sought, which takes far longer.
_STRIDE = 0.015  # [m] between the places that are tried along each way.
_FARTHEST = 0.7  # [m] of such a way, which is most of a table.
_FOOTING = 0.008  # [m] all round its centre of mass, within which a thing must be borne, or it may tip off.
_STEP_DOWN = 0.04  # [m] that it may drop on the way, as from the board of a shelf onto the table.
_SOME_ROOM = 0.01  # [m] further along a way than a grasp is first free, so that a push need not be exact.
_STRETCH = 0.04  # [m] beyond where the arm works with ease, up to which a grasp is sought.
_CROWDING = 0.5  # The weight of how deep the best hand is in something, beside the way to a known good pose.


class Graspable(Objective):
    """That some grasp of a thing has room and is in reach. Its `neighbours` may be pushed as well.

    How deep the hand would be in other bodies shows no way where a thing lies flat on a table. So poses in which it
    could be grasped are sought first, along the surface and on its other sides, and the way to those counts too.
    """

    def __init__(
        self, scene: Scene, world: CollisionWorld, start: Belief, name: str, neighbours: Sequence[str] = ()
    ) -> None:
        self._world = world
        self._scene, self._start, self._name, self.things = scene, start, name, (name, *neighbours)
        self._shape, gripper = start.shape(scene, name), scene.robot.gripper
        grasps = antipodal_grasps(self._shape, gripper)
        features = [RADIANS_A_METRE * grasps.positions, grasps.approaches, np.abs(grasps.hands[:, :3, 1])]
        grasps = grasps.only(_varied(np.hstack(features), _GRASPS))
        self._hands = grasps.hands
        self._openings = np.minimum(grasps.widths + GRASP_ROOM, gripper.max_opening).tolist()
        clouds = [outline_of(HandCloud.of(gripper, opening)) for opening in self._openings]
        self._clouds = np.array(
            [Pose(hand).apply(cloud) for hand, cloud in zip(grasps.hands, clouds, strict=True)]
        )

    @property
    def is_conceivable(self) -> bool:
        """Whether any way is seen: a pose in which it could be grasped, or neighbours that could make room."""
        return bool(len(self._hands)) and bool(self._shifts or self._ups or self.things[1:])

    def distance(self, state: Belief) -> float:
        pose = state.poses[self._name]
        crowding = self._crowding(state, Solids(self._scene, state, self._ignored), pose)
        if crowding == 0:
            return 0.0
        here = self._start.poses[self._name].position
        ways = [math.dist(pose.position, here + shift) for shift in self._shifts]
        # A turn counts by how far it takes the thing's far end.
        lever = float(self._shape.size.max())
        ways += [lever * math.acos(np.clip(pose.rotation[2] @ up, -1, 1)) for up in self._ups]
        return UNMET + _CROWDING * crowding + min(ways, default=0.0)

    def lean(self, state: Belief, name: str, rng: np.random.Generator) -> Array | None:
        if name != self._name or (self._ups and rng.random() < 1 / 2):
            return np.zeros(3)
        if not self._shifts:
            return into_reach(self._scene, state, state.poses[name].position)
        gone = state.poses[name].position - self._start.poses[name].position
        shifts = sorted((shift - gone for shift in self._shifts), key=np.linalg.norm)
        return shifts[int(len(shifts) * rng.random() ** 2)] * (1, 1, 0)

    @property
    def _ignored(self) -> list[str]:
        """A tool will have been put away."""
        return [self._name, *filter(None, [self._start.held])]

    def _crowding(self, state: Belief, solids: Solids, pose: Pose) -> float:
        """How deep the best hand is in other bodies, or how far out of reach, in [m]. It is 0 for a free one."""
        if (too_far := float(np.linalg.norm(into_reach(self._scene, state, pose.position)))) > _STRETCH:
            return too_far
        hands = pose.matrix @ self._hands
        usable = np.flatnonzero(hands[:, 2, 2] < LEVEL)
        if not len(usable):
            return float(self._shape.size.max())
        points = pose.apply(self._clouds[usable])
        depths = np.maximum(0, MARGIN - solids.gaps(points.reshape(-1, 3)).reshape(len(usable), -1))
        crowding = depths.max(axis=1) + depths.mean(axis=1)
        if crowding.min() > 0:
            return float(crowding.min())
        free = usable[crowding == 0]
        # From the steepest, which is the easiest in the open, to the flattest, which gets under a roof.
        ranks = np.unique(np.linspace(0, len(free) - 1, _TRIED_FOR_REACH).round().astype(int))
        tried = free[np.argsort(hands[free, 2, 2])[ranks]]
        is_in_reach = any(self._reaches(state, Pose(hands[k]), self._openings[k]) for k in tried)
        return 0.0 if is_in_reach else max(too_far, STEP)

    def _reaches(self, state: Belief, hand: Pose, opening: float) -> bool:
        """Whether the arm has a posture for a grasp in which all of it is clear of the fixtures."""
        robot, state = self._scene.robot, replace(state, held=None, opening=opening)
        hands = (hand @ turn for turn in (Pose(), *robot.gripper.symmetries))
        postures = (joints for each in hands for joints in islice(robot.solutions(each, robot.home), 1))
        near = self._world.surroundings(state, opening, ignore=self._scene.movable)
        needed = np.zeros((2, len(near.names)))
        return any(not self._world.check_path(state, near, x[None], needed).blockers for x in postures)

    @cached_property
    def _solids(self) -> Solids:
        return Solids(self._scene, self._start, self._ignored)

    @cached_property
    def _shifts(self) -> list[Array]:
        """Along each way over its surface, the shift to the first place at which it could be grasped."""
        headings = self._start.poses[self._name].yaw + turns(TURN_STEP)
        ways = (np.array([math.cos(heading), math.sin(heading), 0]) for heading in headings)
        return [shift for way in ways if (shift := next(self._free_along(way), None)) is not None]

    def _free_along(self, way: Array) -> Iterator[Array]:
        scene, start, pose = self._scene, self._start, self._start.poses[self._name]
        weight = pose.apply(start.physical(scene, self._name).center_of_mass)
        weight[2] = bounds(scene, start, self._name)[0][2] - MARGIN
        footing = weight + _FOOTING * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
        body = pose.apply(self._shape.corners) + MARGIN * UP
        levels, sunk = np.arange(0, _STEP_DOWN, MARGIN), np.zeros(3)
        for length in np.arange(_STRIDE, _FARTHEST, _STRIDE):
            gaps = self._solids.gaps((footing + length * way - levels[:, None, None] * UP).reshape(-1, 3))
            is_borne = (gaps.reshape(len(levels), -1) < MARGIN).all(axis=1)
            if not is_borne.any() or self._solids.gap(body + length * way + sunk) < -MARGIN:
                return
            shift = length * way - levels[np.argmax(is_borne)] * UP
            if self._solids.gap(body + shift) < -MARGIN:  # Part of it is still on the step.
                continue
            sunk = shift * UP
            if self._crowding(start, self._solids, pose.shifted(shift)) == 0:
                yield (length + _SOME_ROOM) * way

    @cached_property
    def _ups(self) -> list[Array]:
        """The other sides that, if they were up, would let it be grasped in the open."""
        scene, start, name = self._scene, self._start, self._name
        pose, floor = start.poses[name], bounds(scene, start, name)[0][2]
        if self._is_free_on_the_level(pose, floor):
            return []
        return [
            up for up in stable_ups(self._shape) if self._is_free_on_the_level(turned_up(pose, up), floor)
        ]

    def _is_free_on_the_level(self, pose: Pose, floor: float) -> bool:
        pose = pose.shifted((0, 0, floor - pose.apply(self._shape.corners)[:, 2].min()))
        is_from_above = (pose.matrix @ self._hands)[:, 2, 2] < LEVEL
        return bool((is_from_above & (pose.apply(self._clouds)[..., 2].min(axis=1) > floor + MARGIN)).any())


def _varied(features: Array, count: int) -> Array:
    """The indices of rows that are far apart."""
    chosen, gaps = list[int](), np.full(len(features), np.inf)
    for _ in range(min(count, len(features))):
        chosen.append(int(np.argmax(gaps)))
        gaps = np.minimum(gaps, np.linalg.norm(features - features[chosen[-1]], axis=1))
    return np.array(chosen, int)
