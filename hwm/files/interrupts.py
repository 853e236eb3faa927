"""Putting Ctrl-C and SIGTERM off, where being cut short would damage a file or leave a lock held."""

from __future__ import annotations

import contextlib
import signal
import threading
from collections.abc import Iterator
from typing import Any


@contextlib.contextmanager
def uninterrupted() -> Iterator[list[int]]:
    """Defer Ctrl-C and SIGTERM until the block has ended.

    Yields the list of the signals received so far, so that the block can end early.
    """
    received: list[int] = []
    # Only a handler in Python raises in the middle of a statement, and only in the main thread.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in (signal.SIGINT, signal.SIGTERM) if is_main and callable(signal.getsignal(n))]
    try:
        with handled(lambda number, _: received.append(number), *numbers):
            yield received
    finally:
        if received:
            signal.raise_signal(received[0])


@contextlib.contextmanager
def handled(handler: Any, *numbers: signal.Signals) -> Iterator[None]:
    """Within the block, these signals go to `handler`."""
    with contextlib.ExitStack() as stack:
        for number in numbers:
            stack.callback(signal.signal, number, signal.getsignal(number))
            signal.signal(number, handler)
        yield
