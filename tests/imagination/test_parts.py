"""Rollouts, routes, balance and compliance, each on its own."""

import math
from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.imagination.harm import foreseen_harm
from hwm.imagination.room import Room
from hwm.imagination.routes import Route
from hwm.robot.arm import hand_rotation
from hwm.sampling.balance import Footing, Load, balanced_choices
from hwm.sim.twin import BulletTwin
from hwm.world.rollouts import PERIOD, Compliance, HandMotion, impact_speeds
from hwm.world.scene import Belief
from hwm.world.visibility import visible


@pytest.fixture
def believed(tabletop):
    def build(**things):
        scene, state = tabletop(**things)
        return scene, Belief(state.joints, 0.004, state.poses, state.travel)

    return build


def push(height, count=30):
    poses = [hand_rotation(0).shifted((0.45 + 0.005 * k, 0, height)).matrix for k in range(count + 1)]
    return HandMotion(np.array(poses), np.full(count, 0.004), (count,), np.full(count, np.inf))


@pytest.mark.parametrize("bite", [0.009, 0.01])
def test_a_rollout_does_not_shoot_a_light_thin_thing_out_of_the_fingers(believed, bite):
    scene, belief = believed(a=("box", (0.042, 0.012, 0.047), (0.5, 0, 0.0235)))
    scene = replace(scene, bodies={**scene.bodies, "a": replace(scene.bodies["a"], mass=0.02)})
    heights = 0.047 + scene.robot.gripper.tip - bite + np.append(np.zeros(6), np.linspace(0, 0.05, 9))
    poses = np.array([hand_rotation(0).shifted((0.508, 0, height)).matrix for height in heights])
    lift = HandMotion(poses, np.zeros(14), (14,), np.full(14, np.inf))
    with BulletTwin(scene) as twin:
        assert twin.rolled_out(replace(belief, opening=0.028), lift).end.held == "a"


def test_a_rollout_slides_what_is_pushed_low_and_topples_what_is_pushed_high(believed):
    scene, belief = believed(
        a=("box", (0.06, 0.1, 0.14), (0.52, 0, 0.07)), b=("box", (0.04,) * 3, (0.5, 0.3, 0.02))
    )
    scene = replace(scene, bodies={**scene.bodies, "a": replace(scene.bodies["a"], friction=0.4)})
    level = np.array([(hand_rotation(1.4).shifted((0.45 + 0.005 * k, 0, 0.05))).matrix for k in range(21)])
    with BulletTwin(scene) as twin:
        low = twin.rolled_out(belief, replace(push(0, 20), poses=level)).end
        high, again = (twin.rolled_out(belief, push(0.13)).end for _ in range(2))
    assert low.poses["a"].tilt < 0.05 and low.poses["a"].position[0] > 0.56
    assert high.poses["a"].tilt > 1.5 and again.poses["a"].distance(high.poses["a"]) < 0.002
    assert high.poses["b"] is belief.poses["b"]
    assert [str(each) for each in foreseen_harm(scene, belief, high, ())] == ["a would topple"]
    assert not foreseen_harm(scene, belief, high, ["a"])


def test_a_route_goes_round_a_wall_and_is_straight_without_one(believed):
    puck, goal = ("cylinder", (0.05, 0.05, 0.03), (0.5, -0.15, 0.015)), np.array([0.5, 0.15, 0.015])
    scene, belief = believed(puck=puck, wall=("box", (0.3, 0.005, 0.05), (0.45, 0, 0.025)))
    start = belief.poses["puck"].position
    route = Route(scene, belief, "puck", goal, ["puck"])
    assert route.detour(start) == pytest.approx(2 * math.hypot(0.125, 0.15) - 0.3, abs=0.04)
    assert route.ahead(start)[0] > 0.08  # The wall's nearer end.
    assert Route(scene, belief, "puck", goal, ["puck", "wall"]).detour(start) < 0.01


def test_the_faces_of_a_thin_thing_include_its_sides(believed):
    scene, belief = believed(ruler=("box", (0.35, 0.028, 0.008), (0.5, 0, 0.004)))
    points, normals = Room(scene, belief, ["ruler"]).surface("ruler")
    sides = points[np.abs(normals[:, 1]) > 0.99]
    assert len(sides) > 20 and np.abs(sides[:, 1]) == pytest.approx(0.014, abs=1e-4)


def test_two_heavy_things_are_laid_out_together_so_that_a_plank_never_tips():
    edges = np.array([(1, 0, -0.015), (-1, 0, -0.015), (0, 1, -0.03), (0, -1, -0.03)])
    plank, places = (
        Footing(0.1, np.zeros(2), edges),
        np.column_stack([np.linspace(-0.15, 0.15, 121), np.zeros(121)]),
    )
    load = Load(0.3, places, places, np.full(2, 0.02))
    first = places[balanced_choices([plank], [load, load])[0]]
    second = first - np.sign(first[0]) * np.array([0.052, 0])
    # With the first in the middle, the second would tip it wherever it went.
    assert plank.margins(np.full(2, 0.3), np.array([[(0, 0), (0.052, 0)]])).min() < 0
    assert plank.margins(np.full(2, 0.3), np.array([[first, second]])).min() > 0


def test_a_hand_gives_way_to_a_force_and_comes_back_when_that_ends():
    compliance = Compliance()
    waits = [not compliance.goes_on(np.array([-80.0, 0, 0]), 15) for _ in range(8)]
    assert compliance.offset[0] < -0.01 and any(waits) and not all(waits)
    assert all(compliance.goes_on(np.zeros(3), 45) for _ in range(60)) and not compliance.offset.any()


def test_an_impact_is_a_sudden_stop_and_not_a_fall():
    times = np.arange(12) * PERIOD
    heights = np.maximum(0.5 - 9.81 * times**2 / 2, 0)
    speeds = impact_speeds(heights[:, None, None] * (0, 0, 1))[:, 0]
    assert not speeds[:5].any() and 2.5 < speeds.max() < math.sqrt(2 * 9.81 * 0.5)


def test_what_is_under_a_cup_is_not_visible(believed):
    cup = Pose.from_angles((0.5, 0, 0.04), math.pi, 0, 0)
    scene, belief = believed(
        die=("box", (0.025,) * 3, (0.5, 0, 0.0125)), cup=("bowl", (0.08, 0.08, 0.08), cup)
    )
    assert not visible(scene, belief, "die") and visible(scene, belief, "cup")
    assert visible(scene, replace(belief, poses={**belief.poses, "cup": cup.shifted((0, 0.2, 0))}), "die")
