"""Fitting a known shape to observed points."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.geometry.shapes import Shape
from hwm.geometry.stability import TOPPLED

# How far a fit is expected to lie from its start: x, y, z in [m], then two tilts and yaw in [rad].
_LEVEL = np.array([0.004, 0.004, 0.004, 1e-4, 1e-4, 0.1])
_FREE = np.array([0.004, 0.004, 0.004, 0.05, 0.05, 0.1])
_LOOSE = 12.0
NOISY = 0.001
"""The depth noise, in [m], from which one fit is less sure than what was expected."""
_SUNK = 0.008  # [m]
_BY_CHANCE = 1.5  # Times a good error, that the right pose may have with few points or some strays.
_DOUBT = 0.0004  # [m] by which a model must fit better on its side or its head than upright.


@dataclass(frozen=True)
class Fit:
    """A shape's pose as fitted to some points, and how well it fits."""

    pose: Pose
    error: float
    """The root mean square distance of the points from the surface, far ones capped, in [m]."""


def estimate_pose(
    shape: Shape, points: Array, expected: Pose | None, noise: float, held: bool = False, slack: float = 0.0
) -> Fit:
    """Fit a shape's pose to world points, (N, 3), whose depth has the standard deviation `noise`.

    It tries starts near `expected`, then upright ones, then tilted ones, and stops once a fit is good enough.
    `slack` is the error that the shape itself is known to have, in [m].
    """
    good = good_error(shape, noise) + slack
    fits = [] if expected is None else fits_near(shape, points, expected, noise, held, slack)
    if fits and fits[-1].error <= good:
        return fits[-1]
    found = _fit_anywhere(shape, points, fits, noise, good, held)
    if expected is None or held or noise <= NOISY or fits[0].error > _BY_CHANCE * good:
        return found
    # In noise, a squat thing may fit a little better on its side. But it cannot turn over without going anywhere.
    is_in_place = found.pose.distance(expected) < shape.size.min() / 2
    return fits[0] if is_in_place and found.pose.lean(expected) > TOPPLED else found


def _fit_anywhere(shape: Shape, points: Array, near: list[Fit], noise: float, good: float, held: bool) -> Fit:
    """The best of some fits, and of those from starts that owe nothing to where the shape is expected."""
    fits = list(near)
    stages = ((_LEVEL, _level_starts), (_LEVEL, _cornered_starts), (_FREE, _tilted_starts))
    for spread, starts in stages:
        for start in starts(shape, points):
            fit = refine(shape, points, start, spread * np.where(spread > 0.001, _LOOSE, 1), noise)
            fits.append(
                replace(fit, error=fit.error + _DOUBT + good) if _is_sunk(shape, fit.pose, points) else fit
            )
            if (
                fits[-1].error <= good and shape.mesh is None and noise <= NOISY
            ):  # Noise would pass a wrong yaw.
                return fits[-1]
        if min(fit.error for fit in fits) <= good:
            break
    # A book, or a basket that is seen in part, fits about as well upside down.
    doubt = 0.0 if shape.mesh is None or held else _DOUBT
    return min(fits, key=lambda fit: fit.error + doubt * (fit.pose.tilt > 0.3))


def upright_pose(shape: Shape, points: Array, expected: Pose | None, noise: float) -> Pose:
    """As `estimate_pose`, for a tenth of its worst cost: it tries only the expected pose and a few upright ones."""
    fits = [] if expected is None else fits_near(shape, points, expected, noise, False, 0.0)
    spread = _LEVEL * np.where(_LEVEL > 0.001, _LOOSE, 1)
    for start in _level_starts(shape, points):
        if fits and fits[-1].error <= good_error(shape, noise) and (noise <= NOISY or expected):
            break
        fits.append(refine(shape, points, start, spread, noise))
    return min(fits, key=lambda fit: fit.error).pose


def fits_near(
    shape: Shape, points: Array, expected: Pose, noise: float, held: bool, slack: float
) -> list[Fit]:
    """Return the fits that start from `expected`: an upright one, and then a free one if that is not good enough."""
    fits = []
    if not held and expected.tilt < 0.15:
        fits.append(refine(shape, points, Pose.at(expected.position, expected.yaw), _LEVEL, noise))
    if not fits or fits[0].error > good_error(shape, noise) + slack:
        fits.append(refine_freely(shape, points, expected, noise))
    return fits


def refine_freely(shape: Shape, points: Array, start: Pose, noise: float) -> Fit:
    """Improve a pose, which may tilt as well as shift and turn."""
    return refine(shape, points, start, _FREE, noise)


def refine(shape: Shape, points: Array, start: Pose, spread: Array, noise: float) -> Fit:
    """Improve the pose `start` by Gauss-Newton on the points' signed distances.

    `spread`, (6,), is the prior's standard deviation about `start`, which holds what the points leave open.
    """
    pose, prior = start, (max(noise, 0.0005) / spread) ** 2
    moved, jacobian = np.zeros(6), np.empty((len(points), 6))
    cap = 3 * noise + 0.002
    for iteration in range(15):
        distances, normals = shape.visible_distance(pose.local(points))
        jacobian[:, :3] = normals = normals @ pose.rotation.T
        arms = points - pose.position
        for k in range(3):
            jacobian[:, 3 + k] = arms[:, k - 2] * normals[:, k - 1] - arms[:, k - 1] * normals[:, k - 2]
        weighted = jacobian.T * (cap / np.maximum(cap, np.abs(distances)))
        step = np.linalg.solve(weighted @ jacobian + np.diag(prior), weighted @ distances - prior * moved)
        if iteration == 14 or (np.abs(step[:3]).max() < 1e-4 and np.abs(step[3:]).max() < 3e-3):
            break
        pose = Pose.of(pose.position + step[:3], rotation_about(step[3:]) @ pose.rotation)
        moved[:3], moved[3:] = (
            pose.position - start.position,
            rotation_vector(pose.rotation @ start.rotation.T),
        )
    return Fit(pose, capped_error(distances, cap))


def _is_sunk(shape: Shape, pose: Pose, points: Array) -> bool:
    """Return whether a pose puts the shape into the table although its points are above it."""
    return bool(pose.apply(shape.surface)[:, 2].min() < -_SUNK < points[:, 2].min())


def good_error(shape: Shape, noise: float) -> float:
    """Return the error, in [m], up to which a fit is accepted."""
    # Curved surfaces are drawn with facets.
    return 1.25 * noise + (0.0007 if shape.round or shape.mesh else 0.0004)


def capped_error(distances: Array, cap: float) -> float:
    """Their root mean square, with none counted as more than `cap`."""
    return math.sqrt(float(np.minimum(distances**2, cap**2).mean()))


def _centre(points: Array, height: float) -> Array:
    low, high = np.percentile(points, (2, 98), axis=0)
    return np.array([*(low + high)[:2] / 2, high[2] - height / 2])


def _level_starts(shape: Shape, points: Array) -> Iterator[Pose]:
    centre = _centre(points, shape.size[2])
    simple = len(shape.parts) == 1 and shape.mesh is None
    for yaw in (0,) if shape.round else (0, 90, 45, 135, 22, 112) if simple else range(0, 360, 30):
        yield Pose.at(centre, math.radians(yaw))


def _cornered_starts(shape: Shape, points: Array) -> Iterator[Pose]:
    """Yield upright starts with the points in each corner of the shape, for a body that is partly hidden."""
    for start in _level_starts(shape, points):
        unseen = np.maximum(shape.size - np.ptp(start.local(points), axis=0), 0)[:2] / 2
        if unseen.max() > 0.01:
            yield from (start @ Pose.at((*(unseen * signs), 0)) for signs in product((-1, 1), repeat=2))


def _tilted_starts(shape: Shape, points: Array) -> Iterator[Pose]:
    quarter = math.pi / 2
    turns = [
        (0, 0, 0),
        (quarter, 0, 0),
        (0, quarter, 0),
        (quarter / 2, 0, 0),
        (-quarter / 2, 0, 0),
        (math.pi, 0, 0),
    ]
    for turn in turns:
        rotation = rotation_about(turn)
        centre = _centre(points, float(np.abs(rotation[2]) @ shape.size))
        for yaw in range(0, 180 if len(shape.parts) == 1 and shape.mesh is None else 360, 45):
            yield Pose.at(centre, math.radians(yaw)) @ Pose.of((0, 0, 0), rotation)
