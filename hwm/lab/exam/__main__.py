"""`python -m hwm.lab.exam`: run KinDER's tasks on many seeds, resume where it stopped, and print a table."""

from __future__ import annotations

import argparse
import statistics
import sys
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from hwm.bench.tables import wilson
from hwm.bridges.environments import checkout_interpreter
from hwm.bridges.kinder.client import Examiner, KinderClient
from hwm.episode.settings import Settings
from hwm.errors import HwmError
from hwm.files.locks import locked_folder
from hwm.files.storage import check_writable, read_json, write_json
from hwm.lab.exam.episode import run_exam_episode

_FORMAT = 1
_VARIANTS = ["o0", "o2", "o4", "p1", "p2", "p3"]


def record(examiner: Examiner, variant: str, predictor: str, seed: int, out: Path) -> dict[str, Any]:
    """One episode's record, from `out` if it is already there."""
    file = out / f"{variant}-{predictor}-{seed}.json"
    if not file.exists():
        episode = run_exam_episode(examiner, variant, Settings(seed=seed, predictor=predictor))
        write_json(file, {"format": _FORMAT, **asdict(episode)})
        print(f"{file.stem}: {episode.failure or 'passed'}", file=sys.stderr, flush=True)
    return read_json(file, _FORMAT)


def marks(variant: str, predictor: str, records: Sequence[dict[str, Any]]) -> str:
    """Return the table's row for one variant and predictor."""
    steps = [each["steps"] for each in records if each["success"]]
    sources = [source for each in records for source in each["sources"]]
    low, high = wilson(len(steps), len(records))
    return (
        f"| {variant} | {predictor} | {len(steps)}/{len(records)} | {low:.0%}-{high:.0%} "
        f"| {f'{statistics.median(steps):.0f}' if steps else '-'} | {sources.count('sampled')}/{len(sources)} |"
    )


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(prog="python -m hwm.lab.exam", description="Two of KinDER's tasks.")
    add = parser.add_argument
    add("--python", type=Path, default=checkout_interpreter("exam"), help="the interpreter that has KinDER")
    add("--obstructions", type=int, nargs="+", choices=range(5), default=[], help="of Obstruction3D")
    add("--parts", type=int, nargs="+", choices=range(1, 4), default=[], help="of Packing3D")
    add("--predictor", nargs="+", choices=["auto", "learned", "sampled"], default=["auto", "learned"])
    add("--seeds", type=int, default=30, help="how many")
    add("--first-seed", type=int, default=0)
    add("--out", type=Path, default=Path("runs/exam"), help="episodes found here are not run again")
    options = parser.parse_args(arguments)
    if options.seeds < 1 or options.first_seed < 0:
        parser.error("--seeds must be 1 or more, and --first-seed 0 or more")
    seeds, rows = range(options.first_seed, options.first_seed + options.seeds), []
    chosen = [*(f"o{count}" for count in options.obstructions), *(f"p{count}" for count in options.parts)]
    variants = chosen or _VARIANTS
    try:
        check_writable(options.out)
        with locked_folder(options.out), KinderClient(options.python) as examiner:
            for predictor in options.predictor:
                for variant in variants:
                    records = [record(examiner, variant, predictor, seed, options.out) for seed in seeds]
                    rows.append(marks(variant, predictor, records))
    except HwmError as error:
        print(error, file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    print("| Task | Predictor | Passed | 95% interval | Median steps | Sampled actions |")
    print("|---|---|---|---|---|---|", *rows, sep="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
