"""Where a built shape is in a new look, and whether the look agrees with it."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.perception.fitting import estimate_pose, fits_near
from hwm.perception.steadying import blended
from hwm.perception.unknown.building import SWOLLEN, Built
from hwm.perception.unknown.evidence import QUIET, Sighting, probes, seen_empty

MANY = 0.25  # The share of a look's points that is more than a poor fit leaves unexplained.
GLIMPSE = 30  # Fewer points are too few to doubt a shape by.
_STRAYS, _MISSING = 0.04, 0.04  # Shares, of points and of a surface, that contradict a shape.
_FITTED = 250
_NEIGHBOURS = 6
_ALONE = 2.0  # Times the usual distance to so many neighbours. A point on a rim or a handle is not that far.
_SLIDES, _SLIDE = 6, 0.0007  # Steps, and their length in [m].


@dataclass(frozen=True, eq=False)
class Look:
    """What one observation shows of one unknown body: its coloured points and depth crops, in the world."""

    cloud: Array
    sightings: tuple[Sighting, ...]
    noise: float

    def without_flying_pixels(self) -> Look:
        """The same without the points that lie alone, or far apart where another camera sees nothing.

        They hang between a thing and what is before or behind it, and a few would give its shape a tail for good.
        """
        from scipy.spatial import cKDTree

        points = self.cloud[:, :3]
        if self.noise <= QUIET or len(points) <= 2 * _NEIGHBOURS:
            return self
        spacing = cKDTree(points).query(points, 1 + _NEIGHBOURS)[0].mean(axis=1)
        most = np.median(spacing) * np.where(seen_empty(self.sightings, points), 1, _ALONE)
        return replace(self, cloud=self.cloud[spacing <= most])

    def without_strays(self, shape: Built, pose: Pose) -> Look:
        """The same without the points that lie off a shape, where earlier looks have seen that it is not.

        Pixels that fly off the hand, as it comes near, may be too many to lie alone.
        """
        if self.noise <= QUIET:
            return self
        points = self.cloud[:, :3]
        is_stray = ~self.explained(shape, pose, points) & seen_empty(shape.sightings, pose.local(points))
        return self if is_stray.all() else replace(self, cloud=self.cloud[~is_stray])

    @property
    def missing(self) -> float:
        """The share of a surface that may seem to be missing, although it is there."""
        return _MISSING + SWOLLEN * self.noise / 2

    def strays(self, shape: Built, pose: Pose) -> float:
        """The share of the points that the shape does not explain."""
        return float(1 - self.explained(shape, pose, self.cloud[:, :3]).mean())

    def explained(self, shape: Built, pose: Pose, points: Array) -> Array:
        reach = max(0.0015, shape.tolerance + 0.001) + 2.5 * self.noise
        return np.abs(shape.visible_distance(pose.local(points))[0]) <= reach

    def sees_past(self, pose: Pose, points: Array) -> Array:
        return seen_empty(self.sightings, pose.apply(points[:, :3]))

    def agrees(self, shape: Built, pose: Pose) -> bool:
        if self.strays(shape, pose) > max(_STRAYS, 3 / len(self.cloud)):
            return False
        return bool(self.sees_past(pose, probes(shape)).mean() <= shape.seen_through + self.missing)


def located(shape: Built, kept: Array, expected: Pose | None, held: bool, look: Look) -> Pose | None:
    """Return a built shape's pose in a new look, or None if the look matches it nowhere.

    `kept` are the points from earlier looks, in the shape's frame.
    """
    points, poses = look.cloud[:: 1 + len(look.cloud) // _FITTED, :3], []

    def is_there(pose: Pose) -> bool:
        return look.strays(shape, pose) < 0.7 and look.sees_past(pose, kept).mean() < look.missing

    def fitted(points: Array, start: Pose) -> Pose:
        fit = fits_near(shape, points, start, look.noise, held, shape.error)[-1]
        as_it_is = np.sqrt(np.square(shape.visible_distance(start.local(points))[0]).mean())
        return start if as_it_is < fit.error + 1e-4 else fit.pose

    if expected is not None:
        fit = blended(_within_outline(shape, fitted(points, expected), look), expected, look.noise)
        if look.agrees(shape, fit):
            return fit
        # A shape that lacks a side fits a look at that side badly even in its true pose.
        familiar = points[look.explained(shape, expected, points)]
        poses = [fitted(familiar, expected)] if len(familiar) >= 12 else []
        poses = list(filter(is_there, [*poses, expected, fit]))
        if close := [pose for pose in poses if look.strays(shape, pose) < MANY]:
            return min(close, key=lambda pose: round(look.strays(shape, pose), 1))
    found = estimate_pose(shape, points, expected, look.noise, held, shape.error).pose
    found = _within_outline(shape, found, look)
    if look.agrees(shape, found):
        return found
    return next(filter(is_there, [*poses, found]), found if len(points) < GLIMPSE < len(kept) else None)


def _within_outline(shape: Built, pose: Pose, look: Look) -> Pose:
    """Slide a fitted pose horizontally until cameras no longer see through the shape; else return it as it is.

    The points alone leave a fit free to slide towards a side that no camera faces.
    """
    surface, slid = probes(shape), pose
    for _ in range(_SLIDES):
        out = surface[look.sees_past(slid, surface)]
        if len(out) <= (shape.seen_through + look.missing / 4) * len(surface):
            return slid if look.strays(shape, slid) <= look.strays(shape, pose) + _STRAYS else pose
        away = (slid.rotation @ shape.distance(out)[1].mean(axis=0)) * (1, 1, 0)
        slid = slid.shifted(-_SLIDE * away / (np.linalg.norm(away) + 1e-9))
    return pose
