"""The near end of the pipe to AMLGym."""

from __future__ import annotations

import contextlib
import json
import tempfile
from collections.abc import Iterator
from pathlib import Path
from subprocess import PIPE, Popen
from typing import IO, Any

from hwm.errors import InputError

_HINT = "`make amlgym` installs AMLGym in a virtual environment of its own; --python names another."


class Amlgym:
    def __init__(self, python: Path, process: Popen[str], log: IO[str]) -> None:
        self._python, self._process, self._log = python, process, log
        self.benchmark = Path(self._answer())
        """The folder with its domains, traces and problems."""

    def score(self, **request: object) -> dict[str, Any]:
        """The keys are `folder`, and the arguments of the server's `score`."""
        with contextlib.suppress(BrokenPipeError):
            print(json.dumps(request), file=self._process.stdin, flush=True)
        return self._answer()

    def _answer(self) -> Any:
        assert self._process.stdout is not None
        if not (line := self._process.stdout.readline()):
            self._log.seek(0)
            reason = self._log.read().strip().rpartition("\n")[2] or f"exit code {self._process.wait()}"
            raise InputError(f"AMLGym stopped: {reason}", file=self._python, hint=_HINT)
        return json.loads(line)


@contextlib.contextmanager
def started_amlgym(python: Path) -> Iterator[Amlgym]:
    """One process serves a whole study, since its imports take longer than most of its jobs."""
    command = [str(python.absolute()), "-I", str(Path(__file__).with_name("server.py"))]
    with tempfile.TemporaryFile("w+", errors="replace") as log:
        try:
            process = Popen(command, stdin=PIPE, stdout=PIPE, stderr=log, text=True)
        except OSError as error:
            raise InputError(f"cannot start this: {error.strerror}", file=python, hint=_HINT) from None
        with contextlib.suppress(BrokenPipeError), process:
            try:
                yield Amlgym(python, process, log)
            finally:
                process.kill()
