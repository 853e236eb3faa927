"""Every bundled problem, by domain, and those that fail more than once in ten."""

from __future__ import annotations

from collections.abc import Sequence
from statistics import fmean

from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped, rate


def run(study: Study) -> str:
    (records,) = study.bench("all", study.seeds(10), {"auto": Settings()}).values()
    domains = grouped(records, lambda record: record["task"].partition("/")[0]) | {"all": records}
    tasks = grouped(records, lambda record: record["task"])
    weak = {task: own for task, own in tasks.items() if fmean(r["success"] for r in own) < 0.9}
    tables = ([_row(name, own) for name, own in groups.items()] for groups in (domains, weak) if groups)
    return "\n\n".join(map(markdown_table, tables))


def _row(name: str, records: Sequence[Record]) -> Record:
    times = [record["timing"]["cpu_s"] for record in records if "timing" in record]
    return {
        "Tasks": name,
        "Succeeded": rate([record["success"] for record in records]),
        "First try": sum(map(at_first_try, records)),
        "Mean CPU s": f"{fmean(times):.1f}" if times else "",
    }
