"""What a data set says in the words of a problem's own PDDL, beside its motion and physical relations."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import asdict, dataclass, field
from typing import Any

import h5py
import numpy as np

from hwm.symbolic.logic import State

Tables = Mapping[str, Mapping[str, Any]]
"""Those of a binding file: `predicates`, `actions` and `types`."""


@dataclass(frozen=True)
class Lexicon:
    """A domain's names and what they mean physically. It says nothing of what an action needs or does."""

    signature: str
    binding: Tables
    models: Mapping[str, bytes] = field(default_factory=dict)
    """The files that the binding names, by their paths from it."""

    def write(self, file: h5py.File) -> None:
        file.attrs.update(signature=self.signature, binding=json.dumps(self.binding))
        for name, content in self.models.items():
            file[f"models/{name}"] = np.frombuffer(content, np.uint8)

    @staticmethod
    def read(file: h5py.File) -> Lexicon | None:
        if "signature" not in file.attrs:
            return None
        names: list[str] = []
        if "models" in file:
            file["models"].visit(names.append)
        items = {name: file["models"][name] for name in names}
        if any(".." in name.split("/") for name in names):
            raise ValueError("a model's path leads out of its folder")
        models = {name: item[()].tobytes() for name, item in items.items() if isinstance(item, h5py.Dataset)}
        return Lexicon(str(file.attrs["signature"]), json.loads(file.attrs["binding"]), models)


@dataclass(frozen=True)
class StillStep:
    """An action for which nothing moves, so that there is no move to keep it with."""

    step: int
    action: str
    atoms_before: str
    atoms_after: str


def episode_texts(objects: Mapping[str, str], still: Sequence[StillStep]) -> dict[str, str]:
    return {"objects": json.dumps(objects), "still_steps": json.dumps([asdict(step) for step in still])}


def atom_lines(state: State) -> str:
    return "\n".join(" ".join(atom) for atom in sorted(state))
