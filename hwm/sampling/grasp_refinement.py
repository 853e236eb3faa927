"""Easing a grasp that only just fails to fit, by small motions after which the pads hold much as before."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about

# About the line between the pads and about the vertical, in [rad]; along the pads and back, in [m].
_FIRST_STEPS = np.array([0.1, 0.06, 0.003, 0.003])
_LEAST, _MOST = np.array([-0.2, -0.1, -0.004, 0.0]), np.array([0.2, 0.1, 0.004, 0.005])
_ANY_TURN = 4.0  # Times as far about the vertical, for a thing that is the same all round.
_PADS = Pose.at((0, 0, -0.008))
_ROUNDS, _GAIN = 3, 2e-4


def wriggled(hand: Pose, room: Callable[[Pose], float], axis: Array | None) -> Pose | None:
    """A hand close by with more `room`, if there is one. `axis` is a point on that of a round thing."""
    scale = np.array([1, 1 if axis is None else _ANY_TURN, 1, 1])
    pivot = Pose.at((hand @ _PADS).position if axis is None else axis)

    def moved(by: Array) -> Pose:
        pitch, turn, along, back = by * scale
        own = _PADS @ Pose.of((0, 0, 0), rotation_about((0, pitch, 0))) @ _PADS.inverse()
        return pivot @ Pose.at((0, 0, 0), turn) @ pivot.inverse() @ hand @ own @ Pose.at((along, 0, -back))

    best, most = np.zeros(4), room(hand)
    for halvings, step in product(range(_ROUNDS), np.diag(_FIRST_STEPS)):
        for sign in (1, -1):
            other = np.clip(best + sign * step / 2**halvings, _LEAST, _MOST)
            if (other != best).any() and (found := room(moved(other))) > most + _GAIN:
                best, most = other, found
                break
    return moved(best) if best.any() else None
