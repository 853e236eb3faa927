"""Sends SIGTERM to a process at each point in turn at which Python could act on it while a pool is at work.

`python interrupting.py FIRST STRIDE` tries the points FIRST, FIRST + STRIDE and so on, from the end of one job to
the end of the next, and prints how many it tried. It ends with the stacks of all threads if one try hangs.
"""

import faulthandler
import itertools
import signal
import sys
from contextlib import closing

import psutil

from hwm.cli.signals import terminate_as_interrupt
from hwm.workers.jobs import run_jobs

PATIENCE = 60  # [s] for a try, which takes a tenth of a second on an idle machine.


def terminate_at(point: int) -> None:
    """Python runs a signal's handler as a function begins, or after a call of C code."""
    points = itertools.count()

    def count(frame, event, argument):
        if event in ("call", "c_return") and next(points) == point:
            sys.setprofile(None)
            signal.raise_signal(signal.SIGTERM)

    sys.setprofile(count)


def is_interrupted(point: int) -> bool:
    """False if the second job ends before the point comes."""
    outcomes = run_jobs(abs, itertools.count(), processes=1)
    try:
        with terminate_as_interrupt(), closing(outcomes):
            next(outcomes)
            terminate_at(point)
            next(outcomes)
            sys.setprofile(None)
    except KeyboardInterrupt:
        return True
    return False


def sweep(first: int, stride: int) -> int:
    tries = 0
    while True:
        point = first + tries * stride
        print(f"point {point}", file=sys.stderr)
        faulthandler.dump_traceback_later(PATIENCE, exit=True)
        if not is_interrupted(point):
            return tries
        assert not psutil.Process().children(), "A worker is left."
        tries += 1


if __name__ == "__main__":
    print(sweep(int(sys.argv[1]), int(sys.argv[2])))
