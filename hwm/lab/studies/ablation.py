"""One factor at a time, on paired seeds: where keyframes come from, feedback, perception and depth."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from types import MappingProxyType
from typing import Any

import numpy as np

from hwm.episode.settings import Settings
from hwm.files.storage import write_json
from hwm.lab.bench.tables import Record, markdown_table, wilson
from hwm.lab.studies.harness import Study
from hwm.records.summary import FORMAT

DEFAULT = "learned"
ROWS: Mapping[str, Mapping[str, Any]] = MappingProxyType(
    {
        DEFAULT: {},
        **{name: {"predictor": name} for name in ("sampled", "dense", "uniform")},
        "open-loop": {"open_loop": True},
        **{name: {"perception": name} for name in ("state", "rgbd")},
        **{f"loops-{count}": {"loops": count} for count in (1, 2, 4, 8)},
    }
)
_LEGEND = (
    "Each row differs from the first (learned keyframes, closed loop, masks, loops as needed) in one thing. "
    "Intervals are Wilson's, at 95%. Won / lost counts the episodes that went better and worse than with the "
    "first row's same problem and seed. Keyframe error is the distance from where the last keyframe of a step "
    "had its object to where it truly ended, over the steps that were executed. CPU time is the mean of an "
    "episode, failures included and the symbolic planner's process not."
)


def tabulate(records: Mapping[str, Sequence[Record]]) -> list[Record]:
    return [_figures(row, own, records[DEFAULT]) for row, own in records.items()]


def _figures(row: str, records: Sequence[Record], against: Sequence[Record]) -> Record:
    successes = sum(record["success"] for record in records)
    changes = [ours["success"] - theirs["success"] for ours, theirs in zip(records, against, strict=True)]
    errors = [1000 * error for record in records for error in _keyframe_errors(record)]
    times = [record["timing"]["cpu_s"] for record in records if "timing" in record]
    domains: dict[str, list[bool]] = {}
    for record in records:
        domains.setdefault(record["task"].split("/")[0], []).append(record["success"])
    return {
        "row": row,
        "episodes": len(records),
        "successes": successes,
        "success_interval": wilson(successes, len(records)),
        "domains": {name: {"successes": sum(own), "episodes": len(own)} for name, own in domains.items()},
        "won": changes.count(1),
        "lost": changes.count(-1),
        "keyframe_mm": np.percentile(errors, (50, 95)).tolist() if errors else None,
        "cpu_s": fmean(times) if times else None,
    }


def _keyframe_errors(record: Record) -> Iterator[float]:
    """One for each step, from the last time that it was imagined."""
    forecasts = sorted(record.get("forecasts", ()), key=lambda forecast: -forecast["ahead"])
    yield from {forecast["step"]: forecast["error"] for forecast in forecasts}.values()


def as_markdown(rows: Sequence[Record]) -> str:
    lines = [
        {
            "Row": row["row"],
            "Success": f"{row['successes']}/{row['episodes']}",
            "95% interval": "{:.0%}-{:.0%}".format(*row["success_interval"]),
            "Won / lost": f"{row['won']} / {row['lost']}",
            **{name: "{successes}/{episodes}".format(**own) for name, own in row["domains"].items()},
            "Keyframe mm p50 / p95": "{:.1f} / {:.1f}".format(*mm) if (mm := row["keyframe_mm"]) else "-",
            "CPU s": "-" if row["cpu_s"] is None else f"{row['cpu_s']:.2f}",
        }
        for row in rows
    ]
    return f"{markdown_table(lines)}\n\n{_LEGEND}"


def run(study: Study) -> str:
    default = Settings(predictor="learned", timeout=120)
    settings = {row: replace(default, **changes) for row, changes in ROWS.items()}
    rows = tabulate(study.bench("ablation", study.seeds(10), settings))
    write_json(study.out / "ablation.json", {"format": FORMAT, "rows": rows})
    return as_markdown(rows)
