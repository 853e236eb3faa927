"""A depth camera with a real one's faults, and masks as a segmentation network gives them."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.world.cameras import FAR
from hwm.world.protocols import Observation, View

# Of a RealSense D435 at 1280 x 720: its focal length in [px], its baseline in [m], and the error of its matching
# in [px]. Depth is then off by z^2 x error / (focal length x baseline), which is 2.5 mm at 1 m.
_FOCAL, _BASELINE, _MATCHING = 640.0, 0.05, 0.08
_BLOTCH = 0.7  # [px] over which that error is alike, since it is windows of pixels that are matched.
_STEP = 0.001  # [m] in which depth is given.
_JUMP = 0.02  # Of the depth, between two neighbouring pixels, that is an edge.
_FLYING = 0.5  # The share of the pixels at an edge whose depth is somewhere between its two sides.
_HOLES, _HOLE = (
    0.02,
    1.5,
)  # The share of the pixels that have no depth for no reason, and a hole's size in [px].
_GRAIN, _FLICKER = 3.0, 0.04  # Of each colour channel, in 0..255; and of the exposure from look to look.
_SHIFT, _TURN = (
    0.002,
    0.002,
)  # [m] and [rad] by which a camera's calibration is off, along and about each axis.
_NEIGHBOURS = np.ones((3, 3), np.uint8)


class RealisticSensor:
    """Spoils a perfect observation. Each camera is off by the same for a whole episode."""

    def __init__(self, rng: np.random.Generator) -> None:
        self._rng = rng
        self._errors: dict[int, Pose] = {}

    def __call__(self, observation: Observation) -> Observation:
        return replace(observation, views=tuple(self._view(*each) for each in enumerate(observation.views)))

    def _view(self, number: int, view: View) -> View:
        rng = self._rng
        if number not in self._errors:
            self._errors[number] = Pose.of(rng.normal(0, _SHIFT, 3), rotation_about(rng.normal(0, _TURN, 3)))
        color = view.color * rng.normal(1, _FLICKER) + _GRAIN * rng.standard_normal(
            view.color.shape, np.float32
        )
        return replace(
            view,
            color=color.round().clip(0, 255).astype(np.uint8),
            depth=self._depth(view),
            masks=None if view.masks is None else loosened(view.masks, 1),
            world_from_camera=view.world_from_camera @ self._errors[number],
        )

    def _depth(self, view: View) -> Array:
        rng, depth = self._rng, view.depth.astype(np.float32)
        nearest, farthest = cv2.erode(depth, _NEIGHBOURS), cv2.dilate(depth, _NEIGHBOURS)
        is_edge = np.maximum(farthest - depth, depth - nearest) > _JUMP * depth
        flies = is_edge & (rng.random(depth.shape, np.float32) < _FLYING)
        seen = depth + depth**2 * _MATCHING / (_FOCAL * _BASELINE) * self._blotches(depth, _BLOTCH)
        seen[flies] = rng.uniform(nearest[flies], farthest[flies])
        holes = self._blotches(depth, _HOLE)
        is_lost = (
            (holes > np.quantile(holes, 1 - _HOLES)) | _shadowed(depth, view.focal) | (depth > 0.99 * FAR)
        )
        return np.where(is_lost, 0, np.round(seen / _STEP) * _STEP).astype(np.float32)

    def _blotches(self, like: Array, size: float) -> Array:
        """Noise of standard deviation 1 that is alike over `size` pixels."""
        noise = cv2.GaussianBlur(self._rng.standard_normal(like.shape, np.float32), (0, 0), size)
        return np.asarray(noise / noise.std())


def loosened(masks: Array, pixels: int) -> Array:
    """Each mask grown over its neighbours. Where two meet, the smaller wins, as a thing does over the table."""
    labels, counts = np.unique(masks[masks >= 0], return_counts=True)
    grown = masks.copy()
    for label in labels[np.argsort(-counts)][1:]:
        grown[cv2.dilate((masks == label).astype(np.uint8), _NEIGHBOURS, iterations=pixels) > 0] = label
    return grown


def _shadowed(depth: Array, focal: float) -> Array:
    """The pixels that the second camera of the pair, to the right of the first, cannot see."""
    columns = np.arange(depth.shape[1]) - focal * _BASELINE / depth
    return np.asarray(columns > np.minimum.accumulate(columns[:, ::-1], axis=1)[:, ::-1] + 0.5)
