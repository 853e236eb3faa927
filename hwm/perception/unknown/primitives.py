"""The box, the ball, and the stack of cylinders that best explain a body's points."""

from __future__ import annotations

from collections.abc import Callable, Iterator

import numpy as np

from hwm.geometry import catalog
from hwm.geometry.distance import BOX, CYLINDER, SPHERE, solid_row, union_distance
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.unknown.evidence import Evidence, Guess
from hwm.perception.unknown.outlines import circle, rectangle

THINNEST = 0.003  # [m]
_FITTED = 300
_STEP, _MOST_STEPS = 0.002, 5  # [m] by which the radii of a stack's cylinders differ, and their number.

_Solid = Callable[[Array], tuple[Array, Pose]]
"""From parameters to a size and a pose."""


def primitives(evidence: Evidence) -> Iterator[Guess]:
    """Yield the best-fitting box and cylinder, and the best sphere if it touches the ground."""
    points, top = evidence.points, evidence.top
    centre, size, yaw = rectangle(points)
    yield _fitted(catalog.box, BOX, _box, [*centre, *size, top, yaw * 0.02], evidence)
    sides = points[points[:, 2] < top - 0.002 - 2 * evidence.noise]
    centre, radius = circle(sides, 0.002 + 4 * evidence.noise) or (centre, size.max() / 2)
    yield _fitted(catalog.cylinder, CYLINDER, _cylinder, [*centre, 2 * radius, top], evidence)
    ball = _fitted(catalog.sphere, SPHERE, _ball, [*centre, top / 2, top], evidence)
    if abs(ball.pose.position[2] - ball.shape.size[2] / 2) < THINNEST + evidence.noise:
        yield ball


def stack(evidence: Evidence) -> Iterator[Guess]:
    """Yield a stack of coaxial cylinders, such as a bottle, if the points allow one."""
    points, top, step = evidence.points, evidence.top, _STEP + 2 * evidence.noise
    if (ring := circle(points[points[:, 2] < 0.6 * top], step)) is None:
        return
    radii = np.linalg.norm(points[:, :2] - ring[0], axis=1)
    parts, bottom = list[Part](), 0.0
    while (above := points[:, 2] > bottom + 0.001 + 2 * evidence.noise).any():
        widest = above & (radii > radii[above].max() - step)
        radius, end = float(np.median(radii[widest])), float(points[widest, 2].max())
        if len(parts) == _MOST_STEPS or radius < THINNEST:
            return
        parts.append(
            Part(
                "cylinder", (2 * radius, 2 * radius, end - bottom), Pose.at((0, 0, (bottom + end - top) / 2))
            )
        )
        bottom = end
    if len(parts) > 1:
        size = np.array([*parts[0].size[:2], top])
        yield Guess(Shape("turned", size, tuple(parts), round=True), Pose.at((*ring[0], top / 2)))


def closed_down(guess: Guess) -> Guess:
    """Grow a sphere until it touches the ground, as its facets make it look small.

    Other guesses stay as they are.
    """
    if guess.shape.kind != "sphere":
        return guess
    return Guess(catalog.sphere(np.maximum(guess.shape.size, 2 * guess.pose.position[2])), guess.pose)


def _box(values: Array) -> tuple[Array, Pose]:
    # The yaw is given as the way that a point 2 cm from the axis goes, so that all values are lengths.
    return values[2:5], Pose.at((*values[:2], values[4] / 2), values[5] / 0.02)


def _cylinder(values: Array) -> tuple[Array, Pose]:
    return values[[2, 2, 3]], Pose.at((*values[:2], values[3] / 2))


def _ball(values: Array) -> tuple[Array, Pose]:
    return values[[3, 3, 3]], Pose.at(values[:3])


def _fitted(
    build: Callable[[Array], Shape], kind: float, solid: _Solid, start: list[float], evidence: Evidence
) -> Guess:
    """Fit a primitive's size and pose by Gauss-Newton.

    A face that no camera has seen stays at the outermost point.
    """
    points = evidence.raw[:: 1 + len(evidence.raw) // _FITTED]
    if (
        not evidence.shows_top and kind != SPHERE
    ):  # The sides' noise would be taken for a top, and pull it down.
        points = points[points[:, 2] <= evidence.top - 4 * evidence.noise]
    values, cap = np.array(start), 0.0005 + 2 * evidence.noise

    def distances(values: Array) -> Array:
        return union_distance(solid_row(kind, *solid(values))[None], points)[0]

    for _ in range(10):
        now = distances(values)
        slopes = np.array([distances(values + nudge) - now for nudge in 1e-5 * np.eye(len(values))]) / 1e-5
        weighted = slopes * (cap / np.maximum(cap, np.abs(now)))
        step = np.linalg.solve(weighted @ slopes.T + 0.3 * np.eye(len(values)), weighted @ now)
        values = values - step
        if np.abs(step).max() < 5e-5:
            break
    size, pose = solid(values)
    return Guess(build(np.maximum(size, THINNEST)), pose)
