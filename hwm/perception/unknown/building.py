"""From the evidence to the simplest shape that agrees with it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.unknown.evidence import Evidence, Guess, Sighting, probes, seen_empty
from hwm.perception.unknown.lumps import lump
from hwm.perception.unknown.primitives import primitives, stack
from hwm.perception.unknown.vessels import vessels

_SEEN_THROUGH = 0.04  # The share of a surface that may seem to be missing.
_NEIGHBOURS = 12


@dataclass(frozen=True, eq=False)
class Built(Shape):
    """A shape that perception has built, with what it takes to follow it and to better it."""

    ground: Pose = field(default_factory=Pose)
    """The ground frame, in the shape's."""
    sightings: tuple[Sighting, ...] = ()
    """In the shape's frame."""
    error: float = 0.0
    """The root mean square of the gaps between it and the points that it was built from, in [m]."""
    tolerance: float = 0.0
    """The gap that nearly all of them are within."""
    seen_through: float = 0.0
    """The share of its surface that those looks saw past."""

    def visible_distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        return self.distance(points, travel)  # Its mesh only draws its parts.


def build(points: Array, sightings: tuple[Sighting, ...], noise: float) -> Built:
    """The shape for points and sightings that are given in the ground frame."""
    evidence = (
        Evidence(_smoothed(points), sightings, noise / 2)
        if noise > 0.0005
        else Evidence(points, sightings, noise)
    )
    guess = _simplest(evidence)
    gaps, into = guess.gaps(evidence.points), guess.pose.inverse()
    tolerance = float(np.percentile(gaps, 98))
    return Built(
        **{each.name: getattr(guess.shape, each.name) for each in fields(Shape)},
        ground=into,
        sightings=tuple(each.moved(into) for each in sightings),
        error=_rms(np.minimum(gaps, tolerance)),
        tolerance=tolerance,
        seen_through=_seen_through(evidence, guess),
    )


def _simplest(evidence: Evidence) -> Guess:
    solids = sorted(primitives(evidence), key=lambda guess: _rms(guess.gaps(evidence.points)))
    for guesses, tolerance, share in (
        (solids, 0.0015, 0.03),
        (stack(evidence), 0.002, 0.03),
        (vessels(evidence), 0.003, 0.08),
    ):
        for guess in guesses:
            if _explains(evidence, guess, tolerance + 2.5 * evidence.noise, share):
                return guess
    return lump(evidence)


def _explains(evidence: Evidence, guess: Guess, tolerance: float, share: float) -> bool:
    """Whether at most that share of the points lies further off than `tolerance`, and no camera sees through it."""
    gaps = guess.gaps(evidence.points)
    # A few points that are far off are a handle, and no error.
    far = (gaps > 2 * tolerance + 0.003).sum() >= 3 + share**2 * len(gaps)
    return not far and (gaps > tolerance).mean() <= share and _seen_through(evidence, guess) <= _SEEN_THROUGH


def _seen_through(evidence: Evidence, guess: Guess) -> float:
    return float(seen_empty(evidence.sightings, guess.pose.apply(probes(guess.shape))).mean())


def _rms(values: Array) -> float:
    return float(np.sqrt(np.square(values).mean()))


def _smoothed(points: Array) -> Array:
    """Each point moved onto the plane of its neighbours. A hull would otherwise grow by the worst of the noise."""
    from scipy.spatial import cKDTree

    near = points[cKDTree(points).query(points, min(_NEIGHBOURS, len(points)))[1]]
    centres = near.mean(axis=1)
    spread = near - centres[:, None]
    normals = np.linalg.eigh(spread.transpose(0, 2, 1) @ spread)[1][..., 0]
    return points - ((points - centres) * normals).sum(axis=1, keepdims=True) * normals
