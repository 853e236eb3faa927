"""Strokes as rows of numbers of one length, in the world's frame, so that many can be handled at once."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array
from hwm.imagination.room import Room
from hwm.imagination.strokes import SLOWEST, Stroke
from hwm.sampling.ways import SHUT

FRAMES = 16
"""Of a rollout, that are kept: the last once all is at rest, and the others at even times through the stroke."""
LEGS = 8
"""Of a stroke in a row. One that has fewer has each cut into even parts."""
ORIGIN, START, ROTATION, POINT, WAY = slice(0, 3), slice(3, 6), slice(6, 15), slice(15, 18), slice(18, 66)
"""The origin is what the stroke is about: the thing that it touches, or the place that a load is to get to."""
SPEED, OPENING, PINCHES, RELEASE, AIMS, WIDTH = range(66, 72)


def row_of(room: Room, stroke: Stroke) -> Array:
    origin = room.state.poses[stroke.anchor].position
    start = origin + stroke.start
    if stroke.release is not None:
        origin = start + stroke.legs[:, :3].sum(axis=0) if stroke.aim is None else stroke.aim
    counts = np.diff(np.linspace(0, LEGS, len(stroke.legs) + 1).round()).astype(int)
    way = np.repeat(stroke.legs / counts[:, None], counts, axis=0)
    release = 1.0 if stroke.aim is not None else stroke.release or 0.0  # A parabola tells the moment.
    rest = (stroke.speed, stroke.opening, stroke.pinches, release, stroke.aim is not None)
    return np.concatenate([origin, start - origin, stroke.rotation.ravel(), stroke.point, way.ravel(), rest])


def stroke_of(room: Room, row: Array, anchor: str, lets_go: bool) -> Stroke:
    """The nearest stroke to a row that a network has made, for the hand as it is. `anchor` is what it is about."""
    state, gripper, row = room.state, room.scene.robot.gripper, row.astype(float)
    left, _, right = np.linalg.svd(row[ROTATION].reshape(3, 3))
    rotation = left * (1, 1, np.linalg.det(left @ right)) @ right
    point, aims = row[POINT], lets_go and row[AIMS] > 1 / 2
    pinches = bool(state.held is None and gripper.pinches and row[PINCHES] > 1 / 2)
    opening = float(np.clip(row[OPENING], SHUT, gripper.max_opening)) if state.held is None else state.opening
    if lets_go:
        anchor, point = room.scene.grounds[0], room.hand.local(state.poses[str(state.held)].position)
    return Stroke(
        anchor,
        row[ORIGIN] + row[START] - state.poses[anchor].position,
        rotation,
        point,
        row[WAY].reshape(LEGS, 6),
        max(SLOWEST, float(row[SPEED])),
        opening,
        release=(1 / 2 if aims else 1.0) if lets_go else None,
        aim=row[ORIGIN] if aims else None,
        pinches=pinches,
    )
