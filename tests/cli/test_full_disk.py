"""A limit on the size of a file stands in for a full disk."""

import json
import os
import resource
import shutil
import signal
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path

import h5py
import numpy as np
import pytest

from hwm.data import shards
from hwm.data.export import export
from hwm.files import hdf5
from hwm.files.storage import OutputError
from hwm.records.pictures.film import write_film

PAIR = "collect domain.pddl pair.pddl --out data/set --json"


@contextmanager
def room(size):
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    with pytest.MonkeyPatch.context() as patch:
        # Python would keep a cut-off .pyc, and fail on it in every later run.
        patch.setattr(sys, "dont_write_bytecode", True)
        patch.setenv("PYTHONDONTWRITEBYTECODE", "1")
        resource.setrlimit(resource.RLIMIT_FSIZE, (size, before[1]))
        try:
            yield
        finally:
            resource.setrlimit(resource.RLIMIT_FSIZE, before)


def files():
    return sorted(str(file.relative_to("data")) for file in Path("data").rglob("*") if file.is_file())


@pytest.fixture
def collect(hwm, monkeypatch):
    """Runs the command with only so much room. Each episode is made once, here, and with no limit."""
    made, unlimited = {}, resource.getrlimit(resource.RLIMIT_FSIZE)[0]

    def run_jobs(work, seeds, **_):
        for seed in seeds:
            with room(unlimited):
                made[seed] = made.get(seed) or work(seed)
            yield seed, made[seed]

    def call(options, size=unlimited):
        with room(size):
            return hwm(f"{PAIR} {options}")

    monkeypatch.setattr(shards, "run_jobs", run_jobs)
    monkeypatch.setattr(export, "run_jobs", run_jobs)
    return call


def assert_clear(ending):
    assert ending.code == 1 and ending.json["failure"]["kind"] == "output"
    assert "Cannot write data/set" in ending.err and "Free some space" in ending.err
    assert "the same command goes on" in ending.err and "Traceback" not in ending.err


@pytest.mark.parametrize("kind", ["--no-images", "--explore", "--format robomimic --image-size 16"])
def test_a_collection_outlasts_a_full_disk(collect, kind):
    assert_clear(collect(f"{kind} --episodes 1", 8000))
    assert os.listdir("data") == []

    assert collect(f"{kind} --episodes 1").code == 0
    first = Path("data/set").read_bytes()
    assert_clear(collect(f"{kind} --episodes 2", int(1.4 * len(first))))  # Room for an episode, not to merge.
    assert files() == ["set", "set.parts/1000001.h5"] and Path("data/set").read_bytes() == first

    resumed = collect(f"{kind} --episodes 2")
    assert resumed.code == 0 and "2 are done already" in resumed.err and files() == ["set"]
    with h5py.File("data/set") as file:
        assert len(file["data" if "format" in kind else "episodes"]) == 2


def test_lerobots_folder_keeps_only_whole_episodes(collect):
    pytest.importorskip("pyarrow")
    kind = "--format lerobot --image-size 16"
    assert collect(f"{kind} --episodes 1").code == 0
    whole, row = files(), next(Path("data/set/meta/episodes").rglob("*.parquet"))
    assert_clear(collect(f"{kind} --episodes 2", row.stat().st_size - 2000))  # That is written last.
    assert files() == whole
    assert collect(f"{kind} --episodes 2").code == 0
    assert json.loads(Path("data/set/meta/info.json").read_text())["total_episodes"] == 2

    shutil.rmtree("data/set")
    Path("data/set/meta").mkdir(parents=True)  # What is left if the very first file had no room.
    assert collect(f"{kind} --episodes 1").code == 0


def test_a_video_with_no_room_says_so():
    noise = np.random.default_rng(0).integers(256, size=(20, 64, 64, 3), dtype=np.uint8)
    with room(5000), pytest.raises(OutputError, match="data/film.mp4.*Free some space"):
        write_film(Path("data/film.mp4"), noise, 20)
    assert files() == []


def test_training_names_the_file_that_had_no_room(hwm):
    data = Path(__file__).parents[1] / "keyframes/format1/pair.h5"
    with room(50_000):
        ending = hwm(f"train {data} --steps 1 --out data/model.safetensors")
    assert ending.code == 1 and "Cannot write data/model" in ending.err and "Free some space" in ending.err
    assert files() == []


def test_hdf5_ends_its_process_well_wherever_the_room_ends():
    script = """
import resource, h5py, numpy as np
from pathlib import Path
from hwm.files.hdf5 import write_hdf5
from hwm.files.storage import OutputError

def fill(file):
    for k in range(30):
        file.create_dataset(f"{k}/x", data=np.arange(9000.0) + k, compression="gzip").attrs["k"] = "text"
    file.flush()
    assert all(file[f"{k}/x"][0] == k for k in range(30))

for size in range(0, 400_000, 21_000):
    resource.setrlimit(resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY))
    try:
        write_hdf5(Path("data/set"), fill)
    except OutputError:
        print("refused")
"""
    done = subprocess.run([sys.executable, "-B", "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout.split(), done.stderr) == (0, ["refused"] * 20, "")
    assert files() == []


def test_ctrl_c_stops_a_long_write_and_leaves_nothing():
    def endless(file):
        for k in range(10**5):
            file[str(k)] = np.zeros(10)
            if k == 50:
                os.kill(os.getpid(), signal.SIGINT)
            yield

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with pytest.raises(KeyboardInterrupt):
            hdf5.write_hdf5(Path("data/set"), endless)
    finally:
        signal.signal(signal.SIGINT, before)
    assert files() == []


def test_a_planner_with_no_room_is_not_scored(hwm):
    bench = "bench blocks/tower-12 --seeds 1 --predictor sampled --out data --json"
    hwm("imagine domain.pddl pair.pddl --predictor sampled")  # The kernels are compiled while there is room.
    with room(24_576):  # Enough for the simulator's files, but not for the planner's.
        ending = hwm(bench)
    assert ending.code == 1 and "TMPDIR" in ending.err and files() == ["bench.json"]


@pytest.mark.parametrize(
    ("command", "size", "named"),
    [
        ("plan blocks/tower-12", 4096, "temporary folder"),
        ("run domain.pddl pair.pddl --out data", 8192, "temporary folder"),
        ("run domain.pddl pair.pddl --out data", 2000, "Cannot write to data"),
        ("run domain.pddl pair.pddl --memory data/new.db", 4096, "Cannot write data/new.db"),
        ("init domain.pddl pair.pddl", 300, "Cannot write pair.toml"),
    ],
)
def test_whatever_has_no_room_is_named(hwm, command, size, named):
    with room(size):
        ending = hwm(command)
    assert ending.code == 1 and named in ending.err and "Free some space" in ending.err
