"""Following unknown bodies from look to look, and building a shape anew only when a look contradicts it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.perception.fitting import estimate_pose, fits_near
from hwm.perception.unknown.building import Built, build
from hwm.perception.unknown.evidence import Sighting, probes, seen_empty
from hwm.perception.unknown.ground import Ground, ground_under
from hwm.world.protocols import View
from hwm.world.scene import Belief, Scene

MOST_POINTS = 1024
_FITTED, _SIGHTINGS = 250, 8
_NEW = 0.003  # [m] from the nearest kept point, beyond which a point shows something new.
_STRAYS, _MISSING = (
    0.04,
    0.04,
)  # Shares of a look's points, and of a surface, that it takes to contradict a shape.
_HOVER, _AIRBORNE = 0.0015, 0.02  # [m] between an underside and its support: a wrong guess, and a fall.
_MANY, _TOP = 0.25, 0.15  # Shares of a look's points: more than a poor fit leaves over, and a top that shows.
_SLIDES, _SLIDE = 6, 0.0007  # Steps, and their length in [m].
_UPRIGHT = 0.03  # [rad]
_FALLEN = -0.02  # [m]


@dataclass(frozen=True, eq=False)
class _Look:
    """At one body, in the world."""

    cloud: Array
    sightings: tuple[Sighting, ...]
    noise: float


@dataclass(frozen=True, eq=False)
class _Model:
    shape: Built
    pose: Pose
    points: Array
    """Raw, with their colours, in the shape's frame."""


def with_unknown(
    scene: Scene, belief: Belief, clouds: Mapping[str, Array], views: Sequence[View], noise: float
) -> Belief:
    """The belief with the shapes, poses and points of the unknown bodies that `clouds` show."""
    # From the bottom up, so that what a thing stands on is there before it.
    for name in sorted(clouds, key=lambda name: clouds[name][:, 2].min()):
        cloud, shape = clouds[name], belief.shapes.get(name)
        if np.median(cloud[:, 2]) < _FALLEN:
            poses = {other: pose for other, pose in belief.poses.items() if other != name}
            belief = replace(belief, poses=poses, lost=belief.lost | {name})
            continue
        look = _Look(cloud, tuple(Sighting.of(view, cloud[:, :3], noise) for view in views), noise)
        model, held = None, name == belief.held
        ground = ground_under(scene, belief, name, cloud[:, :3], look.sightings)
        if isinstance(shape, Built):
            pose = _located(shape, belief.points[name], belief.poses.get(name), held, look)
            # If the look cannot be matched with those before it, they are forgotten.
            model = pose and _updated(
                _Model(shape, pose, belief.points[name]), look, None if held else ground
            )
        model = model or _first(look, ground.height)
        belief = replace(
            belief,
            poses={**belief.poses, name: model.pose},
            shapes={**belief.shapes, name: model.shape},
            points={**belief.points, name: model.points},
            lost=belief.lost - {name},
        )
    return belief


def _first(look: _Look, height: float) -> _Model:
    ground = Pose.at((*look.cloud[:, :2].mean(axis=0), height))
    sightings = tuple(each.moved(ground.inverse()) for each in look.sightings)
    return _built(ground, _moved(look.cloud, ground.inverse()), sightings, look.noise)


def _updated(model: _Model, look: _Look, ground: Ground | None) -> _Model:
    """`ground` is None for what is held."""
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
    if not misplaced and _agrees(shape, pose, look):
        return (
            replace(model, points=_thinned(np.concatenate([kept, fresh])))
            if _adds(kept, fresh, look)
            else model
        )
    if ground is None and _strays(shape, pose, look) < _MANY:
        return model  # In the hand, a fit that is a little off is likelier than a shape that is.
    if misplaced:
        base -= hover
    elif (lowest := float(np.percentile(fresh[:, 2], 2)) + 2 * look.noise) < base - _HOVER:
        base = lowest
    points = np.concatenate([kept[~seen_empty(look.sightings, pose.apply(kept[:, :3]))], fresh])
    sightings = (*shape.sightings[2 - _SIGHTINGS :], *(each.moved(pose.inverse()) for each in look.sightings))
    # The new frame is turned as little as may be from the old, since keyframes that are under way speak of that.
    into = Pose.at((0, 0, -base))
    return _built(
        pose @ into.inverse(), _moved(points, into), tuple(each.moved(into) for each in sightings), look.noise
    )


def _located(shape: Built, kept: Array, expected: Pose | None, held: bool, look: _Look) -> Pose | None:
    """A shape that lacks a side fits a look at that side badly even in its true pose, so that is not searched for."""
    points, poses = look.cloud[:: 1 + len(look.cloud) // _FITTED, :3], []

    def is_there(pose: Pose) -> bool:
        return (
            _strays(shape, pose, look) < 0.7
            and seen_empty(look.sightings, pose.apply(kept[:, :3])).mean() < _MISSING
        )

    if expected is not None:
        fit = fits_near(shape, points, expected, look.noise, held, shape.error)[-1]
        if np.sqrt(np.square(shape.visible_distance(expected.local(points))[0]).mean()) < fit.error + 1e-4:
            poses.append(expected)
        poses.append(_within_outline(shape, fit.pose, look))
        if agreed := next((pose for pose in poses if _agrees(shape, pose, look)), None):
            return agreed
        # What is new must not pull the fit.
        near = points[np.abs(shape.visible_distance(expected.local(points))[0]) < _reach(shape, look)]
        poses = [expected, fit.pose]
        if len(near) >= 12:
            poses.insert(0, fits_near(shape, near, expected, look.noise, held, shape.error)[-1].pose)
        poses = [pose for pose in poses if is_there(pose)]
        if poses and min(_strays(shape, pose, look) for pose in poses) < _MANY:
            return min(poses, key=lambda pose: round(_strays(shape, pose, look), 1))
    found = estimate_pose(shape, points, expected, look.noise, held, shape.error).pose
    found = _within_outline(shape, found, look)
    if _agrees(shape, found, look):
        return found
    return next((pose for pose in (*poses, found) if is_there(pose)), None)


def _within_outline(shape: Built, pose: Pose, look: _Look) -> Pose:
    """Points leave a fit free to slide towards a side that no camera faces, but it is then seen through."""
    surface, slid = probes(shape), pose
    for _ in range(_SLIDES):
        out = surface[seen_empty(look.sightings, slid.apply(surface))]
        if len(out) <= (shape.seen_through + _MISSING / 4) * len(surface):
            return slid if _strays(shape, slid, look) <= _strays(shape, pose, look) + _STRAYS else pose
        away = (slid.rotation @ shape.distance(out)[1].mean(axis=0)) * (1, 1, 0)
        slid = slid.shifted(-_SLIDE * away / (np.linalg.norm(away) + 1e-9))
    return pose


def _reach(shape: Built, look: _Look) -> float:
    return max(0.0015, shape.tolerance + 0.001) + 2.5 * look.noise


def _strays(shape: Built, pose: Pose, look: _Look) -> float:
    """The share of the look's points that the shape does not explain."""
    return float(
        (np.abs(shape.visible_distance(pose.local(look.cloud[:, :3]))[0]) > _reach(shape, look)).mean()
    )


def _agrees(shape: Built, pose: Pose, look: _Look) -> bool:
    return bool(
        _strays(shape, pose, look) <= max(_STRAYS, 3 / len(look.cloud))
        and seen_empty(look.sightings, pose.apply(probes(shape))).mean() <= shape.seen_through + _MISSING
    )


def _adds(kept: Array, fresh: Array, look: _Look) -> bool:
    from scipy.spatial import cKDTree

    tree = cKDTree(kept[:, :3])
    # Thinned points are in order of their spread, so the last is as near to another as any is.
    spacing = float(tree.query(kept[-1, :3], 2)[0][1]) * (len(kept) == MOST_POINTS)
    return bool((tree.query(fresh[:, :3])[0] > max(_NEW, spacing) + 2 * look.noise).mean() > 0.05)


def _built(ground: Pose, cloud: Array, sightings: tuple[Sighting, ...], noise: float) -> _Model:
    """`ground` is in the world, and the rest in `ground`."""
    shape = build(cloud[:, :3], sightings, noise)
    return _Model(shape, ground @ shape.ground.inverse(), _thinned(_moved(cloud, shape.ground)))


def _moved(cloud: Array, pose: Pose) -> Array:
    return np.column_stack([pose.apply(cloud[:, :3]), cloud[:, 3:]])


def _thinned(cloud: Array) -> Array:
    """In an order in which any number of the first points are spread all over."""
    return cloud[spread_out(cloud, MOST_POINTS)]
