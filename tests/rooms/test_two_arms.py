"""Two arms: handing over, lifting together, and working at once."""

from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.errors import InputError
from hwm.lab.yardstick.running import run_start
from hwm.lab.yardstick.starts import Start

HANDOVER = Path(__file__).parents[1] / "cases" / "verdicts" / "handover-with-one-arm"
BARE = "package://pybullet_data/kuka_iiwa/model.urdf"


def path_of(result, name):
    trajectory = result.trajectory
    return trajectory["object_poses"][:, list(trajectory["object_names"]).index(name), :3]


def is_held_aloft_by_both(result, name, reach):
    path, trajectory = path_of(result, name), result.trajectory
    near = np.linalg.norm(trajectory["hand_poses"][:, :, :3] - path[:, None], axis=2) < reach
    squeezed = trajectory["hand_openings"] < 0.04
    return ((near & squeezed).all(axis=1) & (path[:, 2] > path[0, 2] + 0.05)).any()


def test_a_handover_is_real_and_the_run_replays(tmp_path):
    result = hwm.run(hwm.load(HANDOVER / "domain.pddl", HANDOVER / "problem.pddl"), robot="dual-panda")
    assert result.success and not result.breaches and not result.hands_merged, result.failure
    assert list(result.trajectory["hand_names"]) == ["left", "right"]
    assert (result.trajectory["hand_poses"][:, 0] == result.trajectory["gripper_pose"]).all()
    assert is_held_aloft_by_both(result, "baton", 0.11)
    result.save(tmp_path / "run")
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_what_is_too_heavy_for_one_hand_is_lifted_by_two():
    result = hwm.run("trays/heavy", invention=False)
    assert result.success and not result.breaches, result.failure
    assert is_held_aloft_by_both(result, "platter", 0.25)


@pytest.mark.parametrize("seed", [10000, 10001], ids=["tips between the hands", "one hand would tip it up"])
def test_a_tray_that_is_laden_to_one_side_is_served(seed):
    result = hwm.run("trays/load-and-serve", seed=seed)
    assert result.success and not result.harm, result.failure


def test_two_hands_take_the_grasps_that_the_placement_was_imagined_with():
    assert run_start(Start(Path(__file__).parents[1] / "yardstick", "arms/trays-laden"))["first_try"]


def test_steps_that_do_not_depend_on_each_other_run_at_once(own_problem):
    scene = "".join(
        f"[objects.{name}]\nposition = [{x}, {y}]\n"
        for name, x, y in (("a", 0.4, 0.55), ("b", 0.55, 0.45), ("c", 0.4, -0.55), ("d", 0.55, -0.45))
    )
    init = "(hand-empty) " + " ".join(f"(on-table {x}) (clear {x})" for x in "abcd")
    task = own_problem("blocks", "a b c d - block", init, "(on a b) (on c d)", scene)
    result = hwm.run(task, robot="dual-panda", invention=False)
    assert result.success and not result.breaches, result.failure
    assert ((path_of(result, "a")[:, 2] > 0.07) & (path_of(result, "c")[:, 2] > 0.07)).any()


def test_two_arms_of_ones_own_relay_and_replay_without_their_file(tmp_path):
    (tmp_path / "pair.toml").write_text(
        f'urdf = "{BARE}"\ngripper = "parallel"\n'
        "[arms.left]\nposition = [-0.1, 0.45, 0]\n[arms.right]\nposition = [-0.1, -0.45, 0]\n"
    )
    result = hwm.run("relay/baton", robot=tmp_path / "pair.toml", invention=False)
    assert result.success and not result.breaches, result.failure
    result.save(tmp_path / "run")
    (tmp_path / "pair.toml").unlink()
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_a_hand_that_the_robot_lacks_is_named(tmp_path):
    (tmp_path / "binding.toml").write_text(
        '[predicates]\n"(on ?x ?s)" = "on ?x ?s"\n"(holding left ?x)" = "holding ?x first"\n'
        '"(holding right ?x)" = "holding ?x second"\n"(free ?h)" = "hand-empty third"\n'
    )
    with pytest.raises(InputError, match="the robot has no hand"):
        hwm.run(hwm.load("relay/baton", binding=tmp_path / "binding.toml"))
