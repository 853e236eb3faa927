"""Generated household tasks on both arms, with the failures grouped by their cause."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.procedural.households import household
from hwm.lab.studies.harness import Study, rate

ROBOTS = ("panda", "iiwa")


def write_tasks(folder: Path, seeds: Iterable[int]) -> Path:
    """One task for each seed, as a folder that `hwm bench` takes."""
    folder.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        household(np.random.default_rng(seed)).write(folder, f"household-{seed}")
    return folder


def run(study: Study) -> str:
    seeds, rows = study.seeds(200), dict[str, list[Record]]()
    for index, robot in enumerate(ROBOTS):
        if own := seeds[index :: len(ROBOTS)]:
            tasks = write_tasks(study.out / f"tasks-{robot}", own)
            # One seed for all would draw much the same places for every task's furniture.
            rows |= study.bench(str(tasks), own, {robot: Settings(robot=robot)}, one_each=True)
    records = [record for own in rows.values() for record in own]
    tables = [markdown_table([_row(robot, own) for robot, own in (rows | {"both": records}).items()])]
    if failed := [record for record in records if not record["success"]]:
        tables.append(
            markdown_table([_failure(r) for r in sorted(failed, key=lambda r: r["failure"]["kind"])])
        )
    return "\n\n".join(tables)


def _row(robot: str, records: Sequence[Record]) -> Record:
    # A step that needs no motion is left out. One for which none was found is not.
    steps = [s for record in records for s in record.get("steps", ()) if s["source"] != "none" or not s["ok"]]
    troubles = Counter(trouble for step in steps for trouble in step["troubles"])
    return {
        "Robot": robot,
        "Success": rate([record["success"] for record in records]),
        "Without a retry": sum(map(at_first_try, records)),
        "Steps at the first try": rate([step["ok"] and not step["troubles"] for step in steps]),
        "Troubles": ", ".join(f"{count} {name}" for name, count in troubles.most_common()),
    }


def _failure(record: Record) -> Record:
    failure = record["failure"]
    why = failure["message"].splitlines()[0].replace("|", "/")
    return {"Cause": failure["kind"], "Task": Path(record["task"]).name, "Message": why[:160]}
