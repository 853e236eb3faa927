"""The front door that binding, scene and robot files share."""

import shutil
from pathlib import Path

import numpy as np
import pytest
from properties import given, settings, st

from hwm.errors import HwmError, InputError
from hwm.files.toml_file import read_toml
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.layout.goal import check_goal
from hwm.tasks.problem import load_problem
from hwm.tasks.tables import SceneFile
from hwm.world.relations import Fact

FORMAT1 = Path(__file__).with_name("format1")
PLAIN = '[objects.a]\nshape = "box"\nposition = [0.5, -0.1]\nmass = 1.0\n'


def read(tmp_path, content):
    file = tmp_path / "scene.toml"
    file.write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_toml(file, "scene", SceneFile)[0]


@pytest.mark.parametrize(
    "content",
    [
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("\n", "\r"),
        PLAIN.upper(),
        PLAIN.replace("1.0", "1"),
        PLAIN.replace('"box"', "“box”").replace("-", "−").replace(" ", "\u00a0"),
        f"```toml\n{PLAIN}```\n",
        f"# Größe\n{PLAIN}".encode("cp1252"),
        f"format = 1\n{PLAIN}",
        'objects.a = {shape = "box", position = [0.5, -0.1], mass = 1}',
    ],
)
def test_a_file_means_the_same_however_it_was_saved(tmp_path, content):
    body = read(tmp_path, content).objects["a"]
    assert (body.shape, body.position, body.mass) == ("box", [0.5, -0.1], 1.0)


@pytest.mark.parametrize(
    ("content", "line", "words"),
    [
        ("format = 2", 1, ["format 2", "Upgrade"]),
        ('format = "1"', 1, ["format = 1"]),
        ("[objects.a]\n\nformat = 1", 3, ["above the first"]),
        ("[object.a]\nmass = 1", 1, ["unknown key", "'objects'"]),
        ("[objects.a]\ncolour = 'red'", 2, ["objects.a.colour", "'color'", "yaw_jitter"]),
        ("[objects.a]\ncolor = 'rde'", 2, ["'red'", "#rrggbb"]),
        ("[objects.a]\nsize = [40, 40, 40]", 2, ["millimetres", "[0.04, 0.04, 0.04]"]),
        ("[objects.a]\nposition = [450, 100]", 2, ["millimetres"]),
        ("[objects.a]\nsize = [0.04, -0.04, 0.04]", 2, ["below"]),
        ("[objects.a]\nsize = [0.04, 0.04]", 2, ["expected 3 numbers"]),
        ("[objects.a]\nsize = [\n  0.04,\n  nan,\n  0.04]", 2, ["finite"]),
        ("[objects.a]\nyaw = 90", 2, ["radians", "1.571"]),
        ("[objects.a]\nmass = 50", 2, ["kilograms"]),
        ("[objects.a]\nmass = true", 2, ["a number", "true"]),
        ("[objects.a]\nmass = '50 g'", 2, ["a number", "quotes"]),
        ("[objects.a]\nfixed = 1", 2, ["true or false"]),
        ("[objects.a]\nfixed = True", 2, ["lower case"]),
        ("[objects.a]\nshape = box", 2, ["quotes"]),
        ("[objects.a]\nmass = .5", 2, ["leading digit"]),
        ("[objects.a]\nsize = [1, 1, 1\nmass = 1", 2, ["unclosed"]),
        ("[objects]\nshape = 'box'", 2, ["[objects.NAME]"]),
        ("[objects.a]\n[objects.a]", 2, ["only once"]),
        ("[objects.a]\n[objects.A]", 1, ["twice"]),
        ("objects:\n  a: 1", 1, ["YAML"]),
        ("[keep_out]\nsize = [1, 1, 1]", 1, ["[[keep_out]]"]),
        ("[[keep_out]]\nposition = [0, 0]\nsize = [1, 1, 1]\n[[keep_out]]\nposition = [0, 0]", 4, ["size"]),
        ("[guardrails]\ntool_speed = 0", 2, ["outside"]),
        ("a = " + "[" * 20 + "]" * 20, 1, ["nested"]),
        ("a = " + "[" * 5000, None, ["nested"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_an_error_names_the_line_and_the_way_out(tmp_path, content, line, words):
    with pytest.raises(InputError) as caught:
        read(tmp_path, content)
    assert (Path(caught.value.file).name, caught.value.line) == ("scene.toml", line)
    assert all(word in str(caught.value) for word in words), caught.value


def test_format_1_keeps_its_meaning():
    problem = load_problem(FORMAT1 / "domain.pddl", FORMAT1 / "problem.pddl")
    robot = load_robot(FORMAT1 / "robot.toml")
    layout = lay_out(problem, robot, np.random.default_rng(0))
    bodies, poses, rails = layout.scene.bodies, layout.start.poses, layout.scene.guardrails
    assert (robot.acceleration[0], robot.grip_force, len(robot.home)) == (10, 25, 7)
    assert list(problem.files) == ["domain", "problem", "binding", "scene", "mesh:wedge"]
    assert problem.binding.meanings(("at", "jam", "hamper"))[0] == Fact("in", ("jam", "hamper"))
    kinds = {name: body.shape.kind for name, body in bodies.items()}
    assert kinds == {
        "table": "box",
        "jam": "cylinder",
        "wedge": "mesh",
        "top": "box",
        "hamper": "bin",
        "bell": "button",
        "chest": "drawer",
        "post": "cylinder",
    }
    jam = bodies["jam"]
    assert (jam.mass, jam.friction, jam.color) == (0.07, 0.9, (1, 0, 128 / 255))
    assert [*poses["jam"].position, poses["jam"].yaw] == pytest.approx([0.45, -0.05, 0.025, 0.3])
    assert poses["wedge"].position == pytest.approx([0.65, -0.18, 0.135])
    assert poses["hamper"].position[:2] == pytest.approx([0.4, -0.4], abs=0.03)
    assert [*poses["table"].position, *bodies["table"].shape.size] == [0.35, 0, -0.02, 1, 1.3, 0.04]
    assert layout.start.travel == {"bell": 0, "chest": 0.95}
    assert [name for name, body in bodies.items() if body.obstacle] == ["post"]
    assert (rails.clearance, rails.max_tilt, rails.tool_speed, rails.contact_force) == (0.01, 0.2, 0.5, 40)
    assert rails.upright == {"jam"}
    assert [(zone.name, zone.pose.yaw) for zone in rails.keep_out] == [("lamp", pytest.approx(0.5))]


@pytest.mark.parametrize(
    ("old", "new", "line", "word"),
    [
        ("format = 1", "format = 3", 2, "Upgrade"),
        ("panda.urdf", "pandas.urdf", 3, "Cannot find"),
        ('"panda_joint2", ', "", 4, "in order"),
        ("panda_finger_joint2", "panda_finger_joint1", 5, "twice"),
        ("tool_frame", "tool", 6, "tool_frame"),
        ("grasptarget", "grasp_target", 6, "'panda_grasptarget'"),
        ("-2.0", "-115", 7, "radians"),
        ("= 10", "= -10", 8, "greater than 0"),
    ],
)
def test_a_robot_file_gets_the_same_errors(tmp_path, old, new, line, word):
    file = tmp_path / "robot.toml"
    file.write_text((FORMAT1 / "robot.toml").read_text().replace(old, new))
    with pytest.raises(InputError, match=word) as caught:
        load_robot(file)
    assert caught.value.line == line


@settings(max_examples=80, derandomize=True, deadline=None, database=None)
@given(name=st.sampled_from(["binding.toml", "problem.toml"]), rng=st.randoms(use_true_random=True))
def test_a_mutated_file_gives_a_scene_or_an_hwm_error(tmp_path_factory, name, rng):
    folder = tmp_path_factory.getbasetemp() / "mutated"
    shutil.copytree(FORMAT1, folder, dirs_exist_ok=True)
    rows = (folder / name).read_text().split("\n")
    values = [row.partition(" = ")[2] for row in rows if " = " in row]
    values += ["0", "-1", "inf", '""', "[]", "{}", "false", "[0, 0]", "[0.001, 0.001, 0.001]", "[3, 3, 3]"]
    values += ['"door"', '"drawer"', '"bowl"', '"pad"', '"urdf"', '"table"', '"jam"', "2026-01-01"]
    for _ in range(rng.randint(1, 2)):
        at = rng.choice([n for n, row in enumerate(rows) if row])
        changed = f"{rows[at].partition(' = ')[0]} = {rng.choice(values)}"
        rows[at] = rng.choice(["", rng.choice(rows), rows[at][:-1], changed, changed])
    (folder / name).write_text("\n".join(rows))
    try:
        problem = load_problem(folder / "domain.pddl", folder / "problem.pddl")
        check_goal(problem, lay_out(problem, load_robot(), np.random.default_rng(0)))
    except HwmError as error:
        assert error.exit_code in (2, 3)
