"""Running the yardstick's episodes, each kept as one small record, so that a run can stop and go on."""

from __future__ import annotations

import contextlib
import hashlib
import sys
import time
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

import hwm
from hwm.bench.runner import DEFAULT_TIMEOUT, GRACE
from hwm.bench.tables import Record, at_first_try, describe_damage
from hwm.episode.episode import run_episode
from hwm.errors import HwmError, InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import read_json, write_json
from hwm.lab.forecasts import forecasts_of
from hwm.lab.yardstick.starts import FORMAT, Start
from hwm.records.summary import summarise
from hwm.workers.jobs import run_jobs

_PACE_ROUNDS = 20_000  # About a twentieth of a second.


def run_starts(starts: Sequence[Start], out: Path, jobs: int) -> dict[str, Record]:
    """The record of each start, by its name. Those that `out` has already are not run again."""
    files = {start: out / f"{start.name}.json" for start in starts}
    missing = [start for start in starts if not files[start].exists()]
    ends = run_jobs(run_start, missing, processes=jobs, time_limit=DEFAULT_TIMEOUT + GRACE)
    with contextlib.closing(ends):  # type: ignore[type-var]
        for done, (start, outcome) in enumerate(ends, 1):
            if isinstance(outcome, InputError):  # A fault of the set-up is no result.
                raise outcome
            record = _crashed(outcome) if isinstance(outcome, Exception) else outcome
            write_json(files[start], {"format": FORMAT, **record}, indent=None)
            print(f"{done}/{len(missing)}  {start.name}: {record['remarks'] or 'ok'}", file=sys.stderr)
    return {start.name: read_json(file, FORMAT) for start, file in files.items()}


def run_start(start: Start) -> Record:
    problem, settings, layout = start.load()
    pace = _pace()
    episode = run_episode(problem, replace(settings, timeout=DEFAULT_TIMEOUT), layout=layout)
    result = summarise(episode)
    return {
        "success": result["success"],
        "first_try": at_first_try(result),
        "harm": len(result["harm"]),
        "breaches": result["violations"],
        "cpu_s": round(result["timing"]["cpu_s"], 2),
        "pace_s": round((pace + _pace()) / 2, 4),
        "remarks": remarks_on(result),
        **forecasts_of(episode),
    }


def code_hash() -> str:
    """Of all that an episode's outcome depends on in the checkout, committed or not."""
    digest = hashlib.sha256()
    for folder in (Path(hwm.__file__).parent, bundled_folder("assets"), bundled_folder("domains")):
        for file in sorted(folder.rglob("*")):
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()[:12]


def _pace() -> float:
    """CPU seconds for a fixed piece of work like hwm's own. It tells a slow or busy machine from slow code."""
    started, matrix = time.process_time(), np.eye(4)
    for _ in range(_PACE_ROUNDS):
        matrix = np.abs(matrix @ matrix).clip(0, 1)
    return time.process_time() - started


def remarks_on(result: Record) -> str:
    """All that kept an episode from being a first try."""
    failure = result["failure"]
    remarks = [f"{failure['kind']}: {failure['message'].splitlines()[0]}"] if failure else []
    remarks += dict.fromkeys(trouble for step in result["steps"] for trouble in step["troubles"])
    remarks += dict.fromkeys(replan["kind"] for replan in result["replan_reasons"])
    return "; ".join(filter(None, [*remarks, describe_damage(result)]))


def _crashed(error: Exception) -> Record:
    kind = error.kind if isinstance(error, HwmError) else f"crash: {type(error).__name__}"
    nothing = {"success": False, "first_try": False, "harm": 0, "breaches": 0, "cpu_s": None, "pace_s": None}
    return nothing | {"remarks": f"{kind}: {error}"}
