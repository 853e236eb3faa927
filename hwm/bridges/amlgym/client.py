"""The client of the AMLGym server, which runs in an interpreter of its own."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hwm.bridges.process import ServerProcess

_HINT = "`make amlgym` installs AMLGym in a virtual environment of its own; --python names another."


class AmlgymClient:
    """Asks AMLGym's process to learn and score action models."""

    def __init__(self, process: ServerProcess) -> None:
        self._process = process
        self.benchmark = Path(process.answer())
        """The folder with its domains, traces and problems."""

    def score(self, **request: object) -> dict[str, Any]:
        """Return the scores of one model.

        The keywords are `folder`, and the arguments of the server's `score`.
        """
        return self._process.ask(request)


@contextlib.contextmanager
def started_amlgym(python: Path) -> Iterator[AmlgymClient]:
    """Start the server with the interpreter `python`, and yield its client.

    One process serves a whole study, since its imports take longer than most of its jobs.
    """
    with ServerProcess(
        "AMLGym", python, ["-I", str(Path(__file__).with_name("server.py"))], _HINT
    ) as process:
        yield AmlgymClient(process)
