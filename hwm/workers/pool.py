"""What every kind of worker pool offers. Functions, jobs and outcomes pass through one as pickles."""

from __future__ import annotations

import errno
import functools
import pickle
import traceback
from collections.abc import Callable, Sequence
from typing import Any, Protocol

from hwm.errors import HwmError
from hwm.files.storage import FULL, OutputError

_OF_THE_MACHINE = (*FULL, errno.EROFS, errno.EACCES)


class WorkerDied(HwmError):
    """A worker's process ended before it answered."""

    kind = "worker-died"


class WorkerHung(HwmError):
    """A job ran past its time limit, and its worker was killed."""

    kind = "worker-hung"


class WorkerUnfit(HwmError):
    """A worker lacks something that any job would need, so this is no job's outcome."""

    kind = "worker-unfit"


def unfit(cause: object) -> WorkerUnfit:
    return WorkerUnfit(
        f"A worker cannot do its jobs: {cause}\n"
        "  Each machine needs this version of hwm, its packages, and room in its temporary folder."
    )


class Pool(Protocol):
    """A fixed number of slots that each run one job at a time. A slot starts its worker on demand."""

    capacity: int

    def submit(self, slot: int, job: bytes) -> None:
        """Give a pickled job to an idle slot, without waiting for it."""

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        """The outcomes that have come in from these slots, after waiting for at most `timeout`.

        Raises `WorkerUnfit` for a worker that died before it was past its start-up.
        """

    def is_working(self, slot: int) -> bool:
        """Whether the slot's worker is past its start-up."""

    def kill(self, slot: int) -> None: ...

    def close(self) -> None: ...


def prepare(function: bytes) -> None:
    """Import what the function needs, which is no part of a job's time."""
    _loaded(function)


def attempt(function: bytes, job: bytes) -> bytes:
    """Run a pickled function on a pickled job. Return the pickled result, or the exception that it raised.

    The exception has its traceback as a note. A fault of the machine becomes `WorkerUnfit`.
    """
    try:
        work, argument = _loaded(function), pickle.loads(job)
    except Exception as error:
        return pickle.dumps(unfit(f"{type(error).__name__}: {error}"))
    try:
        return pickle.dumps(work(argument))
    except Exception as error:
        if isinstance(error, ImportError | OutputError) or getattr(error, "errno", None) in _OF_THE_MACHINE:
            return pickle.dumps(unfit(f"{type(error).__name__}: {error}"))
        trace = traceback.format_exc()
        error.add_note(trace)
        try:
            return pickle.dumps(pickle.loads(pickle.dumps(error)))
        except Exception:  # Not every exception survives pickling.
            return pickle.dumps(RuntimeError(trace))


@functools.cache
def _loaded(function: bytes) -> Callable[[Any], Any]:
    return pickle.loads(function)
