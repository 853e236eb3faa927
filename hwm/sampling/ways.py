"""How the hand comes up to a thing, and goes away from it."""

from __future__ import annotations

from hwm.geometry.pose import Array, Pose

LEAVING = 0.06  # [m] that the hand goes back by, once it has let go.
GRASP_ROOM = 0.016  # [m] that the fingers open by, beyond the width.
_APPROACH, _SIDE_APPROACH = 0.06, 0.09  # [m]


def way_out(hand: Pose) -> Array:
    """The shift that takes the hand out of a grasp."""
    approach = hand.rotation[:, 2]
    return -approach * (_APPROACH if approach[2] < -0.6 else _SIDE_APPROACH)
