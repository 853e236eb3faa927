"""Runs the yardstick, and prints it beside the stored baseline."""

from __future__ import annotations

import argparse
import fnmatch
import json
import sys
from collections.abc import Mapping, Sequence
from pathlib import Path

from hwm.bench.tables import Record
from hwm.bridges.libero.suites import interpreter
from hwm.errors import HwmError, InputError
from hwm.files.bundled import bundled_folder
from hwm.files.locks import locked_folder
from hwm.files.storage import check_writable, read_json, write_file
from hwm.lab.yardstick.comparison import compare
from hwm.lab.yardstick.running import code_hash, run_starts
from hwm.lab.yardstick.starts import FORMAT, Start, find_starts

_FOLDER = bundled_folder("assets").parent / "tests" / "yardstick"
_NOT_STORED = ("format", "pose_errors")


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser("python -m hwm.lab.yardstick", description=__doc__)
    add = parser.add_argument
    add(
        "--match", default="*", metavar="GLOB", help="Only the starts so named, as in 'blind/*' or '*hanoi*'."
    )
    add("--every", type=int, default=1, metavar="N", help="Only every Nth start.")
    add("--jobs", type=int, default=2)
    add(
        "--out",
        type=Path,
        default=Path("runs/yardstick"),
        help="It gets a folder for each state of the code.",
    )
    add("--folder", type=Path, default=_FOLDER, help="Where the starts and the baseline are.")
    add(
        "--store",
        metavar="COMMIT",
        help="Make this run the baseline, as measured at that commit. A run of new starts alone is added to it.",
    )
    options = parser.parse_args(arguments)
    if options.every < 1:
        parser.error("--every must be 1 or more")
    try:
        _measure(options)
    except HwmError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    return 0


def _measure(options: argparse.Namespace) -> None:
    every, file = find_starts(options.folder), options.folder / "baseline.json"
    starts = _runnable([start for start in every if fnmatch.fnmatchcase(start.name, options.match)])
    starts = starts[:: options.every]
    if not starts:
        raise InputError(f"No start matches '{options.match}'.", hint=f"One is named {every[0].name}.")
    baseline: Record = read_json(file, FORMAT) if file.exists() else {"commit": "none", "episodes": {}}
    if options.store and starts != every and any(start.name in baseline["episodes"] for start in starts):
        hint = "Give no --match or --every, and set up LIBERO. Or match only starts that it lacks."
        raise InputError("A baseline is of every start.", hint=hint)
    out = options.out / code_hash()
    check_writable(out)
    with locked_folder(out):
        records = run_starts(starts, out, options.jobs)
    text = f"The baseline is of {baseline['commit']}.\n\n{compare(records, baseline['episodes'])}"
    write_file(out / "yardstick.md", text + "\n")
    print(text)
    if options.store and starts == every:
        write_file(file, _as_baseline(records, options.store))
    elif options.store:
        added = {name: record | {"commit": options.store} for name, record in records.items()}
        write_file(file, _as_baseline(baseline["episodes"] | added, baseline["commit"]))


def _runnable(starts: list[Start]) -> list[Start]:
    """Without those that need LIBERO, if it is not set up."""
    if native := [start for start in starts if start.is_native]:
        try:
            interpreter()
        except InputError as error:
            print(f"{len(native)} starts are left out: {error}", file=sys.stderr)
            return [start for start in starts if start not in native]
    return starts


def _as_baseline(records: Mapping[str, Record], commit: str) -> str:
    """JSON with an episode a line, so that a new baseline makes a readable diff."""
    kept = {
        name: {key: record[key] for key in record if key not in _NOT_STORED}
        for name, record in records.items()
    }
    lines = ",\n".join(f" {json.dumps(name)}: {json.dumps(record)}" for name, record in kept.items())
    return f'{{"format": {FORMAT}, "commit": {json.dumps(commit)}, "episodes": {{\n{lines}\n}}}}\n'


if __name__ == "__main__":
    sys.exit(main())
