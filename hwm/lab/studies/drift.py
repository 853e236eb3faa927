"""Whether errors add up over the 63 moves of six-disc Hanoi under noise, with the loop closed and open."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from hwm.bench.tables import Record, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study, rate

_ENDS = 15  # Moves that are averaged at each end.


def _means(pairs: Iterable[tuple[int, float]]) -> tuple[list[int], list[float]]:
    """Return the sorted keys, and the mean of each one's lengths in [mm]."""
    groups = defaultdict(list)
    for key, value in pairs:
        groups[key].append(1000 * value)
    return sorted(groups), [fmean(groups[key]) for key in sorted(groups)]


def _offset(records: Sequence[Record], part: slice) -> str:
    offsets = [each["offset"] for record in records for each in record.get("placements", [])[part]]
    return f"{1000 * fmean(offsets):.2f}" if offsets else "-"


def run(study: Study) -> str:
    closed = Settings(predictor="learned", depth_noise=0.002, action_noise=0.005)
    rows = {"closed loop": closed, "open loop": replace(closed, open_loop=True)}
    results = study.bench("hanoi/discs-6", study.seeds(5), rows)
    with study.plot("drift", 2) as (left, right):
        for row, records in results.items():
            placed = ((p["step"], p["offset"]) for record in records for p in record.get("placements", ()))
            left.plot(*_means(placed), label=row)
            foreseen = ((f["ahead"], f["error"]) for record in records for f in record.get("forecasts", ()))
            right.plot(*_means(foreseen), label=row)
        left.set(xlabel="step", ylabel="offset from the support [mm]", yscale="log")
        right.set(xlabel="subgoals ahead", ylabel="error of the imagined keyframe [mm]", yscale="log")
        left.legend()
    return markdown_table(
        [
            {
                "Run": row,
                "Success": rate([record["success"] for record in records]),
                f"Offset, first {_ENDS} moves (mm)": _offset(records, slice(_ENDS)),
                f"Last {_ENDS} (mm)": _offset(records, slice(-_ENDS, None)),
            }
            for row, records in results.items()
        ]
    )
