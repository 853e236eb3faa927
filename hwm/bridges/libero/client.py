"""The client of the LIBERO server, which runs in an interpreter of its own."""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import hwm.mjcf
from hwm.bridges.libero.suites import HINT, interpreter
from hwm.bridges.process import ServerProcess
from hwm.bridges.things import Kind
from hwm.errors import InputError

_LINGER = 20.0  # [s]
# The server is imported as a package of its own, since importing `hwm` would fail there. A plain
# name such as `server` could be shadowed by a package of LIBERO's environment.
_START = (
    "import runpy, sys; sys.path += sys.argv[1:3]; del sys.argv[1:3]; "
    "runpy.run_module('libero_server', run_name='__main__')"
)
_SOFTWARE_GL = "On Linux, LIBERO draws with OSMesa: `apt install libosmesa6`."


class Refusal(InputError):
    """LIBERO raised an error, and is still running."""


class LiberoClient(ServerProcess):
    """Starts a LIBERO server with the interpreter `python`, and calls the methods of its `Session`."""

    def __init__(self, python: Path) -> None:
        self.python, self._folder = python, tempfile.TemporaryDirectory(prefix="hwm-libero-")
        self.kinds: dict[str, Kind] = {}
        """The models that it has described so far."""
        self.cpu_s: Counter[str] = Counter()
        """Of each kind of request, in LIBERO's process."""
        usual = {"LP_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        usual |= {"MUJOCO_GL": "osmesa"} if sys.platform == "linux" else {}
        arguments = [
            "-I",
            "-c",
            _START,
            str(Path(__file__).parent),
            str(Path(hwm.mjcf.__file__).parent),
            self._folder.name,
        ]
        super().__init__("LIBERO", python, arguments, f"{HINT} {_SOFTWARE_GL}", usual | dict(os.environ))

    def call(self, method: str, *arguments: object) -> Any:
        """Call a method of the server's `Session`, and return its result. Raises `Refusal` if LIBERO raised."""
        try:
            self.send(pickle.dumps((method, arguments), protocol=4))
            answer, fault, seconds = pickle.load(self.answers)
        except (EOFError, pickle.UnpicklingError):
            raise self.stopped() from None
        except BaseException:  # The answer to this request would be taken for that to the next.
            self.close()
            raise
        self.cpu_s[method] += seconds
        if fault is not None and "OSMesa" in fault:  # No fault of the task's.
            raise InputError(f"LIBERO cannot draw: {fault}", hint=_SOFTWARE_GL)
        if fault is not None:
            raise Refusal(f"LIBERO failed with {fault}")
        return answer

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


class _Spare:
    """Keeps one idle LIBERO server for a short while, since starting one and building a task take seconds."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._kept: tuple[LiberoClient, threading.Timer] | None = None
        atexit.register(self.swap)

    def take(self) -> LiberoClient | None:
        with self._lock:
            kept, self._kept = self._kept, None
        if kept is not None:
            kept[1].cancel()
        return kept and kept[0]

    def swap(self, client: LiberoClient | None = None) -> None:
        """Close the client that is kept, if any, and keep this one instead."""
        if (old := self.take()) is not None:
            old.close()
        if client is not None:
            timer = threading.Timer(_LINGER, self.swap)
            timer.daemon = True
            with self._lock:
                self._kept = client, timer
            timer.start()


_SPARE = _Spare()


@contextlib.contextmanager
def borrowed_client() -> Iterator[LiberoClient]:
    """Yield a client that nobody else is using: the spare one, or a new one. It is the spare afterwards."""
    python, client = interpreter(), _SPARE.take()
    if client is not None and not (client.is_running and client.python == python):
        client.close()
        client = None
    client = client or LiberoClient(python)
    try:
        yield client
    finally:
        _SPARE.swap(client)
