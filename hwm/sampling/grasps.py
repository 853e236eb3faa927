"""A batch of grasps, with what has been measured of each."""

from __future__ import annotations

from dataclasses import dataclass, fields, replace

import numpy as np

from hwm.geometry.pose import Array, Pose

PAD_CENTRE = 0.008
"""How far behind the tool frame the middle of the pads is, in [m]."""


@dataclass(frozen=True, eq=False)
class Grasps:
    """K ways to hold one thing. Lengths are in [m]."""

    hands: Array
    """The tool's matrices, (K, 4, 4)."""
    widths: Array
    """Of what is between the pads."""
    patches: Array
    """How far the smaller of the two contacts extends."""
    skews: Array
    """How far the two contacts are from lying opposite each other."""
    depths: Array
    """How far the tool frame reaches past the middle of the contacts."""
    rises: Array
    """How far the hand has been raised from there, to clear a floor."""

    @staticmethod
    def flawless(hands: Array, width: float) -> Grasps:
        """Grasps whose contact is as good as can be, as a seal's is."""
        nothing, ample = np.zeros(len(hands)), np.full(len(hands), np.inf)
        return Grasps(hands, np.full(len(hands), width), ample, nothing, ample, nothing)

    @staticmethod
    def joined(batches: list[Grasps]) -> Grasps:
        batches = batches or [Grasps.flawless(np.empty((0, 4, 4)), 0.0)]
        return Grasps(*(np.concatenate([getattr(b, each.name) for b in batches]) for each in fields(Grasps)))

    def only(self, chosen: Array) -> Grasps:
        """Those that a mask or indices pick."""
        return Grasps(*(getattr(self, each.name)[chosen] for each in fields(self)))

    def moved(self, pose: Pose) -> Grasps:
        """The same, seen from the parent frame of `pose`."""
        return replace(self, hands=pose.matrix @ self.hands)

    @property
    def positions(self) -> Array:
        """Of the tool, (K, 3)."""
        return self.hands[:, :3, 3]

    @property
    def approaches(self) -> Array:
        """The directions in which the fingers point, (K, 3)."""
        return self.hands[:, :3, 2]
