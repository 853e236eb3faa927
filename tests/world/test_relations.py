import numpy as np
import pytest

from hwm.geometry.pose import Pose, rotation_about
from hwm.robot.robot_file import load_robot
from hwm.skills.decomposition import subgoal_of
from hwm.skills.library import Skills
from hwm.symbolic.actions import Action
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.bearing import touching
from hwm.world.relations import RELATIONS, Fact, support
from hwm.world.supports import has_left_the_table, inside, on, resting_on

CUBE = (0.04, 0.04, 0.04)


@pytest.mark.parametrize(
    ("place", "holds"),
    [((0.5, 0, 0.06), True), ((0.519, 0, 0.06), True), ((0.522, 0, 0.06), False), ((0.5, 0, 0.07), False)],
)
def test_on_a_body_needs_touch_and_the_centre_over_it(tabletop, place, holds):
    scene, state = tabletop(a=("box", CUBE, (0.5, 0, 0.02)), b=("box", CUBE, place))
    assert on(scene, state, "b", "a") == holds
    assert not on(scene, state, "a", "b")


@pytest.mark.parametrize(
    ("width", "shift", "holds"),
    [(0.04, 0.014, True), (0.04, 0.016, False), (0.1, 0.009, True), (0.1, 0.012, False)],
)
def test_on_a_pad_goes_by_footprint_or_else_by_centre(tabletop, width, shift, holds):
    scene, state = tabletop(
        pad=("pad", (0.06, 0.06, 0.002), (0.5, 0, 0.001)),
        a=("box", (width, width, 0.04), (0.5 + shift, 0, 0.022)),
    )
    assert on(scene, state, "a", "pad") == holds
    assert on(scene, state, "a", "table") != holds


def test_resting_in_part_counts_and_standing_beside_does_not(tabletop):
    scene, state = tabletop(
        a=("box", CUBE, (0.5, 0, 0.02)),
        beside=("box", CUBE, (0.5, 0.0405, 0.02)),
        across=("box", CUBE, (0.5, 0.03, 0.06)),
    )
    assert resting_on(scene, state, "a") == resting_on(scene, state, "beside") == ["across"]
    assert support(scene, state, "across") == Fact("on", ("across", "beside"))


def test_a_block_on_its_side_still_carries_another(tabletop):
    lying = Pose.of((0.5, 0, 0.02), rotation_about((1.5708, 0, 0)))
    scene, state = tabletop(a=("box", CUBE, lying), b=("box", CUBE, (0.5, 0.01, 0.06)))
    assert on(scene, state, "a", "table") and on(scene, state, "b", "a")


def test_a_drawer_takes_its_cavity_along_and_has_a_top(tabletop):
    things = {
        "chest": ("drawer", (0.2, 0.24, 0.13), (0.6, 0, 0.065)),
        "a": ("box", CUBE, (0.43, 0, 0.048)),
        "b": ("box", CUBE, (0.6, 0, 0.15)),
    }
    scene, state = tabletop(travel={"chest": 0.95}, **things)
    assert [str(support(scene, state, name)) for name in "ab"] == ["in a chest", "on b chest"]
    assert not inside(*tabletop(**things), "a", "chest")


@pytest.mark.parametrize(
    ("name", "action", "moves"),
    [
        ("blocks/tower-3", ("pick-up", "a"), ["grasp a"]),
        ("sorting/mixed-3", ("push", "crate", "dock"), ["push crate on dock"]),
        ("household/drawer", ("close", "cabinet"), ["close cabinet"]),
    ],
)
def test_moves_follow_from_effects(name, action, moves):
    problem = load_problem(name)
    scene = lay_out(problem, load_robot(), np.random.default_rng(0)).scene
    subgoal = subgoal_of(problem.binding, scene, Skills(), problem.task.init, Action(action[0], action[1:]))
    assert list(map(str, subgoal.moves)) == moves


def test_a_bowl_does_not_rest_on_what_lies_in_it(tabletop):
    scene, state = tabletop(
        dish=("bowl", (0.16, 0.16, 0.06), (0.5, 0, 0.03)),
        ball=("sphere", (0.04, 0.04, 0.04), (0.5, 0, 0.026)),
    )
    assert RELATIONS["in"].holds(scene, state, "ball", "dish") and RELATIONS["clear"].holds(
        scene, state, "ball"
    )
    assert not RELATIONS["on"].holds(scene, state, "dish", "ball")


def test_a_thing_that_lies_across_a_pad_it_would_fit_is_not_on_it(tabletop):
    for yaw, expected in ((0.0, True), (1.57, False)):
        scene, state = tabletop(
            mat=("pad", (0.1, 0.05, 0.002), (0.5, 0, 0.001)),
            bar=("box", (0.08, 0.04, 0.04), Pose.at((0.5, 0, 0.022), yaw)),
        )
        assert RELATIONS["on"].holds(scene, state, "bar", "mat") == expected


def test_what_is_leant_on_does_not_rest_on_what_leans(tabletop):
    leaning = Pose.from_angles((0.4645, 0, 0.0535), 0, 0.35, 0)
    scene, state = tabletop(
        post=("box", (0.04, 0.04, 0.12), (0.52, 0, 0.06)), rod=("box", (0.04, 0.04, 0.1), leaning)
    )
    assert touching(scene, state, "post", "rod") and resting_on(scene, state, "rod") == []


@pytest.mark.parametrize(("aside", "on_both"), [(0.0, True), (0.0004, True), (0.006, False)])
def test_a_cube_over_a_narrow_gap_is_on_both_sides_of_it(tabletop, aside, on_both):
    cube = (0.04, 0.04, 0.04)
    scene, state = tabletop(
        left=("box", cube, (0.5, 0.023, 0.02)),
        right=("box", cube, (0.5, -0.023, 0.02)),
        top=("box", cube, (0.5, aside, 0.06)),
    )
    assert on(scene, state, "top", "left") and on(scene, state, "top", "right") == on_both


@pytest.mark.parametrize("floor", [0.0, 0.03])
@pytest.mark.parametrize("post", [0.02, 0.06])
def test_a_beam_that_has_tipped_off_its_post_is_not_on_it(tabletop, floor, post):
    pitch = np.arcsin(
        post / 0.09
    )  # Its underside runs from the floor to the post's edge, 1 cm short of its middle.
    foot = Pose.from_angles((0.52 + 0.09 * np.cos(pitch), 0, floor), 0, pitch, 0)
    board = {"board": ("box", (0.4, 0.2, floor), (0.5, 0, floor / 2))} if floor else {}
    scene, state = tabletop(
        post=("box", (0.04, 0.04, post), (0.5, 0, floor + post / 2)),
        beam=("box", (0.16, 0.04, 0.01), foot @ Pose.at((-0.08, 0, 0.005))),
        **board,
    )
    assert touching(scene, state, "beam", "post") and not on(scene, state, "beam", "post")


@pytest.mark.parametrize(("width", "height", "holds"), [(0.07, 0.1245, False), (0.04, 0.026, True)])
def test_what_perches_on_a_rim_is_on_and_not_in(tabletop, width, height, holds):
    scene, state = tabletop(
        cup=("bowl", (0.06, 0.06, 0.1), (0.5, 0, 0.05)), ball=("sphere", (width,) * 3, (0.5, 0, height))
    )
    assert inside(scene, state, "ball", "cup") == holds != on(scene, state, "ball", "cup")


def test_a_low_tray_is_not_in_the_bowl_that_stands_on_it(tabletop):
    scene, state = tabletop(
        tray=("tray", (0.16, 0.16, 0.03), (0.5, 0, 0.015)), dish=("bowl", (0.12, 0.12, 0.05), (0.5, 0, 0.031))
    )
    assert on(scene, state, "dish", "tray") and inside(scene, state, "dish", "tray")
    assert not inside(scene, state, "tray", "dish")


def test_a_thing_on_a_thin_card_is_not_on_the_table(tabletop):
    scene, state = tabletop(
        card=("box", (0.1, 0.1, 0.003), (0.5, 0, 0.0015)), a=("box", CUBE, (0.5, 0, 0.023))
    )
    assert on(scene, state, "a", "card") and on(scene, state, "card", "table")
    assert not on(scene, state, "a", "table")


def test_a_thing_in_a_bin_beside_the_table_has_not_fallen(tabletop):
    scene, state = tabletop(
        basket=("bin", (0.2, 0.2, 0.2), (0.4, 0.9, -0.2)),
        a=("box", CUBE, (0.4, 0.9, -0.274)),
        b=("box", CUBE, (0.8, 0.9, -0.73)),
    )
    assert not has_left_the_table(scene, state, "a") and has_left_the_table(scene, state, "b")
