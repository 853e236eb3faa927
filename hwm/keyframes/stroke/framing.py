"""Situations and strokes as tensors, seen from the stroke: its origin is zero, and it heads along x.

So moving or turning a scene changes nothing but where the robot stands.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import torch
from torch import Tensor

from hwm.geometry.pose import Array
from hwm.keyframes.stroke import rows as row
from hwm.keyframes.stroke.meetings import meetings
from hwm.keyframes.stroke.situation import IS_HELD, MEASURES, TRAITS, Situation

UNIT = 0.03
"""The length that counts as 1, in [m]. Longer ones are squashed, so that millimetres show beside metres."""
CODE = 68
"""The numbers that a stroke is coded as."""
OF_A_TOKEN, OF_THE_WHOLE = 88 + TRAITS, 4 + MEASURES
_TURN = 0.1  # [rad] of a leg, that count as 1.
_ROTATION = 3.0  # The weight of the hand's rotation. Its errors grow along a tool.
_SPEED = 0.15  # [m/s]
_SHORTEST = (
    0.005  # [m] that a stroke goes along the level. With less, it is taken to head away from the robot.
)
_SIDES = 8
_AXES = np.array([each for each in product((-1, 0, 1), repeat=3) if each > (0, 0, 0)], np.float32)
_AXES /= np.linalg.norm(_AXES, axis=1, keepdims=True)


class Situations(NamedTuple):
    """Situations that are filled up to as many tokens: one for each stroke, or one for all of them."""

    outline: Tensor
    """As in `Situation`, but what is held is in the hand's frame. So are its `seen` and its `centre`."""
    seen: Tensor
    centre: Tensor
    facing: Tensor
    leans: Tensor
    turns: Tensor
    traits: Tensor
    sides: Tensor
    """Seen from above, lines that enclose the outline: a normal and an offset, (S, T, 8, 3)."""
    present: Tensor
    base: Tensor
    measures: Tensor


class Framed(NamedTuple):
    """B strokes, each with its situation as it is seen from it."""

    tokens: Tensor  # (B, T, OF_A_TOKEN)
    seen: Tensor  # (B, T, SEEN, 4), from each token's centre
    centres: Tensor  # (B, T, 3), in [m]
    whole: Tensor  # (B, OF_THE_WHOLE)
    code: Tensor  # (B, CODE)
    start: Tensor  # (B, 3), in [m]
    legs: Tensor  # (B, LEGS, 3), in [m]
    traits: Tensor  # (B, T, TRAITS)
    present: Tensor  # (B, T)
    met: Tensor  # (B, T, MET)


def situations_of(situations: Sequence[Situation]) -> Situations:
    most = max(len(each.traits) for each in situations)
    tokens = [[_filled(array, most) for array in _tokens_of(each)] for each in situations]
    columns = [*zip(*tokens, strict=True), [s.base for s in situations], [s.measures for s in situations]]
    return Situations(*(torch.from_numpy(np.array(column)) for column in columns))


def _tokens_of(situation: Situation) -> list[Array]:
    is_held, hand = situation.traits[:, IS_HELD] > 0, situation.hand
    outline, seen, centre = situation.outline.copy(), situation.seen.copy(), situation.centre.copy()
    for points in (outline, seen, centre):
        points[is_held, ..., :3] = (points[is_held, ..., :3] - hand[:3, 3]) @ hand[:3, :3]
    facing = np.arctan2(situation.facing[:, 1], situation.facing[:, 0])
    angles = facing[:, None] + np.arange(_SIDES, dtype=np.float32) * (math.tau / _SIDES)
    normals = np.stack([np.cos(angles), np.sin(angles)], axis=-1)
    offsets = (normals @ situation.outline[..., :2].swapaxes(1, 2)).max(axis=-1, keepdims=True)
    sides = np.concatenate([normals, offsets], axis=-1)
    return [outline, seen, centre, *situation[3:7], sides, np.ones(len(centre), bool)]


def _filled(array: Array, count: int) -> Array:
    return np.concatenate([array, np.zeros((count - len(array), *array.shape[1:]), array.dtype)])


def axes_of(rows: Tensor, base: Tensor, mirrored: Tensor | None = None) -> Tensor:
    """Each stroke's axes as columns, (B, 3, 3). Where it is `mirrored`, its y leads to the right."""
    gone = rows[:, row.WAY].unflatten(1, (row.LEGS, 6))[..., :2].sum(1)
    heading = torch.where(
        gone.norm(dim=-1, keepdim=True) > _SHORTEST, gone, (rows[:, row.ORIGIN] - base)[:, :2]
    )
    x, y = torch.nn.functional.normalize(heading, dim=-1).unbind(-1)
    zero, side = torch.zeros_like(x), 1 if mirrored is None else 1 - 2 * mirrored.to(x)
    return torch.stack([x, -y * side, zero, y, x * side, zero, zero, zero, zero + 1], -1).unflatten(
        -1, (3, 3)
    )


def handedness(axes: Tensor) -> Tensor:
    """1, or -1 for mirrored axes, (B, 1, 1). An axis of rotation is turned round in a mirror."""
    return axes[:, :1, :1] * axes[:, 1:2, 1:2] - axes[:, 1:2, :1] * axes[:, :1, 1:2]


def framed(situations: Situations, rows: Tensor, axes: Tensor, is_blank: Tensor) -> Framed:
    """Of a stroke that `is_blank`, only the origin and the heading are told, and what is held stays in the hand."""
    s = Situations(*(each.expand(len(rows), *each.shape[1:]) for each in situations))
    origin, sign, told = rows[:, None, row.ORIGIN], handedness(axes), ~is_blank[:, None, None]
    flip = torch.cat([sign * sign, sign, sign * sign], -1)  # The hand is its own mirror image.
    way = rows[:, row.WAY].unflatten(1, (row.LEGS, 6))
    start, legs, point = rows[:, None, row.START] @ axes, way[..., :3] @ axes, rows[:, None, row.POINT] * flip
    rotation = axes.mT @ rows[:, row.ROTATION].unflatten(1, (3, 3)) * flip
    code = _code(rows, start, rotation, point, legs, way[..., 3:] @ axes * sign)
    start, legs, point = start * told, legs * told, point * told
    rotation = torch.where(told, rotation, torch.eye(3, device=rows.device))

    def local(points: Tensor) -> Tensor:
        flat, is_held = points.flatten(1, 2), s.traits[..., IS_HELD, None, None] > 0
        placed = ((flat * flip - point) @ rotation.mT + start).view_as(points)
        return torch.where(is_held, placed, ((flat - origin) @ axes).view_as(points))

    def turned(vectors: Tensor) -> Tensor:
        return (vectors.flatten(1, 2) @ axes).view_as(vectors)

    points = local(torch.cat([s.centre[:, :, None], s.outline, s.seen[..., :3]], 2))
    centres, outline, seen = points.split([1, s.outline.shape[2], s.seen.shape[2]], 2)
    directions, gone = torch.from_numpy(_AXES).to(rows).T, legs.sum(1, keepdim=True)
    reaches, middles = torch.cat((outline @ directions).aminmax(dim=2), -1), centres[:, :, 0] @ directions
    centres, leans, turns = centres[:, :, 0], turned(s.leans), turned(s.turns) * sign[..., None]
    nearest = (leans[..., 0] / (leans.norm(dim=-1) + 1e-6)).argmax(-1)
    lean = leans.gather(2, nearest[..., None, None].expand(-1, -1, 1, 3))[:, :, 0]
    lengths = [reaches, reaches - middles.repeat(1, 1, 2), centres, centres - start, centres - start - gone]
    lengths += [lean, leans.mean(2), centres + lean - start - gone, lean - gone]
    facing = s.facing @ axes
    angles = facing[..., 1:2].atan2(facing[..., :1] + 1e-9) * rows.new_tensor([2, 4])
    tokens = [torch.asinh(torch.cat(lengths, -1) / UNIT), _crossings(s.sides, origin, axes)]
    tokens += [angles.cos(), angles.sin(), *turns.aminmax(dim=2), lean.norm(dim=-1, keepdim=True) * 5]
    tokens += [told.expand(-1, centres.shape[1], 1).to(rows), s.traits]
    base = ((s.base[:, None] - origin) @ axes)[:, 0]
    whole = [3 * base, 5 * base[:, :2].norm(dim=-1, keepdim=True) - 3, s.measures[:, :2].log() / 2 + 1]
    return Framed(
        torch.cat(tokens, -1),
        torch.cat([((seen - centres[:, :, None]) / (2 * UNIT)).clamp(-4, 4), s.seen[..., 3:]], -1),
        centres,
        torch.cat([*whole, s.measures[:, 2:]], -1),
        code,
        start[:, 0],
        legs,
        s.traits,
        s.present,
        meetings(outline.amin(dim=2), outline.amax(dim=2), s.traits, gone[:, 0, 0], lean, UNIT) * told,
    )


def _crossings(sides: Tensor, origin: Tensor, axes: Tensor) -> Tensor:
    """Seen from above, where the stroke's x axis enters and leaves each token, and whether it does."""
    slopes = (sides[..., :2] * axes[:, None, None, :2, 0]).sum(-1)
    gaps = sides[..., 2] - (sides[..., :2] * origin[:, None, :, :2]).sum(-1)
    lengths = gaps / torch.where(slopes.abs() < 1e-4, 1e-4, slopes)
    enters = lengths.masked_fill(slopes > -1e-4, -9).amax(-1)
    leaves = lengths.masked_fill(slopes <= -1e-4, 9).amin(-1)
    return (
        torch.stack([(enters / UNIT).asinh(), (leaves / UNIT).asinh(), torch.ones_like(enters)], -1)
        * (enters < leaves)[..., None]
    )


def _code(
    rows: Tensor, start: Tensor, rotation: Tensor, point: Tensor, legs: Tensor, turns: Tensor
) -> Tensor:
    parts = [(start / UNIT).asinh(), _ROTATION * rotation, (point / UNIT).asinh(), legs / UNIT, turns / _TURN]
    rest = [(rows[:, row.SPEED, None] / _SPEED).log(), rows[:, row.OPENING, None] / UNIT]
    return torch.cat([*(part.flatten(1) for part in parts), *rest, 2 * rows[:, row.PINCHES :]], -1)


def rows_of(code: Tensor, origins: Tensor, axes: Tensor) -> Tensor:
    """The strokes that have this code, in the world's frame. The axes must not be mirrored."""
    start, rotation, point, legs, turns, speed, opening, flags = code.split(
        [3, 9, 3, 3 * row.LEGS, 3 * row.LEGS, 1, 1, 3], -1
    )
    way = [(each.unflatten(1, (row.LEGS, 3)) @ axes.mT) for each in (legs * UNIT, turns * _TURN)]
    rotation = axes @ torch.nn.functional.normalize(rotation.unflatten(1, (3, 3)), dim=1)
    parts = [
        origins,
        UNIT * start[:, None].sinh() @ axes.mT,
        rotation,
        UNIT * point.sinh(),
        torch.cat(way, -1),
    ]
    rest = [_SPEED * speed.exp(), UNIT * opening, (flags > 1).to(code)]
    return torch.cat([*(part.flatten(1) for part in parts), *rest], -1)
