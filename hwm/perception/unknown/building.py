"""From the evidence to the simplest shape that agrees with it."""

from __future__ import annotations

from dataclasses import dataclass, field, fields
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.unknown.evidence import QUIET, Evidence, Guess, Sighting, probes, seen_empty
from hwm.perception.unknown.lumps import lump
from hwm.perception.unknown.primitives import closed_down, primitives, stack
from hwm.perception.unknown.vessels import vessels, with_cavity

_NEIGHBOURS = 12
_LEFT = 0.7  # The share of the noise that is left once each point has been smoothed with so many.
SWOLLEN = (
    60.0  # The share of a surface that is seen through for each metre of noise, which swells a fitted shape.
)


class _Slack(NamedTuple):
    """How far a guessed shape may disagree with the evidence, and still be accepted."""

    gap: float
    """How far a point may lie off a shape, in [m]."""
    strays: float
    """The share of the points that may lie further."""
    seen_through: float
    """The share of the surface that may seem to be missing."""


_EXACT = _Slack(0.0017, 0.03, 0.04)
_ROUGH = _Slack(0.003, 0.12, 0.22)  # Many a real wall is thinner than a built one.


class Relief:
    """The offsets of observed points from a built shape's surface, interpolated over that surface.

    Without it, a dent in a lid would pull every fit down.
    """

    def __init__(self, points: Array, heights: Array) -> None:
        from scipy.spatial import cKDTree

        self._tree, self._heights = cKDTree(points), np.append(heights, 0.0)

    def at(self, points: Array, own: bool = False) -> Array:
        """Return the offset at each point, in [m], which fades to 0 where nothing was seen.

        With `own`, the points are the observed ones, and each is left out of its own estimate.
        """
        distances, nearest = self._tree.query(points, np.arange(1, 4) + own, distance_upper_bound=0.012)
        weights = 1 / (distances + 0.001) ** 2
        return (weights * self._heights[nearest]).sum(axis=1) / (weights.sum(axis=1) + 1 / 0.02**2)


@dataclass(frozen=True, eq=False)
class Built(Shape):
    """A shape that perception has reconstructed, with the evidence that it needs to track and refine it."""

    ground: Pose = field(default_factory=Pose)
    """The ground frame, in the shape's."""
    sightings: tuple[Sighting, ...] = ()
    """In the shape's frame."""
    relief: Relief | None = None
    """None if the surface that was seen is that of the parts."""
    error: float = 0.0
    """The root mean square of `visible_distance` that is to be expected of points without noise, in [m]."""
    tolerance: float = 0.0
    """The distance from the surface within which nearly all observed points lie, in [m]."""
    seen_through: float = 0.0
    """The share of its surface that its own sightings saw past."""

    def visible_distance(self, points: Array, travel: float = 0.0) -> tuple[Array, Array]:
        distances, normals = self.distance(points, travel)
        return distances if self.relief is None else distances - self.relief.at(points), normals


def build(points: Array, sightings: tuple[Sighting, ...], noise: float) -> Built:
    """Reconstruct the simplest shape that explains points and sightings, which are given in the ground frame."""
    evidence = Evidence(points, points, sightings, noise)
    if noise > QUIET:
        evidence = Evidence(points, _smoothed(points), sightings, _LEFT * noise)
    guess = closed_down(_simplest(evidence))
    into, relief = guess.pose.inverse(), None
    local = into.apply(evidence.points)
    distances = guess.shape.distance(local)[0]
    if _rms(distances) > QUIET + evidence.noise:
        relief = Relief(local, distances)
        distances = distances - relief.at(local, own=True)
    tolerance = float(np.percentile(np.abs(distances), 98))
    return Built(
        **{each.name: getattr(guess.shape, each.name) for each in fields(Shape)},
        ground=into,
        sightings=tuple(each.moved(into) for each in sightings),
        relief=relief,
        error=_rms(np.minimum(np.abs(distances), tolerance)),
        tolerance=tolerance,
        seen_through=_seen_through(evidence, guess),
    )


def _simplest(evidence: Evidence) -> Guess:
    solids = sorted(primitives(evidence), key=lambda guess: _misfit(evidence, guess))
    for guesses, slack in ((solids, _EXACT), (stack(evidence), _EXACT), (vessels(evidence), _ROUGH)):
        for guess in guesses:
            if _explains(evidence, guess, slack):
                return guess
    return with_cavity(evidence, lump(evidence))


def _explains(evidence: Evidence, guess: Guess, slack: _Slack) -> bool:
    distances, tolerance = guess.distances(evidence.points), slack.gap + 2.5 * evidence.noise
    # A few points that are far off are a handle, and no error.
    far = (distances > 2 * tolerance + 0.003).sum() >= 3 + slack.strays**2 * len(distances)
    close = not far and (distances > tolerance).mean() <= slack.strays
    return close and _seen_through(evidence, guess) <= slack.seen_through + SWOLLEN * evidence.noise


def _misfit(evidence: Evidence, guess: Guess) -> float:
    """In [m]. The noisier the points, the more the outline counts."""
    return _rms(guess.distances(evidence.points)) + 2 * evidence.noise * _seen_through(evidence, guess)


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
