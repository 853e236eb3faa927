"""One connection to PyBullet, with its chatter kept off the user's terminal."""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import sys
from collections.abc import Iterator
from typing import Any

from hwm.errors import InputError


@contextlib.contextmanager
def silenced() -> Iterator[None]:
    """Discard all standard output and error in the block.

    PyBullet prints from C, which would corrupt `--json`.
    """
    libc = ctypes.CDLL(None) if os.name == "posix" else None
    sys.stdout.flush()
    sys.stderr.flush()
    saved = [os.dup(1), os.dup(2)]
    with open(os.devnull, "w") as null:
        os.dup2(null.fileno(), 1)
        os.dup2(null.fileno(), 2)
    try:
        yield
    finally:
        if libc is not None:
            libc.fflush(None)
        for number, copy in enumerate(saved, start=1):
            os.dup2(copy, number)
            os.close(copy)


with silenced():
    import pybullet


def _check_screen() -> None:
    """Raise `InputError` if no X display can be opened, since PyBullet would then end the whole process."""
    hint = "Use --video instead."
    if not (name := os.environ.get("DISPLAY")):
        raise InputError("--gui needs a screen, and DISPLAY is not set.", hint=hint)
    try:
        x11 = ctypes.CDLL("libX11.so.6")
    except OSError:
        raise InputError("--gui needs a screen, and libX11 is not installed.", hint=hint) from None
    x11.XOpenDisplay.restype = ctypes.c_void_p
    if not (display := x11.XOpenDisplay(os.fsencode(name))):
        raise InputError(f"--gui needs a screen, and DISPLAY={name} cannot be opened.", hint=hint)
    x11.XCloseDisplay(ctypes.c_void_p(display))


class Engine:
    """PyBullet's functions and constants, bound to a private world."""

    def __init__(self, gui: bool = False) -> None:
        if gui and sys.platform == "linux":
            _check_screen()
        with silenced():
            self._client = pybullet.connect(pybullet.GUI if gui else pybullet.DIRECT)

    def __getattr__(self, name: str) -> Any:
        value = getattr(pybullet, name)
        if callable(value) and name != "error":
            value = functools.partial(value, physicsClientId=self._client)
        setattr(self, name, value)
        return value

    def close(self) -> None:
        if self._client >= 0 and pybullet.isConnected(self._client):
            with silenced():
                pybullet.disconnect(self._client)
        self._client = -1
