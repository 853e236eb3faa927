"""What makes one grasp worse than another. The sampler tries grasps in the order of the sum of `GRASP_COSTS`.

A cost of 1 is as bad as holding a thing a decimetre to the side of its centre of mass.
"""

from __future__ import annotations

from abc import ABC, abstractmethod

import numpy as np

from hwm.geometry.pose import Array
from hwm.robot.gripper import PAD_LENGTH, Gripper
from hwm.sampling.grasps import PAD_CENTRE, Grasps


class GraspCost(ABC):
    """One reason to prefer some grasps to others. It rules none out."""

    @abstractmethod
    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        """A cost of 0 or more for each grasp, (K,). The grasps and the centre of mass are in the world's frame."""


class Lever(GraspCost):
    """Penalises holding a thing to the side of its centre of mass: its weight swings it round in the fingers."""

    weight = 10  # [1/m]. It sets the unit of all the costs.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        return self.weight * np.linalg.norm((grasps.positions - centre_of_mass)[:, :2], axis=1)


class OffCentrePads(GraspCost):
    """Penalises pads far from the centre of mass in any direction, which becomes a lever once the hand turns."""

    weight = 6  # [1/m]. Less than `Lever`, since most things are carried the way up that they were.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        if not gripper.pinches:
            return np.zeros(len(grasps.hands))
        pads = grasps.positions - PAD_CENTRE * grasps.approaches
        return self.weight * np.linalg.norm(pads - centre_of_mass, axis=1)


class SmallContact(GraspCost):
    """Penalises pads that touch only a small patch, about which the thing can pivot."""

    weight = 12  # [1/m]. A mere point is then as bad as a lever of three centimetres.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        return self.weight * np.maximum(0, PAD_LENGTH - grasps.patches)


class SkewedContacts(GraspCost):
    """Penalises contacts that are not opposite each other: the squeeze itself twists the thing."""

    weight = 20  # [1/m]. More than `Lever`, since the squeeze is stronger than the weight.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        return self.weight * grasps.skews


class ShallowGrip(GraspCost):
    """Penalises holding with less than the middle of the pads, which a small error of the look makes miss."""

    weight = 25  # [1/m]. The most of all, since a few millimetres decide.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        return self.weight * (np.maximum(0, PAD_CENTRE - grasps.depths) + grasps.rises)


class PeeledSeal(GraspCost):
    """Penalises a suction cup whose axis misses the centre of mass: the load peels its lip off."""

    weight = 40  # [1/m]. A lip bears far less torque than two pads do.

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        if gripper.pinches:
            return np.zeros(len(grasps.hands))
        misses = np.cross(centre_of_mass - grasps.positions, grasps.approaches)
        return self.weight * np.linalg.norm(misses, axis=1)


class SidewaysSeal(GraspCost):
    """Penalises a suction cup that does not point down. On a side, only friction holds the load up."""

    def __call__(self, grasps: Grasps, centre_of_mass: Array, gripper: Gripper) -> Array:
        if gripper.pinches:
            return np.zeros(len(grasps.hands))
        return 1 + grasps.approaches[:, 2]


GRASP_COSTS: tuple[GraspCost, ...] = (
    Lever(),
    OffCentrePads(),
    SmallContact(),
    SkewedContacts(),
    ShallowGrip(),
    PeeledSeal(),
    SidewaysSeal(),
)
