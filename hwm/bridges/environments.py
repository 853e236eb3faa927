"""Where the virtual environments lie that `make` sets up for libraries with needs of their own."""

from __future__ import annotations

from pathlib import Path

from hwm.files.bundled import bundled_folder


def checkout_interpreter(name: str) -> Path:
    """The Python of `.venv-NAME` in hwm's own checkout, whether or not it exists.

    The current folder is never searched: it may be someone else's download, and hwm would run what is in it.
    """
    return bundled_folder("assets").parent / f".venv-{name}" / "bin" / "python"
