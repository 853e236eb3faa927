"""The `bench` command."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from hwm.cli.options import BindingOption, JsonOption, SceneOption, with_settings
from hwm.cli.output import complain, print_json, say, tell
from hwm.cli.signals import INTERRUPTED
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.files.locks import locked_folder

if TYPE_CHECKING:
    from hwm.bench.runner import Bench


@with_settings(without=("seed", "plan", "gui"))
def bench(
    settings: Settings,
    suites: Annotated[
        list[str],
        Argument(
            metavar="SUITE...", help="Named suites, bundled domains or problems, or folders of problems."
        ),
    ],
    out: Annotated[Path, Option("--out", metavar="DIR", help="Episodes that are already there are kept.")],
    seeds: Annotated[int, Option("--seeds", metavar="N", min=1, max=100_000, help="Episodes a task.")] = 5,
    first_seed: Annotated[
        int, Option("--first-seed", metavar="K", min=0, help="The first of the seeds.")
    ] = 0,
    jobs: Annotated[int, Option("--jobs", metavar="N", min=1, help="Workers, with one thread each.")] = 1,
    ray: Annotated[
        str | None, Option("--ray", metavar="ADDRESS", help="Run the workers on Ray; `local` starts one.")
    ] = None,
    match: Annotated[str | None, Option("--match", metavar="GLOB", help="Only problems so named.")] = None,
    limit: Annotated[int | None, Option("--limit", metavar="N", help="Only each suite's first N.")] = None,
    plans: Annotated[
        Path | None, Option("--plans", metavar="DIR", help="Score these plans, a file for each problem.")
    ] = None,
    binding: BindingOption = None,
    scene: SceneOption = None,
    as_json: JsonOption = False,
) -> None:
    """Run many episodes and tabulate them. Resumable."""
    from hwm.bench.runner import Bench
    from hwm.bench.suites import find_cases

    cases = find_cases(suites, match, limit)
    with locked_folder(out):
        job = Bench(cases, range(first_seed, first_seed + seeds), settings, out, binding, scene, plans)
        total, done = len(job.specs), len(job.records)
        tell(f"Episodes: {total} ({len(cases)} x {seeds} seeds), of which {done} are done already.")
        _run(job, jobs, ray, as_json)


def _run(job: Bench, jobs: int, ray: str | None, as_json: bool) -> None:
    """Run the missing episodes, and write and print the tables of those that are done, however it ends."""
    from hwm.bench.tables import as_markdown

    total, before, started, interrupted = len(job.specs), len(job.records), time.monotonic(), False
    out, width = job.folder, max(len(spec.case.name) for spec in job.specs)
    try:
        for record in job.run(jobs, ray):
            done = len(job.records)
            left = (time.monotonic() - started) / (done - before) * (total - done)
            _show(record, f"{done:>{len(str(total))}}/{total}", width, left)
    except KeyboardInterrupt:
        interrupted = True
    except HwmError:
        if job.records:
            summary = job.write_summary()
            if len(job.records) + len(job.refusals) == total:
                print_json(summary) if as_json else say(as_markdown(summary))
            tell(f"Tables of the {len(job.records)} of {total} episodes that were run: {out / 'summary.md'}")
        raise
    summary = job.write_summary()
    if as_json:
        print_json(summary)
    else:
        say(as_markdown(summary))
    tell(f"Tables: {out / 'summary.md'}, .csv and .json")
    if interrupted:
        complain("Interrupted. The finished episodes are kept, and the same command goes on from them.")
        raise typer.Exit(INTERRUPTED)


def _show(record: dict[str, Any], count: str, width: int, seconds_left: float) -> None:
    took = f"{record['timing']['wall_s']:5.1f} s" if "timing" in record else ""
    left = f"; {seconds_left // 60:.0f}:{int(seconds_left % 60):02d} left" if seconds_left else ""
    tell(
        (f"{count}  ", "dim"),
        f"{record['task']:<{width}}  seed {record['seed']:<4} ",
        ("ok", "green") if record["success"] else (f"failed: {record['failure']['kind']}", "red"),
        (f" {took}{left}", "dim"),
    )
