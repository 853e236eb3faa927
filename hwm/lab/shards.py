"""A data set that is filled in parallel and resumably.

Each finished episode is a small file of its own beside the data set. They are merged into it at the end,
or by the next call if this one is killed, so nothing but the episodes in flight can be lost.
"""

from __future__ import annotations

import shutil
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import h5py

from hwm.errors import InputError
from hwm.files.hdf5 import write_hdf5
from hwm.files.storage import check_writable
from hwm.lab.parcel import Parcel
from hwm.lab.workers import run_jobs

_Episode = TypeVar("_Episode")
_TIME_LIMIT = 600.0  # [s] an episode


class Shards(ABC, Generic[_Episode]):
    def __init__(
        self,
        out: Path,
        source: str,
        seeds: range,
        start: Callable[[h5py.File, str], None],
        open_file: Callable[[Path], AbstractContextManager[h5py.File]],
    ) -> None:
        """`source` says what the episodes are of, so that a resumed collection does not mix two kinds."""
        self._out, self._title, self._start = out, source, start
        self._parts, done = out.with_name(f"{out.name}.parts"), set[int]()
        for path in self._files():
            with open_file(path) as file:
                if file.attrs["source"] != source:
                    message = f"This data set is of {file.attrs['source']}, not of {source}."
                    raise InputError(message, file=out, hint="Choose another --out.")
                done.update(map(int, file["episodes"]))
        check_writable(out.parent)
        self.todo = [seed for seed in seeds if seed not in done]

    def run(
        self, jobs: int = 1, ray_address: str | None = None
    ) -> Generator[tuple[int, int | Exception], None, None]:
        """Keep each seed's episode, and yield the seed with its number of moves, or with what went wrong."""
        work = self._work(self._parcel() if ray_address else Parcel())
        outcomes: Any = run_jobs(
            work, self.todo, processes=jobs, ray_address=ray_address, time_limit=_TIME_LIMIT
        )
        try:
            with closing(outcomes):
                for seed, outcome in outcomes:
                    if isinstance(outcome, InputError):
                        raise outcome
                    if not isinstance(outcome, Exception):
                        write_hdf5(self._parts / f"{seed}.h5", partial(self._fill_part, seed, outcome))
                    yield seed, outcome if isinstance(outcome, Exception) else self._moves(outcome)
        finally:
            if set(self._files()) - {self._out}:
                write_hdf5(self._out, self._merge)
            shutil.rmtree(self._parts, ignore_errors=True)

    @abstractmethod
    def _parcel(self) -> Parcel:
        """The input files."""

    @abstractmethod
    def _work(self, parcel: Parcel) -> Callable[[int], _Episode]:
        """What a worker calls with a seed."""

    @abstractmethod
    def _write(self, file: h5py.File, seed: int, episode: _Episode) -> None: ...

    @abstractmethod
    def _moves(self, episode: _Episode) -> int: ...

    def _annotate(self, file: h5py.File) -> None:
        """Write what belongs to the whole data set, and to no one episode."""

    def _fill_part(self, seed: int, episode: _Episode, file: h5py.File) -> None:
        self._start(file, self._title)
        self._write(file, seed, episode)

    def _merge(self, merged: h5py.File) -> Iterator[None]:
        self._start(merged, self._title)
        self._annotate(merged)
        for path in self._files():
            with h5py.File(path, "r") as file:
                for name in file["episodes"]:
                    if name not in merged["episodes"]:
                        file.copy(file["episodes"][name], merged["episodes"])
                        yield

    def _files(self) -> list[Path]:
        return [self._out] * self._out.exists() + sorted(self._parts.glob("[0-9]*.h5"))
