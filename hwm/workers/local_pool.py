"""Workers as processes on this machine."""

from __future__ import annotations

from collections.abc import Sequence
from multiprocessing.connection import wait

from hwm.workers.pool import WorkerDied, attempt, prepare, unfit
from hwm.workers.worker_process import WorkerProcess

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


class LocalPool:
    """A `Pool` with a local process for each slot. It can be closed at any point, even after an interrupt."""

    def __init__(self, function: bytes, processes: int) -> None:
        self.capacity = processes
        self._function = function
        self._workers: dict[int, WorkerProcess] = {}
        self._starting: set[int] = set()
        """The slots whose next answer is that to `prepare`."""

    def submit(self, slot: int, job: bytes) -> None:
        if slot in self._workers:
            try:
                self._workers[slot].send(attempt, self._function, job)
                return
            except WorkerDied:  # It died while idle, which is not this job's fault.
                self.kill(slot)
        self._workers[slot] = worker = WorkerProcess(ONE_THREAD)
        self._starting.add(slot)
        try:
            worker.send(prepare, self._function)
            worker.send(attempt, self._function, job)
        except WorkerDied as death:
            raise unfit(death) from None

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        readable = wait([self._workers[slot].connection for slot in slots], timeout)
        answered = [slot for slot in slots if self._workers[slot].connection in readable]
        outcomes = {}
        for slot in answered:
            if slot in self._starting:
                self._finish_starting(slot)
            else:
                outcomes[slot] = self._outcome(slot)
        return outcomes

    def is_working(self, slot: int) -> bool:
        return slot not in self._starting

    def kill(self, slot: int) -> None:
        self._workers[slot].kill()
        del self._workers[slot]

    def close(self) -> None:
        for slot in list(self._workers):
            self.kill(slot)

    def _finish_starting(self, slot: int) -> None:
        try:
            self._workers[slot].receive()
        except WorkerDied as death:
            raise unfit(death) from None
        except Exception as error:
            raise unfit(f"{type(error).__name__}: {error}") from None
        self._starting.remove(slot)

    def _outcome(self, slot: int) -> bytes | WorkerDied:
        try:
            return self._workers[slot].receive()
        except WorkerDied as death:
            self.kill(slot)
            return death
