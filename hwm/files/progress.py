"""Naming what hwm is busy with, for whoever wants to show it.

Long work wraps itself in `phase`, and prints nothing. The command line's heartbeat reads the innermost name.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from contextvars import ContextVar

IDLE = "waiting for the user"
"""The phase in which there is no progress to show."""
_phases: ContextVar[list[str] | None] = ContextVar("phases", default=None)


@contextlib.contextmanager
def phase(activity: str) -> Iterator[None]:
    """Name the work of a block, in words that can follow "still", such as "laying out the scene"."""
    phases = _phases.get()
    if phases is None:
        yield
        return
    phases.append(activity)
    try:
        yield
    finally:
        phases.pop()


@contextlib.contextmanager
def watched_phases() -> Iterator[list[str]]:
    """Yield a list that always holds the phases that this thread is in, the innermost last."""
    phases: list[str] = []
    token = _phases.set(phases)
    try:
        yield phases
    finally:
        _phases.reset(token)
