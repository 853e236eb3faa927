"""Meshes and text as programs and people save them."""

import shutil
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.errors import HwmWarning, InputError
from hwm.files.text import read_text
from hwm.geometry.meshes import read_mesh, read_mesh_file
from hwm.tasks.model_file import read_model

CASES = Path(__file__).parents[1] / "cases" / "files"
MESHES = CASES / "meshes"


def task_in(folder):
    return hwm.load(CASES / folder / "domain.pddl", CASES / folder / "problem.pddl")


@pytest.mark.parametrize("name", ["ell.obj", "ell_from_corner.obj"])
def test_a_concave_face_stays_concave(name):
    mesh, floor = read_mesh(MESHES / name), 0.1 * 0.1 - 0.08 * 0.08
    assert mesh.area == pytest.approx(2 * floor + 0.4 * 0.03) and mesh.volume == pytest.approx(floor * 0.03)


@pytest.mark.parametrize("name", ["bom-vfirst", "cr", "indent", "tabs", "latin-1", "utf-16"])
def test_an_obj_reads_the_same_however_it_was_saved(name, tmp_path):
    shutil.copytree(MESHES, tmp_path, dirs_exist_ok=True)
    for encoding in ("latin-1", "utf-16"):
        (tmp_path / f"{encoding}.obj").write_text("# Würfel\n" + (MESHES / "ref.obj").read_text(), encoding)
    (clean,), (found,) = (read_mesh_file(tmp_path / f"{each}.obj").patches for each in ("ref", name))
    assert found.color == clean.color is not None
    assert np.array_equal(found.mesh.vertices[found.mesh.faces], clean.mesh.vertices[clean.mesh.faces])


def test_indices_that_count_backwards_count_from_their_own_line(tmp_path):
    (tmp_path / "two.obj").write_text(
        "".join(f"v 0 0 {z}\nv 1 0 {z}\nv 0 1 {z} # a corner\nf -3 -2 -1\n" for z in (0, 1))
    )
    assert read_mesh(tmp_path / "two.obj").extents == pytest.approx([1, 1, 1])


@pytest.mark.parametrize("file", [MESHES / "red.obj", CASES / "mtl-bom" / "m.obj"])
def test_a_material_keeps_its_colour(file):
    (patch,) = read_mesh_file(file).patches
    assert patch.color is not None and np.argmax(patch.color) == 0 and patch.color[0] > 2 * patch.color[1]


def test_a_pictures_options_are_applied(tmp_path):
    shutil.copytree(MESHES, tmp_path, dirs_exist_ok=True)
    (plain,) = read_mesh_file(tmp_path / "opt.obj").patches
    (tmp_path / "opt.mtl").write_text("newmtl m\nKd 1 1 1\nmap_Kd -clamp on -s 2 3 -o 0.5 t.png\n")
    (laid,) = read_mesh_file(tmp_path / "opt.obj").patches
    assert plain.image is not None and laid.image is not None
    assert laid.uv == pytest.approx(plain.uv * (2, 3) + (0.5, 0))


def test_quantised_gltf_has_its_size_and_its_colour():
    (patch,) = read_mesh_file(MESHES / "quant.gltf").patches
    assert np.ptp(patch.mesh.vertices, axis=0) == pytest.approx([0.04, 0.1, 0.02], abs=1e-5)
    assert patch.color == pytest.approx((0.5, 0.5, 0.5), abs=0.01)


def test_gltf_stands_up_in_a_urdf_as_it_does_alone(tmp_path):
    alone = read_model(MESHES / "tall.gltf", "mesh").size
    assert np.argmax(alone) == 2 and read_model(MESHES / "tall.urdf", "urdf").size == pytest.approx(alone)
    shutil.copy(MESHES / "tall.gltf", tmp_path)
    (tmp_path / "as-is.urdf").write_text(
        (MESHES / "tall.urdf").read_text().replace("<mesh ", '<mesh up="z" ')
    )
    assert np.argmax(read_model(tmp_path / "as-is.urdf", "urdf").size) == 1


def test_one_missing_mesh_is_a_warning():
    with pytest.warns(HwmWarning, match="trim.obj"):
        assert hwm.run(task_in("one-mesh-missing"), predictor="sampled").success


def test_draco_is_named():
    with pytest.raises(InputError, match="Draco"):
        read_mesh(CASES / "compressed-glb" / "part.glb")


@pytest.mark.parametrize("start", ["BM is a plan", "MZ", "ID3 é", "OTTO (pick a)", "GIF89a"])
def test_text_is_not_refused_for_its_first_letters(start, tmp_path):
    (tmp_path / "plan.txt").write_text(text := f"{start}\n(pick a)\n", encoding="utf-8")
    assert read_text(tmp_path / "plan.txt", "plan") == text


def test_the_optimal_planner_takes_a_delete_that_is_no_precondition():
    from hwm.symbolic.planner import Planner
    from hwm.symbolic.reader import read_task

    folder = CASES / "optimal-planner-crash"
    assert (
        len(Planner("fast-downward-opt").solve(read_task(folder / "domain.pddl", folder / "problem.pddl")))
        == 4
    )
