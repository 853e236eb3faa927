"""Laying a small mask on many cells of a larger one, quickly enough to search with."""

from __future__ import annotations

import numpy as np

from hwm.geometry.kernel import kernel
from hwm.geometry.pose import Array


class Stencil:
    """A mask with an odd number of rows and of columns, which is laid with its middle on a cell."""

    def __init__(self, mask: Array) -> None:
        self.mask, self.area = mask, int(mask.sum())
        rows, edges = np.nonzero(np.diff(np.pad(mask, ((0, 0), (1, 1))), axis=1))
        middle_row, middle_column = np.array(mask.shape) // 2
        self.runs = np.column_stack(
            [rows[::2] - middle_row, edges[::2] - middle_column, edges[1::2] - middle_column]
        )
        """Each unbroken stretch of a row: that row, its first column and the one after its last, from the middle."""


@kernel()
def row_sums(mask: Array) -> Array:
    """How many cells of each row are set before each column."""
    sums = np.zeros((mask.shape[0], mask.shape[1] + 1), np.int32)
    for i in range(mask.shape[0]):
        for j in range(mask.shape[1]):
            sums[i, j + 1] = sums[i, j] + mask[i, j]
    return sums


@kernel()
def clear_of(places: Array, runs: Array, sums: Array) -> Array:
    """Those of the places at which a stencil covers none of the mask that has these `row_sums`."""
    rows, columns = places.shape
    clear = places.copy()
    for i in range(rows):
        for j in range(columns):
            for k in range(len(runs) if places[i, j] else 0):
                row = i + runs[k, 0]
                start, end = min(max(j + runs[k, 1], 0), columns), min(max(j + runs[k, 2], 0), columns)
                if 0 <= row < rows and sums[row, end] > sums[row, start]:
                    clear[i, j] = False
                    break
    return clear


@kernel()
def cover(covered: Array, places: Array, runs: Array) -> None:
    """Set the cells that a stencil covers at any of the places."""
    rows, columns = places.shape
    for i in range(rows):
        j = 0
        while j < columns:
            first = j
            while j < columns and places[i, j]:
                j += 1
            for k in range(len(runs) if j > first else 0):
                if 0 <= i + runs[k, 0] < rows:
                    covered[i + runs[k, 0], max(first + runs[k, 1], 0) : max(j - 1 + runs[k, 2], 0)] = True
            j += 1


@kernel()
def snuggest(places: Array, runs: Array, row: int, column: int) -> tuple[int, int]:
    """Of the places at which a stencil covers a cell, the one with the least sum of indices; or else (-1, -1)."""
    rows, columns = places.shape
    best, least = (-1, -1), rows + columns
    for k in range(len(runs)):
        i = row - runs[k, 0]
        if 0 <= i < rows:
            for j in range(max(column - runs[k, 2] + 1, 0), min(column - runs[k, 1] + 1, columns)):
                if places[i, j] and i + j < least:
                    best, least = (i, j), i + j
    return best
