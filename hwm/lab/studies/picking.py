"""Pick-and-place of unknown objects: the world model against geometric samplers, on the same scenes."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial
from pathlib import Path

import numpy as np

from hwm.episode.episode import run_episode
from hwm.episode.settings import Settings
from hwm.errors import InputError
from hwm.keyframes.sampler import Sampler
from hwm.lab.bench.tables import Record, at_first_try, markdown_table
from hwm.lab.procedural.picking import held_out_scene, picking_task
from hwm.lab.studies.harness import Study, rate
from hwm.records.summary import summarise
from hwm.robot.robot_file import load_robot
from hwm.skills.library import Skills
from hwm.tasks.problem import Problem
from hwm.world.keyframe import Candidate
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move


@dataclass(frozen=True)
class _Antipodal:
    """The search over opposite faces alone, which ranks by the pads' fit and the lever of the weight."""

    def predict(self, scene: Scene, belief: Belief, move: Move) -> list[Candidate]:
        searched = Sampler(Skills(), search=True).predict(scene, belief, move)
        return searched or Sampler(Skills()).predict(scene, belief, move)


ROWS = {
    "learned": Settings(predictor="learned"),
    "sampled": Settings(predictor="sampled"),
    "antipodal": Settings(predictor=_Antipodal()),
}


@lru_cache(maxsize=1)
def _task(meshes: tuple[Path, ...], seed: int) -> tuple[str, Problem]:
    family, scene, start = held_out_scene(load_robot(), meshes, np.random.default_rng(seed))
    return family, picking_task(scene, start)


def episode(meshes: tuple[Path, ...], job: tuple[int, str]) -> Record:
    seed, row = job
    family, problem = _task(meshes, seed)
    try:
        record = summarise(run_episode(problem, replace(ROWS[row], seed=seed, shapes="unknown")))
    except InputError as error:  # The drawn start cannot exist, whatever the row.
        return {"family": family, "refused": error.message}
    kept = {key: record[key] for key in ("success", "failure", "replans", "steps", "probability")}
    return {"family": family, "first_try": at_first_try(record), **kept}


def run(study: Study, meshes: Sequence[Path] = ()) -> str:
    jobs = [(seed, row) for seed in study.seeds(300) for row in ROWS]
    found = dict(zip(jobs, study.each(partial(episode, tuple(meshes)), jobs), strict=True))
    rows = {row: [r for (_, own), r in found.items() if own == row and "refused" not in r] for row in ROWS}
    return markdown_table([_row(row, records, rows["learned"]) for row, records in rows.items()])


def _row(name: str, records: Sequence[Record], first: Sequence[Record]) -> Record:
    gains = [own["first_try"] - other["first_try"] for own, other in zip(records, first, strict=True)]
    groups = {"Meshes": [r for r in records if r["family"] == "meshes"]}
    groups["Procedural"] = [r for r in records if r["family"] != "meshes"]
    return {
        "Row": name,
        "First try": rate([r["first_try"] for r in records]),
        "Won / lost": f"{gains.count(1)} / {gains.count(-1)}",
        **{title: f"{sum(r['first_try'] for r in own)}/{len(own)}" for title, own in groups.items()},
        "In the end": rate([r["success"] for r in records]),
    }
