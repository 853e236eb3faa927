"""Height maps, and the few operations on masks of their cells that placing needs."""

from __future__ import annotations

import math

import cv2
import numpy as np

from hwm.geometry.columns import raise_heights
from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array, Pose, Vector
from hwm.geometry.shapes import Shape

NOBODY = -1
"""The owner of a cell with nothing in it."""


class HeightMap:
    """What is highest over each cell of a level grid, and how high. The middle cell is at the frame's origin."""

    def __init__(self, frame: Pose, half: Vector, cell: float) -> None:
        """`half` is how far the grid is to reach along the frame's x and y."""
        self.frame, self.cell = frame, cell
        self.middle = np.ceil(np.asarray(half)[:2] / cell).astype(int)
        self.heights = np.full(2 * self.middle + 1, -np.inf)
        self.owners = np.full(self.heights.shape, NOBODY)
        """For each cell, the number that its highest body was added with."""
        self._from_world = frame.inverse()

    def add(self, shape: Shape, pose: Pose, travel: float = 0.0, owner: int = 0) -> None:
        raise_heights(self.heights, self.owners, self.cell, shape, self._from_world @ pose, travel, owner)

    def places(self, cells: Array) -> Array:
        """The x and y in the frame of cells given as rows of two indices."""
        return (cells - self.middle) * self.cell

    def cells(self, places: Array) -> tuple[Array, Array]:
        """An index for the cells that are nearest to places in the frame."""
        found = np.clip(np.rint(places / self.cell).astype(int) + self.middle, 0, 2 * self.middle)
        return found[..., 0], found[..., 1]

    def axes(self) -> tuple[Array, Array]:
        """The x and the y of every cell, shaped so that they broadcast."""
        x, y = (np.arange(-count, count + 1) * self.cell for count in self.middle)
        return x[:, None], y[None, :]

    def least_rises(self, points: Array, places: Array) -> Array:
        """For each place, how far the points must be raised to clear the map once they are moved there."""
        points = points[points[:, 2] < self.heights.max()]
        return _least_rises(
            self.heights, self.cell, np.ascontiguousarray(points), np.ascontiguousarray(places)
        )


def touches(mask: Array, outline: Array) -> Array:
    """Where an outline, laid with its middle on a cell, covers some of the mask or reaches beyond the grid."""
    return cv2.dilate(mask.view(np.uint8), outline.view(np.uint8), borderValue=1).view(bool)


def grown(mask: Array, cells: float) -> Array:
    """With all that is within so many cells of it."""
    return distances_to(mask) <= cells


def distances_to(mask: Array) -> Array:
    """From each cell to the nearest of the mask, in cells."""
    if not mask.any():
        return np.full(mask.shape, np.inf)
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


@kernel()
def _least_rises(heights: Array, cell: float, points: Array, places: Array) -> Array:
    rows, columns = heights.shape
    rises = np.zeros(len(places))
    for n in range(len(places)):
        for k in range(len(points)):
            i = math.floor((places[n, 0] + points[k, 0]) / cell + rows / 2)
            j = math.floor((places[n, 1] + points[k, 1]) / cell + columns / 2)
            if 0 <= i < rows and 0 <= j < columns:
                rises[n] = max(rises[n], heights[i, j] - points[k, 2])
    return rises
