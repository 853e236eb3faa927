"""Grasp refinement: small motions that give the hand more room, after which the pads hold much as before."""

from __future__ import annotations

from collections.abc import Callable
from itertools import product

import numpy as np

from hwm.collision.tolerances import LEEWAY
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.sampling.counts import FEW
from hwm.sampling.directions import TURN_STEP
from hwm.sampling.grasps import PAD_CENTRE

_PITCH = TURN_STEP / 2  # About the line between the pads: halfway to the next grasp that was sampled.
_TURN = _PITCH / 2  # About the vertical. The fingers square a thing that is so little askew.
_SLIDE = PAD_CENTRE / 2  # Along the pads, or back, which keeps most of the contact.
_MOST = np.array([_PITCH, _TURN, _SLIDE, _SLIDE])
_LEAST = np.array([-_PITCH, -_TURN, -_SLIDE, 0.0])
_FIRST_STEPS = 0.6 * _MOST  # With its halves, such a step just gets to the limits.
_FREE_TURN = 4  # Times as far about the vertical, for a thing that is the same at any yaw.
_ROUNDS = FEW  # Each halves the steps. The last are under a millimetre.
_GAIN = LEEWAY / 2  # The least for which a step is taken, so that it does not wander.
_PADS = Pose.at((0, 0, -PAD_CENTRE))


def refined_grasp(hand: Pose, room: Callable[[Pose], float], axis: Array | None) -> Pose | None:
    """A hand close by with more `room`, found by coordinate search, or None.

    For a thing that is the same at any yaw, `axis` is a point on its vertical axis, and the hand turns about that.
    """
    scale = np.array([1, 1 if axis is None else _FREE_TURN, 1, 1])
    pivot = Pose.at((hand @ _PADS).position if axis is None else axis)

    def moved(offsets: Array) -> Pose:
        pitch, turn, along, back = offsets * scale
        pitched = _PADS @ Pose.of((0, 0, 0), rotation_about((0, pitch, 0))) @ _PADS.inverse()
        turned = pivot @ Pose.at((0, 0, 0), turn) @ pivot.inverse()
        return turned @ hand @ pitched @ Pose.at((along, 0, -back))

    best, most_room = np.zeros_like(_MOST), room(hand)
    for halvings, step in product(range(_ROUNDS), np.diag(_FIRST_STEPS)):
        for sign in (1, -1):
            other = np.clip(best + sign * step / 2**halvings, _LEAST, _MOST)
            if (other != best).any() and (found := room(moved(other))) > most_room + _GAIN:
                best, most_room = other, found
                break
    return moved(best) if best.any() else None
