"""Runs in KinDER itself, where `make kinder` has been run."""

import json
import subprocess

import numpy as np
import pytest

import hwm
from hwm.bridges.kinder.simulator import _SPARE
from hwm.bridges.kinder.suite import interpreter
from hwm.cli.app import main
from hwm.errors import InputError

REPEAT = """
import os, sys
os.environ.update(DISABLE_AUTO_DYNAMIC3D_SCENES_DOWNLOAD="1", MUJOCO_GL="osmesa")
import kinder, numpy
kinder.register_all_environments()
env = kinder.make(sys.argv[1] + "-v0")
env.reset(seed=3)
steps = [env.step(action)[2] for action in numpy.load(sys.argv[2])["native_actions"]]
open("step", "w").write(str(steps.index(True) + 1))
"""


@pytest.fixture(autouse=True)
def kinder():
    try:
        return interpreter()
    except InputError:
        pytest.skip("`make kinder` has not been run")


@pytest.mark.parametrize("task", ["kinder/Shelf3D-o1", "kinder/Packing3D-p1"])
def test_a_run_leaves_a_folder_whose_actions_repeat_it_in_stock_kinder(kinder, tmp_path, task):
    assert main(["run", task, "--seed", "3", "--out", str(tmp_path / "run")]) == 0
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    assert result["settings"]["perception"] == "state" and (tmp_path / "run" / "storyboard.png").exists()
    command = [kinder, "-c", REPEAT, task, tmp_path / "run" / "trajectory.npz"]
    subprocess.run(command, check=True, cwd=tmp_path)
    assert int((tmp_path / "step").read_text()) == result["native"]["success_step"]
    assert main(["replay", str(tmp_path / "run")]) == 0


def test_the_agent_is_told_no_mass_and_only_kinder_passes_it():
    result = hwm.run("kinder/Shelf3D-o1", timeout=60, plan=[], perception="masks")
    assert not result.success
    cube = result._episode.layout.scene.bodies["cube1"]
    assert cube.least.mass < cube.most.mass and not np.isclose(cube.mass, 0.1)


def test_a_benchmark_takes_all_variants_of_a_task(tmp_path):
    assert main(f"bench kinder/Table3D --limit 2 --seeds 1 --out {tmp_path}".split()) == 0
    assert json.loads((tmp_path / "summary.json").read_text())["total"]["successes"] == 2


@pytest.mark.parametrize(("name", "said"), [("Shelf3D", "Shelf3D-o2"), ("Shelve3D-o1", "Shelf3D-o1")])
def test_a_name_that_is_no_variant_gets_those_that_are(name, said):
    with pytest.raises(InputError, match=said):
        hwm.load(f"kinder/{name}")


@pytest.mark.parametrize(
    ("name", "said"), [("PrplLab3D-o1", "goal in code"), ("FrankaPickPlace3D-o1", "another robot")]
)
def test_a_task_that_hwm_cannot_read_is_refused_in_words(name, said):
    with pytest.raises(InputError, match=said):
        hwm.load(f"kinder/{name}")


def test_hwms_own_variant_draws_the_masses_from_the_seed_and_balances_them():
    with _SPARE.borrowed(interpreter()) as client:
        masses = [
            (client.call("reset", "BalanceBeam3D-o3", k), client.call("reweigh", k, 3.0))[1]
            for k in (0, 0, 2)
        ]
    assert masses[0] == masses[1] != masses[2] and 0.15 < masses[2]["large_block"] < 0.3
    assert hwm.run("kinder/BalanceBeam3D-o3-hwm_masses", seed=2, timeout=100).success
    # Here the beam is off balance until the last block is on.
    assert hwm.run("kinder/BalanceBeam3D-o3-hwm_masses", seed=10115, timeout=100).success
    with pytest.raises(InputError, match="no masses"):
        hwm.load("kinder/Table3D-o1-hwm_masses")
