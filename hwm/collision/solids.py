"""How near a cloud of points comes to the bodies of a state. It is a quick screen; the twin has the last word."""

from __future__ import annotations

import math
from collections.abc import Collection

import numpy as np

from hwm.geometry.distance import ROW, least_distance, moved_rows
from hwm.geometry.pose import Array
from hwm.world.scene import Scene, WorldState

_FEW = 60
_HORIZON = 0.03  # [m]: larger gaps are all reported as this.


class Solids:
    def __init__(self, scene: Scene, state: WorldState, ignore: Collection[str] = ()) -> None:
        self._hulls, rows = [], [np.empty((0, ROW))]
        for name, pose in state.poses.items():
            if name in ignore or (shape := state.shape(scene, name)).is_region:
                continue
            travel, corners = state.travel.get(name, 0.0), shape.corners
            if all(part.mesh is None for part in shape.parts):
                rows.append(moved_rows(shape.rows(travel), pose))
                continue
            if shape.joint is not None:
                corners = np.concatenate([corners, shape.joint.motion(travel).apply(corners)])
            box = pose.apply(corners)
            self._hulls.append((shape, pose, travel, box.min(axis=0) - _HORIZON, box.max(axis=0) + _HORIZON))
        self._plain = (plain := np.concatenate(rows)), np.empty((0, 13)), np.zeros(len(plain) + 1, np.int64)

    def gap(self, points: Array, needed: float = -math.inf) -> float:
        """The least signed distance, in [m]. One that is under `needed` may be given before the least is found."""
        if (
            len(points) > _FEW
            and needed > -math.inf
            and (rough := self.gap(points[:: len(points) // _FEW + 1])) < needed
        ):
            return rough
        least = least_distance(*self._plain, np.ascontiguousarray(points, dtype=float), _HORIZON)
        for shape, pose, travel, low, high in self._hulls if least >= needed else ():
            if len(close := points[((points > low) & (points < high)).all(axis=1)]):
                least = shape.gap(pose.local(close), travel, least)
        return float(least)
