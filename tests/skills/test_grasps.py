import numpy as np
import pytest

from hwm.geometry import catalog
from hwm.geometry.pose import Pose
from hwm.robot.robot_file import load_robot
from hwm.sampling.antipodal import antipodal_grasps, clear_of_floor, off_the_floor


def grasps(kind, *size):
    shape = catalog.SHAPES[kind](np.array(size))
    return shape, antipodal_grasps(shape, load_robot().gripper)


def test_a_box_is_taken_across_each_side_that_fits_and_from_all_round():
    _, found = grasps("box", 0.03, 0.05, 0.12)
    assert set(found.widths.round(3)) == {0.03, 0.05}
    approaches = found.hands[:, :3, 2]
    assert (approaches.max(axis=0) > 0.99).all() and (approaches.min(axis=0) < -0.99).all()


def test_a_cup_is_taken_by_its_wall_or_right_across():
    _, found = grasps("bowl", 0.06, 0.06, 0.08)
    assert found.widths.min() < 0.01 and found.widths.max() > 0.055


def test_what_is_too_wide_has_no_grasp():
    assert not len(grasps("box", 0.09, 0.09, 0.09)[1].widths)


@pytest.mark.parametrize("kind", ["box", "bottle", "bowl"])
def test_the_open_hand_is_never_inside_the_thing(kind):
    shape, found = grasps(kind, 0.05, 0.05, 0.1)
    gripper = load_robot().gripper
    for hand, width in list(zip(found.hands, found.widths, strict=True))[::25]:
        assert shape.distance(Pose(hand).apply(gripper.surface(width + 0.016)))[0].min() > -0.003


@pytest.mark.parametrize("size", [(0.04, 0.07, 0.009), (0.016, 0.016, 0.016)])
def test_a_low_thing_can_be_taken_aslant_with_the_tips_just_off_its_floor(size):
    gripper, up, depth = load_robot().gripper, np.array([0, 0, 1.0]), size[2] / 2
    found = off_the_floor(gripper, grasps("box", *size)[1], up, depth)
    free = found.hands[clear_of_floor(gripper, found, up, depth)]
    heights = [
        Pose(hand).apply(gripper.surface(0.0))[:, 2].min() + depth for hand in free[free[:, 2, 2] > -0.8]
    ]
    assert 0.002 < min(heights) < 0.004
