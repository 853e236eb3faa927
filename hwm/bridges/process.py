"""A program in an interpreter of its own, for a library that needs other versions than hwm does."""

from __future__ import annotations

import contextlib
import json
import subprocess
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, Self

import psutil

from hwm.errors import InputError

# A program whose output has ended is most often on its way out, and is given this long to say why.
_LAST_WORDS = 10.0  # [s]


class ServerProcess:
    """A child process in another interpreter, which answers the requests that are written to its standard input.

    It ends when that input is closed, as it is if hwm is killed.
    """

    def __init__(
        self,
        name: str,
        python: Path,
        arguments: Sequence[str],
        hint: str,
        variables: Mapping[str, str] | None = None,
    ) -> None:
        self._name, self._python, self._hint = name, python, hint
        self._log = tempfile.TemporaryFile("w+", errors="replace")  # noqa: SIM115
        try:
            self._process = subprocess.Popen(
                [str(python.absolute()), *arguments],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=self._log,
                env=variables,
                start_new_session=True,  # Ctrl-C is for the caller, which then closes this.
            )
        except OSError as error:
            self._log.close()
            raise InputError(f"cannot start this: {error.strerror}", file=python, hint=hint) from None
        assert self._process.stdin is not None and self._process.stdout is not None
        self._requests, self.answers = self._process.stdin, self._process.stdout

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    @property
    def memory(self) -> int:
        """The bytes that it takes, while it is running."""
        return int(psutil.Process(self._process.pid).memory_info().rss)

    def send(self, request: bytes) -> None:
        with contextlib.suppress(BrokenPipeError):  # The missing answer says why.
            self._requests.write(request)
            self._requests.flush()

    def ask(self, request: Mapping[str, object]) -> Any:
        """Send a request as a line of JSON, and return the server's JSON answer."""
        self.send(json.dumps(request).encode() + b"\n")
        return self.answer()

    def answer(self) -> Any:
        if not (line := self.answers.readline()):
            raise self.stopped()
        try:
            return json.loads(line)
        except ValueError:
            raise self.stopped() from None

    def stopped(self) -> InputError:
        """Wait for the server to end, or end it, and return the error for its missing or unreadable answer."""
        try:
            code = self._process.wait(_LAST_WORDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
            message = f"{self._name} gave no answer that can be read, and was ended"
            return InputError(message, file=self._python, hint=self._hint)
        self._log.seek(0)
        reason = self._log.read().strip().rpartition("\n")[2] if code >= 0 else f"killed by signal {-code}"
        message = f"{self._name} stopped: {reason or f'it gave no reason (exit code {code})'}"
        return InputError(message, file=self._python, hint=self._hint)

    def close(self) -> None:
        """End it. That may be done twice, as it is after an interrupt."""
        self._log.close()
        with contextlib.suppress(BrokenPipeError), self._process:
            self._process.kill()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
