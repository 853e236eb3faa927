"""What the studies of one kind of generated task share: running them, and their table."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.data.procedural.workshop import Workshop
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, rate


def generated_tasks(
    study: Study,
    draw: Callable[[np.random.Generator], Workshop],
    count: int,
    settings: Settings | None = None,
) -> str:
    """Runs one drawn task for each of `count` seeds, and gives the table with the failures."""
    seeds = study.seeds(count)
    folders = [study.out / "tasks" / str(seed) for seed in seeds]  # Their domains may differ.
    for seed, folder in zip(seeds, folders, strict=True):
        folder.mkdir(parents=True, exist_ok=True)
        draw(np.random.default_rng(seed)).write(folder, f"{draw.__name__}-{seed}")
    (records,) = study.bench(
        list(map(str, folders)), seeds, {"auto": settings or Settings()}, one_each=True
    ).values()
    tables = [markdown_table([_row(records)])]
    if failed := [record for record in records if not record["success"]]:
        tables.append(markdown_table([_failure(record) for record in failed]))
    return "\n\n".join(tables)


def _row(records: Sequence[Record]) -> Record:
    times = [record["timing"]["planning_cpu_s"] for record in records if "timing" in record]
    return {
        "Success": rate([record["success"] for record in records]),
        "First try": sum(map(at_first_try, records)),
        "Harm": sum(len(record.get("harm", ())) for record in records),
        "Breaches": sum(record.get("violations", 0) for record in records),
        "Planning CPU s, median": f"{median(times):.1f}" if times else "",
    }


def _failure(record: Record) -> Record:
    why = record["failure"]["message"].splitlines()[0].replace("|", "/")
    return {"Task": Path(record["task"]).name, "Cause": record["failure"]["kind"], "Message": why[:160]}
