"""Generated kits: parts put at exact poses, in pockets, side by side and on each other."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.procedural.kits import kit
from hwm.lab.studies.harness import Study, rate


def write_tasks(folder: Path, seeds: Iterable[int]) -> Path:
    """One task for each seed, as a folder that `hwm bench` takes."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        kit(np.random.default_rng(seed)).write(folder, f"kit-{seed}")
    return folder


def run(study: Study) -> str:
    seeds = study.seeds(50)
    tasks = write_tasks(study.out / "tasks", seeds)
    (records,) = study.bench(str(tasks), seeds, {"auto": Settings()}, one_each=True).values()
    tables = [markdown_table([_row(records)])]
    if failed := [record for record in records if not record["success"]]:
        tables.append(markdown_table([_failure(record) for record in failed]))
    return "\n\n".join(tables)


def _row(records: Sequence[Record]) -> Record:
    times = [record["timing"]["planning_cpu_s"] for record in records if "timing" in record]
    return {
        "Success": rate([record["success"] for record in records]),
        "Without a retry": sum(map(at_first_try, records)),
        "Planning CPU s, median": f"{median(times):.1f}" if times else "",
    }


def _failure(record: Record) -> Record:
    why = record["failure"]["message"].splitlines()[0].replace("|", "/")
    return {"Task": Path(record["task"]).name, "Cause": record["failure"]["kind"], "Message": why[:160]}
