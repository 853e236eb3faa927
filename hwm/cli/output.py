"""Printing. Results go to standard output; progress, warnings and errors to standard error.

Nothing here reads markup, and control characters are shown as text, since names come from users' files.
"""

from __future__ import annotations

import contextlib
import json
import sys
import threading
import time
from collections.abc import Iterator
from typing import Any, TextIO

from hwm.files.printing import printable


class _Terminal:
    """The process's two streams. The heartbeat's thread prints too, so it is held for each line."""

    def __init__(self) -> None:
        self.last_used = 0.0
        self._lock = threading.RLock()

    @contextlib.contextmanager
    def held(self) -> Iterator[None]:
        with self._lock:
            self.last_used = time.monotonic()
            yield


_terminal = _Terminal()


def last_printed() -> float:
    """The moment of `time.monotonic` at which the last line was printed."""
    return _terminal.last_used


def say(text: str = "", style: str = "") -> None:
    """A line of the result."""
    _print([(text, style)], sys.stdout)


def tell(*pieces: str | tuple[str, str], stream: TextIO | None = None) -> None:
    """A line of progress, from plain pieces and (text, style) pairs. `stream` stands in for standard error."""
    with contextlib.suppress(OSError):  # A closed terminal or a full log is no reason to lose a run.
        _print([(piece, "") if isinstance(piece, str) else piece for piece in pieces], stream or sys.stderr)


def warn(text: str) -> None:
    tell(("warning: ", "yellow"), text)


def complain(text: str) -> None:
    tell(("error: ", "bold red"), text)


def print_json(document: Any) -> None:
    with _terminal.held():
        print(json.dumps(document, indent=1), flush=True)


def _print(pieces: list[tuple[str, str]], stream: TextIO) -> None:
    pieces = [(printable(text), style) for text, style in pieces]
    with _terminal.held():
        if stream.isatty():
            from rich.console import Console
            from rich.text import Text

            Console(file=stream, soft_wrap=True).print(Text.assemble(*pieces))
        else:
            print("".join(text for text, _ in pieces), file=stream, flush=True)
