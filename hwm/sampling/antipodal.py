"""Every way in which two pads can hold a shape: pairs of opposite faces, and each turn of the hand about them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import Gripper
from hwm.robot.suction import SuctionCup
from hwm.sampling.sealing import seals
from hwm.sampling.ways import GRASP_ROOM

_LINES, _STEP = 140, 0.001
_OPPOSITE = math.cos(math.radians(22))  # Well within the cone of friction.
_TURNS = np.arange(16) * math.pi / 8
_DEPTHS = (0.016, 0.008, 0.001, -0.004)  # [m] of the tool past the middle of the contacts.
# [m] of the fingers over a floor, and the most that they are raised to get there.
_TIPS, _RISE = 0.0035, 0.008
_SKIN, _FINGER, _PALM_GAP = 0.0015, 0.012, 0.004  # [m]


@dataclass(frozen=True, eq=False)
class Grasps:
    """In the shape's frame."""

    hands: Array  # (K, 4, 4)
    widths: Array  # (K,)
    costs: Array  # (K,): 0 for the full pads on flat faces, right at the centre of mass


@lru_cache(maxsize=32)
def antipodal_grasps(shape: Shape, gripper: Gripper) -> Grasps:
    """Those in which neither the palm nor the open fingers meet the shape itself. For a cup, its seals."""
    if isinstance(gripper, SuctionCup):
        return Grasps(*seals(shape, gripper))
    skin = shape.sampled(max(0.003, float(shape.size.max()) / 120))
    skin = skin[shape.distance(skin)[0] > -1e-4]
    sparse = skin[spread_out(skin, 250)]
    rows = [
        row
        for centre, axis, half in _pinches(shape, gripper, skin)
        for row in _about(gripper, skin, sparse, centre, axis, half)
    ]
    if not rows:
        return Grasps(np.empty((0, 4, 4)), np.empty(0), np.empty(0))
    hands, widths, costs = map(np.concatenate, zip(*rows, strict=True))
    pads = hands[:, :3, 3] - 0.008 * hands[:, :3, 2]
    return Grasps(hands, widths, costs + 6 * np.linalg.norm(pads - shape.center_of_mass, axis=1))


def clear_of_floor(gripper: Gripper, grasps: Grasps, up: Array, depth: float) -> Array:
    """Which grasps keep the hand off a floor `depth` below the shape's frame."""
    return floor_heights(gripper, grasps, up) > -depth


def floor_heights(gripper: Gripper, grasps: Grasps, up: Array) -> Array:
    """The highest floor, from the shape's frame, that each grasp keeps clear of. From below, there is none."""
    return np.where(grasps.hands[:, :3, 2] @ up < 0.1, _lowest(gripper, grasps, up) - 0.002, -np.inf)


def off_the_floor(gripper: Gripper, grasps: Grasps, up: Array, depth: float) -> Grasps:
    """Those that a small rise takes clear of such a floor, raised by it. Aslant, a low thing allows no others."""
    rises = np.maximum(0, _TIPS - depth - _lowest(gripper, grasps, up))
    rises[rises > _RISE] = 0
    hands = grasps.hands.copy()
    hands[:, :3, 3] += rises[:, None] * up
    return Grasps(hands, grasps.widths, grasps.costs + 25 * rises)


def _lowest(gripper: Gripper, grasps: Grasps, up: Array) -> Array:
    """The height of each open hand's lowest point."""
    from scipy.spatial import ConvexHull

    points = gripper.surface(0.0)
    local = up @ grasps.hands[:, :3, :3]
    tips = points[points[:, 2] > -gripper.palm / 2]
    return grasps.hands[:, :3, 3] @ up + np.minimum(
        (local @ points[ConvexHull(points).vertices].T).min(axis=1),
        (local @ tips.T).min(axis=1)
        - np.abs(local[:, 1]) * (grasps.widths + GRASP_ROOM) / 2 * gripper.pinches,
    )


def _pinches(shape: Shape, gripper: Gripper, skin: Array) -> Iterator[tuple[Array, Array, float]]:
    """The middle, the direction and half the length of each stretch of a line that opposite faces bound."""
    lines = [(shape.center_of_mass, axis) for axis in np.eye(3)]
    for part in shape.parts[:24]:
        long = int(np.argmax(part.size))
        for along in np.linspace(-0.5, 0.5, 2 * int(part.size[long] / 0.04) + 3)[1:-1] * part.size[long]:
            lines += [
                (part.pose.position + along * part.pose.rotation[:, long], axis)
                for axis in part.pose.rotation.T
            ]
    seeds = skin[spread_out(skin, _LINES)]
    inwards = seeds + 0.003 * np.sign(shape.center_of_mass - seeds)  # Off the edges, where normals mislead.
    lines += [(point, normal) for point, normal in zip(inwards, shape.distance(inwards)[1], strict=True)]
    ticks, seen = np.arange(-gripper.max_opening, gripper.max_opening, _STEP), set()
    for point, axis in lines:
        gaps, normals = shape.distance(point + ticks[:, None] * axis)
        edges = np.flatnonzero(np.diff(gaps < 0))
        if not len(edges) or gaps[0] < 0 or gaps[-1] < 0:
            continue
        for first, last in {*zip(edges[::2], edges[1::2] + 1, strict=True), (edges[0], edges[-1] + 1)}:
            opposed = normals[first] @ axis < -_OPPOSITE and normals[last] @ axis > _OPPOSITE
            centre = point + (ticks[first] + ticks[last]) / 2 * axis
            key = (
                *np.round(centre / 0.008).tolist(),
                round((last - first) * _STEP / 0.02),
                *(np.round(np.outer(axis, axis) * 5).ravel() + 0.0).tolist(),
            )
            if opposed and (last - first - 2) * _STEP <= gripper.widest_grasp and key not in seen:
                seen.add(key)
                yield centre, axis, (last - first - 1) * _STEP / 2


def _about(
    gripper: Gripper, skin: Array, sparse: Array, centre: Array, axis: Array, half: float
) -> Iterator[tuple[Array, Array, Array]]:
    """The sound grasps that close along one line: their hands, widths and costs, for each depth."""
    first = np.cross(axis, np.eye(3)[np.argmin(np.abs(axis).round(3))])
    first /= np.linalg.norm(first)
    approaches = np.cos(_TURNS)[:, None] * first + np.sin(_TURNS)[:, None] * np.cross(axis, first)
    rotations = np.stack(
        [np.cross(axis, approaches), np.broadcast_to(axis, approaches.shape), approaches], axis=2
    )
    offsets = skin - centre
    along = offsets @ axis
    beside = np.linalg.norm(offsets - along[:, None] * axis, axis=1)
    close = offsets[(beside < gripper.palm + 0.012) & (np.abs(along) < gripper.max_opening / 2 + _FINGER)]
    close = close[:: 1 + len(close) // 900]
    (x, y, z), far = np.moveaxis(close @ rotations, 2, 0), (sparse - centre) @ rotations
    low, high = (end(np.concatenate(gripper.hand), axis=0) for end in (np.min, np.max))
    for depth in _DEPTHS:
        under = (np.abs(x) < gripper.pad + 0.001) & (z - depth < gripper.tip)
        pads = under & (z - depth > gripper.tip - 0.03) & (np.abs(y) < half + 0.005)
        left, right = (np.where(pads, side * y, -np.inf).max(axis=1, keepdims=True) for side in (1, -1))
        patches = [pads & (y > left - _SKIN), pads & (y < _SKIN - right)]
        middles = [np.array([(values * p).sum(1) / (p.sum(1) + 1e-9) for values in (x, z)]) for p in patches]
        spread = np.minimum(*(np.hypot(_span(x, p), _span(z, p)) for p in patches))
        with np.errstate(invalid="ignore"):
            widths, shift = (left + right)[:, 0], (left - right)[:, 0] / 2
            outer = np.abs(y - shift[:, None]) - widths[:, None] / 2
            in_the_way = (under & (outer > 0.004) & (outer < GRASP_ROOM / 2 + _FINGER)).any(axis=1)
        skew = np.linalg.norm(middles[0] - middles[1], axis=0)
        palm = (np.abs(far[..., 0]) < min(-low[0], high[0]) * 0.75) & (np.abs(far[..., 1]) < high[1])
        palm &= far[..., 2] - depth < _PALM_GAP - gripper.palm
        sound = (
            (widths > gripper.narrowest_grasp)
            & (widths <= gripper.widest_grasp)
            & (spread > 0.004)
            & (skew < 0.3 * widths + 0.004)
        )
        if (sound := sound & ~in_the_way & ~palm.any(axis=1)).any():
            hands = np.tile(np.eye(4), (int(sound.sum()), 1, 1))
            hands[:, :3, :3] = rotations[sound]
            hands[:, :3, 3] = centre + depth * approaches[sound] + shift[sound, None] * axis
            costs = 12 * np.maximum(0, 0.028 - spread) + 20 * skew + 25 * max(0.0, 0.006 - depth)
            yield hands, widths[sound], costs[sound]


def _span(values: Array, chosen: Array) -> Array:
    return np.maximum(np.where(chosen, values, -1).max(axis=1) - np.where(chosen, values, 1).min(axis=1), 0)
