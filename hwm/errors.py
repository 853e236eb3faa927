"""The errors that hwm raises on purpose. Each carries the exit code of the command line."""

from __future__ import annotations

import difflib
import os
from collections.abc import Iterable
from typing import Any


class HwmError(Exception):
    """A failure with a message for the user, as opposed to a bug in hwm."""

    exit_code: int = 1
    kind: str = "error"
    """A short, stable name for the cause, as it appears in result files."""

    def __init__(self, message: str, *, kind: str | None = None, objects: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.message = message
        self.objects: tuple[str, ...] = tuple(objects)
        if kind is not None:
            self.kind = kind

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls __init__ with self.args, which fails for a subclass with another signature.
        return _restore, (type(self), self.args), self.__dict__


def _restore(cls: type[HwmError], args: tuple[Any, ...]) -> HwmError:
    return cls.__new__(cls, *args)


class InputError(HwmError):
    """A file or an argument is wrong, or asks for something that hwm does not support."""

    exit_code = 2
    kind = "input"

    def __init__(
        self,
        message: str,
        *,
        file: str | os.PathLike[str] | None = None,
        line: int | None = None,
        hint: str | None = None,
        objects: Iterable[str] = (),
    ) -> None:
        super().__init__(message, objects=objects)
        self.file = None if file is None else os.fspath(file)
        self.line = line
        self.hint = hint or None

    def __str__(self) -> str:
        if self.file is not None:
            place = f"{self.file}: " if self.line is None else f"{self.file}:{self.line}: "
        else:
            place = "" if self.line is None else f"line {self.line}: "
        return place + self.message + (f"\n  {self.hint}" if self.hint else "")


class NoPlan(HwmError):
    """The input is sound, but the goal cannot be reached."""

    exit_code = 3

    def __init__(self, message: str, *, kind: str = "unsolvable", objects: Iterable[str] = ()) -> None:
        super().__init__(message, kind=kind, objects=objects)


class PlannerFailed(HwmError):
    """The planner crashed or ran out of time or memory, so nothing is known about the task."""

    kind = "planner-failed"


class HwmWarning(UserWarning):
    """Something was odd but hwm went on."""


def did_you_mean(word: str, choices: Iterable[str]) -> str:
    """Return a hint: the choice nearest to `word`, else a list of the choices, else an empty string."""
    names = sorted(set(choices))
    folded = {name.lower(): name for name in names}
    close = difflib.get_close_matches(word.lower()[:200], folded, n=1)
    if close:
        return f"Did you mean '{folded[close[0]]}'?"
    if not names:
        return ""
    shown = 12
    more = f" and {len(names) - shown} more" if len(names) > shown else ""
    return f"Choose from: {', '.join(names[:shown])}{more}."
