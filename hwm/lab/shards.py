"""A data set that is filled in parallel and resumably.

Each finished episode is a small file of its own beside the data set. They are merged into it at the end,
or by the next call if this one is killed, so nothing but the episodes in flight can be lost.
"""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path
from typing import TypeVar

import h5py

from hwm.errors import InputError
from hwm.files.storage import check_writable, replacing

_T = TypeVar("_T")


class Shards:
    def __init__(
        self,
        out: Path,
        source: str,
        start: Callable[[h5py.File, str], None],
        open_file: Callable[[Path], AbstractContextManager[h5py.File]],
    ) -> None:
        """`source` says what the episodes are of, so that a resumed collection does not mix two kinds."""
        self._out, self._source, self._start = out, source, start
        self._parts, self.done = out.with_name(f"{out.name}.parts"), set[int]()
        for path in self._files():
            with open_file(path) as file:
                if file.attrs["source"] != source:
                    message = f"This data set is of {file.attrs['source']}, not of {source}."
                    raise InputError(message, file=out, hint="Choose another --out.")
                self.done.update(map(int, file["episodes"]))
        check_writable(out.parent)

    def fill(
        self,
        outcomes: Iterable[tuple[int, _T | Exception]],
        write: Callable[[h5py.File, int, _T], int],
        annotate: Callable[[h5py.File], None] | None = None,
    ) -> Iterator[tuple[int, int | Exception]]:
        """Keep each seed's episode, and yield the seed with what `write` counts in it, or with what went wrong.

        `annotate` writes what belongs to the whole data set, and to no one episode.
        """
        try:
            for seed, outcome in outcomes:
                if isinstance(outcome, InputError):
                    raise outcome
                yield seed, outcome if isinstance(outcome, Exception) else self._add(seed, outcome, write)
        finally:
            self._merge(annotate)

    def _add(self, seed: int, episode: _T, write: Callable[[h5py.File, int, _T], int]) -> int:
        with replacing(self._parts / f"{seed}.h5") as partial, h5py.File(partial, "w") as file:
            self._start(file, self._source)
            return write(file, seed, episode)

    def _merge(self, annotate: Callable[[h5py.File], None] | None) -> None:
        if not self._parts.exists():
            return
        with replacing(self._out) as partial, h5py.File(partial, "w") as merged:
            self._start(merged, self._source)
            if annotate is not None:
                annotate(merged)
            for path in self._files():
                with h5py.File(path, "r") as file:
                    for name in file["episodes"]:
                        if name not in merged["episodes"]:
                            file.copy(file["episodes"][name], merged["episodes"])
        shutil.rmtree(self._parts)

    def _files(self) -> list[Path]:
        return [self._out] * self._out.exists() + sorted(self._parts.glob("[0-9]*.h5"))
