"""The slopes that count as level or as steep, and the steps in which angles are tried."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.pose import Array

UP = np.array([0, 0, 1.0])

LEVEL = 0.1
"""The sine of the slope under which a direction counts as level. It is twice what a look gets wrong."""
LEANING = 0.3
"""The sine of the lean from which friction alone no longer holds a contact safely, and a hand is not upright."""
STEEP = 0.8
"""The sine of the slope from which a direction counts as vertical, so that going up is the way along it."""

QUARTER_TURN = math.pi / 2
EIGHTH_TURN = QUARTER_TURN / 2
DIAGONAL = math.sin(EIGHTH_TURN)
"""The sine of the slope halfway between level and vertical."""
TURN_STEP = EIGHTH_TURN / 2
"""Between the turns that are tried all round an axis."""
SLANT_STEP = math.radians(15)
"""Between the slants that are tried where room is short. In one, the palm's corners move by about its thickness."""

RADIANS_A_METRE = 15
"""What a shift of a hand counts beside a turn. A radian moves its corners by about 7 cm."""
ALIKE = 0.3
"""The turn and shift together, in [rad], within which one grasp adds nothing to another: about a pad's width."""


def turns(step: float, end: float = math.tau) -> Array:
    """The angles from 0 up to `end`, which is left out."""
    return step * np.arange(round(end / step))


def to_either_side(angles: Array) -> Array:
    """0, and then each of the angles with both signs."""
    return np.array([0.0, *(side * angle for angle in angles for side in (1, -1))])
