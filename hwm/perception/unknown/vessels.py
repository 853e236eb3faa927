"""A wall under a rim, around a floor: a bowl, a cup or a bin, and whatever sticks out of it.

The cameras see little of a thin wall and often nothing of the floor, so pieces that only cover the points would leak.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise, product

import numpy as np

from hwm.geometry.convex import hull_part, moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity
from hwm.perception.unknown.evidence import Evidence, Guess
from hwm.perception.unknown.lumps import assembled, pieces
from hwm.perception.unknown.outlines import circle, polygon, rectangle

_WALL = 0.004  # [m]: a wall or a floor is at least this thick, and just this where one side is unseen.
_RIM, _WIDEST_RIM = 0.006, 0.015  # [m] below the top, and across.
_NARROWEST, _SHALLOWEST = 0.015, 0.006  # [m]: half the width, and the depth.
_MOST_SIDES = 16
_BEND = 0.002  # [m] that a wall may leave a straight line by.
# Times the noise by which a rim may seem too high. A cavity ends below that, so that what is in it surely is.
_RAISED = 2.0
_OUTSIDE = 0.004  # [m]: what is further beyond the rim is a handle or a spout.


@dataclass(frozen=True, eq=False)
class _Rim:
    """The outer outline of a vessel's rim, seen from above, as a convex polygon."""

    frame: Pose
    corners: Array
    """Anticlockwise about the frame's origin, (N, 2)."""
    radius: float | None = None
    """The radius of the circle that the corners approximate; None if the rim is not round."""

    @property
    def normals(self) -> Array:
        """The outward normal of the edge after each corner, (N, 2)."""
        edges = np.roll(self.corners, -1, axis=0) - self.corners
        return edges[:, ::-1] * (1, -1) / np.linalg.norm(edges, axis=1, keepdims=True)

    def insets(self, points: Array) -> Array:
        """Return how far inside the rim each point of the ground frame lies, in [m]; negative outside."""
        flat = self.frame.local(points)[:, :2]
        if self.radius is not None:
            return self.radius - np.linalg.norm(flat, axis=1)
        return ((self.corners * self.normals).sum(axis=1) - flat @ self.normals.T).min(axis=1)

    def ring(self, inset: float, height: float) -> Array:
        """Return the corners moved inwards by `inset` and up to `height`, (N, 3), in the rim's frame."""
        after, before = self.normals, np.roll(self.normals, 1, axis=0)
        mitres = (after + before) / (1 + (after * before).sum(axis=1, keepdims=True))
        return np.column_stack([self.corners - inset * mitres, np.full(len(mitres), height)])


def vessels(evidence: Evidence) -> Iterator[Guess]:
    """Yield a hollow shape for each rim outline that the evidence supports."""
    for rim in _rims(evidence):
        if _is_hollow(evidence, rim) and (guess := _vessel(evidence, rim)):
            yield guess


def with_cavity(evidence: Evidence, guess: Guess) -> Guess:
    """Return a lump with a box-shaped cavity added, if a camera has seen in between walls that stand all round."""
    points, top = evidence.points, evidence.top
    if len(walls := points[points[:, 2] > top / 3]) < 12:
        return guess
    centre, size, yaw = rectangle(walls)
    frame = Pose.at((*centre, 0), yaw)
    shares = frame.local(walls)[:, :2] / np.maximum(size / 2, 1e-6)
    half = size / 2 * (inner := np.percentile(np.abs(shares).max(axis=1), 2))
    if inner < 0.5 or half.min() < _NARROWEST or len(np.unique(_sectors(shares))) < 9:
        return guess
    mouth = np.array([(*(half * (x, y)), 0.8 * top) for x, y in product((-0.6, 0, 0.6), repeat=2)])
    if evidence.empty(frame.apply(mouth)).mean() < 0.3:
        return guess
    below = points[(np.abs(frame.local(points)[:, :2]) < 0.7 * half).all(axis=1), 2]
    floor = min(top / 3, float(np.median(below))) if len(below) > 3 else _WALL
    room = guess.pose.inverse() @ frame @ Pose.at((0, 0, (floor + top) / 2))
    cavity = Cavity(room.position, np.array([*(2 * half), top - floor]), rotation=room.rotation)
    return replace(guess, shape=replace(guess.shape, cavity=cavity))


def _rims(evidence: Evidence) -> Iterator[_Rim]:
    points = evidence.points[evidence.points[:, 2] > evidence.top - _RIM]
    if len(points) < 12:
        return
    if (found := circle(points, 0.007 + 3 * evidence.noise)) is not None:
        centre, sides = found[0], 12 if found[1] < 0.07 else _MOST_SIDES
        radii, sectors = np.linalg.norm(points[:, :2] - centre, axis=1), _sectors(points[:, :2] - centre)
        radius = float(np.median([radii[sectors == each].max() for each in np.unique(sectors)]))
        angles = (np.arange(sides) + 0.5) * 2 * math.pi / sides
        reach = 2 * radius / (1 + math.cos(math.pi / sides))  # As much outside the circle as inside.
        yield _Rim(Pose.at((*centre, 0)), reach * np.column_stack([np.cos(angles), np.sin(angles)]), radius)
    centre, size, yaw = rectangle(points)
    frame = Pose.at((*centre, 0), yaw)
    if size.min() > 2 * _NARROWEST:
        yield _Rim(frame, size / 2 * np.array([(1, 1), (-1, 1), (-1, -1), (1, -1)]))
        if len(corners := polygon(frame.local(points), _BEND, _MOST_SIDES)) > 2:
            yield _Rim(frame, corners)


def _sectors(points: Array) -> Array:
    """Which twelfth of a turn about the origin each lies in."""
    return np.floor(np.arctan2(points[:, 1], points[:, 0]) / (math.pi / 6))


def _is_hollow(evidence: Evidence, rim: _Rim) -> bool:
    """Whether the highest points go all round, and a camera has seen in between them."""
    half = float(rim.insets(rim.frame.position[None])[0])
    points = evidence.points[evidence.points[:, 2] > evidence.top - _RIM]
    insets = rim.insets(points)
    if half < _NARROWEST or (insets > min(_WIDEST_RIM + 0.1 * half, 0.6 * half)).mean() > 0.05:
        return False
    if len(np.unique(_sectors(rim.frame.local(points[insets > -_OUTSIDE])))) < 7:
        return False
    mouth = np.concatenate([rim.ring(share * half, evidence.top - _SHALLOWEST) for share in (0.5, 0.7, 0.9)])
    return bool(evidence.empty(rim.frame.apply(mouth)).mean() > 0.1)


def _vessel(evidence: Evidence, rim: _Rim) -> Guess | None:
    points, top = evidence.points, evidence.top
    insets, half = rim.insets(points), float(rim.insets(rim.frame.position[None])[0])
    middle = points[insets > 0.6 * half, 2]
    floor = max(_WALL / 2, float(np.median(middle))) if len(middle) > 3 else _WALL
    outside = insets < -_OUTSIDE - 2 * evidence.noise
    on_wall = ~outside & (points[:, 2] > floor + 0.0015 + 2 * evidence.noise)
    if top - floor < _SHALLOWEST or on_wall.sum() < 12:
        return None
    knots = _profile(points[on_wall, 2], insets[on_wall], floor, top)
    if knots[:, 2].max() > 0.9 * half:
        return None
    foot = knots[-1, 1]
    parts = [hull_part(np.concatenate([rim.ring(foot, 0.0), rim.ring(foot, floor)]))]
    for upper, lower in pairwise(knots):
        parts += _staves(rim, upper, lower)
    if handled := outside.sum() >= 5:
        # With the wall that is next to it, it is joined on.
        distances = np.linalg.norm(points[:, None] - points[outside], axis=2).min(axis=1)
        parts += pieces(evidence, points[(distances < 0.008) & (insets < knots[0, 1] + 0.001)], rim.frame, 3)
    guess = assembled("vessel", parts, rim.frame)
    mouth = rim.ring(knots[0, 2], max(top - _RAISED * evidence.noise, floor + _SHALLOWEST))
    low, high = np.array([*mouth.min(axis=0)[:2], floor]), mouth.max(axis=0)
    centre = guess.pose.local(rim.frame.apply((low + high) / 2))
    cavity = Cavity(centre, high - low, round=len(rim.corners) > 4)
    return replace(guess, shape=replace(guess.shape, cavity=cavity, round=bool(rim.radius) and not handled))


def _profile(heights: Array, insets: Array, floor: float, top: float) -> Array:
    """The wall from the rim down: two or three rows of a height, and the insets of its outside and inside."""
    levels, rows = np.linspace(top, floor, max(3, round((top - floor) / 0.005) + 1)), []
    for level in levels:
        if (near := np.abs(heights - level) <= 0.6 * (levels[0] - levels[1])).sum() >= 3:
            rows.append((heights[near].mean(), *np.percentile(insets[near], (10, 90))))
    seen = np.array(rows or [(top, *np.percentile(insets, (10, 90)))])[::-1]
    outer, inner = (np.interp(levels, seen[:, 0], seen[:, k]) for k in (1, 2))
    inner = np.maximum.accumulate(inner)  # What is hidden is no wider.
    inner = np.maximum(inner, outer[0] + _WALL)
    wall = np.column_stack([levels, np.minimum(outer, inner - _WALL), inner])

    def miss(knots: list[int]) -> float:
        return max(
            np.abs(np.interp(-levels, -levels[knots], wall[knots, k]) - wall[:, k]).max() for k in (1, 2)
        )

    if miss([0, -1]) <= _BEND:
        return wall[[0, -1]]
    return wall[min(([0, k, -1] for k in range(1, len(levels) - 1)), key=miss)]


def _staves(rim: _Rim, upper: Array, lower: Array) -> Iterator[Part]:
    """Yield the convex pieces of the wall between two rows of its profile, one for each edge of the rim."""
    rings = np.array([rim.ring(inset, knot[0]) for knot in (upper, lower) for inset in knot[1:]])
    for index, (x, y) in enumerate(rim.normals):
        # In a frame of its own a stave has a tight box, which is what clearance goes by.
        frame = Pose.at((0, 0, 0), math.atan2(y, x))
        yield moved_part(
            hull_part(frame.local(rings[:, [index, (index + 1) % len(rim.corners)]].reshape(-1, 3))), frame
        )
