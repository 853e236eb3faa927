"""What studies share: seeds, workers, and a folder that keeps each finished piece of work."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from hwm.bench.runner import Bench, run_benches
from hwm.bench.suites import find_cases
from hwm.bench.tables import Record, wilson
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder
from hwm.files.storage import file_name, read_json, replacing, write_json
from hwm.records.summary import FORMAT
from hwm.workers.jobs import run_jobs

CASES = bundled_folder("assets").parent / "tests"
"""Where a checkout has the tasks that the tests run too."""
_TIME_LIMIT = 1800.0  # [s] for one piece of work.


@dataclass(frozen=True)
class Study:
    """What a study runs with: its output folder, its seeds and its workers. Finished work is not done again."""

    out: Path
    count: int | None = None
    first_seed: int = 0
    jobs: int = 1
    ray: str | None = None

    def seeds(self, usual_count: int) -> range:
        return range(self.first_seed, self.first_seed + (self.count or usual_count))

    def part(self, name: str) -> Study:
        """The same, with a folder of its own."""
        return replace(self, out=self.out / name)

    def each(self, function: Callable[[Any], Record], jobs: Sequence[Any]) -> list[Record]:
        """Return `function`'s record for each job, in order.

        Each is cached in a file that is named for its job.
        """
        name = getattr(function, "func", function).__name__.strip("_")
        files = {job: self.out / name / f"{file_name(str(job))}.json" for job in jobs}
        missing = [job for job, file in files.items() if not file.exists()]
        ends: Any = run_jobs(
            function, missing, processes=self.jobs, ray_address=self.ray, time_limit=_TIME_LIMIT
        )
        with contextlib.closing(ends):
            for done, (job, record) in enumerate(ends, 1):
                if isinstance(record, Exception):
                    raise record
                write_json(files[job], {"format": FORMAT, **record}, indent=None)
                print(f"{done}/{len(missing)}  {job}", file=sys.stderr)
        return [read_json(files[job], FORMAT) for job in jobs]

    def bench(
        self, suite: str | Sequence[str], seeds: range, rows: Mapping[str, Settings], one_each: bool = False
    ) -> dict[str, list[Record]]:
        """Run the same episodes of a suite under each row's settings, and return the records by row."""
        cases = find_cases([suite] if isinstance(suite, str) else suite)
        benches = {
            row: Bench(cases, seeds, each, self.out / file_name(row), one_each=one_each)
            for row, each in rows.items()
        }
        return self.benches(benches)

    def benches(self, benches: Mapping[str, Bench]) -> dict[str, list[Record]]:
        """Run them all with the same workers, and return the records of each."""
        try:
            with contextlib.closing(run_benches(list(benches.values()), self.jobs, self.ray)) as ends:
                for bench, record in ends:
                    outcome = "ok" if record["success"] else record["failure"]["kind"]
                    print(
                        f"{bench.folder.name} {record['task']} {record['seed']}: {outcome}", file=sys.stderr
                    )
        except InputError:
            if any(len(each.records) + len(each.refusals) < len(each.specs) for each in benches.values()):
                raise
        for bench in benches.values():
            bench.write_summary()
        return {row: bench.outcomes() for row, bench in benches.items()}

    @contextlib.contextmanager
    def plot(self, name: str, columns: int = 1) -> Iterator[Any]:
        """Yield matplotlib axes, and save the figure as `name`.png."""
        from matplotlib.figure import Figure

        figure = Figure(figsize=(4.6 * columns, 3.4), layout="constrained")
        yield figure.subplots(1, columns)
        with replacing(self.out / f"{name}.png") as partial:
            figure.savefig(partial, dpi=100)


def rate(outcomes: Sequence[bool]) -> str:
    """Successes, with their 95% interval."""
    low, high = wilson(sum(outcomes), len(outcomes))
    return f"{sum(outcomes)}/{len(outcomes)} ({low:.0%}-{high:.0%})"


def grouped(records: Sequence[Record], key: Callable[[Record], str]) -> dict[str, list[Record]]:
    groups: dict[str, list[Record]] = {}
    for record in records:
        groups.setdefault(key(record), []).append(record)
    return groups
