"""What a state says beyond poses: its grounds, its base, its hands and its physics."""

from dataclasses import replace

import numpy as np
import pytest

from hwm.geometry.pose import Pose
from hwm.skills.grip import is_too_heavy
from hwm.world.relations import RELATIONS, Fact, holds, support
from hwm.world.scene import HandState, Physical
from hwm.world.supports import has_left_the_table
from hwm.world.surfaces import ground_under, surface_of

CUBE = (0.04, 0.04, 0.04)


@pytest.fixture
def two_grounds(tabletop):
    scene, state = tabletop(
        wall=("box", (0.4, 0.4, 0.04), (0.3, 1.0, -0.32)),
        low=("box", CUBE, (0.3, 1.0, -0.28)),
        high=("box", CUBE, (0.5, 0, 0.02)),
    )
    return replace(scene, grounds=("table", "wall")), state


def test_each_thing_is_on_the_ground_that_is_under_it(two_grounds):
    scene, state = two_grounds
    assert [ground_under(scene, state, name) for name in ("low", "high")] == ["wall", "table"]
    assert support(scene, state, "low") == Fact("on", ("low", "wall"))
    assert support(scene, state, "high") == Fact("on", ("high", "table"))
    assert not has_left_the_table(scene, state, "low")


def test_a_cabinet_has_one_surface_on_it_and_another_in_it(tabletop):
    scene, state = tabletop(chest=("drawer", (0.18, 0.24, 0.13), (0.6, 0, 0.065)), travel={"chest": 1.0})
    top, inside = (surface_of(scene, state, "chest", relation) for relation in ("on", "in"))
    assert top.cavity is None and top.half == pytest.approx((0.12, 0.09))
    assert inside.cavity is not None and inside.frame.position[0] < top.frame.position[0] - 0.1


def test_the_base_and_the_tool_go_with_a_robot_that_is_moved(tabletop):
    scene, state = tabletop()
    shift = Pose.at((1, -2, 0), 2.5)
    there = replace(scene, robot=scene.robot.moved(shift))
    assert state.base(there).matrix == pytest.approx((shift @ state.base(scene)).matrix)
    assert there.robot.tool(state.joints).matrix == pytest.approx(
        (shift @ scene.robot.tool(state.joints)).matrix
    )
    assert there.robot.easy_reach == pytest.approx(scene.robot.easy_reach)


def test_what_another_hand_holds_is_held_and_rests_on_nothing(tabletop):
    scene, state = tabletop(a=("box", CUBE, (0.5, 0, 0.02)))
    state = replace(state, hand="left", idle_hands={"right": HandState(0.04, "a")})
    assert {name: hand.held for name, hand in state.hands.items()} == {"left": None, "right": "a"}
    assert holds(RELATIONS, scene, state, Fact("holding", ("a",)))
    assert not holds(RELATIONS, scene, state, Fact("on", ("a", "table")))


def test_plans_go_by_the_physics_of_the_state(tabletop):
    scene, state = tabletop(a=("box", CUBE, (0.5, 0, 0.02)))
    heavy = replace(state, physics={"a": Physical(20.0, 0.8, np.zeros(3))})
    assert is_too_heavy(scene, heavy, "a") and not is_too_heavy(scene, state, "a")
