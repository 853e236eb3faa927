"""Drawers under drawers, deep bins, fronts with no room at the handle, and dishes."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.collision.solids import Solids
from hwm.geometry import catalog
from hwm.geometry.cavities import find_cavities
from hwm.geometry.convex import convex_hull
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Pose
from hwm.geometry.shapes import Shape, corners_of
from hwm.geometry.symmetry import is_round
from hwm.planning.agenda import Entry, moves_of
from hwm.planning.refinement import closed_drawers
from hwm.planning.repairs import Repairer
from hwm.planning.timing import paced
from hwm.robot.robot_file import load_robot
from hwm.sampling.front_pushes import push_spots
from hwm.skills.close import Close
from hwm.skills.grasp import graspable
from hwm.skills.open import Open
from hwm.skills.push import Push
from hwm.world.relations import Fact, is_closed, is_open
from hwm.world.scene import cavity_frame
from hwm.world.subgoal import Move, Placement, Subgoal
from hwm.world.supports import inside

DRAWER = (0.18, 0.26, 0.12)
STACK = {"lower": ("drawer", DRAWER, (0.7, 0, 0.06)), "upper": ("drawer", DRAWER, (0.7, 0, 0.18))}
FOOD = ("box", (0.045, 0.034, 0.029), (0.45, 0.3, 0.0145))


def test_a_thing_gets_past_the_handle_of_the_drawer_above(desk):
    place = desk(**STACK, food=FOOD, travel={"lower": 0.94})
    moves = place.moves("in food lower")
    found = place.refiner.refine(place.belief, moves)
    assert found.dead_end is None and inside(place.scene, found.motion_plans[-1].end, "food", "lower")


def test_a_shut_drawer_is_as_far_out_of_the_way_as_it_goes(desk):
    place = desk(**STACK, food=FOOD)
    assert closed_drawers(place.scene, place.belief, place.moves("in food lower")[1]) == ("upper",)
    ajar = replace(place.belief, travel={"lower": 0.0, "upper": 0.5})
    assert not closed_drawers(place.scene, ajar, place.moves("in food lower")[1])


@pytest.mark.parametrize(("depth", "fits"), [(0.12, True), (0.03, False)])
def test_only_a_deep_bin_takes_one_thing_on_another(desk, depth, fits):
    slab = (0.08, 0.06, 0.018)
    place = desk(
        basket=("bin", (0.12, 0.11, depth), (0.55, 0.2, depth / 2)),
        first=("box", slab, (0.55, 0.2, 0.015)),
        second=("box", slab, (0.45, -0.2, 0.009)),
    )
    assert (place.refiner.refine(place.belief, place.moves("in second basket")).dead_end is None) == fits


@pytest.mark.parametrize("kind", ["drawer", "door"])
def test_a_front_can_be_pushed_shut(desk, kind):
    place = desk(front=(kind, (0.18, 0.26, 0.2), (0.72, 0, 0.1)), travel={"front": 0.8})
    (move,) = place.moves("closed front")
    (spot,) = Close().placements(place.scene, place.belief, move, list)
    move = replace(move, spot=spot)
    shoves = [way for way in Close().search(place.scene, place.belief, move) if not way.keyframes[1].squeezes]
    checked = (
        place.checker.check(place.belief, move, way) for way in sorted(shoves, key=lambda way: -way.score)
    )
    assert is_closed(place.scene, next(each for each in checked if hasattr(each, "end")).end, "front")


def test_a_joint_says_how_far_is_open_and_closed(tabletop):
    scene, state = tabletop(door=("door", (0.02, 0.2, 0.2), (0.6, 0, 0.1)), travel={"door": 0.5})
    usual = scene.bodies["door"].shape
    joint = replace(usual.joint, open_at=0.3, closed_at=0.002)
    assert not is_open(scene, state, "door")
    assert is_open(scene, replace(state, shapes={"door": replace(usual, joint=joint)}), "door")
    move = Move("open", "door")
    assert (Open().aim(usual.joint, move), Close().aim(usual.joint, move)) == (pytest.approx(0.94), 0)
    assert 0.3 < Open().aim(joint, move) < 0.5 and Close().aim(joint, move) < 0


def test_a_plate_cannot_be_grasped_and_a_bowl_can():
    gripper = load_robot().gripper
    assert graspable(catalog.bowl(np.array([0.14, 0.14, 0.05])), gripper)
    assert not graspable(catalog.bowl(np.array([0.14, 0.14, 0.006])), gripper)


def test_a_cup_is_round_until_it_has_a_handle():
    cup = convex_hull(corners_of([Part("cylinder", (0.08, 0.08, 0.1))]))
    handle = convex_hull(corners_of([Part("box", (0.03, 0.01, 0.05))]) + (0.05, 0, 0))
    cube = convex_hull(corners_of([Part("box", (0.08, 0.08, 0.1))]))
    assert [is_round(mesh) for mesh in (cup, Mesh.joined([cup, handle]), cube)] == [True, False, False]


def test_the_screen_agrees_with_each_shapes_own_distance(tabletop):
    scene, state = tabletop(
        **STACK, bowl=("bowl", (0.12, 0.12, 0.05), (0.45, 0.1, 0.025)), travel={"lower": 0.6}
    )
    rng = np.random.default_rng(0)
    for points in rng.uniform((0.35, -0.2, 0.0), (0.8, 0.2, 0.3), (40, 1, 3)) + rng.normal(
        0, 0.01, (40, 9, 3)
    ):
        gaps = (
            state.shape(scene, name).distance(pose.local(points), state.travel.get(name, 0.0))[0].min()
            for name, pose in state.poses.items()
        )
        assert Solids(scene, state).gap(points) == pytest.approx(min(0.03, *gaps))


def test_a_path_keeps_to_the_speed_at_which_the_hand_can_be_turned(tabletop):
    scene, _ = tabletop()
    path = np.array([scene.robot.home, scene.robot.home + np.eye(7)[6] * 1.5])
    slow = replace(scene, robot=replace(scene.robot, turn_speed=0.5))
    assert (
        np.diff(paced(slow, path)[:, 6]).max() / 0.05 <= 0.5 < np.diff(paced(scene, path)[:, 6]).max() / 0.05
    )


def test_a_cramped_drawer_that_is_only_just_open_is_opened_further(desk):
    def moves(travel):
        place = desk(**STACK, food=FOOD, travel={"lower": travel})
        agenda = (Entry(Subgoal(None, frozenset(), tuple(place.moves("in food lower")))),)
        repaired, _ = Repairer(place.scene, place.skills, place.refiner).refine(place.belief, agenda, ())
        return [move.kind for move in moves_of(repaired)]

    assert moves(0.85) == ["open", "grasp", "place"] and moves(0.94) == ["grasp", "place"]


def test_a_flat_thing_falls_into_the_gap_beside_a_tall_one_and_not_onto_it(desk):
    place = desk(
        basket=("bin", (0.15, 0.135, 0.13), (0.55, 0.2, 0.065)),
        can=("cylinder", (0.062, 0.062, 0.076), (0.586, 0.2, 0.044)),
        packet=("box", (0.08, 0.045, 0.018), (0.45, -0.2, 0.009)),
    )
    found = place.refiner.refine(place.belief, place.moves("in packet basket"))
    assert found.dead_end is None and found.motion_plans[-1].end.poses["packet"].position[2] < 0.03


def test_a_shove_is_aimed_at_a_surface_that_faces_it(tabletop):
    scene, _ = tabletop(door=("door", (0.02, 0.2, 0.2), (0.6, 0, 0.1)))
    door = scene.bodies["door"].shape
    knob = Part("sphere", (0.05,) * 3, door.joint.handle, moving=True)
    door = replace(door, parts=(*door.parts, knob))
    spots, ways, _ = map(np.array, zip(*push_spots(door, door.joint, 0.0, -1.0), strict=True))
    depths, normals = door.distance(spots)
    assert np.abs(depths).max() < 1e-6 and (normals * ways).sum(axis=1).max() < -0.7


def test_a_crate_of_slats_has_its_whole_room_unless_they_are_far_apart():
    def rooms(*slats):
        walls = [Part("box", (0.005, 0.16, 0.06), Pose.at((x, 0, 0.03))) for x in (-0.14, 0.14)]
        walls += [Part("box", (0.28, 0.005, 0.06), Pose.at((0, y, 0.03))) for y in (-0.08, 0.08)]
        return find_cavities(
            walls + [Part("box", (0.28, 0.04, 0.008), Pose.at((0, y, 0.004))) for y in slats]
        )

    (room,) = rooms(-0.051, 0, 0.051)
    assert not room.round and room.size == pytest.approx((0.275, 0.155, 0.052), abs=0.003)
    assert all(ledge.size[1] < 0.05 for ledge in rooms(-0.06, 0.06))


def test_what_lies_in_a_drawer_does_not_throw_it_out_from_under_the_next_thing(desk):
    disc = ("cylinder", (0.055, 0.055, 0.012), (0.4, 0.3, 0.006))
    place = desk(
        drawer=("drawer", DRAWER, Pose.at((0.6, 0.3, 0.06), 2.17)),
        first=disc,
        second=disc,
        travel={"drawer": 0.95},
    )
    room = place.scene.bodies["drawer"].shape.cavity
    floor = cavity_frame(place.scene, place.belief, "drawer").shifted((0, 0, 0.006 - room.size[2] / 2))
    rng, second = np.random.default_rng(0), floor @ Pose.at((0, -0.05, 0.001))
    for _ in range(40):  # It hangs on rounding errors in the contact's normal.
        spot, tilt = rng.uniform((-0.03, 0.04, -1e-4), (0.0, 0.07, 0)), 10 ** rng.uniform(-7, -3)
        first = floor @ Pose.from_angles(spot, 0, tilt, rng.uniform(0, 6))
        state = replace(place.belief, poses={**place.belief.poses, "first": first, "second": second})
        assert place.checker.collisions.twin.settled(state, "second").supports == {"drawer"}


@pytest.mark.parametrize("share", [0.3, 0.4, 0.55, 0.7])
def test_a_door_is_seen_to_strike_a_thin_post_anywhere_on_its_way(desk, share):
    door = ("door", (0.02, 0.28, 0.2), (0.62, 0, 0.1))
    joint = desk(door=door).scene.bodies["door"].shape.joint
    x, y, _ = np.add(door[2], joint.motion(share).apply(np.array([0, -0.12, 0])))
    place = desk(door=door, post=("box", (0.01, 0.01, 0.04), (x, y, 0.02)))
    found = place.refiner.refine(place.belief, place.moves("open door"))
    assert found.dead_end.is_blocked_by(["post"])


def test_a_loose_bowl_stays_behind_when_something_low_is_taken_out_of_it(desk):
    place = desk(
        bowl=("bowl", (0.17, 0.17, 0.044), (0.5, 0, 0.022)), tin=("box", (0.04, 0.04, 0.03), (0.5, 0, 0.02))
    )
    (grasp,) = place.refiner.refine(place.belief, place.moves("holding tin")).motion_plans
    assert grasp.end.poses["tin"].position[2] > 0.06
    assert grasp.end.poses["bowl"].distance(place.belief.poses["bowl"]) == 0


def test_a_tiny_thing_on_a_cupboards_raised_floor_is_taken_aslant(desk):
    place = desk(
        cupboard=("door", (0.15, 0.29, 0.22), (0.72, 0, 0.11)),
        tiny=("box", (0.018, 0.02, 0.016), (0.7, -0.02, 0.038)),
        travel={"cupboard": 0.95},
    )
    found = place.refiner.refine(place.belief, place.moves("holding tiny"))
    assert found.dead_end is None
    assert found.motion_plans[0].candidate.keyframes[1].gripper.rotation[2, 2] > -0.95


@pytest.mark.parametrize(("made", "trouble"), [(0.001, "missed"), (0.025, None), (0.04, None)])
def test_a_slide_that_leaves_its_thing_behind_has_missed(desk, made, trouble):
    place = desk(food=FOOD)
    pose, fact = place.belief.poses["food"], Fact("on", ("food", "table"))
    spot = Placement(Pose(), goal=pose.shifted((0.04, 0, 0)))
    move = Move("push", "food", "table", effects=(fact,), spot=spot, interim=True)
    after = replace(place.belief, poses={**place.belief.poses, "food": pose.shifted((made, 0, 0))})
    assert Push().shortfall(place.scene, place.belief, after, move) == trouble


def test_a_thing_in_two_pieces_is_not_pushed_through_its_gap(desk):
    place = desk(food=FOOD)
    parts = tuple(Part("box", (0.04, 0.02, 0.029), Pose.at((0, y, 0))) for y in (-0.06, 0.06))
    belief = replace(place.belief, shapes={"food": Shape("lump", np.array([0.04, 0.14, 0.029]), parts)})

    def ways(shift):
        goal = belief.poses["food"].shifted(shift)
        move = Move("push", "food", "table", spot=Placement(goal, goal=goal))
        return list(Push().sample(place.scene, belief, move))

    assert not ways((0.1, 0, 0)) and ways((0, 0.1, 0))


def test_two_tall_things_both_stand_on_the_level_floor_of_a_bowl(desk):
    tall = (0.048, 0.043, 0.12)
    place = desk(
        dish=("bowl", (0.169, 0.169, 0.04), (0.55, 0.2, 0.02)),
        first=("box", tall, (0.45, -0.1, 0.06)),
        second=("box", tall, (0.45, -0.3, 0.06)),
    )
    found = place.refiner.refine(place.belief, place.moves("in first dish", "in second dish"))
    assert found.dead_end is None
    for name in ("first", "second"):
        pose = found.motion_plans[-1].end.poses[name]
        corners = pose.apply(place.scene.bodies[name].shape.corners)
        assert pose.tilt < 0.02 and np.hypot(*(corners[:, :2] - (0.55, 0.2)).T).max() < 0.06


def test_the_way_in_is_a_way_out_unless_something_has_come_into_it(desk):
    place = desk(post=("box", (0.05, 0.05, 0.05), (0.3, -0.5, 0.025)))
    robot, transits = place.scene.robot, place.checker.collisions.transits
    way = np.linspace(robot.home, robot.swung(0.9), 20)
    there = replace(place.belief, joints=way[-1] + 0.02)
    assert transits.retraced(there) is None
    transits.note_way(way, way[-1])
    back = transits.retraced(there)
    assert np.allclose(back[0], there.joints) and np.allclose(back[-1], robot.home)
    post = Pose.at(robot.tool(way[8]).position)
    assert transits.retraced(replace(there, poses={**there.poses, "post": post})) is None


def test_a_tall_thing_gets_into_a_cupboard_that_it_is_to_share(desk):
    place = desk(
        cupboard=("door", (0.141, 0.262, 0.242), Pose.at((0.34, -0.442, 0.121), -1.745)),
        tall=("box", (0.039, 0.044, 0.108), (0.45, 0.42, 0.054)),
        flat=("box", (0.066, 0.066, 0.03), (0.55, 0.2, 0.015)),
        travel={"cupboard": 0.94},
    )
    found = place.refiner.refine(place.belief, place.moves("in tall cupboard", "in flat cupboard"), horizon=2)
    assert found.dead_end is None and inside(place.scene, found.motion_plans[-1].end, "tall", "cupboard")


def test_what_goes_into_a_cupboard_next_is_set_down_with_room_for_the_forearm(desk):
    place = desk(
        cupboard=("door", (0.14, 0.26, 0.24), Pose.at((0.34, -0.44, 0.12), -1.745)),
        tall=("box", (0.04, 0.04, 0.11), (0.66, 0.1, 0.055)),
        post=("box", (0.04, 0.04, 0.11), (0.48, 0.07, 0.055)),
    )
    (down,), later = place.moves("on tall table")[1:], place.moves("in tall cupboard")

    def aside(later):
        spot = next(place.refiner.options.goal_poses.placements(place.belief, down, later)).pose.position
        return abs(np.arctan2(spot[1], spot[0]) - np.arctan2(0.07, 0.48)) * 0.48

    assert aside(()) < 0.05 and aside(later) > 0.1
