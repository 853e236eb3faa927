"""What a scene file says, and what is refused in one."""

from pathlib import Path

import numpy as np
import pytest

from hwm.errors import InputError
from hwm.geometry.catalog import SHAPES
from hwm.geometry.parts import Part
from hwm.geometry.shapes import Shape
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem

WEDGE = (Path(__file__).with_name("format1") / "wedge.obj").read_text()


def build(tmp_path, text, name="blocks/tower-3", seed=0, **more):
    (tmp_path / "scene.toml").write_text(text)
    problem = load_problem(name, scene=tmp_path / "scene.toml", **more)
    return lay_out(problem, load_robot(), np.random.default_rng(seed))


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_has_a_default_size_and_rests_on_the_table(tmp_path, shape):
    layout = build(tmp_path, f"[objects.thing]\nshape = '{shape}'")
    body = layout.scene.bodies["thing"]
    assert body.obstacle and body.shape.kind == shape
    assert layout.start.poses["thing"].position[2] == pytest.approx(body.shape.size[2] / 2)


def test_an_object_overrides_its_type_and_a_type_its_parent(tmp_path):
    text = "[types.item]\nmass = 0.3\nfriction = 0.5\n[types.can]\nfriction = 0.6\n[objects.Soup]\nmass = 0.4"
    bodies = build(tmp_path, text, "household/basket").scene.bodies
    found = {name: (bodies[name].mass, bodies[name].friction) for name in ("soup", "beans", "milk")}
    assert found == {"soup": (0.4, 0.6), "beans": (0.12, 0.6), "milk": (0.12, 0.5)}


def test_a_partial_scene_is_completed_from_init(tmp_path):
    poses = build(tmp_path, "[objects.b]\nposition = [0.5, 0.1]\nyaw = 0.4", "blocks/shuffle-6").start.poses
    assert poses["b"].position == pytest.approx([0.5, 0.1, 0.06])
    assert poses["a"].position == pytest.approx([0.5, 0.1, 0.02])
    assert poses["c"].position == pytest.approx([0.5, 0.1, 0.1], abs=0.001)
    assert poses["d"].distance(poses["a"]) > 0.2


def test_a_height_that_is_nearly_right_is_made_exact(tmp_path):
    layout = build(tmp_path, "[objects.a]\nposition = [0.5, 0.1, 0.022]")
    assert layout.start.poses["a"].position[2] == pytest.approx(0.02)


def test_a_relative_position_moves_and_turns_with_its_anchor(tmp_path):
    text = """objects.a = {position = [0.5, 0], jitter = [0.02, 0.2], yaw_jitter = 3}
              objects.b = {relative_to = "a", position = [0.07, 0], yaw = 0.5}"""
    starts = [build(tmp_path, text, seed=seed).start.poses for seed in range(8)]
    spread = np.ptp([poses["a"].position for poses in starts], axis=0)
    assert spread[0] <= 0.04 and 0.1 < spread[1] <= 0.4
    for poses in starts:
        offset = poses["a"].inverse() @ poses["b"]
        assert [*offset.position, offset.yaw] == pytest.approx([0.07, 0, 0, 0.5])


def test_generated_things_keep_out_of_a_zone(tmp_path):
    for seed in range(5):
        layout = build(tmp_path, "[[keep_out]]\nposition = [0.5, 0.3]\nsize = [1, 0.6, 0.2]", seed=seed)
        assert all(layout.start.poses[name].position[1] < -0.1 for name in "abc")


def test_a_pad_under_a_fixed_obstacle_is_a_sound_start(tmp_path):
    text = """objects.left = {position = [0.5, 0.3]}
              objects.right = {position = [0.5, -0.3]}
              objects.lid = {size = [0.12, 0.12, 0.04], position = [0.5, -0.3, 0.02], fixed = true}"""
    assert not build(tmp_path, text, "hanoi/discs-3").warnings


def test_what_is_out_of_reach_gets_a_warning(tmp_path):
    (warning,) = build(tmp_path, "[objects.a]\nposition = [0.92, 0.65]").warnings
    assert "'a'" in warning and "reach" in warning


def test_sizes_that_wider_leaves_open_fit_around_the_given_ones(tmp_path):
    bodies = build(tmp_path, "[objects.d2]\nsize = [0.028, 0.028, 0.02]", "hanoi/discs-4").scene.bodies
    widths = [bodies[f"d{n}"].shape.size[0] for n in range(1, 5)]
    assert widths[1] == 0.028 and min(np.diff(widths)) > 0.004


def test_meshes_and_urdfs(tmp_path):
    (tmp_path / "wedge.obj").write_text(WEDGE)
    link = "<link name='l'><collision><geometry><box size='0.03 0.04 0.05'/></geometry></collision></link>"
    (tmp_path / "brick.urdf").write_text(f"<robot name='r'>{link}</robot>")
    text = """objects.c = {shape = "mesh", file = "wedge.obj", size = [0.04, 0.05, 0.03]}
              objects.a = {file = "brick.urdf"}"""
    bodies = build(tmp_path, text, "blocks/shuffle-6").scene.bodies
    assert (bodies["c"].shape.kind, bodies["a"].shape.kind) == ("mesh", "urdf")
    assert bodies["c"].shape.size == pytest.approx([0.04, 0.05, 0.03])
    assert bodies["a"].shape.size == pytest.approx([0.03, 0.04, 0.05])


def test_a_shape_of_ones_own(tmp_path):
    shapes = {"Slab": lambda size: Shape("slab", size, (Part("box", size),))}
    layout = build(tmp_path, "[types.block]\nshape = 'slab'", shapes=shapes)
    assert layout.scene.bodies["a"].shape.kind == "slab"


@pytest.mark.parametrize(
    ("text", "line", "words"),
    [
        ("[types.blok]\nmass = 1", 1, ["no type 'blok'", "'block'"]),
        ("[objects.aa]\nposition = [0.5, 0]", 1, ["no object 'aa'", "obstacle"]),
        ("[objects.table]\ncolor = 'red'", 1, ["[table]"]),
        ("[objects.a]\nshape = 'cube'", 2, ["box", "urdf"]),
        ("[objects.a]\nshape = 'sphere'\nsize = [0.04, 0.04, 0.05]", 3, ["diameter"]),
        ("[objects.x]\nshape = 'drawer'\nsize = [0.01, 0.01, 0.01]", 3, ["too small"]),
        ("[objects.x]\nshape = 'drawer'\nfixed = false", 3, ["always fixed"]),
        ("[objects.a]\nshape = 'mesh'", 2, ["needs a file"]),
        ("[objects.a]\nshape = 'box'\nfile = 'wedge.obj'", 3, ["takes no file"]),
        ("[objects.a]\nfile = 'wedje.obj'", 2, ["no file", "'wedge.obj'"]),
        ("[objects.a]\nfile = 'broken.obj'", 2, ["broken.obj"]),
        ("[objects.a]\nfile = 'huge.obj'", 2, ["millimetres", "size"]),
        ("[objects.a]\njitter = 0.1", 2, ["no position"]),
        ("[objects.a]\nposition = [0, 0]\nrelative_to = 'z'", 3, ["no object 'z'"]),
        ("[objects.a]\nposition = [0.1, 0]\nrelative_to = 'a'", 3, ["cycle"]),
        ("[guardrails]\nupright = ['z']", 2, ["no object or type 'z'"]),
        ("[objects.a]\nposition = [0.5, 0, 0.1]", 2, ["floats 80 mm"]),
        ("[objects.a]\nposition = [0.5, 0, 0]", 2, ["deep in the table", "z = 0.02"]),
        ("[objects.a]\nposition = [1.5, 0]", 2, ["off the table", "-0.2..0.95"]),
        ("[objects.a]\nposition = [0, 0]", 2, ["overlaps the robot"]),
        ("[objects.a]\nposition = [0.5, 0]\n[objects.b]\nposition = [0.5, 0]", 4, ["'b' overlaps 'a'"]),
        ("[objects.a]\nposition = [0.5, 0]\n[objects.b]\nposition = [0.53, 0.01]", 4, ["by 10 mm"]),
        ("[objects.a]\nposition = [0.5, 0]\n[objects.b]\nposition = [0.5, 0, 0.06]", 4, ["'b' is on 'a'"]),
        ("[objects.a]\nposition = [0.5, 0]\n[objects.b]\nposition = [0.535, 0, 0.06]", 4, ["not at rest"]),
        ("[types.block]\nsize = [0.9, 0.9, 0.04]", 2, ["no room"]),
    ],
    ids=lambda value: str(value)[-30:],
)
def test_a_wrong_scene_is_refused_at_its_line(tmp_path, text, line, words):
    (tmp_path / "wedge.obj").write_text(WEDGE)
    (tmp_path / "broken.obj").write_text("v 0 0\nf 1 2 9\n")
    (tmp_path / "huge.obj").write_text(WEDGE.replace("v 1", "v 40"))
    with pytest.raises(InputError) as caught:
        build(tmp_path, text)
    assert (Path(caught.value.file).name, caught.value.line) == ("scene.toml", line)
    assert all(word in str(caught.value) for word in words), caught.value


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        (
            "blocks/shuffle-6",
            "objects.a.position = [0.5, 0]\nobjects.b.position = [0.5, 0.2, 0.02]",
            r"\(on b a\)",
        ),
        (
            "hanoi/discs-3",
            "objects.d1.size = [0.05, 0.05, 0.02]\nobjects.d2.size = [0.04, 0.04, 0.02]",
            "wider",
        ),
        ("household/basket", "objects.basket.shape = 'box'", "has things in it"),
        ("household/drawer", "objects.cabinet.shape = 'bin'", "opened or closed"),
        ("kitchen/one-dish", "objects.knob.shape = 'box'", "pressed"),
    ],
)
def test_a_scene_must_suit_the_task(tmp_path, name, text, message):
    with pytest.raises(InputError, match=message):
        build(tmp_path, text, name)


def test_too_many_objects_are_refused(tmp_path):
    with pytest.raises(InputError, match="limit of 200"):
        build(tmp_path, "\n".join(f"objects.x{n}.shape = 'box'" for n in range(201)))
