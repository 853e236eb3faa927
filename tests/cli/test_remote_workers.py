"""Workers that have another current folder, and none of the caller's files."""

import json
import os
import pickle
import shutil
import zipfile
from pathlib import Path

import h5py
import numpy as np
import pytest
import trimesh

from hwm.agent.memory.store import Memory
from hwm.bench import runner
from hwm.bridges.libero.states import stored_states
from hwm.bridges.libero.suites import step_limit
from hwm.data import shards
from hwm.data.export import export
from hwm.errors import InputError
from hwm.keyframes.weights import shipped_weights
from hwm.robot.robot_file import load_robot
from hwm.workers.input_bundle import pack

FILES = "--robot in/arm.toml --binding in/meaning.toml --scene in/table.toml"
BENCH = f"bench . {FILES} --model in/net.safetensors --seeds 2 --json"


@pytest.fixture(autouse=True)
def inputs(workspace, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path_factory.getbasetemp() / "node"))
    Path("in/models").mkdir(parents=True)
    Path("binding.toml").rename("in/meaning.toml")
    shutil.copy(shipped_weights(), "in/net.safetensors")
    trimesh.creation.box((0.05, 0.045, 0.03)).export("in/models/brick.stl")
    Path("in/table.toml").write_text('[objects.a]\nfile = "models/brick.stl"\n')
    Path("in/arm.toml").write_text(
        'urdf = "package://pybullet_data/kuka_iiwa/model.urdf"\ngripper = "parallel"\nacceleration = 7.0\n'
    )


@pytest.fixture
def far_away(monkeypatch, tmp_path_factory):
    """Stands in for Ray: each job is pickled, and run while the caller's folder is gone."""
    home, away = Path.cwd(), tmp_path_factory.mktemp("away")

    def run_jobs(work, jobs, **_):
        for job in jobs:
            function, argument = pickle.loads(pickle.dumps((work, job)))
            os.chdir(away)
            hidden = home.rename(home.with_name(f"{home.name}-hidden"))
            try:
                outcome = function(argument)
            finally:
                os.chdir(hidden.rename(home))
            yield job, outcome

    for module in (runner, shards, export):
        monkeypatch.setattr(module, "run_jobs", run_jobs)


def records(folder):
    return [json.loads(file.read_text()) for file in sorted(Path(folder).glob("episodes/*/*.json"))]


def test_ray_gives_the_episodes_and_the_memory_of_local_workers(hwm):
    pytest.importorskip("ray")
    assert hwm(f"{BENCH} --memory here.db --out here").code == 0
    assert hwm(f"{BENCH} --memory there.db --out there --ray local").json["total"]["successes"] == 2
    for here, there in zip(records("here"), records("there"), strict=True):
        assert all(here[key] == there[key] for key in ("steps", "model_hash", "recalled_episode"))
        assert there["settings"] == here["settings"] | {"memory": "there.db"}
    assert there["recalled_episode"] == 1 and Memory("there.db").export() == Memory("here.db").export()


def test_a_bench_needs_no_shared_disk(hwm, far_away):
    Path("plans").mkdir()
    Path("plans/pair.plan").write_text("(pick-up b) (stack b a)")
    total = hwm(f"{BENCH} --seeds 1 --plans plans --memory m.db --out b --ray elsewhere").json["total"]
    assert (total["successes"], total["valid"]) == (1, 1) and len(Memory("m.db").export()["episodes"]) == 1


@pytest.mark.parametrize(
    "kind", ["--no-images", "--model in/net.safetensors", "--format robomimic --image-size 16"]
)
def test_a_collection_needs_no_shared_disk(hwm, far_away, kind):
    ending = hwm(
        f"collect domain.pddl pair.pddl {FILES} {kind} --episodes 1 --out d.h5 --ray elsewhere --json"
    )
    assert (ending.code, ending.json["episodes"], ending.json["failed"]) == (0, 1, 0)
    with h5py.File("d.h5") as file:
        assert "with arm" in file.attrs["hwm_source" if "format" in kind else "source"]


def test_searches_are_collected_far_away_too(hwm, far_away):
    ending = hwm("collect puzzles/toss --model shipped --episodes 1 --out d.h5 --ray elsewhere --json")
    assert (ending.code, ending.json["episodes"], ending.json["failed"]) == (0, 1, 0)
    with h5py.File("d.h5") as file:
        (episode,) = file["episodes"].values()
        assert len(episode["searches/000/outcomes"]) > 0


def test_a_robot_arrives_as_it_left():
    ours = load_robot("in/arm.toml")
    theirs = load_robot(pack((), None, None, "in/arm.toml").unpack().path("in/arm.toml"))
    assert theirs is not ours and theirs.name == "arm"
    assert all(np.array_equal(getattr(ours, key), getattr(theirs, key)) for key in ("home", "acceleration"))


def test_a_bddl_task_keeps_its_suite_and_its_stored_starts():
    for folder in ("bddl_files", "init_files"):
        Path(folder, "libero_goal").mkdir(parents=True)
    Path(name := "bddl_files/libero_goal/task.bddl").write_text("(define)")
    with zipfile.ZipFile("init_files/libero_goal/task.pruned_init", "w") as archive:
        archive.writestr("archive/data.pkl", pickle.dumps(np.eye(3) / 7, 2))
    copy = Path(pack([name], None, None, "panda").unpack().path(name))
    assert copy.is_absolute() and copy.read_text() == "(define)" and step_limit(copy) == 300
    assert np.array_equal(stored_states(copy), np.eye(3) / 7)


def test_bad_input_in_a_worker_is_never_scored(hwm, monkeypatch):
    def run_jobs(work, trials, **_):
        for trial in trials:
            yield trial, work(trial) if trial.settings.seed else InputError("no room", file="in/table.toml")

    line = "bench . --binding in/meaning.toml --predictor sampled --seeds 2 --out b"
    monkeypatch.setattr(runner, "run_jobs", run_jobs)
    ending = hwm(line)
    assert ending.code == 2 and "in/table.toml: no room" in ending.err and "seed 0, is not run" in ending.err
    summary = json.loads(Path("b/summary.json").read_text())
    assert (summary["planned"], summary["total"]["episodes"], summary["failures"]) == (2, 1, [])
    assert "1 are done already" in hwm(line).err


def test_a_worker_that_cannot_keep_its_inputs_says_so(hwm, far_away, monkeypatch, tmp_path_factory):
    (blocked := tmp_path_factory.mktemp("node") / "file").touch()
    monkeypatch.setenv("XDG_CACHE_HOME", str(blocked))
    ending = hwm(f"{BENCH} --out b --ray elsewhere")
    assert ending.json["failure"]["kind"] == "worker-unfit" and "XDG_CACHE_HOME" in ending.err
    assert records("b") == []
