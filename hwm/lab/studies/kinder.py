"""KinDER's 15 scored tasks, a line each, with the episodes spread evenly over a task's variants."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean, median

from hwm.bench.runner import Bench
from hwm.bench.suites import find_cases
from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.bridges.kinder.simulator import names_in
from hwm.bridges.kinder.suite import REWEIGHED, SUITE, scored, step_limit, task_of
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped

_UNSCORED = "ScoopPour3D-o100"
_OURS = f"{SUITE}/BalanceBeam3D-o3{REWEIGHED}"
_OUR_TITLE = "BalanceBeam3D with masses drawn anew (hwm's variant)"
_LEAST_TIME = 240  # [s] for an episode, with KinDER's own stepping.
_STEPS_A_SECOND = 10  # One that may take more steps has as long as those last for the robot.
_MINUTE = 60.0  # [s]


def run(study: Study, perception: str = "state") -> str:
    seeds, benches = study.seeds(10), dict[str, Bench]()
    for task in scored():
        variants = [name for name in names_in(f"{SUITE}/{task}") if not name.endswith(_UNSCORED)]
        for turn, name in enumerate(variants[: len(seeds)]):
            benches[name] = _bench(study, name, seeds[turn :: len(variants)], perception)
    if perception == "state":
        benches[_OURS] = _bench(study, _OURS, seeds, perception)
    found = study.benches(benches)
    ours = {_OUR_TITLE: found.pop(_OURS)} if _OURS in found else {}
    records = [record for own in found.values() for record in own]
    tasks = grouped(records, lambda record: task_of(Path(record["task"]).name)) | {"All": records} | ours
    return markdown_table([{"Task": task} | _row(own) for task, own in tasks.items()])


def _bench(study: Study, name: str, seeds: range, perception: str) -> Bench:
    variant = Path(name).name
    timeout = float(max(_LEAST_TIME, step_limit(variant) / _STEPS_A_SECOND))
    settings = Settings(perception=perception, timeout=timeout)
    return Bench(find_cases([name]), seeds, settings, study.out / perception / variant)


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
