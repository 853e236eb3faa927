"""Running a planner in a private folder, under caps on time and memory, so that it cannot outlive us."""

from __future__ import annotations

import contextlib
import os
import signal
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from hwm.errors import PlannerFailed
from hwm.files.storage import FULL
from hwm.symbolic.deadline import check_time, out_of_time

MEMORY_LIMIT = 4 * 2**30  # [bytes] of address space, for each of the planner's processes

_OUT_OF_MEMORY_CODES = (20, 22, 24)  # Of Fast Downward.
_WATCHDOG = Path(__file__).with_name("watchdog.py")


def run_confined(command: Sequence[str], folder: Path, timeout: float, memory: int) -> tuple[int, str]:
    """Run the command in `folder`, which is deleted if we die first. Return its exit code and output.

    Raises `OSError` if it ran out of disk space.
    """
    watchdog = [sys.executable, "-I", "-S", str(_WATCHDOG), str(os.getpid()), str(memory), str(folder)]
    with subprocess.Popen(
        [*watchdog, *command],
        cwd=folder,
        env=_environment(folder),
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        start_new_session=True,
    ) as process:
        try:
            output, _ = process.communicate(timeout=min(timeout, check_time(), 1e6))
        except subprocess.TimeoutExpired:
            check_time()
            raise out_of_time(timeout) from None
        finally:
            _stop(process)
    text = output.decode(errors="replace")
    for number in FULL:
        if process.returncode and os.strerror(number) in text:
            raise OSError(number, os.strerror(number))
    return process.returncode, text


def _stop(process: subprocess.Popen[bytes]) -> None:
    if process.poll() is None:
        process.terminate()
        try:
            process.wait(2)
        except subprocess.TimeoutExpired:
            with contextlib.suppress(OSError):
                os.killpg(process.pid, signal.SIGKILL)


def _environment(folder: Path) -> dict[str, str]:
    # Fast Downward's driver imports from its own folder, which PYTHONSAFEPATH forbids.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONSAFEPATH"}
    # A fixed hash seed keeps the translator's order, and so the plan, the same from run to run.
    return environment | {
        "PYTHONHASHSEED": "0",
        "TMPDIR": str(folder),
        "OMP_NUM_THREADS": "1",
        "OPENBLAS_NUM_THREADS": "1",
    }


def gave_up(engine: str) -> PlannerFailed:
    """Return the error for a search that ended by itself, with neither a plan nor a proof that there is none."""
    return PlannerFailed(
        f"a plan was not found: the planner '{engine}' gave up without a proof that there is none.\n"
        "  There may still be one: `--planner NAME` asks another engine."
    )


def failure(engine: str, code: int, output: str, memory: int) -> PlannerFailed:
    """Return the error for a planner that exited with `code`: out of memory, or a crash with its last lines."""
    if code in _OUT_OF_MEMORY_CODES or "MemoryError" in output or "bad_alloc" in output:
        message = f"the planner '{engine}' was stopped at its memory limit of {memory / 2**20:,.0f} MB"
        return PlannerFailed(message, kind="planner-memory")
    last = "".join(
        f"\n  {line[:200]}" for line in [line for line in output.splitlines() if line.strip()][-6:]
    )
    return PlannerFailed(f"the planner '{engine}' crashed with exit code {code}{last}")
