"""Pick-and-place of unknown objects: the world model against the geometric sampler, on the same scenes."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from hwm.bench.episode_spec import record_of
from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.lab.procedural.picking import held_out_scene, picking_task
from hwm.lab.studies.harness import Study, rate
from hwm.robot.robot_file import load_robot
from hwm.tasks.problem import Problem

ROWS = ("learned", "sampled")


def run(study: Study, meshes: Sequence[Path] = ()) -> str:
    """Seeds whose start is refused are left out."""
    seeds = study.seeds(300)
    jobs = list(product(seeds, ROWS))
    found = dict(zip(jobs, study.each(partial(episode, tuple(meshes)), jobs), strict=True))
    refused = {seed for (seed, _), record in found.items() if "refused" in record}
    rows = {row: [found[seed, row] for seed in seeds if seed not in refused] for row in ROWS}
    return markdown_table([_row(row, records, rows["learned"]) for row, records in rows.items()])


def episode(meshes: tuple[Path, ...], job: tuple[int, str]) -> Record:
    seed, predictor = job
    family, problem = _task(meshes, seed)
    try:
        record = record_of(run_episode(problem, Settings(seed=seed, predictor=predictor, shapes="unknown")))
    except InputError as error:  # The drawn start cannot exist, whatever the row.
        return {"refused": error.message}
    group = "meshes" if family == "meshes" else "procedural"
    return {**record, "family": family, "group": group, "first_try": at_first_try(record)}


@lru_cache(maxsize=1)
def _task(meshes: tuple[Path, ...], seed: int) -> tuple[str, Problem]:
    family, scene, start = held_out_scene(load_robot(), meshes, np.random.default_rng(seed))
    return family, picking_task(scene, start)


def _row(name: str, records: Sequence[Record], first: Sequence[Record]) -> Record:
    gains = [own["first_try"] - other["first_try"] for own, other in zip(records, first, strict=True)]
    groups = {g: [r["first_try"] for r in records if r["group"] == g] for g in ("meshes", "procedural")}
    return {
        "Row": name,
        "First try": rate([r["first_try"] for r in records]),
        "Won / lost": f"{gains.count(1)} / {gains.count(-1)}",
        **{title.capitalize(): f"{sum(own)}/{len(own)}" for title, own in groups.items()},
        "In the end": rate([r["success"] for r in records]),
    }
