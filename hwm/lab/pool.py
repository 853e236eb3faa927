"""What every kind of worker pool offers. Functions, jobs and outcomes pass through one as pickles."""

from __future__ import annotations

import functools
import pickle
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from hwm.errors import HwmError


class WorkerDied(HwmError):
    kind = "worker-died"


class WorkerHung(HwmError):
    kind = "worker-hung"


class Pool(Protocol):
    """Numbered slots. Each starts a worker when it is given a job and has none."""

    capacity: int

    def submit(self, slot: int, job: bytes) -> None: ...

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        """The outcomes that have come in from these slots, after waiting for at most `timeout`."""

    def is_working(self, slot: int) -> bool:
        """Whether the slot's worker is past its start-up."""

    def kill(self, slot: int) -> None: ...

    def close(self) -> None: ...


def prepare(function: bytes) -> None:
    """Import what the function needs, which is no part of a job's time."""
    _loaded(function)


def attempt(function: bytes, job: bytes) -> bytes:
    """The result of one job, or its exception with the traceback as a note."""
    try:
        return pickle.dumps(_loaded(function)(pickle.loads(job)))
    except Exception as error:
        trace = traceback.format_exc()
        error.add_note(trace)
        try:
            return pickle.dumps(pickle.loads(pickle.dumps(error)))
        except Exception:  # Not every exception survives pickling.
            return pickle.dumps(RuntimeError(trace))


@functools.cache
def _loaded(function: bytes) -> Callable[[Any], Any]:
    return pickle.loads(function)
