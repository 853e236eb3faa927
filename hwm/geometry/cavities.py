"""Finding the rooms of a shape from its parts alone.

A room is free space over a floor, with walls on three sides, or on two opposite sides and a ceiling. That
is the inside of a mug or a tray, and each shelf of a bookcase.
"""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from hwm.geometry.convex import crossings, extents, moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity

_CELLS = 48
_NARROWEST, _SHALLOWEST, _SHELF = 0.012, 0.004, 0.025  # [m]; under a ceiling, the last is the narrowest.
_LEAST_SHARE = 0.05  # Of the largest room: anything smaller is a gap between parts.
_LEAKY = 0.1  # The share of a floor that may be holes.
_SLIT, _SLATTED = 0.1, 0.03  # Shares of a floor: of its width for one slit, and of its area for all.
_ROUNDNESS = 0.88  # A disc fills 79% of its square.


def find_cavities(parts: Sequence[Part], level: Array | None = None) -> list[Cavity]:
    """The rooms, largest first. `level` is a rotation whose z is up, in the parts' frame."""
    if len(parts) < 2:
        return []
    frame = Pose.of((0, 0, 0), np.eye(3) if level is None else level)
    grid = _Grid([moved_part(part, frame.inverse()) for part in parts])
    labels = _rooms(grid.walled)
    counts = np.bincount(labels[labels >= 0])
    spaces = (labels == k for k in np.flatnonzero(counts >= _LEAST_SHARE / 3 * counts.max(initial=0)))
    rooms = [grid.cavity(cells, frame) for cells in spaces if grid.holds(cells)]
    rooms = [
        r
        for r in rooms
        if r.size[:2].min() >= (_SHELF if r.covered else _NARROWEST) and r.size[2] >= _SHALLOWEST
    ]
    rooms.sort(
        key=lambda room: (
            -round(float(room.size.prod()), 6),
            round(float(room.centre @ frame.rotation[:, 2]), 3),
        )
    )
    return [room for room in rooms if room.size.prod() >= _LEAST_SHARE * rooms[0].size.prod()]


class _Grid:
    """Cells over the parts' extents. Lines through their centres find walls however thin."""

    def __init__(self, parts: Sequence[Part]) -> None:
        self.low, self.high = extents(parts)
        self.cell = (self.high - self.low) / _CELLS
        self.ticks = self.low[:, None] + self.cell[:, None] * (np.arange(_CELLS) + 0.5)
        self.lines = [crossings(parts, axis, list(np.delete(self.ticks, axis, 0))) for axis in range(3)]
        solid, blocked = np.zeros((_CELLS,) * 3, bool), []
        for axis, (enter, leave) in enumerate(self.lines):
            ticks, half = self.ticks[axis], self.cell[axis] / 2
            met = ((enter[..., None] < ticks + half) & (leave[..., None] > ticks - half)).any(axis=0)
            solid |= np.moveaxis(met, 2, axis)
        solid = _without_slits(solid, self.cell)
        for axis in range(3):
            back = np.flip(np.logical_or.accumulate(np.flip(solid, axis), axis), axis)
            blocked.append((np.logical_or.accumulate(solid, axis), back))
        (front, rear), (right, left), (floor, self.ceiling) = blocked
        self.through = ~np.asarray(solid.any(axis=2))
        self.sides = (front, right, rear, left)  # Each a quarter turn on from the last.
        tunnel = self.ceiling & ((front & rear) | (right & left))
        self.walled = ~solid & floor & ((np.sum(self.sides, axis=0) >= 3) | tunnel)

    def holds(self, cells: Array) -> bool:
        """Whether things would stay there, as they would not in a ring's funnel or in a dent in a slope."""
        from scipy.ndimage import binary_fill_holes

        columns = np.asarray(cells.any(axis=2))
        if self.through[binary_fill_holes(columns)].mean() > _LEAKY:
            return False
        floors = np.argmax(cells[columns], axis=1)
        basin = np.all([side[cells] for side in self.sides], axis=0).mean() > 0.6
        return bool(basin or (floors <= floors.min() + 1).mean() > 0.5)

    def cavity(self, cells: Array, frame: Pose) -> Cavity:
        columns: Array = np.asarray(cells.any(axis=2))
        # In front of shallow shelves the room runs on upwards, but most of it ends at the next shelf.
        top = int(np.median(_CELLS - np.argmax(cells[columns][:, ::-1], axis=1)))
        cells = cells & (np.arange(_CELLS) < top)
        low, high = (np.array([self._bound(cells, axis, sign) for axis in range(3)]) for sign in (-1, 1))
        columns = np.asarray(cells.any(axis=2))
        filled = columns.sum() / (columns.any(axis=0).sum() * columns.any(axis=1).sum())
        shut = [side[cells].mean() for side in self.sides]
        quarters = int(np.argmin(np.round(shut, 1))) if min(shut) < 0.5 else 0
        size = (high - low)[[1, 0, 2] if quarters % 2 else [0, 1, 2]]
        pose = frame @ Pose.at((low + high) / 2, quarters * math.pi / 2)
        covered = bool(self.ceiling[cells].mean() > 0.5 and (min(shut) < 0.5 or self.ceiling[cells].all()))
        return Cavity(pose.position, size, bool(filled < _ROUNDNESS), False, pose.rotation.round(12), covered)

    def _bound(self, cells: Array, axis: int, sign: int) -> float:
        """Where the room ends: exactly at the wall that its outermost cells face, or with those cells."""
        layers = np.flatnonzero(np.moveaxis(cells, axis, 0).any(axis=(1, 2)))
        layer = layers[-1] if sign > 0 else layers[0]
        here, outermost = self.ticks[axis][layer], np.take(cells, layer, axis)
        ahead = sign * (self.lines[axis][sign < 0][:, outermost] - here)
        gap = float(np.median(np.where(ahead > 0, ahead, np.inf).min(axis=0)))
        return here + sign * (gap if gap < 3 * self.cell[axis] else self.cell[axis] / 2)


def _without_slits(solid: Array, cell: Array) -> Array:
    """The gaps in a floor of slats, as a crate has, are no holes: nothing worth holding falls through them."""
    from scipy.ndimage import binary_closing, binary_fill_holes

    widest = np.ceil(np.minimum(_NARROWEST / cell[:2], _SLIT * _CELLS)).astype(int)
    closed = solid | binary_closing(solid, np.ones((*(widest + 1), 1)))
    covered = np.asarray(solid.any(axis=2))
    slits = binary_fill_holes(covered) & ~covered & closed.any(axis=2)
    return closed if slits.mean() > _SLATTED else solid


def _rooms(walled: Array) -> Array:
    """A label for each walled cell, and -1 for the rest.

    A column's run of cells joins only the lowest run beside it, so a gap in front of shelves does not make
    them one room.
    """
    from scipy.sparse import coo_matrix
    from scipy.sparse.csgraph import connected_components

    starts = walled & ~np.pad(walled, ((0, 0), (0, 0), (1, 0)))[:, :, :-1]
    runs, count = np.cumsum(starts).reshape(walled.shape) - 1, int(starts.sum())
    if not count:
        return np.full(walled.shape, -1)
    joins = []
    for here, there in ((np.s_[:-1], np.s_[1:]), (np.s_[:, :-1], np.s_[:, 1:])):
        both = walled[here] & walled[there]
        a, b = runs[here][both], runs[there][both]
        after, before = np.full(count, count), np.full(count, count)
        np.minimum.at(after, a, b)
        np.minimum.at(before, b, a)
        joins.append(np.stack([a, b])[:, (after[a] == b) & (before[b] == a)])
    first, second = np.concatenate(joins, axis=1)
    graph = coo_matrix((np.ones(len(first)), (first, second)), (count, count))
    return np.where(walled, connected_components(graph, directed=False)[1][runs], -1)
