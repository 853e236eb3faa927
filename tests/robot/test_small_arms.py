"""Arms of four and five joints, and hands with one moving jaw or with three fingers."""

import numpy as np
import pytest

import hwm
from hwm.errors import InputError
from hwm.robot.robot_file import load_robot

BARE = "package://pybullet_data/kuka_iiwa/model.urdf"


def link(name, *boxes):
    """Each box is its size and its centre."""
    shapes = (f'<origin xyz="{at}"/><geometry><box size="{size}"/></geometry>' for size, at in boxes)
    return f'<link name="{name}">{"".join(f"<collision>{shape}</collision>" for shape in shapes)}</link>'


def joint(parent, child, at, axis, lower, upper, kind="revolute"):
    return (
        f'<joint name="{child}_joint" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
        f'<origin xyz="{at}"/><axis xyz="{axis}"/>'
        f'<limit lower="{lower}" upper="{upper}" effort="20" velocity="3"/></joint>'
    )


def desk_arm(wrist_roll="revolute", wrist_pitch="revolute"):
    """It pans, bends three times and rolls. Its jaw swings against a fixed one."""
    parts = [
        link("foot", ("0.08 0.08 0.05", "0 0 0.025")),
        link("turret", ("0.04 0.04 0.04", "0 0 0.025")),
        joint("foot", "turret", "0 0 0.05", "0 0 1", -2, 2),
        link("upper", ("0.03 0.03 0.14", "0 0 0.09")),
        joint("turret", "upper", "0 0 0.06", "0 1 0", -1.6, 1.8),
        link("fore", ("0.03 0.03 0.14", "0 0 0.09")),
        joint("upper", "fore", "0 0 0.18", "0 1 0", -0.5, 2.6),
        link("wrist", ("0.03 0.03 0.02", "0 0 0.025")),
        joint("fore", "wrist", "0 0 0.18", "0 1 0", -1.8, 2.0, wrist_pitch),
        link("palm", ("0.03 0.06 0.02", "0 0 0.01"), ("0.016 0.008 0.08", "0 -0.022 0.06")),
        joint("wrist", "palm", "0 0 0.04", "0 0 1", -2.8, 2.8, wrist_roll),
        link("jaw", ("0.016 0.008 0.08", "0 0.004 0.045")),
        joint("palm", "jaw", "0 0.012 0.02", "1 0 0", -0.6, 0.36),
    ]
    return f'<robot name="desk">{"".join(parts)}</robot>'


def three_fingered_hand():
    """A thumb faces two fingers. Each has two joints, which no mimic ties together."""
    parts = [link("palm", ("0.07 0.08 0.04", "0 0 0.02"))]
    for name, x, side in (("thumb", 0, 1), ("index", 0.012, -1), ("middle", -0.012, -1)):
        parts += [
            link(name, ("0.016 0.01 0.04", "0 0 0.022")),
            joint("palm", name, f"{x} {0.03 * side} 0.04", f"{side} 0 0", -0.3, 0.9),
            link(f"{name}_tip", ("0.016 0.01 0.04", "0 0 0.022")),
            joint(name, f"{name}_tip", "0 0 0.044", f"{side} 0 0", 0, 1.5),
        ]
    return f'<robot name="claw">{"".join(parts)}</robot>'


@pytest.fixture
def pair(own_problem):
    init = "(hand-empty) (on-table a) (on-table b) (clear a) (clear b)"
    return own_problem("blocks", "a b - block", init, "(on a b)", "[types.block]\nsize = [0.03, 0.03, 0.03]")


@pytest.mark.parametrize(("wrist_roll", "count"), [("revolute", 5), ("fixed", 4)])
def test_a_desk_arm_stacks_a_block_with_its_one_jaw(tmp_path, pair, wrist_roll, count):
    (tmp_path / "desk.urdf").write_text(desk_arm(wrist_roll))
    robot = load_robot(tmp_path / "desk.urdf")
    assert len(robot.arm_joints) == count and robot.gripper.joints == ("jaw_joint",)
    result = hwm.run(pair, robot=tmp_path / "desk.urdf", invention=False)
    assert result.success, result.failure


def test_three_joints_are_too_few(tmp_path):
    (tmp_path / "desk.urdf").write_text(desk_arm("fixed", "fixed"))
    with pytest.raises(InputError, match="four or more"):
        load_robot(tmp_path / "desk.urdf")


def test_three_fingers_pinch_with_their_tips(tmp_path, pair):
    (tmp_path / "claw.urdf").write_text(three_fingered_hand())
    (tmp_path / "arm.toml").write_text(f'urdf = "{BARE}"\ngripper = "claw.urdf"')
    linkage = load_robot(tmp_path / "arm.toml").gripper.linkage
    assert sorted(map(len, linkage.sides)) == [2, 4]
    assert [name.endswith("tip_joint") for name in linkage.joints] == list(
        np.ptp(linkage.positions, axis=0) == 0
    )
    result = hwm.run(pair, robot=tmp_path / "arm.toml", invention=False)
    assert result.success, result.failure
