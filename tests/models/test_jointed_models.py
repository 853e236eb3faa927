"""The links of a user's URDF are drawers, doors, knobs and buttons."""

import math

import numpy as np
import pytest

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.world.relations import support

CARCASS = [
    *(((0.16, 0.28, 0.01), (0, 0, z)) for z in (0.005, 0.255)),
    *(((0.16, 0.01, 0.26), (0, y, 0.13)) for y in (-0.145, 0.145)),
    ((0.01, 0.3, 0.26), (0.085, 0, 0.13)),
]
DRAWER = [
    ((0.15, 0.26, 0.006), (0, 0, 0.003)),
    ((0.01, 0.27, 0.1), (-0.08, 0, 0.05)),
    ((0.006, 0.26, 0.05), (0.072, 0, 0.025)),
    *(((0.15, 0.006, 0.05), (0, y, 0.025)) for y in (-0.127, 0.127)),
]
ROD = "<cylinder radius='{}' length='{}'/>".format
# Each stands out towards -x from the origin.
HANDLES = {
    "fin": [((0.05, 0.014, 0.03), (-0.025, 0, 0))],
    "bar": [
        (ROD(0.006, 0.12), (-0.035, 0, 0), (math.pi / 2, 0, 0)),
        *(((0.035, 0.008, 0.008), (-0.0175, y, 0)) for y in (-0.05, 0.05)),
    ],
    "upright bar": [
        (ROD(0.006, 0.1), (-0.035, 0, 0)),
        *(((0.035, 0.008, 0.008), (-0.0175, 0, z)) for z in (-0.035, 0.035)),
    ],
    "knob": [
        ("<sphere radius='0.014'/>", (-0.03, 0, 0)),
        (ROD(0.005, 0.03), (-0.015, 0, 0), (0, math.pi / 2, 0)),
    ],
    "none": [],
}
WHOLE = "[objects.whole]\nfile = 'thing.urdf'\n"
PART = "[objects.part]\npart_of = 'whole'\nlink = 'mover'\n"
PLACED = f"{PART}{WHOLE}position = [0.72, 0.15]\nyaw = 0.2\n"
SHUT = "part", "(opens part) (closed part)", "(open part)"
AJAR = "part", "(opens part) (open part)", "(closed part)"


def handle(kind, at):
    return [(form, np.add(centre, at), *rest) for form, centre, *rest in HANDLES[kind]]


def chest(shop, kind="fin", axis=(-1, 0, 0), limits=(0, 0.13)):
    drawer = [*DRAWER, *handle(kind, (-0.085, 0, 0.05))]
    shop.urdf(
        "thing.urdf",
        *(
            shop.link(name, *solids)
            for name, solids in (("body", CARCASS), ("mover", drawer), ("low", drawer))
        ),
        shop.joint("mover", "prismatic", (0, 0, 0.135), axis, limits),
        shop.joint("low", "prismatic", (0, 0, 0.015), axis, limits),
    )


def cupboard(shop, kind="upright bar", side=1, limits=(-1.5, 0)):
    """Hinged on its +y side or its -y side."""
    door = [((0.012, 0.3, 0.25), (-0.006, -0.15 * side, 0.133)), *handle(kind, (-0.012, -0.26 * side, 0.19))]
    hinge = shop.joint("mover", "revolute", (-0.081, 0.15 * side, 0), (0, 0, 1), limits)
    shop.urdf("thing.urdf", shop.link("body", *CARCASS), shop.link("mover", *door), hinge)


def panel(shop, kind, solids, axis, limits):
    mount = shop.joint("mover", kind, (0, 0, 0.03), axis, limits)
    base = shop.link("body", ((0.1, 0.1, 0.03), (0, 0, 0.015)))
    shop.urdf("thing.urdf", base, shop.link("mover", *solids), mount)


def grip_of(layout, share=0.0):
    """The handle's frame, in the frame of the whole."""
    joint, poses = layout.scene.bodies["part"].shape.joint, layout.start.poses
    return poses["whole"].inverse() @ poses["part"] @ joint.motion(share) @ joint.handle


@pytest.mark.parametrize(
    ("kind", "width", "across"),
    [("fin", 0.014, 1), ("bar", 0.012, 2), ("upright bar", 0.012, 1), ("knob", 0.028, 1)],
)
def test_a_handle_is_found_from_the_geometry(shop, kind, width, across):
    chest(shop, kind)
    layout = shop.layout(PLACED, *SHUT)
    shape, grip = layout.scene.bodies["part"].shape, grip_of(layout)
    assert grip.rotation[0, 0] == pytest.approx(1) and abs(grip.rotation[across, 1]) == pytest.approx(1)
    assert grip.position[1:] == pytest.approx([0, 0.055], abs=0.002)
    assert shape.joint.handle_size[1] == pytest.approx(width, abs=0.002)
    assert shape.distance(shape.joint.handle.position[None])[0][0] < -0.003


@pytest.mark.parametrize(
    ("axis", "limits"), [((-1, 0, 0), (0, 0.13)), ((1, 0, 0), (-0.13, 0)), ((-1, 0, 0), (0.02, 0.15))]
)
def test_closed_is_the_end_of_the_travel_nearest_zero(shop, axis, limits):
    chest(shop, axis=axis, limits=limits)
    layout = shop.layout(PLACED, *SHUT)
    assert layout.scene.bodies["whole"].shape.size[0] == pytest.approx(0.225 + min(map(abs, limits)))
    assert grip_of(layout, 1).position - grip_of(layout).position == pytest.approx([-0.13, 0, 0])
    assert layout.scene.jointed == ("part",) and not layout.scene.bodies["whole"].obstacle


def test_what_starts_in_an_open_drawer_rests_on_its_floor(shop):
    chest(shop)
    layout = shop.layout(PLACED, "part cube", "(open part) (in cube part)")
    end = shop.later(layout.scene, layout.start, 1)
    assert layout.start.poses["cube"].position[2] == pytest.approx(0.161)
    assert end.poses["cube"].distance(layout.start.poses["cube"]) < 0.0003
    assert end.travel["part"] == pytest.approx(0.95, abs=0.001)


def test_a_door_holds_what_is_behind_it(shop):
    cupboard(shop)
    layout = shop.layout(PLACED, "part cube", "(closed part) (in cube part)")
    assert layout.scene.bodies["part"].shape.cavity.size == pytest.approx([0.16, 0.28, 0.24], abs=0.002)
    assert layout.start.poses["cube"].position[2] == pytest.approx(0.03)
    assert support(layout.scene, layout.start, "cube").args == ("cube", "part")


def test_a_drawn_cabinet_faces_the_robot_whichever_way_its_file_has_it(shop):
    chest(shop)
    text = (shop.folder / "thing.urdf").read_text()
    turned = shop.joint("body", "fixed", parent="root").replace("<origin", "<origin rpy='0 0 3.1416'")
    shop.write("thing.urdf", text.replace("</robot>", f"<link name='root'/>{turned}</robot>"))
    layout = shop.layout(PART + WHOLE, *SHUT)
    pose = layout.start.poses["whole"]
    grip = pose @ grip_of(layout)
    assert grip.rotation[:2, 0] @ pose.position[:2] > 0


def test_what_slides_upwards_does_not_sink(shop):
    panel(shop, "prismatic", [((0.02, 0.02, 0.04), (0, 0, 0.02))], (0, 0, 1), (0, 0.05))
    layout = shop.layout(f"{WHOLE}{PART}mass = 1", *AJAR)
    assert shop.later(layout.scene, layout.start, 1).travel["part"] == pytest.approx(0.95, abs=0.005)


@pytest.mark.parametrize(
    ("build", "task"),
    [
        (lambda shop: chest(shop, "bar"), SHUT),
        (lambda shop: chest(shop, "knob", (1, 0, 0), (-0.13, 0)), AJAR),
        (lambda shop: cupboard(shop, "knob"), SHUT),
        (lambda shop: cupboard(shop, "fin", -1, (0, 1.5)), AJAR),
    ],
    ids=["bar", "knob", "hinged left", "hinged right"],
)
def test_drawers_and_doors_open_and_close(shop, build, task):
    build(shop)
    result = shop.run(PLACED, *task)
    assert result.success and list(result.trajectory["travel_names"]) == ["part"]


@pytest.mark.parametrize(
    ("kind", "solid", "axis", "limits", "task"),
    [
        ("revolute", ((0.05, 0.012, 0.03), (0, 0, 0.015), (0, 0, 0.5)), (0, 0, 1), (-1.2, 0), SHUT),
        ("continuous", (ROD(0.015, 0.03), (0, 0, 0.015)), (0, 0, 1), (0, 0), SHUT),
        (
            "prismatic",
            (ROD(0.02, 0.016), (0, 0, 0.008)),
            (0, 0, 1),
            (-0.012, 0),
            ("part", "(switch part)", "(lit part)"),
        ),
    ],
    ids=["blade", "round", "button"],
)
def test_knobs_turn_and_buttons_are_pressed(shop, kind, solid, axis, limits, task):
    panel(shop, kind, [solid], axis, limits)
    assert shop.run(f"{PART}{WHOLE}position = [0.5, -0.1]", *task, predictor="sampled").success


@pytest.mark.parametrize(
    ("scene", "line", "words"),
    [
        (PART.replace("mover", "movr") + WHOLE, 3, "Did you mean 'mover'"),
        (PART.replace("'whole'", "'hole'") + WHOLE, 2, "Did you mean 'whole'"),
        ("[objects.part]\npart_of = 'whole'\n" + WHOLE, 2, "needs link"),
        (PART + "position = [0.5, 0]\n" + WHOLE, 4, "no position of its own"),
        (PART + WHOLE + "fixed = false", 6, "always fixed"),
        (PART + WHOLE + PART.replace(".part", ".twin"), 8, "the same part"),
        (PART.replace("mover", "body") + WHOLE, 3, "no geometry is left"),
        ("[objects.part]\nfile = 'thing.urdf'", 2, "part_of and link"),
    ],
    ids=lambda value: str(value)[-22:],
)
def test_a_wrong_part_is_refused_at_its_line(shop, scene, line, words):
    chest(shop, "none")
    with pytest.raises(InputError, match=words) as caught:
        shop.layout(scene, *SHUT)
    assert caught.value.line == line


def test_a_part_rides_on_a_moving_part_and_works_there(shop):
    bolt = shop.link("bolt", (ROD(0.015, 0.016), (0, 0, 0.008)))
    drawer = [*DRAWER, *handle("fin", (-0.085, 0, 0.05)), ((0.05, 0.05, 0.03), (-0.02, 0, 0.02))]
    shop.urdf(
        "thing.urdf",
        shop.link("body", *CARCASS),
        shop.link("mover", *drawer),
        bolt,
        shop.joint("mover", "prismatic", (0, 0, 0.135), (-1, 0, 0), (0, 0.15)),
        shop.joint("bolt", "prismatic", (-0.02, 0, 0.05), (0, 0, 1), (-0.012, 0), parent="mover"),
    )
    scene = PLACED + "[objects.key]\npart_of = 'whole'\nlink = 'bolt'\n"
    task = "part key", "(opens part) (closed part) (switch key)", "(open part) (lit key)"
    episode = run_episode(shop.problem(scene, *task), Settings(predictor="sampled"))
    start, end = episode.layout.start, episode.final
    assert episode.success, episode.failure
    assert episode.layout.scene.bodies["key"].parent == "part"
    assert start.poses["key"].distance(end.poses["key"]) == pytest.approx(0.15 * end.travel["part"])
