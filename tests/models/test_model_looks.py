"""Colours, textures, units and up axes are those of the file, and a run's folder keeps them."""

import shutil

import numpy as np
import pytest
import trimesh
from PIL import Image

from hwm.records.pictures.painter import ScenePainter
from hwm.records.replay import replay
from hwm.rendering.surfaces import link_surfaces
from hwm.robot.robot_file import bundled_robots, load_robot
from hwm.sim.stage import Stage
from hwm.sim.twin import BulletTwin
from hwm.tasks.problem import load_problem
from hwm.world.cameras import Camera
from hwm.world.scene import Scene

RED, GREEN, BLUE = np.eye(3, dtype=int) * 255
SIZE = (0.04, 0.05, 0.08)


def two_tone():
    """A box that is red on top and blue below."""
    box, image = trimesh.creation.box(SIZE), np.array([[RED]] * 8 + [[BLUE]] * 8, np.uint8).repeat(16, axis=1)
    uv = 0.5 + 0.9 * box.vertices[:, 1:] / SIZE[1:]
    material = trimesh.visual.material.SimpleMaterial(Image.fromarray(image), diffuse=(255, 255, 255))
    box.visual = trimesh.visual.TextureVisuals(uv, material=material)
    return box


def seen(shop, file, keys=""):
    """The strongest channel of the upper and the lower half of a model, from the front."""
    layout = shop.layout(f"[objects.thing]\nfile = '{file}'\nposition = [0.7, 0]\n{keys}")
    view = layout.start, (40, 40), Camera((1.1, 0, 0.04), (0.7, 0, 0.04), 12)
    with BulletTwin(layout.scene) as twin:
        picture = twin.picture(*view)
    for_people = ScenePainter(layout.scene).picture(*view)
    assert np.abs(for_people.astype(int) - picture)[(10, 30), 20].max() <= 2
    return "".join("rgb"[picture[row, 20].argmax()] for row in (10, 30))


def test_an_obj_has_its_texture_unless_the_scene_gives_a_colour(shop):
    two_tone().export(shop.folder / "box.obj")
    assert (seen(shop, "box.obj"), seen(shop, "box.obj", "color = 'green'")) == ("rb", "gg")


def test_a_glb_has_its_texture_and_y_is_up(shop):
    lying = trimesh.transformations.rotation_matrix(-np.pi / 2, (1, 0, 0))
    two_tone().apply_transform(lying).export(shop.folder / "box.glb")
    assert shop.body("box.glb").shape.size == pytest.approx(SIZE)
    assert seen(shop, "box.glb") == "rb"


@pytest.mark.parametrize(("axis", "order"), [("Z", [0, 1, 2]), ("Y", [0, 2, 1]), ("X", [2, 1, 0])])
def test_collada_has_its_unit_and_its_up_axis(shop, axis, order):
    box = trimesh.creation.box(np.multiply(SIZE, 100))
    box.visual = trimesh.visual.TextureVisuals(
        material=trimesh.visual.material.PBRMaterial(baseColorFactor=GREEN)
    )
    text = box.export(file_type="dae").decode()
    asset = f"<unit name='cm' meter='0.01'/><up_axis>{axis}_UP</up_axis>"
    shop.write("box.dae", text.replace("<up_axis>Y_UP</up_axis>", asset))
    body = shop.body("box.dae")
    assert body.shape.size == pytest.approx(np.take(SIZE, order)) and body.color == (0, 1, 0)
    shop.urdf("box.urdf", shop.link("body", ("<mesh filename='box.dae'/>", (0, 0, 0))))
    assert shop.body("box.urdf").shape.size == pytest.approx(SIZE)


def test_a_ply_has_its_vertex_colours(shop):
    box = trimesh.creation.box(SIZE).subdivide().subdivide().subdivide()
    box.visual.vertex_colors = np.where(box.vertices[:, 2:] > 0, GREEN, RED).astype(np.uint8)
    box.export(shop.folder / "box.ply")
    assert seen(shop, "box.ply") == "gr"


def test_a_urdf_shows_its_visuals_in_their_materials(shop):
    Image.new("RGB", (4, 4), tuple(BLUE)).save(shop.folder / "blue.png")
    visuals = "".join(
        f"<visual><origin xyz='0 0 {z}'/><geometry><box size='.04 .05 .04'/></geometry>{material}</visual>"
        for z, material in (
            (0.02, "<material name='leaf'/>"),
            (-0.02, "<material name='sea'><texture filename='blue.png'/></material>"),
        )
    )
    leaf = "<material name='leaf'><color rgba='0 1 0 1'/></material>"
    shop.urdf("box.urdf", leaf, shop.link("body", (SIZE, (0, 0, 0)), more=visuals))
    assert seen(shop, "box.urdf") == "gb"


def test_a_mesh_that_is_inside_out_is_still_seen(shop):
    box = trimesh.creation.box(SIZE)
    box.invert()
    box.export(shop.folder / "box.stl")
    assert all(skin.two_sided for skin in shop.body("box.stl").shape.skins)
    assert seen(shop, "box.stl", "color = 'green'") == "gg"


def test_a_missing_texture_gets_a_warning(shop):
    two_tone().export(shop.folder / "box.obj")
    next(shop.folder.glob("*.png")).unlink()
    (warning,) = shop.problem("[objects.thing]\nfile = 'box.obj'").warnings
    assert ".png" in warning


def test_a_textured_model_is_found_by_colour_and_its_run_replays_alone(shop, tmp_path_factory):
    for folder in ("models", "textures"):
        (shop.folder / folder).mkdir()
    two_tone().export(shop.folder / "models/box.obj")
    image, material = (next(shop.folder.glob(f"models/*.{suffix}")) for suffix in ("png", "mtl"))
    image.rename(shop.folder / "textures/skin.png")
    material.write_text(material.read_text().replace(image.name, "../textures/skin.png"))
    task = (
        "[objects.box]\nfile = 'models/box.obj'",
        "box mat",
        "(loose box) (top mat) (down box)",
        "(on box mat)",
    )
    result, out = shop.run(*task, perception="rgbd"), tmp_path_factory.mktemp("runs") / "run"
    result.save(out)
    shutil.rmtree(shop.folder)
    again = replay(out)
    copied = load_problem(out / "inputs/domain.pddl", out / "inputs/problem.pddl")
    assert result.success and again.comparison()["position_error"] < 1e-6 and not copied.warnings
    assert (
        again.scene.bodies["box"].shape.skins[0].texture
        == copied.spec.entries["box"].model.shape.skins[0].texture
    )


def test_a_robot_may_be_drawn_from_a_glb(shop):
    trimesh.creation.box(SIZE).export(shop.folder / "badge.glb")
    file = bundled_robots()["iiwa"]
    badge = "<visual><geometry><mesh filename='badge.glb'/></geometry></visual></link>"
    shop.write("iiwa.urdf", file.with_suffix(".urdf").read_text().replace("</link>", badge, 1))
    shop.write("arm.toml", file.read_text())
    scene = Scene(robot := load_robot(shop.folder / "arm.toml"), {}, {})
    Stage(scene, detailed=True).engine.close()
    (badge,) = link_surfaces(robot.urdf)["link0"][-1:]
    assert np.ptp(badge.vertices, axis=0)[[0, 2, 1]] == pytest.approx(SIZE)  # The file's y is up.
