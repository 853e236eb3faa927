"""A user's mesh or URDF holds things, and weighs what its file says."""

import math
from dataclasses import replace

import numpy as np
import pytest
import trimesh

from hwm.errors import HwmWarning, InputError
from hwm.geometry import decomposition
from hwm.geometry.convex import convex_hull, shape_of
from hwm.geometry.parts import Mesh
from hwm.geometry.pose import Pose
from hwm.world.supports import inside

TRAY = [
    ((0.16, 0.16, 0.006), (0, 0, 0.003)),
    *(((0.006, 0.16, 0.04), (x, 0, 0.026)) for x in (-0.077, 0.077)),
    *(((0.148, 0.006, 0.04), (0, y, 0.026)) for y in (-0.077, 0.077)),
]
PAN = (("<cylinder radius='0.05' length='0.06'/>", (0, 0, 0)), ((0.13, 0.015, 0.008), (0.11, 0, 0.025)))
CUBE = "[objects.cube]\nsize = [0.02, 0.02, 0.02]\n"


def inertial(mass, x=0.0):
    return f"<inertial><origin xyz='{x} 0 0'/><mass value='{mass}'/></inertial>"


def tray_obj(named=True, normals=False):
    """Five boxes that touch."""
    lines = []
    for k, (size, centre) in enumerate(TRAY):
        box = trimesh.creation.box(size).apply_translation(centre)
        lines += [f"o part{k}"] * named + [f"v {x:.6f} {y:.6f} {z:.6f}" for x, y, z in box.vertices]
        lines += [f"vn {x} {y} {z}" for x, y, z in box.face_normals] * normals
        for n, face in enumerate(box.faces + 8 * k + 1, 12 * k + 1):
            lines.append("f " + " ".join(f"{v}//{n}" if normals else str(v) for v in face))
    return "\n".join(lines)


def dropped_in(shop, file):
    """Whether a cube that is let go over a model ends in it, and how high its underside then is."""
    layout = shop.layout(f"{CUBE}[objects.thing]\nfile = '{file}'\nposition = [0.6, 0.2]")
    start = replace(layout.start, poses={**layout.start.poses, "cube": Pose.at((0.6, 0.2, 0.085))})
    end = shop.later(layout.scene, start, 1)
    return inside(layout.scene, end, "cube", "thing"), end.poses["cube"].position[2] - 0.01


@pytest.mark.parametrize(
    "text",
    [tray_obj(), tray_obj(named=False), tray_obj(normals=True), "# Würfel\n" + tray_obj()],
    ids=["objects", "one object", "normals", "latin-1"],
)
def test_a_mesh_in_convex_pieces_is_hollow_and_is_not_split_again(shop, capsys, text):
    (shop.folder / "tray.obj").write_bytes(text.encode("latin-1"))
    shape = shop.body("tray.obj").shape
    assert len(shape.parts) == 5 and "Splitting" not in capsys.readouterr().err
    assert shape.cavity.size == pytest.approx([0.148, 0.148, 0.04], abs=0.001) and not shape.cavity.round
    assert dropped_in(shop, "tray.obj") == (True, pytest.approx(0.006, abs=0.0005))


def test_a_concave_mesh_holds_things(shop, cup):
    shape = shop.body("cup.obj").shape
    assert shape.cavity.round and not shape.cavity.covered and not shape.other_cavities
    assert shape.cavity.size == pytest.approx([0.08, 0.08, 0.065], abs=0.004)
    assert shape.center_of_mass == pytest.approx(cup.center_mass - (0, 0, 0.035), abs=1e-5)
    assert dropped_in(shop, "cup.obj") == (True, pytest.approx(0.005, abs=0.002))


def test_a_bowl_of_one_skin_holds_things(shop):
    profile = np.array([(0, 0), (0.04, 0), (0.06, 0.04)])
    trimesh.creation.revolve(profile, sections=16).export(shop.folder / "bowl.stl")
    assert dropped_in(shop, "bowl.stl") == (True, pytest.approx(0.001, abs=0.002))


def test_a_split_is_kept_for_every_size_and_made_anew_if_damaged(shop, cup, capsys, monkeypatch):
    monkeypatch.setattr(decomposition, "cache_folder", lambda: shop.folder / "cache")
    monkeypatch.setitem(decomposition._VHACD, "resolution", 5000)
    first = shop.body("cup.obj").shape.corners
    assert "Splitting cup.obj" in capsys.readouterr().err
    assert np.array_equal(shop.body("cup.obj").shape.corners, first)
    shop.body("cup.obj", "size = [0.18, 0.18, 0.07]")
    assert not capsys.readouterr().err
    (stored,) = (shop.folder / "cache").iterdir()
    stored.write_bytes(stored.read_bytes()[:100])
    assert np.array_equal(shop.body("cup.obj").shape.corners, first)
    monkeypatch.setattr(decomposition, "cache_folder", lambda: stored / "under-a-file")
    with pytest.warns(HwmWarning, match="XDG_CACHE_HOME"):
        assert np.array_equal(shop.body("cup.obj").shape.corners, first)


def test_each_shelf_of_a_bookcase_is_a_cavity(shop):
    shelves = [((0.15, 0.3, 0.01), (0.015, 0, z)) for z in (0.125, 0.245)]  # Shallower than the sides.
    ends = [((0.18, 0.3, 0.01), (0, 0, z)) for z in (0.005, 0.405)]
    sides = [((0.18, 0.01, 0.41), (0, y, 0.205)) for y in (-0.155, 0.155)]
    shop.urdf("case.urdf", shop.link("body", *shelves, *ends, *sides))
    scene = f"{CUBE}[objects.case]\nfile = 'case.urdf'\nfixed = true\nposition = [0.7, 0.1]"
    layout = shop.layout(scene, "cube case", "(in cube case) (down case)")
    rooms = layout.scene.bodies["case"].shape.cavities
    assert sorted(room.size[2] for room in rooms) == pytest.approx([0.11, 0.11, 0.15])
    assert all(room.covered for room in rooms)
    assert layout.start.poses["cube"].position[2] == pytest.approx(0.26)
    for height, within in ((0.02, True), (0.14, True), (0.42, False)):
        state = replace(layout.start, poses={**layout.start.poses, "cube": Pose.at((0.7, 0.1, height))})
        assert inside(layout.scene, state, "cube", "case") == within


def test_a_ring_has_no_cavity(shop):
    beads = [
        ("<sphere radius='0.015'/>", (0.03 * math.cos(a), 0.03 * math.sin(a), 0))
        for a in np.arange(0, 6.2, 0.4)
    ]
    shop.urdf("ring.urdf", shop.link("body", *beads))
    assert shop.body("ring.urdf").shape.cavity is None


def test_what_has_no_hollow_cannot_be_filled(shop):
    shop.urdf("pan.urdf", shop.link("body", *PAN))
    with pytest.raises(InputError, match="walls on three sides") as caught:
        shop.layout("[objects.pan]\nfile = 'pan.urdf'", "cube pan", "(in cube pan) (down pan)")
    assert caught.value.line == 2


@pytest.mark.parametrize(
    ("solids", "size"),
    [
        (["<capsule radius='0.02' length='0.04'/>"], (0.04, 0.04, 0.08)),
        (["<mesh filename='tray.obj' scale='0.5'/>"], (0.08, 0.08, 0.023)),
        (["<mesh filename='tray.obj' scale='-1 1 2'/>"], (0.16, 0.16, 0.092)),
        (["<mesh filename='tray.obj'/>", "<mesh filename='flat.obj'/>"], (0.18, 0.18, 0.046)),
    ],
)
def test_a_urdf_is_read_as_pybullet_reads_it(shop, solids, size):
    shop.write("tray.obj", tray_obj())
    shop.write("flat.obj", "v 0 0 0\nv .1 0 0\nv .1 .1 0\nv 0 .1 0\nf 1 2 3\nf 1 3 4\nf 3 2 1\nf 4 3 1")
    shop.urdf("thing.urdf", shop.link("body", *((solid, (0, 0, 0)) for solid in solids)))
    shape = shop.body("thing.urdf").shape
    assert shape.size == pytest.approx(size) and np.ptp(shape.corners, axis=0) == pytest.approx(size)
    assert (shape.cavity is None) == ("capsule" in solids[0])


def test_mass_and_its_centre_are_the_files_unless_the_scene_says(shop):
    shop.urdf("pan.urdf", shop.link("body", *PAN, more=inertial(0.2, 0.005)))
    shop.urdf("even.urdf", shop.link("body", *PAN))
    pan, own = shop.body("pan.urdf"), shop.body("pan.urdf", "mass = 0.5\ncenter_of_mass = [-0.05, 0, -0.02]")
    assert [pan.mass, *pan.shape.center_of_mass] == pytest.approx([0.2, -0.0575, 0, 0])
    assert [own.mass, *own.shape.center_of_mass] == [0.5, -0.05, 0, -0.02]
    assert shop.body("even.urdf").shape.center_of_mass == pytest.approx([-0.059, 0, 0.0008], abs=1e-4)
    with pytest.raises(InputError, match="lies outside"):
        shop.body("pan.urdf", "center_of_mass = [0, 0, 0.2]")


@pytest.mark.parametrize(("centre", "tips"), [(-0.05, False), (0.05, True)])
def test_the_centre_of_mass_acts_and_the_position_stays_that_of_the_extents(shop, centre, tips):
    shop.urdf("pan.urdf", shop.link("body", *PAN))
    layout = shop.layout(f"[objects.pan]\nfile = 'pan.urdf'\ncenter_of_mass = [{centre}, 0, 0]")
    pose = shop.later(layout.scene, layout.start, 1).poses["pan"]
    assert (pose.tilt > 0.2) == tips
    assert tips or pose.distance(layout.start.poses["pan"]) < 0.0003


@pytest.mark.parametrize(("more", "word"), [(inertial(500), "500 kg"), (inertial(0.1, 2), "outside it")])
def test_an_absurd_inertial_gets_a_warning(shop, more, word):
    shop.urdf("pan.urdf", shop.link("body", *PAN, more=more))
    (warning,) = shop.problem("[objects.pan]\nfile = 'pan.urdf'").warnings
    assert word in warning


def test_roll_and_pitch_are_as_in_urdf_and_the_thing_rests(shop):
    text = "[objects.a]\nshape = 'box'\nsize = [0.03, 0.05, 0.09]\nposition = [0.5, 0]\n"
    text += "roll = 1.5708\npitch = 1.5708\nyaw = 0.3"
    layout = shop.layout(f"{text}\n{CUBE}", "a cube", "(down a) (on cube a)")
    expected = trimesh.transformations.euler_matrix(1.5708, 1.5708, 0.3)[:3, :3]
    assert layout.start.poses["a"].rotation == pytest.approx(expected)
    assert [layout.start.poses[x].position[2] for x in ("a", "cube")] == pytest.approx(
        [0.015, 0.04], abs=1e-4
    )


def test_a_mesh_that_is_rolled_upright_holds_things(shop):
    shop.write("tray.obj", tray_obj())
    lying = Pose.from_angles((0, 0, 0), -math.pi / 2, 0, 0).matrix
    trimesh.load_mesh(shop.folder / "tray.obj", process=False).apply_transform(lying).export(
        shop.folder / "y.ply"
    )
    layout = shop.layout(
        f"{CUBE}[objects.t]\nfile = 'y.ply'\nroll = 1.5708", "cube t", "(in cube t) (down t)"
    )
    assert layout.start.poses["cube"].position[2] == pytest.approx(0.016, abs=0.0005)


def test_distances_to_hulls_are_exact():
    rng = np.random.default_rng(0)
    shape = shape_of("mesh", [convex_hull(rng.normal(size=(12, 3)) * 0.02 + x) for x in (0, 0.05)])
    points = rng.uniform(-0.12, 0.12, (200, 3))
    distances, normals = shape.distance(points)
    surface = Mesh.joined([part.mesh.moved(part.pose) for part in shape.parts]).sample(40_000)[0]
    nearest = np.linalg.norm(points[:, None] - np.vstack([surface, shape.corners]), axis=2).min(axis=1)
    assert np.abs(distances - nearest)[distances > 0].max() < 0.0005
    assert (shape.distance(points + 1e-7 * normals)[0] - distances) / 1e-7 == pytest.approx(1, abs=1e-3)


def test_a_thing_is_put_into_a_mesh(shop):
    shop.write("tray.obj", tray_obj())
    init = "(loose cube) (holder tray) (down cube) (down tray)"
    assert shop.run("[objects.tray]\nfile = 'tray.obj'", "cube tray", init, "(in cube tray)").success


def test_what_is_put_on_a_model_with_a_shelf_goes_on_its_top(shop):
    boards = [((0.14, 0.2, 0.01), (0, 0, z)) for z in (0.005, 0.095)]
    sides = [((0.14, 0.01, 0.1), (0, y, 0.05)) for y in (-0.105, 0.105)]
    shop.urdf("rack.urdf", shop.link("body", *boards, *sides))
    scene = "[objects.rack]\nfile = 'rack.urdf'\nfixed = true"
    assert shop.run(
        scene, "cube rack", "(loose cube) (top rack) (down cube) (down rack)", "(on cube rack)"
    ).success
