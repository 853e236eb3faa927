"""How open a jointed thing is, at each position of one of its parts, as seen from all around.

A line of sight is *let in* if it gets well past the convex hull of the thing, or of the part, before it meets that
one's surface. An open door lets many into its cupboard, and an open drawer into itself. A knob lets in none.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from hwm.geometry.convex import convex_hull, thickened
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array, Pose

_DIRECTIONS = 14
_PIXELS = 900  # On the part's hull: enough to count a twentieth of it, and quick.
_SAMPLES_A_PIXEL = 6  # With fewer, a wall has holes in the pictures.
_MOST_SAMPLES = 300_000  # On one mesh. A large thing with a small part gets larger pixels.
_WIDEST = 400  # Pixels across a picture, however far a part travels.
_FEWEST_PIXELS = 100  # On the part's hull. What is smaller still is too small to close anything.
_PROBES = 200  # Points of the part, for a share of its surface.
# What a line counts for that meets the part itself within the carrier's hull. At 0, a door is most shut when it
# has swung in through its frame; at 1, a door under a cornice is most shut when it is ajar.
_RECESSED = 0.5
_DEEP = 2.0  # Pixels past a hull. Less is only a surface that is seen at a slant.


class Exposure(NamedTuple):
    """Areas, as shares of the outline that the part has by itself. Only their differences mean anything."""

    let_in: float
    outline: float
    """Of the whole thing."""


class Occluders:
    """Depth pictures of all that stays where it is, into which a part is drawn at any of its poses."""

    def __init__(self, part: Mesh, carrier: Mesh, rest: Mesh, poses: Sequence[Pose]) -> None:
        """`carrier` is the rigid body that bears the part's joint, and `rest` is that with all other links.

        `poses` are displacements of the part that span its travel.
        """
        hull, around = _hull(part), _hull(carrier)
        reached = np.concatenate([rest.vertices, *(pose.apply(hull.vertices) for pose in poses)])
        self._centre = (reached.min(axis=0) + reached.max(axis=0)) / 2
        width = float(np.linalg.norm(np.ptp(reached, axis=0)))
        largest = max(_area(mesh) for mesh in (part, rest, around))
        least_area = largest * _SAMPLES_A_PIXEL / _MOST_SAMPLES
        self._pixel = max(math.sqrt(_area(hull) / _PIXELS), math.sqrt(least_area), width / _WIDEST)
        self._side = math.ceil(width / self._pixel) + 2
        self._own_outline = _area(hull) / 4 / self._pixel**2  # A convex body's mean outline, by Cauchy.
        self.is_visible = _area(hull) >= _FEWEST_PIXELS * self._pixel**2
        """Whether the part is large enough for the pictures to tell anything."""
        self.relative_size = _area(hull) / _area(around)
        """The area of the part's hull, as a share of the carrier's."""
        self._frames = _frames()
        normals = around.normals()[0]
        self._walls = normals, np.einsum("nd,nd->n", normals, around.vertices[around.faces[:, 0]]) + 1e-9
        self._part, self._hull, self._rest = (self._sampled(mesh) for mesh in (part, hull, rest))
        self._rest_depths, self._hull_depths = self._depths(self._rest), self._depths(self._sampled(around))

    def exposure(self, pose: Pose) -> Exposure:
        """With the part displaced by `pose`."""
        part = self._depths(pose.apply(self._part))
        surface = np.minimum(self._rest_depths, part)
        shown = np.isfinite(part) & (part <= surface)
        within = np.isfinite(self._hull_depths)
        sunk = ((surface[within] - self._hull_depths[within]) / _DEEP).clip(0, 1)
        into_carrier = sunk @ np.where(shown[within], _RECESSED, 1.0)
        into_part = (shown & (part > self._depths(pose.apply(self._hull)) + _DEEP)).sum()
        unit = _DIRECTIONS * self._own_outline
        return Exposure(float((into_carrier + into_part) / unit), float(np.isfinite(surface).sum() / unit))

    def stowed(self, pose: Pose) -> float:
        """The share of the part's surface that is within the carrier's hull."""
        normals, offsets = self._walls
        return float((pose.apply(self._part[:_PROBES]) @ normals.T <= offsets).all(axis=1).mean())

    def blocked(self, path: Sequence[Pose]) -> float:
        """The share of the part's surface that runs into the rest along a path, having been clear at its start."""
        from scipy.spatial import cKDTree

        points, tree = self._part[:_PROBES], cKDTree(self._rest)
        touches = np.array([tree.query(pose.apply(points))[0] < self._pixel / 2 for pose in path])
        return float((touches.any(axis=0) & ~touches[0]).mean())

    def _sampled(self, mesh: Mesh) -> Array:
        return mesh.sample(math.ceil(_SAMPLES_A_PIXEL * _area(mesh) / self._pixel**2))[0]

    def _depths(self, points: Array) -> Array:
        """For each direction, the depth of the nearest point in each pixel, in pixels; inf where there is none."""
        scaled, side = ((points - self._centre) / self._pixel).T.astype(np.float32), self._side
        depths = np.full((_DIRECTIONS, side * side), np.inf, np.float32)
        for picture, frame in zip(depths, self._frames, strict=True):
            seen = frame @ scaled
            rows, columns = (seen[:2] + side / 2).astype(int).clip(0, side - 1)
            np.minimum.at(picture, rows * side + columns, seen[2])
        return depths


def _frames() -> Array:
    """For directions spread evenly over the sphere: two rows across each, and then the direction itself."""
    steps = np.arange(_DIRECTIONS) + 0.5
    heights, turns = 1 - 2 * steps / _DIRECTIONS, math.pi * (3 - math.sqrt(5)) * steps
    across = np.column_stack([-np.sin(turns), np.cos(turns), 0 * turns])
    radii = np.sqrt(1 - heights**2)
    ahead = np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])
    return np.stack([across, np.cross(ahead, across), ahead], axis=1).astype(np.float32)


def _hull(mesh: Mesh) -> Mesh:
    return convex_hull(thickened(mesh.vertices))


def _area(mesh: Mesh) -> float:
    return float(mesh.normals()[1].sum())
