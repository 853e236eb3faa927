"""A new interpreter that carries out calls for this one. Run as a program, this module is that interpreter.

The caller's side has no thread and no lock, and that is why it is not an executor of `concurrent.futures` or
loky. Ctrl-C raises `KeyboardInterrupt` between any two instructions, so it can leave one of their locks held.
Their managing thread then waits for that lock for ever, and their `shutdown` for that thread.
"""

from __future__ import annotations

import contextlib
import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from multiprocessing.connection import Connection, Pipe
from typing import Any

import psutil

from hwm.workers.pool import WorkerDied

_STANDARD_ERROR = 2


class WorkerProcess:
    """A child interpreter that carries out calls one by one, and answers them in their order.

    It does not run the caller's script again. `variables` are set before it imports anything. It ends with
    `kill`, or when the caller's process ends.
    """

    def __init__(self, variables: Mapping[str, str]) -> None:
        self.connection, far_end = Pipe()
        """Is readable when an answer has come, or the process has died."""
        # It imports from the caller's path. -P keeps the current folder off that, where any file could be.
        path = os.pathsep.join(map(os.path.abspath, sys.path))
        with far_end:
            self._process = subprocess.Popen(
                [sys.executable, "-P", "-X", "faulthandler", "-m", __name__, str(far_end.fileno())],
                stdin=subprocess.DEVNULL,
                stdout=_STANDARD_ERROR,  # The caller's standard output may be a JSON document.
                pass_fds=[far_end.fileno()],
                env={**os.environ, "PYTHONPATH": path, **variables},
                process_group=0,  # Ctrl-C is for the caller to act on.
            )

    def send(self, function: Callable[..., object], *arguments: object) -> None:
        """Ask for a call, without waiting for it. Raises `WorkerDied` if the process has ended."""
        try:
            self.connection.send((function, arguments))
        except OSError:
            raise self._death() from None

    def receive(self) -> Any:
        """Wait for the oldest unanswered call, and return or raise what it did. Raises `WorkerDied` too."""
        try:
            result, error = self.connection.recv()
        except (EOFError, OSError):
            raise self._death() from None
        if error is not None:
            raise error
        return result

    def kill(self) -> None:
        """End the process and all that it has started. This needs no help from it, and may be done twice."""
        if self._process.returncode is None:
            _kill_tree(self._process.pid)
            self._process.wait()
        self.connection.close()

    def _death(self) -> WorkerDied:
        self.kill()
        code = self._process.returncode
        how = f"signal {-code}" if code < 0 else f"exit code {code}"
        return WorkerDied(f"The worker died ({how}).")


def _kill_tree(leader: int) -> None:
    """Kill a process group, and those of its leader's descendants that have left it, as planners do."""
    descendants = []
    with contextlib.suppress(psutil.NoSuchProcess):
        descendants = psutil.Process(leader).children(recursive=True)
    with contextlib.suppress(ProcessLookupError, PermissionError):  # macOS refuses a group that is all dead.
        os.killpg(leader, signal.SIGKILL)
    for descendant in descendants:
        with contextlib.suppress(psutil.NoSuchProcess):
            descendant.kill()


def _serve(connection: Connection) -> None:
    os.set_inheritable(
        connection.fileno(), False
    )  # A child that held it open would hide this process's death.
    signal.signal(signal.SIGTTOU, signal.SIG_IGN)  # It may write to the terminal from its own process group.
    calls: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(connection, calls), daemon=True).start()
    while True:
        call = calls.get()
        answer: tuple[object, Exception | None]
        try:
            function, arguments = pickle.loads(call)
            answer = function(*arguments), None
        except Exception as error:
            answer = None, error
        except BaseException as error:  # A job's `sys.exit` is not meant for the caller.
            answer = None, WorkerDied(f"The worker died ({error!r}).")
        with contextlib.suppress(ConnectionError):  # The caller is gone, and `_listen` ends this process.
            connection.send(answer)


def _listen(connection: Connection, calls: queue.SimpleQueue[bytes]) -> None:
    """Take calls in even during a long one, so that the caller never waits to send, and its end is noticed."""
    with contextlib.suppress(EOFError, OSError):
        while True:
            calls.put(connection.recv_bytes())
    os._exit(1)


if __name__ == "__main__":
    _serve(Connection(int(sys.argv[1])))
