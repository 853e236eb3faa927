"""A parallel map over long-lived workers, which outlasts a worker that hangs or dies."""

from __future__ import annotations

import contextlib
import pickle
import sys
import time
from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from hwm.errors import InputError
from hwm.workers.local_pool import ONE_THREAD as ONE_THREAD
from hwm.workers.local_pool import LocalPool
from hwm.workers.pool import Pool, WorkerUnfit
from hwm.workers.pool import WorkerDied as WorkerDied
from hwm.workers.pool import WorkerHung as WorkerHung
from hwm.workers.private_ray import PrivateRayPool

Job = TypeVar("Job")
JobResult = TypeVar("JobResult")

_POLL = 0.2  # [s]


def run_jobs(
    function: Callable[[Job], JobResult],
    jobs: Iterable[Job],
    *,
    processes: int,
    ray_address: str | None = None,
    time_limit: float | None = None,
) -> Iterator[tuple[Job, JobResult | Exception]]:
    """Yield each job with what `function` returned or raised for it, in the order in which they end.

    `function` must be importable by name (or a `partial` of such a one), and jobs and results must pickle.
    `jobs` is read only as workers fall idle, so it may be endless. A job that takes over `time_limit` seconds
    gives `WorkerHung`, and one whose worker dies gives `WorkerDied`; a new worker takes over. Closing the
    iterator ends the workers; if it is left open, they end with this process.
    With `ray_address` the workers are Ray actors, and "local" starts a private Ray.

    Raises `WorkerUnfit` if a worker cannot start, or a job fails for want of a module, a file or disk space.
    """
    if processes < 1:
        raise InputError(f"jobs cannot be {processes}.", hint="It must be 1 or more.")
    pool = _open_pool(pickle.dumps(function), processes, ray_address)
    waiting, running, since = iter(jobs), dict[int, Job](), dict[int, float]()
    with contextlib.closing(pool):
        while True:
            idle = [slot for slot in range(pool.capacity) if slot not in running]
            for slot, job in zip(idle, waiting, strict=False):
                running[slot] = job
                pool.submit(slot, pickle.dumps(job))
            if not running:
                return
            ended: dict[int, Any] = pool.poll(list(running), _POLL)
            now = time.monotonic()
            for slot in running.keys() - ended.keys():
                if time_limit and pool.is_working(slot) and now - since.setdefault(slot, now) > time_limit:
                    pool.kill(slot)
                    ended[slot] = WorkerHung(f"The worker was killed at the time limit of {time_limit:g} s.")
            for slot, outcome in ended.items():
                since.pop(slot, None)
                outcome = pickle.loads(outcome) if isinstance(outcome, bytes) else outcome
                if isinstance(outcome, WorkerUnfit):
                    raise outcome
                yield running.pop(slot), outcome


def _open_pool(function: bytes, processes: int, ray_address: str | None) -> Pool:
    if ray_address is None:
        return LocalPool(function, processes)
    if ray_address == "local" and not ((ray := sys.modules.get("ray")) and ray.is_initialized()):
        return PrivateRayPool(function, processes)
    from hwm.workers.ray_pool import RayPool

    return RayPool(function, ray_address, processes, {})
