"""The turns that leave a shape looking as it did: about its z, as with a bowl, or over, as with a box."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache
from itertools import permutations, product

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.geometry.shapes import Shape

_POINTS = 4000
# Shares: of the width, by which a point may be off the profile, and of the points.
_SLACK, _STRAYS = 0.02, 0.02
_UNSEEN = 0.004  # [m], about a pixel of the default cameras: surfaces that differ by less look the same.
_FACETS = 0.025  # The share of a shape's least extent by which the facets of a curved surface lie off it.
_STEPS = 48  # Angles in a full turn. Half a step is well within the 15 degrees that `upright` allows.
_PROBES, _FIRST_PROBES = 300, 12  # Points that test a turn, and the few that rule most turns out.
_SAME = 0.00075  # [m]: surfaces that differ by less are the same. A box of 40 by 42 mm is not square.
_SAME_SHARE = 0.02  # Of a small shape's width, where that is less, so that a nut's corners still count.
_MESH_STRAYS = 0.002  # The share of a mesh's points that may be off, since its distances are sampled.
_MOST_FOLDS = 12  # The most equal sides that a prism is tried for.
_FLIP_AXES = (
    120  # Level axes of a half turn, 1.5 degrees apart: those of prisms with 3, 4, 5, 6, 8, 10 or 12 sides.
)
_ANY_ANGLES = (1.0, 2.3)  # [rad]: a shape that both leave the same is round, since no prism has such turns.
_DISTINCT = 0.25  # [rad]: turns that differ by less are one. It is under half the step of the finest prism.


def _turn(azimuth: float, angle: float) -> Pose:
    """About a level axis. Both arguments are in quarter turns."""
    axis = np.array([math.cos(azimuth * math.pi / 2), math.sin(azimuth * math.pi / 2), 0.0])
    return Pose.of((0, 0, 0), rotation_about(axis * angle * math.pi / 2).round(12))


SIDES_UP = (Pose(), _turn(0, 2), *(_turn(azimuth, 1) for azimuth in range(4)))
"""A turn for each side of a box that can be its top, beginning with none."""


@dataclass(frozen=True, eq=False)
class Symmetry:
    """The turns that carry a shape's surface onto itself. Unlike `hidden_turns`, they do not go by a camera."""

    centre: Array
    """The point that they leave in place, in the shape's frame."""
    turns: tuple[Array, ...]
    """Rotation matrices, with the identity first."""
    axes: tuple[int, ...]
    """The shape's own axes about which any further turn will do: one for a cylinder, and three for a ball."""

    def alike(self, pose: Pose, near: Pose) -> list[Pose]:
        """The poses in which the shape looks as it does at `pose`. Where it is round, it is turned as `near` is."""
        centre = pose.apply(self.centre)
        rotations = (self._nearest(pose.rotation @ turn, near.rotation) for turn in self.turns)
        return [Pose.of(centre - rotation @ self.centre, rotation) for rotation in rotations]

    def _nearest(self, rotation: Array, near: Array) -> Array:
        if len(self.axes) != 1:
            return near if self.axes else rotation
        (axis,), rest = self.axes, rotation.T @ near
        first, second = (axis + 1) % 3, (axis + 2) % 3
        angle = math.atan2(
            rest[second, first] - rest[first, second], rest[first, first] + rest[second, second]
        )
        return np.asarray(rotation @ rotation_about(angle * np.eye(3)[axis]))


@lru_cache(maxsize=256)
def symmetry_of(shape: Shape) -> Symmetry:
    """It is sought among the turns of a cube, and those of prisms along each of the shape's own axes."""
    centre, points = _hull_centre(shape), _dense_probes(shape)
    slack = min(_SAME, _SAME_SHARE * float(np.median(shape.size)))

    def misfit(turn: Array) -> float:
        """How far the turned surface stands out of the shape. The first few points rule most turns out."""
        for some in (points[:_FIRST_PROBES], points):
            outside = _outside(shape, (some - centre) @ turn.T + centre)
            if (outside > slack).sum() > (0 if shape.mesh is None else 1 + _MESH_STRAYS * len(some)):
                return math.inf
        return float(outside.mean())

    def is_round_about(axis: int) -> bool:
        spins = (rotation_about(angle * np.eye(3)[axis]) for angle in _ANY_ANGLES)
        return (shape.round and axis == 2) or all(misfit(spin) < math.inf for spin in spins)

    axes = tuple(filter(is_round_about, range(3)))
    if len(axes) > 1:
        return Symmetry(centre, (np.eye(3),), (0, 1, 2))
    if axes:
        flip = rotation_about(math.pi * np.eye(3)[axes[0] - 1])
        return Symmetry(centre, (np.eye(3), flip) if misfit(flip) < math.inf else (np.eye(3),), axes)
    misfits = np.array([misfit(turn) for turn in _prism_turns()])
    kept = [Pose()]
    for index in np.argsort(misfits.round(7), kind="stable")[: np.isfinite(misfits).sum()]:
        turn = Pose.of((0, 0, 0), _prism_turns()[index])
        if all(turn.angle(other) > _DISTINCT for other in kept):
            kept.append(turn)
    return Symmetry(centre, tuple(turn.rotation for turn in kept), ())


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


def _dense_probes(shape: Shape) -> Array:
    """Enough points on the surface to find a small notch. The first few are spread all over it."""
    points = shape.surface if shape.mesh is None else shape.mesh.sample(_POINTS)[0]
    return np.concatenate([points[spread_out(points, _FIRST_PROBES)], points])


def _outside(shape: Shape, points: Array) -> Array:
    """How far points lie outside a shape. Those on the mesh that it shows do not, whatever its solids are."""
    distances = np.maximum(shape.distance(points)[0], 0.0)
    if shape.mesh is not None and (out := distances > 0).any():
        distances[out] = np.minimum(distances[out], np.abs(shape.visible_distance(points[out])[0]))
    return distances


def _hull_centre(shape: Shape) -> Array:
    """The centroid of the convex hull, which every symmetry leaves in place. The centre of the extents may move."""
    from scipy.spatial import ConvexHull

    points = shape.corners if shape.mesh is None else shape.mesh.vertices
    middle = points.mean(axis=0)
    corners = points[ConvexHull(points, qhull_options="QJ").simplices] - middle
    volumes = np.abs(np.linalg.det(corners))
    return np.asarray(middle + volumes @ corners.sum(axis=1) / 4 / volumes.sum()).round(7)


@lru_cache(maxsize=1)
def _prism_turns() -> tuple[Array, ...]:
    """The cube's come first, so that they are preferred to others that fit as well."""
    shares = sorted({k / folds for folds in range(2, _MOST_FOLDS + 1) for k in range(1, folds)})
    turns = list(_cube_turns())
    for axis, first, second in (np.roll(np.eye(3), k, axis=0) for k in range(3)):
        turns += [rotation_about(math.tau * share * axis) for share in shares]
        for angle in np.linspace(0, math.pi, _FLIP_AXES, endpoint=False):
            turns.append(rotation_about(math.pi * (math.cos(angle) * first + math.sin(angle) * second)))
    return tuple(turns)


def _cube_turns() -> Iterator[Array]:
    for order, signs in product(permutations(range(3)), product((1.0, -1.0), repeat=3)):
        turn = np.eye(3)[list(order)] * signs
        if np.linalg.det(turn) > 0:
            yield turn
