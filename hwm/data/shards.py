"""A data set of demonstrations or trials that is filled in parallel and resumably."""

from __future__ import annotations

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator
from contextlib import AbstractContextManager, closing
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import h5py

from hwm.data.fingerprint import ANOTHER_OUT, Fingerprint, check_same
from hwm.data.growing_file import GrowingFile
from hwm.errors import InputError
from hwm.files.hdf5 import numbered
from hwm.files.storage import check_writable
from hwm.workers.input_bundle import InputBundle
from hwm.workers.jobs import run_jobs

_Episode = TypeVar("_Episode")
_TIME_LIMIT = 600.0  # [s] an episode


class Shards(ABC, Generic[_Episode]):
    """The base of the HDF5 data sets that workers fill, an episode for each seed.

    Creating one refuses an `out` that is of something else, and finds the `seeds` that are still to do.
    `title` says in words what the episodes are of, and `fingerprint` says it by content. `start` gives a file
    its kind and format, and `open_file` checks them.
    """

    def __init__(
        self,
        out: Path,
        title: str,
        fingerprint: Fingerprint,
        seeds: range,
        start: Callable[[h5py.File], None],
        open_file: Callable[[Path], AbstractContextManager[h5py.File]],
    ) -> None:
        self._title, self._fingerprint, self._start = title, fingerprint, start
        self._file, done = GrowingFile(out), set[int]()
        for path in self._file.files:
            with open_file(path) as file:
                self._check(file, path)
                done.update(numbered(file["episodes"]))
        check_writable(out.parent)
        self.todo = [seed for seed in seeds if seed not in done]

    def run(
        self, jobs: int = 1, ray_address: str | None = None
    ) -> Generator[tuple[int, int | Exception], None, None]:
        """Keep each seed's episode, and yield the seed with its number of moves, or with what went wrong."""
        work = self._work(self._input_bundle() if ray_address else InputBundle())
        outcomes: Any = run_jobs(
            work, self.todo, processes=jobs, ray_address=ray_address, time_limit=_TIME_LIMIT
        )
        try:
            with closing(outcomes):
                for seed, outcome in outcomes:
                    if isinstance(outcome, InputError):
                        raise outcome
                    if not isinstance(outcome, Exception):
                        self._file.add(seed, partial(self._fill_part, seed, outcome))
                    yield seed, outcome if isinstance(outcome, Exception) else self._moves(outcome)
        finally:
            self._file.merge(self._merge)

    @abstractmethod
    def _input_bundle(self) -> InputBundle:
        """Bundle the input files for workers on other machines."""

    @abstractmethod
    def _work(self, bundle: InputBundle) -> Callable[[int], _Episode]:
        """Return the function that a worker calls with a seed to make its episode."""

    @abstractmethod
    def _write(self, file: h5py.File, seed: int, episode: _Episode) -> None: ...

    @abstractmethod
    def _moves(self, episode: _Episode) -> int:
        """Return the number of moves in an episode, for the report of progress."""

    def _annotate(self, file: h5py.File) -> None:
        """Write what belongs to the whole data set, and to no one episode."""

    def _contradicts(self, path: Path) -> bool:
        """Whether the episodes in a file that has no fingerprint show that it is of another task."""
        return False

    def _check(self, file: h5py.File, path: Path) -> None:
        title = str(file.attrs["source"])
        if "fingerprint" in file.attrs:
            check_same(json.loads(file.attrs["fingerprint"]), self._fingerprint, title, path)
        elif title != self._title:
            raise InputError(
                f"This data set is of {title}, not of {self._title}.", file=path, hint=ANOTHER_OUT
            )
        elif self._contradicts(path):
            message = f"This data set is of another {title}: its episodes have other objects or another goal."
            raise InputError(message, file=path, hint=ANOTHER_OUT)

    def _label(self, file: h5py.File) -> None:
        self._start(file)
        file.attrs.setdefault("source", self._title)
        file.attrs["fingerprint"] = json.dumps(self._fingerprint)

    def _fill_part(self, seed: int, episode: _Episode, file: h5py.File) -> None:
        self._label(file)
        self._write(file, seed, episode)

    def _merge(self, merged: h5py.File) -> Iterator[None]:
        self._label(merged)
        self._annotate(merged)
        for path in self._file.parts:
            with h5py.File(path, "r") as file:
                for name in file["episodes"]:
                    if name not in merged["episodes"]:
                        file.copy(file["episodes"][name], merged["episodes"])
                        yield
