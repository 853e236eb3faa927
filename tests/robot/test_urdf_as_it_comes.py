"""Arms whose files are written as real makers write them."""

import re
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.robot.packages import locate
from hwm.robot.robot_file import load_robot

IIWA = (bundled_folder("assets") / "robots" / "iiwa.urdf").read_text()
XARM = "package://pybullet_data/xarm/xarm6_with_gripper.urdf"
BARE = "package://pybullet_data/kuka_iiwa/model.urdf"
LIMIT = '<limit effort="20" lower="0" upper="0.04" velocity="0.2"/>'
RAIL = """<link name="rail"/><joint name="slide" type="prismatic"><parent link="rail"/><child link="link0"/>
<axis xyz="0 1 0"/><limit effort="2000" lower="-0.3" upper="0.3" velocity="0.5"/></joint></robot>"""
SPELLINGS = {
    "empty root": IIWA.replace(
        "</robot>",
        '<link name="o"/><joint name="w" type="fixed"><parent link="o"/><child link="link0"/></joint></robot>',
    ),
    "no inertials": re.sub("<inertial>.*?</inertial>", "", IIWA),
    "negative mimic": IIWA.replace(
        f'<axis xyz="0 -1 0"/>{LIMIT}',
        '<axis xyz="0 1 0"/><limit effort="20" lower="-0.04" upper="0" velocity="0.2"/>'
        '<mimic joint="left_finger_joint" multiplier="-1"/>',
    ),
    "open at zero": IIWA.replace(
        'xyz="0 0 0.0584"/><axis xyz="0 1 0"/>', 'xyz="0 0.04 0.0584"/><axis xyz="0 -1.0 0"/>'
    ).replace('xyz="0 0 0.0584"/><axis xyz="0 -1 0"/>', 'xyz="0 -0.04 0.0584"/><axis xyz="0 1 0"/>'),
    "on a rail": IIWA.replace("</robot>", RAIL),
}


@pytest.fixture
def pair(own_problem):
    init = "(hand-empty) (on-table a) (on-table b) (clear a) (clear b)"
    own_problem("blocks", "a b - block", init, "(on a b)")
    return lambda folder: hwm.load(bundled_folder("domains") / "blocks" / "domain.pddl", folder / "own.pddl")


def written(file, text):
    file.write_text(text)
    return str(file)


def test_the_arm_and_the_hand_are_found_where_the_robot_file_has_them(tmp_path):
    found, given = load_robot(written(tmp_path / "arm.urdf", IIWA)), load_robot("iiwa")
    assert found.arm_joints == given.arm_joints and found.gripper.joints == given.gripper.joints
    offset = given.tool(found.home).inverse() @ found.tool(found.home)
    assert np.linalg.norm(offset.position) < 0.005 and offset.rotation[2, 2] > 0.999
    assert found.tool(found.home).rotation[2, 2] < -0.99


@pytest.mark.parametrize("spelling", SPELLINGS)
def test_each_spelling_stacks_a_block(tmp_path, pair, spelling):
    assert SPELLINGS[spelling] != IIWA
    result = hwm.run(pair(tmp_path), robot=written(tmp_path / "arm.urdf", SPELLINGS[spelling]))
    assert result.success, result.failure


@pytest.mark.parametrize(
    "keys",
    [
        f'urdf = "{XARM}"',
        f'urdf = "{BARE}"\ngripper = "parallel"\nposition = [-0.1, 0.1, 0]',
        f'urdf = "{BARE}"\ngripper = "suction"',
    ],
)
def test_each_gripper_stacks_a_block_and_its_run_replays_without_the_robot_file(tmp_path, pair, keys):
    result = hwm.run(pair(tmp_path), robot=written(tmp_path / "arm.toml", keys))
    assert result.success, result.failure
    result.save(tmp_path / "run")
    (tmp_path / "arm.toml").unlink()
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_init_writes_a_file_that_gives_the_same_robot(tmp_path, capsys):
    urdf = written(tmp_path / "arm.urdf", IIWA)
    assert main(["init", urdf]) == 0 and "left_finger_joint" in capsys.readouterr().err
    found, read = load_robot(urdf), load_robot(tmp_path / "arm.toml")
    assert read.tool(read.home).position == pytest.approx(found.tool(found.home).position)
    assert (read.acceleration == found.acceleration).all()


@pytest.mark.parametrize(
    ("keys", "named"),
    [
        (f'urdf = "{BARE}"', "gripper"),
        (f'urdf = "{BARE}"\ngripper = "paralel"', "gripper"),
        ('urdf = "arm.urdf"\ntool_frame = "hand"', "tool_frame"),
        ('urdf = "arm.urdf"\nfinger_joints = ["joint1", "joint2"]', "finger_joints"),
        ('urdf = "arm.urdf"\nhome = [0, 2, 0, -1.2, 0, 0, 0]', "home"),
        ('urdf = "package://absent/other.urdf"', "urdf"),
    ],
)
def test_the_key_that_is_wrong_or_missing_is_named(tmp_path, keys, named):
    written(tmp_path / "arm.urdf", IIWA)
    with pytest.raises(InputError) as caught:
        load_robot(written(tmp_path / "arm.toml", keys))
    assert caught.value.message.startswith(named)


def test_xacro_takes_its_arguments(tmp_path):
    text = IIWA.replace(
        '<robot name="iiwa">',
        '<robot name="iiwa" xmlns:xacro="http://www.ros.org/wiki/xacro"><xacro:arg name="travel" default="0.04"/>',
    ).replace('upper="0.04"', 'upper="$(arg travel)"')
    wide = load_robot(written(tmp_path / "arm.urdf.xacro", text))
    slim = load_robot(
        written(tmp_path / "slim.toml", 'urdf = "arm.urdf.xacro"\nxacro_args = {travel = 0.03}')
    )
    assert wide.max_opening - slim.max_opening == pytest.approx(0.02, abs=0.001)


def test_a_mesh_comes_from_the_package_that_is_named(tmp_path):
    for package in ("arm", "gripper"):
        (tmp_path / package / "meshes").mkdir(parents=True)
        (tmp_path / package / "meshes" / "base.stl").touch()
    assert locate("package://gripper/meshes/base.stl", tmp_path / "arm" / "r.urdf").parts[-3] == "gripper"
    (tmp_path / "gripper").rename(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="Put the folder 'gripper'"):
        locate("package://gripper/meshes/base.stl", tmp_path / "arm" / "r.urdf", ["arm"])


def test_a_cup_stacks_boxes_that_no_fingers_take_and_breaks_under_too_much(tmp_path):
    folder, keys = Path(__file__).with_name("wide-boxes"), f'urdf = "{BARE}"\ngripper = "suction"'
    task, robot = (
        hwm.load(folder / "domain.pddl", folder / "tower-4.pddl"),
        written(tmp_path / "arm.toml", keys),
    )
    assert "wider than the gripper opens" in hwm.run(task, invention=False).failure["message"]
    assert hwm.run(task, robot=robot).success
    scene = written(tmp_path / "heavy.toml", "[objects.b]\nmass = 12\nknown = false")
    task = hwm.load(folder / "domain.pddl", folder / "tower-4.pddl", scene=scene)
    heavy = hwm.run(task, robot=robot, invention=False)
    assert not heavy.success and heavy.steps[0]["troubles"] and heavy.objects["b"]["position"][2] < 0.03
