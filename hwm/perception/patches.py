"""Grouping points into patches, by what hangs together and by whose colours they have."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array

FEWEST = 12
"""Points that it takes to believe in a body."""
_CELL = 0.008  # [m]. Points in cells that touch hang together, so things a finger's width apart do not.
_NEAR = 12  # Points over which a colour's score is averaged.
_CLEARLY = (
    2.5  # By which a part of a patch must score more for another body, on average, to be cut off as that.
)


def clusters(points: Array, among: Array, cell: float = _CELL) -> list[Array]:
    """The indices of each connected part of the points `among`, the largest first."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components
    from scipy.spatial import cKDTree

    if not len(among):
        return []
    cells = np.floor(points[among] / cell)
    _, firsts, owners = np.unique(cells @ (1e8, 1e4, 1), return_index=True, return_inverse=True)
    pairs = cKDTree(cells[firsts]).query_pairs(1.75, output_type="ndarray").T
    links = coo_array((np.ones(pairs.shape[1]), tuple(pairs)), shape=(len(firsts),) * 2)
    labels = connected_components(links, directed=False)[1][owners]
    order = np.argsort(labels, kind="stable")
    return sorted(np.split(among[order], np.flatnonzero(np.diff(labels[order])) + 1), key=len, reverse=True)


def smoothed(points: Array, scores: Array) -> Array:
    """Each point's scores as the mean of its neighbours', since one pixel of a pattern could be anybody's."""
    from scipy.spatial import cKDTree

    if len(points) <= _NEAR:
        return np.tile(scores.mean(axis=0), (len(points), 1)) if len(points) else scores
    return np.asarray(scores[cKDTree(points).query(points, _NEAR)[1]].mean(axis=1))


def split_by_looks(points: Array, scores: Array, cluster: Array) -> list[Array]:
    """A cluster, cut into a patch for each body that a good part of it clearly looks like. `scores` are smoothed."""
    own = scores[cluster]
    chosen = [int(own.sum(axis=0).argmax())]
    while len(chosen) < own.shape[1]:
        leads = own - own[:, chosen].max(axis=1, keepdims=True)
        if (counts := (leads > _CLEARLY).sum(axis=0)).max() < FEWEST:
            break
        chosen.append(int(counts.argmax()))
    if not chosen[1:]:
        return [cluster]
    owners = own[:, chosen].argmax(axis=1)
    return [patch for k in range(len(chosen)) for patch in clusters(points, cluster[owners == k], 2 * _CELL)]


def diameter(points: Array) -> float:
    """At most the length of any solid that they lie on, but for a few strays."""
    offsets = points - np.median(points, axis=0)
    along = offsets @ np.linalg.eigh(offsets.T @ offsets)[1][:, -1]
    return float(np.ptp(np.percentile(along, (2, 98))))
