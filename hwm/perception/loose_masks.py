"""Drawing in masks that are wider than their things. Those that fit are left as they are."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from hwm.collision.solids import Solids
from hwm.geometry.distance import union_distance
from hwm.geometry.pose import Array
from hwm.perception.clouds import pixels_of
from hwm.perception.depth_faults import NEIGHBOURS
from hwm.perception.own_body import robot_rows
from hwm.world.protocols import View
from hwm.world.scene import Scene, WorldState

_LOOSEST = 5  # [px]
_COLOR_EDGE = 30  # In 0..255, between two neighbouring pixels, that is not noise or a gentle curve.
_DEPTH_EDGE = 0.02  # The same, as a share of the depth.
_FITS = 0.7  # The share of the masks' outline that lies on edges of the picture, if they fit.
_CLEARLY = 0.15  # By which that share must rise for them to be drawn in.
_OFF = 0.0015  # [m] from a thing's surface, beyond which a point may be a neighbour's.
_MOST_STRAYS = 0.5  # Of a thing's points. If more lie on its neighbours, it has gone there.


def tightened(view: View, masks: Array, grounds: Sequence[int]) -> Array:
    """Shrink all masks until their outline lies on the picture's edges. What they give up is nobody's."""
    is_thing = (masks >= 0) & ~np.isin(masks, grounds, kind="sort")
    region = is_thing.astype(np.uint8)
    shares = [_share_on_edges(view, region)]
    if shares[0] > _FITS:
        return masks
    shares += [
        _share_on_edges(view, cv2.erode(region, NEIGHBOURS, iterations=k)) for k in range(1, _LOOSEST + 1)
    ]
    if max(shares) < shares[0] + _CLEARLY:
        return masks
    labels, excess = masks.astype(np.float32), int(np.argmax(shares))
    least, most = (each(labels, NEIGHBOURS, iterations=excess) for each in (cv2.erode, cv2.dilate))
    return np.where(is_thing & (least != most), -1, masks)


def without_strays(scene: Scene, expected: WorldState, name: str, cloud: Array, noise: float) -> Array:
    """A thing's points, without the few that lie on a neighbour or the robot and not on it, as all are expected.

    Where two faces are flush, as in a tower, a single such point would draw the fit along them.
    """
    points, shape = cloud[:, :3], expected.shape(scene, name)
    own = np.abs(shape.visible_distance(expected.poses[name].local(points))[0])
    if not (is_stray := own > _OFF + noise).any():
        return cloud
    others = np.abs(Solids(scene, expected, [name]).gaps(points[is_stray]))
    is_anothers = others < np.minimum(own[is_stray], 2 * _OFF + 3 * noise)
    if not expected.is_in_a_hand(name):  # The spheres of a hand take in what it holds.
        is_anothers |= union_distance(robot_rows(scene, expected), points[is_stray])[0] < 0
    is_stray[is_stray] = is_anothers
    return cloud[~is_stray] if is_stray.mean() < _MOST_STRAYS else cloud


def _share_on_edges(view: View, region: Array) -> float:
    rows, columns = pixels_of(region[1:] != region[:-1])
    across = pixels_of(region[:, 1:] != region[:, :-1])
    first = np.append(rows, across[0]), np.append(columns, across[1])
    second = np.append(rows + 1, across[0]), np.append(columns, across[1] + 1)
    if not len(first[0]):
        return 0.0
    near, far = np.sort([view.depth[first], view.depth[second]], axis=0)
    contrast = np.abs(view.color[first].astype(int) - view.color[second]).max(axis=1)
    return float(((contrast > _COLOR_EDGE) | ((near > 0) & (far - near > _DEPTH_EDGE * near))).mean())
