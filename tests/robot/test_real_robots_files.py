"""Small arms with the traits of real ones' files: each gives the result that a clean file does."""

import math
import re
import shutil
import warnings
import xml.etree.ElementTree as xml
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
import trimesh

import hwm
from hwm.cli.app import main
from hwm.errors import HwmWarning, InputError
from hwm.records.inputs import ROBOT, robot_copies
from hwm.robot.chain import arms_of
from hwm.robot.description import summary
from hwm.robot.packages import locate
from hwm.robot.robot_file import load_robot, stored_robot
from hwm.robot.tree import Tree
from hwm.robot.urdf import read_urdf
from hwm.robot.weights import weight_on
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


def without(tag, text=ARM):
    root = xml.fromstring(text)
    for link in root.findall("link"):
        link[:] = [each for each in link if each.tag != tag]
    return xml.tostring(root, encoding="unicode")


def scaled(factor):
    """The arm at another size, with no hand."""
    root = xml.fromstring(without_fingers(ARM))
    for element in root.iter():
        for key in (
            element.attrib.keys() & {"size", "radius", "length", "xyz"} if element.tag != "axis" else ()
        ):
            element.set(key, " ".join(str(factor * float(word)) for word in element.get(key).split()))
    return xml.tostring(root, encoding="unicode")


def with_keys(folder, text, keys):
    saved(folder, text)
    (folder / "arm.toml").write_text(f'urdf = "arm.urdf"\n{keys}\n')
    return folder / "arm.toml"


def builds_a_tower(file):
    result = hwm.run("blocks/tower-3", robot=file, predictor="sampled")
    return result.success and not result.replans and not result.violations


def test_an_arm_with_only_looks_collides_as_it_looks(tmp_path):
    found, clean = (
        load_robot(saved(tmp_path, without("collision"))),
        load_robot(CASES / "false-out-of-reach/arm.urdf"),
    )
    assert found.arm_joints == JOINTS and np.allclose(found.spheres, clean.spheres)


def test_a_missing_mesh_that_would_be_a_links_only_solid_is_refused(tmp_path):
    text = without("collision").replace('<box size="0.04 0.11 0.05" />', '<mesh filename="palm.stl"/>')
    trimesh.creation.box((0.018, 0.01, 0.06)).export(tmp_path / "finger.stl")
    text = text.replace('<box size="0.018 0.01 0.06" />', '<mesh filename="finger.stl"/>')
    with pytest.raises(InputError, match="Cannot find 'palm.stl'"), pytest.warns(HwmWarning):
        load_robot(saved(tmp_path, text))


def test_a_low_arm_on_wheels_of_its_own_gets_a_home(tmp_path):
    text = scaled(0.6)
    root = xml.fromstring(text).find("link").get("name")
    for wheel in ("left_wheel", "right_wheel"):
        text = added(text, root, wheel, "continuous", 0.0)
    robot = load_robot(with_keys(tmp_path, text, 'gripper = "suction"\nbase = "differential"'))
    assert "chassis" not in "".join(robot.urdf.links) and robot.reach[1] > 0.2


def test_a_ball_caster_is_no_second_arm(tmp_path):
    text = ARM.replace('name="roll" type="revolute"', 'name="roll" type="fixed"')
    links = [xml.fromstring(text).find("link").get("name"), "swivel", "ball_x", "ball_y", "ball_z"]
    for parent, child in pairwise(links):
        text = added(text, parent, child, "continuous", 0.0)
    robot = load_robot(with_keys(tmp_path, text, 'base = "holonomic"'))
    assert robot.arm.arm_joints == tuple(x for x in JOINTS if x != "roll")


def test_an_arm_that_only_slides_up_to_its_wrist_is_refused_for_that(tmp_path):
    root = xml.fromstring(ARM)
    for joint in root.findall("joint")[:3]:
        joint.set("type", "prismatic")
        joint.find("limit").attrib |= {"lower": "0", "upper": "0.1"}
    with pytest.raises(InputError, match="only slides"):
        load_robot(saved(tmp_path, xml.tostring(root, encoding="unicode")))


def test_a_tall_thing_whose_middle_is_in_reach_gets_no_warning(tmp_path):
    shutil.copytree(CASES / "points-down-only-low", folder := tmp_path / "task")
    scene = folder / "problem.toml"
    text = scene.read_text().replace("[0.03, 0.03, 0.03]", "[0.05, 0.05, 0.13]")
    scene.write_text(text.replace("[0.3, -0.1]", "[0.2, -0.1]"))
    with warnings.catch_warnings():
        warnings.simplefilter("error", HwmWarning)
        task = hwm.load(folder / "domain.pddl", folder / "problem.pddl")
        assert hwm.run(task, robot=folder / "arm.urdf", predictor="sampled").success


def test_a_label_on_a_solid_link_stays_a_picture(tmp_path):
    text = added(ARM, "upper", "label", "fixed", 0.1, BOX.replace("collision", "visual"))
    assert not load_robot(saved(tmp_path, text)).urdf.geometry("label")


@pytest.mark.parametrize(
    ("height", "mass", "is_solid"),
    [(0.025, 0, False), (-0.04, 0, False), (-0.09, 0, True), (-0.04, 0.1, True)],
)
def test_an_unseen_weightless_envelope_around_a_mesh_is_no_solid(tmp_path, height, mass, is_solid):
    trimesh.creation.box((0.04, 0.11, 0.05)).export(tmp_path / "palm.stl")
    text = ARM.replace('<box size="0.04 0.11 0.05"/>', '<mesh filename="palm.stl"/>')
    ball = '<collision><geometry><sphere radius="0.09"/></geometry></collision>'
    ball += f'<inertial><mass value="{mass}"/></inertial>'
    robot = load_robot(saved(tmp_path, added(text, "hand", "around", "fixed", height, ball)))
    assert bool(robot.urdf.geometry("around")) == is_solid
    assert ("only an envelope: around" in summary(robot)) != is_solid


def test_a_bulky_arm_with_no_masses_and_no_efforts_bears_itself_and_replays(tmp_path):
    text = re.sub(r'effort="[^"]*"', 'effort="0"', without("inertial", scaled(2)))
    text = re.sub(r'radius="([^"]*)"', lambda found: f'radius="{2 * float(found[1])}"', text)
    file = with_keys(tmp_path, text, 'gripper = "parallel"')
    robot = load_robot(file)
    assert robot.efforts[1] > 2 * weight_on(Tree(robot.urdf), robot.urdf.joints["lift"]) > 400
    for name, content in robot_copies(file).items():
        (tmp_path / "copy" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "copy" / name).write_bytes(content)
    assert np.allclose(stored_robot(tmp_path / "copy" / ROBOT, 3).efforts, robot.efforts)


def test_a_released_run_keeps_the_robot_that_it_simulated(tmp_path):
    file = saved(tmp_path, without("inertial"))
    assert stored_robot(file, 2).urdf.inertial("upper")[0] == 0 < load_robot(file).urdf.inertial("upper")[0]


def test_a_very_long_arm_gets_a_home(tmp_path):
    robot = load_robot(with_keys(tmp_path, scaled(5), 'gripper = "suction"'))
    assert robot.tool(robot.home).position[2] > 0.5 and robot.tool(robot.home).rotation[2, 2] < -0.99


def test_a_wrist_so_bulky_that_its_links_always_overlap_gets_a_home(tmp_path):
    housing = '<collision><geometry><sphere radius="0.09"/></geometry></collision>'
    robot = load_robot(saved(tmp_path, added(ARM, "hand", "housing", "fixed", -0.09, housing)))
    assert robot.tool(robot.home).position[2] > 0.2


def test_fingers_of_a_gram_grasp(tmp_path):
    text = ARM.replace('<mass value="0.03"/>', '<mass value="0.001"/>')
    assert text != ARM and builds_a_tower(saved(tmp_path, text))


def test_fingers_whose_limits_are_a_whole_turn_open_and_shut(tmp_path):
    root = xml.fromstring(ARM)
    for joint, side in zip(root.findall("joint")[-2:], (1, -1), strict=True):
        joint.set("type", "revolute")
        joint.find("axis").set("xyz", f"{-side} 0 0")
        joint.find("limit").attrib |= {"lower": str(-math.tau), "upper": str(math.tau)}
    gripper = load_robot(saved(tmp_path, xml.tostring(root, encoding="unicode"))).gripper
    assert gripper.narrowest_grasp < 0.005 and gripper.widest_grasp > 0.05
    assert np.abs(gripper.linkage.positions).max() < 1


def test_a_cup_that_is_one_piece_with_its_housing_lifts(tmp_path):
    rings = [
        trimesh.creation.cylinder(radius, 0.004).vertices + (0, 0, z)
        for radius, z in ((0.035, 0), (0.01, 0.06))
    ]
    trimesh.convex.convex_hull(np.concatenate(rings)).export(tmp_path / "cup.stl")
    cup = '<collision><geometry><mesh filename="cup.stl"/></geometry></collision>'
    assert builds_a_tower(saved(tmp_path, added(without_fingers(ARM), "hand", "cup", "fixed", 0.05, cup)))


def test_an_arm_with_no_hand_is_told_of_its_switches(tmp_path):
    switch = (
        '<robot xmlns:xacro="http://www.ros.org/wiki/xacro"\\1><xacro:arg name="with_hand" default="false"/>'
    )
    (file := tmp_path / "arm.xacro").write_text(re.sub("<robot([^>]*)>", switch, without_fingers(ARM)))
    with pytest.raises(InputError, match=r"(?s)has none.*xacro_args.*with_hand"):
        load_robot(file)


def test_a_xacro_file_with_no_element_of_xacros_is_expanded(tmp_path):
    (file := tmp_path / "arm.xacro").write_text(ARM.replace('upper="0.04"', 'upper="${0.06 / 2}"'))
    assert load_robot(file).max_opening == pytest.approx(0.06)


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
