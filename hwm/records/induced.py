"""A learned domain as the user gets it, and the folder that it is saved as."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from hwm.errors import InputError
from hwm.files.storage import check_writable, write_file
from hwm.files.toml_file import toml_key
from hwm.symbolic.induction.learning import ActionModel, Operator
from hwm.symbolic.induction.writing import format_domain
from hwm.symbolic.logic import format_atom, format_formula
from hwm.symbolic.syntax import counted

_DOMAIN, _BINDING = "domain.pddl", "binding.toml"
_UNBOUND = """\
# The traces do not say what their predicates mean physically. hwm guesses at the usual spellings of blocks
# worlds and Hanoi. For anything else, add lines such as these:
#
# [predicates]
# "(sits ?x ?y)" = "on ?x ?y"
"""


@dataclass(frozen=True, eq=False, repr=False)
class InducedDomain:
    """What `hwm.induce` returns: a learned PDDL domain and its binding, with the evidence and the doubts."""

    _model: ActionModel
    _tables: Mapping[str, Mapping[str, Any]]
    _models: Mapping[str, bytes]

    @property
    def operators(self) -> tuple[Operator, ...]:
        return self._model.operators

    @property
    def doubts(self) -> tuple[str, ...]:
        """What the demonstrations could not tell."""
        return self._model.doubts

    @property
    def domain(self) -> str:
        """The text of `domain.pddl`."""
        return format_domain(self._model)

    @property
    def binding(self) -> str:
        """The text of `binding.toml`."""
        tables = {key: self._tables.get(key) for key in ("predicates", "actions")}
        tables |= {f"types.{toml_key(name)}": keys for name, keys in self._tables.get("types", {}).items()}
        sections = [
            "".join(
                [f"[{title}]\n", *(f"{toml_key(key)} = {_value(value)}\n" for key, value in keys.items())]
            )
            for title, keys in tables.items()
            if keys
        ]
        return "\n".join(sections) or _UNBOUND

    def save(self, folder: str | os.PathLike[str]) -> Path:
        """Write the two files, and the models that the binding names. Returns the domain's path."""
        check_unused(out := Path(folder))
        for name, content in self._models.items():
            write_file(out / name, content)
        write_file(out / _BINDING, self.binding)
        write_file(out / _DOMAIN, self.domain)
        return out / _DOMAIN

    def to_dict(self) -> dict[str, Any]:
        """What `hwm induce --json` prints, but for the files."""
        model = self._model
        operators = [
            {
                "name": each.name,
                "parameters": [{"name": p.name, "type": p.type} for p in each.parameters],
                "preconditions": list(map(format_formula, each.preconditions)),
                "effects": list(map(format_formula, each.effects)),
                **{key: getattr(each, key) for key in ("invented", "steps", "situations", "failed")},
            }
            for each in model.operators
        ]
        counts = {"episodes": model.episodes, "steps": model.steps, "misread": model.misread}
        return {**counts, "operators": operators, "doubts": list(self.doubts)}

    def __repr__(self) -> str:
        model = self._model
        heads = [format_atom((each.name, *(p.name for p in each.parameters))) for each in model.operators]
        width = max(map(len, heads))
        lines = [
            f"{counted(len(heads), 'operator')} from {counted(model.steps, 'step')} in "
            f"{counted(model.episodes, 'episode')}, with {counted(model.misread, 'fact')} taken for misread."
        ]
        lines += [
            f"  {head:<{width}}  {'invented from ' * each.invented}{each.evidence}"
            for head, each in zip(heads, model.operators, strict=True)
        ]
        lines += ["What the demonstrations could not tell:"] * bool(self.doubts)
        return "\n".join([*lines, *(f"  - {doubt}" for doubt in self.doubts)])


def check_unused(folder: Path) -> None:
    """Refuse a folder that cannot be written, or has a domain or a binding, which may have been edited."""
    for file in (folder / _DOMAIN, folder / _BINDING):
        if os.path.lexists(file):
            raise InputError("this file exists already", file=file, hint="Give a new folder with --out.")
    check_writable(folder)


def _value(value: Any) -> str:
    return json.dumps(value, ensure_ascii=False)  # For texts, numbers and lists, JSON is TOML.
