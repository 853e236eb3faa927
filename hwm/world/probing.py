"""A distance for a relation that gives only its test, found by moving its first body until the answer changes."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array, Pose, rotation_about, rotation_vector
from hwm.world.margins import FAR, PER_RADIAN
from hwm.world.scene import WorldState

_STEPS = 12  # Even steps along each way. A relation that holds only between two of them is missed.
_HALVINGS = 8  # Of the step in which the answer changes: to a third of a millimetre on the longest way.


def probed_distance(
    is_met: Callable[[WorldState], bool], state: WorldState, name: str, goals: Sequence[Pose]
) -> float:
    """The shortest move of a body after which `is_met`, in [m], or `FAR` if none is found.

    It is moved straight to each of `goals`, shifted along each axis of the world, and turned about each.
    """
    start = state.poses[name]

    def is_met_after(motion: Array) -> bool:
        pose = Pose.of(start.position + motion[:3], rotation_about(motion[3:]) @ start.rotation)
        return is_met(replace(state, poses={**state.poses, name: pose}, contacts=None))

    least = FAR
    for motion in _motions(start, goals):
        length = float(np.linalg.norm(motion[:3]) + PER_RADIAN * np.linalg.norm(motion[3:]))
        if length > least:  # Only a shorter move is of interest.
            motion, length = motion * least / length, least
        if (share := _first_share(is_met_after, motion)) is not None:
            least = share * length
    return least


def _motions(start: Pose, goals: Sequence[Pose]) -> Iterator[Array]:
    """Each is a shift and a rotation vector, in the world."""
    for goal in goals:
        turn = rotation_vector(goal.rotation @ start.rotation.T)
        yield np.concatenate([goal.position - start.position, turn])
    for motion in np.diag([FAR, FAR, FAR, math.pi, math.pi, math.pi]):
        yield from (motion, -motion)


def _first_share(is_met_after: Callable[[Array], bool], motion: Array) -> float | None:
    """The least share of a motion that will do, if any does."""
    shares = np.arange(1, _STEPS + 1) / _STEPS
    enough = next((float(share) for share in shares if is_met_after(share * motion)), None)
    if enough is None:
        return None
    too_little = enough - 1 / _STEPS
    for _ in range(_HALVINGS):
        middle = (too_little + enough) / 2
        if is_met_after(middle * motion):
            enough = middle
        else:
            too_little = middle
    return enough
