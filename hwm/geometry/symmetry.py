"""The turns that leave a shape looking as it did: about its z, as with a bowl, or over, as with a box."""

from __future__ import annotations

import math
from functools import lru_cache

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Mesh, Shape

_POINTS = 4000
# Shares: of the width, by which a point may be off the profile, and of the points.
_SLACK, _STRAYS = 0.02, 0.02
_UNSEEN = 0.004  # [m], about a pixel of the default cameras: surfaces that differ by less look the same.
_FACETS = 0.025  # The share of a shape's least extent by which the facets of a curved surface lie off it.
_STEPS = 48  # Angles in a full turn. Half a step is well within the 15 degrees that `upright` allows.
_PROBES, _FIRST_PROBES = 300, 12  # Points that test a turn, and the few that rule most turns out.


def _turn(azimuth: float, angle: float) -> Pose:
    """About a level axis. Both arguments are in quarter turns."""
    axis = np.array([math.cos(azimuth * math.pi / 2), math.sin(azimuth * math.pi / 2), 0.0])
    return Pose.of((0, 0, 0), rotation_about(axis * angle * math.pi / 2).round(12))


SIDES_UP = (Pose(), _turn(0, 2), *(_turn(azimuth, 1) for azimuth in range(4)))
"""A turn for each side of a box that can be its top, beginning with none."""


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


@lru_cache(maxsize=256)
def hidden_turns(shape: Shape) -> tuple[Pose, ...]:
    """Turns that point a shape's z elsewhere, and yet leave its surface where a camera saw it.

    A body at `pose` looks as it does at `pose @ turn`. Each turn gives z another direction, and those of
    `SIDES_UP` come first. A bottle has none, a brick has one, a cube has five, and a ball has them all.
    """
    points = _probes(shape)
    # A slant must fit closely, or a small thing would look the same at any.
    tolerances = np.full(len(_all_turns()), min(_UNSEEN, _FACETS * shape.size.min()))
    rotations = np.array([turn.rotation for turn in _all_turns()])
    tolerances[np.abs(rotations).max(axis=2).min(axis=1) > 1 - 1e-9] = _UNSEEN
    first = np.einsum("tij,nj->tni", rotations, points[:_FIRST_PROBES]).reshape(-1, 3)
    gaps = np.abs(shape.visible_distance(first)[0]).reshape(len(rotations), -1)
    found: dict[tuple[float, ...], Pose] = {}
    for index in np.flatnonzero((gaps > tolerances[:, None]).sum(axis=1) <= 1):
        turn = _all_turns()[index]
        top = tuple(turn.rotation[:, 2].round(6))
        if top not in found:
            strays = np.abs(shape.visible_distance(turn.apply(points))[0]) > tolerances[index]
            if strays.mean() < _STRAYS:
                found[top] = turn
    return tuple(found.values())


@lru_cache(maxsize=1)
def _all_turns() -> tuple[Pose, ...]:
    quarters = np.arange(_STEPS) * 4 / _STEPS
    slants = (_turn(azimuth, angle) for angle in quarters[1 : _STEPS // 2 + 1] for azimuth in quarters)
    return (*SIDES_UP[1:], *slants)


def _probes(shape: Shape) -> Array:
    """Points on the visible surface. Any number of the first are spread all over it."""
    if shape.mesh is not None:
        points = shape.mesh.sample(_POINTS)[0]
    else:  # Where parts overlap, some of their surface is inside the shape.
        points = shape.surface[shape.distance(shape.surface)[0] > -1e-4]
    return points[spread_out(points, _PROBES)]
