"""A time limit over all of a call: the long loops of reading, grounding and searching look at it."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Iterator
from contextvars import ContextVar
from time import monotonic

from hwm.errors import InputError, PlannerFailed

# When it ends, and how long it was. A task grounds itself on demand, so this cannot be an argument.
_limit: ContextVar[tuple[float, float]] = ContextVar("limit", default=(math.inf, math.inf))


@contextlib.contextmanager
def time_limit(seconds: float) -> Iterator[None]:
    """Limit the block to `seconds`, which `check_time` enforces. Of nested limits, the first to end holds."""
    token = _limit.set(min(_limit.get(), (monotonic() + checked_limit(seconds), seconds)))
    try:
        yield
    finally:
        _limit.reset(token)


def checked_limit(seconds: float) -> float:
    if not seconds > 0:
        raise InputError(f"the planner's time limit cannot be {seconds}", hint="Give a positive number.")
    return seconds


def check_time() -> float:
    """Return the seconds left under the present `time_limit`. Raises `PlannerFailed` if there are none."""
    end, seconds = _limit.get()
    if (left := end - monotonic()) <= 0:
        raise out_of_time(seconds)
    return left


def out_of_time(timeout: float) -> PlannerFailed:
    return PlannerFailed(
        f"the planner was stopped at its time limit of {timeout:g} s. "
        "The task may be unsolvable, or only too large for that time",
        kind="planner-timeout",
    )
