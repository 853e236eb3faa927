"""Small things that lie close together, and long ones that go into slots."""

import math

import pytest

import hwm
from hwm.geometry.pose import Pose


def packing(own_problem, names, scene):
    init, goal = (" ".join(each.format(name) for name in names) for each in ("(on-table {})", "(in {} tray)"))
    return own_problem(
        "packing", f"{' '.join(names)} - item tray - tray", f"(hand-empty) {init}", goal, scene
    )


def moves_of(result):
    return [move for step in result.steps for move in step["moves"]]


def test_a_pile_is_taken_from_its_edge_with_no_dead_end(own_problem):
    places = {"a": (0, 0), "b": (0.04, 0), "c": (-0.04, 0), "d": (0, 0.04), "e": (0, -0.04)}
    scene = "[objects.tray]\nsize = [0.25, 0.25, 0.04]\n" + "".join(
        f"[objects.{name}]\nsize = [0.03, 0.03, 0.04]\nposition = [{0.45 + x}, {0.25 + y}]\nyaw = 0\n"
        for name, (x, y) in places.items()
    )
    result = hwm.run(packing(own_problem, list(places), scene), invention=False)
    assert result.success and not result._episode.blockages and moves_of(result)[0] != "grasp a"


def test_a_part_smaller_than_the_pads_is_taken_with_their_edge(desk):
    cube = ("box", (0.01, 0.01, 0.01))
    place = desk(
        part=(*cube, (0.5, 0, 0.005)),
        beside=(*cube, (0.5115, 0, 0.005)),
    )
    (grasp,) = place.refiner.refine(place.belief, place.moves("holding part")).motion_plans
    assert grasp.works and not grasp.harm
    assert grasp.end.poses["beside"].distance(place.belief.poses["beside"]) < 0.002


def test_rods_are_left_jutting_out_of_a_slot_too_narrow_for_the_hand(own_problem):
    rod = "size = [0.24, 0.025, 0.025]\nmass = 0.04\n"
    scene = f"[objects.a]\n{rod}position = [0.35, 0.3]\n[objects.b]\n{rod}position = [0.35, -0.3]\n"
    scene += '[objects.tray]\nshape = "shelf"\nsize = [0.25, 0.075, 0.4]\nposition = [0.72, 0]\nyaw = 0\nfixed = true'
    result = hwm.run(packing(own_problem, "ab", scene), invention=False)
    assert result.success and not result.harm, result.failure
    names, ends = list(result.trajectory["object_names"]), result.trajectory["object_poses"][-1, :, 0]
    mouth = ends[names.index("tray")] - 0.125
    assert [ends[names.index(name)] - mouth for name in "ab"] == pytest.approx([0.04, 0.04], abs=0.025)


@pytest.mark.parametrize("yaw", [0.0, 0.78])
def test_a_tiny_thing_against_a_wall_is_pinched_with_a_corner_of_the_pads(desk, yaw):
    half = 0.005 * (math.cos(yaw) + math.sin(yaw))
    place = desk(
        wall=("box", (0.3, 0.02, 0.02), (0.5, 0.01, 0.01)),
        part=("box", (0.01, 0.01, 0.01), Pose.at((0.5, -half - 0.0005, 0.005), yaw)),
    )
    (grasp,) = place.refiner.refine(place.belief, place.moves("holding part")).motion_plans
    assert grasp.works and not grasp.harm
