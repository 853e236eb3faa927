"""Trials on disk: contacts that were tried in physics, and what came of each."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import h5py
import numpy as np

from hwm.errors import InputError
from hwm.files.hdf5 import numbered, read_hdf5
from hwm.geometry.pose import Array
from hwm.keyframes.contact.contact_input import AROUND, MEASURES, OWN, Contact, ContactInput

FORMAT = 2
KIND = "hwm-trials"
_RECORD = "Record one with `hwm collect --explore`."


@dataclass(frozen=True, eq=False)
class Trial:
    """One contact that was tried in physics, and what came of it."""

    skill: str
    situation: ContactInput
    contact: Contact
    free: bool
    """Whether it passed its check. Only then was it tried."""
    works: bool = False
    width: float = 0.0
    """The fingers' gap once they had closed."""
    slip: Array | None = None
    """As the network forecasts it; None if the body was lost on the way."""


class Trials(NamedTuple):
    """Many as arrays. The first three have a row for each situation, and the others one for each trial."""

    own: Array
    around: Array
    measures: Array
    situation: Array
    skill: Array
    hand: Array
    body: Array
    way: Array
    free: Array
    works: Array
    width: Array
    slip: Array


_SHAPES = (OWN, 7), (AROUND, 3), (MEASURES,), (), (), (4, 4), (4, 4), (8,), (), (), (), (6,)


def as_arrays(trials: Sequence[Trial]) -> Trials:
    situations = {each: k for k, each in enumerate(dict.fromkeys(trial.situation for trial in trials))}
    return Trials(
        np.array([each.own for each in situations], np.float16),
        np.array([each.around for each in situations], np.float16),
        np.array([each.measures for each in situations], np.float32),
        np.array([situations[trial.situation] for trial in trials]),
        np.array([trial.skill for trial in trials], object),
        np.array([trial.contact.hand for trial in trials], np.float32),
        np.array([trial.contact.body for trial in trials], np.float32),
        np.array([trial.contact.way for trial in trials], np.float32),
        np.array([trial.free for trial in trials]),
        np.array([trial.works for trial in trials]),
        np.array([trial.width for trial in trials], np.float32),
        np.array([np.full(6, np.nan) if trial.slip is None else trial.slip for trial in trials], np.float32),
    )


def joined(parts: Iterable[Trials]) -> Trials:
    shifted, count = [], 0
    for part in parts:
        shifted.append(part._replace(situation=part.situation + count))
        count += len(part.own)
    return Trials(*map(np.concatenate, zip(*shifted, strict=True)))


def of_skills(trials: Trials, skills: Sequence[str]) -> Trials:
    kept = np.isin(trials.skill, skills)
    return Trials(*trials[:3], *(column[kept] for column in trials[3:]))


def start_file(file: h5py.File) -> None:
    """Make a file ready for trials. It may have some already."""
    file.attrs.update(kind=KIND, format=FORMAT)
    file.require_group("episodes")


def write_episode(file: h5py.File, seed: int, trials: Sequence[Trial]) -> h5py.Group:
    """It returns the episode's group."""
    group = file["episodes"].create_group(f"{seed:09d}")
    for name, array in as_arrays(trials)._asdict().items() if trials else ():
        group.create_dataset(name, data=array, fletcher32=name != "skill")
    return group


def holds_trials(path: Path) -> bool:
    if not path.is_file() or not h5py.is_hdf5(path):
        return False
    with read_hdf5(path, _RECORD) as file:
        return bool(file.attrs.get("kind") == KIND)


@contextmanager
def open_trials(path: Path) -> Iterator[h5py.File]:
    with read_hdf5(path, _RECORD) as file:
        if file.attrs.get("kind") != KIND:
            raise InputError("This HDF5 file holds no trials.", file=path, hint=_RECORD)
        if file.attrs["format"] not in (1, FORMAT):
            message = f"The trials have format {file.attrs['format']}, and this hwm reads up to {FORMAT}."
            raise InputError(message, file=path, hint="Upgrade hwm.")
        yield file


def read_trials(path: Path) -> list[Trials]:
    """Each episode's, in the order of the seeds."""
    with open_trials(path) as file:
        groups = numbered(file["episodes"]).values()
        episodes = [_read(group) for group in groups if "hand" in group]
        has_searches = any("searches" in group for group in groups)
    if not episodes and not has_searches:
        raise InputError("The data set holds no trials.", file=path, hint=_RECORD)
    return episodes


def _read(group: h5py.Group) -> Trials:
    trials = Trials(
        *((group[name].asstr() if name == "skill" else group[name])[()] for name in Trials._fields)
    )
    counts = [len(trials.own)] * 3 + [len(trials.hand)] * (len(trials) - 3)
    for name, array, count, shape in zip(Trials._fields, trials, counts, _SHAPES, strict=True):
        if array.shape != (count, *shape) or (name not in ("skill", "slip") and not np.isfinite(array).all()):
            raise ValueError(f"{group.name}/{name} has the wrong shape, or is not finite")
    if trials.situation.min() < 0 or trials.situation.max() >= len(trials.own):
        raise ValueError(f"{group.name}/situation names a row that is not there")
    return trials
