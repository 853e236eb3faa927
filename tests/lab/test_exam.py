"""The exam's adapter, against a stand-in that answers as KinDER does."""

import sys
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import pytest

from hwm.bridges.kinder.environment import KinderEnvironment
from hwm.bridges.kinder.link import Answer, KinderProcess
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.geometry.pose import Pose
from hwm.lab.exam.__main__ import main, marks, record
from hwm.lab.exam.sitting import sit
from hwm.robot.robot_file import load_robot
from hwm.world.protocols import Command

ROBOT_FILE = bundled_folder("assets") / "exam" / "gen3.toml"
HALVES = {
    "target_region": (0.04, 0.03, 0.005),
    "target_block": (0.032, 0.024, 0.025),
    "obstruction0": (0.025, 0.015, 0.02),
}


class StandIn:
    """KinDER's frame, features and grasping rule, without its collisions."""

    def __init__(self, generous: bool = True, jammed: bool = False) -> None:
        self.robot, self.generous, self.jammed, self.resets = load_robot(ROBOT_FILE), generous, jammed, 0

    def reset(self, task: str, seed: int) -> Answer:
        self.resets, self.base, self.joints = self.resets + 1, -0.12, self.robot.home
        self.held: tuple[str, Pose] | None = None
        self.poses = {
            "target_region": Pose.at((0.3, 0.15, 0.08)),
            "target_block": Pose.at((0.35, -0.2, 0.1)),
            "obstruction0": Pose.at((0.342, 0.15, 0.105)),  # Its centre is past the region's edge.
        }
        return self._answer()

    def step(self, action: Sequence[float]) -> Answer:
        assert len(action) == 11 and np.abs(action[:10]).max() <= 0.2
        self.base += action[0]
        self.joints = self.joints if self.jammed else self.joints + action[3:10]
        hand = self.robot.tool(self.joints).shifted((self.base + 0.1199, 0, 0.075))
        if self.held:
            self.poses[self.held[0]] = hand @ self.held[1]
        for name, pose in self.poses.items():
            if not self.held and action[10] < 0 and (np.abs(pose.local(hand.position)) < HALVES[name]).all():
                self.held = name, hand.inverse() @ pose
        self.held = None if action[10] > 0 else self.held
        return self._answer()

    def _answer(self) -> Answer:
        robot = {"pos_base_x": self.base, "pos_base_y": 0.0, "finger_state": 0.3 if self.held else 0.0}
        objects = {"robot": robot | {f"joint_{k + 1}": q for k, q in enumerate(self.joints)}}
        keys = [f"pose_{k}" for k in ("x", "y", "z", "qx", "qy", "qz", "qw")]
        keys += ["half_extent_x", "half_extent_y", "half_extent_z", "grasp_active"]
        for name, pose in self.poses.items():
            grasped = self.held is not None and self.held[0] == name
            objects[name] = dict(zip(keys, (*pose.as_array(), *HALVES[name], grasped), strict=True))
        there = self.poses["target_block"].distance(Pose.at((0.3, 0.15, 0.11))) < 0.012
        return Answer(objects, self.generous and there and not self.held, (0.3, 0, -0.175, 0.2, 0.4, 0.25))


def test_the_hand_is_where_kinder_has_it() -> None:
    # Read from KinDER: its tool frame, 43 mm short of ours, with the arm's base 75 mm below the table top.
    joints = np.array([0.5, -0.35, -np.pi, -2.5, 0.0, -0.87, np.pi / 2])
    theirs = Pose.from_array((0.135409, -0.072495, 0.217460, 0.858477, 0.509240, 0.030997, 0.052255))
    expected = theirs.shifted((0.0001, 0, -0.075)) @ Pose.at((0, 0, 0.043), np.pi / 2)
    ours = load_robot(ROBOT_FILE).tool(joints)
    assert ours.distance(expected) < 2e-5
    assert ours.angle(expected) < 1e-3


def test_the_agent_finds_out_that_it_must_clear_the_region() -> None:
    sitting = sit(StandIn(), 1, Settings(predictor="sampled"))
    assert sitting.success
    assert sitting.actions == [
        "(pick obstruction0)",
        "(put-down obstruction0)",
        "(pick target_block)",
        "(place target_block)",
    ]


def test_only_the_examiner_can_pass_the_agent() -> None:
    sitting = sit(StandIn(generous=False), 1, Settings(predictor="sampled"))
    assert not sitting.success
    assert sitting.failure is not None and "own verdict is no" in sitting.failure


def test_a_motion_that_is_taken_back_is_counted() -> None:
    world = KinderEnvironment(StandIn(jammed=True), "any", 0)
    before = world.sense().joints
    assert (world.step(Command(before + 0.05, 0.05)).joints == before).all()
    assert world.undone == 1


def test_a_recorded_episode_is_not_run_again(tmp_path: Path) -> None:
    examiner = StandIn()
    first, second = (record(examiner, 1, "sampled", 0, tmp_path) for _ in range(2))
    assert first == second and examiner.resets == 1
    assert "| 1/2 |" in marks(1, "sampled", [first, {**first, "success": False}])


def test_a_missing_interpreter_is_bad_input(tmp_path: Path, capsys: pytest.CaptureFixture[str]) -> None:
    assert main(["--python", str(tmp_path / "absent"), "--out", str(tmp_path)]) == 2
    assert "make exam" in capsys.readouterr().err


def test_an_interpreter_without_kinder_says_so() -> None:
    with (
        pytest.raises(InputError, match="No module named 'kinder'"),
        KinderProcess(Path(sys.executable)) as far,
    ):
        far.reset("kinder/Obstruction3D-o0-v0", 0)
