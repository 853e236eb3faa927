"""Whole episodes with the shipped weights and no fallback."""

import re
from pathlib import Path

import numpy as np
import pytest

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.tasks.problem import load_problem

ONE_OF_EACH = [
    "blocks/reverse-6",
    "blocks/wall-4",
    "hanoi/discs-3",
    "household/drawer-bowl",
    "kitchen/two-dishes",
    "sorting/mixed-5",
    "clutter/ring-5",
    "packing/items-5",
    "nonmonotonic/targets-1",
    "workbench/lamp",
]


@pytest.mark.parametrize("name", ONE_OF_EACH)
def test_a_task_of_each_domain_is_done_cleanly(name):
    episode = run_episode(load_problem(name), Settings(seed=100, predictor="learned"))
    assert episode.success, episode.failure
    assert not episode.breaches and episode.bystander_shift < 0.005


def test_the_hand_holds_still_while_the_fingers_close():
    episode = run_episode(load_problem("hanoi/discs-3"), Settings(seed=102))
    for effort in (effort for attempt in episode.journal.attempts for effort in attempt.efforts):
        hand = episode.layout.scene.robot.tool(episode.trace.joints[round(effort.arrivals[1] / 0.05)])
        assert hand.distance(effort.motion_plan.segments[1].keyframe.gripper) < 0.002


def test_the_second_robot_uses_the_same_weights():
    assert run_episode(load_problem("blocks/tower-4"), Settings(robot="iiwa", predictor="learned")).success


def test_the_sampling_controller_builds_a_tower_too():
    assert run_episode(load_problem("blocks/tower-3"), Settings(controller="mppi")).success


def test_a_block_that_starts_in_the_hand(own_problem):
    problem = own_problem("blocks", "a b - block", "(holding a) (on-table b) (clear b)", "(on a b)")
    episode = run_episode(problem, Settings(predictor="learned"))
    assert episode.success and [str(a.subgoal) for a in episode.journal.attempts] == ["(stack a b)"]


def test_a_goal_to_hold_something(own_problem):
    problem = own_problem("blocks", "a - block", "(hand-empty) (on-table a) (clear a)", "(holding a)")
    episode = run_episode(problem, Settings(predictor="learned"))
    assert episode.success and episode.final.poses["a"].position[2] > 0.05


def test_the_example_in_the_docs_runs(tmp_path):
    page = (Path(__file__).parents[2] / "docs" / "your-own-domain.md").read_text()
    for name, text in re.findall(r"<!-- file: (\S+) -->\n```\w*\n(.*?)```", page, re.DOTALL):
        (tmp_path / name).write_text(text)
    episode = run_episode(
        load_problem(tmp_path / "domain.pddl", tmp_path / "problem.pddl"),
        Settings(seed=1, predictor="learned"),
    )
    assert episode.success, episode.failure
    kinds = [
        effort.motion_plan.move.kind for attempt in episode.journal.attempts for effort in attempt.efforts
    ]
    assert set(kinds) == {"open", "grasp", "place", "press", "close"}


def test_a_seed_gives_one_trajectory_whatever_ran_between():
    problem = load_problem("blocks/tower-3")
    runs = [
        run_episode(problem, Settings(seed=seed, depth_noise=0.002, disturb=("drop",))) for seed in (1, 2, 1)
    ]
    assert np.array_equal(runs[0].trace.poses, runs[2].trace.poses)
    assert np.array_equal(runs[0].trace.commands, runs[2].trace.commands)
    assert not np.allclose(runs[0].trace.poses[0], runs[1].trace.poses[0])
