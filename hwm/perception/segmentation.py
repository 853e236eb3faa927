"""Instance masks from colour and depth alone.

Colour settles most pixels. One that several bodies, or the robot, could have shown goes to the surface that
is expected there, which is what keeps identities through occlusion. What is still left is searched for the
bodies that are not where they were expected.
"""

from __future__ import annotations

import numpy as np

from hwm.collision.idle_arms import sphere_rows
from hwm.errors import InputError
from hwm.geometry.distance import moved_rows, union_distance
from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape
from hwm.perception.clouds import depth_noise, unproject
from hwm.perception.paints import Paints
from hwm.perception.search import FEWEST, FreeSpace, Sought, find_bodies
from hwm.robot.arm import Robot
from hwm.robot.mobile import MobileRobot, planar_pose
from hwm.world.arms import by_hand
from hwm.world.protocols import Observation, Senses
from hwm.world.scene import Belief, Scene, shaped

_NOBODY = -1
_SHIFT = 0.012  # [m] that a body may lie from where it was expected, and still be followed.
_BASE = 0.2  # [m]: the radius of a ball around the robot's base, which has no spheres since it never moves.
_RANGE = 3.0  # [m]
_CELL = 0.03  # [m]: points in neighbouring cells are of one patch.


def segment(scene: Scene, observation: Observation, expected: Belief) -> list[Array]:
    """Return each view's instance masks from colour and depth. This `Segmenter` never reads `View.masks`."""
    names, views, paints = list(scene.bodies), observation.views, Paints(scene)
    table, pixels, clouds, owners, masks = names.index(scene.grounds[0]), [], [], [], []
    for view in views:
        tones, shown_by = paints.match(view.color.reshape(-1, 3))
        shown = (view.depth.ravel() > 0) & (view.depth.ravel() < _RANGE)
        # Most pixels can only be the table or the robot, and need no geometry.
        wanted = np.asarray(np.delete(shown_by[:, :-1], table, axis=1).any(axis=1))
        masks.append(np.where(shown & shown_by[:, table][tones], table, _NOBODY))
        pixels.append(np.flatnonzero(shown & wanted[tones]))
        clouds.append(unproject(view, *np.divmod(pixels[-1], view.depth.shape[1])))
        owners.append(shown_by[tones[pixels[-1]]])
    space = FreeSpace(views, max(map(depth_noise, views)))
    labels = _Labelling(scene, expected, np.concatenate(clouds), np.concatenate(owners), space).run(
        observation.senses
    )
    for mask, where, own in zip(
        masks, pixels, np.split(labels, np.cumsum([len(p) for p in pixels])), strict=False
    ):
        mask[where] = own
    index = np.array([*map(observation.names.index, names), _NOBODY], np.int16)
    return [index[mask].reshape(view.depth.shape) for mask, view in zip(masks, views, strict=True)]


class _Labelling:
    """Assigns each point of one observation to a body, by its colour and then by geometry.

    `possible[n, k]` says whether point n has a colour of body k; the last column is the robot's.
    """

    def __init__(
        self, scene: Scene, expected: Belief, points: Array, possible: Array, space: FreeSpace
    ) -> None:
        self._scene, self._expected, self._space = scene, expected, space
        self._points, self._possible = points, possible
        self._bodies = list(shaped(scene, expected).bodies.values())

    def run(self, senses: Senses) -> Array:
        """Return the index of each point's body, or `_NOBODY`."""
        bodies, possible, tolerance = self._bodies, self._possible, self._space.tolerance
        shared = np.count_nonzero(possible, axis=1) > 1
        labels = np.where(shared, _NOBODY, possible.argmax(axis=1))
        open_points = np.flatnonzero(shared)
        distances = self._distances(open_points, senses)
        # An unknown body has no shape to be searched by until it has been seen.
        shaped_loose = [
            k for k, b in enumerate(bodies) if not b.fixed and (b.known or b.name in self._expected.shapes)
        ]
        contested = [k for k in shaped_loose if possible[open_points, k].any()]
        missing = {}
        for k in contested:
            pose = self._expected.poses.get(bodies[k].name)
            there = pose is not None and self._space.admits(bodies[k].shape, pose)
            if (
                not there
                or np.count_nonzero(distances[:, k] < tolerance) + np.count_nonzero(labels == k) < FEWEST
            ):
                distances[:, k], missing[k] = np.inf, there
        # What is fixed claims only what lies on it. What can move claims its surroundings too, if it is there.
        reach = np.array([tolerance + _SHIFT * (not body.fixed) for body in bodies] + [tolerance])
        distances[distances > reach] = np.inf
        claimed = np.isfinite(distances).any(axis=1)
        labels[open_points[claimed]] = distances[claimed].argmin(axis=1)
        self._search(labels, missing)
        unclaimed = labels == _NOBODY
        self._drop_strays(labels)
        self._grow_unknown(labels, unclaimed)
        labels[labels == len(bodies)] = _NOBODY
        return labels

    def _distances(self, indices: Array, senses: Senses) -> Array:
        """How far each of these points is from each expected surface of its colour."""
        possible, tolerance = self._possible[indices], self._space.tolerance
        distances = np.full(possible.shape, np.inf)
        for k in np.flatnonzero(possible.any(axis=0)):
            rows = np.flatnonzero(possible[:, k])
            points = self._points[indices[rows]]
            if k == len(self._bodies):
                # The spheres are larger than the fingers, so a surface that is expected in them comes first.
                inside = union_distance(_robot_rows(self._scene.robot, senses), points)[0] < tolerance
                distances[rows[inside], k] = 0.6 * tolerance
                continue
            name, shape = self._bodies[k].name, self._bodies[k].shape
            if name not in self._expected.poses:
                continue
            local = self._expected.poses[name].local(points)
            near = (np.abs(local) < shape.size / 2 + _sweep(shape) + _SHIFT + tolerance).all(axis=1)
            rows, local = rows[near], local[near]
            distances[rows, k] = np.abs(
                shape.visible_distance(local, self._expected.travel.get(name, 0.0))[0]
            )
            if shape.joint is not None:
                swept = union_distance(_swept_rows(shape), local)[0] < tolerance + _SHIFT
                distances[rows[swept], k] = np.minimum(distances[rows[swept], k], 0.9 * tolerance)
        return distances

    def _search(self, labels: Array, missing: dict[int, bool]) -> None:
        """Look for the missing bodies, each given with whether it may merely be hidden."""
        left = np.flatnonzero((labels == _NOBODY) | np.isin(labels, list(missing)))
        sought = {}
        for k, hidden in missing.items():
            body, possible = self._bodies[k], self._possible[left, k]
            if body.top_color is not None and len(own := self._points[labels == k]) >= FEWEST:
                # Its mark shows where it is, so it is not to be taken for a plain thing of its colour elsewhere.
                distances = np.linalg.norm(self._points[left] - np.median(own, axis=0), axis=1)
                possible = possible & (distances < np.linalg.norm(body.shape.size))
            rivals = self._possible[left[possible]][:, list(missing)].any(axis=0).sum()
            sought[k] = Sought(body.shape, possible, self._expected.poses.get(body.name), hidden)
            if rivals == 1 and not hidden and sought[k].expected is not None:
                # It has left its place, so the rest of its colour is it, even if too little shows for a fit.
                labels[left[possible]] = k
        for k, members in find_bodies(self._points[left], sought, self._space).items():
            labels[labels == k] = _NOBODY
            labels[left[members]] = k

    def _drop_strays(self, labels: Array) -> None:
        for k, body in enumerate(self._bodies):
            if not body.fixed and body.known and len(own := np.flatnonzero(labels == k)):
                distances = np.linalg.norm(self._points[own] - np.median(self._points[own], axis=0), axis=1)
                labels[own[distances > np.linalg.norm(body.shape.size) + self._space.tolerance]] = _NOBODY

    def _grow_unknown(self, labels: Array, unclaimed: Array) -> None:
        """Give each unknown body one connected patch, from its points and unclaimed ones that only it could show."""
        unknown = [k for k, body in enumerate(self._bodies) if not body.known]
        rivals = self._possible[:, unknown].sum(axis=1)
        for k in unknown:
            own = np.flatnonzero((labels == k) | (unclaimed & self._possible[:, k] & (rivals == 1)))
            labels[own] = _NOBODY
            labels[own[_largest_patch(self._points[own])]] = k
        for k in unknown:
            body, disputed = self._bodies[k], (labels == _NOBODY) & self._possible[:, k] & (rivals > 1)
            unseen = body.name not in self._expected.shapes and np.count_nonzero(labels == k) < FEWEST
            if unseen and np.count_nonzero(disputed) > 4 * FEWEST:
                names = [self._bodies[j].name for j in unknown if self._possible[disputed, j].any()]
                raise InputError(
                    f"{' and '.join(names)} have one colour and no known shape, so they cannot be told apart.",
                    hint="Give each a color of its own in the scene, or use --perception masks.",
                    objects=names,
                )


def _largest_patch(points: Array) -> Array:
    """Return a mask of the largest connected cluster. A gap as wide as a finger does not split a cluster."""
    from scipy.ndimage import label

    if not len(points):
        return np.zeros(0, bool)
    cells = tuple(((points - points.min(axis=0)) // _CELL).astype(int).T)
    filled = np.zeros(np.max(cells, axis=1) + 1, bool)
    filled[cells] = True
    patches = label(filled, np.ones((3, 3, 3)))[0][cells]
    return patches == np.argmax(np.bincount(patches))


def _sweep(shape: Shape) -> float:
    """A bound on how far a joint's parts get beyond the shape's extents."""
    return 0.0 if shape.joint is None else float(shape.size.max()) + 0.1


def _swept_rows(shape: Shape) -> Array:
    """Return the solids of the moving parts all along their travel, since a first look does not know that."""
    assert shape.joint is not None
    moving = shape.rows()[[part.moving for part in shape.parts]]
    return np.concatenate([moved_rows(moving, shape.joint.motion(share)) for share in np.linspace(0, 1, 13)])


def _robot_rows(robot: Robot, senses: Senses) -> Array:
    rows = []
    for hand, own in by_hand(robot, senses).items():
        arm = robot.arm_of(hand)
        spheres = np.column_stack([arm.centres(own.joints, own.opening), arm.spheres[:, 3]])
        if isinstance(arm, MobileRobot):
            rows += [sphere_rows(spheres), moved_rows(arm.chassis.solids, planar_pose(own.joints))]
        else:
            rows += [sphere_rows(np.vstack([spheres, (*arm.base, 0.0, _BASE)]))]
    return np.concatenate(rows)
