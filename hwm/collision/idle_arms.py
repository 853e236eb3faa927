"""The arms that are not at work, as obstacles to the one that is."""

from __future__ import annotations

import numpy as np

from hwm.geometry.distance import ROW, SPHERE
from hwm.geometry.pose import Array
from hwm.world.arms import arm_name
from hwm.world.scene import Scene, WorldState


def idle_arms(scene: Scene, state: WorldState) -> dict[str, Array]:
    """The spheres of each, in the world, (S, 4), by its name as an obstacle."""
    found = {}
    for hand in state.idle_hands:
        own, arm = state.with_hand(scene, hand), scene.robot.arm_of(hand)
        found[arm_name(hand)] = np.column_stack([arm.centres(own.joints, own.opening), arm.spheres[:, 3]])
    return found


def sphere_rows(spheres: Array) -> Array:
    """Spheres as solids for `hwm.geometry.distance`."""
    rows, frames = np.empty((len(spheres), ROW)), np.tile(np.eye(4)[:3], (len(spheres), 1, 1))
    frames[:, :, 3] = spheres[:, :3]
    rows[:] = np.column_stack(
        [np.full(len(rows), SPHERE), *[spheres[:, 3]] * 3, frames.reshape(-1, 12), spheres[:, 3]]
    )
    return rows
