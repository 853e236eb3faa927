"""What the agent is told of masses and places, and what it learns of them."""

from contextlib import closing
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.episode.briefing import briefing
from hwm.episode.episode import LiveEpisode, run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem
from hwm.world.bearing import centre_of_mass

CASE = Path(__file__).parents[1] / "cases" / "physics" / "hidden-in-wrong-drawer"
SAMPLED = Settings(seed=1, predictor="sampled")


def test_the_seed_draws_from_a_range_and_the_agent_is_told_the_same_whatever_it_draws():
    problem = load_problem("puzzles/balance")
    scenes = [lay_out(problem, load_robot(), np.random.default_rng(seed)).scene for seed in range(4)]
    assert len({scene.bodies["bar"].mass for scene in scenes}) == 4
    for told in (briefing(scene).bodies["bar"] for scene in scenes):
        assert told.mass == pytest.approx(0.275) and not told.shape.center_of_mass.any()


def test_a_lift_weighs_a_thing_and_finds_its_centre_of_mass():
    with closing(LiveEpisode(load_problem("puzzles/balance"), SAMPLED)) as live:
        live.prepare()
        live.execute(live.agent.agenda[0].subgoal.action)
        belief, episode = live.agent.belief, live.episode
        scene = episode.layout.scene
        truth = episode.trace.state(scene, len(episode.trace.time) - 1)
        assert abs(scene.bodies["bar"].shape.center_of_mass[0]) > 0.02
        assert belief.physics["bar"].mass == pytest.approx(scene.bodies["bar"].mass, abs=0.015)
        believed = centre_of_mass(live.told, belief, "bar")
        assert believed == pytest.approx(centre_of_mass(scene, truth, "bar"), abs=0.003)


def test_without_learning_the_bar_falls():
    episode = run_episode(
        load_problem("puzzles/balance"), SAMPLED, ablate=lambda parts: replace(parts, learns=False, visits=1)
    )
    assert not episode.success


def test_where_a_thing_is_not_located_the_first_plan_does_not_depend_on_where_it_is(tmp_path):
    plans = set()
    for drawer in ("d1", "d2"):
        (tmp_path / "domain.pddl").write_text((CASE / "domain.pddl").read_text())
        (tmp_path / "binding.toml").write_text((CASE / "binding.toml").read_text())
        problem = (CASE / "problem.pddl").read_text().replace("(in block d2)", f"(in block {drawer})")
        (tmp_path / "problem.pddl").write_text(problem)
        (tmp_path / "problem.toml").write_text(
            (CASE / "problem.toml").read_text().replace('"d2"', f'"{drawer}"')
        )
        task = hwm.load(tmp_path / "domain.pddl", tmp_path / "problem.pddl")
        plans.add(tuple(map(str, hwm.imagine(task, predictor="sampled").plan)))
    assert len(plans) == 1


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("mass = { min = 0.5, max = 0.1 }", "greater than max"),
        ("mass = { min = 0.5 }", "a range has min and max"),
        ("mass = { min = 0.1, max = 500 }", "mass"),
        ("center_of_mass = { min = [0, 0, 0], max = [1, 0, 0] }", "lies outside"),
        ("fixed = true\nfriction = { min = 0.1, max = 0.5 }", "only a loose thing"),
        ("free = true", "no joint"),
    ],
)
def test_a_bad_range_or_joint_is_refused_with_its_line(own_problem, keys, said):
    with pytest.raises(InputError, match=said) as refusal:
        problem = own_problem(
            "blocks", "a - block", "(on-table a) (clear a) (hand-empty)", "(clear a)", f"[objects.a]\n{keys}"
        )
        lay_out(problem, load_robot(), np.random.default_rng(0))
    assert "own.toml:" in str(refusal.value)
