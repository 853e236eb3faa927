"""One factor at a time, on paired seeds: where keyframes come from, feedback, perception and depth.

python -m hwm.lab.studies.ablation --out runs/ablation
"""

from __future__ import annotations

import argparse
import contextlib
import sys
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from statistics import fmean
from types import MappingProxyType
from typing import Any

import numpy as np

from hwm.errors import HwmError
from hwm.lab.bench.runner import Bench, run_benches
from hwm.lab.bench.suites import find_cases
from hwm.lab.bench.tables import Record, markdown_table, wilson
from hwm.lab.settings import Settings
from hwm.lab.storage import file_name, write_file, write_json
from hwm.lab.summary import FORMAT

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
    """Figures for each row, over the episodes that every row has finished."""
    keyed = {row: {(r["task"], r["seed"]): r for r in own} for row, own in records.items()}
    first = next(iter(keyed.values()))
    common = [key for key in first if all(key in own for own in keyed.values())]
    return [_figures(row, [own[k] for k in common], [first[k] for k in common]) for row, own in keyed.items()]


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
    return f"{markdown_table(lines)}\n\n{_LEGEND}\n"


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(f"python -m {__spec__.name}", description=__doc__.splitlines()[0])
    parser.add_argument("suites", nargs="*", default=["ablation"], help="As for `hwm bench`.")
    parser.add_argument("--out", type=Path, required=True, help="The same command goes on from what is here.")
    parser.add_argument("--seeds", type=int, default=10, help="For each problem, from 0.")
    parser.add_argument("--rows", nargs="+", choices=list(ROWS), default=list(ROWS))
    parser.add_argument("--timeout", type=float, default=120.0, help="Wall-clock seconds for an episode.")
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--ray", metavar="ADDRESS")
    return parser


def main(arguments: Sequence[str] | None = None) -> int:
    parser, code = _parser(), 0
    options = parser.parse_args(arguments)
    if options.seeds < 1:
        parser.error("--seeds must be 1 or more")
    try:
        cases, default = find_cases(options.suites), Settings(predictor="learned", timeout=options.timeout)
        benches = {
            row: Bench(
                cases, range(options.seeds), replace(default, **ROWS[row]), options.out / file_name(row)
            )
            for row in dict.fromkeys([DEFAULT, *options.rows])
        }
        try:
            with contextlib.closing(run_benches(list(benches.values()), options.jobs, options.ray)) as ends:
                for bench, record in ends:
                    outcome = "ok" if record["success"] else record["failure"]["kind"]
                    print(
                        f"{bench.folder.name} {record['task']} {record['seed']}: {outcome}", file=sys.stderr
                    )
        except KeyboardInterrupt:
            code = 130
        summaries = {row: [b.records[t] for t in b.trials if t in b.records] for row, b in benches.items()}
        rows = tabulate(summaries)
        for bench in benches.values():
            bench.write_summary()
        write_json(options.out / "ablation.json", {"format": FORMAT, "rows": rows})
        write_file(options.out / "ablation.md", as_markdown(rows))
    except HwmError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    print(as_markdown(rows), end="")
    return code


if __name__ == "__main__":
    sys.exit(main())
