"""Blind draws of strokes for several things at once: a flat side of what is held takes along all in its lane."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from numpy.random import Generator

from hwm.collision.tolerances import MARGIN, STEP
from hwm.geometry.pose import Array, rotation_about
from hwm.imagination import legs
from hwm.imagination.contacts import SPEEDS
from hwm.imagination.room import Room
from hwm.imagination.strokes import STAND_OFF, Stroke, unit
from hwm.sampling.directions import DIAGONAL, UP

_FLAT = 0.97  # The cosine between two normals of one side.
_TOGETHER = (
    0.6  # The share of draws that head for the middle of all the things' goals, and not for one's own.
)
_VEER = 0.08  # [rad] by which the way usually departs from the line to that.
_SHORT = 0.6  # The share of the goals in the lane that a stroke passes, at most. Things pile up ahead of it.


def along_a_lane(room: Room, leans: Sequence[tuple[str, Array]], rng: Generator) -> Stroke | None:
    """From behind the hindmost thing in a lane, until those in it are about where their `leans` lead."""
    state, level = room.state, np.array([1, 1, 0])
    if (side := _side(room, rng)) is None:
        return None
    point, normal, width = side
    places = np.array([state.poses[name].position for name, _ in leans]) * level
    goals, first = places + np.array([lean for _, lean in leans]) * level, int(rng.integers(len(leans)))
    goal = goals.mean(axis=0) if rng.random() < _TOGETHER else goals[first]
    aside = (places - places[first]) @ np.cross(UP, unit(goal - places[first]))
    near = np.abs(aside) <= width * rng.uniform(1 / 2, 1)
    way = rotation_about(rng.normal(0, _VEER) * UP) @ unit(goal - places[near].mean(axis=0))
    across = np.cross(UP, way)
    middle = np.mean([(places[near] @ across).min(), (places[near] @ across).max()])
    taken = np.flatnonzero((np.abs(places @ across - middle) < width / 2) & ((goal - places) @ way > 0))
    if not len(taken):
        return None
    name = leans[taken[np.argmin(places[taken] @ way)]][0]
    outline = room.outline(name)
    begins = (outline @ way).min() - STAND_OFF
    ends = np.quantile(goals[taken] @ way, rng.uniform(0, _SHORT))
    if ends < begins + STEP:
        return None
    start = begins * way + middle * across + outline[:, 2].min() * UP - state.poses[name].position
    turn = rotation_about((math.atan2(way[1], way[0]) - math.atan2(normal[1], normal[0])) * UP)
    straight, speed = legs.straight((ends - begins) * way), rng.uniform(*SPEEDS)
    return Stroke(name, start, turn @ room.hand.rotation, point, straight, speed, state.opening)


def _side(room: Room, rng: Generator) -> tuple[Array, Array, float] | None:
    """Of an upright side of what is held: the middle of its foot in the tool's frame, its normal, and its width."""
    points, normals = room.surface(str(room.state.held))
    chances = (np.abs(normals[:, 2]) < DIAGONAL) * np.exp((points[:, 2].min() - points[:, 2]) / STEP)
    if not chances.sum():
        return None
    chosen = rng.choice(len(points), p=chances / chances.sum())
    normal, across = normals[chosen], unit(np.cross(UP, normals[chosen]))
    offsets = points - points[chosen]
    offsets = offsets[(normals @ normal > _FLAT) & (np.abs(offsets @ normal) < MARGIN)]
    left, right = (offsets @ across).max(), (offsets @ across).min()
    foot = points[chosen] + (left + right) / 2 * across + offsets[:, 2].min() * UP
    return room.hand.local(foot), normal, float(left - right)
