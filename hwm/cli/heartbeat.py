"""A line of progress whenever a command has been silent for a few seconds."""

from __future__ import annotations

import contextlib
import os
import sys
import threading
import time
from collections.abc import Iterator
from typing import TextIO

from hwm.cli import output
from hwm.files.progress import IDLE, watched_phases

SILENCE = 4.0
"""The longest that a command is silent, in [s]. A usual step takes less, so a usual run shows no heartbeat."""


@contextlib.contextmanager
def heartbeat() -> Iterator[None]:
    """Within the block, break each long silence by naming the present phase and the time so far."""
    began, done = time.monotonic(), threading.Event()

    def until_due() -> float:
        return max(began, output.last_printed()) + SILENCE - time.monotonic()

    def beat(phases: list[str], stream: TextIO) -> None:
        while not done.wait(max(0.0, until_due())):
            if (activity := ["working", *phases][-1]) == IDLE:
                done.wait(SILENCE)
            elif until_due() <= 0:
                line = f"{'':>9}still {activity} ({time.monotonic() - began:.0f} s)"
                output.tell((line, "dim"), stream=stream)

    with watched_phases() as phases, _own_stderr() as stream:
        thread = threading.Thread(target=beat, args=(phases, stream), name="heartbeat", daemon=True)
        thread.start()
        try:
            yield
        finally:
            done.set()
            thread.join()


@contextlib.contextmanager
def _own_stderr() -> Iterator[TextIO]:
    """A copy of standard error. The real one is shut off while PyBullet loads a body, and a line would be lost."""
    try:
        copy = os.dup(sys.stderr.fileno())
    except OSError:  # It is no file, so nothing shuts it off.
        yield sys.stderr
        return
    stream = os.fdopen(copy, "w", encoding=sys.stderr.encoding, errors="backslashreplace")
    try:
        yield stream
    finally:
        with contextlib.suppress(OSError):  # A full log is no reason to lose a run.
            stream.close()
