"""Finding the pixels of a depth picture that cannot be trusted. A faultless picture is left as it is."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np

from hwm.geometry.pose import Array
from hwm.perception.clouds import depth_noise
from hwm.world.protocols import View

NEIGHBOURS = np.ones((3, 3), np.uint8)
_STEEP = (
    3.0  # Widths of a pixel in depth between neighbours, which is a surface at 72 degrees. More is an edge.
)
_DEEP = 3.0  # Times that. The rim of a round thing takes a steep step before its edge, but not such a one.
_SMEARED = (
    0.1  # The share of deep edges with a pixel halfway down, over which it is the sensor, not the scene.
)
_FEW_EDGES = 40  # Fewer tell nothing of the sensor.
_OUTLINE = 0.03  # The weight of an outline's pixel against an inner one. A thin thing has no others.
_UNSEEN = 1e3  # [m], which stands for a hole while the nearest of its neighbours is sought.
_FILLED = 2  # [px] from its rim up to which a hole is filled.


def trusted(view: View) -> View:
    """The view with a depth of 0 wherever it is missing, or may be that of a pixel that flies off an edge."""
    depth = view.depth
    if not (is_valid := (depth > 0) & (depth < np.inf)).all():
        view = replace(view, depth=(depth := np.where(is_valid, depth, 0)))
    whole = filled(view).depth
    step = _STEEP * whole / view.focal + 4 * depth_noise(view)
    # A face that is seen edge-on is smeared too, but only across itself.
    if any(_share_smeared(a[::2], b[::2]) < _SMEARED for a, b in ((depth, step), (depth.T, step.T))):
        return view
    is_edge = np.maximum(cv2.dilate(whole, NEIGHBOURS) - whole, whole - _nearest(whole)) > 1.5 * step
    return replace(view, depth=np.where(is_edge, 0, depth))


def filled(view: View) -> View:
    """With each small hole as deep as the nearest point of its rim, so that no more seems free than is."""
    depth = view.depth
    for _ in range(0 if depth.all() else _FILLED):
        depth = np.where(depth > 0, depth, _nearest(depth))
    return view if depth is view.depth else replace(view, depth=depth)


def without_fringes(view: View, masks: Array, grounds: Sequence[int], noise: float) -> Array:
    """The masks without those pixels of their outlines whose depth does not go on from their insides'.

    Noise hides an edge of a few centimetres, but its flying pixels would still give a thing a tail.
    """
    masks = np.where(view.depth > 0, masks, -1)
    for label in np.setdiff1d(masks[masks >= 0], grounds):
        left, top, width, height = cv2.boundingRect((masks == label).astype(np.uint8))
        window = np.s_[top : top + height, left : left + width]
        own, depth = (masks[window] == label).astype(np.float32), view.depth[window].astype(np.float32)
        inside = cv2.erode(own, NEIGHBOURS, borderValue=(0,))
        weights = inside + _OUTLINE * own
        sums = (
            cv2.GaussianBlur(each, (5, 5), 1, borderType=cv2.BORDER_CONSTANT)
            for each in (weights * depth, weights)
        )
        gaps = np.abs(depth - next(sums) / np.maximum(next(sums), 1e-9))
        masks[window][(own > inside) & (gaps > depth / view.focal + noise)] = -1
    return masks


def _nearest(depth: Array) -> Array:
    least = cv2.erode(np.where(depth > 0, depth, _UNSEEN), NEIGHBOURS)
    return np.where(least < _UNSEEN, least, 0)


def _share_smeared(depth: Array, step: Array) -> float:
    """Of the deep jumps along the rows, the share that are followed at once by another in the same direction."""
    rises = np.diff(depth, axis=1)
    jumps = np.sign(rises) * ((np.abs(rises) > _DEEP * step[:, 1:]) & (depth[:, 1:] * depth[:, :-1] > 0))
    return int((jumps[:, 1:] * jumps[:, :-1] > 0).sum()) / max(int((jumps != 0).sum()), _FEW_EDGES)
