"""What has come to lie on a base that drives. It goes wherever the base goes."""

from __future__ import annotations

import math

from hwm.geometry.distance import union_distance
from hwm.robot.mobile import MobileRobot, planar_pose
from hwm.world.bearing import TOUCH, centre_of_mass
from hwm.world.scene import Scene, WorldState, bounds


def on_the_deck(scene: Scene, state: WorldState) -> list[str]:
    """The loose things that have the chassis right under them."""
    if not isinstance(robot := scene.robot, MobileRobot):
        return []
    base, radius = planar_pose(state.joints), robot.chassis.profile[:, 2].max()

    def rides(name: str) -> bool:
        if math.dist(state.poses[name].position[:2], base.position[:2]) > radius:
            return False
        beneath = centre_of_mass(scene, state, name).copy()
        beneath[2] = bounds(scene, state, name)[0][2] - TOUCH
        return bool(union_distance(robot.chassis.solids, base.local(beneath[None]))[0][0] < 0)

    return [x for x in scene.movable if x in state.poses and not state.is_in_a_hand(x) and rides(x)]
