"""Where on its support a thing is tried first.

The places come from the relation's own proposals, and the shared search tests them. This only puts them in an
order that suits a start: one that varies with the seed, and leaves room for the things that are still to come.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from enum import IntEnum
from itertools import islice

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.tasks.layout.draft import Draft
from hwm.tasks.layout.faces import Face
from hwm.tasks.layout.footprints import frame_of, gaps, half_spans
from hwm.tasks.layout.tilting import HOLDS_THINGS
from hwm.world import proposals
from hwm.world.relations import RELATIONS, Fact
from hwm.world.scene import bounds

# A relation's first few proposals are the middle of the support. Those after them are drawn.
_CENTRED = 3
# Yaws drawn for a thing that has room, and places for each. More would hardly widen the best gap.
_SPREAD_YAWS = 12
_SPREAD_PLACES = 6
# Places for each of the two square yaws when packing. This many come within a few millimetres of a neighbour.
_PACKED_PLACES = 150
# When packing, places are drawn this much too far out and then clipped, so that many lie right at an edge.
_OVERSHOOT = 1.3
# Packed things form rows. Places that are within this of each other count as in the same row.
_ROW = 0.002  # [m]
# Things that are this far apart are far enough. It keeps them from being driven into the corners.
_AMPLE_GAP = 0.05  # [m]
# While there is room, things keep this far from each other and from the edge: about a finger's thickness.
_ROOMY_GAP = 0.02  # [m]
# What lies lengthwise is askew by up to this much, as a hand would leave it.
_ASKEW = 0.2  # [rad]
# Things never come nearer than this to each other, or to the edge of a face.
_LEAST_GAP = 0.002  # [m]
# A lone thing with less play than this about it is centred, as on a peg or a coaster.
_SNUG = 0.035  # [m]


class Crowding(IntEnum):
    """How things share a support. Each is tried when those before it have found no room."""

    ROOMY = 0
    """Clear of each other and of the edge. Under a roof, lengthwise and near the way in."""
    SPREAD = 1
    """As far apart as may be, at any yaw."""
    PACKED = 2
    """Square to the support, in rows from a corner."""
    HEAPED = 3
    """On top of each other, which only a container allows."""


def is_snug(draft: Draft, name: str, pose: Pose, face: Face) -> bool:
    """Whether a thing leaves little of a face free."""
    radius = math.hypot(*_footprint(draft, name, pose, face.pose)[3:])
    return bool(face.half.min() - radius < _SNUG)


def centred(draft: Draft, fact: Fact, pose: Pose) -> Iterator[Pose]:
    """Poses over the middle of the support, turned as `pose` is."""
    return islice(proposed(draft, fact, pose), _CENTRED)


def scattered(draft: Draft, fact: Fact, pose: Pose, count: int) -> list[Pose]:
    """Poses at drawn places over the support, turned as `pose` is."""
    return list(islice(proposed(draft, fact, pose), _CENTRED, _CENTRED + count))


def proposed(draft: Draft, fact: Fact, pose: Pose) -> Iterator[Pose]:
    """The relation's proposals for its first body, turned as `pose` is. The likeliest come first."""
    propose = draft.problem.binding.relations[fact.relation].propose or RELATIONS[fact.relation].propose
    assert propose is not None, "every place has proposals"
    return iter(propose(draft.scene, draft.state_with(fact.args[0], pose), draft.rng, *fact.args))


def side_by_side(
    draft: Draft, fact: Fact, pose: Pose, face: Face, neighbours: Sequence[str], crowding: Crowding
) -> list[Pose]:
    """Poses that lie wholly on a face and clear of the neighbours, the best first.

    `pose` is square to the face, or else has the yaw that the files give.
    """
    name, is_packed = fact.args[0], crowding >= Crowding.PACKED
    turned = [yawed(pose, turn) for turn in _turns(draft, name, pose, face, crowding)]
    count = _PACKED_PLACES if is_packed else _SPREAD_YAWS * _SPREAD_PLACES // len(turned)
    poses, drawn = _with_footprints(draft, fact, turned, count, face)

    is_disc = _is_disc(draft, name, pose)
    margin = _ROOMY_GAP if crowding is Crowding.ROOMY else _LEAST_GAP
    edge = margin if face.mouth is None else _LEAST_GAP
    play = face.half - edge - (drawn[:, 3:] if is_disc else half_spans(drawn))
    places = drawn.copy()
    if is_packed:
        places[:, :2] = np.clip(drawn[:, :2] * _OVERSHOOT, -np.abs(play), np.abs(play))
    taken = [_footprint(draft, other, draft.state.poses[other], face.pose) for other in neighbours]
    nearest = gaps(places, np.reshape(taken, (-1, 5))).min(axis=1, initial=_AMPLE_GAP)
    fits = (nearest >= margin) & (np.abs(places[:, :2]) <= play + 1e-9).all(axis=1)
    if face.is_round:
        fits &= _farthest(places, is_disc) <= face.half.min()

    if is_packed:
        order = np.lexsort((places[:, 1], np.round(places[:, 0] / _ROW)))
    elif face.mouth is not None and crowding is Crowding.ROOMY:
        order = np.argsort(np.linalg.norm(places[:, :2] - face.mouth, axis=1))
    else:
        order = np.lexsort((draft.rng.random(len(poses)), -nearest))
    shifts = (places - drawn)[:, :2] @ face.pose.rotation[:, :2].T
    return [poses[index].shifted(shifts[index]) for index in order if fits[index]]


def _turns(draft: Draft, name: str, pose: Pose, face: Face, crowding: Crowding) -> Array:
    """The turns from `pose` at which a thing is tried, in [rad]."""
    if draft.specs[name].yaw is not None:
        return np.zeros(1)
    if crowding >= Crowding.PACKED:
        return np.array([0.0, math.pi / 2])
    if face.mouth is None or crowding is not Crowding.ROOMY:
        return draft.rng.uniform(-math.pi, math.pi, _SPREAD_YAWS)
    # Under a roof it lies lengthwise, as it would have been put in, with either end first.
    length, width = half_spans(_footprint(draft, name, pose, face.pose))
    lengthwise = 0.0 if length >= width else math.pi / 2
    ends = math.pi * draft.rng.integers(2, size=_SPREAD_YAWS)
    return lengthwise + ends + draft.rng.uniform(-_ASKEW, _ASKEW, _SPREAD_YAWS)


def yawed(pose: Pose, turn: float) -> Pose:
    """The pose turned about the vertical through its centre."""
    return Pose.of(pose.position, Pose.at((0, 0, 0), turn).rotation @ pose.rotation)


def moved_to(draft: Draft, name: str, pose: Pose, other: Pose) -> Pose:
    """A body turned as `pose` is, standing where it stands at `other`."""
    floor = draft.bottom(name, other)
    return proposals.standing(draft.scene, draft.state_with(name, pose), name, other.position, floor)


def _with_footprints(
    draft: Draft, fact: Fact, turned: Sequence[Pose], count: int, face: Face
) -> tuple[list[Pose], Array]:
    """`count` drawn poses for each of these orientations, and the rectangle that each covers on the face."""
    poses, rectangles = [], []
    for pose in turned:
        rectangle = _footprint(draft, fact.args[0], pose, face.pose)
        for each in scattered(draft, fact, pose, count):
            x, y, _ = (each.position - pose.position) @ face.pose.rotation
            poses.append(each)
            rectangles.append(rectangle + (x, y, 0, 0, 0))
    return poses, np.reshape(rectangles, (-1, 5))


def _footprint(draft: Draft, name: str, pose: Pose, frame: Pose) -> Array:
    """The rectangle that a body covers, in a level frame. It is in line with the body's most level axis."""
    axis = pose.rotation[:, np.argmin(np.abs(pose.rotation[2]))]
    own = Pose.at(pose.position, math.atan2(axis[1], axis[0]))
    low, high = bounds(draft.scene, draft.state_with(name, pose), name, own)
    middle = frame.inverse() @ own @ Pose.at((low + high) / 2)
    return np.array([*frame_of(middle), *(high - low)[:2] / 2])


def _is_disc(draft: Draft, name: str, pose: Pose) -> bool:
    """Whether a body's footprint is a disc, and not the square about that."""
    return draft.scene.bodies[name].shape.round and abs(pose.rotation[2, 2]) > HOLDS_THINGS


def _farthest(rectangles: Array, is_disc: bool) -> Array:
    """How far each footprint extends from the middle of the face, (N,)."""
    x, y, yaw, half_x, half_y = rectangles.T
    if is_disc:
        return np.hypot(x, y) + half_x
    along, across = x * np.cos(yaw) + y * np.sin(yaw), y * np.cos(yaw) - x * np.sin(yaw)
    return np.hypot(np.abs(along) + half_x, np.abs(across) + half_y)
