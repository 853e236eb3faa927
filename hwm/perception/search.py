"""Finding bodies that have a model, by their shapes and their looks, among points that are nobody's yet."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import NamedTuple

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.perception.appearance import PLAUSIBLE
from hwm.perception.clouds import seen_past
from hwm.perception.depth_faults import NEIGHBOURS, filled
from hwm.perception.fitting import estimate_pose, refine_freely, upright_pose
from hwm.perception.patches import FEWEST, clusters, diameter, smoothed
from hwm.world.protocols import View

_CONTRADICTED = 0.12  # The share of a surface that may seem to be missing, by noise or a small shift.
_DROPPED = 0.3  # The same for a thing in a hand, whose model's every fault a wrist camera shows.
_PROBES, _FITTED = 80, 120
_RIVAL = (
    2.0  # By which another body's colours may suit a point better, while it is still tried as this one's.
)
_TRIED = 4  # Bodies that are fitted to one cluster, those whose looks suit it best first.
_ON_IT = 0.6  # The share of the points that a shape was fitted to that must lie on it.
_WHOLE = 0.85  # The share of a cluster on one body, with which no body of much worse looks is tried for it.
_CARRIES = 0.012  # [m], or about three pixels.
_NEARLY = 0.01  # [m] from an upright fit, within which the points of a thing that leans are taken to be.
_LEANINGS = 2  # Fits of such a thing. The first brings its farthest side within that.
_SAME_SIZE = 0.002  # [m]
_MOVED = 3.0  # Score that it is worth not to have moved by a metre, when look-alikes are told apart.


class FreeSpace:
    """Where the cameras show that nothing is."""

    def __init__(self, views: Sequence[View], noise: float) -> None:
        self._views, self.noise = views, noise
        self.tolerance = 0.002 + 2.5 * noise
        """How far from its surface a body's point may be seen, in [m]."""

    def admits(self, shape: Shape, pose: Pose, is_felt: bool = False) -> bool:
        """Whether a body could be there: its surface is neither seen through nor under the table."""
        points = pose.apply(shape.surface[np.linspace(0, len(shape.surface) - 1, _PROBES).astype(int)])
        return self.empty_share(points) < (_DROPPED if is_felt else _CONTRADICTED)

    def empty_share(self, points: Array) -> float:
        """Of some points, that are seen through or lie under the table."""
        empty = points[:, 2] < -self.tolerance
        for view in self._nearest:
            empty |= seen_past(view, points, 0.004 + self.noise)
        return float(empty.mean())

    @cached_property
    def _nearest(self) -> list[View]:
        # A point on an outline falls between pixels, so all those around it must see past it.
        return [replace(view, depth=cv2.erode(filled(view).depth, NEIGHBOURS)) for view in self._views]


class Sought(NamedTuple):
    """A body that is not where it was expected, and what is known to search for it by."""

    shape: Shape
    scores: Array
    """Of each point's colour."""
    expected: Pose | None
    hidden: bool
    """Whether it may well still be where it was expected, out of sight."""


class _Find(NamedTuple):
    """A shape that was fitted among the points."""

    key: int
    pose: Pose
    members: Array
    """The indices of the points on it."""
    evidence: float


class _Lead(NamedTuple):
    """A cluster, and the body that explains most of it. Without a `find`, no body does that stands upright."""

    cluster: Array
    find: _Find | None
    evidence: float


def find_bodies(points: Array, sought: Mapping[int, Sought], space: FreeSpace) -> dict[int, Pose]:
    """Return the poses of those that are found. The surest is taken out first, so that stacks come apart."""
    scores = dict(
        zip(sought, smoothed(points, np.array([x.scores for x in sought.values()]).T).T, strict=True)
    )
    search = _Search(points, sought, scores, space)
    search.peel(np.flatnonzero(np.max(list(scores.values()), axis=0) > PLAUSIBLE - _RIVAL))
    return _named(search.finds, sought)


class _Search:
    """Fits the bodies that are left to one cluster after another."""

    def __init__(
        self, points: Array, sought: Mapping[int, Sought], scores: Mapping[int, Array], space: FreeSpace
    ) -> None:
        self._points, self._sought, self._scores, self._space = points, sought, scores, space
        self._left, self.finds = list(sought), list[_Find]()

    def peel(self, among: Array) -> None:
        """Most things stand upright, and any other fit is dear. It is made when no surer find is left to take."""
        leads, sought = self._leads(among), self._sought
        while self._left and leads:
            cluster, find, _ = leads.pop(int(np.argmax([lead.evidence for lead in leads])))
            if find is None:
                if find := self._best(self._patches(cluster), is_thorough=True):
                    leads.append(_Lead(cluster, find, find.evidence))
                continue
            if key := [x for x in self._left if _is_alike(sought[x], sought[find.key])][:1]:
                self.finds.append(find._replace(key=key[0]))
                self._left.remove(key[0])
                cluster = np.setdiff1d(cluster, find.members)
            leads += self._leads(cluster)

    def _leads(self, among: Array) -> list[_Lead]:
        leads = []
        for cluster in (each for each in clusters(self._points, among) if len(each) >= FEWEST and self._left):
            if find := self._best(patches := self._patches(cluster), is_thorough=False):
                leads.append(_Lead(cluster, find, find.evidence))
            elif patches:
                leads.append(
                    _Lead(cluster, None, _ON_IT * max(map(self._evidence, patches, patches.values())))
                )
        return leads

    def _patches(self, cluster: Array) -> dict[int, Array]:
        """For each body that may be in a cluster, the points that look like it."""
        likeliest = np.max([self._scores[key][cluster] for key in self._left], axis=0)
        width, patches = diameter(self._points[cluster]), dict[int, Array]()
        for key in self._left:
            body, scores = self._sought[key], self._scores[key][cluster]
            if any(_is_alike(body, self._sought[other]) for other in patches):
                continue
            own = cluster[scores > np.maximum(likeliest - _RIVAL, PLAUSIBLE - _RIVAL)]
            if len(own) > _ON_IT * len(cluster) and width < np.linalg.norm(body.shape.size):
                own = cluster
            if len(own) >= FEWEST and body.scores[own].mean() > PLAUSIBLE:
                patches[key] = own
        return patches

    def _best(self, patches: Mapping[int, Array], is_thorough: bool) -> _Find | None:
        """The body that explains the most."""
        best: _Find | None = None
        keys = sorted(patches, key=lambda key: -self._evidence(key, patches[key]))
        for key in keys[: _TRIED // (1 + is_thorough)]:
            is_settled = best is not None and len(best.members) > _WHOLE * len(patches[best.key])
            if best is not None and is_settled and _WHOLE * self._evidence(key, patches[key]) < best.evidence:
                break
            find = self._fit(key, patches[key], is_thorough)
            best = find if find is not None and (best is None or find.evidence > best.evidence) else best
        return best

    def _fit(self, key: int, patch: Array, is_thorough: bool) -> _Find | None:
        body, space = self._sought[key], self._space
        for cloud in _portions(self._points, patch, body.shape):
            is_near = (
                body.expected
                and np.linalg.norm(cloud.mean(axis=0) - body.expected.position) < body.shape.size.max()
            )
            fitted = cloud[:: -(-len(cloud) // _FITTED)]
            given = body.shape, fitted, body.expected if is_near else None, space.noise
            pose = estimate_pose(*given).pose if is_thorough else upright_pose(*given)
            pose = self._under_the_finds(body.shape, pose)
            members = self._on(body.shape, pose, patch)
            if not is_thorough and _ON_IT * len(cloud) <= len(members) < _WHOLE * len(patch):
                pose, members = self._leant(body.shape, pose, members, patch)
            if len(members) >= max(FEWEST, _ON_IT * len(cloud)) and space.admits(body.shape, pose):
                return _Find(key, pose, members, self._evidence(key, members))
        return None

    def _on(self, shape: Shape, pose: Pose, patch: Array, slack: float = 0.0) -> Array:
        gaps = np.abs(shape.visible_distance(pose.local(self._points[patch]))[0])
        return patch[gaps < self._space.tolerance + slack]

    def _leant(self, shape: Shape, upright: Pose, members: Array, patch: Array) -> tuple[Pose, Array]:
        """A thing that leans a little passes for upright, and would leave a part of itself for another to take."""
        pose = upright
        for _ in range(_LEANINGS):
            near = self._points[self._on(shape, pose, patch, _NEARLY)]
            pose = refine_freely(shape, near[:: -(-len(near) // _FITTED)], pose, self._space.noise).pose
        more = self._on(shape, pose, patch)
        return (pose, more) if _WHOLE * len(more) > len(members) else (upright, members)

    def _under_the_finds(self, shape: Shape, pose: Pose) -> Pose:
        """Sides alone do not say how high a thing is. What nearly carries another thing does carry it."""
        top = pose.apply(shape.corners)[:, 2].max()
        for find in self.finds:
            gap = find.pose.apply(self._sought[find.key].shape.corners)[:, 2].min() - top
            if (
                abs(gap) < _CARRIES
                and np.linalg.norm((find.pose.position - pose.position)[:2]) < shape.size.min() / 2
            ):
                return pose.shifted((0, 0, gap))
        return pose

    def _evidence(self, key: int, members: Array) -> float:
        return float(self._sought[key].scores[members].sum())


def _portions(points: Array, patch: Array, shape: Shape) -> Iterator[Array]:
    """Sets of points that may be of one body: a patch's largest part, what is round the rim of its top, its ends."""
    cloud, length = points[clusters(points, patch)[0]], float(np.linalg.norm(shape.size))
    if diameter(points[patch]) < length:
        cloud = points[patch]
    if len(cloud) < FEWEST:
        return
    if diameter(cloud) < length:
        yield cloud
    top = cloud[cloud[:, 2] > np.percentile(cloud[:, 2], 98) - 0.006]
    offsets = cloud - top[np.argmax(np.linalg.norm(top - top.mean(axis=0), axis=1))]
    across = np.linalg.norm(offsets[:, :2], axis=1)
    upright = (across < np.hypot(*shape.size[:2])) & (offsets[:, 2] > -0.8 * shape.size[2])
    # A narrower choice of points leaves out a neighbour that touches it; a wider one allows for a fall.
    for near in (upright, upright & (across < min(shape.size[:2])), np.linalg.norm(offsets, axis=1) < length):
        if FEWEST <= near.sum() < _WHOLE * len(cloud) or (near.sum() >= FEWEST and diameter(cloud) >= length):
            yield cloud[near]
    # Of things that touch and look alike, the outermost has one end of the row to itself.
    flat = cloud[:, :2] - cloud[:, :2].mean(axis=0)
    along, width = flat @ np.linalg.eigh(flat.T @ flat)[1][:, -1], shape.size[:2].max()
    for end in (along.max(), along.min()) if _WHOLE * np.ptp(along) > width else ():
        if (near := np.abs(along - end) < _WHOLE * width).sum() >= FEWEST:
            yield cloud[near]


def has_same_shape(first: Shape, second: Shape) -> bool:
    return first.kind == second.kind and np.allclose(first.size, second.size, atol=_SAME_SIZE)


def _is_alike(first: Sought, second: Sought) -> bool:
    return has_same_shape(first.shape, second.shape) and np.array_equal(first.scores, second.scores)


def _named(finds: Sequence[_Find], sought: Mapping[int, Sought]) -> dict[int, Pose]:
    """Share the finds out among the bodies of their shape, so that in all the looks suit best and least has moved."""
    from scipy.optimize import linear_sum_assignment

    def cost(body: Sought, find: _Find) -> float:
        if not has_same_shape(body.shape, sought[find.key].shape):
            return 1e6
        moved = 0.5 if body.expected is None else body.expected.distance(find.pose) + 0.7 * body.hidden
        return _MOVED * moved - float(body.scores[find.members].mean())

    keys = list(sought)
    costs = np.array([[cost(body, find) for find in finds] for body in sought.values()])
    return {keys[row]: finds[column].pose for row, column in zip(*linear_sum_assignment(costs), strict=True)}
