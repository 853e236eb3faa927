"""A parallel map over long-lived workers, which outlasts a worker that hangs or dies."""

from __future__ import annotations

import contextlib
import os
import pickle
import signal
import subprocess
import sys
import threading
import time
import traceback
from collections.abc import Callable, Iterable, Iterator, Sequence
from multiprocessing.connection import Connection, Pipe, wait
from typing import Any, Protocol, TypeVar

from hwm.errors import HwmError, InputError

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")
_POLL = 0.2  # [s]


class WorkerDied(HwmError):
    kind = "worker-died"


class WorkerHung(HwmError):
    kind = "worker-hung"


class Pool(Protocol):
    """Numbered slots. Each starts a worker when it is given a job and has none."""

    def submit(self, slot: int, job: object) -> None: ...

    def poll(self, slots: Sequence[int], timeout: float) -> Iterable[tuple[int, Any]]:
        """The outcomes that have come in from these slots, after waiting for at most `timeout`."""

    def is_working(self, slot: int) -> bool:
        """Whether the slot's worker is past its start-up."""

    def kill(self, slot: int) -> None: ...

    def close(self) -> None: ...


def run_jobs(
    function: Callable[[Job], Outcome],
    jobs: Iterable[Job],
    *,
    processes: int,
    ray_address: str | None = None,
    time_limit: float | None = None,
) -> Iterator[tuple[Job, Outcome | Exception]]:
    """Yield each job with what `function` returned or raised for it, in the order in which they end.

    `function` must be importable by name (or a `partial` of such a one), and jobs and results must pickle.
    `jobs` is read only as workers fall idle, so it may be endless. A job that takes over `time_limit` seconds
    gives `WorkerHung`, and one whose worker dies gives `WorkerDied`; a new worker takes over. Closing the
    iterator ends the workers. With `ray_address` they are Ray actors, and "local" starts a private Ray.
    """
    if processes < 1:
        raise InputError(f"jobs cannot be {processes}.", hint="It must be 1 or more.")
    pool: Pool
    if ray_address is None:
        pool = _LocalPool(function)
    else:
        from hwm.lab.ray_pool import RayPool

        pool = on_ray = RayPool(function, ray_address, processes)
        processes = on_ray.capacity  # A job given to an actor that finds no CPU would wait for ever.
    waiting, running, since = iter(jobs), dict[int, Job](), dict[int, float]()
    with contextlib.closing(pool):
        while True:
            for slot, job in zip([s for s in range(processes) if s not in running], waiting, strict=False):
                running[slot] = job
                pool.submit(slot, job)
            if not running:
                return
            ended = dict(pool.poll(list(running), _POLL))
            now = time.monotonic()
            for slot in running.keys() - ended.keys():
                if time_limit and pool.is_working(slot) and now - since.setdefault(slot, now) > time_limit:
                    pool.kill(slot)
                    ended[slot] = WorkerHung(f"The worker was killed at the time limit of {time_limit:g} s.")
            for slot, outcome in ended.items():
                since.pop(slot, None)
                yield running.pop(slot), outcome


def attempt(function: Callable[[Any], Any], job: object) -> bytes:
    """The pickled result of one job, or its exception with the traceback as a note."""
    try:
        return pickle.dumps(function(job))
    except Exception as error:
        trace = traceback.format_exc()
        error.add_note(trace)
        try:
            return pickle.dumps(pickle.loads(pickle.dumps(error)))
        except Exception:  # Not every exception survives pickling.
            return pickle.dumps(RuntimeError(trace))


class _LocalPool:
    """Plain subprocesses: multiprocessing would run the caller's script again in each."""

    def __init__(self, function: Callable[[Any], Any]) -> None:
        self._function = pickle.dumps(function)
        self._workers: dict[int, tuple[subprocess.Popen[bytes], Connection]] = {}
        self._ready: set[int] = set()

    def submit(self, slot: int, job: object) -> None:
        if slot in self._workers and self._workers[slot][0].poll() is not None:
            self.kill(slot)
        with contextlib.suppress(ConnectionError):  # `poll` reports the death.
            if slot not in self._workers:
                self._start(slot)
            self._workers[slot][1].send(job)

    def poll(self, slots: Sequence[int], timeout: float) -> Iterator[tuple[int, Any]]:
        readable = wait([self._workers[slot][1] for slot in slots], timeout)
        for slot in slots:
            process, pipe = self._workers[slot]
            if pipe not in readable:
                continue
            try:
                message = pipe.recv_bytes()
            except (EOFError, OSError):
                self.kill(slot)
                code = process.returncode
                how = f"signal {-code}" if code < 0 else f"exit code {code}"
                yield slot, WorkerDied(f"The worker died ({how}).")
                continue
            if message:
                yield slot, pickle.loads(message)
            else:
                self._ready.add(slot)

    def is_working(self, slot: int) -> bool:
        return slot in self._ready

    def kill(self, slot: int) -> None:
        process, pipe = self._workers.pop(slot)
        self._ready.discard(slot)
        process.kill()
        process.wait()
        pipe.close()

    def close(self) -> None:
        for slot in list(self._workers):
            self.kill(slot)

    def _start(self, slot: int) -> None:
        ours, theirs = Pipe()
        with theirs:
            process = subprocess.Popen(
                [sys.executable, "-P", "-c", f"from {__name__} import _serve; _serve({theirs.fileno()})"],
                env=os.environ | ONE_THREAD | {"PYTHONPATH": os.pathsep.join(map(os.path.abspath, sys.path))},
                pass_fds=[theirs.fileno()],
                stdin=subprocess.DEVNULL,
                stdout=2,  # Standard output may be a JSON document.
                process_group=0,  # Ctrl-C is for the parent to act on.
            )
        self._workers[slot] = process, ours
        ours.send((os.getpid(), self._function))


def _serve(descriptor: int) -> None:
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)
    pipe = Connection(descriptor)
    with contextlib.suppress(EOFError, ConnectionError):
        parent, pickled = pipe.recv()
        threading.Thread(target=_end_with, args=(parent,), daemon=True).start()
        function = pickle.loads(pickled)
        pipe.send_bytes(b"")
        while True:
            pipe.send_bytes(attempt(function, pipe.recv()))


def _end_with(parent: int) -> None:
    """A parent that is killed outright cannot end its workers."""
    while os.getppid() == parent:
        time.sleep(0.5)
    os._exit(1)
