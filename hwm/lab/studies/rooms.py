"""Generated errands of the mobile Panda and tasks of the dual one, and how much time a second arm saves."""

from __future__ import annotations

from statistics import mean

import numpy as np

from hwm.bench.tables import at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.procedural.errands import errand
from hwm.lab.procedural.two_arms import filling, lifting, relay, sorting
from hwm.lab.studies.generated import generated_tasks, outcomes
from hwm.lab.studies.harness import Study, rate

_KINDS = {"Handing over": relay, "Filling what the other holds": filling, "Lifting with both": lifting}
_ERRANDS, _OF_A_KIND, _SORTINGS = 100, 20, 10
_TIMEOUT = 90.0  # [s]


def run(study: Study) -> str:
    settings = Settings(timeout=_TIMEOUT)
    kinds = {
        title: generated_tasks(study.part(draw.__name__), draw, _OF_A_KIND, settings)
        for title, draw in _KINDS.items()
    }
    kinds["All with two arms"] = [record for records in kinds.values() for record in records]
    kinds = {"Errands": generated_tasks(study.part("errands"), errand, _ERRANDS), **kinds}
    return f"{outcomes(kinds)}\n\n{_sorting(study.part('sorting'))}"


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
