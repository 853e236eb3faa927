"""LIBERO's suites, a line each. The seeds are the numbers of stored states."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

from hwm.bench.tables import Record, at_first_try, markdown_table, tabulate
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, grouped, rate

SUITES = ("libero_spatial", "libero_object", "libero_goal", "libero_10")


def run(study: Study, variants: Sequence[Path] = ()) -> str:
    """Return a table for each way of seeing, and one for `variants`: more folders of BDDL files, as LIBERO-PRO's."""
    parts = {
        "Without masks": (SUITES, 5, Settings(perception="rgbd")),
        "With masks": (SUITES, 5, Settings()),
        "Variants, with masks": (list(map(str, variants)), 2, Settings()),
    }
    tables = [
        table(name, study.bench(suites, study.seeds(states), {name: settings})[name])
        for name, (suites, states, settings) in parts.items()
        if suites
    ]
    return "\n\n".join(tables)


def table(title: str, records: Sequence[Record]) -> str:
    suites = grouped(records, lambda record: Path(record["task"]).parent.name)
    suites |= {"all": list(records)} if len(suites) > 1 else {}
    return markdown_table([{title: suite} | _row(own) for suite, own in suites.items()])


def _row(records: Sequence[Record]) -> Record:
    total = tabulate(records, ())["total"]
    return {
        "Succeeded": rate([record["success"] for record in records]),
        "First try": sum(map(at_first_try, records)),
        "Released, at rest": sum(r.get("native", {}).get("released_at_rest", False) for r in records),
        "CPU / LIBERO's": f"{ratio:.2f}" if (ratio := total.get("cpu_ratio")) else "",
    }
