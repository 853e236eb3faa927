"""`--ray local`: a Ray of hwm's own, which talks to nothing but the loopback interface.

Ray reads its variables on import and hands them to all its processes. So its driver is a new process with
variables of its own, and the caller's stay as they are.
"""

from __future__ import annotations

import contextlib
import os
import secrets
import site
import socket
import tempfile
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any

from hwm.workers.pool import Pool, WorkerDied
from hwm.workers.worker_process import WorkerProcess

_pool: Pool  # Only in the driver's process.


class PrivateRayPool:
    """The `Pool` for `--ray local`.

    It starts Ray in a driver process, and forwards each call to a `RayPool` there.
    """

    def __init__(self, function: bytes, processes: int) -> None:
        with contextlib.ExitStack() as stack:
            home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="hwm-ray-")))
            variables = _seclusion(home, stack.enter_context(_dead_end()).getsockname()[1])
            self._driver = WorkerProcess(variables)
            stack.callback(self._driver.kill)
            usual = {name: os.environ.get(name) for name in variables if not name.startswith("RAY_")}
            self.capacity: int = self._call(_start, function, processes, usual)
            self._stack = stack.pop_all()

    def submit(self, slot: int, job: bytes) -> None:
        self._call(_forward, "submit", slot, job)

    def poll(self, slots: Sequence[int], timeout: float) -> dict[int, bytes | WorkerDied]:
        return self._call(_forward, "poll", slots, timeout)

    def is_working(self, slot: int) -> bool:
        return self._call(_forward, "is_working", slot)

    def kill(self, slot: int) -> None:
        self._call(_forward, "kill", slot)

    def close(self) -> None:
        """Kill the driver, and with it all of its Ray. It is not asked, as a call may have been cut short."""
        self._stack.close()

    def _call(self, function: Callable[..., object], *arguments: object) -> Any:
        try:
            self._driver.send(function, *arguments)
            return self._driver.receive()
        except WorkerDied as death:
            raise WorkerDied(f"The private Ray has ended. {death}") from None


def _seclusion(home: Path, port: int) -> dict[str, str]:
    """Return the environment variables that keep a private Ray on the loopback interface.

    Even with usage statistics off, Ray asks cloud metadata services where it runs, and has no option against
    it. It does not ask if its home folder holds a cluster's configuration, so it gets a `home` with an empty
    one.
    """
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    return {
        "HOME": str(home),
        "PYTHONUSERBASE": site.getuserbase(),  # Or packages in the real home would be lost.
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_TOKEN": secrets.token_hex(),  # Or Ray announces a new one for each new home.
        "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",  # On Linux too, this keeps Ray on the loopback interface.
        # Should another version of Ray ask all the same, its request ends on this machine.
        "http_proxy": f"http://127.0.0.1:{port}",
        "https_proxy": f"http://127.0.0.1:{port}",
        "no_proxy": "localhost,127.0.0.1,::1",
    }


def _dead_end() -> socket.socket:
    """A port that nothing else can take, and where nothing listens."""
    deaf = socket.socket()
    deaf.bind(("127.0.0.1", 0))
    return deaf


def _start(function: bytes, processes: int, usual: Mapping[str, str | None]) -> int:
    from hwm.workers.ray_pool import RayPool

    global _pool
    _pool = RayPool(function, "local", processes, usual)
    return _pool.capacity


def _forward(method: str, *arguments: Any) -> Any:
    return getattr(_pool, method)(*arguments)
