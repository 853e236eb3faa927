"""A middling problem of each bundled domain, under each disturbance."""

from __future__ import annotations

from collections.abc import Sequence

from hwm.bench.tables import Record, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped
from hwm.tasks.catalogue import bundled_problems

KINDS = ("drop", "shove", "undo")


def run(study: Study) -> str:
    tasks = [
        f"{domain}/{list(titles)[(len(titles) - 1) // 2]}" for domain, titles in bundled_problems().items()
    ]
    rows = study.bench(tasks, study.seeds(10), {kind: Settings(disturb=(kind,)) for kind in KINDS})
    cells = {kind: grouped(own, lambda record: record["task"]) | {"all": own} for kind, own in rows.items()}
    lines = [{"Task": task} | {kind: _cell(cells[kind][task]) for kind in KINDS} for task in (*tasks, "all")]
    return f"{markdown_table(lines)}\n\nIn brackets: the episodes in which it struck, if that was not all of them."


def _cell(records: Sequence[Record]) -> str:
    struck = sum(bool(record.get("disturbances")) for record in records)
    return f"{sum(r['success'] for r in records)}/{len(records)}" + f" ({struck})" * (struck < len(records))
