"""A part is closed where it shuts the thing, however its file draws it and counts its joint."""

from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.errors import InputError
from hwm.geometry.pose import Pose, rotation_about

CASE = Path(__file__).parents[1] / "cases" / "verdicts" / "modelled-ajar"
SCENE = "[objects.whole]\nfile = 'thing.urdf'\n[objects.part]\npart_of = 'whole'\nlink = 'mover'\n"

CARCASS = [
    *(((0.16, 0.28, 0.01), (0, 0, z)) for z in (0.005, 0.255)),
    *(((0.16, 0.01, 0.26), (0, y, 0.13)) for y in (-0.145, 0.145)),
    ((0.01, 0.3, 0.26), (0.085, 0, 0.13)),
]
CHEST = [
    ((0.2, 0.2, 0.01), (0, 0, 0.005)),
    *(((0.2, 0.01, 0.14), (0, y, 0.07)) for y in (-0.095, 0.095)),
    *(((0.01, 0.2, 0.14), (x, 0, 0.07)) for x in (-0.095, 0.095)),
]
DRAWER = [
    ((0.15, 0.26, 0.006), (0, 0, 0.003)),
    ((0.01, 0.27, 0.1), (-0.08, 0, 0.05)),
    ((0.006, 0.26, 0.05), (0.072, 0, 0.025)),
    *(((0.15, 0.006, 0.05), (0, y, 0.025)) for y in (-0.127, 0.127)),
    ((0.05, 0.014, 0.03), (-0.11, 0, 0.05)),
]
DOOR = [((0.012, 0.3, 0.25), (-0.006, -0.15, 0.133)), ((0.05, 0.014, 0.03), (-0.037, -0.26, 0.19))]
LID = [((0.2, 0.2, 0.01), (-0.1, 0, 0.005))]
SOLID = [((0.17, 0.3, 0.26), (0.005, 0, 0.13))]
PANEL = [((0.1, 0.1, 0.03), (0, 0, 0.015))]
# The body, the part when shut, its joint, where that is, the way in which it opens, and how far.
THINGS = {
    "drawer": (CARCASS, DRAWER, "prismatic", (0, 0, 0.135), (-1, 0, 0), 0.13),
    "drawer in a solid": (SOLID, DRAWER, "prismatic", (0, 0, 0.135), (-1, 0, 0), 0.13),
    "door": (CARCASS, DOOR, "revolute", (-0.081, 0.15, 0), (0, 0, -1), 1.5),
    "sliding door": (CARCASS, DOOR, "prismatic", (-0.081, 0.15, 0), (0, 1, 0), 0.2),
    "lid": (CHEST, LID, "revolute", (0.1, 0, 0.14), (0, 1, 0), 1.9),
    "flap": (CHEST, [((0.1, 0.2, 0.004), (-0.05, 0, 0.002))], "revolute", (0.1, 0, 0.14), (0, 1, 0), 4.7),
    "laptop": ([((0.2, 0.2, 0.02), (0, 0, 0.01))], LID, "revolute", (0.1, 0, 0.02), (0, 1, 0), 2.0),
}


def write(shop, name, drawn=0.0, sign=1, back=0.0, kind=None):
    """The file's zero is `drawn` of the way open, and its limits let the part go `back` past shut."""
    body, mover, usual, origin, way, travel = THINGS[name]
    step = np.array(way) * travel * drawn
    shift = Pose.at(step) if usual == "prismatic" else Pose.of((0, 0, 0), rotation_about(step))
    angles = (0, 0, 0) if usual == "prismatic" else step
    solids = [(size, shift.apply(np.array(centre)), angles) for size, centre in mover]
    limits = sorted(sign * travel * (share - drawn) for share in (-back, 1))
    joint = shop.joint("mover", kind or usual, origin, sign * np.array(way), limits)
    shop.urdf("thing.urdf", shop.link("body", *body), shop.link("mover", *solids), joint)


def places(shop, keys="", task=()):
    """The corners of the part's extents, shut and open, from the lowest corner of the body."""
    entries = shop.problem(SCENE + keys, *task).spec.entries
    part, origin = entries["part"].model, entries["whole"].model.shape.corners.min(axis=0)
    ends = [
        part.shape.joint.motion(share).apply(part.shape.corners) + part.offset - origin for share in (0, 1)
    ]
    return np.array([[end.min(axis=0), end.max(axis=0)] for end in ends])


@pytest.mark.parametrize(("drawn", "sign"), [(0.65, -1), (1.0, 1), (1.3, -1)])
@pytest.mark.parametrize("name", THINGS)
def test_how_a_file_draws_and_counts_a_joint_changes_nothing(shop, name, drawn, sign):
    write(shop, name)
    shut = places(shop, "closed_at = 0")
    write(shop, name, drawn, sign)
    assert places(shop) == pytest.approx(shut, abs=1e-6)


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("name", "drawn", "back", "within"),
    [("drawer", 0, 1.0, 1e-6), ("door", 0, 1.0, 1e-6), ("door", 0, 0.3, 1e-6), ("door", 0.4, 0.7, 0.02)],
)
def test_a_part_whose_limits_let_it_pass_shut_opens_outwards_from_there(
    shop, name, drawn, back, within, sign
):
    write(shop, name)
    shut = places(shop)
    write(shop, name, drawn, sign, back)
    assert places(shop) == pytest.approx(shut, abs=within)


@pytest.mark.parametrize("sign", [1, -1])
def test_a_door_with_no_limits_opens_outwards(shop, sign):
    write(shop, "door")
    shut = places(shop)
    write(shop, "door", 0, sign, kind="continuous")
    assert places(shop) == pytest.approx(shut, abs=0.025)


@pytest.mark.parametrize(
    ("kind", "solid", "axis", "limits"),
    [
        ("revolute", ((0.05, 0.012, 0.03), (0, 0, 0.015)), (0, 0, 1), (0, 1.5)),
        ("revolute", ((0.01, 0.01, 0.05), (0, 0, 0.025)), (0, 1, 0), (0, 1.5)),
        ("prismatic", ((0.02, 0.02, 0.02), (0.06, 0, 0.01)), (-1, 0, 0), (0, 0.06)),
        ("prismatic", ((0.03, 0.03, 0.016), (0, 0, 0.008)), (0, 0, -1), (0, 0.014)),
    ],
    ids=["knob", "lever", "slider", "button"],
)
def test_what_closes_nothing_is_closed_at_the_limit_nearest_zero(shop, kind, solid, axis, limits):
    joint = shop.joint("mover", kind, (0, 0, 0.03), axis, limits)
    shop.urdf("thing.urdf", shop.link("body", *PANEL), shop.link("mover", solid), joint)
    assert places(shop) == pytest.approx(places(shop, "closed_at = 0"))


@pytest.mark.parametrize(("height", "limits"), [(0.01, (-0.016, 0)), (-0.006, (0, 0.016))])
def test_a_button_rests_where_it_stands_out(shop, height, limits):
    joint = shop.joint("mover", "prismatic", (0, 0, 0.03), (0, 0, 1), limits)
    cap = shop.link("mover", ((0.08, 0.08, 0.02), (0, 0, height)))
    shop.urdf("thing.urdf", shop.link("body", *PANEL), cap, joint)
    tops = places(shop, task=("part", "(switch part)", "(lit part)"))[:, 1, 2]
    assert tops == pytest.approx([0.05, 0.034])


def test_closed_at_overrules_the_geometry(shop):
    write(shop, "drawer")
    shut, opened = places(shop)
    assert places(shop, "closed_at = 0.1301") == pytest.approx(np.array([opened, shut]))
    assert places(shop, "closed_at = 0.02") == pytest.approx(np.array([shut - (0.02, 0, 0), opened]))


@pytest.mark.parametrize(
    ("scene", "kind", "line", "words"),
    [
        (SCENE + "closed_at = 90", "revolute", 6, r"outside 0\.\.1\.5, the limits of the joint 'to-mover'"),
        (SCENE + "closed_at = nan", "revolute", 6, "nan|finite"),
        (SCENE + "closed_at = 0", "fixed", 6, "no joint moves the link 'mover'"),
        ("[objects.whole]\nfile = 'thing.urdf'\nclosed_at = 0", "revolute", 3, "no joint of a URDF"),
        ("[objects.box]\nshape = 'box'\nclosed_at = 0", "revolute", 3, "no joint of a URDF"),
    ],
)
def test_a_wrong_closed_at_is_refused_at_its_line(shop, scene, kind, line, words):
    write(shop, "door", kind=kind)
    with pytest.raises(InputError, match=words) as caught:
        shop.problem(scene)
    assert caught.value.line == line


def test_a_drawer_that_is_modelled_ajar_is_pulled_out_to_open_it():
    ajar, shut = (
        hwm.load(CASE / "domain.pddl", CASE / "open.pddl", scene=CASE / file).spec.entries["top"].model
        for file in ("ajar.toml", "shut.toml")
    )
    assert ajar.offset == pytest.approx(shut.offset)
    assert ajar.shape.joint.motion(1).position == pytest.approx([-0.14, 0, 0])
