"""What only a real process shows: its imports, its signals, its locale and its limits."""

import json
import os
import resource
import signal
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from hwm.api import kernels

HWM = [sys.executable, "-m", "hwm"]


def interrupt(line: str, after: str, number: int) -> tuple[int, Any, str]:
    """Signal a command once it has printed `after`. Its pipes close only if it leaves no child behind."""
    pipes: dict[str, Any] = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    # A test run that was started in the background hands down an ignored SIGINT.
    with subprocess.Popen(
        [*HWM, *line.split()], preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL), **pipes
    ) as process:
        assert process.stderr is not None and any(after in text for text in process.stderr)
        process.send_signal(number)
        out, err = process.communicate(timeout=60)
    return process.returncode, json.loads(out), err


@pytest.mark.parametrize(
    ("line", "unwanted"),
    [("--help", {"numpy", "rich"}), ("list", {"numpy"}), ("plan blocks/tower-3", set())],
)
def test_light_commands_import_nothing_heavy(line: str, unwanted: set[str]) -> None:
    script = f"import sys; from hwm.cli.app import main; assert not main({line.split()}); print(*sys.modules)"
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    assert not (unwanted | {"torch", "pybullet", "numba"}) & set(done.stdout.splitlines()[-1].split())


def test_blocks_are_stacked_without_importing_scipy(tmp_path) -> None:
    script = "import sys; from hwm.cli.app import main; assert not main(); print(*sys.modules)"
    for name in ("first", "later"):  # A first run may have kernels to compile, and hulls to work out.
        command = [sys.executable, "-c", script, "run", "blocks/tower-3", "--out", str(tmp_path / name)]
        done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert not {"scipy.spatial", "scipy.sparse", "scipy.linalg"} & set(done.stdout.splitlines()[-1].split())


def test_a_command_that_has_used_ompl_ends_quietly() -> None:
    script = "from hwm.cli.app import main; from ompl import base, geometric; main()"
    done = subprocess.run([sys.executable, "-c", script, "list"], capture_output=True, check=True)
    assert done.stderr == b""


def test_a_short_command_collects_no_garbage_even_as_it_ends() -> None:
    script = (
        "import gc; from hwm.cli.app import main; gc.collect(); before = gc.get_stats();"
        "assert not main(); kept = [[] for _ in range(1000)]; assert gc.get_stats() == before"
    )
    subprocess.run([sys.executable, "-c", script, "plan", "blocks/tower-3"], capture_output=True, check=True)


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_an_interrupted_run_keeps_what_it_recorded(number: int) -> None:
    line = "run blocks/tower-6 --predictor sampled --out run --json"
    code, document, err = interrupt(line, "  1/", number)
    assert (code, document["failure"]["kind"], document["success"]) == (130, "interrupted", False)
    assert "Interrupted" in err and "Traceback" not in err and document["steps"][0]["ok"]
    assert np.load("run/trajectory.npz")["time"][-1] >= document["steps"][0]["end"] - 1e-6


def test_an_interrupted_bench_keeps_its_episodes() -> None:
    line = "bench . --predictor sampled --seeds 50 --out b --json"
    code, summary, err = interrupt(line, " 1/50", signal.SIGTERM)
    assert code == 130 and "Traceback" not in err
    assert 1 <= summary["total"]["episodes"] == len(list(Path("b").glob("episodes/*/*"))) < 50


def test_a_full_disk_keeps_the_records_and_no_half_file(hwm: Callable[..., Any], monkeypatch) -> None:
    monkeypatch.setattr(sys, "dont_write_bytecode", True)  # Python would keep a cut-off .pyc.
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    hwm("imagine domain.pddl pair.pddl --predictor sampled")  # Caches are written before the limit is set.
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, before[1]))
    try:
        ending = hwm("run domain.pddl pair.pddl --predictor sampled --out run --json")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)
    assert ending.code == 1 and ending.json["success"] and "Free some space" in ending.err
    assert sorted(os.listdir("run")) == [
        "inputs",
        "layout.json",
        "plan.pddl",
        "result.json",
        "thoughts.json",
        "trajectory.npz",
    ]


@pytest.mark.skipif(os.geteuid() == 0, reason="root may write anywhere")
def test_a_read_only_folder_is_refused_before_the_run(hwm: Callable[..., Any]) -> None:
    Path("locked").mkdir(0o555)
    ending = hwm("run domain.pddl pair.pddl --predictor sampled --out locked")
    assert ending.code == 2 and "Permission denied" in ending.err and "Plan" not in ending.err


def test_an_ascii_locale_is_no_obstacle(edit: Callable[..., None]) -> None:
    edit("(clear a)", "(clear caf\u00e9)")
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    done = subprocess.run([*HWM, "plan", "domain.pddl", "pair.pddl"], env=environment, capture_output=True)
    assert done.returncode == 2 and rb"caf\xe9" in done.stderr


def test_compiling_is_announced_once() -> None:
    import numba

    told: list[str] = []
    with kernels.announced_compilation(told.append):
        assert numba.njit(lambda x: x + 1)(1) == numba.njit(lambda x: 2 * x)(1)
    assert told == [kernels.NOTICE]
