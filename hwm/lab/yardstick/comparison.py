"""A run of the yardstick beside its baseline: the totals, and the episodes that changed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from hwm.bench.tables import Record, markdown_table
from hwm.lab.forecasts import forecast_row

_COUNTS = {"Succeeded": "success", "First try": "first_try", "Harm": "harm", "Breaches": "breaches"}
_LEGEND = (
    "Each cell has this run, and the baseline's figure for the same starts in brackets. `CPU ratio` is of the two "
    "sums, corrected for how fast each machine did a fixed piece of work between the episodes."
)


def compare(now: Mapping[str, Record], baseline: Mapping[str, Record]) -> str:
    """Markdown. Both map the name of a start to its record; the baseline may have more."""
    groups = {group: [x for x in now if _group(x) == group] for group in sorted(set(map(_group, now)))}
    groups["all"] = list(now)
    parts = [markdown_table([_row(title, names, now, baseline) for title, names in groups.items()]), _LEGEND]
    parts.append(markdown_table([forecast_row(list(now.values()))]))
    changed = [name for name in now if name in baseline and _grade(now[name]) != _grade(baseline[name])]
    worse = [name for name in changed if _grade(now[name]) < _grade(baseline[name])]
    better = [name for name in changed if name not in worse]
    for title, names in (("Worse", worse), ("Better", better)):
        lines = [f"- {name}: {_told(now[name])} (was {_told(baseline[name])})" for name in names]
        parts += [f"{title}:\n\n" + "\n".join(lines)] if lines else []
    if unknown := [name for name in now if name not in baseline]:
        parts.append(f"The baseline lacks {len(unknown)} of these starts.")
    elif not changed:
        parts.append("No episode changed.")
    return "\n\n".join(parts)


def _group(name: str) -> str:
    return name.partition("/")[0]


def _row(
    title: str, names: Sequence[str], now: Mapping[str, Record], baseline: Mapping[str, Record]
) -> Record:
    new, old = [now[name] for name in names], [baseline[name] for name in names if name in baseline]
    row: Record = {"Starts": title, "Episodes": len(names)}
    for heading, key in _COUNTS.items():
        row[heading] = f"{sum(record[key] for record in new)} ({sum(record[key] for record in old)})"
    row["CPU s"] = f"{_cpu(new):.0f} ({_cpu(old):.0f})"
    # An episode that crashed has no time, so neither side counts it.
    timed = [name for name in names if name in baseline and now[name]["cpu_s"] and baseline[name]["cpu_s"]]
    work, then = (_work([records[name] for name in timed]) for records in (now, baseline))
    row["CPU ratio"] = f"{work / then:.2f}" if timed else "-"
    return row


def _cpu(records: Sequence[Record]) -> float:
    return sum(record["cpu_s"] or 0.0 for record in records)


def _work(records: Sequence[Record]) -> float:
    return sum(record["cpu_s"] / record["pace_s"] for record in records)


def _grade(record: Record) -> tuple[bool, bool, int, int]:
    """The higher the better."""
    return record["success"], record["first_try"], -record["harm"], -record["breaches"]


def _told(record: Record) -> str:
    if record["first_try"]:
        return "a first try"
    return f"{'reached' if record['success'] else 'failed'}, {record['remarks']}"
