"""Every way in which two pads can hold a shape: pairs of opposite faces, and each turn of the hand about them."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from hwm.collision.tolerances import FLOOR_ROOM, MARGIN
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape
from hwm.robot.gripper import PAD_LENGTH, Gripper
from hwm.robot.suction import SuctionCup
from hwm.sampling.counts import FEW, MANY, MULTITUDE, PLENTY
from hwm.sampling.directions import LEANING, LEVEL, TURN_STEP, turns
from hwm.sampling.grasps import PAD_CENTRE, Grasps
from hwm.sampling.sealing import perpendicular, seals
from hwm.sampling.ways import GRASP_ROOM

_SPACING = 0.003  # [m] between the points that stand for a surface: a few to the width of a pad.
_MOST_ACROSS = PLENTY  # Such points along a large shape, which keeps their number in bounds.
_BURIED = 1e-4  # [m] under the surface, from which a point of one part is inside another.
_SEEDS = PLENTY  # Points of the surface through which a line is tried.
_PARTS = MANY  # Parts along which lines are tried too. A mesh's further ones are crumbs.
_TICK = _SPACING / FEW  # [m] between the points at which a line is tested for being inside.
_ROUGHNESS = _SPACING + _TICK  # A smaller bulge, patch or offset may come of sampling alone.
_DIRECTION_BINS = 5  # Lines whose directions differ by less than one in so many count as parallel.
_OPPOSITE = math.cos(TURN_STEP)  # Faces this nearly opposite are well within the cone of friction.
_SKEW = LEANING  # The share of the width by which contacts may be offset, and still be within that cone.
_TURNS = turns(TURN_STEP)  # Of the hand about a line. Refinement covers what lies between.
# [m] of the tool past the contacts: from the pads' roots to their tips.
_DEPTHS = (2 * PAD_CENTRE, PAD_CENTRE, 0.0, -PAD_CENTRE / 2)
_PALM_SHARE = 0.75  # Of the thickness of the hand, which is rounded off towards the fingers.
_NEAR_POINTS = 2 * MULTITUDE  # The most that the fingers are tested against. More only take longer.
_FAR_POINTS = 2 * PLENTY  # The same for the palm, which is large and blunt.


class _Pinch(NamedTuple):
    """A stretch of a line through the shape, which opposite faces bound."""

    centre: Array
    axis: Array
    half_width: float


@lru_cache(maxsize=32)
def antipodal_grasps(shape: Shape, gripper: Gripper) -> Grasps:
    """In the shape's frame, those in which neither the palm nor the open fingers meet it. For a cup, its seals."""
    if isinstance(gripper, SuctionCup):
        return seals(shape, gripper)
    skin = shape.sampled(max(_SPACING, float(shape.size.max()) / _MOST_ACROSS))
    skin = skin[shape.distance(skin)[0] > -_BURIED]
    sparse = skin[spread_out(skin, _FAR_POINTS)]
    pinches = _pinches(shape, gripper, skin)
    return Grasps.joined([batch for pinch in pinches for batch in _about(gripper, skin, sparse, pinch)])


def clear_of_floor(gripper: Gripper, grasps: Grasps, up: Array, depth: float) -> Array:
    """Which grasps keep the hand off an endless floor, `depth` below their frame. None from below does."""
    heights = lowest_points(gripper, grasps, up) @ up
    return is_from_above(grasps, up) & (heights - MARGIN > -depth)


def is_from_above(grasps: Grasps, up: Array) -> Array:
    """Which grasps have the fingers pointing down, or about level."""
    return grasps.approaches @ up < LEVEL


def off_the_floor(gripper: Gripper, grasps: Grasps, up: Array, depth: float) -> Grasps:
    """With those raised that a small rise takes clear of such a floor. Aslant, a low thing allows no others."""
    rises = np.maximum(0, FLOOR_ROOM - depth - lowest_points(gripper, grasps, up) @ up)
    rises[rises > PAD_CENTRE] = 0  # The pads would leave what they are to hold.
    hands = grasps.hands.copy()
    hands[:, :3, 3] += rises[:, None] * up
    return replace(grasps, hands=hands, rises=rises)


def lowest_points(gripper: Gripper, grasps: Grasps, up: Array) -> Array:
    """The lowest point of each open hand, (K, 3): a corner of the hand, or the tip of the lower finger."""
    corners, tips = _extremities(gripper)
    rotations = grasps.hands[:, :3, :3]
    local_up = up @ rotations
    corner = corners[(local_up @ corners.T).argmin(axis=1)]
    tip = tips[(local_up @ tips.T).argmin(axis=1)]
    if gripper.pinches:
        tip[:, 1] -= np.sign(local_up[:, 1]) * (grasps.widths + GRASP_ROOM) / 2
    tip_is_lower = ((tip - corner) * local_up).sum(axis=1, keepdims=True) < 0
    return grasps.positions + np.einsum("kij,kj->ki", rotations, np.where(tip_is_lower, tip, corner))


@lru_cache(maxsize=2)
def _extremities(gripper: Gripper) -> tuple[Array, Array]:
    """The corners of the shut hand's convex hull, and those of its fingertips'."""
    from scipy.spatial import ConvexHull

    points = gripper.surface(0.0)
    corners = points[ConvexHull(points).vertices]
    if not gripper.pinches:  # A cup has no tips that part.
        return corners, corners
    tips = points[points[:, 2] > -gripper.palm / 2]
    return corners, tips[ConvexHull(tips, qhull_options="QJ").vertices]


def _lines(shape: Shape, gripper: Gripper, skin: Array) -> Iterator[tuple[Array, Array]]:
    """A point and a direction for each line to try: through the centre of mass, each part, and the surface."""
    yield from ((shape.center_of_mass, axis) for axis in np.eye(3))
    for part in shape.parts[:_PARTS]:
        longest = int(np.argmax(part.size))
        half = part.size[longest] / 2
        each_way = int(half / (2 * gripper.pad)) + 1  # They lie about a pad's width apart.
        for along in np.linspace(-half, half, 2 * each_way + 1)[1:-1]:
            point = part.pose.position + along * part.pose.rotation[:, longest]
            yield from ((point, axis) for axis in part.pose.rotation.T)
    seeds = skin[spread_out(skin, _SEEDS)]
    inset = seeds + _SPACING * np.sign(shape.center_of_mass - seeds)  # Off the edges, where normals mislead.
    yield from zip(inset, shape.distance(inset)[1], strict=True)


def _pinches(shape: Shape, gripper: Gripper, skin: Array) -> Iterator[_Pinch]:
    """Each wall that a line crosses, and all of them together, if the fingers span it. Near twins are left out."""
    ticks = np.arange(-gripper.max_opening, gripper.max_opening, _TICK)
    seen = set()
    for point, axis in _lines(shape, gripper, skin):
        gaps, normals = shape.distance(point + ticks[:, None] * axis)
        edges = np.flatnonzero(np.diff(gaps < 0))
        if not len(edges) or gaps[0] < 0 or gaps[-1] < 0:
            continue
        for first, last in {*zip(edges[::2], edges[1::2] + 1, strict=True), (edges[0], edges[-1] + 1)}:
            is_opposed = normals[first] @ axis < -_OPPOSITE and normals[last] @ axis > _OPPOSITE
            if not is_opposed or (last - first - 2) * _TICK > gripper.widest_grasp:
                continue
            centre = point + (ticks[first] + ticks[last]) / 2 * axis
            key = (
                *np.round(centre / PAD_CENTRE).tolist(),
                round((last - first) * _TICK / (2 * gripper.pad)),
                *(np.round(np.outer(axis, axis) * _DIRECTION_BINS).ravel() + 0.0).tolist(),
            )
            if key not in seen:
                seen.add(key)
                yield _Pinch(centre, axis, (last - first - 1) * _TICK / 2)


def _about(gripper: Gripper, skin: Array, sparse: Array, pinch: _Pinch) -> Iterator[Grasps]:
    """The sound grasps that close along one line, in a batch for each depth.

    The points x, y and z, (turns, points), are those of the surface in the frame of the hand at each turn.
    """
    centre, axis, half_width = pinch
    first = perpendicular(axis)
    approaches = np.cos(_TURNS)[:, None] * first + np.sin(_TURNS)[:, None] * np.cross(axis, first)
    closing = np.broadcast_to(axis, approaches.shape)
    rotations = np.stack([np.cross(axis, approaches), closing, approaches], axis=2)
    x, y, z = np.moveaxis(_near_the_fingers(gripper, skin - centre, axis) @ rotations, 2, 0)
    if not x.size:  # On a very long thing, the points are further apart than the fingers are wide.
        return
    headroom = _under_the_palm(gripper, (sparse - centre) @ rotations)
    for depth in _DEPTHS:
        swept = (np.abs(x) < gripper.pad + _TICK) & (z - depth < gripper.tip)
        on_pads = swept & (z - depth > gripper.tip - PAD_LENGTH) & (np.abs(y) < half_width + _ROUGHNESS)
        left, right, patches, skews = _contacts(x, y, z, on_pads)
        with np.errstate(invalid="ignore"):  # At some turns nothing is between the pads.
            widths, shifts = left + right, (left - right) / 2
            beyond_pads = np.abs(y - shifts[:, None]) - widths[:, None] / 2
            # A finger is about half as thick as it is wide.
            in_the_way = swept & (beyond_pads > _ROUGHNESS) & (beyond_pads < GRASP_ROOM / 2 + gripper.pad)
        fits = (widths > gripper.narrowest_grasp) & (widths <= gripper.widest_grasp)
        holds = (patches > _ROUGHNESS) & (skews < _SKEW * widths + _ROUGHNESS)
        is_clear = ~in_the_way.any(axis=1) & (headroom - depth >= 2 * MARGIN)
        if count := int((sound := fits & holds & is_clear).sum()):
            hands = np.tile(np.eye(4), (count, 1, 1))
            hands[:, :3, :3] = rotations[sound]
            hands[:, :3, 3] = centre + depth * approaches[sound] + shifts[sound, None] * axis
            depths, rises = np.full(count, depth), np.zeros(count)
            yield Grasps(hands, widths[sound], patches[sound], skews[sound], depths, rises)


def _near_the_fingers(gripper: Gripper, offsets: Array, axis: Array) -> Array:
    """Those of the points, given from the middle of a pinch, that the fingers could meet at some turn."""
    along = offsets @ axis
    beside = np.linalg.norm(offsets - along[:, None] * axis, axis=1)
    near = offsets[
        (beside < gripper.palm + gripper.pad) & (np.abs(along) < gripper.max_opening / 2 + gripper.pad)
    ]
    return near[:: 1 + len(near) // _NEAR_POINTS]


def _under_the_palm(gripper: Gripper, points: Array) -> Array:
    """For each turn, how far the hand can go on before its palm meets one of the points, (turns, points, 3)."""
    hand = np.concatenate(gripper.hand)
    low, high = hand.min(axis=0), hand.max(axis=0)
    half_thickness = _PALM_SHARE * min(-low[0], high[0])
    covered = (np.abs(points[..., 0]) < half_thickness) & (np.abs(points[..., 1]) < high[1])
    return np.where(covered, points[..., 2], np.inf).min(axis=1) + gripper.palm


def _contacts(x: Array, y: Array, z: Array, on_pads: Array) -> tuple[Array, Array, Array, Array]:
    """For each turn: how far out each pad stops, the extent of the smaller contact, and the contacts' offset."""
    stops, extents, middles = [], [], []
    for outwards in (y, -y):
        stop = np.where(on_pads, outwards, -np.inf).max(axis=1)
        touching = on_pads & (outwards > stop[:, None] - _SPACING / 2)
        stops.append(stop)
        extents.append(np.hypot(_span(x, touching), _span(z, touching)))
        middles.append(np.array([_mean(x, touching), _mean(z, touching)]))
    return stops[0], stops[1], np.minimum(*extents), np.linalg.norm(middles[0] - middles[1], axis=0)


def _mean(values: Array, chosen: Array) -> Array:
    return (values * chosen).sum(axis=1) / np.maximum(chosen.sum(axis=1), 1)


def _span(values: Array, chosen: Array) -> Array:
    return np.maximum(np.where(chosen, values, -1).max(axis=1) - np.where(chosen, values, 1).min(axis=1), 0)
