"""The exam's adapter, against a stand-in that answers as KinDER does."""

import sys
from pathlib import Path

import numpy as np
import pytest
from kinder_stand_in import ROBOT_FILE, StandIn

from hwm.bridges.kinder.client import KinderClient
from hwm.bridges.kinder.environment import KinderEnvironment
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.geometry.pose import Pose
from hwm.lab.exam.__main__ import main, marks, record
from hwm.lab.exam.episode import run_exam_episode
from hwm.robot.robot_file import load_robot
from hwm.world.protocols import Command

KINDER = Path(__file__).parents[2] / ".venv-exam" / "bin" / "python"


def test_the_hand_is_where_kinder_has_it() -> None:
    # Read from KinDER: its tool frame, 43 mm short of ours, with the arm's base 75 mm below the table top.
    joints = np.array([0.5, -0.35, -np.pi, -2.5, 0.0, -0.87, np.pi / 2])
    theirs = Pose.from_array((0.135409, -0.072495, 0.217460, 0.858477, 0.509240, 0.030997, 0.052255))
    expected = theirs.shifted((0.0001, 0, -0.075)) @ Pose.at((0, 0, 0.043), np.pi / 2)
    ours = load_robot(ROBOT_FILE).tool(joints)
    assert ours.distance(expected) < 2e-5
    assert ours.angle(expected) < 1e-3


def test_the_agent_finds_out_that_it_must_clear_the_region() -> None:
    episode = run_exam_episode(StandIn(), "o1", Settings(predictor="sampled"))
    assert episode.success
    assert episode.actions == [
        "(pick obstruction0)",
        "(put-down obstruction0)",
        "(pick target_block)",
        "(place target_block)",
    ]


def test_only_the_examiner_can_pass_the_agent() -> None:
    episode = run_exam_episode(StandIn(generous=False), "o1", Settings(predictor="sampled"))
    assert not episode.success
    assert episode.failure is not None and "own verdict is no" in episode.failure


def test_a_motion_that_is_taken_back_is_counted() -> None:
    world = KinderEnvironment(StandIn(jammed=True), "any", 0)
    before = world.sense().joints
    assert (world.step(Command(before + 0.05, 0.05)).joints == before).all()
    assert world.undone == 3 and world.steps == 4


def test_a_recorded_episode_is_not_run_again(tmp_path: Path) -> None:
    examiner = StandIn()
    first, second = (record(examiner, "o1", "sampled", 0, tmp_path) for _ in range(2))
    assert first == second and examiner.resets == 1
    assert "| 1/2 |" in marks("o1", "sampled", [first, {**first, "success": False}])


def test_a_missing_interpreter_is_bad_input(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["--python", str(tmp_path / "absent"), "--out", str(tmp_path)]) == 2
    assert "make exam" in capsys.readouterr().err


def test_an_interpreter_without_kinder_says_so() -> None:
    with (
        pytest.raises(InputError, match="No module named 'kinder'"),
        KinderClient(Path(sys.executable)) as server,
    ):
        server.reset("kinder/Obstruction3D-o0-v0", 0)


@pytest.mark.skipif(not KINDER.exists(), reason="needs `make exam`")
def test_a_square_and_two_triangles_are_packed() -> None:
    with KinderClient(KINDER) as examiner:
        episode = run_exam_episode(examiner, "p3", Settings(seed=12))
    assert episode.success and not episode.troubles
