"""Whether a model looks the same at every yaw, as a bowl, a plate or a bottle does."""

from __future__ import annotations

import numpy as np

from hwm.geometry.shapes import Mesh

_POINTS = 4000
# Shares: of the width, by which a point may be off the profile, and of the points.
_SLACK, _STRAYS = 0.02, 0.02


def is_round(mesh: Mesh) -> bool:
    """About the z axis: whether a few narrow wedges of it each have the profile of the whole."""
    from scipy.spatial import cKDTree

    extents = np.ptp(mesh.vertices, axis=0)
    if abs(extents[0] - extents[1]) > (slack := max(0.0015, _SLACK * extents[0])):
        return False
    x, y, z = mesh.sample(8 * _POINTS)[0].T
    profile, sectors = np.column_stack([np.hypot(x, y), z]), (np.arctan2(y, x) * 8 / np.pi).astype(int)
    probes = profile[:_POINTS]
    return all(
        (cKDTree(profile[sectors == sector]).query(probes)[0] > slack).mean() < _STRAYS
        for sector in (1, 2, 7, -4)
    )
