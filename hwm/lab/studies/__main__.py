"""Runs one study, and prints its table."""

from __future__ import annotations

import argparse
import sys
from collections.abc import Sequence
from importlib import import_module
from pathlib import Path

from hwm.errors import HwmError
from hwm.files.locks import locked_folder
from hwm.files.storage import check_writable, write_file
from hwm.lab.procedural.puzzles import KINDS, UNPRACTISED
from hwm.lab.studies.harness import Study

NAMES = (
    "bundled", "calibration", "guidance", "invention", "kinder", "libero", "picking", "robots", "rooms", "seeing",
    "speed",
)  # fmt: skip
_OWN_OPTIONS = {
    "meshes": ("picking",),
    "kinds": ("guidance",),
    "model": ("guidance",),
    "perception": ("kinder",),
    "robots": ("robots",),
    "tasks": ("invention",),
    "variants": ("libero",),
}


def main(arguments: Sequence[str] | None = None) -> int:
    parser = argparse.ArgumentParser(
        "python -m hwm.lab.studies", description="Benchmarks of single features."
    )
    parser.add_argument("name", choices=NAMES)
    parser.add_argument(
        "--out",
        type=Path,
        help="It goes on from what is here, whatever the options. [runs/NAME]",
    )
    parser.add_argument("--count", type=int, help="Seeds or cases, instead of the study's own number.")
    parser.add_argument("--first-seed", type=int, default=0)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--ray", metavar="ADDRESS")
    parser.add_argument("--meshes", type=Path, nargs="+", help="Objects to add to the held-out ones.")
    parser.add_argument("--model", type=Path, help="For guidance: other weights.")
    parser.add_argument("--perception", choices=("masks", "rgbd"), help="For kinder.")
    parser.add_argument("--robots", type=Path, help="For robots: the folder `robots` of example-robot-data.")
    parser.add_argument(
        "--kinds", nargs="+", choices=[*KINDS, *UNPRACTISED], help="For guidance: only these."
    )
    parser.add_argument("--tasks", type=Path, nargs="+", help="For invention: folders, each with one task.")
    parser.add_argument("--variants", type=Path, nargs="+", help="For libero: more folders of BDDL files.")
    options = parser.parse_args(arguments)
    if (options.count is not None and options.count < 1) or options.first_seed < 0:
        parser.error("--count must be 1 or more, and --first-seed 0 or more")
    out = options.out or Path("runs", options.name)
    study = Study(out, options.count, options.first_seed, options.jobs, options.ray)
    own = {key: getattr(options, key) for key in _OWN_OPTIONS if getattr(options, key) is not None}
    for key in own:
        if options.name not in _OWN_OPTIONS[key]:
            parser.error(f"--{key} is only for: {', '.join(_OWN_OPTIONS[key])}")
    try:
        check_writable(out)
        with locked_folder(out):
            text = import_module(f"hwm.lab.studies.{options.name}").run(study, **own)
            write_file(out / f"{options.name}.md", text + "\n")
    except HwmError as error:
        print(f"error: {error}", file=sys.stderr)
        return error.exit_code
    except KeyboardInterrupt:
        print("Interrupted. The same command goes on from here.", file=sys.stderr)
        return 130
    print(text)
    return 0


if __name__ == "__main__":
    sys.exit(main())
