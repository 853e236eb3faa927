"""What exporting costs beyond the physics and the pictures that it needs, and whether its memory grows."""

from __future__ import annotations

import os
import tempfile
from functools import partial
from pathlib import Path

import psutil

from hwm.api.loading import load
from hwm.bench.episode_spec import EpisodeSpec
from hwm.bench.suites import case_of
from hwm.bench.tables import Record, markdown_table
from hwm.data.export.demonstrating import demonstrate
from hwm.data.export.export import FORMATS
from hwm.data.export.subject import Subject
from hwm.episode.settings import Settings
from hwm.lab.studies.harness import Study

_TASK, _EARLY = "blocks/tower-3", 5


def run(study: Study) -> str:
    records = study.each(partial(_export, study.seeds(20)), list(FORMATS))
    return markdown_table(
        [{key: value for key, value in each.items() if key != "format"} for each in records]
    )


def _export(seeds: range, layout: str) -> Record:
    """Export the seeds in one process, so that all CPU time is counted, and return the table's row."""
    task, simulator_s, memory = load(_TASK), 0.0, []
    demonstrate(task, Settings(seed=seeds[0], lookahead=0), None)
    with tempfile.TemporaryDirectory(prefix="hwm-") as folder:
        subject = Subject.of(EpisodeSpec(case_of(_TASK, None), Settings()), None)
        data, started = FORMATS[layout](Path(folder, "demos"), subject), sum(os.times()[:4])
        for seed in seeds:
            data.add(made := demonstrate(task, Settings(seed=seed, lookahead=0), None))
            simulator_s += made.simulator_s
            memory.append(psutil.Process().memory_info().rss / 2**20)
        data.close()
        spent = sum(os.times()[:4]) - started
    return {
        "Format": layout,
        "CPU s an episode": f"{spent / len(seeds):.1f}",
        "CPU / physics and rendering": f"{spent / simulator_s:.2f}",
        f"MB after {_EARLY} episodes": round(memory[:_EARLY][-1]),
        f"After {len(seeds)}": round(memory[-1]),
    }
