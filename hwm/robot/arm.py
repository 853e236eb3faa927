"""A robot arm with its gripper: its chain, limits and collision spheres."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import islice

import numpy as np

from hwm.geometry.pose import Array, Pose, Vector
from hwm.robot import kinematics
from hwm.robot.chain import FULL
from hwm.robot.gripper import Gripper
from hwm.robot.mounting import placed
from hwm.robot.tree import Tree
from hwm.robot.urdf import Urdf

GRAVITY = 9.81  # [m/s^2]
HAND = "hand"
"""The name of a robot's only hand."""
_NEAR, _FAR = 0.48, 0.67  # [m]: an arm that reaches from the one to the other gets the usual layout.
# These describe the work of an arm of the Panda's size, in [m] from its base. `Robot.scale` fits them to others.
_WORKSPACE_MIDDLE = (0.47, 0.0, 0.0)
_WORKSPACE_HALF = (0.33, 0.57)
_USUAL_REACH = (0.33, 0.76)
_WORKING_HEIGHTS = (0.02, 0.12)
_REACH_STEP = 0.02
_DIGITS = 3  # Of a base's place, so that a URDF's rounding errors do not shift the layout.
_SPAN_SAMPLES = 4000  # Random postures, of which the longest is within a few percent of the longest of all.
_SPAN_SPARE = 1.05
LEANING_STEPS = 10
"""How many first steps of inverse kinematics pull a new posture towards home."""
_SLACK = 0.26  # [rad] for each joint that an arm lacks. A thing that is let go at that slant falls back flat.
_LIMIT_MARGIN = 0.06  # [rad] kept from each joint's stop, so that tracking has room.


@dataclass(frozen=True, eq=False)
class Robot:
    """A serial arm with its gripper: kinematics, joint limits and collision spheres.

    The tool frame lies between the fingertips, with z along the fingers and y across them.
    """

    name: str
    urdf: Urdf
    arm_joints: tuple[str, ...]
    gripper: Gripper
    home: Array
    origins: Array  # (n + 1, 4, 4)
    axes: Array  # (n, 3)
    lower: Array
    upper: Array
    velocity: Array
    acceleration: Array
    spheres: Array
    """Rows of x, y, z, r in the frame of their link, with the fingers shut."""
    sphere_links: Array
    """The joint that carries each sphere; n for the tool frame."""
    sphere_slides: Array
    """How each sphere moves as the fingers open by one metre, (S, 3)."""
    efforts: Array
    """The most that each joint exerts, in [N m] or [N]."""
    grounded: frozenset[str] = frozenset()
    """The links that none of this arm's joints move, or that slide or turn right on the table."""
    tool_speed: float = math.inf
    turn_speed: float = math.inf
    """How fast its controller can move and turn the hand, in [m/s] and [rad/s], if the joints allow more."""
    sway: Array | float = math.inf
    """How far from home each joint may be planned, in [rad], under a controller that chooses its own posture."""
    easy_up_to: Array | float = math.inf
    """The joint positions above which that controller tracks poorly. A path beyond them is a last resort."""
    heading: float = 0.0
    """The direction from its base to the middle of its work, about the vertical, in [rad]."""
    hand: str = HAND
    arms: Mapping[str, Robot] = field(default_factory=dict, repr=False)
    """For a robot with several: each arm, this one too, by its hand's name. They all have the whole robot's URDF."""

    @property
    def max_opening(self) -> float:
        return self.gripper.max_opening

    @property
    def grip_force(self) -> float:
        return self.gripper.force

    @property
    def widest_grasp(self) -> float:
        return self.gripper.widest_grasp

    @property
    def every_arm(self) -> tuple[Robot, ...]:
        return tuple(self.arms.values()) or (self,)

    @cached_property
    def shared(self) -> int:
        """How many of its first joints are a base's, which all arms have in common."""
        return len(self.home) - int(self.planned.sum())

    def arm_of(self, hand: str) -> Robot:
        return self if hand == self.hand else self.arms.get(hand, self)

    def arm_with(self, link: str) -> Robot:
        """The arm that moves a link, or else this one."""
        return next((arm for arm in self.arms.values() if link not in arm.grounded), self)

    def at(self, joints: Array) -> Robot:
        """The same robot, parked where these joints have its base. One that cannot drive is returned as it is."""
        return self

    def tool(self, joints: Array) -> Pose:
        """Return the tool frame's pose in the world at a joint configuration (forward kinematics)."""
        return Pose(self.tools(np.asarray(joints, dtype=float)[None])[0])

    def tools(self, path: Array) -> Array:
        """Return the tool frame's matrix at each configuration of a path, (N, 4, 4)."""
        return kinematics.tool_frames(self.origins, self.screws, path)

    @cached_property
    def slack(self) -> float:
        """How far an arm of too few joints may leave its hand turned from where the fingers are to work, in [rad]."""
        return _SLACK * max(0, FULL - int(self.planned.sum()))

    def follow(self, target: Pose, start: Array, lean: int = 0) -> Array | None:
        """Return joints that put the tool at `target`, by inverse kinematics from `start`; None if that fails.

        The first `lean` iterations also pull the posture towards `home`. The hand may be turned by twice the `slack`.
        """
        joints, found = self._inverse(target, start, lean)
        return joints if found else None

    def towards(self, target: Pose, start: Array) -> Array:
        """Return the joints at which inverse kinematics from `start` ends, whether or not they reach `target`."""
        return self._inverse(target, start, 0)[0]

    def solutions(self, target: Pose, start: Array, in_passing: bool = False) -> Iterator[Array]:
        """Yield distinct inverse-kinematics solutions for `target`, from `start` first and then from fixed seeds.

        They are within the `slack` of it, or `in_passing` within twice that.
        """
        if not self.may_reach(target):
            return
        found: list[Array] = []
        turned = self._seeds.copy()
        (waist, way), (x, y) = self.waist, target.position[:2] - self.base
        turned[:, waist] += math.remainder(math.atan2(y, x) - self.heading, math.tau) * way
        for seed in (start, *turned):
            joints = self.follow(target, seed, lean=LEANING_STEPS)
            if joints is None or (
                self.slack and not in_passing and self.tool(joints).angle(target) > self.slack
            ):
                continue
            if all(np.abs(joints - other).max() > 0.5 for other in found):
                found.append(joints)
                yield joints

    def may_reach(self, target: Pose) -> bool:
        """A quick screen: whether the last joint would be no further out than it ever gets."""
        mount, span = self._wrist
        return math.dist(target.apply(mount)[:2], self.base) < span + 2 * self.slack * math.hypot(*mount)

    @property
    def span(self) -> float:
        """How far from the base its last joint gets, seen from above, in [m]."""
        return self._wrist[1]

    def strain(self, path: Array) -> float:
        """The most by which a joint goes above `easy_up_to` along a path, in [rad]."""
        return float(np.maximum(path - self.easy_up_to, 0).max())

    def swung(self, angle: float) -> Array:
        """Return the home configuration turned about the base by `angle` [rad], as far as the limits allow."""
        joints, (waist, way) = self.home.copy(), self.waist
        joints[waist] = np.clip(joints[waist] + angle * way, *(end[waist] for end in self._inner_limits))
        return joints

    def frames(self, joints: Array) -> Array:
        """Each joint's frame, and last the tool's, (n + 1, 4, 4)."""
        frames = np.empty(self.origins.shape)
        kinematics.forward(self.origins, self.screws, np.array(joints, dtype=float), frames)
        return frames

    def link_pose(self, link: str, joints: Array, opening: float = 0.0) -> Pose:
        names, values = (*self.arm_joints, *self.gripper.joints), (*joints, *self.gripper.linkage.at(opening))
        return self._tree.mount(link, (), dict(zip(names, values, strict=True)))[1]

    def rides_on_hand(self, link: str) -> bool:
        """Whether the arm's last joint carries a link."""
        return any(joint.name == self.arm_joints[-1] for joint in self._tree.above(link))

    def centres(self, joints: Array, opening: float = 0.0) -> Array:
        """Return the centres of the collision spheres in the world, (S, 3)."""
        links, local = (
            self.frames(joints)[self.sphere_links],
            self.spheres[:, :3] + opening * self.sphere_slides,
        )
        return np.einsum("sij,sj->si", links[:, :3, :3], local) + links[:, :3, 3]

    def points_down_at(self, position: Vector) -> bool:
        hands = (Pose.at(position, self.heading) @ hand_rotation(0, yaw) for yaw in (0.0, math.pi))
        ways = (joints for hand in hands for joints in islice(self.solutions(hand, self.home), 1))
        return any(self.tool(joints).rotation[2, 2] < -math.cos(_SLACK / 2) for joints in ways)

    def reaches(self, position: Array) -> bool:
        """Whether the tool gets to a point, pointing down or outwards."""
        outwards = Pose.at(position, math.atan2(*(position[:2] - self.base)[::-1]))
        yaws = (0.0, math.pi)  # Not every wrist turns all round.
        hands = (
            outwards @ hand_rotation(pitch) @ Pose.at((0, 0, 0), yaw)
            for yaw in yaws
            for pitch in (0.0, SIDE_PITCH)
        )
        return any(next(self.solutions(hand, self.home), None) is not None for hand in hands)

    @cached_property
    def sliding(self) -> Array:
        return np.array([self.urdf.joints[name].kind == "prismatic" for name in self.arm_joints])

    @cached_property
    def screws(self) -> Array:
        """Each joint's axis, and then 1 if it slides, (n, 4): the form that `kinematics` takes."""
        return np.column_stack([self.axes, self.sliding]).astype(float)

    @cached_property
    def waist(self) -> tuple[int, float]:
        """The index of the first revolute joint, and the vertical component of its axis."""
        index = int(np.argmin(self.sliding))
        return index, float((self.frames(0 * self.home)[index, :3, :3] @ self.axes[index])[2])

    @cached_property
    def base(self) -> Array:
        """The x and y of the first revolute joint in the world, with any rail before it at mid-travel."""
        middle = np.where(self.sliding, (self.lower + self.upper) / 2, 0.0)
        return self.frames(middle)[self.waist[0], :2, 3].round(_DIGITS) + 0.0

    @cached_property
    def stance(self) -> Pose:
        """A level frame on the ground under `base`, with x towards the middle of its work."""
        return Pose.at((*self.base, 0.0), self.heading)

    def base_at(self, joints: Array) -> Pose:
        """The same frame with any rail before the first revolute joint where `joints` have it."""
        waist = self.waist[0]
        return Pose.at((*self.frames(joints)[waist, :2, 3], 0.0), self.heading) if waist else self.stance

    def centre_at(self, joints: Array) -> Array:
        """The x and y of the middle of what it stands on."""
        return self.base_at(joints).position[:2]

    def speeds_along(self, path: Array) -> Array:
        """The most that a controller may give each joint to follow a path: nothing for one that is to stand still."""
        return self.velocity

    @cached_property
    def planned(self) -> Array:
        """Which joints a search for a path of the hand may move."""
        return np.ones(len(self.home), bool)

    def moved(self, shift: Pose) -> Robot:
        """The same robot, carried by a motion along the ground and a turn about the vertical."""
        return as_one({arm.hand: arm._moved(shift) for arm in self.every_arm}).arm_of(self.hand)

    def _moved(self, shift: Pose) -> Robot:
        origins = self.origins.copy()
        origins[0] = shift.matrix @ origins[0]
        return replace(
            self,
            urdf=placed(self._tree, shift),
            origins=origins,
            grounded=self.grounded | {self._tree.root},
            heading=self.heading + shift.yaw,
        )

    @cached_property
    def midway(self) -> Robot:
        """One arm that stands for all, with its work in the middle of theirs. Starts and cameras are fitted to it."""
        if not self.arms:
            return self
        first = self.every_arm[0]
        middle = np.mean([arm.workspace[0].position for arm in self.every_arm], axis=0)
        x, y, _ = np.mean([arm.stance.rotation[:, 0] for arm in self.every_arm], axis=0)
        heading = math.atan2(y, x) if math.hypot(x, y) > 1 / 2 else first.heading
        shift = Pose.at(middle, heading) @ first.workspace[0].inverse()
        return replace(first._moved(shift), arms={})

    @cached_property
    def reach(self) -> tuple[float, float]:
        """The least and the greatest distance from the base at which the hand points down at the table."""
        radii = [
            float(radius)
            for radius in np.arange(0.12, 1.0, 0.04)
            if self._points_down_over(radius, (0.02, min(0.14, radius / 3)))
        ]
        return (radii[0], radii[-1]) if radii else (0.0, 0.0)

    @cached_property
    def easy_reach(self) -> tuple[float, float]:
        """The same for where it does so with postures to spare, within its usual `workspace`."""
        (near, far), step = _USUAL_REACH, _REACH_STEP
        radii = [
            float(radius)
            for radius in np.arange(near, far, step)
            if self._points_down_over(self.scale * radius, self.scale * np.array(_WORKING_HEIGHTS))
        ] or [near, far]
        return self.scale * (radii[0] + step), self.scale * (radii[-1] - 2 * step)

    @cached_property
    def workspace(self) -> tuple[Pose, Array]:
        """The middle and the half extents of the ground before it that it works on."""
        return Pose.at(self.fitted(_WORKSPACE_MIDDLE), self.heading), self.scale * np.array(_WORKSPACE_HALF)

    @cached_property
    def scale(self) -> float:
        """The factor for the default layout: below 1 for a short arm, above 1 for one that cannot come close."""
        near, far = self.reach
        return 1.0 if not far else far / _FAR if far < _FAR else max(1.0, min(near / _NEAR, far / _FAR))

    def fitted(self, point: Vector) -> Array:
        """Map a point, with or without its z, from the default layout's frame into this arm's workspace."""
        x, y, *height = self.scale * np.asarray(point, dtype=float)
        return np.array([*self.stance.apply(np.array([x, y, 0.0]))[:2], *height])

    def _points_down_over(self, radius: float, heights: Vector) -> bool:
        return all(self.points_down_at(self.stance.apply(np.array([radius, 0, z]))) for z in heights)

    def _inverse(self, target: Pose, start: Array, lean: int) -> tuple[Array, bool]:
        joints, (low, high) = np.array(start, dtype=float), self._inner_limits
        found = kinematics.inverse(
            self.origins, self.screws, low, high, self.home, target.matrix, joints, lean, 2 * self.slack
        )
        return joints, found

    @cached_property
    def _wrist(self) -> tuple[Array, float]:
        """The last joint's place in the tool's frame, and how far from the base it gets, with some to spare."""
        mount = Pose(self.origins[-1]).inverse().position
        tools = self.tools(
            np.random.default_rng(0).uniform(self.lower, self.upper, (_SPAN_SAMPLES, len(self.home)))
        )
        places = tools[:, :2, :3] @ mount + tools[:, :2, 3]
        return mount, _SPAN_SPARE * float(np.linalg.norm(places - self.base, axis=1).max())

    @cached_property
    def _tree(self) -> Tree:
        return Tree(self.urdf)

    @cached_property
    def _inner_limits(self) -> tuple[Array, Array]:
        margins = np.where(self.sliding, _LIMIT_MARGIN / 4, _LIMIT_MARGIN)
        return (
            np.maximum(self.lower + margins, self.home - self.sway),
            np.minimum(self.upper - margins, self.home + self.sway),
        )

    @cached_property
    def _seeds(self) -> Array:
        """Home, then home with the wrist wound either way, then a few postures around it."""
        offsets = np.random.default_rng(0).uniform(-1.2, 1.2, (9, len(self.home)))
        offsets[:3] = 0
        offsets[1:3, -1] = (-2, 2)
        offsets[3:, -3:] *= 1.6
        return np.clip(self.home + offsets, *self._inner_limits)


def as_one(arms: Mapping[str, Robot]) -> Robot:
    """The first of some arms of one URDF, which then know each other by these names."""
    if len(arms) == 1:
        return next(iter(arms.values()))
    known: dict[str, Robot] = {}
    known |= {hand: replace(arm, hand=hand, arms=known) for hand, arm in arms.items()}
    return next(iter(known.values()))


SIDE_PITCH = math.radians(75)
"""How far from straight down the hand points for a grasp from the side."""


def hand_rotation(pitch: float, yaw: float = 0.0) -> Pose:
    """The tool pointing down, pitched up towards +x, then yawed. At yaw 0 the fingers close along y."""
    c, s = math.cos(pitch), math.sin(pitch)
    return Pose.at((0, 0, 0), yaw) @ Pose.of((0, 0, 0), np.array([[c, 0, s], [0, -1, 0], [s, 0, -c]]))
