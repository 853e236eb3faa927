"""Tasks that are short of room or of tolerance, and what a step costs among many things."""

from __future__ import annotations

import shutil
from statistics import median

from hwm.bench.tables import Record, markdown_table
from hwm.episode.settings import Settings
from hwm.lab.procedural.kits import kit
from hwm.lab.procedural.packings import packing
from hwm.lab.studies.generated import generated_tasks, outcomes
from hwm.lab.studies.harness import CASES, Study

_FOLDER = CASES / "cases" / "placing"
_TIGHT = ("card-dead-end", "card-over-edge", "ell", "heap-dropped", "heap-no-path", "stack-in-bin", "tetris")
_HEAP_TIMEOUT = 60.0  # [s]
_CUBES = (5, 50)


def run(study: Study) -> str:
    def cases(title: str, names: tuple[str, ...], settings: Settings, count: int = 10) -> list[Record]:
        folders = [str(_FOLDER / name) for name in names]
        return study.bench(folders, study.seeds(count), {title: settings})[title]

    pallet = Settings(robot=str(_FOLDER / "pallet" / "robot.toml"))
    groups = {
        "3 to 6 polyominoes, with 12 mm of play": generated_tasks(study.part("packing"), packing, 50),
        "Kits, to 3 mm and 0.1 rad": generated_tasks(study.part("kits"), kit, 50),
        "Eight cases": cases("tight", _TIGHT, Settings()) + cases("pallet", ("pallet",), pallet),
        "`heap-start`": cases("heap", ("heap-start",), Settings(timeout=_HEAP_TIMEOUT), 3),
    }
    return f"{outcomes(groups)}\n\n{markdown_table([_cubes(study, count) for count in _CUBES])}"


def _cubes(study: Study, count: int) -> Record:
    """The case `fifty-cubes`, with `count` cubes."""
    folder, cubes = study.out / f"cubes-{count}", [f"o{number}" for number in range(count)]
    shutil.copytree(_FOLDER / "fifty-cubes", folder, dirs_exist_ok=True)
    (folder / "problem.pddl").write_text(
        f"(define (problem cubes) (:domain wild) (:objects {' '.join(cubes)} - packet b - basket)"
        f" (:init (hand-empty) {' '.join(f'(on-table {cube})' for cube in cubes)})"
        f" (:goal (and {' '.join(f'(in {cube} b)' for cube in cubes)})))"
    )
    (records,) = study.bench(str(folder), study.seeds(2), {f"{count} cubes": Settings()}).values()
    return {
        "Cubes into a bin": count,
        "Succeeded": f"{sum(record['success'] for record in records)}/{len(records)}",
        "CPU s a step": f"{median(record['timing']['cpu_s'] for record in records) / (2 * count):.2f}",
        "Of that, physics": f"{median(record['timing']['physics_s'] for record in records) / (2 * count):.2f}",
    }
