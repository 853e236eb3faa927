"""The wall-clock limit of a run, from reading its files to its last motion. It only ever aborts."""

from __future__ import annotations

import contextlib
import copy
import math
import threading
import time
from collections.abc import Callable, Iterator
from contextvars import ContextVar

from hwm.errors import HwmError, PlannerFailed
from hwm.files import progress
from hwm.symbolic.deadline import time_limit

# Work gets this long to end by itself, which is the cleaner way to stop, before it is made to.
_GRACE = 1.0  # [s]


class TimedOut(HwmError):
    """The run was stopped at its wall-clock limit."""

    kind = "timeout"


class Deadline:
    """The moment at which a run must stop. With no `seconds` it never comes."""

    def __init__(self, seconds: float | None = None, interrupt: Callable[[], None] | None = None) -> None:
        """`interrupt` is called from another thread, and must raise `KeyboardInterrupt` in the one that works.

        It stops what never looks at the clock, such as a compiler or a user's own planner.
        """
        self._seconds = math.inf if seconds is None else seconds
        self._end, self._interrupt = time.monotonic() + self._seconds, interrupt

    @property
    def left(self) -> float:
        """The seconds until it comes."""
        return self._end - time.monotonic()

    def with_grace(self) -> Deadline:
        """A slightly later one, for setting a run up. If that is soon done, a stopped run still has a result."""
        later = copy.copy(self)
        later._end += _GRACE
        return later

    def check(self) -> None:
        """Raise `TimedOut` if it has come."""
        if self.left <= 0:
            raise self._error()

    @contextlib.contextmanager
    def phase(self, activity: str) -> Iterator[None]:
        """A named phase of the run, which ends in `TimedOut` at the deadline. Its loops see that by `check_time`."""
        left = self.left
        if left <= 0:
            raise self._error(activity)
        try:
            with progress.phase(activity), time_limit(left), self._interrupting(left + _GRACE):
                yield
        except PlannerFailed:
            if self.left > 0:
                raise
            raise self._error(activity) from None
        except KeyboardInterrupt:
            if self._interrupt is None or self.left > -_GRACE:
                raise
            raise self._error(activity) from None

    @contextlib.contextmanager
    def _interrupting(self, seconds: float) -> Iterator[None]:
        if self._interrupt is None or seconds > threading.TIMEOUT_MAX:
            yield
            return
        timer = threading.Timer(seconds, self._interrupt)
        timer.daemon = True
        timer.start()
        try:
            yield
        finally:
            timer.cancel()

    def _error(self, activity: str = "") -> TimedOut:
        during = f", while {activity}" if activity else ""
        return TimedOut(
            f"The run was stopped at its time limit of {self._seconds:g} s{during}. Raise --timeout."
        )


# A command begins before its episode does, and may have several. So this cannot be one of their settings.
_of_command: ContextVar[Deadline | None] = ContextVar("deadline", default=None)


@contextlib.contextmanager
def shared(deadline: Deadline) -> Iterator[Deadline]:
    """Within the block, every episode has this deadline, in place of one that begins when it does."""
    token = _of_command.set(deadline)
    try:
        yield deadline
    finally:
        _of_command.reset(token)


def deadline_for(timeout: float | None) -> Deadline:
    """The deadline of an episode that begins now."""
    return _of_command.get() or Deadline(timeout)
