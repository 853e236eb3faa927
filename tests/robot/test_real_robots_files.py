"""Small arms with the traits of real ones' files: each gives the result that a clean file does."""

import warnings
import xml.etree.ElementTree as xml
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.errors import HwmWarning, InputError
from hwm.robot.chain import arms_of
from hwm.robot.packages import locate
from hwm.robot.robot_file import load_robot
from hwm.robot.tree import Tree
from hwm.robot.urdf import read_urdf
from hwm.sim.engine import Engine
from hwm.sim.models import write_robot
from hwm.world.scene import PHYSICS

CASES = Path(__file__).parents[1] / "cases" / "robots"
ARM = (CASES / "false-out-of-reach" / "arm.urdf").read_text()
JOINTS = ("turn", "lift", "bend", "roll", "pitch", "twist")
BOX = '<collision><geometry><box size="0.02 0.02 0.02"/></geometry></collision>'


def saved(folder, text):
    (folder / "arm.urdf").write_text(text)
    return folder / "arm.urdf"


def added(text, parent, child, kind, z, body=BOX):
    joint = f'<joint name="{child}_joint" type="{kind}"><parent link="{parent}"/><child link="{child}"/>'
    joint += f'<origin xyz="0 0 {z}"/><axis xyz="0 1 0"/><limit lower="-1" upper="1"/></joint>'
    return text.replace("</robot>", f'<link name="{child}">{body}</link>{joint}</robot>')


def without_fingers(text):
    root = xml.fromstring(text)
    root[:] = [each for each in root if "finger" not in each.get("name") and "slide" not in each.get("name")]
    return xml.tostring(root, encoding="unicode")


@pytest.mark.parametrize(
    "file",
    [
        "wrist-named-gripper/arm.urdf",
        "idle-joint-in-hand/arm.urdf",
        "xacro-integer/robot.toml",
        "path-of-another-machine/lab_arm/urdf/arm.urdf",
    ],
)
def test_the_whole_arm_and_its_two_fingers_are_found(file):
    robot = load_robot(CASES / file)
    assert robot.arm_joints == JOINTS and robot.gripper.joints == ("left_slide", "right_slide")


@pytest.mark.parametrize(
    "file", ["idle-joint-in-hand/arm.urdf", "ascii-stl/ascii.toml", "false-out-of-reach/arm.urdf"]
)
def test_a_tower_is_built_with_no_warning(file):
    with warnings.catch_warnings():
        warnings.simplefilter("error", HwmWarning)
        result = hwm.run("blocks/tower-3", robot=CASES / file, predictor="sampled")
    assert result.success and not result.replans


@pytest.mark.parametrize("saved_as", ["x-cp1252", "x-utf16"])
def test_xacro_reads_any_encoding(saved_as):
    found, clean = (load_robot(CASES / "xacro-encodings" / each / "r.toml") for each in (saved_as, "x-ref"))
    assert found.arm_joints == clean.arm_joints and np.array_equal(found.origins, clean.origins)


def with_wrist_bending(folder, most):
    text = (CASES / "points-down-only-low" / "arm.urdf").read_text()
    return saved(folder, text.replace('lower="-1.15" upper="1.15"', f'lower="{-most}" upper="{most}"'))


@pytest.mark.parametrize("most", [1.15, 1.0])
def test_an_arm_that_points_down_only_near_the_table_starts_high_over_it(tmp_path, most):
    folder, file = CASES / "points-down-only-low", with_wrist_bending(tmp_path, most)
    robot = load_robot(file)
    assert robot.tool(robot.home).position[2] > 0.14
    result = hwm.run(
        hwm.load(folder / "domain.pddl", folder / "problem.pddl"), robot=file, predictor="sampled"
    )
    assert result.success and not result.replans


def test_an_arm_that_can_only_lean_over_the_table_is_refused(tmp_path):
    with pytest.raises(InputError, match="cannot point down"):
        load_robot(with_wrist_bending(tmp_path, 0.4))


def test_an_arm_that_lies_in_the_table_is_refused_for_its_position(capsys):
    code = main(["check", "blocks/tower-3", "--robot", str(CASES / "robot-in-table" / "arm.urdf")])
    said = capsys.readouterr().err
    assert code == 2 and "position" in said and "deep in the table" in said


def test_names_do_not_matter(tmp_path):
    text = ARM.replace("_finger", "_prong").replace('"pitch"', '"gripper_pitch"').replace('"twist"', '"claw"')
    assert len(load_robot(saved(tmp_path, text)).arm_joints) == len(JOINTS)


def test_a_hand_with_long_fingers_is_not_several_arms(tmp_path):
    text = without_fingers(ARM)
    for finger in "abc":
        for bone in range(7):
            text = added(text, f"{finger}{bone - 1}" if bone else "hand", f"{finger}{bone}", "revolute", 0.02)
    (arm,) = arms_of(Tree(read_urdf(saved(tmp_path, text))))
    assert tuple(joint.name for joint in arm) == JOINTS


def test_a_suction_cup_is_known_by_its_shape(tmp_path):
    cup = '<collision><geometry><cylinder radius="0.012" length="0.05"/></geometry></collision>'
    assert not load_robot(
        saved(tmp_path, added(without_fingers(ARM), "hand", "tip", "fixed", 0.075, cup))
    ).gripper.pinches
    (tmp_path / "other").mkdir()
    with pytest.raises(InputError, match="this arm has none"):
        load_robot(
            saved(tmp_path / "other", added(without_fingers(ARM), "hand", "suction_cup", "fixed", 0.075))
        )


@pytest.mark.parametrize(
    "mesh", ["finger_ascii.stl", "../../files/meshes/cr.obj", "../../files/meshes/tall.gltf"]
)
def test_each_collision_mesh_becomes_a_shape(tmp_path, mesh):
    body = f'<collision><geometry><mesh filename="{CASES / "ascii-stl" / mesh}"/></geometry></collision>'
    robot = load_robot(saved(tmp_path, added(ARM, "upper", "cover", "fixed", 0.1, body)))
    engine = Engine()
    try:
        number = engine.loadURDF(str(write_robot(robot, tmp_path, False, PHYSICS)))
        links = [engine.getJointInfo(number, k)[12].decode() for k in range(engine.getNumJoints(number))]
        low, high = engine.getAABB(number, links.index("cover"))
    finally:
        engine.close()
    points = np.concatenate(Tree(robot.urdf).pieces("cover"))
    assert np.subtract(high, low) == pytest.approx(np.ptp(points, axis=0), abs=0.01)


def test_a_missing_mesh_is_fatal_only_if_the_robot_collides_with_it(tmp_path):
    there, lost = (
        f'<geometry><mesh filename="{CASES / "ascii-stl" / name}"/></geometry>'
        for name in ("finger_binary.stl", "no.stl")
    )
    with pytest.warns(HwmWarning, match="no.stl"):
        load_robot(
            saved(
                tmp_path,
                added(
                    ARM,
                    "upper",
                    "cover",
                    "fixed",
                    0,
                    f"<visual>{lost}</visual><collision>{there}</collision>",
                ),
            )
        )
    (tmp_path / "other").mkdir()
    text = added(ARM, "upper", "cover", "fixed", 0, f"<visual>{there}</visual><collision>{lost}</collision>")
    with pytest.raises(InputError, match="no.stl"):
        load_robot(saved(tmp_path / "other", text))


def test_the_ros_package_path_is_searched_downwards(tmp_path, monkeypatch):
    for folder, marks in (("src/old/parts", ["CATKIN_IGNORE"]), ("src/vendor/hands/parts-main", [])):
        (tmp_path / folder).mkdir(parents=True)
        (tmp_path / folder / "package.xml").write_text("<package><name>parts</name></package>")
        for name in ("hand.stl", *marks):
            (tmp_path / folder / name).touch()
    monkeypatch.setenv("ROS_PACKAGE_PATH", str(tmp_path / "src"))
    found = locate("package://parts/hand.stl", CASES / "ascii-stl" / "ascii.urdf")
    assert found == tmp_path / "src/vendor/hands/parts-main/hand.stl"
