"""Demonstrations as one HDF5 file in robomimic's layout."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Sequence
from functools import partial
from pathlib import Path

import h5py
import numpy as np

from hwm.data.export.demonstrating import DemonstratedEpisode
from hwm.data.export.subject import FORMAT, NO_EXPORT, Subject
from hwm.data.export.upgrade import check_upgradable, upgrade_demo, upgrade_description
from hwm.data.fingerprint import ANOTHER_OUT
from hwm.data.growing_file import GrowingFile
from hwm.errors import InputError

_VALIDATION = 10  # Every tenth demonstration joins `mask/valid`, and the others `mask/train`.
_OF_LIBEROS_ARM = 10  # The first numbers of its state: the time, seven joints and two fingers.
_NAME = re.compile(r"demo_(\d+)")


class RobomimicFile:
    """A robomimic file to which demonstrations are added. Those that it has keep their names and masks."""

    def __init__(self, out: Path, subject: Subject) -> None:
        self._file, self._subject = GrowingFile(out), subject
        self.seeds = set[int]()
        """Of the demonstrations that it has."""
        self._is_old = False
        for path in self._file.files:
            try:
                with h5py.File(path, "r") as file:
                    self._read(file, path)
            except BlockingIOError:
                message = "Another program has this file open for writing."
                raise InputError(message, file=path, hint="Close it there.") from None
            except (OSError, KeyError, ValueError):
                raise InputError(NO_EXPORT, file=path, hint=ANOTHER_OUT) from None

    def add(self, demonstration: DemonstratedEpisode) -> None:
        self._file.add(demonstration.seed, partial(self._fill_part, demonstration))
        self.seeds.add(demonstration.seed)

    def close(self) -> None:
        """Merge what was added, and bring a file of format 1 up to date, in one replacement of the file."""
        self._file.merge(self._merge, even_without_parts=self._is_old)
        self._is_old = False

    def _read(self, file: h5py.File, path: Path) -> None:
        if (version := file.attrs["hwm_format"]) > FORMAT:
            raise InputError(f"format {version} is from a later hwm", file=path, hint="Upgrade hwm.")
        stored = json.loads(file.attrs["hwm_fingerprint"]) if version == FORMAT else None
        self._subject.check(str(file.attrs["hwm_source"]), stored, path)
        self.seeds.update(int(demo.attrs["seed"]) for demo in _own_demos(file))
        self._is_old |= (
            any("next_obs" not in demo for demo in _own_demos(file)) and path not in self._file.parts
        )
        if version < FORMAT:
            self._is_old = True
            check_upgradable(_own_demos(file), path)

    def _fill_part(self, demonstration: DemonstratedEpisode, file: h5py.File) -> None:
        self._label(file)
        _write(file.create_group("data/demo_0"), demonstration)

    def _label(self, file: h5py.File) -> None:
        file.attrs.update(hwm_format=FORMAT, hwm_source=self._subject.title)
        file.attrs["hwm_fingerprint"] = json.dumps(self._subject.fingerprint)

    def _merge(self, merged: h5py.File) -> Iterator[None]:
        if "data" not in merged:
            self._start(merged)
        elif merged.attrs["hwm_format"] < FORMAT:
            self._label(merged)
            upgrade_description(merged["data"], self._subject)
            for demo in _own_demos(merged):
                upgrade_demo(demo, self._subject)
                yield
        data, seeds = merged["data"], {demo.attrs["seed"] for demo in _own_demos(merged)}
        first = number = _free_number(merged)
        for path in self._file.parts:
            with h5py.File(path, "r") as part:
                if part["data/demo_0"].attrs["seed"] in seeds:
                    continue  # The command that merged it was killed before it had tidied up.
                part.copy(part["data/demo_0"], data, f"demo_{number}")
                demo, number = data[f"demo_{number}"], number + 1
                if part.attrs["hwm_format"] < FORMAT:
                    upgrade_demo(demo, self._subject)
            words = json.loads(demo.attrs["ep_meta"])["lang"]
            data.attrs.setdefault("problem_info", json.dumps({"language_instruction": words}))
            yield
        for demo in (demo for demo in _own_demos(merged) if "next_obs" not in demo):
            _complete(demo, self._subject)
            yield
        data.attrs["total"] = sum(demo.attrs.get("num_samples", 0) for demo in _groups(data))
        _extend_splits(merged, range(first, number))

    def _start(self, file: h5py.File) -> None:
        self._label(file)
        file.create_group("data").attrs["env_args"] = json.dumps(self._subject.environment)
        file["mask/train"], file["mask/valid"] = np.array([], "S"), np.array([], "S")


def _groups(parent: h5py.Group) -> list[h5py.Group]:
    """Return the subgroups that are stored in a group, without the links that a user has added."""
    stored = (parent[name] for name in parent if isinstance(parent.get(name, getlink=True), h5py.HardLink))
    return [item for item in stored if isinstance(item, h5py.Group)]


def _own_demos(file: h5py.File) -> list[h5py.Group]:
    """The demonstrations that hwm wrote."""
    return [demo for demo in _groups(file["data"]) if "seed" in demo.attrs and "steps" in demo.attrs]


def _members(mask: object) -> list[bytes]:
    """The names in a mask; none for whatever else lies among the masks."""
    if isinstance(mask, h5py.Dataset) and h5py.check_string_dtype(mask.dtype):
        return list(np.ravel(mask[()]))
    return []


def _free_number(file: h5py.File) -> int:
    """Return the number after the highest in use. A mask may still list a demonstration that has been deleted."""
    listed = [
        name.decode(errors="replace") for mask in file.get("mask", {}).values() for name in _members(mask)
    ]
    matches = filter(None, map(_NAME.fullmatch, [*file["data"], *listed]))
    return max((int(match[1]) + 1 for match in matches), default=0)


def _extend_splits(file: h5py.File, numbers: Sequence[int]) -> None:
    """Add new demonstrations to `train` and `valid`, as far as the file still has those masks."""
    held_out = [k for k in numbers if k % _VALIDATION == _VALIDATION - 1 and "mask/valid" in file]
    if not held_out and "mask/valid" in file and not _members(file["mask/valid"]) and len(file["data"]) > 1:
        held_out = list(numbers[-1:])  # robomimic fails on an empty split.
    trained = [k for k in numbers if k not in held_out]
    for path, new in (("mask/train", trained), ("mask/valid", held_out)):
        if new and isinstance(mask := file.get(path), h5py.Dataset):
            names, attributes = [*_members(mask), *(f"demo_{k}".encode() for k in new)], dict(mask.attrs)
            del file[path]
            file.create_dataset(path, data=np.array(names, "S")).attrs.update(attributes)


def _complete(demo: h5py.Group, subject: Subject) -> None:
    """Add what robomimic's templates read and the rest implies: `obs/object` and `next_obs`."""
    seen = demo["obs"]
    if "object" not in seen and "states" in demo:
        arms = (seen[key].shape[1] + 1 for key in seen if re.fullmatch(r"robot\d+_joint_pos", key))
        seen["object"] = demo["states"][:, _OF_LIBEROS_ARM if subject.bddl else sum(arms) :].astype(
            np.float32
        )
    following = demo.create_group("next_obs")
    for key, rows in seen.items():
        if (
            isinstance(rows, h5py.Dataset) and rows.ndim == 4 and len(rows) > 1
        ):  # Pictures are stored only once.
            view, source = (
                h5py.VirtualLayout(rows.shape, rows.dtype),
                h5py.VirtualSource(".", rows.name, rows.shape),
            )
            view[:-1], view[-1] = source[1:], source[-1]
            following.create_virtual_dataset(key, view)
        elif isinstance(rows, h5py.Dataset) and rows.ndim:
            following[key] = np.concatenate([rows[1:], rows[-1:]])


def _write(group: h5py.Group, demo: DemonstratedEpisode) -> None:
    count = len(demo.actions)
    last = np.arange(count) == count - 1
    group.attrs.update(demo.attributes, seed=demo.seed, num_samples=count, steps=json.dumps(demo.steps))
    group.attrs["ep_meta"] = json.dumps({"lang": demo.words})
    group.update(actions=demo.actions, states=demo.states, step=demo.step, keyframes=demo.keyframes)
    group.update(rewards=last.astype(float), dones=last.astype(np.int64))
    for key, values in demo.observations.items():
        pictures = {"chunks": (1, *values.shape[1:]), "compression": "gzip", "compression_opts": 1}
        group.create_dataset(f"obs/{key}", data=values, **(pictures if values.ndim == 4 else {}))
