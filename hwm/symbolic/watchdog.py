"""Runs a command under a memory cap, and ends it when the process that asked for it is gone.

This is a script, started as `watchdog.py PARENT_PID MEMORY_BYTES FOLDER COMMAND...` in a new process group.
It is a separate process because a parent that receives SIGKILL cannot clean up. It imports nothing of hwm.
"""

import contextlib
import os
import resource
import signal
import sys

_POLL_INTERVAL = 0.1  # [s]


def main(parent: int, memory: int, folder: str, command: list[str]) -> int:
    def watch(number: int, _frame: object) -> None:
        orphaned = os.getppid() != parent
        if orphaned or number == signal.SIGTERM:
            _end_everything(folder if orphaned else None)

    signal.signal(signal.SIGTERM, watch)
    signal.signal(signal.SIGALRM, watch)
    signal.pthread_sigmask(signal.SIG_SETMASK, [])
    child = os.fork()
    if child == 0:
        # macOS refuses this limit, as does a system whose own limit is lower.
        with contextlib.suppress(ValueError, OSError):
            resource.setrlimit(resource.RLIMIT_AS, (memory, memory))
        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        os.execv(command[0], command)
    signal.setitimer(signal.ITIMER_REAL, _POLL_INTERVAL, _POLL_INTERVAL)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    signal.setitimer(signal.ITIMER_REAL, 0)
    watch(signal.SIGALRM, None)
    return code if code >= 0 else 128 - code


def _end_everything(folder: str | None) -> None:
    signal.setitimer(signal.ITIMER_REAL, 0)
    try:
        for pid in _descendants():
            with contextlib.suppress(OSError):
                os.kill(pid, signal.SIGKILL)
        if folder is not None:
            import shutil

            shutil.rmtree(folder, ignore_errors=True)
    finally:
        os.killpg(os.getpid(), signal.SIGKILL)


def _descendants() -> list[int]:
    """Find also those that left the process group, as unified-planning's engines do. Needs /proc."""
    children: dict[int, list[int]] = {}
    for entry in filter(str.isdigit, os.listdir("/proc") if os.path.isdir("/proc") else []):
        with contextlib.suppress(OSError, IndexError), open(f"/proc/{entry}/stat", "rb") as stat:
            children.setdefault(int(stat.read().rpartition(b")")[2].split()[1]), []).append(int(entry))
    found = [os.getpid()]
    for pid in found:
        found += children.get(pid, [])
    return found[1:]


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), int(sys.argv[2]), sys.argv[3], sys.argv[4:]))
