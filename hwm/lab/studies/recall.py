"""What memory saves on a stream of related clutter and packing tasks, each under fresh names and a fresh seed."""

from __future__ import annotations

import re
from pathlib import Path
from statistics import fmean
from tempfile import TemporaryDirectory

import numpy as np

from hwm.bench.suites import find_cases
from hwm.bench.tables import Record, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, rate
from hwm.tasks.problem import Problem, load_problem

_MEASURED = 0.4  # The share at the stream's end.


def renamed(problem: Problem, folder: Path, rng: np.random.Generator) -> Problem:
    names = {name: f"x{k}" for name, k in zip(problem.task.objects, rng.permutation(900) + 100, strict=False)}
    # An object's name may also be a type's, which follows a dash.
    word = re.compile(rf"(?<![\w-])(?<!- )({'|'.join(map(re.escape, names))})(?![\w-])")
    for kind, name in (("problem", "task.pddl"), ("scene", "task.toml")):
        (folder / name).write_text(word.sub(lambda found: names[found[0]], problem.files[kind].read_text()))
    return load_problem(problem.files["domain"], folder / "task.pddl")


def stream(seeds: range) -> Record:
    """Run a task for each seed without memory and with it, in turns, so that a busy machine slows both alike."""
    cases, rows = find_cases(["clutter", "packing"]), {"without": list[Record](), "with": list[Record]()}
    with TemporaryDirectory(prefix="hwm-recall-") as name:
        for seed in seeds:
            rng, folder = np.random.default_rng(seed), Path(name)
            case = cases[rng.integers(len(cases))]
            for row, memory in (("without", None), ("with", folder / "memory.db")):
                problem = renamed(load_problem(*case.source), folder, np.random.default_rng(seed))
                episode = run_episode(problem, Settings(seed=seed, memory=memory))
                cost = episode.timing["planning_cpu_s"]
                rows[row].append({"task": case.name, "success": episode.success, "cpu_s": cost})
    return rows


def run(study: Study) -> str:
    seeds = study.seeds(50)
    (record,), last = study.each(stream, [seeds]), max(1, round(_MEASURED * len(seeds)))
    return markdown_table(
        [
            {
                "Memory": row,
                f"Success, last {last}": rate([each["success"] for each in record[row][-last:]]),
                "Mean planning CPU (s)": f"{fmean(each['cpu_s'] for each in record[row][-last:]):.2f}",
            }
            for row in ("without", "with")
        ]
    )
