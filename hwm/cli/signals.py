"""Ctrl-C and SIGTERM."""

from __future__ import annotations

import contextlib
import signal
from collections.abc import Iterator
from typing import Any

INTERRUPTED = 130


def terminate_as_interrupt() -> contextlib.AbstractContextManager[None]:
    """Make SIGTERM act as Ctrl-C does, so that what was recorded is saved."""
    return _handled(signal.default_int_handler, signal.SIGTERM)


@contextlib.contextmanager
def uninterrupted() -> Iterator[None]:
    """Put an interrupt off until a short block has ended."""
    received: list[int] = []
    with _handled(lambda number, _: received.append(number), signal.SIGINT, signal.SIGTERM):
        yield
    if received:
        raise KeyboardInterrupt


@contextlib.contextmanager
def _handled(handler: Any, *numbers: signal.Signals) -> Iterator[None]:
    before = {number: signal.signal(number, handler) for number in numbers}
    try:
        yield
    finally:
        for number, earlier in before.items():
            signal.signal(number, earlier)
