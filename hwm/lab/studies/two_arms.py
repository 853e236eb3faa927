"""Generated tasks of the dual Panda, and how much of one arm's time two arms need to sort eight things."""

from __future__ import annotations

from dataclasses import replace
from statistics import mean

import numpy as np

from hwm.bench.tables import at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.procedural.two_arms import filling, lifting, relay, sorting
from hwm.lab.studies.generated import generated_tasks
from hwm.lab.studies.harness import Study, rate

_OF_A_KIND, _SORTINGS = 20, 10
_TIMEOUT = 90.0  # [s]


def run(study: Study) -> str:
    kinds = []
    for draw in (relay, filling, lifting):
        own = replace(study, out=study.out / draw.__name__)
        kinds += [draw.__name__, generated_tasks(own, draw, _OF_A_KIND, Settings(timeout=_TIMEOUT))]
    return "\n\n".join([*kinds, _sorting(replace(study, out=study.out / "sorting"))])


def _sorting(study: Study) -> str:
    seeds, tasks = study.seeds(_SORTINGS), study.out / "tasks"
    tasks.mkdir(parents=True, exist_ok=True)
    for seed in seeds:
        sorting(np.random.default_rng(seed)).write(tasks, f"sorting-{seed}")
    robots = {name: Settings(robot=name) for name in ("panda", "dual-panda")}
    by_robot = study.bench(str(tasks), seeds, robots, one_each=True)
    times = {name: mean(each["timing"]["simulated_s"] for each in own) for name, own in by_robot.items()}
    return markdown_table(
        [
            {
                "Sorting eight things": name,
                "Success": rate([record["success"] for record in records]),
                "First try": sum(map(at_first_try, records)),
                "Breaches": sum(record["violations"] for record in records),
                "Robot s, mean": f"{times[name]:.1f}",
                "Of one arm's": f"{times[name] / times['panda']:.2f}",
            }
            for name, records in by_robot.items()
        ]
    )
