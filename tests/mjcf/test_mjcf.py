"""Robots and objects from MuJoCo's files."""

import sys

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.robot.robot_file import load_robot
from hwm.robot.tree import Tree
from hwm.robot.urdf import read_urdf

mujoco = pytest.importorskip("mujoco")

# Each finger is a parallelogram, whose loop a `connect` closes. Its pad's joint is not at the body's origin.
FINGER = """
<body name="{0}_knuckle" pos="0 {1}0.02 0.05" euler="0 0 {2}">
  <joint name="{0}_drive" axis="1 0 0" range="-35 14"/><geom type="box" size=".008 .003 .025" pos="0 0 .025"/>
  <body name="{0}_pad" pos="0 0 0.07">
    <joint name="{0}_follow" axis="1 0 0" pos="0 0 -.02" range="-60 60"/>
    <geom type="box" size=".01 .003 .02" pos="0 -.005 0"/>
  </body>
</body>
<body name="{0}_bar" pos="0 {1}0.035 0.05" euler="0 0 {2}">
  <joint name="{0}_swing" axis="1 0 0" range="-60 60"/><geom type="box" size=".008 .002 .025" pos="0 0 .025"/>
</body>"""
LINKS = [
    ("0 0 1", 0.1, 170),
    ("0 1 0", 0.2, 120),
    ("0 1 0", 0.38, 150),
    ("0 0 1", 0.2, 170),
    ("0 1 0", 0.18, 130),
]


def arm(base=""):
    links = "".join(
        f'<body name="link{k}" pos="0 0 {rise}"><joint name="joint{k}" axis="{axis}" range="-{most} {most}"/>'
        f'<geom type="capsule" size=".03" fromto="0 0 .03 0 0 {reach}"/>'
        for k, ((axis, rise, most), reach) in enumerate(
            zip(LINKS, (0.15, 0.33, 0.15, 0.13, 0.05), strict=True)
        )
    )
    loops = "".join(f'<connect body1="{x}_bar" body2="{x}_pad" anchor="0 0 .05"/>' for x in ("left", "right"))
    return f"""<mujoco><default><joint armature="0.005" damping="0.05"/></default>
      <worldbody><geom type="plane" size="1 1 .1"/><body name="aim" mocap="true"><geom size=".3"/></body>
      <body name="foot">{base}<geom type="cylinder" size=".08 .04" pos="0 0 .06"/>{links}
        <body name="palm" pos="0 0 .09"><joint name="wrist" ref="30"/>
          <geom type="box" size=".02 .045 .024" pos="0 0 .024"/>
          {FINGER.format("left", "", 0)}{FINGER.format("right", "-", 180)}
        </body>{"</body>" * len(LINKS)}
      </body></worldbody>
      <equality>{loops}<joint joint1="right_drive" joint2="left_drive"/></equality>
      <actuator><position joint="left_drive" kp="10"/></actuator></mujoco>"""


CHEST = """<mujoco><worldbody><body name="case">
  <geom type="box" size=".09 .11 .004" pos="0 0 .004"/><geom type="box" size=".09 .11 .004" pos="0 0 .116"/>
  <geom type="box" size=".09 .004 .06" pos="0 .106 .06"/><geom type="box" size=".09 .004 .06" pos="0 -.106 .06"/>
  <body name="tray" pos="0 0 .06"><joint type="slide" axis="-1 0 0" range="0 .12"/>
    <geom type="box" size=".085 .095 .003" pos="0 0 -.045"/><geom type="box" size=".004 .098 .048" pos="-.089 0 0"/>
    <geom type="box" size=".025 .008 .008" pos="-.118 0 0" rgba="1 0 0 1"/>
  </body></body></worldbody></mujoco>"""


@pytest.fixture
def pair(own_problem):
    return own_problem(
        "blocks", "a b - block", "(hand-empty) (on-table a) (on-table b) (clear a) (clear b)", "(on a b)"
    )


def test_its_links_are_where_mujoco_has_them(tmp_path):
    (tmp_path / "arm.xml").write_text(arm())
    tree, model = Tree(read_urdf(tmp_path / "arm.xml")), mujoco.MjModel.from_xml_string(arm())
    data = mujoco.MjData(model)
    data.qpos[:] = np.random.default_rng(0).uniform(-0.5, 0.5, model.nq)
    mujoco.mj_kinematics(model, data)
    values = {model.joint(k).name: data.qpos[k] for k in range(model.njnt)}
    for name in ("link2", "palm", "left_pad", "right_bar"):
        corners = tree.mount(name, (), values)[1].apply(tree.pieces(name)[0])
        geom = model.body(name).geomadr[0]
        assert corners.mean(axis=0) == pytest.approx(data.geom_xpos[geom], abs=1e-5)
    assert "aim" not in tree.urdf.links and not tree.pieces("world")


def test_a_closed_linkage_follows_its_driven_joint(tmp_path):
    (tmp_path / "arm.xml").write_text(arm())
    mimics = {
        name: joint.mimic for name, joint in read_urdf(tmp_path / "arm.xml").joints.items() if joint.mimic
    }
    assert {mimic[0] for mimic in mimics.values()} == {"left_drive"}
    factors = [mimics[name][1] for name in ("right_drive", "left_swing", "left_follow", "right_follow")]
    assert factors == pytest.approx([1, 1, -1, -1], abs=0.05)


def test_an_arm_stacks_a_block_and_its_run_replays_without_mujoco(tmp_path, pair, monkeypatch):
    (tmp_path / "arm.xml").write_text(arm())
    result = hwm.run(pair, robot=tmp_path / "arm.xml", invention=False)
    assert result.success, result.failure
    assert result.timing["rollouts"] < 10  # Its fingers weigh 5 g, and still hold the first grasp true.
    result.save(tmp_path / "run")
    (tmp_path / "arm.xml").unlink()
    monkeypatch.setitem(sys.modules, "mujoco", None)
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_the_pads_of_a_linkage_are_screened_where_they_are(tmp_path):
    (tmp_path / "arm.xml").write_text(arm())
    robot = load_robot(tmp_path / "arm.xml")
    gripper, tree = robot.gripper, Tree(robot.urdf)
    for opening in np.linspace(0.005, gripper.max_opening, 5):
        corners = robot.link_pose("left_pad", robot.home, opening).apply(tree.pieces("left_pad")[0])
        tip = robot.tool(robot.home).local(corners)[:, 2].max()
        assert gripper.surface(opening)[:, 2].max() == pytest.approx(tip, abs=0.0005)


def test_a_hard_squeeze_keeps_a_small_thing_in_the_middle_of_a_linkage(tmp_path, own_problem):
    (tmp_path / "arm.xml").write_text(arm())
    (tmp_path / "arm.toml").write_text('urdf = "arm.xml"\ngrip_force = 60')
    init, scene = "(hand-empty) (on-table a) (clear a)", "[objects.a]\nsize = [0.02, 0.02, 0.02]\nmass = 0.02"
    task = own_problem("blocks", "a - block", init, "(holding a)", scene)
    result = hwm.run(task, robot=tmp_path / "arm.toml", invention=False)
    assert result.success, result.failure
    episode = result._episode
    hand = episode.layout.scene.robot.tool(result.trajectory["joints"][-1])
    assert abs(hand.local(result.trajectory["object_poses"][-1, 0, :3])[1]) < 0.002


def test_two_endless_slides_and_a_turn_are_a_base(tmp_path):
    base = '<joint name="x" type="slide" axis="1 0 0"/><joint name="y" type="slide" axis="0 1 0"/><joint name="yaw"/>'
    (tmp_path / "rover.xml").write_text(arm(base))
    robot = load_robot(tmp_path / "rover.xml")
    assert (robot.shared, len(robot.home)) == (3, 9)


def test_an_objects_drawer_is_opened(tmp_path):
    files = {
        "chest.xml": CHEST,
        "domain.pddl": "(define (domain d) (:predicates (out ?x)) (:action pull :parameters (?x) :effect (out ?x)))",
        "problem.pddl": "(define (problem p) (:domain d) (:objects top) (:init) (:goal (out top)))",
        "binding.toml": '[predicates]\n"(out ?x)" = "open ?x"',
        "problem.toml": '[objects.chest]\nfile = "chest.xml"\nposition = [0.65, 0]\n'
        '[objects.top]\npart_of = "chest"\nlink = "tray"',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = hwm.run(hwm.load(tmp_path / "domain.pddl", tmp_path / "problem.pddl"), invention=False)
    assert result.success and result.trajectory["travel"][-1, 0] > 0.8, result.failure


def test_a_faulty_file_is_refused_with_mujocos_reason(tmp_path):
    (tmp_path / "arm.xml").write_text(arm().replace('type="capsule"', 'type="sausage"', 1))
    with pytest.raises(InputError, match=r"arm\.xml.*sausage.*line 3"):
        load_robot(tmp_path / "arm.xml")


def test_without_the_extra_it_says_how_to_get_it(tmp_path, monkeypatch):
    (tmp_path / "arm.xml").write_text(arm())
    monkeypatch.setitem(sys.modules, "mujoco", None)
    with pytest.raises(InputError, match=r"hwm-tamp\[mjcf\]"):
        load_robot(tmp_path / "arm.xml")
