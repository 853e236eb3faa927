"""Calling a simulator's session in an interpreter of its own, and keeping an idle one for the next episode."""

from __future__ import annotations

import atexit
import contextlib
import os
import pickle
import sys
import tempfile
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Generic, TypeVar

import hwm.mjcf
from hwm.bridges.process import ServerProcess
from hwm.errors import InputError

_LINGER = 20.0  # [s]
# [bytes] beyond which a server is not used again. A task needs up to 1.5 GB, and KinDER never frees the 200 MB of
# a kinematic one.
_MOST_MEMORY = 1_800_000_000


class Refusal(InputError):
    """The simulator raised an error, and is still running."""


class SessionClient(ServerProcess):
    """Starts the server in the folder `package` with the interpreter `python`, and calls its session's methods."""

    def __init__(self, name: str, python: Path, package: Path, hint: str) -> None:
        self.python, self._folder = python, tempfile.TemporaryDirectory(prefix=f"hwm-{name.lower()}-")
        self.cpu_s: Counter[str] = Counter()
        """Of each kind of request, in the simulator's process."""
        self._drawing = f"On Linux, {name} draws with OSMesa: `apt install libosmesa6`."
        usual = {"LP_NUM_THREADS": "1", "OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1"}
        usual |= {"MUJOCO_GL": "osmesa"} if sys.platform == "linux" else {}
        paths = (
            Path(__file__).with_name("answering.py"),
            package,
            Path(hwm.mjcf.__file__).parent,
            self._folder.name,
        )
        super().__init__(
            name, python, ["-I", *map(str, paths)], f"{hint} {self._drawing}", usual | dict(os.environ)
        )

    def call(self, method: str, *arguments: object) -> Any:
        """Return the method's result. Raises `Refusal` if the simulator raised."""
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
            raise InputError(f"{self._name} cannot draw: {fault}", hint=self._drawing)
        if fault is not None:
            raise Refusal(f"{self._name} failed with {fault}")
        return answer

    def close(self) -> None:
        super().close()
        self._folder.cleanup()


def _will_do(client: SessionClient, python: Path) -> bool:
    return client.is_running and client.python == python and client.memory < _MOST_MEMORY


_Client = TypeVar("_Client", bound=SessionClient)


class Spare(Generic[_Client]):
    """Keeps one idle server for a short while, since starting one and building a task take seconds."""

    def __init__(self, start: Callable[[Path], _Client]) -> None:
        self._start, self._lock = start, threading.Lock()
        self._kept: tuple[_Client, threading.Timer] | None = None
        atexit.register(self._swap)

    @contextlib.contextmanager
    def borrowed(self, python: Path) -> Iterator[_Client]:
        """Yield a client that nobody else is using: the spare one, or a new one. It is the spare afterwards."""
        client = self._take()
        if client is not None and not _will_do(client, python):
            client.close()
            client = None
        client = client or self._start(python)
        try:
            yield client
        finally:
            self._swap(client)

    def _take(self) -> _Client | None:
        with self._lock:
            kept, self._kept = self._kept, None
        if kept is None:
            return None
        kept[1].cancel()
        return kept[0]

    def _swap(self, client: _Client | None = None) -> None:
        """Close the client that is kept, if any, and keep this one instead."""
        if (old := self._take()) is not None:
            old.close()
        if client is not None:
            timer = threading.Timer(_LINGER, self._swap)
            timer.daemon = True
            with self._lock:
                self._kept = client, timer
            timer.start()
