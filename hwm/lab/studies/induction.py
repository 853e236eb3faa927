"""Domains that were learned from demonstrations alone, put to work in physics."""

from __future__ import annotations

import shutil
import sys
from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path

from hwm.api.inducing import induce
from hwm.bench.suites import find_cases
from hwm.bench.tables import Record, markdown_table
from hwm.data.demonstrations.collection import FIRST_SEED, Collection, EpisodeSource
from hwm.episode.settings import Settings
from hwm.files.storage import file_name
from hwm.lab.studies.harness import Study, rate
from hwm.symbolic.plan_file import parse_plan
from hwm.symbolic.reader import read_task
from hwm.symbolic.validation import validate
from hwm.tasks.catalogue import locate_problem


@dataclass(frozen=True)
class _Lesson:
    """One row of the study: the demonstrations to learn a domain from, and the suite to test it on."""

    shown: Mapping[str, int]
    """Episodes of each problem of a suite."""
    names: bool
    tested: str
    seeds: int


_LESSONS = (
    _Lesson({"blocks/tower-3": 10, "blocks/tower-4": 10}, False, "blocks/tower-12", 10),
    _Lesson({"household": 2}, True, "household", 2),
    _Lesson({"kitchen": 2}, True, "kitchen", 2),
)


def run(study: Study) -> str:
    return markdown_table(
        [_row(replace(study, out=study.out / file_name(each.tested)), each) for each in _LESSONS]
    )


def _row(study: Study, lesson: _Lesson) -> dict[str, str]:
    data = [
        _collected(study, case.name, count)
        for suite, count in lesson.shown.items()
        for case in find_cases([suite])
    ]
    induced, folder = induce(data, names=lesson.names), study.out / "induced"
    if not (folder / "domain.pddl").exists():
        induced.save(folder)
    originals = {}
    for case in find_cases([lesson.tested]):
        domain, problem = locate_problem(case.name)
        originals[problem.stem] = domain, problem
        for file in problem.parent.glob(f"{problem.stem}.*"):  # The problem and its scene, unchanged.
            shutil.copy(file, folder)
    (records,) = study.bench(str(folder), study.seeds(lesson.seeds), {"runs": Settings()}).values()

    def is_valid(record: Record) -> bool:
        task = read_task(*originals[Path(record["task"]).name])
        return not validate(task, parse_plan("\n".join(record["plan"])))

    return {
        "Tested on": lesson.tested,
        "Demonstrations": f"{induced.to_dict()['episodes']} of {', '.join(lesson.shown)}",
        "Names": "kept" if lesson.names else "ignored",
        "Operators": str(len(induced.operators)),
        "Succeeded": rate([record["success"] for record in records]),
        "Plan valid in the written domain": rate(list(map(is_valid, records))) if lesson.names else "-",
    }


def _collected(study: Study, problem: str, count: int) -> Path:
    file = study.out / f"{file_name(problem)}.h5"
    collection = Collection(EpisodeSource(problem, images=False), file, range(FIRST_SEED, FIRST_SEED + count))
    for seed, moves in collection.run(study.jobs, study.ray) if collection.todo else ():
        print(f"{problem} {seed}: {moves}{' moves' * isinstance(moves, int)}", file=sys.stderr)
    return file
