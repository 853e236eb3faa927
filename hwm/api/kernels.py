"""Telling the user when numba compiles hwm's kernels, which it does on their first use."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Callable, Iterator

NOTICE = "Compiling numerical kernels on their first use, for up to about 15 s. Later runs reuse them."


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def announced_compilation(tell: Callable[[str], None] = _tell) -> Iterator[None]:
    """Call `tell` once if something has to be compiled within the block."""
    from numba.core import event

    class Announcer(event.Listener):
        """Listens for numba's compilations, and tells the user of the first."""

        told = False

        def on_start(self, _: object) -> None:
            if not self.told:
                self.told = True
                tell(NOTICE)

        def on_end(self, _: object) -> None:
            pass

    with event.install_listener("numba:compile", Announcer()):
        yield
