"""Ways that only just fit, or only just do not."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.planning.motion_plan import Rejection
from hwm.planning.placement_feasibility import Grip, PlacementCheck
from hwm.robot.arm import hand_rotation
from hwm.sampling.grasp_refinement import refined_grasp
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.placements import EndPose
from hwm.skills.grasp import Grasp
from hwm.skills.grip import is_sliver
from hwm.world.keyframe import Candidate


def test_refinement_gains_room_and_keeps_the_pads_where_they_were():
    hand, pads = hand_rotation(0, 0).shifted((0.5, 0, 0.02)), np.array([0, 0, -0.008])

    def room(there):
        return there.apply(np.array([0, 0, -0.1]))[0]

    refined = refined_grasp(hand, room, None)
    assert room(refined) > room(hand) + 0.015
    assert np.linalg.norm(refined.apply(pads) - hand.apply(pads)) < 0.007
    assert abs(refined.rotation[:, 1] @ hand.rotation[:, 1]) > np.cos(0.11)
    assert refined_grasp(hand, lambda there: 0.0, None) is None


def test_a_slot_that_lies_askew_to_a_box_has_a_grasp_only_once_that_is_refined(desk):
    slot = Pose.at((0.5, 0, 0.05), 0.1)
    place = desk(
        cube=("box", (0.04, 0.04, 0.04), (0.5, 0, 0.02)),
        **{f"wall{k}": ("box", (0.02, 0.3, 0.1), slot @ Pose.at((k * 0.0445, 0, 0))) for k in (-1, 1)},
    )
    (move,) = place.moves("holding cube")

    def feasible(refine):
        holds = GraspSampler(place.scene, place.belief, "cube", place.belief.poses["cube"]).search(refine)
        grasps = (Candidate(Grasp().keyframes(place.scene, place.belief, move, *hold[:2])) for hold in holds)
        return sum(not isinstance(place.checker.check(place.belief, move, g), Rejection) for g in grasps)

    assert feasible(False) == 0 < feasible(True)


def test_a_refined_way_outlasts_a_look_that_differs_by_a_hair(desk):
    place = desk(
        cube=("box", (0.04, 0.04, 0.04), (0.5, 0, 0.02)), post=("box", (0.2, 0.2, 0.2), (0.76, 0, 0.1))
    )
    (move,) = place.moves("holding cube")
    (plan,) = place.refiner.refine(place.belief, [move]).motion_plans

    def passes(shift, hint=None):
        poses = {**place.belief.poses, "post": place.belief.poses["post"].shifted((-shift, 0, 0))}
        result = place.checker.check(replace(place.belief, poses=poses), move, plan.candidate, hint)
        return not (isinstance(result, Rejection) and result.cause == "no-grasp")

    near, far = 0.14, 0.0
    while near - far > 0.0001:
        near, far = (near, middle) if passes(middle := (near + far) / 2) else (middle, far)
    assert not passes(near) and passes(near, plan) and not passes(near + 0.001, plan)


@pytest.mark.parametrize(("roll", "falls"), [(0.0, True), (np.pi / 2, False)])
def test_nothing_is_let_fall_onto_the_lower_finger(desk, roll, falls):
    place = desk(bin=("bin", (0.2, 0.2, 0.02), (0.65, 0, 0.01)), cube=("box", (0.03,) * 3, (0.4, 0.3, 0.015)))
    move = place.moves("in cube bin")[1]
    check = PlacementCheck(place.scene, place.checker.collisions.twin, place.belief, move)
    grip = hand_rotation(1.1, 0) @ Pose.at((0, 0, 0), roll)
    low, high = (
        list(check.releases(EndPose(Pose.at((0.65, 0, z))), Grip(grip, 0.03))) for z in (0.008, 0.15)
    )
    assert bool(low) == falls and all(release.drop for release in low) and high[0].drop == 0


@pytest.mark.parametrize(("over", "only_nipped"), [(0.011, True), (0.003, False)])
def test_a_tiny_cube_at_the_very_tips_is_no_sound_hold(desk, over, only_nipped):
    place = desk(cube=("box", (0.015,) * 3, (0.5, 0, 0.0075)))
    hand = hand_rotation(0, 0).shifted((0.5, 0, 0.0075 + over))
    assert is_sliver(place.scene, place.belief, "cube", hand) == only_nipped


@pytest.mark.parametrize(("bite", "only_nipped"), [(0.003, True), (0.015, False)])
def test_a_neck_between_the_pads_adds_nothing_to_a_nip_of_the_shoulder(desk, bite, only_nipped):
    place = desk(bottle=("bottle", (0.046, 0.046, 0.1), (0.5, 0, 0.05)))
    belly = place.scene.bodies["bottle"].shape.parts[0]
    shoulder = 0.05 + belly.pose.position[2] + belly.size[2] / 2
    hand = hand_rotation(0, 0).shifted((0.5, 0, shoulder - bite + place.scene.robot.gripper.tip))
    assert is_sliver(place.scene, place.belief, "bottle", hand) == only_nipped
