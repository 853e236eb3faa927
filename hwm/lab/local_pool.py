"""Workers as loky processes. Unlike those of multiprocessing, they do not run the caller's script again."""

from __future__ import annotations

import os
import re
import signal
import sys
import threading
import time
from collections.abc import Mapping, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, Future, wait
from multiprocessing import resource_tracker

from loky import ProcessPoolExecutor

from hwm.lab.pool import WorkerDied, attempt, prepare, unfit

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class LocalPool:
    """An executor for each slot, because loky can only kill all of an executor's workers at once."""

    def __init__(self, function: bytes, processes: int) -> None:
        self.capacity, self._function = processes, function
        self._workers: dict[int, ProcessPoolExecutor] = {}
        self._started: dict[int, Future[None]] = {}
        self._pending: dict[int, Future[bytes]] = {}

    def submit(self, slot: int, job: bytes) -> None:
        if slot in self._workers:
            try:
                self._pending[slot] = self._workers[slot].submit(attempt, self._function, job)
                return
            except BrokenExecutor:  # It died while idle, which is not this job's fault.
                self.kill(slot)
        self._workers[slot] = worker = start_process(ONE_THREAD)
        try:
            self._started[slot] = worker.submit(prepare, self._function)
            self._pending[slot] = worker.submit(attempt, self._function, job)
        except BrokenExecutor as error:
            raise unfit(death_from(error)) from None

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        done, _ = wait([self._pending[slot] for slot in slots], timeout, FIRST_COMPLETED)
        return {slot: self._outcome(slot) for slot in slots if self._pending[slot] in done}

    def is_working(self, slot: int) -> bool:
        return self._started[slot].done()

    def kill(self, slot: int) -> None:
        self._workers.pop(slot).shutdown(kill_workers=True)

    def close(self) -> None:
        for slot in list(self._workers):
            self.kill(slot)

    def _outcome(self, slot: int) -> bytes | WorkerDied:
        if (error := self._pending[slot].exception()) is None:
            return self._pending[slot].result()
        self.kill(slot)
        if self._started[slot].exception() is not None:
            raise unfit(death_from(error))
        return death_from(error)


def start_process(environment: Mapping[str, str]) -> ProcessPoolExecutor:
    """One new interpreter, with these variables set before it imports anything."""
    # The caller's path, and not the current folder, whose files could hide the standard library.
    path = {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path)), "PYTHONSAFEPATH": "1"}
    path["LOKY_MAX_MEMORY_LEAK_SIZE"] = "1e13"  # Or loky takes the import of torch for a leak.
    process = ProcessPoolExecutor(
        1, initializer=_settle, initargs=(os.getpid(),), env={**path, **environment}
    )
    resource_tracker.ensure_running()  # Or loky starts it below, which lifts the mask.
    # The process inherits the mask, so Ctrl-C cannot break its start-up with a traceback.
    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        process.submit(os.getpid)
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)
    return process


def death_from(error: BaseException) -> WorkerDied:
    found = re.search(r"\((-?\d+)\)\}", str(error))  # loky gives the exit code only in its message.
    how = (
        repr(error) if not found else f"signal {found[1][1:]}" if "-" in found[1] else f"exit code {found[1]}"
    )
    return WorkerDied(f"The worker died ({how}).")


def _settle(parent: int) -> None:
    os.setpgid(0, 0)  # Ctrl-C is for the parent to act on.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    os.dup2(2, 1)  # Standard output may be a JSON document.
    del os.environ["PYTHONSAFEPATH"]
    threading.Thread(target=_end_with, args=(parent,), daemon=True).start()


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
