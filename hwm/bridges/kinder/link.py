"""The near end of the pipe to KinDER, which needs another numpy and another pybullet than hwm does."""

from __future__ import annotations

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol, Self

from hwm.errors import InputError

_HINT = "`make exam` installs KinDER in a virtual environment of its own."


@dataclass(frozen=True)
class Answer:
    objects: Mapping[str, Mapping[str, float]]
    """KinDER's observation: each object's features, the robot's among them."""
    terminated: bool
    table: Sequence[float] = ()
    """Its centre and half extents, after a reset."""


class Examiner(Protocol):
    def reset(self, task: str, seed: int) -> Answer: ...

    def step(self, action: Sequence[float]) -> Answer:
        """An action is three deltas of the base, seven of the arm, and -1 to close or 1 to open."""


class KinderProcess:
    """`python` is the interpreter that has KinDER."""

    def __init__(self, python: Path) -> None:
        self._python, self._log = python, tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        command = [str(python), "-I", str(Path(__file__).with_name("server.py"))]
        try:
            self._process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                text=True,
                start_new_session=True,  # Ctrl-C is for the caller, which then closes this.
            )
        except OSError as error:
            self._log.close()
            raise InputError(f"cannot start this: {error.strerror}", file=python, hint=_HINT) from None

    def reset(self, task: str, seed: int) -> Answer:
        return self._ask({"reset": task, "seed": seed})

    def step(self, action: Sequence[float]) -> Answer:
        return self._ask({"step": list(action)})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with contextlib.suppress(BrokenPipeError), self._log, self._process:
            self._process.kill()

    def _ask(self, request: Mapping[str, object]) -> Answer:
        assert self._process.stdin is not None and self._process.stdout is not None
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=self._process.stdin, flush=True)
        if line := self._process.stdout.readline():
            return Answer(**json.loads(line))
        self._process.wait()
        self._log.seek(0)
        last = (self._log.read().strip().splitlines() or ["it gave no reason"])[-1]
        raise InputError(f"KinDER stopped: {last}", file=self._python, hint=_HINT)
