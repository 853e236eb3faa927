"""Which of the feasible ways is made: the refined one first, and a failed or a strained one last."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.keyframes.sampler import samplers
from hwm.planning.candidates import alike, unlikeness
from hwm.planning.options import Options
from hwm.planning.placement_feasibility import for_the_same_hand
from hwm.planning.query import Query
from hwm.planning.refinement import Refiner
from hwm.world.subgoal import Placement

BAR = ("box", (0.1, 0.03, 0.03), (0.5, 0.0, 0.015))


class Offering:
    def __init__(self, *candidates):
        self.candidates = candidates

    def predict(self, scene, belief, move):
        return self.candidates


def slid(candidate, along):
    keyframes = tuple(replace(k, gripper=k.gripper.shifted((along, 0, 0))) for k in candidate.keyframes)
    return replace(candidate, keyframes=keyframes)


def grasp_of(place):
    (move,) = place.moves("holding bar")
    return move, next(place.refiner.options.of(Query(place.belief, move))).candidate


def test_of_like_grasps_the_refined_one_is_made(desk):
    place = desk(bar=BAR)
    move, middle = grasp_of(place)
    aside = replace(slid(middle, 0.015), score=middle.score / 2)
    options = Options(place.scene, place.skills, place.checker, [Offering(middle, aside)])
    first, second = options.of(Query(place.belief, move))
    assert alike(middle, aside) and (first.candidate, second.candidate) == (middle, aside)
    assert next(options.of(Query(place.belief, move, hint=second))).candidate is aside


def test_a_way_that_has_failed_waits_for_every_predictor(desk):
    place = desk(bar=BAR)
    move, failed = grasp_of(place)
    predictors = [Offering(failed), *samplers(place.skills)]
    query = Query(place.belief, move, tabu=[failed])
    assert not alike(
        next(Options(place.scene, place.skills, place.checker, predictors).of(query)).candidate, failed
    )
    alone = Options(place.scene, place.skills, place.checker, predictors[:1])
    assert [way.candidate for way in alone.of(Query(place.belief, move, tabu=[failed]))] == [failed]


def test_a_way_that_strains_the_arm_is_a_last_resort(desk):
    place = desk(bar=BAR)
    move, _ = grasp_of(place)
    usual = next(place.refiner.options.of(Query(place.belief, move)))
    limits = np.where(np.arange(7) == 5, usual.end.joints[5] - 0.2, np.inf)
    scene = replace(place.scene, robot=replace(place.scene.robot, easy_up_to=limits))
    first = next(
        Options(scene, place.skills, place.checker, samplers(place.skills)).of(Query(place.belief, move))
    )
    assert first.end.joints[5] < limits[5] + 0.05 and unlikeness(first.candidate, usual.candidate) > 0.1
    alone = Options(scene, place.skills, place.checker, [Offering(usual.candidate)])
    assert next(alone.of(Query(place.belief, move))).candidate is usual.candidate


@pytest.mark.parametrize("slip", [0.004, -0.004])
def test_what_has_slipped_may_go_where_the_hand_was_to_take_it(desk, slip):
    place = desk(bar=BAR)
    then = place.refiner.refine(place.belief, place.moves("holding bar")).motion_plans[0].end
    now = replace(then, poses={**then.poses, "bar": then.poses["bar"].shifted((0.003, 0, slip))})
    spot = Placement(Pose.at((0.5, 0.2, 0)), goal=Pose.of((0.5, 0.2, 0.015), then.poses["bar"].rotation))
    (found,) = for_the_same_hand(place.scene, spot, then, now)
    assert found.goal.position == pytest.approx((0.503, 0.2, 0.015 + max(slip, 0)), abs=1e-4)
    assert found.drop == pytest.approx(max(slip, 0), abs=1e-4)
    assert not list(for_the_same_hand(place.scene, spot, then, then))


class Guessing:
    """In the place of the network's widest search."""

    searches, source, asked = True, "learned", False

    def predict(self, scene, belief, move):
        self.asked = True
        return []


@pytest.mark.parametrize(
    ("movable_blockers", "asked"), [(["left", "right"], False), (["left"], True), ([], True)]
)
def test_neighbours_are_moved_sooner_than_a_tight_grasp_is_sought(desk, movable_blockers, asked):
    walls = {
        name: ("box", (0.12, 0.03, 0.11), (0.5, y, 0.055)) for name, y in (("left", 0.04), ("right", -0.04))
    }
    place, search = desk(bar=BAR, **walls), Guessing()
    options = Options(place.scene, place.skills, place.checker, [samplers(place.skills)[0], search])
    found = Refiner(place.scene, options).refine(
        place.belief, place.moves("holding bar"), movable_blockers=movable_blockers
    )
    assert search.asked == asked
    assert found.dead_end.exited_early != asked
