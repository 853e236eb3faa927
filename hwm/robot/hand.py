"""Working a gripper out from the geometry that an arm's last joint carries: its fingers, its pads, its tool frame."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.robot.gripper import Gripper, Linkage
from hwm.robot.mesh_cache import hull_of
from hwm.robot.suction import SuctionCup
from hwm.robot.tree import Tree
from hwm.robot.urdf import UrdfJoint

# [m]: from the tool frame to the fingertips, and of a finger that is taken to grip.
TIP, _PAD = 0.0075, 0.016
_SHUT = 0.003  # [m]: pads that come this near each other meet.
_MOST_FREE, STEPS = 6, 17
_WHOLE_TURN = 6.28  # [rad], as files round it.
_SWING = 0.8  # [rad] to either side of zero, within which such a finger is taken to shut and to open.
# [m]: a suction cup's lip is narrower than a flange, and stands out further from the arm's last link.
_WIDEST_CUP, _SHORTEST_CUP = 0.045, 0.02
_ROUND = 1.15  # Of half its width, within which all of a round lip lies. A square's corners are at 1.41.


class NoGripper(Exception):
    """The geometry past the arm's last joint is no gripper that hwm can use. The message says why."""


@dataclass(frozen=True, eq=False)
class Hand:
    """The subtree of a URDF from the link `top` down. Poses and points are in that link's frame."""

    tree: Tree
    top: str

    @property
    def links(self) -> list[str]:
        under = {self.top, *(joint.child for joint in self.tree.below(self.top))}
        return [link for link in self.tree.urdf.links if link in under]

    @property
    def joints(self) -> list[UrdfJoint]:
        return [joint for joint in self.tree.below(self.top) if joint.kind != "fixed"]

    def pose(self, link: str, values: Mapping[str, float] | None = None) -> Pose:
        parent = self.tree.parents.get(self.top)
        return self.tree.mount(link, [parent.name] if parent else [], values)[1]

    def points(self, links: Sequence[str], values: Mapping[str, float] | None = None) -> Array:
        clouds = [self.pose(link, values).apply(piece) for link in links for piece in self.tree.pieces(link)]
        return np.concatenate([np.empty((0, 3)), *clouds])

    def moved_by(self, link: str) -> list[UrdfJoint]:
        """Return the moving joints between `top` and a link."""
        return self.tree.chain(link)[len(self.tree.chain(self.top)) :]

    def finger_joints(self, driven: Sequence[str] = ()) -> list[UrdfJoint]:
        """The joints that move with those that are `driven`. With none, all but wheels, which turn without end."""
        leaders = {joint: self.tree.leader(joint.name)[0] for joint in self.joints}
        if named := {self.tree.leader(name)[0] for name in driven}:
            return [joint for joint in self.joints if leaders[joint] in named]
        return [joint for joint in self.joints if leaders[joint].kind != "continuous"] or self.joints

    def outermost(self) -> str | None:
        """The solid link that reaches furthest from the hand's own frame, if any is solid."""
        solid = (link for link in self.links if self.tree.pieces(link))
        return max(solid, key=lambda link: np.linalg.norm(self.points([link]), axis=1).max(), default=None)


class Fingers:
    """Finds the two fingers in a hand's geometry, and measures a `Gripper` from them. Raises `NoGripper`.

    A `share` is how far the fingers have travelled, from shut at 0 to open at 1.
    """

    def __init__(self, hand: Hand, driven: Sequence[str] = ()) -> None:
        """`driven` names the fingers' joints. If it is empty, they are found."""
        self._hand, tree = hand, hand.tree
        self._joints = hand.finger_joints(driven)
        self._links = [x for x in hand.links if set(hand.moved_by(x)) & set(self._joints)]
        self._solid = [link for link in self._links if tree.pieces(link)]
        if not self._solid:
            raise NoGripper("no joint past the arm moves a link with <collision> geometry")
        self._corners = {
            x: np.concatenate([hull_of(p).vertices for p in tree.pieces(x)]) for x in self._solid
        }
        self._ends = self._find_ends()
        self._axes = self._find_axes()
        self._sides = self._find_sides()

    def values(self, share: float) -> dict[str, float]:
        """Return the position of each finger joint at a share of the travel."""
        return self._values({name: shut + share * (wide - shut) for name, (shut, wide) in self._ends.items()})

    def tool(self) -> Pose:
        """Return the tool frame in the hand's: between the pads, a little short of their tips."""
        pads = [self._pad(side, self._shut_share(), self._axes) for side in (0, 1)]
        x = np.mean([(pad[:, 0].min() + pad[:, 0].max()) / 2 for pad in pads])
        middle = (
            x,
            (pads[0][:, 1].min() + pads[1][:, 1].max()) / 2,
            max(pad[:, 2].max() for pad in pads) - TIP,
        )
        return self._axes @ Pose.at(middle)

    def gripper(self, tool: Pose, force: float, from_zero: bool = False) -> Gripper:
        """Return the gripper, with its geometry in the frame `tool` and a squeeze of `force` [N].

        `from_zero` counts the opening from where the fingers stop, whether or not they meet there.
        """
        hand, linkage = self._hand, self._linkage(from_zero)
        shut, wide = (dict(zip(linkage.joints, row, strict=True)) for row in linkage.positions[[0, -1]])
        pieces, slides, rest = list[Array](), list[Array](), list[Array]()
        for link in hand.links:
            start, end = (tool.inverse() @ hand.pose(link, values) for values in (shut, wide))
            slide = ((end @ start.inverse()).matrix - np.eye(4))[:3] / np.ptp(linkage.gaps)
            for piece in map(start.apply, hand.tree.pieces(link)):
                if link in self._links:
                    pieces.append(piece - linkage.gaps[0] * (piece @ slide[:, :3].T + slide[:, 3]))
                    slides.append(slide)
                else:
                    rest.append(piece)
        return Gripper.measured(linkage, force, pieces, rest, slides)

    def _values(self, free: Mapping[str, float]) -> dict[str, float]:
        leaders = {joint.name: self._hand.tree.leader(joint.name) for joint in self._joints}
        return {
            name: factor * free[leader.name] + offset for name, (leader, factor, offset) in leaders.items()
        }

    def _centres(self, values: Mapping[str, float]) -> Array:
        clouds = (self._hand.pose(link, values).apply(self._corners[link]) for link in self._solid)
        return np.array([(cloud.min(axis=0) + cloud.max(axis=0)) / 2 for cloud in clouds])

    def _find_ends(self) -> dict[str, tuple[float, float]]:
        """Return each free joint's shut and open position. Open is where the fingers are farthest apart."""
        free = list(dict.fromkeys(self._hand.tree.leader(joint.name)[0] for joint in self._joints))
        if len(free) > _MOST_FREE or any(j.kind == "continuous" or j.lower == j.upper for j in free):
            names = ", ".join(joint.name for joint in free)
            raise NoGripper(
                f"its free joints ({names}) are not those of two or three fingers: too many, or without a range"
            )

        def spread(ends: Sequence[float]) -> float:
            centres = self._centres(self._values({j.name: end for j, end in zip(free, ends, strict=True)}))
            return float(np.linalg.norm(centres[:, None] - centres, axis=2).sum())

        widest = max(product(*map(_range_of, free)), key=spread)
        # A finger pinches with its tip. It stays straight where it could curl past its first joint.
        outer = {j.name for j in free if set(self._hand.moved_by(j.child)[:-1]) & set(free)}
        return {
            j.name: (end if j.name in outer else sum(_range_of(j)) - end, end)
            for j, end in zip(free, widest, strict=True)
        }

    def _find_axes(self) -> Pose:
        """Return the tool frame's orientation: y along the fingers' travel, and z the way that they point."""
        hand, (shut, wide) = self._hand, (self._centres(self.values(share)) for share in (0.5, 1.0))
        shifts = np.vstack([wide - shut, np.zeros(3)]) if len(shut) < 2 else wide - shut
        frame = hand.pose(self._joints[0].parent).rotation
        across = snapped(np.linalg.svd(shifts - shifts.mean(axis=0))[2][0], frame)
        # The fingers point away from the rest of the hand, or if that has no geometry, from their joints.
        rest = hand.points([link for link in hand.links if link not in self._links])
        start = (
            (rest.min(axis=0) + rest.max(axis=0)) / 2
            if len(rest)
            else hand.pose(self._joints[0].parent).position
        )
        ahead = wide.mean(axis=0) - start
        ahead = snapped(ahead - across * (ahead @ across), frame)
        across *= np.sign((wide - shut)[0] @ across) or 1.0
        return Pose.of((0, 0, 0), np.column_stack([np.cross(across, ahead), across, ahead]))

    def _find_sides(self) -> list[list[str]]:
        """The links of the finger towards +y, and those of the other."""
        hand, wide = self._hand, self.values(1.0)
        shifts = self._axes.local(self._centres(wide) - self._centres(self.values(0.5)))[:, 1]
        ways = {hand.moved_by(link)[0]: shift > 0 for link, shift in zip(self._solid, shifts, strict=True)}
        sides = [[x for x in self._links if ways.get(hand.moved_by(x)[0]) == way] for way in (True, False)]
        if not all(sides):
            raise NoGripper("its fingers all move the same way")
        return sides

    def _pad_link(self, side: Sequence[str]) -> str:
        solid, values = (link for link in side if link in self._solid), self.values(0.5)
        return max(solid, key=lambda link: self._axes.local(self._hand.points([link], values))[:, 2].max())

    def _pad(self, side: int, share: float, frame: Pose) -> Array:
        """Points on the last stretch of a finger."""
        hand, values = self._hand, self.values(share)
        points = np.concatenate(
            [
                frame.local(hand.pose(link, values).apply(self._corners[link]))
                for link in self._sides[side]
                if link in self._solid
            ]
        )
        return points[points[:, 2] > points[:, 2].max() - _PAD]

    def _gap(self, share: float) -> float:
        left, right = (self._pad(side, share, self._axes) for side in (0, 1))
        return float(left[:, 1].min() - right[:, 1].max())

    def _shut_share(self) -> float:
        """Return the share at which the pads meet.

        It is above 0 if the URDF lets them pass through each other.
        """
        if min(map(self._gap, (0.0, 0.25))) > -_SHUT:
            return 0.0
        shares = np.linspace(0, 1, 4 * STEPS)
        gaps = np.array([self._gap(share) for share in shares])
        crossed = np.flatnonzero(gaps < 0)[-1]
        return float(np.interp(0.0, np.maximum.accumulate(gaps[crossed:]), shares[crossed:]))

    def _linkage(self, from_zero: bool) -> Linkage:
        hand = self._hand
        driven = [hand.moved_by(self._pad_link(side))[0] for side in self._sides]
        order = sorted(driven, key=list(hand.tree.urdf.joints.values()).index)
        joints = [*order, *(joint for joint in self._joints if joint not in driven)]
        slides = all(joint.kind == "prismatic" for joint in joints)
        shares = np.linspace(0.0 if from_zero else self._shut_share(), 1, 2 if slides else STEPS)
        positions = np.array([[self.values(share)[joint.name] for joint in joints] for share in shares])
        gaps = np.array([self._gap(share) for share in shares])
        gaps -= gaps[0] * (from_zero or gaps[0] < _SHUT)
        if slides and abs(np.ptp(gaps) - (travel := np.ptp(positions[:, :2], axis=0).sum())) < 1e-4:
            gaps[1] = gaps[0] + travel
        rising = np.append(True, np.minimum.accumulate(np.diff(gaps)) > 0)
        if gaps[rising][-1] - gaps[0] < 0.01:
            raise NoGripper(f"its pads part by only {1000 * (gaps[rising][-1] - gaps[0]):.0f} mm")
        sides = tuple(frozenset(self._sides[driven.index(joint)]) for joint in order)
        pads = self._pad(0, 0.5, self._axes)[:, 2].max() - _PAD / 2
        pivots = (self._axes.local(hand.pose(joint.child).position)[2] for joint in order)
        levers = tuple(
            1.0 if j.kind == "prismatic" else float(pads - z) for j, z in zip(order, pivots, strict=True)
        )
        gaps, tips = gaps[rising], np.array([self._pad(0, x, self._axes)[:, 2].max() for x in shares[rising]])
        bows = () if slides else tuple(tips - np.interp(gaps, gaps[[0, -1]], tips[[0, -1]]))
        return Linkage(tuple(joint.name for joint in joints), gaps, positions[rising], sides, levers, bows)


def _range_of(finger: UrdfJoint) -> tuple[float, float]:
    """A finger's limits. Those of a whole turn or more are only its motor's, and say nothing of the finger."""
    if finger.kind == "revolute" and finger.upper - finger.lower > _WHOLE_TURN:
        return -_SWING, _SWING
    return finger.lower, finger.upper


def cup_in(hand: Hand) -> str | None:
    """The link of a hand without joints that is shaped like a suction cup: a small round end that stands out."""
    if (link := hand.outermost()) in (None, hand.top):
        return None
    try:
        tool = suction_cup(hand, str(link), None)[1]
    except NoGripper:
        return None
    points, wrist = tool.local(hand.points([str(link)])), tool.local(hand.points([hand.top]))
    lip = points[points[:, 2] > -0.001, :2]
    width = np.ptp(lip, axis=0).min()
    is_round = np.hypot(*lip.T).max() < _ROUND * width / 2
    stands_out = wrist[:, 2].max(initial=tool.inverse().position[2]) < -_SHORTEST_CUP
    return link if is_round and stands_out and width <= _WIDEST_CUP else None


def suction_cup(hand: Hand, link: str, force: float | None) -> tuple[SuctionCup, Pose]:
    """Measure the suction cup that is `link`. Return it, and its tool frame in the hand's.

    The lip is the end of `link` that faces away from the rest of the hand.
    """
    cup, rest = hand.points([link]), hand.points([other for other in hand.links if other != link])
    if not len(cup):
        raise NoGripper(f"{link} has no <collision> geometry")
    start = (rest.min(axis=0) + rest.max(axis=0)) / 2 if len(rest) else np.zeros(3)
    axes = hand.pose(link).rotation
    ahead = snapped((cup.min(axis=0) + cup.max(axis=0)) / 2 - start, axes, always=True)
    across = axes[:, np.argmin(np.abs(ahead @ axes))]
    frame = Pose.of((0, 0, 0), np.column_stack([across, np.cross(ahead, across), ahead]))
    lip = (local := frame.local(cup))[local[:, 2] > local[:, 2].max() - 0.001]
    tool = frame @ Pose.at((*(lip.min(axis=0) + lip.max(axis=0))[:2] / 2, lip[:, 2].max()))
    if (radius := float(np.ptp(lip[:, :2], axis=0).min()) / 2) < 0.002:
        raise NoGripper(f"{link} has no flat end")
    pieces = [tool.local(hand.pose(x).apply(piece)) for x in hand.links for piece in hand.tree.pieces(x)]
    corners = np.concatenate(pieces)
    wide = corners[np.hypot(*corners[:, :2].T) > 1.5 * radius, 2]
    return SuctionCup.of(link, radius, force, -float(max(wide, default=-0.1)), pieces), tool


def snapped(way: Array, axes: Array, always: bool = False) -> Array:
    """Return `way` as a unit vector, snapped to the nearest column of `axes` if it is close, or `always`."""
    way = way / max(float(np.linalg.norm(way)), 1e-9)
    nearest = axes[:, np.argmax(np.abs(way @ axes))]
    return nearest * np.sign(way @ nearest) if always or abs(way @ nearest) > 0.85 else way
