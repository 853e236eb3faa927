"""Printing. Results go to standard output; progress, warnings and errors to standard error.

Nothing here reads markup, and control characters are shown as text, since names come from users' files.
"""

from __future__ import annotations

import contextlib
import json
import sys
from typing import Any

from hwm.files.printing import printable


def say(text: str = "", style: str = "") -> None:
    """A line of the result."""
    _print([(text, style)], to_stderr=False)


def tell(*pieces: str | tuple[str, str]) -> None:
    """A line of progress, from plain pieces and (text, style) pairs."""
    with contextlib.suppress(OSError):  # A closed terminal or a full log is no reason to lose a run.
        _print([(piece, "") if isinstance(piece, str) else piece for piece in pieces], to_stderr=True)


def warn(text: str) -> None:
    tell(("warning: ", "yellow"), text)


def complain(text: str) -> None:
    tell(("error: ", "bold red"), text)


def print_json(document: Any) -> None:
    print(json.dumps(document, indent=1), flush=True)


def _print(pieces: list[tuple[str, str]], to_stderr: bool) -> None:
    stream = sys.stderr if to_stderr else sys.stdout
    pieces = [(printable(text), style) for text, style in pieces]
    if stream.isatty():
        from rich.console import Console
        from rich.text import Text

        Console(file=stream, soft_wrap=True).print(Text.assemble(*pieces))
    else:
        print("".join(text for text, _ in pieces), file=stream, flush=True)
