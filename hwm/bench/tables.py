"""A benchmark's records as figures, and the figures as CSV and Markdown."""

from __future__ import annotations

import csv
import io
import math
import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean, median
from typing import Any, TypeAlias

from hwm.records.notes import describe_breach, describe_harm

Record: TypeAlias = dict[str, Any]

_Z = 1.959964  # 95%
_MEDIANS = ("planning_cpu_s", "cpu_s", "simulated_s", "first_motion_s", "mpc_ms_p50", "mpc_ms_p99")
_SCORES = ("valid", "feasible")  # Of plans that come from elsewhere.
# Heading, key, scale, decimals.
_OUTCOME_COLUMNS = (
    ("Replans", "replans", 1, 2),
    ("Harm", "harm", 1, 0),
    ("Violations", "violations", 1, 0),
    ("Bystander mm", "bystander_shift", 1000, 1),
)
_NATIVE_COLUMNS = (
    ("Released, at rest %", "released_at_rest", 100, 0),
    ("CPU / simulator's", "cpu_ratio", 1, 2),
)
_COST_COLUMNS = (
    ("Planning CPU s", "planning_cpu_s", 1, 2),
    ("CPU s", "cpu_s", 1, 2),
    ("Robot s", "simulated_s", 1, 1),
    ("x real time", "real_time_factor", 1, 1),
    ("MPC p50 ms", "mpc_ms_p50", 1, 2),
    ("MPC p99 ms", "mpc_ms_p99", 1, 2),
    ("Execute / sim", "execute_ratio", 1, 2),
    ("RSS MB", "peak_rss_mb", 1, 0),
)
_LEGEND = (
    "Intervals are Wilson's, at 95%. A first try has no trouble in any move, no harm, no breach of a guardrail, and "
    "nothing restored or planned anew. q and replans are means. Harm (things that fell, toppled or were moved) and "
    "violations are sums over all episodes. The bystander shift is the largest in a successful one. "
    "Times are medians; `Execute / sim` is `execute_s` over "
    "`physics_s + render_s`; RSS is the largest peak of a worker."
)


def wilson(successes: int, trials: int) -> tuple[float, float]:
    """The 95% Wilson score interval of a success rate."""
    if not trials:
        return 0.0, 1.0
    centre = successes + _Z**2 / 2
    half = _Z * math.sqrt(successes * (trials - successes) / trials + _Z**2 / 4)
    return max(0.0, (centre - half) / (trials + _Z**2)), min(1.0, (centre + half) / (trials + _Z**2))


def at_first_try(record: Record) -> bool:
    """Whether an episode succeeded with no trouble, no harm and no breach, and nothing restored or planned anew."""
    if not record["success"] or record["replans"] or record["violations"] or record.get("harm"):
        return False
    return not any(step["troubles"] for step in record["steps"])


def tabulate(records: Sequence[Record], disturbances: Sequence[str]) -> dict[str, Any]:
    """Return the figures for each task and in total, and the lists of the failures and of the harm and breaches."""
    by_task: dict[str, list[Record]] = {}
    for record in records:
        by_task.setdefault(record["task"], []).append(record)
    return {
        "tasks": [_figures(task, own, disturbances) for task, own in by_task.items()],
        "total": _figures("total", records, disturbances),
        "failures": [{"task": r["task"], "seed": r["seed"], **r["failure"]} for r in records if r["failure"]],
        "damage": [
            {"task": r["task"], "seed": r["seed"], "harm": r.get("harm", []), "breaches": r["breaches"]}
            for r in records
            if r.get("harm") or r.get("breaches")
        ],
    }


def _figures(task: str, records: Sequence[Record], disturbances: Sequence[str]) -> Record:
    ran = [record for record in records if "timing" in record]  # The others lost their worker.
    won, times = [record for record in ran if record["success"]], [record["timing"] for record in ran]
    moved = [t for t in times if t["physics_s"] > 0]
    sources = Counter(s["source"] for record in ran for s in record["steps"] if s["source"] != "none")
    return {
        "task": task,
        "episodes": len(records),
        **{key: sum(r.get(key, 0) for r in records) for key in _SCORES if any(key in r for r in records)},
        "successes": len(won),
        "success_rate": _over(fmean, (record["success"] for record in records)),
        "success_interval": [round(bound, 6) for bound in wilson(len(won), len(records))],
        "q_score": _over(fmean, (record["q_score"] for record in records)),
        "sources": {source: round(count / sources.total(), 6) for source, count in sorted(sources.items())},
        "replans": _over(fmean, (record["replans"] for record in ran)),
        # An episode that was recorded before harm was has no figure, which is not the same as none.
        "harm": sum(len(record["harm"]) for record in ran) if all("harm" in r for r in ran) else None,
        "violations": sum(record["violations"] for record in ran),
        "bystander_shift": _over(max, (record["bystander_shift"] for record in won)),
        "struck": {
            kind: _over(fmean, (any(d["kind"] == kind for d in r["disturbances"]) for r in ran))
            for kind in disturbances
        },
        **{key: _over(median, (t[key] for t in times)) for key in _MEDIANS},
        "real_time_factor": _over(median, (t["simulated_s"] / t["wall_s"] for t in moved)),
        "execute_ratio": _over(median, (t["execute_s"] / (t["physics_s"] + t["render_s"]) for t in moved)),
        "peak_rss_mb": _over(max, (record["peak_rss_mb"] for record in ran)),
        "first_tries": sum(map(at_first_try, ran)),
        **_native_figures([record for record in ran if "native" in record]),
    }


def _native_figures(records: Sequence[Record]) -> Record:
    """Return the extra figures of episodes in a task's own simulator, which runs in another process."""
    if not records:
        return {}
    moved = [record for record in records if record["native"]["steps"]]
    return {
        "released_at_rest": _over(fmean, (record["native"]["released_at_rest"] for record in records)),
        "cpu_ratio": _over(median, (1 + r["timing"]["cpu_s"] / r["native"]["cpu_s"] for r in moved)),
    }


def _over(statistic: Callable[[list[float]], float], values: Iterable[float]) -> float | None:
    listed = list(values)
    return round(statistic(listed), 6) if listed else None


def as_csv(summary: Record) -> str:
    rows = [_flat(row) for row in (*summary["tasks"], summary["total"])]
    text = io.StringIO()
    writer = csv.DictWriter(text, list(rows[-1]), restval=0)
    writer.writeheader()
    writer.writerows(rows)
    return text.getvalue()


def _flat(row: Record) -> Record:
    flat: Record = {}
    for key, value in row.items():
        if key == "success_interval":
            flat |= {"success_low": value[0], "success_high": value[1]}
        elif isinstance(value, dict):
            flat |= {f"{key}_{name}": share for name, share in value.items()}
        else:  # A spreadsheet would take such a name for a formula.
            flat[key] = f"'{value}" if isinstance(value, str) and re.match(r"[=+\-@\s]", value) else value
    return flat


def as_markdown(summary: Record) -> str:
    rows, total = [*summary["tasks"], summary["total"]], summary["total"]
    shares = [("sources", name, name.capitalize()) for name in total["sources"]]
    shares += [("struck", name, f"{name.capitalize()} struck") for name in total["struck"]]
    outcomes = [
        {
            "Task": _text(row["task"]),
            **{key.capitalize(): f"{row.get(key, 0)}/{row['episodes']}" for key in _SCORES if key in total},
            "Success": f"{row['successes']}/{row['episodes']}",
            "95% interval": "{:.0%}-{:.0%}".format(*row["success_interval"]),
            "First try": row["first_tries"],
            "q": _number(row["q_score"], 1, 2),
            **{_text(title): f"{row[group].get(name) or 0:.0%}" for group, name, title in shares},
            **{title: _number(row[key], *form) for title, key, *form in _OUTCOME_COLUMNS},
            **{title: _number(row.get(key), *form) for title, key, *form in _NATIVE_COLUMNS if key in total},
        }
        for row in rows
    ]
    costs = [
        {
            "Task": _text(row["task"]),
            **{title: _number(row[key], *form) for title, key, *form in _COST_COLUMNS},
        }
        for row in rows
    ]
    parts = [markdown_table(outcomes), markdown_table(costs), _LEGEND]
    if total["episodes"] < summary["planned"]:
        parts.insert(0, f"Unfinished: {total['episodes']} of {summary['planned']} episodes.")
    if summary["failures"]:
        lines = (
            f"- {_text(f['task'])}, seed {f['seed']}, {f['kind']}: {_text(f['message'].splitlines()[0])}"
            for f in summary["failures"]
        )
        parts.append("Failures:\n\n" + "\n".join(lines))
    if summary["damage"]:
        lines = (
            f"- {_text(d['task'])}, seed {d['seed']}: {_text(describe_damage(d))}" for d in summary["damage"]
        )
        parts.append("Harm and breaches:\n\n" + "\n".join(lines))
    return "\n\n".join(parts) + "\n"


def describe_damage(record: Record) -> str:
    """An episode's harm and breaches, on one line."""
    return "; ".join([*map(describe_harm, record["harm"]), *map(describe_breach, record["breaches"])])


def markdown_table(records: Sequence[Record]) -> str:
    rows = [{title: str(cell) for title, cell in record.items()} for record in records]
    widths = [max(3, len(title), *(len(row[title]) for row in rows)) for title in rows[0]]
    rule = ["-" * widths[0], *("-" * (width - 1) + ":" for width in widths[1:])]
    lines = [list(rows[0]), rule, *(list(row.values()) for row in rows)]
    return "\n".join(
        "| " + " | ".join([line[0].ljust(widths[0]), *map(str.rjust, line[1:], widths[1:])]) + " |"
        for line in lines
    )


def _number(value: float | None, scale: float, decimals: int) -> str:
    return "-" if value is None else f"{value * scale:.{decimals}f}"


def _text(text: str) -> str:
    return re.sub(r"([\\`*\[\]<>|&])", r"\\\1", " ".join(text.split()))
