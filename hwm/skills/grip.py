"""How well the fingers hold a thing."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.collision.tolerances import MARGIN, SAME_PLACE
from hwm.geometry.pose import Pose
from hwm.robot.arm import GRAVITY
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene

_RESERVE = 0.85  # Of the friction that a grip has; the rest is for getting the load to move.
_AMPLE = 3.0  # Times its weight: a grip with less cannot carry a thing at full speed.
_NIP = SAME_PLACE  # [m] of the fingertips. What is held by less slips out at the first jolt.
_SLIVER = 0.65  # Of the width of the pads, or of the thing. A narrower contact is only a corner.


def load_mass(scene: Scene, state: Belief, name: str) -> float:
    """With all that is in it and on it, in [kg]."""
    return sum(
        state.physical(scene, x).mass
        for x in (name, *carried_objects(scene, replace(state, held=name), name))
    )


def capacity(scene: Scene, state: Belief, name: str) -> float:
    """The mass that the grip lifts, with this thing's friction, in [kg]."""
    return _RESERVE * scene.robot.gripper.grip(state.physical(scene, name).friction) / GRAVITY


def is_too_heavy(scene: Scene, state: Belief, name: str) -> bool:
    return load_mass(scene, state, name) > capacity(scene, state, name)


def is_precarious(scene: Scene, state: Belief) -> bool:
    """Whether what is held has little friction to spare, or only a sliver of it is between the pads."""
    if (name := state.held) is None or name not in state.poses:
        return False
    slides = _AMPLE * load_mass(scene, state, name) > capacity(scene, state, name)
    return slides or is_sliver(scene, state, name, scene.robot.tool(state.joints))


def is_sliver(scene: Scene, state: Belief, name: str, hand: Pose) -> bool:
    """Whether only a corner or an edge of a thing would be between the pads, so that it can pivot out of them."""
    gripper, shape = scene.robot.gripper, state.shape(scene, name)
    patch = gripper.between((hand.inverse() @ state.poses[name]).apply(shape.skin))
    least = _SLIVER * min(shape.size.min(), 2 * gripper.pad)
    if not gripper.pinches or not len(patch):
        return False
    is_corner = np.ptp(patch[:, 0]) < least and np.ptp(patch[:, 2]) < 2 * least
    # The pads stop at the widest part, so a bottle's neck between them adds nothing to a nip of its shoulder.
    across = patch[:, 1]
    touched = patch[(across < across.min() + MARGIN) | (across > across.max() - MARGIN)]
    return bool(is_corner or gripper.tip - touched[:, 2].min() < min(_NIP, shape.size.min() / 2))
