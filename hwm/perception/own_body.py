"""Where the robot itself is, so that points on it are not taken for a thing's."""

from __future__ import annotations

import numpy as np

from hwm.collision.idle_arms import sphere_rows
from hwm.geometry.distance import moved_rows
from hwm.geometry.pose import Array
from hwm.robot.mobile import MobileRobot, planar_pose
from hwm.world.scene import Scene, WorldState

_BASE = 0.2  # [m]: the radius of a ball around the robot's base, which has no spheres since it never moves.


def robot_rows(scene: Scene, state: WorldState) -> Array:
    """Solids that hold all of it, in the world, for `hwm.geometry.distance`."""
    rows = []
    for own in state.for_each_hand(scene):
        arm = scene.robot.arm_of(own.hand)
        spheres = np.column_stack([arm.centres(own.joints, own.opening), arm.spheres[:, 3]])
        if isinstance(arm, MobileRobot):
            rows += [sphere_rows(spheres), moved_rows(arm.chassis.solids, planar_pose(own.joints))]
        else:
            rows += [sphere_rows(np.vstack([spheres, (*arm.base, 0.0, _BASE)]))]
    return np.concatenate(rows)
