"""An HDF5 data set that gains episodes, and loses nothing.

Each finished episode is a small file of its own beside the data set. They are merged at the end, or by the next
command if this one is killed, so only the episodes in flight can be lost. The merge works on a copy of the data set,
which keeps whatever else has been put into it.
"""

from __future__ import annotations

import contextlib
import os
from pathlib import Path

from hwm.files.hdf5 import Fill, write_hdf5


class GrowingFile:
    """The data set `out`, and the episodes that wait to be merged into it."""

    def __init__(self, out: Path) -> None:
        # A link stays one, and what it leads to grows.
        self.out = Path(os.path.realpath(out)) if out.is_symlink() else out
        self._folder = self.out.with_name(f"{self.out.name}.parts")

    @property
    def parts(self) -> list[Path]:
        """The waiting episodes, in the order of their seeds."""
        files = (file for file in self._folder.glob("*.h5") if file.stem.isdecimal())
        return sorted(files, key=lambda file: int(file.stem))

    @property
    def files(self) -> list[Path]:
        """The data set, if there is one yet, and then the parts."""
        return [self.out, *self.parts] if self.out.exists() else self.parts

    def add(self, seed: int, fill: Fill) -> None:
        write_hdf5(self._folder / f"{seed}.h5", fill)

    def merge(self, fill: Fill, even_without_parts: bool = False) -> None:
        """Merge the waiting episodes into the data set, and delete their files.

        `fill` gets a copy of the data set, or an empty file, and copies the parts' episodes into it.
        """
        parts = self.parts
        if parts or even_without_parts:
            write_hdf5(self.out, fill, start=self.out if self.out.exists() else None)
        for file in (*parts, *self._folder.glob(".partial-*.h5")):
            file.unlink()
        with contextlib.suppress(OSError):  # It stays if the user has put something there.
            self._folder.rmdir()
