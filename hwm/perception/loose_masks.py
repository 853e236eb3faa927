"""Drawing in masks that are wider than their things. Those that fit are left as they are."""

from __future__ import annotations

from collections.abc import Sequence

import cv2
import numpy as np

from hwm.geometry.pose import Array
from hwm.perception.depth_faults import NEIGHBOURS
from hwm.world.protocols import View

_LOOSEST = 5  # [px]
_COLOR_EDGE = 30  # In 0..255, between two neighbouring pixels, that is not noise or a gentle curve.
_DEPTH_EDGE = 0.02  # The same, as a share of the depth.
_FITS = 0.7  # The share of the masks' outline that lies on edges of the picture, if they fit.
_CLEARLY = 0.15  # By which that share must rise for them to be drawn in.


def tightened(view: View, masks: Array, grounds: Sequence[int]) -> Array:
    """Shrink all masks until their outline lies on the picture's edges, and let colour settle where two meet."""
    is_thing = (masks >= 0) & ~np.isin(masks, grounds)
    region = is_thing.astype(np.uint8)
    shares = [_share_on_edges(view, region)]
    if shares[0] > _FITS:
        return masks
    shares += [
        _share_on_edges(view, cv2.erode(region, NEIGHBOURS, iterations=k)) for k in range(1, _LOOSEST + 1)
    ]
    if max(shares) < shares[0] + _CLEARLY:
        return masks
    seeds = np.where(is_thing, 0, masks + 2).astype(np.int32)
    for label in np.unique(masks[is_thing]):
        depth = cv2.distanceTransform((masks == label).astype(np.uint8), cv2.DIST_C, 3)
        seeds[depth >= min(np.argmax(shares) + 1, depth.max())] = label + 2
    # The lines between its regions, and the picture's frame, come back as -1.
    return np.maximum(cv2.watershed(_without_shading(view.color), seeds) - 2, -1).astype(masks.dtype)


def _share_on_edges(view: View, region: Array) -> float:
    rows, columns = np.nonzero(region[1:] != region[:-1])
    across = np.nonzero(region[:, 1:] != region[:, :-1])
    first = np.append(rows, across[0]), np.append(columns, across[1])
    second = np.append(rows + 1, across[0]), np.append(columns, across[1] + 1)
    if not len(first[0]):
        return 0.0
    near, far = np.sort([view.depth[first], view.depth[second]], axis=0)
    contrast = np.abs(view.color[first].astype(int) - view.color[second]).max(axis=1)
    return float(((contrast > _COLOR_EDGE) | ((near > 0) & (far - near > _DEPTH_EDGE * near))).mean())


def _without_shading(color: Array) -> Array:
    """A picture in which the faces of one thing differ less than two things do."""
    total = color.sum(axis=2, keepdims=True, dtype=np.float32) + 20
    return np.asarray(np.dstack([240 * color[..., ::2] / total, total / 16]), np.uint8)
