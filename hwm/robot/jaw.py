"""A hand with one moving jaw, which presses things against a fixed one."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, fields, replace
from itertools import pairwise

import numpy as np

from hwm.geometry.convex import convex_hull
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper, Linkage
from hwm.robot.hand import STEPS, TIP, Hand, NoGripper, snapped
from hwm.robot.urdf import UrdfJoint

_GRIPPING = (
    0.024  # [m] of the jaws, from their tips, between which the gap is measured: a thing goes so deep.
)
_BITE = (
    0.012  # [m] that a swinging jaw may fall short of the fixed one's tip. Opened wider, it holds nothing.
)
_SLAB = 0.012  # [m] of a jaw's length that is taken for convex.
_PALM = 0.006  # [m] that something must jut out over the fixed jaw's face to be the palm.
_BESIDE = 0.003  # [m] from a thing, at which the fixed jaw comes down. Closing pushes the thing that far.
_ROOM = 0.008  # [m] that a grasp leaves to either side of a thing, for two moving fingers.
_LEAST_TRAVEL = 0.01  # [m]
_WIDEST_SWING = 3.5  # [rad]: little more than half a turn. A wrist rolls further.


@dataclass(frozen=True, eq=False, kw_only=True)
class JawGripper(Gripper):
    """The moving jaw is towards +y. The tool frame is midway between the two only when they are half open."""

    face: float
    """The y of the fixed jaw's face."""

    def closed_on(self, shape: Shape, pose: Pose, opening: float) -> tuple[float, float] | None:
        centred = pose.shifted((0, -self.face - opening / 2, 0))
        if (closed := super().closed_on(shape, centred, opening)) is None:
            return None
        width, slide = closed
        return width, slide - (opening - width) / 2

    def shift_for(self, opening: float, grasps: bool) -> float:
        return -self.face - min(opening, self.max_opening + _ROOM) / 2 + (_ROOM - _BESIDE) * grasps

    @property
    def parting(self) -> float:
        return -_BESIDE


def is_a_jaw(hand: Hand, joint: UrdfJoint) -> bool:
    """Whether a hand's one joint opens and shuts a gap at its end. A wrist's joint does not."""
    moving = [link for link in hand.links if hand.moved_by(link)]
    fixed, jaw = hand.points([link for link in hand.links if link not in moving]), hand.points(moving)
    if joint.kind == "continuous" or not len(fixed) or not len(jaw):
        return False
    pivot = hand.pose(joint.child)
    axis = pivot.rotation @ joint.axis
    if joint.kind == "prismatic":
        if abs(axis @ hand.tree.parents[hand.top].axis) > 1 / 2:  # It lifts the hand, as on a SCARA.
            return False
        tip, root = np.argmax(np.linalg.norm(jaw, axis=1)), 0.0
    else:
        tip = np.argmax(np.linalg.norm(np.cross(jaw - pivot.position, axis), axis=1))
        root = float(np.linalg.norm(pivot.position))
    beyond = fixed[np.linalg.norm(fixed, axis=1) > root + _GRIPPING]
    path = (hand.points(moving, {joint.name: x})[tip] for x in np.linspace(joint.lower, joint.upper, STEPS))
    gaps = np.array([np.linalg.norm(beyond - place, axis=1).min(initial=1.0) for place in path])
    # It is shut at or near one end of its range, and opens steadily from there.
    is_open_at_an_end = max(gaps[0], gaps[-1]) == gaps.max() > gaps.min() + 2 * _LEAST_TRAVEL
    return bool(gaps.min() < _GRIPPING and is_open_at_an_end and joint.upper - joint.lower < _WIDEST_SWING)


class Jaw:
    """Finds the two jaws in a hand's geometry, and measures a gripper from them. Raises `NoGripper`."""

    def __init__(self, hand: Hand, joint: UrdfJoint) -> None:
        self._hand, self._joint = hand, joint
        solid = [link for link in hand.links if hand.tree.pieces(link)]
        self._moving = [link for link in solid if joint in hand.moved_by(link)]
        self._fixed = [link for link in solid if link not in self._moving]
        if not (self._moving and self._fixed) or joint.kind == "continuous" or joint.lower == joint.upper:
            raise NoGripper(f"{joint.name} moves no jaw over a range, or that has nothing to close against")
        fixed, pivot = hand.points(self._fixed), hand.pose(joint.child).position
        reach = pivot if joint.kind != "prismatic" else (fixed.min(axis=0) + fixed.max(axis=0)) / 2
        tip = int(np.argmax(np.linalg.norm(self._points(0.0) - reach, axis=1)))
        # It is shut where its tip comes nearest to the rest of the hand, before that is swung through.
        values = np.linspace(joint.lower, joint.upper, STEPS)
        ends = [self._points(value)[tip] for value in (joint.lower, joint.upper)]
        gaps = [np.linalg.norm(fixed - end, axis=1).min() for end in ends]
        self._values = values if gaps[0] < gaps[1] else values[::-1]
        shut, ajar = (self._points(value)[tip] for value in self._values[:2])
        frame = hand.pose(joint.parent).rotation
        across = snapped(ajar - shut, frame)
        ahead = snapped(shut - reach - across * ((shut - reach) @ across), frame)
        self._axes = Pose.of((0, 0, 0), np.column_stack([np.cross(across, ahead), across, ahead]))
        self._tip = float(self._axes.local(fixed)[:, 2].max())
        self._pad = _between(self._meshes(self._fixed, 0.0), self._tip - _GRIPPING, self._tip)
        self._linkage = self._measured(float(np.linalg.norm(shut - pivot)) - TIP)

    def tool(self) -> Pose:
        x, y = (self._pad[:, 0].min() + self._pad[:, 0].max()) / 2, self._pad[:, 1].max()
        return self._axes @ Pose.at((x, y + self._linkage.gaps[-1] / 4, self._tip - TIP))

    def gripper(self, tool: Pose, force: float, from_zero: bool = False) -> Gripper:
        hand, linkage, name = self._hand, self._linkage, self._joint.name
        shut, wide = ({name: float(value)} for value in linkage.positions[[0, -1], 0])
        fingers, slides, rest = list[Array](), list[Array](), list[Array]()
        solids: dict[str, list[Array]] = {}
        for link in (*self._fixed, *self._moving):
            start, end = (tool.inverse() @ hand.pose(link, values) for values in (shut, wide))
            slide = ((end @ start.inverse()).matrix - np.eye(4))[:3] / np.ptp(linkage.gaps)
            for piece, is_jaw in self._pieces(link, shut[name]):
                solids.setdefault(link, []).append(hand.pose(link, shut).local(self._axes.apply(piece)))
                piece = start.apply(solids[link][-1])
                if is_jaw or link in self._moving:
                    fingers.append(piece - linkage.gaps[0] * (piece @ slide[:, :3].T + slide[:, 3]))
                    slides.append(slide)
                else:
                    rest.append(piece)
        measured = Gripper.measured(linkage, force, fingers, rest or fingers[:1], slides)
        known = {each.name: getattr(measured, each.name) for each in fields(measured)}
        face = float(tool.local(self._axes.apply(self._pad))[:, 1].max())
        palm = round(self._tip - TIP - self._palm(), 4)
        return replace(JawGripper(**known, face=face), solids=solids, palm=palm)

    def _points(self, value: float) -> Array:
        return self._hand.points(self._moving, {self._joint.name: value})

    def _meshes(self, links: Sequence[str], value: float) -> list[Mesh]:
        """With z along the jaws, and y across them."""
        poses = {
            link: self._axes.inverse() @ self._hand.pose(link, {self._joint.name: value}) for link in links
        }
        return [mesh.moved(poses[link]) for link in links for mesh in self._hand.tree.urdf.meshes(link)]

    def _measured(self, lever: float) -> Linkage:
        rows = []
        for value in np.linspace(self._values[0], self._values[-1], 4 * STEPS):
            pad = _between(self._meshes(self._moving, value), self._tip - _GRIPPING, self._tip + _GRIPPING)
            if not len(pad) or pad[:, 2].max() < self._tip - _BITE:
                break
            rows.append((pad[:, 1].min() - self._pad[:, 1].max(), value))
        gaps, values = np.reshape(rows, (-1, 2)).T
        if not len(gaps) or gaps.max() < max(0.0, gaps[0]) + _LEAST_TRAVEL:
            raise NoGripper(f"the jaw that {self._joint.name} moves does not part from a fixed one")
        kept = slice(max(0, int(np.argmax(gaps > 0)) - 1), int(np.argmax(gaps)) + 1)
        sides = frozenset(self._fixed), frozenset(self._moving)
        levers = (1.0 if self._joint.kind == "prismatic" else lever,)
        return Linkage((self._joint.name,), np.maximum(gaps[kept], 0), values[kept, None], sides, levers)

    def _palm(self) -> float:
        """The z from which on back the fixed part of the hand closes the gap."""
        points = self._axes.local(self._hand.points(self._fixed))
        jutting = points[points[:, 1] > self._pad[:, 1].max() + _PALM, 2]
        return float(jutting.max(initial=points[:, 2].min()))

    def _pieces(self, link: str, value: float) -> Iterator[tuple[Array, bool]]:
        """Each with whether it lies before the palm. There, a mesh is cut into slabs."""
        palm = self._palm()
        cuts = np.linspace(palm, self._tip, 2 + int((self._tip - palm) / _SLAB))
        for mesh in self._meshes([link], value):
            for low, high in pairwise([-np.inf, *cuts[:-1], np.inf]):
                points = _between([mesh], low + 1e-4, high)
                if len(points) > 3 and np.ptp(points, axis=0).min() > 1e-4:
                    yield convex_hull(points).vertices, low >= palm


def _between(meshes: Sequence[Mesh], low: float, high: float) -> Array:
    """The corners of what lies of some meshes between two levels of z."""
    found = []
    for mesh in meshes:
        points = mesh.vertices
        found.append(points[(points[:, 2] >= low) & (points[:, 2] <= high)])
        starts, ends = points[mesh.faces.ravel()], points[np.roll(mesh.faces, 1, axis=1).ravel()]
        for level in (low, high):
            crosses = (starts[:, 2] < level) != (ends[:, 2] < level)
            a, b = starts[crosses], ends[crosses]
            found.append(a + (b - a) * ((level - a[:, 2]) / (b[:, 2] - a[:, 2]))[:, None])
    return np.concatenate(found)
