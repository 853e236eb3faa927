"""Packing by outlines."""

import numpy as np
from hwm.planning.nesting import is_boxy, nested_places

from hwm.geometry.pose import Pose

WEDGE = np.array([(-1, -1, 0), (2, -1, 0), (-1, 2, 0)]) / 30
SQUARE = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)]) / 20


def gap(one, other):
    """By separating axes."""
    edges = np.concatenate([np.roll(each, 1, axis=0) - each for each in (one, other)])[:, 1::-1] * (1, -1)
    axes = np.concatenate([edges, -edges]) / np.tile(np.linalg.norm(edges, axis=1), 2)[:, None]
    return ((one[:, :2] @ axes.T).min(axis=0) - (other[:, :2] @ axes.T).max(axis=0)).max()


def test_two_wedges_fit_where_their_boxes_do_not():
    half, placed = np.array([0.065, 0.075]), []
    for left in (2, 1):
        x, y, yaw = next(nested_places(half, placed, [WEDGE] * left, 0.004))
        placed.append(Pose.at((x, y, 0), yaw).apply(WEDGE))
    assert gap(*placed) > 0.0035 and (np.abs(np.concatenate(placed)[:, :2]) < half - 0.0035).all()
    assert not any(nested_places(half, [], [WEDGE] * 4, 0.004)) and not any(
        nested_places(half, [], [SQUARE] * 2, 0)
    )
    assert is_boxy(SQUARE) and not is_boxy(WEDGE)
