"""The client of the LIBERO server, which runs in an interpreter of its own."""

from __future__ import annotations

from contextlib import AbstractContextManager
from pathlib import Path

from hwm.bridges.libero.suites import HINT, interpreter
from hwm.bridges.sessions import SessionClient, Spare
from hwm.bridges.things import Kind


class LiberoClient(SessionClient):
    """Starts a LIBERO server with the interpreter `python`, and calls the methods of its `Session`."""

    def __init__(self, python: Path) -> None:
        self.kinds: dict[str, Kind] = {}
        """The models that it has described so far."""
        super().__init__("LIBERO", python, Path(__file__).with_name("libero_server"), HINT)


_SPARE = Spare(LiberoClient)


def borrowed_client() -> AbstractContextManager[LiberoClient]:
    return _SPARE.borrowed(interpreter())
