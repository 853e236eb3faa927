"""The `memory` commands."""

from __future__ import annotations

import json
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from hwm.agent.memory.store import Memory
from hwm.cli.options import JsonOption
from hwm.cli.output import print_json, say, tell
from hwm.errors import InputError
from hwm.files.storage import write_file
from hwm.symbolic.syntax import counted

MemoryArgument = Annotated[Path, Argument(metavar="DB", help="A file that `--memory` wrote.")]


def show(file: MemoryArgument, as_json: JsonOption = False) -> None:
    """Show the tasks that were tried, and which motions fail on what."""
    memory = Memory(file, create=False)
    tasks, patterns = memory.tasks(), memory.patterns()
    if as_json:
        print_json({"tasks": tasks, "patterns": [asdict(pattern) for pattern in patterns]})
        return
    if not tasks:
        say("The memory is empty.")
        return
    say("Succeeded  Task", "bold")
    for task in tasks:
        say(f"{task['successes']}/{task['episodes']}".rjust(9) + f"  {task['task']}")
    say("\n   Failed  Motion", "bold")
    for p in patterns:
        why = f" ({', '.join(p.troubles)})" if p.troubles else ""
        say(f"{p.failures}/{p.tries}".rjust(9) + f"  {p.motion}: {p.thing}{why}")


def export(
    file: MemoryArgument,
    out: Annotated[Path | None, Option("--out", metavar="F.json", help="[default: standard output]")] = None,
    as_json: JsonOption = False,
) -> None:
    """Write every episode, with its plan, constraints and keyframes, as JSON."""
    document = Memory(file, create=False).export()
    if out is not None:
        if out.exists():
            raise InputError("This exists already.", file=out, hint="Choose another --out.")
        write_file(out, json.dumps(document))
        tell(f"Wrote {counted(len(document['episodes']), 'episode')} to {out}")
    if out is None or as_json:
        print_json(document)


def clear(file: MemoryArgument, as_json: JsonOption = False) -> None:
    """Forget every episode."""
    count = Memory(file, create=False).clear()
    if as_json:
        print_json({"cleared": count})
    else:
        say(f"Forgot {counted(count, 'episode')}.")
