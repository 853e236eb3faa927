"""How near a cloud of points comes to the bodies of a state. It is a quick screen; the twin has the last word."""

from __future__ import annotations

import math
from collections.abc import Collection
from typing import NamedTuple

import numpy as np

from hwm.collision.idle_arms import idle_arms, sphere_rows
from hwm.collision.tolerances import PALM_ROOM, POINT_HORIZON
from hwm.geometry.distance import ROW, least_distance, moved_rows, union_distance, within
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.world.scene import Scene, WorldState

_FIRST_TRIED = 60  # Points of a cloud. Most collisions are deep enough to show in so few.
_NO_FACES = np.empty((0, 13))  # What `least_distance` takes for solids of which none is a hull.


class _MeshBody(NamedTuple):
    """A body with convex hulls among its parts, and the box outside which points are not measured against it."""

    shape: Shape
    pose: Pose
    travel: float
    low: Array
    high: Array


class Solids:
    """The bodies of one state, but for those in `ignore`, ready to be measured against many clouds of points."""

    def __init__(self, scene: Scene, state: WorldState, ignore: Collection[str] = ()) -> None:
        self._meshes: list[_MeshBody] = []
        rows = [np.empty((0, ROW))]
        for name, pose in state.poses.items():
            if name in ignore or (shape := state.shape(scene, name)).is_region:
                continue
            travel = state.travel.get(name, 0.0)
            if all(part.mesh is None for part in shape.parts):
                rows.append(moved_rows(shape.rows(travel), pose))
            else:
                self._meshes.append(_mesh_body(shape, pose, travel))
        # Spheres stand proud of an arm by more than this, and would rule out much that the twin lets pass.
        arms = (
            own - (0, 0, 0, PALM_ROOM) for name, own in idle_arms(scene, state).items() if name not in ignore
        )
        rows += map(sphere_rows, arms)
        self._rows = np.concatenate(rows)
        self._face_starts = np.zeros(len(self._rows) + 1, np.int64)

    def gap(self, points: Array, needed: float = -math.inf) -> float:
        """The least signed distance from the points, (N, 3), to a body, in [m], and at most `POINT_HORIZON`.

        A gap that is under `needed` may be returned before the least is found.
        """
        if len(points) > _FIRST_TRIED and needed > -math.inf:
            rough = self.gap(points[:: len(points) // _FIRST_TRIED + 1])
            if rough < needed:
                return rough
        points = np.ascontiguousarray(points, dtype=float)
        least = least_distance(self._rows, _NO_FACES, self._face_starts, points, POINT_HORIZON)
        if least < needed:
            return float(least)
        for shape, pose, travel, low, high in self._meshes:
            close = points[within(points, low, high)]
            if len(close):
                least = shape.gap(pose.local(close), travel, least)
        return float(least)

    def contain(self, points: Array) -> Array:
        """Which of the points lie inside a body, (N,)."""
        return self.gaps(points) <= 0

    def gaps(self, points: Array) -> Array:
        """The signed distance from each of the points to the nearest body, (N,). Large ones are only rough."""
        gaps = union_distance(self._rows, points)[0]
        for shape, pose, travel, low, high in self._meshes:
            close = ((points > low) & (points < high)).all(axis=1)
            if close.any():
                gaps[close] = np.minimum(gaps[close], shape.distance(pose.local(points[close]), travel)[0])
        return gaps


def _mesh_body(shape: Shape, pose: Pose, travel: float) -> _MeshBody:
    corners = shape.corners
    if shape.joint is not None:
        corners = np.concatenate([corners, shape.joint.motion(travel).apply(corners)])
    box = pose.apply(corners)
    return _MeshBody(shape, pose, travel, box.min(axis=0) - POINT_HORIZON, box.max(axis=0) + POINT_HORIZON)
