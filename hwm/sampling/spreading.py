"""Sharing out the play in an arrangement: all things are shifted together, until the least gaps are the widest."""

from __future__ import annotations

import math
from collections.abc import Sequence

import cv2
import numpy as np

from hwm.collision.tolerances import STEP
from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array
from hwm.sampling.arrangement import Tile
from hwm.sampling.counts import FEW, MANY, SOME
from hwm.sampling.heightmap import HeightMap, distances_to

FINENESS = FEW
"""How many times finer than the arrangement's the map must be, so that gaps are known to within a millimetre."""
AMPLE = FEW * STEP
"""The gap, in [m], beyond which more is of no use."""
_SOFTNESS = 0.003  # [m]: a gap that is wider by this counts e times less.
_STEPS = np.geomspace(STEP, _SOFTNESS / SOME, 2 * MANY)  # [m] by which a thing is shifted in each round.
_POINT_SPACING = 4  # Fine cells between the points of an outline that are held against the others.


def spread(pieces: Sequence[Tile], coarse: HeightMap, fine: HeightMap, free: Array) -> tuple[Array, Array]:
    """The new place of each piece, and its least gap to a wall or another piece. `free` is of the `fine` map."""
    outlines = [piece.footprint.outline(piece.yaw, fine.cell, AMPLE) for piece in pieces]
    fields = np.full((len(pieces), *np.max([outline.shape for outline in outlines], axis=0)), AMPLE)
    for field, outline in zip(fields, outlines, strict=True):
        row, column = (np.array(field.shape) - outline.shape) // 2
        field[row : row + outline.shape[0], column : column + outline.shape[1]] = _gaps(outline, fine.cell)
    edges = [_edge(outline, fine.cell) for outline in outlines]
    hands = [
        np.empty((0, 2)) if piece.hand is None else _edge(piece.hand.mask, coarse.cell) for piece in pieces
    ]
    places = coarse.places(np.array([piece.cell for piece in pieces]))
    gaps = _spread(
        places,
        np.concatenate(edges),
        np.cumsum([0, *map(len, edges)]),
        np.concatenate(hands),
        np.cumsum([0, *map(len, hands)]),
        fields,
        _gaps(~free, fine.cell),
        fine.cell,
        # The coarse map's rounding must not hold a thing off a wall that it has room at.
        np.array([cv2.dilate(piece.allowed.view(np.uint8), np.ones((3, 3), np.uint8)) for piece in pieces]),
        coarse.cell,
    )
    return places, gaps


def _gaps(mask: Array, cell: float) -> Array:
    """The signed gap from the mask to an outline that has an edge cell at each place."""
    return np.clip((distances_to(mask) - distances_to(~mask) + mask - 1.0) * cell, -AMPLE, AMPLE)


def _edge(mask: Array, cell: float) -> Array:
    """Points along a mask's edge, its corners among them, from its middle."""
    contours = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]
    chosen = [part for each in contours for part in (each[::_POINT_SPACING], cv2.approxPolyDP(each, 1, True))]
    return (np.concatenate(chosen)[:, 0, ::-1] - np.array(mask.shape) // 2) * cell


@kernel()
def _spread(
    places: Array, edges: Array, edge_starts: Array, hands: Array, hand_starts: Array, fields: Array,
    walls: Array, cell: float, allowed: Array, coarse_cell: float,
) -> Array:  # fmt: skip
    """Coordinate descent on the crowding. It changes `places`, and returns each piece's least gap."""
    parts = (edges, edge_starts, hands, hand_starts, fields, walls, cell)
    for step in _STEPS:
        for n in range(len(places)):
            least = _crowding(n, places, *parts)[0]
            for axis in range(2):
                for shift in (step, -step):
                    places[n, axis] += shift
                    row = math.floor(places[n, 0] / coarse_cell + allowed.shape[1] / 2)
                    column = math.floor(places[n, 1] / coarse_cell + allowed.shape[2] / 2)
                    if (
                        0 <= row < allowed.shape[1]
                        and 0 <= column < allowed.shape[2]
                        and allowed[n, row, column]
                    ):
                        crowding = _crowding(n, places, *parts)[0]
                        if crowding < least * (1 - 1e-9):
                            least = crowding
                            break
                    places[n, axis] -= shift
    return np.array([_crowding(n, places, *parts)[1] for n in range(len(places))])


@kernel()
def _crowding(
    n: int, places: Array, edges: Array, edge_starts: Array, hands: Array, hand_starts: Array, fields: Array,
    walls: Array, cell: float,
) -> tuple[float, float]:  # fmt: skip
    """How crowded piece `n` is, and its least gap. A hand counts against the pieces that are there before its own."""
    own = edges[edge_starts[n] : edge_starts[n + 1]]
    total, least = _felt(own, places[n, 0], places[n, 1], walls, cell, -AMPLE)
    for other in range(len(places)):
        if other == n:
            continue
        x, y = places[n, 0] - places[other, 0], places[n, 1] - places[other, 1]
        outwards, gap = _felt(own, x, y, fields[other], cell, AMPLE)
        inwards, other_gap = _felt(
            edges[edge_starts[other] : edge_starts[other + 1]], -x, -y, fields[n], cell, AMPLE
        )
        later, earlier, sign = (n, other, 1.0) if n > other else (other, n, -1.0)
        hand = hands[hand_starts[later] : hand_starts[later + 1]]
        total += (outwards + inwards) / 2 + _felt(hand, sign * x, sign * y, fields[earlier], cell, AMPLE)[0]
        least = min(least, gap, other_gap)
    return total, least


@kernel()
def _felt(points: Array, x: float, y: float, field: Array, cell: float, beyond: float) -> tuple[float, float]:
    """The crowding of points that are shifted by x and y in a field of gaps, and their least gap."""
    total, least = 0.0, AMPLE
    for k in range(len(points)):
        u = (points[k, 0] + x) / cell + (field.shape[0] - 1) / 2
        v = (points[k, 1] + y) / cell + (field.shape[1] - 1) / 2
        i, j, gap = math.floor(u), math.floor(v), beyond
        if 0 <= i < field.shape[0] - 1 and 0 <= j < field.shape[1] - 1:
            near = field[i, j] + (v - j) * (field[i, j + 1] - field[i, j])
            far = field[i + 1, j] + (v - j) * (field[i + 1, j + 1] - field[i + 1, j])
            gap = near + (u - i) * (far - near)
        if gap < AMPLE:
            total += math.exp(-gap / _SOFTNESS) - math.exp(-AMPLE / _SOFTNESS)
            least = min(least, gap)
    return total, least
