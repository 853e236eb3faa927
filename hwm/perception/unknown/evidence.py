"""What looks have shown of one body: points on it, and the space around it that is empty."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.world.protocols import View

_SURROUNDINGS = 30  # [px] that are kept of a picture, on each side of the body.
_PROBES = 400
QUIET = 0.0004  # [m] of noise, or of relief, that is not worth minding.


@dataclass(frozen=True, eq=False)
class Sighting:
    """The part of one depth picture that is around a body."""

    camera: Pose
    focal: float
    principal: Array
    depth: Array
    """The least of each four neighbouring pixels: an outline falls between them."""
    margin: float

    @staticmethod
    def of(view: View, around: Array, noise: float) -> Sighting:
        """Crop a view's depth to the world points `around`. The sighting's frame is then the world."""
        local = view.world_from_camera.local(around)
        pixels = local[:, :2] / np.maximum(local[:, 2:], 1e-3) * view.focal + view.principal
        low = np.maximum(pixels.min(axis=0) - _SURROUNDINGS, 0).astype(int)
        high = np.maximum(pixels.max(axis=0) + _SURROUNDINGS, 0).astype(int)
        depth = view.depth[low[1] : high[1], low[0] : high[0]]
        depth = np.minimum(depth[1:], depth[:-1])
        depth = np.minimum(depth[:, 1:], depth[:, :-1])
        return Sighting(view.world_from_camera, view.focal, view.principal - low, depth, 0.002 + 1.5 * noise)

    def moved(self, pose: Pose) -> Sighting:
        return replace(self, camera=pose @ self.camera)

    def sees_past(self, points: Array) -> Array:
        """Return for each point whether this picture shows it to be free space."""
        local = self.camera.local(points)
        pixels = np.floor(local[:, :2] / np.maximum(local[:, 2:], 1e-3) * self.focal + self.principal)
        shown: Array = np.asarray(((pixels >= 0) & (pixels < self.depth.shape[::-1])).all(axis=1))
        columns, rows = pixels[shown].astype(int).T
        shown[shown] = self.depth[rows, columns] > local[shown, 2] + self.margin
        return shown


def seen_empty(sightings: Sequence[Sighting], points: Array) -> Array:
    """Which of the points some camera has seen past."""
    return np.any([each.sees_past(points) for each in sightings], axis=0)


def probes(shape: Shape) -> Array:
    """A few points all over a shape."""
    surface = shape.surface
    return surface[np.random.default_rng(0).integers(len(surface), size=_PROBES)]


@dataclass(frozen=True, eq=False)
class Evidence:
    """All that has been observed of one unknown body, from which its shape is built.

    It is in the ground frame: z was up when the body was first seen, and it stood on z = 0.
    """

    raw: Array
    points: Array
    """The `raw` points with less noise, but a little shrunk where the surface curves."""
    sightings: tuple[Sighting, ...]
    noise: float
    """What is left of the depth's noise in `points`, in [m]."""

    @cached_property
    def top(self) -> float:
        heights = np.sort(self.points[:, 2])[::-1]
        if self.shows_top:
            return float(np.median(heights[heights >= heights[0] - 5 * self.noise]))
        return float(
            heights[min(3 * (self.noise > QUIET), len(heights) - 1)]
        )  # Noise has raised the highest.

    @cached_property
    def shows_top(self) -> bool:
        """Whether points crowd at the top, as they do on a level face."""
        layers = (self.points[:, 2].max() - self.points[:, 2]) // (0.002 + 5 * self.noise)
        return bool((layers == 0).sum() > 1.5 * (layers == 1).sum())

    def empty(self, points: Array) -> Array:
        return seen_empty(self.sightings, points)


@dataclass(frozen=True, eq=False)
class Guess:
    """A shape that a body may have."""

    shape: Shape
    pose: Pose
    """In the ground frame."""

    def distances(self, points: Array) -> Array:
        """Return the unsigned distance from its surface of each point of the ground frame."""
        return np.abs(self.shape.distance(self.pose.local(points))[0])
