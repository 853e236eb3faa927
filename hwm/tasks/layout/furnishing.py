"""Spreading groups of bodies over a floor on which a robot drives, with aisles between the furniture."""

from __future__ import annotations

import math
from collections.abc import Collection, Sequence

import numpy as np

from hwm.geometry.pose import Array
from hwm.symbolic.deadline import check_time
from hwm.tasks.layout.floor import NoRoom
from hwm.tasks.layout.footprints import Group, gaps, half_spans, moved

_BATCH = 400  # Frames that are drawn for one group.
_TALL = 0.25  # [m] from which something fixed is furniture.
_AISLES = (
    1.15,
    1.15,
    0.95,
    0.95,
    0.6,
    0.1,
)  # [m] round furniture, in each try. Under the third, a base may be shut out.
_LOOSE_SHARE = 0.4  # Of an aisle, that is kept round anything else.
_ROBOT = np.array([[0.0, 0.0, 0.0, 0.3, 0.3]])  # Where the base starts.
_BY_A_WALL = 0.7  # The share of furniture that stands with its back to one.
_OFF_THE_WALL = 0.02  # [m]


def furnished(
    groups: Sequence[Group], half: Array, zones: Array, areas: Sequence[str], rng: np.random.Generator
) -> dict[str, Array]:
    """Each group's frame, on a floor about the origin with these half extents. Raises `NoRoom`.

    `areas` are the regions among them. Those keep apart only from each other, and the first is round the base.
    """
    ordered = sorted((group for group in groups if group.name not in areas), key=lambda group: group.rank)
    frames = _areas(
        sorted((g for g in groups if g.name in areas), key=lambda g: areas.index(g.name)), half, rng
    )
    for aisle in _AISLES:
        taken, found = np.concatenate([_ROBOT, zones]), {}
        for group in ordered:
            check_time()
            if (frame := _frame(group, half, taken, aisle, rng)) is None:
                break
            found[group.name] = frame
            if not group.is_pad or group.place is None:
                taken = np.concatenate(
                    [taken, moved(np.concatenate([group.solids, group.swept]), frame[None])[0]]
                )
        else:
            return frames | found
    raise NoRoom(group.name)


def _areas(groups: Collection[Group], half: Array, rng: np.random.Generator) -> dict[str, Array]:
    taken, frames = np.empty((0, 5)), dict[str, Array]()
    for group in groups:
        if group.place is None and not frames:
            frame: Array | None = np.zeros(3)
        else:
            frame = _frame(group, half, taken, 0.0, rng)
        if frame is None:
            raise NoRoom(group.name)
        frames[group.name], taken = frame, np.concatenate([taken, moved(group.solids[:1], frame[None])[0]])
    return frames


def _frame(group: Group, half: Array, taken: Array, aisle: float, rng: np.random.Generator) -> Array | None:
    """What the files give a position keeps that, even if it does not fit. The check for overlaps then says so."""
    is_furniture = group.is_fixed and (group.heights.max() > _TALL or len(group.swept) > 0)
    room = aisle if is_furniture else aisle * _LOOSE_SHARE
    frames, is_by_a_wall = _drawn(group, half, is_furniture and aisle > 0, rng)
    solids = moved(group.solids, frames)
    to_the_walls = (half - np.abs(solids[..., :2]) - half_spans(solids)).min(axis=(1, 2))
    least = np.minimum(
        gaps(solids, taken).min(axis=(1, 2), initial=np.inf), np.where(is_by_a_wall, np.inf, to_the_walls)
    )
    fits = (least >= room) & (to_the_walls >= 0)
    if group.place is not None:
        return frames[np.argmax(np.minimum(least, room))]
    return frames[np.argmax(fits)] if fits.any() else None


def _drawn(group: Group, half: Array, may_back: bool, rng: np.random.Generator) -> tuple[Array, Array]:
    """Frames, and which of them have their back, which is towards +x, to a wall."""
    turns = rng.uniform(-1, 1, _BATCH) * group.yaw_jitter
    if group.place is not None:
        places = group.place + rng.uniform(-1, 1, (_BATCH, 2)) * group.jitter
        return np.column_stack([places, (group.yaw or 0.0) + turns]), np.zeros(_BATCH, bool)
    places, sides = rng.uniform(-1, 1, (_BATCH, 2)) * half, rng.integers(4, size=_BATCH)
    is_by_a_wall = (rng.random(_BATCH) < _BY_A_WALL) & may_back & (group.yaw is None)
    back = (group.solids[:, 0] + half_spans(group.solids)[:, 0]).max() + _OFF_THE_WALL
    rows, axes = np.flatnonzero(is_by_a_wall), sides[is_by_a_wall] % 2
    places[rows, axes] = (half[axes] - back) * np.where(sides[rows] < 2, 1, -1)
    yaws = sides * math.pi / 2 if group.yaw is None else np.full(_BATCH, group.yaw)
    return np.column_stack(
        [places, yaws + turns * (~is_by_a_wall & (may_back or not group.is_fixed))]
    ), is_by_a_wall
