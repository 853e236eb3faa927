"""Grippers: how far one opens, where it touches, and whether it holds something.

Measures are in the tool frame, which lies between the fingertips, with z along the fingers and y across them.
"""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import ClassVar

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.robot.mesh_cache import hull_of

FLIP = Pose.at((0, 0, 0), math.pi)
"""Half a turn about the fingers' axis, which leaves a grasp as it is."""

PAD_LENGTH = 0.028  # [m] of a finger, from just short of its tip, that is taken to grip.
_GRAIN = 0.0005  # [m]
_FIRM, _SLACK = 2.0, 1.0  # [N]


@dataclass(frozen=True, eq=False)
class Linkage:
    """How the fingers' joints follow from the gap between the pads."""

    joints: tuple[str, ...]
    """The first two, or the only one, are driven, one for each side, and the rest follow the first."""
    gaps: Array  # (K,), rising
    positions: Array  # (K, J)
    sides: tuple[frozenset[str], ...]
    """The links of each finger."""
    levers: tuple[float, ...] = ()
    """From each driven joint to its pad, in [m]; 1 for one that slides."""
    bows: tuple[float, ...] = ()
    """Pads that swing go along an arc. At each gap, how much further ahead they are than its chord, in [m]."""

    def at(self, opening: float) -> list[float]:
        """Return the position of each of `joints` at a gap between the pads, in [m]."""
        return [float(np.interp(opening, self.gaps, column)) for column in self.positions.T]

    def opening(self, driven: Sequence[float]) -> float:
        """Return the gap between the pads, in [m], from the positions of the driven joints."""
        if len(driven) == 1:
            way = np.sign(self.positions[-1, 0] - self.positions[0, 0])
            return float(np.interp(way * driven[0], way * self.positions[:, 0], self.gaps))
        travel = self.positions[-1, :2] - self.positions[0, :2]
        if len(self.gaps) == 2:
            shut, wide = self.gaps
            return float(shut + sum((driven - self.positions[0, :2]) * ((wide - shut) / 2 / travel)))
        columns = zip(driven / travel, (self.positions[:, :2] / travel).T, strict=True)
        return float(np.mean([np.interp(value, column, self.gaps) for value, column in columns]))


@dataclass(frozen=True, eq=False)
class Gripper:
    """A parallel gripper: two fingers that hold by friction. Its geometry is in the tool frame."""

    linkage: Linkage
    max_opening: float
    force: float
    """Of a full squeeze, in [N]."""
    pad: float
    """Half the width of a pad, along x, in [m]."""
    tip: float
    """How far the fingers reach past the tool frame, in [m]."""
    palm: float
    """How far the palm lies behind the tool frame, in [m]."""
    fingers: Sequence[Array] = field(repr=False)
    """The corners of each convex piece of the shut fingers."""
    hand: Sequence[Array] = field(repr=False)
    """The corners of each convex piece of the rest of the hand."""
    slides: Sequence[Array] = field(repr=False)
    """For each piece of the fingers, the matrix, (3, 4), of how its points move as the gap widens by a metre."""
    symmetries: tuple[Pose, ...] = (FLIP,)
    """The other ways to hold the hand that give the same grasp."""
    friction: float = 1.2
    """Of the pads. A contact has the product of this and the thing's own."""
    solids: Mapping[str, Sequence[Array]] = field(default_factory=dict, repr=False)
    """For each link whose own meshes would fill the gap: the corners of the convex pieces that stand for them."""

    pinches: ClassVar[bool] = True

    @staticmethod
    def measured(
        linkage: Linkage,
        force: float,
        fingers: Sequence[Array],
        hand: Sequence[Array],
        slides: Sequence[Array],
    ) -> Gripper:
        """Build a gripper, measuring `pad`, `tip` and `palm` from the convex pieces of its fingers and hand."""
        tip = max(piece[:, 2].max() for piece in fingers)
        pad = max(np.abs(piece[:, 0]).max() for piece in fingers if piece[:, 2].max() > tip - PAD_LENGTH / 2)
        between = [p for p in hand if (p[:, :2].min(axis=0) < 0).all() and (p[:, :2].max(axis=0) > 0).all()]
        if len(linkage.joints) > 2:  # The knuckles of a linkage fold in, behind its pads.
            pad = np.abs((points := np.concatenate(fingers))[points[:, 2] > tip - PAD_LENGTH, 0]).max()
            between += [piece for piece in fingers if piece[:, 2].max() < tip - PAD_LENGTH]
        palm = max((piece[:, 2].max() for piece in between), default=min(p[:, 2].min() for p in fingers))
        # Meshes are not exact, and the same hand should measure the same in anyone's export.
        pad, tip, palm = (round(math.floor(value / _GRAIN + 0.25) * _GRAIN, 6) for value in (pad, tip, -palm))
        return Gripper(linkage, float(linkage.gaps[-1]), force, pad, tip, palm, fingers, hand, slides)

    @property
    def joints(self) -> tuple[str, ...]:
        return self.linkage.joints

    @property
    def driven(self) -> tuple[str, ...]:
        """Those of them that have a motor."""
        return self.joints[: len(self.linkage.levers) or 2]

    @property
    def narrowest_grasp(self) -> float:
        """The least width that it can hold, in [m]. Some grippers' fingers do not meet."""
        return float(self.linkage.gaps[0]) + 0.002

    @property
    def widest_grasp(self) -> float:
        return self.max_opening - 0.006

    @property
    def tip_room(self) -> float:
        """The least height of the tool frame over a surface that the fingers point at, in [m]."""
        return round(self.tip + 0.0035, 6)

    def between(self, points: Array) -> Array:
        """Those of the points, given in the tool frame, that the pads would close on at any opening."""
        far = round(self.tip - 0.001, 6)
        level = (points[:, 2] < far) & (points[:, 2] > round(far - PAD_LENGTH, 6))
        return points[(np.abs(points[:, 0]) < self.pad) & level]

    def surface(self, opening: float) -> Array:
        """Points all over the hand and the fingers, (N, 3)."""
        points, slides = self._surface
        points = points + slides * opening
        if bows := self.linkage.bows:  # A pad goes aside by half the gap, and a knuckle by less.
            points[:, 2] += np.interp(opening, self.linkage.gaps, bows) * 2 * np.abs(slides[:, 1])
        return points

    @cached_property
    def _surface(self) -> tuple[Array, Array]:
        clouds, slides = [], []
        still = [np.zeros((3, 4))] * len(self.hand)
        for pieces, spacing, motions in ((self.fingers, 0.005, self.slides), (self.hand, 0.014, still)):
            for piece, motion in zip(pieces, motions, strict=True):
                hull = hull_of(piece)
                count = max(8, int(hull.normals()[1].sum() / spacing**2))
                cloud = np.concatenate([hull.vertices, hull.sample(4 * count)[0]])
                clouds.append(cloud[spread_out(cloud, count)])
                slides.append(clouds[-1] @ motion[:, :3].T + motion[:, 3])
        return np.concatenate(clouds), np.concatenate(slides)

    def closed_on(self, shape: Shape, pose: Pose, opening: float) -> tuple[float, float] | None:
        """Predict closing the fingers from `opening` on a shape whose `pose` is in the tool frame.

        Returns the gap that is left, and how far the shape is pushed along y, in [m]; or None if the pads
        miss it.
        """
        across = self.between(pose.apply(shape.skin))[:, 1]
        across = across[np.abs(across) < opening / 2 + 0.002]
        if len(across) < 4 or np.ptp(across) < self.narrowest_grasp:
            return None
        return float(np.ptp(across)), float(-(across.min() + across.max()) / 2)

    def shift_for(self, opening: float, grasps: bool) -> float:
        """How far along y the tool has to be from where two fingers, this far apart, would have their middle."""
        return 0.0

    @property
    def parting(self) -> float:
        """How far along y it has to go to come clear of what it has let go."""
        return 0.0

    def grip(self, friction: float) -> float:
        """The force with which a squeeze keeps a thing of this friction from sliding, in [N]."""
        return 2 * self.force * self.friction * friction

    def holds(self, finger_force: float) -> bool:
        """Whether the fingers squeeze something firmly enough to lift it."""
        return finger_force >= min(_FIRM, self.force / 10)

    def touches(self, finger_force: float) -> bool:
        """Whether the fingers still feel what they held.

        This asks less than `holds`, since a jolt eases the grip.
        """
        return finger_force >= min(_SLACK, self.force / 20)
