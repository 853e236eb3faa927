"""What a state says beyond poses: its grounds, its base, its hands and its physics."""

import shutil
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from hwm.episode.episode import open_arena
from hwm.episode.settings import Settings
from hwm.geometry.pose import Pose
from hwm.skills.grip import is_too_heavy
from hwm.tasks.problem import load_problem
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


def test_a_fact_of_the_start_that_no_action_changes_is_believed_again_once_it_holds_again(tmp_path):
    shutil.copytree(Path(__file__).parents[1] / "cases/physics/hinged-seesaw", tmp_path, dirs_exist_ok=True)
    domain, problem = tmp_path / "domain.pddl", tmp_path / "problem.pddl"
    domain.write_text(domain.read_text().replace("(on ?x ?p) (even ?p)", "(on ?x ?p)"))
    problem.write_text(problem.read_text().replace("(idle) (on load beam)", "(idle) (even beam) (down load)"))
    problem.with_suffix(".toml").write_text(
        problem.with_suffix(".toml").read_text().replace("[0.55, 0.2]", "[0.35, 0.35]")
    )
    loaded = load_problem(domain, problem)
    with open_arena(loaded, Settings()) as (layout, _, _):
        init = loaded.task.init
        assert loaded.binding.reconcile(layout.scene, init - {("even", "beam")}, layout.start) == init
        assert loaded.binding.due_at_the_end == {("even", "beam")}
