"""A step is labelled `learned` only if the network gave all of its keyframes."""

from pathlib import Path
from types import SimpleNamespace

import pytest

from hwm.agent.journal import Attempt
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.keyframes.weights import load_model
from hwm.records.pictures.panels import imagined_moments
from hwm.tasks.problem import load_problem
from hwm.world.subgoal import Move

CASES = Path(__file__).parents[1] / "goals" / "cases"


@pytest.mark.parametrize(
    ("moves", "step"),
    [
        ([], "none"),
        (["learned", "learned"], "learned"),
        (["sampled", "learned"], "sampled"),
        (["mixed", "learned"], "mixed"),
        (["custom", "learned"], "mixed"),
    ],
)
def test_a_step_bears_a_predictors_name_only_if_all_its_moves_do(moves, step):
    efforts = [
        SimpleNamespace(
            motion_plan=SimpleNamespace(move=Move("grasp", "a"), candidate=SimpleNamespace(source=each))
        )
        for each in moves
    ]
    assert Attempt(None, 0.0, 0, efforts=efforts).source == step


@pytest.fixture(scope="module")
def threading():
    """A ring is imagined onto a peg. The way down the peg comes from geometry."""
    problem = load_problem(CASES / "ring-on-peg" / "domain.pddl", CASES / "ring-on-peg" / "problem.pddl")
    episode = run_episode(problem, Settings(predictor="learned"), execute=False)
    assert episode.failure is None
    return episode


def test_the_way_into_a_goal_pose_is_not_the_networks():
    problem = load_problem(CASES / "flip-box" / "domain.pddl", CASES / "flip-box" / "problem.pddl")
    episode = run_episode(problem, Settings(), execute=False)
    led_in = [
        moment
        for moment in imagined_moments(episode.agenda)
        if moment.motion_plan.move.spot is not None and moment.motion_plan.move.spot.way_in
    ]
    assert any(moment.motion_plan.candidate.source == "mixed" for moment in led_in)
    for moment in led_in:
        assert moment.motion_plan.candidate.source != "learned"
        if moment.index < len(moment.motion_plan.move.spot.way_in):
            assert moment.source == "sampled"
    assert any(moment.source == "learned" for moment in led_in)


def test_the_way_off_a_peg_is_not_the_networks(threading):
    grasp, place = (way for entry in threading.agenda for way in entry.motion_plans)
    predictor = load_model().predictors()[1]
    scene = threading.layout.scene
    from_the_table = predictor.predict(scene, grasp.segments[0].state, grasp.move)
    from_the_peg = predictor.predict(scene, place.end, grasp.move)
    assert {each.source for each in from_the_table} == {"learned"}
    assert {each.source for each in from_the_peg} == {"mixed"}
    sources = [keyframe.source for keyframe in from_the_peg[0].keyframes]
    assert (sources[0], sources[-1]) == ("learned", "sampled")
