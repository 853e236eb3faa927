"""KinDER's 15 scored tasks, a line each, with the episodes spread evenly over a task's variants."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.bridges.kinder.simulator import names_in
from hwm.bridges.kinder.suite import REWEIGHED, SUITE, scored, step_limit, task_of
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped

_UNSCORED = "ScoopPour3D-o100"
_OURS = f"{SUITE}/BalanceBeam3D-o3{REWEIGHED}"
_LEAST_TIME = 240  # [s] for an episode, with KinDER's own stepping.
_STEPS_A_SECOND = 10  # One that may take more steps has as long as those last for the robot.
_MINUTE = 60.0  # [s]


def run(study: Study, perception: str = "state") -> str:
    variants = [[x for x in names_in(f"{SUITE}/{task}") if not x.endswith(_UNSCORED)] for task in scored()]
    records, seeds = list[Record](), study.seeds(10)
    for turn, seed in enumerate(seeds):
        for name in (own[turn % len(own)] for own in variants):
            records += _episodes(study, name, range(seed, seed + 1), perception)
    tasks = grouped(records, lambda record: task_of(Path(record["task"]).name)) | {"All": records}
    if perception == "state":
        tasks["BalanceBeam3D with masses drawn anew (hwm's variant)"] = _episodes(
            study, _OURS, seeds, perception
        )
    return markdown_table([{"Task": task} | _row(own) for task, own in tasks.items()])


def _episodes(study: Study, name: str, seeds: range, perception: str) -> list[Record]:
    timeout = float(max(_LEAST_TIME, step_limit(Path(name).name) / _STEPS_A_SECOND))
    row = f"{perception}-{timeout:.0f}"
    return study.bench(name, seeds, {row: Settings(perception=perception, timeout=timeout)})[row]


def _row(records: Sequence[Record]) -> Record:
    ran = [record for record in records if record.get("native", {}).get("cpu_s")]
    spent = [record["timing"]["cpu_s"] + record["native"]["cpu_s"] for record in ran]
    ratios = [total / record["native"]["cpu_s"] for total, record in zip(spent, ran, strict=True)]
    return {
        "Success": f"{fmean(record['success'] for record in records):.2f}",
        "Episodes": len(records),
        "First try": sum(map(at_first_try, records)),
        "Released, at rest": sum(record["native"]["released_at_rest"] for record in ran),
        "Within 60 s of CPU": sum(
            x["success"] and total < _MINUTE for total, x in zip(spent, ran, strict=True)
        ),
        "CPU / KinDER's": f"{median(ratios):.1f}" if ratios else "",
    }
