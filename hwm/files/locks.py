"""Letting only one command at a time write a file or a folder.

The locks are the operating system's, so they end with their process, however that ends.
"""

from __future__ import annotations

import contextlib
import fcntl
import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

from hwm.errors import InputError
from hwm.files.storage import unwritable


class Busy(InputError):
    """Another command holds the lock."""

    def __init__(self, out: Path) -> None:
        hint = "Wait for it to end, or choose another --out."
        super().__init__("another hwm command is writing here", file=out, hint=hint)


@contextlib.contextmanager
def locked_file(file: Path) -> Iterator[None]:
    """Hold the right to write `file`, which need not exist. Raises `Busy` at once if another command has it."""
    if os.path.isdir(file):
        raise InputError("this is a folder", file=file, hint="Give --out the name of a file.")
    with _locked_name(file):
        yield


@contextlib.contextmanager
def locked_folder(folder: Path) -> Iterator[None]:
    """Hold the right to write into `folder`. Raises `Busy` at once if another command has it.

    A missing folder is made, and removed again if the block leaves it empty.
    """
    made = not os.path.isdir(folder)
    with contextlib.ExitStack() as stack:
        try:
            if made:
                with _locked_name(folder):  # Another command may be about to write a file of this name.
                    folder.mkdir(exist_ok=True)
            stack.enter_context(_held(folder, os.O_RDONLY, folder))
        except OSError as error:
            raise unwritable(folder, error) from None
        if made:
            stack.callback(_remove_if_empty, folder)
        yield


@contextlib.contextmanager
def _locked_name(out: Path) -> Iterator[None]:
    """Lock the path `out` through a hidden marker file beside it, since each write replaces `out` itself."""
    real = Path(os.path.realpath(out))
    marker = real.with_name(f".hwm-lock-{hashlib.sha256(os.fsencode(real.name)).hexdigest()[:12]}")
    with contextlib.ExitStack() as stack:
        try:
            real.parent.mkdir(parents=True, exist_ok=True)
            stack.enter_context(_held(marker, os.O_RDWR | os.O_CREAT, out))
        except OSError as error:
            raise unwritable(out.parent, error) from None
        stack.callback(marker.unlink, missing_ok=True)
        yield


@contextlib.contextmanager
def _held(path: Path, flags: int, out: Path) -> Iterator[None]:
    descriptor = os.open(path, flags, 0o666)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # The last holder may have removed it between the opening and the locking.
            is_current = os.path.samestat(os.fstat(descriptor), os.stat(path))
        except (BlockingIOError, FileNotFoundError):
            is_current = False
        if not is_current:
            raise Busy(out)
        yield
    finally:
        os.close(descriptor)


def _remove_if_empty(folder: Path) -> None:
    with contextlib.suppress(OSError):
        folder.rmdir()
