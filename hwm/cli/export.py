"""`hwm collect --format`: whole episodes for robot learning."""

from __future__ import annotations

import time
from pathlib import Path
from typing import TYPE_CHECKING

from hwm.cli.output import print_json, say, tell, warn

if TYPE_CHECKING:
    from hwm.data.export.export import Export


def show_export(export: Export, out: Path, episodes: int, jobs: int, ray: str | None, as_json: bool) -> None:
    before, started, frames, failed = export.done, time.monotonic(), 0, 0
    tell(f"Episodes: {episodes}, of which {before} are done already.")
    for seed, outcome in export.run(jobs, ray):
        if isinstance(outcome, Exception):
            warn(f"seed {seed} is left out: {outcome}")
            failed += 1
            continue
        frames += len(outcome.actions)
        left = (time.monotonic() - started) / (export.done - before) * (episodes - export.done)
        tell(f"{export.done}/{episodes}  seed {seed}: {len(outcome.actions)} frames; {left:.0f} s left")
    if as_json:
        print_json({"out": str(out), "episodes": export.done, "new_frames": frames, "failed": failed})
    else:
        say(f"{out} has {export.done} successful episodes; {frames} frames are new.")
