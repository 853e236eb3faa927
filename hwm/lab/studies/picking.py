"""Pick-and-place of unknown objects: the world model against the geometric sampler, on the same scenes."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from itertools import product
from pathlib import Path

import numpy as np

from hwm.agent.parts import Parts
from hwm.bench.episode_spec import record_of
from hwm.bench.tables import Record, at_first_try, markdown_table
from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.lab.procedural.picking import ROOMY, Difficulty, held_out_scene, picking_task
from hwm.lab.studies.harness import Study, rate
from hwm.robot.robot_file import load_robot
from hwm.tasks.problem import Problem

ROWS = ("learned", "sampled")


@dataclass(frozen=True)
class Picking:
    """A family of pick-and-place tasks with unknown objects, one for each seed."""

    meshes: tuple[Path, ...]
    difficulty: Difficulty = ROOMY

    def record(self, settings: Settings, ablate: Callable[[Parts], Parts] = lambda parts: parts) -> Record:
        family, problem = _task(self, settings.seed)
        group = "meshes" if family == "meshes" else "procedural"
        try:
            episode = run_episode(problem, replace(settings, shapes="unknown"), ablate=ablate)
        except InputError as error:  # The drawn start cannot exist, whatever the row.
            return {"refused": error.message}
        record = record_of(episode)
        return {**record, "family": family, "group": group, "first_try": at_first_try(record)}


@lru_cache(maxsize=1)
def _task(tasks: Picking, seed: int) -> tuple[str, Problem]:
    family, scene, start = held_out_scene(
        load_robot(), tasks.meshes, np.random.default_rng(seed), tasks.difficulty
    )
    return family, picking_task(scene, start)


def episode(tasks: Picking, job: tuple[int, str]) -> Record:
    seed, row = job
    return tasks.record(Settings(seed=seed, predictor=row))


def paired(
    study: Study, work: Callable[[tuple[int, str]], Record], seeds: range, rows: Iterable[str]
) -> dict[str, list[Record]]:
    """Run `work` on every seed for every row. Return each row's records, without seeds that any row refused."""
    jobs = list(product(seeds, rows))
    found = dict(zip(jobs, study.each(work, jobs), strict=True))
    refused = {seed for (seed, _), record in found.items() if "refused" in record}
    return {row: [found[seed, row] for seed in seeds if seed not in refused] for row in rows}


def run(study: Study, meshes: Sequence[Path] = ()) -> str:
    rows = paired(study, partial(episode, Picking(tuple(meshes))), study.seeds(300), ROWS)
    return markdown_table([_row(row, records, rows["learned"]) for row, records in rows.items()])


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
