"""Tasks for which no skill was written: eight generated kinds, or folders of tasks. No network is used."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from statistics import median
from typing import NamedTuple

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.files.storage import write_file
from hwm.lab.forecasts import forecast_row, forecasts_of
from hwm.lab.procedural.puzzles import KINDS
from hwm.lab.studies.harness import Study, grouped, rate
from hwm.lab.yardstick.running import remarks_on
from hwm.records.summary import summarise
from hwm.tasks.problem import Problem, load_problem

_TIMEOUT = 120.0  # [s] for an episode, which is as long as anyone would wait.


class Job(NamedTuple):
    """One episode."""

    kind: str
    """One of `KINDS`, or a task's folder."""
    seed: int
    learns: bool = True

    def __str__(self) -> str:
        return f"{Path(self.kind).name}-{self.seed}" + "-without-learning" * (not self.learns)

    def load(self) -> Problem:
        if self.kind in KINDS:
            return KINDS[self.kind](np.random.default_rng(self.seed)).load()
        return load_problem(Path(self.kind, "domain.pddl"), Path(self.kind, "problem.pddl"))


def run(study: Study, tasks: Sequence[Path] = ()) -> str:
    """An episode in which nothing is unsure is the same without learning, and is run once for both."""
    kinds = [str(folder) for folder in tasks] or list(KINDS)
    jobs = [Job(kind, seed) for seed in study.seeds(1 if tasks else 20) for kind in kinds]
    records = study.each(episode, jobs)
    pairs = list(zip(jobs, records, strict=True))
    blind = study.each(
        episode, [job._replace(learns=tasks != () or not each["unsure"]) for job, each in pairs]
    )
    groups, others = ({**grouped(each, lambda r: r["kind"]), "All": each} for each in (records, blind))
    if tasks:  # Those that succeed count only in the total.
        groups = {
            kind: own for kind, own in groups.items() if kind == "All" or not all(x["success"] for x in own)
        }
    rows = [_row(kind, group, None if tasks else others[kind]) for kind, group in groups.items()]
    tables = [rows, [forecast_row(records)]]
    remarks = "".join(f"{job}: {each['remarks']}\n" for job, each in pairs if each["remarks"])
    write_file(study.out / "remarks.txt", remarks)
    return "\n\n".join(map(markdown_table, tables))


def episode(job: Job) -> Record:
    settings = Settings(seed=job.seed, predictor="sampled", timeout=_TIMEOUT)
    problem, kind = job.load(), Path(job.kind).name
    try:
        found = run_episode(problem, settings, ablate=lambda parts: replace(parts, learns=job.learns))
    except Exception as error:  # A task that hwm has never met may well crash it, and that is a result.
        nothing = {
            "unsure": False,
            "success": False,
            "first_try": False,
            "harm": 0,
            "planning_cpu_s": 0,
            "rollouts": 0,
        }
        return {"kind": kind, **nothing, "remarks": f"crash: {type(error).__name__}: {error}".splitlines()[0]}
    result = summarise(found)
    return {
        "kind": kind,
        "unsure": any(body.least is not None for body in found.layout.scene.bodies.values()),
        "success": result["success"],
        "first_try": at_first_try(result),
        "harm": len(result["harm"]) + result["violations"],
        "planning_cpu_s": result["timing"]["planning_cpu_s"],
        "rollouts": result["timing"]["rollouts"],
        "remarks": remarks_on(result).replace("|", "/"),
        **forecasts_of(found),
    }


def _row(kind: str, records: Sequence[Record], without_learning: Sequence[Record] | None) -> Record:
    row = {
        "Kind": kind,
        "Success": rate([record["success"] for record in records]),
        "First try": sum(record["first_try"] for record in records),
        "With harm or a breach": sum(record["harm"] > 0 for record in records),
        "Planning CPU s, median": f"{median(record['planning_cpu_s'] for record in records):.1f}",
        "Rollouts, median": round(median(record["rollouts"] for record in records)),
    }
    if without_learning is not None:
        row["Without learning: success"] = sum(record["success"] for record in without_learning)
        row["Its first tries"] = sum(record["first_try"] for record in without_learning)
    return row
