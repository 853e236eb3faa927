"""Following unknown bodies from look to look, and building a shape anew only when a look contradicts it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.perception.unknown.building import Built, build
from hwm.perception.unknown.evidence import Sighting
from hwm.perception.unknown.ground import Ground, ground_under
from hwm.perception.unknown.locating import GLIMPSE, MANY, Look, located
from hwm.perception.unknown.turning import Turned, top_up
from hwm.world.protocols import View
from hwm.world.scene import Belief, Scene

MOST_POINTS = 1024
_SIGHTINGS = 8
_NEW = 0.003  # [m] from the nearest kept point, beyond which a point shows something new.
_HOVER, _AIRBORNE = 0.0015, 0.02  # [m] between an underside and its support: a wrong guess, and a fall.
_TOP = 0.15  # The share of a look's points that must be on a top, for it to tell a height.
_UPRIGHT = 0.03  # [rad]
_FALLEN = -0.02  # [m]


@dataclass(frozen=True, eq=False)
class _TrackedBody:
    """The present estimate of one unknown body: its built shape, its pose, and the points seen so far."""

    shape: Built
    pose: Pose
    points: Array
    """Raw, with their colours, in the shape's frame."""


def with_unknown(
    scene: Scene, belief: Belief, clouds: Mapping[str, Array], views: Sequence[View], noise: float
) -> Belief:
    """Return the belief with the shapes, poses and points of the unknown bodies that `clouds` show."""
    # From the bottom up, so that what a thing stands on is there before it.
    for name in sorted(clouds, key=lambda name: clouds[name][:, 2].min()):
        cloud = clouds[name]
        if np.median(cloud[:, 2]) < _FALLEN:
            poses = {other: pose for other, pose in belief.poses.items() if other != name}
            belief = replace(belief, poses=poses, lost=belief.lost | {name})
            continue
        look = Look(cloud, tuple(Sighting.of(view, cloud[:, :3], noise) for view in views), noise)
        look = look.without_flying_pixels()
        ground = ground_under(scene, belief, name, look.cloud[:, :3], look.sightings)
        model = _followed(belief, name, look, ground)
        former = belief.shapes.get(name) if model else None
        model = model or _first(look, ground.height)
        shape = top_up(scene.bodies[name], model.shape, model.pose, cloud, views, former)
        pose, points = model.pose, model.points
        if isinstance(shape, Turned):
            pose, points = pose @ shape.turn, _moved(points, shape.turn.inverse())
        belief = replace(
            belief,
            poses={**belief.poses, name: pose},
            shapes={**belief.shapes, name: shape},
            points={**belief.points, name: points},
            lost=belief.lost - {name},
        )
    return belief


def _followed(belief: Belief, name: str, look: Look, ground: Ground) -> _TrackedBody | None:
    """Return a body's earlier estimate, updated by a look; None if it has none, or the look does not match it."""
    shape, expected, held = belief.shapes.get(name), belief.poses.get(name), name == belief.held
    if not isinstance(shape, Built | Turned):
        return None
    kept = belief.points[name]
    if isinstance(shape, Turned):
        kept, expected = _moved(kept, shape.turn), expected and expected @ shape.turn.inverse()
        shape = shape.built
    pose = located(shape, kept, expected, held, look)
    if pose is None:
        return None
    return _updated(
        _TrackedBody(shape, pose, kept), look.without_strays(shape, pose), None if held else ground
    )


def _first(look: Look, height: float) -> _TrackedBody:
    ground = Pose.at((*look.cloud[:, :2].mean(axis=0), height))
    sightings = tuple(each.moved(ground.inverse()) for each in look.sightings)
    return _built(ground, _moved(look.cloud, ground.inverse()), sightings, look.noise)


def _updated(model: _TrackedBody, look: Look, ground: Ground | None) -> _TrackedBody:
    """Merge a look into an estimate, and rebuild the shape if the look contradicts it.

    `ground` is what the body stands on, or None if it is held.
    """
    shape, pose, kept = model.shape, model.pose, model.points
    fresh, base = _moved(look.cloud, pose.inverse()), float(shape.ground.position[2])
    # Set down on something else, it shows whether its underside was guessed right.
    hover = 0.0
    if ground is not None and ground.level and pose.tilt < _UPRIGHT:
        hover = pose.position[2] + base - ground.height
    if 0 < abs(hover) < _AIRBORNE and (shape.distance(fresh[:, :3])[1][:, 2] > 0.5).mean() < _TOP:
        # Its sides alone do not say how high it is.
        model, hover = replace(model, pose=pose.shifted((0, 0, -hover))), 0.0
        pose, fresh = model.pose, _moved(look.cloud, model.pose.inverse())
    misplaced = _HOVER + look.noise / 4 < abs(hover) < _AIRBORNE
    if not misplaced and look.agrees(shape, pose):
        if not _adds(kept, fresh, look):
            return model
        return replace(model, points=_thinned(np.concatenate([kept, fresh])))
    is_glimpse = len(fresh) < GLIMPSE < len(kept)
    if is_glimpse or (ground is None and look.strays(shape, pose) < MANY):
        return model  # A fit that is a little off is then likelier than a shape that is.
    if misplaced:
        base -= hover
    elif (lowest := float(np.percentile(fresh[:, 2], 2)) + 2 * look.noise) < base - _HOVER:
        base = lowest
    points = np.concatenate([kept[~look.sees_past(pose, kept)], fresh])
    sightings = (*shape.sightings, *(each.moved(pose.inverse()) for each in look.sightings))[-_SIGHTINGS:]
    # The new frame is turned as little as may be from the old, since keyframes that are under way speak of that.
    into = Pose.at((0, 0, -base))
    return _built(
        pose @ into.inverse(), _moved(points, into), tuple(each.moved(into) for each in sightings), look.noise
    )


def _adds(kept: Array, fresh: Array, look: Look) -> bool:
    """Return whether the `fresh` points show a part of the surface that the `kept` ones do not."""
    from scipy.spatial import cKDTree

    tree = cKDTree(kept[:, :3])
    # Thinned points are in order of their spread, so the last is as near to another as any is.
    spacing = float(tree.query(kept[-1, :3], 2)[0][1]) * (len(kept) == MOST_POINTS)
    return bool((tree.query(fresh[:, :3])[0] > max(_NEW, spacing) + 2 * look.noise).mean() > 0.05)


def _built(ground: Pose, cloud: Array, sightings: tuple[Sighting, ...], noise: float) -> _TrackedBody:
    """Build an estimate. `ground` is the ground frame in the world, and `cloud` and `sightings` are in it."""
    shape = build(cloud[:, :3], sightings, noise)
    return _TrackedBody(shape, ground @ shape.ground.inverse(), _thinned(_moved(cloud, shape.ground)))


def _moved(cloud: Array, pose: Pose) -> Array:
    return np.column_stack([pose.apply(cloud[:, :3]), cloud[:, 3:]])


def _thinned(cloud: Array) -> Array:
    """Return at most `MOST_POINTS` points, ordered so that any number of the first are spread all over."""
    return cloud[spread_out(cloud, MOST_POINTS)]
