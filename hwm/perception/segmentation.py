"""Instance masks from colour and depth alone.

What is as the robot and the fixtures must look is taken out first. Of the rest, a point goes to the surface that is
expected there and has its colour, which is what keeps identities through occlusion. What is still left is searched
for the bodies that are not where they were expected: by shape and looks, or without a model by looks alone.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from hwm.errors import InputError
from hwm.geometry.distance import moved_rows, union_distance
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape, corners_of
from hwm.perception.appearance import PLAUSIBLE
from hwm.perception.backdrop import Foreground, subtract
from hwm.perception.clouds import depth_noise
from hwm.perception.own_body import robot_rows
from hwm.perception.patches import FEWEST, clusters, diameter, smoothed, split_by_looks
from hwm.perception.search import FreeSpace, Sought, find_bodies
from hwm.perception.travel import estimate_travel
from hwm.world.protocols import Observation, View
from hwm.world.scene import Belief, Scene

Namer: TypeAlias = Callable[[Sequence[Array], Sequence[str]], Array]
"""For RGB pictures of things and for names, the log odds that each picture shows each name, (pictures, names)."""

_NOBODY = -1
_SHIFT = 0.012  # [m] that a body may lie from where it was expected, and still be followed.
_COVERS = 0.01  # [m] by which a robot's covers and cables may stand out from its spheres.
_TRIM = 0.05  # [m]: the same for what its model leaves out, such as a camera.
_ASIDE = 2.0  # Score that a point loses for each tolerance that it lies off a surface, up to two.
_UNCLAIMED = (
    -5.0
)  # What a point must score for a surface to be its, unless it looks like a body that is missing.
_DECISIVE = (
    2.0  # By which a patch must look more like one body than like any other, to be that without a fit.
)
_MOVED = 3.0  # Score that it is worth for a thing without a model not to have moved by a metre.
_STRAY = 0.05  # The share of a part's corners that may seem to be seen through where it truly is.
_SURE = 0.3  # Log odds by which a model must prefer its naming to that with two names swapped.
_MARGIN = 0.15  # The share of a thing's width that its picture has round it.


def segment(
    scene: Scene, observation: Observation, expected: Belief, namer: Namer | None = None
) -> list[Array]:
    """Return each view's instance masks from colour and depth. This `Segmenter` never reads `View.masks`."""
    views = observation.views
    space = FreeSpace(views, max(map(depth_noise, views)))
    masks, foreground = subtract(scene, expected, views, space.tolerance)
    shown = sum(np.bincount(mask[mask >= 0], minlength=len(scene.bodies)) for mask in masks)
    labels = _Labelling(scene, expected, foreground, space).run(np.asarray(shown), views, namer)
    for number, mask in enumerate(masks):
        is_own = foreground.views == number
        mask.ravel()[foreground.pixels[is_own]] = labels[is_own]
    index = np.array([*map(observation.names.index, scene.bodies), _NOBODY, _NOBODY], np.int16)
    return [index[mask] for mask in masks]


class _Labelling:
    """Assigns each point of the foreground to a body. The last column of its tables is the robot's."""

    def __init__(self, scene: Scene, expected: Belief, foreground: Foreground, space: FreeSpace) -> None:
        self._scene, self._expected, self._space, self._foreground = scene, expected, space, foreground
        self._points, self._scores, self._bodies = (
            foreground.points,
            foreground.scores,
            list(scene.bodies.values()),
        )
        self._shapes = [expected.shape(scene, name) for name in scene.bodies]
        self._gaps = np.full(self._scores.shape, np.inf, np.float32)
        """From each point to each surface that may claim it, in tolerances."""

    def run(self, shown: Array, views: Sequence[View], namer: Namer | None) -> Array:
        """Return the index of each point's body, or `_NOBODY`. `shown` counts each body's pixels in the backdrop."""
        expected, bodies = self._expected, self._bodies
        to_the_robot = union_distance(robot_rows(self._scene, expected), self._points)[0]
        self._gaps[to_the_robot < _COVERS, -1] = 1.0  # The spheres are larger than the fingers.
        missing = {k: False for k, body in enumerate(bodies) if not body.fixed or not body.known}
        for k, body in enumerate(bodies):
            if body.name in expected.poses and not self._shapes[k].is_region:
                pose = expected.poses[body.name]
                if k not in missing:
                    self._expect(k, pose, 2 * self._space.noise, self._travel(k, pose, shown[k]))
                elif self._is_still_there(k, pose):
                    missing[k] = True
        counts = np.bincount(self._claims(missing=[]) + 1, minlength=len(bodies) + 2)[1:]
        missing = {k: is_hidden for k, is_hidden in missing.items() if counts[k] < FEWEST}
        may_be_robot = (to_the_robot < _TRIM) & (self._scores[:, -1] > PLAUSIBLE)
        for k in (k for k in missing if not expected.is_in_a_hand(bodies[k].name)):
            self._scores[may_be_robot, k] = _UNCLAIMED  # A black flange is no hidden black bottle.
        labels = self._claims(list(missing))
        left = np.flatnonzero(labels == _NOBODY)
        sought = {
            k: Sought(self._shapes[k], self._scores[left, k], expected.poses.get(bodies[k].name), is_hidden)
            for k, is_hidden in missing.items()
            if bodies[k].known
        }
        if sought and len(left) >= FEWEST:
            for k, pose in find_bodies(self._points[left], sought, self._space).items():
                self._expect(k, pose, _SHIFT / 2)
                del missing[k]
            labels = self._claims(list(missing))
        if missing or not all(body.known for body in bodies):
            self._name_patches(labels, missing, views, namer)
        return np.where(labels == len(bodies), _NOBODY, labels)

    def _expect(self, k: int, pose: Pose, shift: float, travel: float = 0.0) -> None:
        """Let a body at a pose claim the points that lie on it, or within `shift` of that."""
        shape, tolerance, local = self._shapes[k], self._space.tolerance, pose.local(self._points)
        near = np.flatnonzero(
            (np.abs(local) < shape.size / 2 + _sweep(shape) + shift + tolerance).all(axis=1)
        )
        gaps = np.abs(shape.visible_distance(local[near], travel)[0])
        self._gaps[:, k] = np.inf
        self._gaps[near, k] = np.where(gaps < tolerance + shift, gaps / tolerance, np.inf)

    def _is_still_there(self, k: int, pose: Pose) -> bool:
        """If it may be, it claims its points. It is not if the place is seen to be empty, or to be another's."""
        if not self._space.admits(self._shapes[k], pose, self._expected.is_in_a_hand(self._bodies[k].name)):
            return False
        self._expect(k, pose, _SHIFT)
        scores = self._scores[self._gaps[:, k] < 1, :-1]
        if len(scores) >= FEWEST and (means := scores.mean(axis=0))[k] < min(0, means.max() - 2 * _DECISIVE):
            self._gaps[:, k] = np.inf
            return False
        return True

    def _travel(self, k: int, pose: Pose, shown: int) -> float:
        """That of a joint, by the points of its colour that lie where its moving parts could be."""
        shape, tolerance = self._shapes[k], self._space.tolerance
        travel = self._expected.travel.get(self._bodies[k].name, 0.0)
        if shape.joint is None:
            return travel
        local = pose.local(self._points[self._scores[:, k] > PLAUSIBLE])
        local = local[(np.abs(local) < shape.size / 2 + _sweep(shape)).all(axis=1)]
        local = local[union_distance(_swept_rows(shape), local)[0] < tolerance + _SHIFT]
        strays = np.count_nonzero(np.abs(shape.visible_distance(local, travel)[0]) > tolerance)
        if strays < max(FEWEST, 0.02 * shown):
            return travel
        found = estimate_travel(shape, local[:: 1 + len(local) // 400], travel, self._space.noise)
        # The hand or a loose thing may be in its way and have its colour. The rest of it is then not there.
        corners = corners_of(part for part in shape.parts if part.moving)
        now, before = (
            self._space.empty_share((pose @ shape.joint.motion(x)).apply(corners)) for x in (found, travel)
        )
        return travel if now > before + _STRAY else found

    def _claims(self, missing: Sequence[int]) -> Array:
        """The surface that each point suits best. One that looks more like a missing body is left for that."""
        worth = np.where(np.isfinite(self._gaps), self._scores - _ASIDE * np.minimum(self._gaps, 2), -np.inf)
        least = _UNCLAIMED + self._scores[:, missing].max(axis=1, initial=0)
        return np.where(worth.max(axis=1) > least, worth.argmax(axis=1), _NOBODY)

    def _name_patches(
        self, labels: Array, missing: dict[int, bool], views: Sequence[View], namer: Namer | None
    ) -> None:
        """Give what is left to the bodies that it looks like: new sides of unknown ones, and those still missing."""
        if len(left := np.flatnonzero(labels == _NOBODY)) < FEWEST // 2:
            return
        unknown = [k for k, body in enumerate(self._bodies) if not body.known and k not in missing]
        rivals, points = [*missing, *unknown], self._points[left]
        scores = smoothed(points, self._scores[left][:, rivals])
        is_like = np.minimum(scores, self._scores[left][:, rivals]).max(axis=1) > PLAUSIBLE - _DECISIVE
        found = clusters(points, np.flatnonzero(is_like))
        patches = [left[x] for each in found if len(each) > 2 for x in split_by_looks(points, scores, each)]
        patches = [patch for patch in patches if not self._joins(labels, patch, unknown, list(missing))]
        named = self._matched([x for x in patches if len(x) >= FEWEST // 2], missing, views, namer)
        for k, patch in named.items():
            labels[labels == k], labels[patch] = _NOBODY, k
        # Something in front, or a pattern, may have cut a thing in two.
        for patch in patches * 2:
            if labels[patch[0]] == _NOBODY:
                self._joins(labels, patch, [k for k in (*unknown, *named) if not self._bodies[k].known], [])

    def _joins(self, labels: Array, patch: Array, bodies: Sequence[int], rivals: Sequence[int]) -> bool:
        """Add a patch to the one of `bodies` that it touches and looks like, unless it looks more like a rival."""
        from scipy.spatial import cKDTree

        means = self._scores[patch].mean(axis=0)
        least = max([PLAUSIBLE, *(means[k] - _DECISIVE / 2 for k in rivals)])
        for k in sorted((k for k in bodies if means[k] > least), key=lambda k: -means[k]):
            own = self._points[labels == k]
            if len(own) and cKDTree(own).query(self._points[patch])[0].min() < _SHIFT + self._space.tolerance:
                labels[patch] = k
                return True
        return False

    def _matched(
        self, patches: Sequence[Array], missing: dict[int, bool], views: Sequence[View], namer: Namer | None
    ) -> dict[int, Array]:
        """At most one patch for each missing body."""
        from scipy.optimize import linear_sum_assignment

        keys = list(missing)
        if not patches or not keys:
            return {}
        worth = np.array([[self._worth(patch, k, missing[k]) for k in keys] for patch in patches])
        untold = [j for j, k in enumerate(keys) if self._goes_by_its_name(k)] if namer else []
        if namer is not None and untold:
            large = [i for i, patch in enumerate(patches) if len(patch) >= 2 * FEWEST]
            pictures = [_picture(views, self._foreground, patches[i]) for i in large]
            worth[:, untold] = 0
            if large:
                odds = namer(pictures, [self._bodies[keys[j]].name for j in untold])
                worth[np.ix_(large, untold)] = odds - odds.min() + 1
        pairs = [
            (i, j)
            for i, j in zip(*linear_sum_assignment(worth, maximize=True), strict=True)
            if worth[i, j] > 0
        ]
        for i, j, m, n in (
            (*a, *b) for a in pairs for b in pairs if a[1] < b[1] and {a[1], b[1]} <= set(untold)
        ):
            if worth[i, j] + worth[m, n] - worth[i, n] - worth[m, j] < _SURE:
                names = [self._bodies[keys[each]].name for each in (j, n)]
                raise InputError(
                    f"The vision model cannot tell {' from '.join(names)}.",
                    hint='Give each a picture = "FILE" in the scene, or a name that says how it looks.',
                    objects=names,
                )
        return {keys[j]: patches[i] for i, j in pairs}

    def _goes_by_its_name(self, k: int) -> bool:
        body = self._bodies[k]
        return not body.known and not len(body.looks) and body.name not in self._expected.points

    def _worth(self, patch: Array, k: int, is_hidden: bool) -> float:
        """How well a patch would do for a missing body, or 0 if it would not."""
        body, means, points = self._bodies[k], self._scores[patch].mean(axis=0), self._points[patch]
        has_shape = body.known or body.name in self._expected.shapes
        is_too_large = has_shape and diameter(points) > (1.2 if body.known else 2) * np.linalg.norm(
            self._shapes[k].size
        )
        lead = means[k] - np.delete(means, k).max()
        if (
            means[k] < PLAUSIBLE
            or is_too_large
            or lead < (_DECISIVE if body.known or is_hidden else -_DECISIVE)
        ):
            return 0.0
        if not body.known and len(patch) < FEWEST:
            return 0.0
        expected = self._expected.poses.get(body.name)
        moved = 0.0 if expected is None else float(np.linalg.norm(points.mean(axis=0) - expected.position))
        return float(max(means[k] - _MOVED * moved, PLAUSIBLE) * np.log(len(patch)))


def _picture(views: Sequence[View], foreground: Foreground, patch: Array) -> Array:
    """A square round a patch, from the view that shows most of it."""
    number = int(np.bincount(foreground.views[patch]).argmax())
    color, pixels = views[number].color, foreground.pixels[patch[foreground.views[patch] == number]]
    places = np.array(np.unravel_index(pixels, color.shape[:2]))
    middle, half = (
        (places.min(axis=1) + places.max(axis=1)) / 2,
        (0.5 + _MARGIN) * np.ptp(places, axis=1).max() + 1,
    )
    (top, left), (bottom, right) = np.maximum(middle - half, 0).astype(int), (middle + half + 1).astype(int)
    return color[top:bottom, left:right]


def _sweep(shape: Shape) -> float:
    """A bound on how far a joint's parts get beyond the shape's extents."""
    return 0.0 if shape.joint is None else float(shape.size.max()) + 0.1


def _swept_rows(shape: Shape) -> Array:
    """Return the solids of the moving parts all along their travel, since a first look does not know that."""
    assert shape.joint is not None
    moving = shape.rows()[[part.moving for part in shape.parts]]
    shares = np.linspace(shape.joint.least, 1, 13)
    return np.concatenate([moved_rows(moving, shape.joint.motion(share)) for share in shares])
