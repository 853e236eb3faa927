import math

import pytest

from hwm.geometry.pose import Pose, rotation_about
from hwm.world.relations import RELATIONS

CUBE = (0.04, 0.04, 0.04)


def true(world, text):
    name, *args = text.split()
    return RELATIONS[name].holds(*world, *args)


@pytest.mark.parametrize(
    ("degrees", "relation"),
    [
        (0, "behind"),
        (44, "behind"),
        (46, "left-of"),
        (134, "left-of"),
        (180, "in-front-of"),
        (-90, "right-of"),
    ],
)
def test_exactly_one_direction_holds(tabletop, degrees, relation):
    place = 0.5 + 0.2 * math.cos(math.radians(degrees)), 0.2 * math.sin(math.radians(degrees)), 0.02
    world = tabletop(x=("box", CUBE, place), y=("box", CUBE, (0.5, 0, 0.02)))
    ways = ("behind", "left-of", "in-front-of", "right-of")
    assert [way for way in ways if true(world, f"{way} x y")] == [relation]


@pytest.mark.parametrize(("gap", "holds"), [(0.079, True), (0.081, False)])
def test_near_goes_by_the_surfaces(tabletop, gap, holds):
    world = tabletop(x=("box", CUBE, (0.5, 0.22 + gap, 0.02)), y=("box", (0.04, 0.4, 0.04), (0.5, 0, 0.02)))
    assert true(world, "near x y") == true(world, "near y x") == holds


@pytest.mark.parametrize(
    ("degrees", "relations"),
    [(14, ["upright"]), (16, []), (76, ["lying"]), (106, []), (166, ["upside-down"])],
)
def test_an_orientation_allows_fifteen_degrees(tabletop, degrees, relations):
    world = tabletop(x=("box", CUBE, Pose.of((0.5, 0, 0.1), rotation_about((math.radians(degrees), 0, 0)))))
    assert [r for r in ("upright", "lying", "upside-down") if true(world, f"{r} x")] == relations


@pytest.mark.parametrize("pier", ["box", "pad"])
@pytest.mark.parametrize(("middle", "holds"), [(0.0, True), (0.08, False)])
def test_a_beam_is_on_both_piers_if_its_weight_is_between_them(tabletop, pier, middle, holds):
    world = tabletop(
        a=(pier, CUBE, (0.5, 0.05, 0.02)),
        b=(pier, CUBE, (0.5, -0.05, 0.02)),
        beam=("box", (0.04, 0.26, 0.02), (0.5, middle, 0.05)),
    )
    assert true(world, "on beam a") == true(world, "on beam b") == holds


def test_a_lid_is_on_a_rim_and_not_in_the_pot(tabletop):
    world = tabletop(
        pot=("bin", (0.12, 0.12, 0.06), (0.5, 0, 0.03)), lid=("box", (0.13, 0.13, 0.01), (0.5, 0, 0.065))
    )
    assert true(world, "on lid pot") and not true(world, "in lid pot")


def test_above_reaches_through_a_stack_but_not_through_the_air(tabletop):
    heights = {"a": 0.02, "b": 0.06, "c": 0.1, "aloft": 0.2}
    world = tabletop(**{name: ("box", CUBE, (0.5, 0, z)) for name, z in heights.items()})
    assert true(world, "above c a") and not true(world, "above a c") and not true(world, "above aloft a")


@pytest.mark.parametrize(("y", "holds"), [(0.049, True), (0.051, False)])
def test_a_region_holds_a_things_centre(tabletop, y, holds):
    world = tabletop(x=("box", CUBE, (0.5, y, 0.02)), zone=("region", (0.1, 0.1, 0.1), (0.5, 0, 0.05)))
    assert true(world, "in x zone") == holds and true(world, "on x table")
