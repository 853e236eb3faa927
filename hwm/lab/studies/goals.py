"""Each kind of goal, on generated tasks whose sizes, proportions and places vary."""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import median

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.data.procedural.arrangements import KINDS, arrangement
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, rate


def write_tasks(folder: Path, seeds: Iterable[int]) -> Path:
    """One task of each kind for each seed, as a folder that `hwm bench` takes."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        for kind in KINDS:
            rng = np.random.default_rng([seed, zlib.crc32(kind.encode())])
            arrangement(kind, rng).write(folder, f"{kind}-{seed}")
    return folder


def run(study: Study) -> str:
    tasks = write_tasks(study.out / "tasks", study.seeds(7))
    (records,) = study.bench(
        str(tasks), range(study.first_seed, study.first_seed + 1), {"auto": Settings()}
    ).values()
    kinds = {kind: [r for r in records if Path(r["task"]).name.startswith(f"{kind}-")] for kind in KINDS}
    return markdown_table([_row(kind, own) for kind, own in (kinds | {"all": records}).items()])


def _row(kind: str, records: Sequence[Record]) -> Record:
    times = [record["timing"]["planning_cpu_s"] for record in records if "timing" in record]
    return {
        "Kind": kind,
        "Success": rate([record["success"] for record in records]),
        "Without a retry": sum(map(at_first_try, records)),
        "Planning CPU s, median": f"{median(times):.1f}" if times else "",
    }
