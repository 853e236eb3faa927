"""Where the time goes, as ratios measured side by side. All but those of CPU time need two idle cores."""

from __future__ import annotations

import compileall
import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from hwm.agent.deciding import cpu_seconds
from hwm.bench.tables import markdown_table
from hwm.data.procedural.workshop import write_tower
from hwm.episode.episode import LiveEpisode, run_episode
from hwm.episode.record import Episode
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study
from hwm.symbolic import fast_downward
from hwm.tasks.catalogue import locate_problem
from hwm.tasks.problem import Problem, load_problem
from hwm.workers.local_pool import ONE_THREAD

_IMPORTS = "import torch, pybullet, numba, pydantic, daqp"
_TASK = "blocks/tower-6"
_PLANNED = (_TASK, "blocks/tower-12")  # The second is too large to do without the engine.


def _cpu(*arguments: str, folder: Path | None = None) -> float:
    started = cpu_seconds()
    subprocess.run(
        [sys.executable, *arguments], capture_output=True, check=True, cwd=folder, env=os.environ | ONE_THREAD
    )
    return cpu_seconds() - started


def _episode_cpu(problem: Problem, seed: int) -> float:
    """Return the CPU seconds of planning and execution alone, without imports, loading, layout or writing."""
    with closing(LiveEpisode(problem, Settings(seed=seed))) as live:
        started = cpu_seconds()
        live.prepare()
        live.execute()
        live.judge()
        return cpu_seconds() - started


def commands(problem: Problem, seeds: range, folder: Path) -> dict[str, float]:
    """Measure the CPU time of `hwm run` and `hwm plan` against that of the work that they cannot do without."""
    # The libraries have their bytecode from pip. A checkout may have been kept from writing its own.
    compileall.compile_dir(Path(__file__).parents[2], quiet=1)
    runs = [
        (
            _cpu("-Pm", "hwm", "run", _TASK, "--seed", str(seed), "--out", str(folder / f"whole-{seed}")),
            _cpu("-Pc", "import torch, pybullet, numba"),
            _episode_cpu(problem, seed),
        )
        for seed in seeds
    ]
    figures = {
        "`hwm run`, CPU (s)": median(whole for whole, _, _ in runs),
        "Importing torch, pybullet and numba, CPU (s)": median(imports for _, imports, _ in runs),
        "Planning and execution, CPU (s)": median(episode for _, _, episode in runs),
        "`hwm run` / those two": median(whole / (imports + episode) for whole, imports, episode in runs),
    }
    for name in _PLANNED:
        for file, copy in zip(locate_problem(name), ("domain.pddl", "problem.pddl"), strict=True):
            shutil.copyfile(file, folder / copy)
        figures[f"`hwm plan {name}` / Fast Downward alone, CPU"] = median(
            _cpu("-Pm", "hwm", "plan", name) / _cpu(*fast_downward.command()[1:], folder=folder)
            for _ in seeds
        )
    return figures


def _timed(*arguments: str) -> tuple[float, str]:
    started = time.perf_counter()
    done = subprocess.run(
        [sys.executable, *arguments], capture_output=True, text=True, check=True, env=os.environ | ONE_THREAD
    )
    return time.perf_counter() - started, done.stdout


def _first_motion(folder: Path) -> float:
    """Return the seconds from the start of `hwm run` to its first motion.

    That is the time at which its result is written, less the time spent executing.
    """
    started = time.time()
    timing = json.loads(_timed("-Pm", "hwm", "run", _TASK, "--json", "--out", str(folder))[1])["timing"]
    return (folder / "result.json").stat().st_mtime - started - timing["execute_s"]


def _step_cost(problem: Problem, seeds: range) -> float:
    episodes = [run_episode(problem, Settings(seed=seed)) for seed in seeds]
    return median((e.timing["cpu_s"] - e.timing["physics_s"]) / len(e.journal.attempts) for e in episodes)


def _shares(episodes: list[Episode]) -> dict[str, float]:
    times = [episode.timing for episode in episodes]
    return {
        "`execute_s` / (physics + rendering)": median(
            t["execute_s"] / (t["physics_s"] + t["render_s"]) for t in times
        ),
        "Simulated time / `execute_s`": median(t["simulated_s"] / t["execute_s"] for t in times),
        "Simulated time / whole episode": median(t["simulated_s"] / t["wall_s"] for t in times),
        "Robot time of a pick and place (s)": median(
            2 * e.journal.attempts[-1].end / len(e.journal.attempts) for e in episodes
        ),
        "MPC tick, p50 (ms)": median(t["mpc_ms_p50"] for t in times),
        "MPC tick, p99 (ms)": median(t["mpc_ms_p99"] for t in times),
    }


def run(study: Study) -> str:
    import torch

    torch.set_num_threads(1)
    seeds, task = study.seeds(5), load_problem(_TASK)
    run_episode(task, Settings())  # Loads what is loaded on first use.
    figures = _shares([run_episode(task, Settings(seed=seed)) for seed in seeds])
    with TemporaryDirectory(prefix="hwm-speed-") as name:
        folder = Path(name)
        # A process's CPU time varies by a third on a shared machine, so these get more turns.
        figures |= commands(task, range(seeds.start, seeds.start + 3 * len(seeds)), folder)
        tall, short = (_step_cost(load_problem(*write_tower(folder, n)), seeds[:3]) for n in (17, 4))
        figures["CPU a step without physics, 17 blocks / 4"] = tall / short
        figures["`hwm --help` (s)"] = median(_timed("-Pm", "hwm", "--help")[0] for _ in seeds)
        starts = [
            (_timed("-Pc", f"{_IMPORTS}, os; os._exit(0)")[0], _first_motion(folder / str(k))) for k in seeds
        ]
        figures["Importing the libraries (s)"], figures["First motion, from the command (s)"] = map(
            median, zip(*starts, strict=True)
        )
        bench = "-Pm", "hwm", "bench", _TASK, "--seeds", str(8 * len(seeds))
        one, two = (_timed(*bench, "--jobs", jobs, "--out", str(folder / f"jobs-{jobs}"))[0] for jobs in "12")
        figures["Episodes a second, two jobs / one"] = one / two
    return markdown_table([{"Measure": title, "Median": f"{value:.2f}"} for title, value in figures.items()])
