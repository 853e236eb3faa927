"""A bare hand in a tight place: it leans in from wherever there is room, whichever way it is to go."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hwm.collision.hand import HandCloud
from hwm.collision.tolerances import FINGER, FLOOR_ROOM, HORIZON, MARGIN
from hwm.geometry.pose import Array, Pose, rotation_about
from hwm.imagination.hand_outline import outline_of
from hwm.imagination.legs import cut
from hwm.imagination.room import Room
from hwm.imagination.strokes import Stroke
from hwm.robot.arm import hand_rotation
from hwm.robot.gripper import Gripper
from hwm.sampling.counts import SEVERAL
from hwm.sampling.directions import EIGHTH_TURN, QUARTER_TURN, SLANT_STEP, TURN_STEP, UP, turns
from hwm.sampling.ways import SHUT

_SHORTEST = 1 / 3  # The least share of a way that is kept. One attitude seldom has room along all of it.
_TRIED = SEVERAL  # Attitudes whose outlines have room, that are then tried with all the points of the hand.
_SPARSE = 8  # Most attitudes are deep in something, which one point of the hand in so many shows.


class _Attitudes(NamedTuple):
    """The ways to hold one hand, from nearly upright to nearly level."""

    rotations: Array
    """(N, 3, 3)"""
    tips: Array
    """Points on the shut fingertips, in the tool's frame."""
    outlines: Array
    """Points on the hand and the wrist in each rotation, (N, P, 3)."""
    is_wrist: Array
    """(P,)"""


def leaning_in(room: Room, stroke: Stroke, towards: Array, rng: Generator) -> Stroke | None:
    """The first part of a stroke's way, with the hand shut and held as it has to be. None if it fits in no attitude.

    The point of the fingertips that leads along `towards` follows that way.
    """
    way = np.vstack([stroke.legs[:1], cut(stroke.legs[1:], rng.uniform(_SHORTEST, 1))]) * (1, 1, 1, 0, 0, 0)
    heights = room.surface(stroke.anchor)[0][:, 2] - room.state.poses[stroke.anchor].position[2]
    # The fingertips keep off the floor, but must not pass over the thing.
    lowest = min(heights.min() + 2 * FLOOR_ROOM, heights.max() - MARGIN)
    start = np.append(stroke.start[:2], max(stroke.start[2], lowest))
    strokes = _with_room(room, replace(stroke, start=start, legs=way, opening=SHUT), towards, rng)
    return next(filter(room.lets_through, islice(strokes, _TRIED)), None)


def _with_room(room: Room, stroke: Stroke, towards: Array, rng: Generator) -> Iterator[Stroke]:
    """The stroke in each attitude in which the outline of the hand and the wrist has room all along it."""
    rotations, tips, outlines, is_wrist = _attitudes(room.scene.robot.gripper)
    about_z = rotation_about(rng.uniform(0, TURN_STEP) * UP)
    # Of the points that lead about as far, a low one is taken, which then keeps the others off the floor.
    leading = tips[np.argmax((towards - UP / 2) @ about_z @ rotations @ tips.T, axis=1)]
    shifts = np.einsum("nij,nj->ni", rotations, leading)
    start = room.state.poses[stroke.anchor].position + stroke.start
    left, rooms = np.arange(len(rotations)), np.full(len(rotations), HORIZON)

    def gaps_at(place: Array, points: Array, is_start: bool) -> Array:
        placed = (points[left] - shifts[left, None]).reshape(-1, 3) @ about_z.T + place
        return (room.solids if is_start else room.fixtures).gaps(placed).reshape(len(left), points.shape[1])

    left = left[gaps_at(start, outlines[:, ::_SPARSE], True).min(axis=1) > FLOOR_ROOM]
    for number, place in enumerate([start, *(start + stroke.legs[:, :3].cumsum(axis=0))]):
        gaps = gaps_at(place, outlines, number == 0)
        rooms[left] = np.minimum(rooms[left], gaps[:, is_wrist].min(axis=1))
        left = left[gaps.min(axis=1) > FLOOR_ROOM]
    # The arm is thicker than what stands for it here, so those that leave it the most room tend to come first.
    for k in left[np.argsort(-rooms[left] * rng.uniform(1 / 2, 1, len(left)))]:
        yield replace(stroke, rotation=about_z @ rotations[k], point=leading[k])


@lru_cache(maxsize=4)
def _attitudes(gripper: Gripper) -> _Attitudes:
    rotations = np.array(
        [
            (hand_rotation(pitch, yaw) @ Pose.at((0, 0, 0), spin)).rotation
            for pitch in turns(SLANT_STEP, QUARTER_TURN)[1:]
            for yaw in turns(TURN_STEP)
            for spin in turns(EIGHTH_TURN, 2 * QUARTER_TURN)
        ]
    )
    hand = HandCloud.of(gripper, SHUT)
    surface, outline = gripper.surface(SHUT), outline_of(hand)  # Only the first has the lip of a cup.
    along = surface[:, 2]
    return _Attitudes(
        rotations,
        surface[along > along.max() - FINGER / 2],
        np.einsum("nij,pj->npi", rotations, outline),
        outline[:, 2] < along.min(),
    )
