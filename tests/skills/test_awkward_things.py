"""Whole episodes in which a thing lies so that no usual grasp serves."""

from pathlib import Path

import pytest

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.tasks.problem import load_problem

CASES = Path(__file__).parents[1] / "cases"


def run(case, **settings):
    problem = load_problem(CASES / case / "domain.pddl", CASES / case / "problem.pddl")
    return run_episode(problem, Settings(**settings))


def troubles(episode):
    return [e.trouble for attempt in episode.journal.attempts for e in attempt.efforts if e.trouble]


@pytest.mark.parametrize("predictor", ["auto", "sampled"])
def test_a_card_that_juts_out_over_the_tables_edge_is_taken_by_its_faces(predictor):
    episode = run("placing/card-over-edge", predictor=predictor)
    assert episode.success and not troubles(episode)


def test_a_bar_is_drawn_out_of_a_row_without_being_pressed_too_hard():
    episode = run("verdicts/force-row")
    assert episode.success and not troubles(episode) and not episode.breaches
