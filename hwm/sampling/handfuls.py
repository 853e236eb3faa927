"""The sampler for handfuls: where open fingers fit in among small things, with several of those between them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import FINGER, MARGIN
from hwm.geometry.pose import Array, Pose
from hwm.robot.arm import hand_rotation
from hwm.robot.gripper import Gripper
from hwm.sampling.counts import FEW, MULTITUDE, PLENTY, SEVERAL
from hwm.sampling.directions import UP
from hwm.sampling.ways import GRASP_ROOM, LEAVING
from hwm.world.scene import Belief, Scene, bounds

_DRAWS = SEVERAL * MULTITUDE  # Most have a finger on something.
_ROW = FEW  # Things that a squeeze holds in a row. A longer one buckles.


class Handful(NamedTuple):
    """One way to come down on a heap."""

    hand: Pose
    opening: float
    catch: float
    """About how many things stay between the fingers."""


def is_small_enough(gripper: Gripper, size: Array) -> bool:
    """Whether a pad covers two such things."""
    return gripper.pinches and bool(size.max() < 2 * gripper.pad / math.sqrt(2))


def handfuls(scene: Scene, state: Belief, names: Sequence[str], rng: Generator) -> Iterator[Handful]:
    """Those that the hand has room for, the fullest first."""
    gripper, solids = scene.robot.gripper, Solids(scene, state)
    places = np.array([state.poses[name].position[:2] for name in names])
    bottoms = np.array([bounds(scene, state, name)[0][2] for name in names])
    size = float(np.mean([state.shape(scene, name).size.max() for name in names]))
    chosen, yaws = rng.integers(len(names), size=_DRAWS), rng.uniform(0, math.pi, _DRAWS)
    openings = rng.uniform(size + GRASP_ROOM / 2, _widest(gripper, size), _DRAWS)
    closing = np.column_stack([-np.sin(yaws), np.cos(yaws)])
    sideways = np.column_stack([np.cos(yaws), np.sin(yaws)])
    shifts = rng.uniform(-1, 1, (2, _DRAWS)) * [
        (openings - size) / 2 - MARGIN,
        np.full(_DRAWS, gripper.pad / 2),
    ]
    middles = places[chosen] + shifts[0, :, None] * closing + shifts[1, :, None] * sideways
    across, aside = (
        np.abs(((places - middles[:, None]) * way[:, None]).sum(axis=2)) for way in (closing, sideways)
    )
    beyond, in_line = across - openings[:, None] / 2, aside < gripper.pad + size / 2 + MARGIN
    is_free = ~(in_line & (beyond > -size / 2 - MARGIN) & (beyond < FINGER + size / 2)).any(axis=1)
    # What the pads only half cover is as likely to be squeezed out, and to take a neighbour with it.
    sure = np.clip((gripper.pad - aside) / (size / 2), -1 / 2, 1) * (in_line & (beyond < 0))
    counts = np.minimum(sure.sum(axis=1), _ROW) - openings
    for k in np.flatnonzero(is_free)[np.argsort(-counts[is_free])][:PLENTY]:
        level = bottoms[np.linalg.norm(places - middles[k], axis=1) < openings[k]].min()
        hand = Pose.at((*middles[k], level + gripper.tip_room)) @ hand_rotation(0.0, yaws[k])
        if HandCloud.of(gripper, openings[k]).fits(solids, [hand, hand.shifted(LEAVING * UP)]):
            yield Handful(hand, float(openings[k]), float(counts[k]))


def _widest(gripper: Gripper, size: float) -> float:
    """Fingers that swing rise as they open, and must still come down to the middle of a thing."""
    openings = np.linspace(gripper.max_opening, size + GRASP_ROOM, 2 * SEVERAL)
    rises = (gripper.tip - gripper.surface(float(opening))[:, 2].max() for opening in openings)
    return next(
        (float(x) for x, rise in zip(openings, rises, strict=True) if rise < size / FEW), openings[-1]
    )
