"""Whether a robot gets to a place at all, whatever it is to do there."""

from __future__ import annotations

import numpy as np

from hwm.collision.floor_map import FloorMap
from hwm.collision.tolerances import BASE_MARGIN, STEP
from hwm.geometry.pose import Array
from hwm.robot.mobile import MobileRobot
from hwm.world.reaching import working_band
from hwm.world.scene import Scene, WorldState


def can_get_to(scene: Scene, state: WorldState, points: Array) -> bool:
    """Whether an arm reaches any of some points: from where it is bolted, or from some stance among the fixtures."""
    robot = scene.robot
    if not isinstance(robot, MobileRobot):
        return any(arm.reaches(point) for arm in robot.every_arm for point in points)
    floor = FloorMap(scene)
    gaps = floor.gaps(state, robot.chassis.profile, floor.names(state, scene.movable))
    places, ahead = (
        floor.points[gaps >= BASE_MARGIN + STEP - robot.chassis.slack],
        float(np.linalg.norm(robot.arm.base)),
    )
    for point in points:
        near, far = working_band(robot, float(point[2]))
        distances = np.linalg.norm(places - point[:2], axis=1) - ahead
        if ((distances > near) & (distances < far - BASE_MARGIN)).any():
            return True
    return False
