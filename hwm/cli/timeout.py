"""`--timeout` as one limit over all of a command."""

from __future__ import annotations

import contextlib
import functools
import signal
import threading
from collections.abc import Callable
from typing import Any

from hwm.episode.deadline import Deadline, deadline_for, shared
from hwm.episode.settings import Settings


def within_timeout(command: Callable[..., None]) -> Callable[..., None]:
    """Start the clock as a command begins, so that its reading and its episodes count against one limit."""

    @functools.wraps(command)
    def wrapper(settings: Settings, **arguments: Any) -> None:
        with shared(Deadline(settings.timeout, _Interrupter())):
            command(settings=settings, **arguments)

    return wrapper


def timed_phase(activity: str) -> contextlib.AbstractContextManager[None]:
    """A phase of a command, outside any episode, that is stopped at the command's limit if it has one."""
    return deadline_for(None).with_grace().phase(activity)


class _Interrupter:
    """Interrupts the main thread, once, however many phases ask for it."""

    def __init__(self) -> None:
        self._unused = threading.Lock()

    def __call__(self) -> None:
        # `hwm` takes SIGTERM as it takes Ctrl-C. Unlike SIGINT, it is not ignored by a job in the background.
        if self._unused.acquire(blocking=False):
            signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGTERM)
