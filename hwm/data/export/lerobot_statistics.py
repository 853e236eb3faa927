"""The statistics by which LeRobot scales a policy's inputs and outputs.

Those of a data set are taken over all of its frames, since quantiles cannot be had from each episode's. Pictures are
too many to read again, so the data set keeps a count of how often each level of each colour occurs.
"""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from hwm.data.export.lerobot_layout import array_of, read_table
from hwm.geometry.pose import Array

Statistics: TypeAlias = dict[str, list[Any]]

_QUANTILES = {"q01": 0.01, "q10": 0.1, "q50": 0.5, "q90": 0.9, "q99": 0.99}
_LEVELS = 256


def of_numbers(values: Array) -> Statistics:
    """Return the statistics of each column of `values`, which has a row for each frame."""
    rows = values.reshape(len(values), -1).astype(float)
    found = {
        "min": rows.min(axis=0),
        "max": rows.max(axis=0),
        "mean": rows.mean(axis=0),
        "std": rows.std(axis=0),
    }
    found |= zip(_QUANTILES, np.quantile(rows, list(_QUANTILES.values()), axis=0), strict=True)
    return {key: value.tolist() for key, value in found.items()} | {"count": [len(rows)]}


def colour_counts(frames: Array) -> Array:
    """How many pixels have each level of red, green and blue, (3, 256)."""
    counts = np.zeros((3, _LEVELS), np.int64)
    for frame in frames:
        counts += [np.bincount(frame[..., colour].ravel(), minlength=_LEVELS) for colour in range(3)]
    return counts


def of_colours(counts: Array, frames: int) -> Statistics:
    """Return the statistics of red, green and blue, in 0..1, from the `colour_counts` of `frames` frames."""
    levels, shares = np.linspace(0, 1, _LEVELS), counts / counts.sum(axis=1, keepdims=True)
    mean, below = shares @ levels, shares.cumsum(axis=1)
    found = {
        "min": np.where(counts > 0, levels, 1).min(axis=1),
        "max": np.where(counts > 0, levels, 0).max(axis=1),
        "mean": mean,
        "std": np.sqrt((shares * (levels - mean[:, None]) ** 2).sum(axis=1)),
    }
    found |= {key: levels[(below >= share).argmax(axis=1)] for key, share in _QUANTILES.items()}
    return {key: value.reshape(3, 1, 1).tolist() for key, value in found.items()} | {"count": [frames]}


def of_data_set(
    files: Sequence[Path], columns: Sequence[str], colours: Mapping[str, Any], stored: Mapping[str, Any]
) -> dict[str, Any]:
    """`stats.json` for these columns of the tables, and the cameras' counts. All else that is `stored` stays."""
    tables = [read_table(file) for file in files]
    frames = sum(map(len, tables))
    found = {
        name: of_numbers(np.concatenate([array_of(table, name) for table in tables]))
        for name in columns
        if all(name in table.column_names for table in tables)
    }
    found |= {name: of_colours(np.array(counts), frames) for name, counts in colours.items()}
    return {**stored, **{name: stored.get(name, {}) | own for name, own in found.items()}}
