"""Placing things together on what could tip: so that it stays up after each of them, by as much as can be."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from hwm.collision.tolerances import FINGER, LOAD_MARGIN, STEP
from hwm.geometry.pose import Array
from hwm.sampling.counts import FEW, MANY, MULTITUDE
from hwm.world.bearing import centre_of_mass, footholds, neighbours
from hwm.world.keyframe import carried_objects
from hwm.world.relations import support
from hwm.world.scene import Scene, WorldState

_AMPLE = STEP  # [m] from the weight to the edge of what bears it. With more, no error of placing tips it.
_LAYOUTS = MULTITUDE  # That are improved side by side.
_ROUNDS = 2 * MANY  # In each, every layout has one of its things moved.


@dataclass(frozen=True, eq=False)
class Footing:
    """A body with all that it carries, and the outline within which their weight has to stay."""

    mass: float
    moment: Array
    """That mass times the place of its centre, seen from above."""
    edges: Array
    """Rows of an outward normal and an offset, (E, 3)."""
    is_hinged: bool = False
    """It swings until it is balanced, so the last load counts most. Till then, things slide on it if it tilts."""

    def margins(self, masses: Array, places: Array) -> Array:
        """How far inside the outline the weight is after each of K more things, for places (N, K, 2): (N, K)."""
        moments = self.moment + np.cumsum(masses[:, None] * places, axis=1)
        centres = moments / (self.mass + np.cumsum(masses))[:, None]
        margins = -(centres @ self.edges[:, :2].T + self.edges[:, 2]).max(axis=2)
        return margins[:, -1:] + margins / FEW if self.is_hinged else margins


@dataclass(frozen=True, eq=False)
class Load:
    """A thing that is to be set down."""

    mass: float
    places: Array
    """Where its middle may be, in the frame of the destination's map, (N, 2)."""
    weights: Array
    """Where its centre of mass then is, in the world, (N, 2)."""
    half: Array
    """Of its outline, along that frame's axes."""
    doubt: float = 0.0
    """The standard deviation of its mass."""


def footings(scene: Scene, state: WorldState, target: str, without: str) -> list[Footing]:
    """Those of a target and of each loose or freely hinged thing under it. `without` is about to leave them."""
    found, name = list[Footing](), target
    for _ in state.poses:
        is_hinged = state.shape(scene, name).swings_freely
        if name not in scene.movable and not is_hinged:
            break
        load = [x for x in carried_objects(scene, state, name) if x != without]
        pile = load if is_hinged else [name, *load]
        masses = np.array([state.physical(scene, x).mass for x in pile])
        moment = masses @ np.array([centre_of_mass(scene, state, x)[:2] for x in pile]).reshape(-1, 2)
        if is_hinged:
            return [*found, Footing(masses.sum(), moment, _hinge_edges(scene, state, name), True)]
        feet = [footholds(scene, state, name, x) for x in neighbours(scene, state, name) if x not in load]
        if not sum(map(len, feet)):
            break
        found.append(Footing(masses.sum(), moment, _edges(np.concatenate(feet))))
        if (place := support(scene, state, name)) is None or not place.args[1:]:
            break
        name = place.args[1]
    return found


def could_tip(under: Sequence[Footing], loads: Sequence[Load]) -> bool:
    """Whether it would with all of the loads at the worst of the first one's places."""
    total, places = np.array([sum(load.mass for load in loads)]), loads[0].weights[:, None]
    return any(footing.margins(total, places).min() < _AMPLE / 2 for footing in under)


def balanced_choices(under: Sequence[Footing], loads: Sequence[Load]) -> list[int]:
    """Indices into the first load's places: those of the best layouts of all the loads, the best first."""
    rng, masses = np.random.default_rng(0), np.array([load.mass for load in loads])
    counts, halves = np.array([len(load.places) for load in loads]), np.array([load.half for load in loads])
    doubts = np.array([load.doubt for load in loads])
    apart = halves[:, None] + halves + FINGER

    def scores(layouts: Array) -> Array:
        places = np.stack([load.places[layouts[:, k]] for k, load in enumerate(loads)], axis=1)
        weights = np.stack([load.weights[layouts[:, k]] for k, load in enumerate(loads)], axis=1)
        overlaps = np.triu((apart - np.abs(places[:, :, None] - places[:, None])).min(axis=3).clip(0), 1)
        margins = np.min([footing.margins(masses, weights).min(axis=1) for footing in under], axis=0)
        # An error of a mass tips it the more, the further out that thing lies.
        arms = np.linalg.norm(weights - np.average(weights, axis=1, weights=masses)[:, None], axis=2)
        margins -= 2 * np.linalg.norm(doubts * arms, axis=1) / (under[0].mass + masses.sum())
        return margins - 2 * overlaps.sum(axis=(1, 2))

    layouts = rng.integers(counts, size=(_LAYOUTS, len(loads)))
    best = scores(layouts)
    for number in range(_ROUNDS):
        varied, moved = layouts.copy(), number % len(loads)
        varied[:, moved] = rng.integers(counts[moved], size=_LAYOUTS)
        is_better = (found := scores(varied)) > best
        layouts[is_better], best[is_better] = varied[is_better], found[is_better]
    return list(dict.fromkeys(layouts[np.argsort(-best, kind="stable"), 0].tolist()))


def _edges(points: Array) -> Array:
    from scipy.spatial import ConvexHull

    patch = LOAD_MARGIN * np.array([(1, 0), (0, 1), (-1, 0), (0, -1)])  # A line or a point has no hull.
    return np.asarray(ConvexHull((points[:, None, :2] + patch).reshape(-1, 2)).equations)


def _hinge_edges(scene: Scene, state: WorldState, name: str) -> Array:
    """The two sides of its axis."""
    joint, pose = state.shape(scene, name).joint, state.poses[name]
    assert joint is not None
    x, y, _ = pose.rotation @ joint.axis
    edge = np.array([-y, x, np.array([y, -x]) @ pose.apply(joint.origin)[:2]])
    return np.array([edge, -edge])
