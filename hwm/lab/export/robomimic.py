"""Demonstrations as one HDF5 file in robomimic's layout.

Each is first a small file of its own beside it. They are merged at the end, or by the next call if this one is
killed, so nothing but the episodes in flight can be lost.
"""

from __future__ import annotations

import json
import shutil
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import h5py
import numpy as np

from hwm.errors import InputError
from hwm.files.hdf5 import write_hdf5
from hwm.lab.export.demonstrating import Demonstration

FORMAT = 1
_VALIDATION = 10  # Every tenth demonstration is kept out of `mask/train`.


class RobomimicFile:
    def __init__(self, out: Path, source: str, environment: Mapping[str, Any]) -> None:
        self._out, self._source, self._environment = out, source, environment
        self._parts, self.seeds = out.with_name(f"{out.name}.parts"), set[int]()
        for path in self._files():
            try:
                with h5py.File(path, "r") as file:
                    theirs, version = file.attrs["hwm_source"], file.attrs["hwm_format"]
                    self.seeds.update(int(demo.attrs["seed"]) for demo in file["data"].values())
            except (OSError, KeyError):
                message = "This exists already, and is no export of hwm's that can be added to."
                raise InputError(message, file=path, hint="Choose another --out.") from None
            if version > FORMAT:
                raise InputError(f"format {version} is from a later hwm", file=path, hint="Upgrade hwm.")
            if theirs != source:
                message = f"This data set is of {theirs}, not of {source}."
                raise InputError(message, file=out, hint="Choose another --out.")

    def add(self, demonstration: Demonstration) -> None:
        part = self._parts / f"{demonstration.seed}.h5"
        write_hdf5(part, lambda file: _write(self._start(file).create_group("demo_0"), demonstration))
        self.seeds.add(demonstration.seed)

    def close(self) -> None:
        if set(self._files()) - {self._out}:
            write_hdf5(self._out, self._merge)
        shutil.rmtree(self._parts, ignore_errors=True)

    def _merge(self, merged: h5py.File) -> Iterator[None]:
        data, seeds, words = self._start(merged), set[int](), ""
        for path in self._files():
            with h5py.File(path, "r") as file:
                for demo in (file["data"][f"demo_{k}"] for k in range(len(file["data"]))):
                    if demo.attrs["seed"] not in seeds:
                        file.copy(demo, data, f"demo_{len(seeds)}")
                        seeds.add(demo.attrs["seed"])
                        words = json.loads(demo.attrs["ep_meta"])["lang"]
                        yield
        data.attrs["total"] = sum(demo.attrs["num_samples"] for demo in data.values())
        data.attrs["problem_info"] = json.dumps({"language_instruction": words})
        names = np.array([f"demo_{k}" for k in range(len(seeds))], "S")
        held_out = np.arange(len(names)) % _VALIDATION == _VALIDATION - 1
        merged["mask/train"], merged["mask/valid"] = names[~held_out], names[held_out]

    def _start(self, file: h5py.File) -> h5py.Group:
        file.attrs.update(hwm_format=FORMAT, hwm_source=self._source)
        data = file.create_group("data")
        data.attrs["env_args"] = json.dumps(self._environment)
        return data

    def _files(self) -> list[Path]:
        parts = sorted(self._parts.glob("[0-9]*.h5"), key=lambda path: path.stem.zfill(20))
        return [self._out] * self._out.exists() + parts


def _write(group: h5py.Group, demo: Demonstration) -> None:
    count = len(demo.actions)
    last = np.arange(count) == count - 1
    group.attrs.update(demo.attributes, seed=demo.seed, num_samples=count, steps=json.dumps(demo.steps))
    group.attrs["ep_meta"] = json.dumps({"lang": demo.words})
    group.update(actions=demo.actions, states=demo.states, step=demo.step, keyframes=demo.keyframes)
    group.update(rewards=last.astype(float), dones=last.astype(np.int64))
    for key, values in demo.observations.items():
        pictures = {"chunks": (1, *values.shape[1:]), "compression": "gzip", "compression_opts": 1}
        group.create_dataset(f"obs/{key}", data=values, **(pictures if values.ndim == 4 else {}))
