"""Putting one body on or in another: on which face, and where there is room for it."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import ROUND_FLOOR, Shape
from hwm.tasks.layout.footprints import gaps, half_spans

_DRAWS = 300
_MISALIGNMENT, _MISTURN = 0.0005, 0.03  # Each way from a stack's axis, so neighbours differ by twice this.
_LOOSE = 0.035  # With more play than this, a lone thing need not be centred.
_EDGE = 0.002


def surface(shape: Shape, pose: Pose, relation: str, travel: float) -> tuple[Pose, Array]:
    """The centre and the half extents of the face that carries what is `on` or `in` a body."""
    cavity = shape.cavity
    if cavity is None or (relation == "on" and (shape.joint is not None or cavity.covered)):
        return pose @ Pose.at((0, 0, shape.size[2] / 2)), shape.size[:2] / 2
    if cavity.moving and shape.joint is not None:
        pose = pose @ shape.joint.motion(travel)
    return pose @ cavity.pose @ Pose.at((0, 0, -cavity.size[2] / 2)), cavity.size[:2] / 2


def stacked(shape: Shape, axis: Pose, any_yaw: bool, rng: np.random.Generator) -> Array:
    """x, y and yaw on a stack's axis, as a careful person would put it."""
    turn = math.pi if any_yaw or shape.round else _MISTURN
    offset = rng.uniform(-_MISALIGNMENT, _MISALIGNMENT, 2)
    return np.array([*(axis.position[:2] + offset), axis.yaw + rng.uniform(-turn, turn)])


def radius(shape: Shape) -> float:
    return float(shape.size[0] if shape.round else math.hypot(*shape.size[:2])) / 2


def is_snug(shape: Shape, half: Array) -> bool:
    return bool(half.min() - radius(shape) < _LOOSE)


def is_roofed(shape: Shape) -> bool:
    return any(not room.moving and (room.covered or shape.joint is not None) for room in shape.cavities)


def scatter(
    shapes: Sequence[Shape], holder: Shape, half: Array, inside: bool, taken: Array, rng: np.random.Generator
) -> Array | None:
    """x, y and yaw, (N, 3), in a face's frame: far apart if there is room, else packed from a corner."""
    is_bowl = inside and holder.cavity is not None and holder.cavity.round
    # On the slope of a bowl, things would lean on each other.
    on_the_floor = [(gap, ROUND_FLOOR) for gap in (0.035, 0.015, 0.015, 0.006, 0.006)] * is_bowl
    for gap, share in (*on_the_floor, *((gap, 1.0) for gap in (0.06, 0.035, 0.035, 0.015, None))):
        placed = taken
        for shape in shapes:
            drawn = _draw(shape, half, gap is None, rng)
            spans = np.full((_DRAWS, 2), radius(shape)) if shape.round else half_spans(drawn)
            edge = _EDGE + (min(gap or 0.0, 0.04) / 2 if inside else 0.0)
            fits = (np.abs(drawn[:, :2]) + spans <= half - edge + 1e-9).all(axis=1)
            if holder.round or is_bowl:
                fits &= _farthest(shape, drawn) <= share * half[0] - _EDGE * (share == 1)
            fits &= (gaps(drawn, placed) >= (gap or _EDGE)).all(axis=1)
            if not fits.any():
                break
            cost: Array = np.zeros(_DRAWS)
            if gap is None:
                cost = np.round(drawn[:, 0], 3) * 100 + drawn[:, 1]
            elif is_bowl and len(shapes) > 1:
                cost = -np.hypot(*drawn[:, :2].T)
            elif inside and holder.joint is not None and holder.joint.kind == "slide":
                # The hand needs room behind a drawer's front, and from whatever juts out above it.
                # Now and then it is far to one side, which may be the only place that is free of that.
                deep, aside = rng.uniform((0.035, -1), (0.075, 1))
                aim = np.array([deep - half[0], 0.04 * aside + (half[1] - 0.04) * aside**5])
                across = spans[:, 1] - min(shape.size[:2]) / 2  # The fingers close along the front.
                cost = np.abs(drawn[:, :2] - aim) @ (1, 0.3) + across + 0.02 * np.abs(np.sin(2 * drawn[:, 2]))
            elif inside and holder.joint is not None:  # It gets only to the front of a cupboard.
                cost = np.maximum(drawn[:, 0] - spans[:, 0] + half[0], 0.012) + 0.3 * np.abs(drawn[:, 1])
            placed = np.concatenate([placed, drawn[None, np.argmin(np.where(fits, cost, np.inf))]])
        else:
            return placed[len(taken) :, :3]
    return None


def _farthest(shape: Shape, drawn: Array) -> Array:
    """How far it reaches from the middle of the face."""
    x, y, yaw = drawn[:, :3].T
    if shape.round:
        return np.hypot(x, y) + radius(shape)
    along, across = x * np.cos(yaw) + y * np.sin(yaw), y * np.cos(yaw) - x * np.sin(yaw)
    return np.hypot(np.abs(along) + drawn[:, 3], np.abs(across) + drawn[:, 4])


def _draw(shape: Shape, half: Array, square: bool, rng: np.random.Generator) -> Array:
    drawn = np.empty((_DRAWS, 5))
    drawn[:, 3:] = shape.size[:2] / 2
    drawn[:, 2] = (
        rng.integers(0, 2, _DRAWS) * math.pi / 2 if square else rng.uniform(-math.pi, math.pi, _DRAWS)
    )
    play = np.maximum(half - (drawn[:, 3:] if shape.round else half_spans(drawn)) - _EDGE, 0.0)
    # Drawing past the edges and clipping tries many places right against them.
    drawn[:, :2] = np.clip(rng.uniform(-1, 1, (_DRAWS, 2)) * (1.3 if square else 1.0), -1, 1) * play
    return drawn
