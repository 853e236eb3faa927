"""numba compiles hwm's kernels on first use and caches them. This keeps that from surprising anyone."""

from __future__ import annotations

import atexit
import contextlib
import os
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

NOTICE = "Compiling numerical kernels: about 15 s, on the first run only."


def ensure_cache() -> None:
    """Give numba a temporary cache if it can write neither beside the code nor under the home folder.

    It would otherwise refuse to load a kernel.
    """
    if "NUMBA_CACHE_DIR" in os.environ:
        return
    shared = Path(os.environ.get("XDG_CACHE_HOME") or os.path.expanduser("~/.cache")) / "numba"
    if not any(map(_can_write, (Path(__file__).with_name("__pycache__"), shared))):
        os.environ["NUMBA_CACHE_DIR"] = folder = tempfile.mkdtemp(prefix="hwm-kernels-")
        atexit.register(shutil.rmtree, folder, ignore_errors=True)
        _tell("hwm cannot keep its compiled kernels. Set NUMBA_CACHE_DIR to a folder that it can write to.")


def _tell(text: str) -> None:
    print(text, file=sys.stderr, flush=True)


@contextlib.contextmanager
def announced_compilation(tell: Callable[[str], None] = _tell) -> Iterator[None]:
    """Call `tell` once if something has to be compiled within the block."""
    ensure_cache()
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


def _can_write(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError:
        return False
    return True
