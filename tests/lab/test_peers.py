"""The comparison of controllers is fair only if both are given the same world."""

import numpy as np
import pytest
import torch

from hwm.collision.tolerances import HORIZON
from hwm.geometry.pose import Array
from hwm.lab.studies import peers
from hwm.lab.studies.__main__ import main
from hwm.lab.studies.peers_mppi import RolloutCost
from hwm.lab.studies.peers_reaches import MARGIN, ReachProblem, draw_problem, drive
from hwm.motion.control import Reach
from hwm.motion.mpc import QpController
from hwm.robot.robot_file import load_robot


@pytest.fixture(scope="module")
def problem() -> ReachProblem:
    return draw_problem(load_robot(), 100)


def test_the_peer_has_our_kinematics_and_our_distances(problem: ReachProblem) -> None:
    near, robot = problem.surroundings, problem.surroundings.robot
    least = np.full((len(near.spheres), len(near.names)), MARGIN)
    cost = RolloutCost(Reach(problem.start[None], problem.goal.matrix[None], near, least, 1.5))
    path = problem.start + np.random.default_rng(0).normal(0, 0.4, (60, len(problem.start)))
    frames = cost.frames(torch.tensor(path, dtype=torch.float32))
    assert frames[:, -1].numpy() == pytest.approx(robot.tools(path)[:, :3], abs=1e-5)
    ours = near.gaps(path)[1].min(axis=(1, 2))
    assert ours.min() < 0 < ours.max()
    assert np.minimum(cost.clearance(frames).amin(1).numpy() + MARGIN, HORIZON) == pytest.approx(
        ours, abs=1e-5
    )


def test_the_mpc_gets_round_a_box_with_only_the_goal_to_go_by(problem: ReachProblem) -> None:
    outcome = drive(QpController(), problem)
    assert outcome.error < 1e-4
    assert outcome.clearance > 0


def test_a_controller_that_stands_still_is_charged_the_whole_way(problem: ReachProblem) -> None:
    class Still:
        def velocity(self, reach: Reach, tick: int, joints: Array, last_velocity: Array) -> Array:
            return 0 * joints

    assert drive(Still(), problem).error > 0.29


def test_without_the_peer_it_says_how_to_get_it(monkeypatch, capsys, tmp_path) -> None:
    monkeypatch.setattr(peers, "find_spec", lambda name: None)
    assert main(["peers", "--out", str(tmp_path)]) == 2
    assert "make peers" in capsys.readouterr().err
