"""Environments and exports, for a robot with a base or with two arms."""

import json
from contextlib import closing

import h5py
import numpy as np
import pytest

import hwm
from hwm.cli.app import main

gymnasium = pytest.importorskip("gymnasium")


@pytest.mark.parametrize(("task", "columns"), [("errands/fetch", 10), ("relay/baton", 14)])
def test_exported_actions_repeat_their_episode(tmp_path, task, columns):
    out = tmp_path / "demos.hdf5"
    assert main(f"collect {task} --format robomimic --episodes 1 --image-size 16 --out {out}".split()) == 0
    with h5py.File(out) as file:
        made, demo = json.loads(file["data"].attrs["env_args"]), file["data/demo_0"]
        actions, seed, keys = demo["actions"][:], int(demo.attrs["seed"]), set(demo["obs"])
    assert actions.shape[1] == columns and np.abs(actions).max() <= 1
    with closing(gymnasium.make(made["env_name"], **made["env_kwargs"])) as env:
        seen, _ = env.reset(seed=seed)
        assert seen in env.observation_space and set(seen) <= keys
        assert any(env.step(action)[2] for action in actions)


def test_lerobot_names_each_hands_columns(tmp_path):
    pytest.importorskip("pyarrow")
    out = tmp_path / "demos"
    assert main(f"collect relay/baton --format lerobot --episodes 1 --image-size 16 --out {out}".split()) == 0
    features = json.loads((out / "meta" / "info.json").read_text())["features"]
    assert features["action"]["names"][6::7] == ["left_gripper", "right_gripper"]
    assert len(features["observation.state"]["names"]) == features["observation.state"]["shape"][0] == 16


@pytest.mark.parametrize("task", ["errands/fetch", "relay/baton"])
def test_a_policy_that_follows_the_waypoints_reaches_the_goal(task):
    with closing(hwm.make_env(task, predictor="sampled")) as env:
        (seen, _), over = env.reset(seed=1), False
        while not over:
            action = (seen["waypoint"] - seen["joints"]) / 0.05 / env.max_velocity
            seen, reward, over, *_ = env.step(np.clip(action, -1, 1).astype(np.float32))
            assert seen in env.observation_space
    assert reward == 1


def test_the_world_models_data_is_of_one_fixed_arm(tmp_path, capsys):
    assert main(f"collect relay/baton --episodes 1 --out {tmp_path / 'moves.h5'}".split()) == 2
    assert "one fixed arm" in capsys.readouterr().err
