"""Every bundled problem, by domain, and a middling one of each domain under each disturbance."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean, median

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped, rate
from hwm.tasks.catalogue import bundled_problems

_DISTURBANCES = ("drop", "shove", "undo")


def run(study: Study) -> str:
    (records,) = study.bench("all", study.seeds(5), {"auto": Settings()}).values()
    groups = grouped(records, lambda record: f"`{record['task'].partition('/')[0]}`") | {"All": records}
    middling = [f"{name}/{list(own)[(len(own) - 1) // 2]}" for name, own in bundled_problems().items()]
    disturbed = study.bench(middling, study.seeds(3), {x: Settings(disturb=(x,)) for x in _DISTURBANCES})
    groups |= {f"One of each, with `--disturb {kind}`": own for kind, own in disturbed.items()}
    return markdown_table([_row(name, own) for name, own in groups.items()])


def _row(name: str, records: Sequence[Record]) -> Record:
    times = [record["timing"] for record in records if record.get("timing", {}).get("physics_s")]

    def over(*keys: str) -> str:
        return f"{median(x['cpu_s'] / sum(x[key] for key in keys) for x in times):.2f}" if times else ""

    return {
        "Tasks": name,
        "Succeeded": rate([record["success"] for record in records]),
        "First try": sum(map(at_first_try, records)),
        "Mean CPU s": f"{fmean(x['cpu_s'] for x in times):.1f}" if times else "",
        "CPU / physics and rendering": over("physics_s", "render_s"),
        "CPU / those and rollouts": over("physics_s", "render_s", "rollouts_s"),
    }
