"""What robomimic's stock templates read from an export, and what its rollouts call."""

import json
import subprocess
import sys

import h5py
import numpy as np
import pytest

from hwm.cli.app import main

gymnasium = pytest.importorskip("gymnasium")


def test_an_export_has_what_the_templates_read_and_repeats_in_a_rollout(tmp_path, monkeypatch):
    from hwm.robomimic import RobomimicEnv

    line = f"collect blocks/tower-3 --format robomimic --episodes 2 --image-size 16 --out {tmp_path / 'made.hdf5'}"
    assert main(line.split()) == 0
    with h5py.File(
        (tmp_path / "made.hdf5").rename(tmp_path / "moved.hdf5"), swmr=True, libver="latest"
    ) as file:
        assert [list(file["mask"][split]) for split in ("train", "valid")] == [[b"demo_0"], [b"demo_1"]]
        demo, description = file["data/demo_1"], json.loads(file["data"].attrs["env_args"])
        for key, rows in demo["obs"].items():
            assert np.array_equal(demo["next_obs"][key], np.concatenate([rows[1:], rows[-1:]])), key
        actions, objects, seed = demo["actions"][()], demo["obs/object"][()], demo.attrs["seed"]

    env = RobomimicEnv(description["env_name"], lang=None, render=False, **description["env_kwargs"])
    monkeypatch.setattr(np.random, "randint", lambda _: seed)
    seen = [env.reset()["object"], *(env.step(action)[0]["object"] for action in actions)]
    assert np.allclose(seen[:-1], objects, atol=1e-5) and env.is_success() == {"task": True}
    assert env.render(mode="rgb_array", height=64, width=64).shape == (64, 64, 3)


@pytest.mark.parametrize("name", ["Task-v0", "Manipulation-v0"])
def test_an_environment_shows_its_attributes_and_may_be_left_open(name):
    program = f"""
import gymnasium
env = gymnasium.make("hwm.gym:hwm/{name}", task="blocks/tower-3", predictor="sampled")
env.reset(seed=0)
env.step(env.action_space.sample())
print(len(env.object_names), len(getattr(env, "max_velocity", ())))
"""
    done = subprocess.run(
        [sys.executable, "-W", "default::ResourceWarning", "-c", program], capture_output=True, text=True
    )
    assert (done.returncode, done.stderr) == (0, "") and done.stdout.split() == [
        "3",
        "7" if "Task" in name else "0",
    ]
