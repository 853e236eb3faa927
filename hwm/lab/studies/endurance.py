"""Many runs at once, many runs in a row, and a task ten times the usual size."""

from __future__ import annotations

import gc
import os
import subprocess
import sys
import time
import tracemalloc
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from hwm.bench.tables import Record, markdown_table
from hwm.data.procedural.workshop import write_tower
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study
from hwm.robot.robot_file import load_robot
from hwm.tasks.layout.generate import lay_out
from hwm.tasks.problem import load_problem

_AT_ONCE, _WARM_UP = 8, 10


def crowd(seeds: range) -> Record:
    """How many runs, started together in one folder, end exactly as they do alone."""
    with TemporaryDirectory(prefix="hwm-crowd-") as folder:
        command = [sys.executable, "-Pm", "hwm", "run", "blocks/tower-3", "--seed"]
        quiet = subprocess.DEVNULL
        for process in [
            subprocess.Popen([*command, str(k)], cwd=folder, stdout=quiet, stderr=quiet) for k in seeds
        ]:
            process.wait()
        together = [np.load(file)["commands"] for file in Path(folder).glob("runs/*/trajectory.npz")]
    alone = [run_episode(load_problem("blocks/tower-3"), Settings(seed=k)).trace.commands for k in seeds]
    return {"same": sum(any(np.array_equal(ours, theirs) for theirs in together) for ours in alone)}


def marathon(seeds: range) -> Record:
    """Resident memory in [MB] after each episode of one process. Linux only."""
    sizes = []
    for seed in seeds:
        run_episode(load_problem("blocks/tower-3"), Settings(seed=seed))
        gc.collect()
        sizes.append(
            int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 2**20
        )
    return {"sizes": sizes}


def scaling(blocks: int) -> Record:
    """CPU seconds and peak Python memory for reading and laying out towers of six."""
    with TemporaryDirectory(prefix="hwm-scaling-") as folder:
        files, robot, found = write_tower(Path(folder), blocks, stacked=6), load_robot(), {}
        for traced in (False, False, True):  # The first time loads libraries, and tracing slows things down.
            (tracemalloc.start if traced else gc.collect)()
            started = time.process_time()
            problem = load_problem(*files)
            read = time.process_time()
            lay_out(problem, robot, np.random.default_rng(0))
            if not traced:
                found = {"read_s": read - started, "layout_s": time.process_time() - read}
        peak = tracemalloc.get_traced_memory()[1] / 2**20
        tracemalloc.stop()
    return {"blocks": blocks, "peak_mb": peak, **found}


def run(study: Study) -> str:
    (together,) = study.each(crowd, [range(study.first_seed, study.first_seed + _AT_ONCE)])
    sizes = study.each(marathon, [study.seeds(200)])[0]["sizes"]
    early = min(_WARM_UP, len(sizes))
    rows = [
        {
            "Blocks": str(each["blocks"]),
            "Reading (ms)": f"{1000 * each['read_s']:.0f}",
            "Laying out (ms)": f"{1000 * each['layout_s']:.0f}",
            "Peak (MB)": f"{each['peak_mb']:.1f}",
        }
        for each in study.each(scaling, [12, 120])
    ]
    return (
        f"Runs at once that end as they do alone: {together['same']}/{_AT_ONCE}.\n\n"
        f"Resident memory: {sizes[0]:.0f} MB after the first episode, {sizes[early - 1]:.0f} MB after {early}, "
        f"and {sizes[-1]:.0f} MB after {len(sizes)}.\n\n{markdown_table(rows)}"
    )
