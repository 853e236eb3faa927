"""Running one drawn task for each seed, and the table that says how a group of episodes went."""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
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
) -> list[Record]:
    """Run one drawn task for each of `count` seeds."""
    seeds = study.seeds(count)
    folders = [study.out / "tasks" / str(seed) for seed in seeds]  # Their domains may differ.
    for seed, folder in zip(seeds, folders, strict=True):
        folder.mkdir(parents=True, exist_ok=True)
        draw(np.random.default_rng(seed)).write(folder, f"{draw.__name__}-{seed}")
    rows = {"auto": settings or Settings()}
    return study.bench(list(map(str, folders)), seeds, rows, one_each=True)["auto"]


def outcomes(groups: Mapping[str, Sequence[Record]]) -> str:
    """A table with a line for each group of episodes."""
    return markdown_table([{"Tasks": title} | _row(records) for title, records in groups.items()])


def _row(records: Sequence[Record]) -> Record:
    times = [record["timing"]["planning_cpu_s"] for record in records if "timing" in record]
    causes = Counter(record["failure"]["kind"] for record in records if not record["success"])
    return {
        "Succeeded": rate([record["success"] for record in records]),
        "First try": sum(map(at_first_try, records)),
        "Harm": sum(len(record.get("harm", ())) for record in records),
        "Breaches": sum(record.get("violations", 0) for record in records),
        "Planning CPU s, median": f"{median(times):.1f}" if times else "",
        "Failures": ", ".join(f"{count} {kind}" for kind, count in causes.most_common()),
    }
