"""Where refinement has things end, with nothing executed."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry import catalog
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose
from hwm.planning.goal_poses import GoalPoses
from hwm.sampling.destination import Destination
from hwm.sampling.rests import GoalSearch
from hwm.world.relations import RELATIONS, Fact, Relation, holds
from hwm.world.scene import bounds

CUBE = (0.04, 0.04, 0.04)
CUBES = {name: ("box", CUBE, (0.45, 0.1 * k - 0.35, 0.02)) for k, name in enumerate("abc")}


def end_of(place, *facts):
    found = place.refiner.refine(place.belief, place.moves(*facts))
    assert found.dead_end is None
    end = found.motion_plans[-1].end
    assert all(
        holds(RELATIONS, place.scene, end, Fact(text.split()[0], tuple(text.split()[1:]))) for text in facts
    )
    return end


def test_a_stacked_thing_is_centred_on_its_support(desk):
    assert end_of(desk(**CUBES), "on a b").poses["a"].position == pytest.approx((0.45, -0.25, 0.06), abs=1e-3)


def test_a_first_thing_leaves_room_for_those_that_follow(desk):
    place = desk(mat=("pad", (0.05, 0.19, 0.002), (0.55, 0.15, 0.001)), **CUBES)
    alone, crowded = end_of(place, "on a mat"), end_of(place, "on a mat", "on b mat", "on c mat")
    assert alone.poses["a"].position[:2] == pytest.approx((0.55, 0.15), abs=1e-3)
    spans = sorted(tuple(corner[1] for corner in bounds(place.scene, crowded, name)) for name in "abc")
    assert spans[0][1] < spans[1][0] and spans[1][1] < spans[2][0]


def test_a_full_pad_names_what_takes_the_room(desk):
    place = desk(mat=("pad", (0.05, 0.05, 0.002), (0.55, 0.15, 0.001)), **CUBES)
    dead_end = place.refiner.refine(place.belief, place.moves("on a mat", "on b mat")).dead_end
    assert dead_end.index == 3 and {"a"} in [rejection.blockers for rejection in dead_end.rejections]


def test_a_pad_has_no_wall_for_the_fingers_to_keep_from(desk):
    place = desk(
        mat=("pad", (0.07, 0.07, 0.002), (0.55, 0.15, 0.001)),
        a=("box", (0.06, 0.06, 0.015), (0.45, -0.2, 0.0075)),
    )
    first = next(place.refiner.options.goal_poses.placements(place.belief, place.moves("on a mat")[-1], ()))
    assert first.pose.position[:2] == pytest.approx((0.55, 0.15))


def test_a_beam_is_offered_only_places_between_its_two_supports(desk):
    brick = (0.036, 0.056, 0.03)
    place = desk(
        a=("box", brick, (0.5, -0.055, 0.015)),
        b=("box", brick, (0.5, 0.055, 0.015)),
        beam=("box", (0.036, 0.16, 0.02), (0.4, 0.3, 0.01)),
    )
    facts = Fact("on", ("beam", "a")), Fact("on", ("beam", "b"))
    twin, rng = place.checker.collisions.twin, np.random.default_rng(0)
    poses = list(GoalSearch(place.scene, RELATIONS, twin, place.belief, "beam", facts, rng).poses())
    assert len(poses) > 3 and max(abs(pose.position[1]) for pose in poses) < 0.01


def test_a_thing_stands_out_of_a_small_region_where_a_neighbour_takes_up_half_of_it(desk):
    place = desk(
        spot=("region", (0.05, 0.06, 0.04), (0.5, 0.15, 0.02)),
        wall=("box", (0.1, 0.2, 0.042), (0.56, 0.15, 0.021)),
        a=("box", CUBE, (0.45, -0.2, 0.02)),
    )
    x, _, z = end_of(place, "in a spot").poses["a"].position
    assert 0.475 < x < 0.49 and z == pytest.approx(0.02, abs=0.002)


@pytest.mark.parametrize(("foot", "is_piled_on"), [(0.06, True), (0.004, False)])
def test_in_a_region_nothing_is_piled_on_what_rocks(desk, foot, is_piled_on):
    place = desk(
        spot=("region", (0.08, 0.08, 0.2), (0.5, 0.15, 0.1)), dish=("box", CUBE, (0.5, 0.15, 0.02)), **CUBES
    )
    parts = (
        Part("box", (0.1, 0.1, 0.02), Pose.at((0, 0, 0.01))),
        Part("box", (foot, foot, 0.02), Pose.at((0, 0, -0.01))),
    )
    belief = replace(
        place.belief, shapes={"dish": replace(catalog.box(np.array([0.1, 0.1, 0.04])), parts=parts)}
    )
    levels = Destination(place.scene, belief, place.moves("in a spot")[-1]).levels(4)
    assert any(level.free.any() for level in levels) == is_piled_on


def test_two_things_share_a_place_by_a_relation_that_lets_them_jut_out(desk):
    box = (0.05, 0.05, 0.04)
    place = desk(
        a=("box", box, (0.4, -0.3, 0.02)),
        b=("box", box, (0.55, -0.3, 0.02)),
        spot=("region", (0.07, 0.07, 0.05), (0.5, 0.1, 0.025)),
    )
    middle = place.belief.poses["spot"].position[:2]

    def is_in(scene, state, x, y):
        return state.held != x and np.abs(state.poses[x].position[:2] - middle).max() < 0.035

    def propose(scene, state, rng, x, y):
        while True:
            yield Pose.at((*(middle + rng.uniform(-0.034, 0.034, 2)), 0.025))

    relations = {**RELATIONS, "in": Relation(2, is_in, propose=propose)}
    search = GoalPoses(place.scene, relations, place.checker.collisions.twin)
    first, second = (place.moves(f"in {name} spot")[-1] for name in "ab")
    taken = Pose.at((*(middle - 0.025), 0.02))
    crowded = replace(place.belief, poses={**place.belief.poses, "a": taken})
    assert next(search.placements(crowded, second, ()), None) is not None
    # Those of the height map, which keep the whole thing inside, have a leeway.
    own = [each.goal for each in search.placements(place.belief, first, [second]) if each.leeway is None]
    assert math.dist(own[0].position[:2], middle) > 0.035
