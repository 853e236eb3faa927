"""Reading an HDF5 file with clear errors, and writing one whole or not at all.

The HDF5 library does not survive a write that fails: the file can then not be closed, and the process ends in
a segmentation fault. So it is never told of one.
"""

from __future__ import annotations

import io
import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypeAlias

import h5py

from hwm.errors import InputError
from hwm.files.interrupts import uninterrupted
from hwm.files.storage import replacing

Fill: TypeAlias = Callable[[h5py.File], Iterable[None] | None]


@contextmanager
def read_hdf5(path: Path, hint: str) -> Iterator[h5py.File]:
    """Open an HDF5 file for reading. A failure within the block becomes an `InputError` with this `hint`."""
    try:
        with h5py.File(path, "r") as file:
            yield file
    except (OSError, KeyError, ValueError, RuntimeError, TypeError) as error:
        message = f"The data set is damaged, cut short or not HDF5: {error}"
        raise InputError(message, file=path, hint=hint) from None


def numbered(parent: h5py.Group) -> dict[int, h5py.Group]:
    """Return the subgroups that are named by a number, as episodes and moves are, keyed by that number."""
    items = {int(name): parent[name] for name in parent if name.isdecimal()}
    return {number: item for number, item in items.items() if isinstance(item, h5py.Group)}


def write_hdf5(file: Path, fill: Fill, start: Path | None = None) -> None:
    """Write an HDF5 file atomically, by calling `fill` on an empty file or on a copy of `start`.

    A `fill` that writes much should be a generator: each `yield` is a point where an interrupt or a full disk
    may stop it.
    """
    with replacing(file) as partial:
        if start is not None:
            shutil.copyfile(start, partial)
        # Ctrl-C must not be raised inside a write, which would be a failed one.
        with (
            uninterrupted() as interrupts,
            _Patient(partial, "r+" if start else "w+") as stream,
            h5py.File(stream, "r+" if start else "w") as opened,
        ):
            stopped = any(stream.fault or interrupts for _ in fill(opened) or ())
        if stream.fault is not None:
            raise stream.fault
        if stopped:  # The program's own handler let the interrupt pass, but the file is not whole.
            raise KeyboardInterrupt
        if start == file:
            shutil.copymode(file, partial)


class _Patient(io.FileIO):
    """A file that hides write errors from the HDF5 library, and keeps the first in `fault`.

    From then on, what is written is kept in memory, because HDF5 may read it back.
    """

    fault: OSError | None = None

    def __init__(self, file: Path, mode: str) -> None:
        super().__init__(file, mode)
        self._unwritten: list[tuple[int, bytes]] = []

    def write(self, data: Any) -> int:
        start, rest = self.tell(), memoryview(data)
        try:
            while rest and self.fault is None:
                rest = rest[super().write(rest) :]
        except OSError as error:
            self.fault = error.with_traceback(None)  # Its frames would hold on to HDF5's buffer.
        if rest:
            self._unwritten.append((start, bytes(data)))
        return len(data)

    def readinto(self, buffer: Any) -> int:
        start, view = self.tell(), memoryview(buffer).cast("B")
        count = super().readinto(view) or 0
        view[count:] = bytes(len(view) - count)
        for place, data in self._unwritten:
            if (first := max(start, place)) < (last := min(start + len(view), place + len(data))):
                view[first - start : last - start] = data[first - place : last - place]
        return len(view)

    def truncate(self, size: int | None = None) -> int:
        try:
            return super().truncate(size)
        except OSError as error:
            self.fault = self.fault or error
            return size or 0
