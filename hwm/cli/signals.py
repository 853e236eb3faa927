"""Ctrl-C and SIGTERM."""

from __future__ import annotations

import contextlib
import signal

from hwm.files.interrupts import handled

INTERRUPTED = 130


def terminate_as_interrupt() -> contextlib.AbstractContextManager[None]:
    """Make SIGTERM act as Ctrl-C does, so that what was recorded is saved."""
    return handled(signal.default_int_handler, signal.SIGTERM)
