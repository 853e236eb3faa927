"""Workers as Ray actors."""

from __future__ import annotations

import contextlib
import logging
import os
import signal
import socket
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import Any

from hwm.errors import InputError
from hwm.workers.pool import WorkerDied, attempt, prepare, unfit

try:
    import ray
except ImportError:
    raise InputError("--ray needs Ray, which is not installed.", hint="Install hwm's extra `ray`.") from None


class _Worker:
    """The Ray actor that runs jobs.

    It works in `folder`, if one is given, and adds `last_path` to its import path.
    """

    def __init__(
        self, function: bytes, variables: Mapping[str, str | None], folder: str | None, last_path: list[str]
    ) -> None:
        self._function = function
        sys.path += last_path
        if folder is not None:
            os.chdir(folder)
        for name, value in variables.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    def ready(self) -> None:
        prepare(self._function)

    def work(self, job: bytes) -> bytes:
        return attempt(self._function, job)


class RayPool:
    """A `Pool` with a Ray actor for each slot. If Ray is already connected, that connection is used.

    Each actor reserves one CPU, so Ray gives it one thread. `variables` are set in each actor, or removed if
    None. Only `PrivateRayPool` may have "local" start a Ray.
    """

    def __init__(
        self, function: bytes, address: str, processes: int, variables: Mapping[str, str | None]
    ) -> None:
        here = os.getcwd()
        folder = here if address == "local" else None  # A cluster's nodes need not have it.
        # The current folder is imported from only if the caller does so too, as for a planner of its own.
        last_path = [here] if here in map(os.path.abspath, sys.path) else []
        self._surroundings = variables, folder, last_path
        self._function, self._connected_here = function, not ray.is_initialized()
        if self._connected_here:
            _connect(address, processes)
        self._actors: dict[int, Any] = {}
        self._started: dict[int, Any] = {}
        self._pending: dict[int, Any] = {}
        # A job given to an actor that finds no CPU would wait for ever.
        self.capacity = max(1, min(processes, int(ray.cluster_resources().get("CPU", 0)) or processes))

    def submit(self, slot: int, job: bytes) -> None:
        if slot not in self._actors:
            self._actors[slot] = ray.remote(num_cpus=1)(_Worker).remote(self._function, *self._surroundings)
            self._started[slot] = self._actors[slot].ready.remote()
        self._pending[slot] = self._actors[slot].work.remote(job)

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        done, _ = ray.wait([self._pending[slot] for slot in slots], timeout=timeout)
        return {slot: self._outcome(slot) for slot in slots if self._pending[slot] in done}

    def is_working(self, slot: int) -> bool:
        return bool(ray.wait([self._started[slot]], timeout=0)[0])

    def kill(self, slot: int) -> None:
        ray.kill(self._actors.pop(slot))

    def close(self) -> None:
        for slot in list(self._actors):
            self.kill(slot)
        if self._connected_here:
            ray.shutdown()

    def _outcome(self, slot: int) -> bytes | WorkerDied:
        try:
            ray.get(self._started[slot])
        except ray.exceptions.RayError as error:
            raise unfit(" ".join(str(error).split())[-400:]) from None
        try:
            return ray.get(self._pending[slot])
        except ray.exceptions.RayError as error:
            self.kill(slot)
            return WorkerDied(f"The worker died: {' '.join(str(error).split())[:400]}")


def _connect(address: str, processes: int) -> None:
    on_terminate = signal.getsignal(signal.SIGTERM)
    try:
        # Ray puts the current folder first on every worker's path, where any file in it could be run.
        with contextlib.chdir(sys.prefix):
            if address == "local":
                _start_private(processes)
            else:
                _probe(address)
                ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except (OSError, ValueError, RuntimeError) as error:
        hint = "Give the HOST:PORT that `ray start --head` printed, or `local`."
        raise InputError(f"Cannot use Ray at '{address}': {error}", hint=hint) from None
    finally:
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_terminate)  # Ray puts its own in place.


def _probe(address: str) -> None:
    """Raise `OSError` at once if nothing listens at the address. Ray itself would go on trying for minutes."""
    host, _, port = address.removeprefix("ray://").rpartition(":")
    if host and port.isdigit():
        with contextlib.closing(socket.create_connection((host.strip("[]"), int(port) % 65536), timeout=5)):
            pass


def _start_private(processes: int) -> None:
    ray.init(
        "local",
        num_cpus=processes,
        num_gpus=0,
        resources={"TPU": 0},  # If Ray found one, it would ask a metadata service for its kind.
        include_dashboard=False,
        object_store_memory=256 * 2**20,
        logging_level=logging.ERROR,
        log_to_driver=False,
    )
