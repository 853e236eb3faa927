"""hwm's own pictures, held against PyBullet's renderer."""

import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from hwm.errors import HwmWarning
from hwm.geometry.pose import Pose
from hwm.records.pictures.painter import ScenePainter
from hwm.rendering.sight import ROBOT, Lens, drawn, placed_bodies, placed_robot
from hwm.rendering.surfaces import link_surfaces
from hwm.robot.mesh_cache import remembered
from hwm.robot.packages import locate
from hwm.robot.robot_file import bundled_robots, load_robot
from hwm.sim.rendering import render
from hwm.sim.stage import Stage
from hwm.world.cameras import SPECTATOR, Camera
from hwm.world.scene import Guardrails, Zone

OVER_THE_TABLE = Camera(
    (0.8, 0.3, 0.25), (0.4, 0.0, 0.1), 60.0, near=0.05
)  # A part of the table is behind it.


@pytest.mark.parametrize("camera", [SPECTATOR, OVER_THE_TABLE], ids=["far", "near"])
def test_a_picture_is_the_one_that_pybullet_draws(tabletop, camera):
    scene, state = tabletop(
        Guardrails(keep_out=(Zone("hot", Pose.at((0.4, -0.3, 0.1)), np.full(3, 0.2)),)),
        {"chest": 0.7},
        chest=("drawer", (0.2, 0.2, 0.14), (0.6, -0.05, 0.07)),
        can=("cylinder", (0.06, 0.06, 0.1), (0.5, 0.2, 0.05)),
        ball=("sphere", (0.06, 0.06, 0.06), (0.35, 0.2, 0.03)),
        hidden=("box", (0.2, 0.2, 0.2), (0.3, 0, 0.1)),
    )
    state = replace(state, poses={name: pose for name, pose in state.poses.items() if name != "hidden"})
    stage = Stage(scene, detailed=True)
    stage.pose(state)
    theirs = render(stage.engine, camera)[0].astype(int)
    stage.engine.close()
    misses = np.abs(ScenePainter(scene).picture(state, camera.size, camera) - theirs).max(axis=2)
    assert misses.mean() < 1.5 and (misses > 30).mean() < 0.01


def test_a_narrow_view_shows_what_a_wide_one_has_there(tabletop):
    """Meshes beyond a picture's sides are passed over, and none that reaches into it may be."""
    scene, state = tabletop(can=("cylinder", (0.06, 0.06, 0.1), (0.5, 0.2, 0.05)))
    placed = [*placed_robot(scene, state), *placed_bodies(scene, state)]
    for camera in (SPECTATOR, OVER_THE_TABLE):
        lens = Lens.of(replace(camera, size=(160, 120)))
        wide, (u, v) = drawn(placed, lens).masks, lens.principal
        tiles = [
            [
                drawn(placed, lens._replace(principal=(u - left, v - top), size=(10, 10))).masks
                for left in range(0, 160, 10)
            ]
            for top in range(0, 120, 10)
        ]
        assert (wide == ROBOT).any() and np.array_equal(np.block(tiles), wide)


def test_a_link_whose_visual_is_damaged_shows_its_collision(tmp_path):
    file = bundled_robots()["iiwa"]
    (tmp_path / "badge.glb").write_text("no mesh")
    badge = "<visual><geometry><mesh filename='badge.glb'/></geometry></visual></link>"
    (tmp_path / "iiwa.urdf").write_text(file.with_suffix(".urdf").read_text().replace("</link>", badge, 1))
    (tmp_path / "arm.toml").write_text(file.read_text())
    with pytest.warns(HwmWarning, match="badge.glb.*link0"):
        assert link_surfaces(load_robot(tmp_path / "arm.toml").urdf)["link0"]


def test_only_pybullets_meshes_are_kept_and_a_damaged_entry_is_made_anew(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    theirs, made = locate("package://pybullet_data/cube.obj", tmp_path / "x"), []

    def count(mesh):
        arrays = remembered(mesh, "test", lambda: made.append(mesh) or [np.full(2, k) for k in range(12)])
        assert [array[0] for array in arrays] == [*range(12)]
        return len(made)

    assert [count(mesh) for mesh in (theirs, theirs, tmp_path, tmp_path)] == [1, 1, 2, 3]
    (entry,) = tmp_path.rglob("*.npz")
    entry.write_bytes(entry.read_bytes()[:200])
    assert [count(theirs), count(theirs)] == [4, 4]


def test_a_bundled_robot_is_loaded_and_drawn_without_trimesh():
    link_surfaces(load_robot().urdf)
    script = """import sys
from hwm.rendering.surfaces import link_surfaces
from hwm.robot.robot_file import load_robot
print(len(link_surfaces(load_robot().urdf)), "trimesh" in sys.modules)"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert done.stdout.split() == ["11", "False"]
