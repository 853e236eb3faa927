"""The shapes of way that blind draws are made of. Each gives rows of a shift and a rotation vector."""

from __future__ import annotations

import math
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from hwm.collision.tolerances import MARGIN
from hwm.geometry.pose import Array, rotation_about
from hwm.imagination.strokes import LEGS, LONGEST
from hwm.sampling.directions import QUARTER_TURN, UP

_VEER = 0.6  # [rad] by which a leg that turns aside usually does.
_NOD = 0.3  # [rad] by which a hand that tilts on a leg usually does.
_SOMETIMES = 0.3


def straight(shift: Array) -> Array:
    legs = np.zeros((LEGS, 6))
    legs[:, :3] = shift / LEGS
    return legs


def bent(way: Array, length: float, size: float, rng: Generator) -> Array:
    """Some of `length` along a level way, and then up or aside, by about a thing's `size`."""
    legs, across = np.zeros((LEGS, 6)), np.cross(UP, way)
    legs[0, :3] = way * (length * rng.random() ** 3 + MARGIN)
    for leg, steepest in zip(legs[1:], (QUARTER_TURN, QUARTER_TURN / 2), strict=True):
        rise, veer = steepest * math.sqrt(rng.random()), rng.normal(0, _VEER) * (rng.random() < _SOMETIMES)
        heading = rotation_about(veer * UP) @ rotation_about(-rise * across) @ way
        leg[:3] = heading * min(size * rng.uniform(0.2, 0.9), LONGEST / 2)
        leg[3:] = across * rng.normal(0, _NOD) * (rng.random() < _SOMETIMES)
    return legs


def cut(legs: Array, share: float) -> Array:
    """The first share of a way, by its length. Legs that lie beyond it are left out."""
    lengths = np.linalg.norm(legs[:, :3], axis=1)
    left = share * lengths.sum() - (lengths.cumsum() - lengths)
    return (legs * np.minimum(left / (lengths + 1e-9), 1)[:, None])[left >= 0]


def arc(start: Array, centre: Array, turn: Array) -> Array:
    """From `start` about `centre` by the rotation vector `turn`, with the hand turning as much."""
    points = (rotation_about(share * turn) @ (start - centre) for share in np.linspace(0, 1, LEGS + 1))
    return np.array([[*(b - a), *(turn / LEGS)] for a, b in pairwise(points)])
