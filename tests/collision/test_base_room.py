"""The room of a chassis that is not round."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.collision.base_room import BaseRoom
from hwm.collision.floor_map import FloorMap
from hwm.geometry import catalog
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.world.scene import FLOOR, Body, Scene, WorldState


@pytest.mark.parametrize(("yaw", "reach"), [(0, 0.25), (np.pi / 2, 0.25), (np.pi / 4, 0.25 * 2**0.5)])
def test_a_square_base_gets_nearer_to_a_thin_wall_with_a_side_than_with_a_corner(yaw, reach):
    robot = load_robot("mobile-panda")
    square = np.array([[(-0.25, -0.25), (0.25, 0.25)]])
    chassis = replace(robot.chassis, profile=np.array([(0, 0.4, 0.25 * 2**0.5)]), outlines=square)
    shapes = {FLOOR: catalog.box(np.array([4, 4, 0.04])), "wall": catalog.box(np.array([0.01, 3, 1]))}
    poses = {FLOOR: Pose.at((0, 0, -0.02)), "wall": Pose.at((1.005, 0, 0.5))}
    scene = Scene(robot, {x: Body(x, shapes[x], fixed=True) for x in shapes}, poses, grounds=(FLOOR,))
    room = BaseRoom(FloorMap(scene), chassis, [(WorldState(robot.home, 0.08, poses), ["wall"])])
    assert room.at(np.array([(0.7, 0, yaw)])) == pytest.approx(0.3 - reach, abs=0.001)
