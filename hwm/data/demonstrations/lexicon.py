"""The names of a problem's domain and their meanings, as a data set keeps them."""

from __future__ import annotations

import tomllib
from collections.abc import Iterable
from typing import Any

from hwm.files.storage import temporary_folder, write_file
from hwm.files.toml_file import read_toml
from hwm.keyframes.annotation import Lexicon
from hwm.records.inputs import NAMES, problem_copies
from hwm.symbolic.induction.signature import read_signature
from hwm.tasks.binding_file import format_rule
from hwm.tasks.problem import BINDING_FILE, Problem
from hwm.tasks.tables import BindingFile
from hwm.world.binding import Rule


def lexicon_of(problem: Problem) -> Lexicon:
    copies = problem_copies(problem)
    with temporary_folder() as folder:  # The copy has the paths of the models' copies.
        write_file(file := folder / BINDING_FILE, copies.get(BINDING_FILE, b"[predicates]"))
        tables = read_toml(file, "binding", BindingFile)[0].types
    types = {name: table.model_dump(exclude_none=True) for name, table in tables.items()}
    modelled = any(table.file for table in tables.values())
    models = {name: content for name, content in copies.items() if modelled and name not in NAMES.values()}
    rules = {"predicates": _table(problem.binding.predicates), "actions": _table(problem.binding.actions)}
    return Lexicon(str(read_signature(problem.files["domain"])), {**rules, "types": types}, models)


def _table(rules: Iterable[Rule]) -> dict[str, Any]:
    return tomllib.loads("\n".join(map(format_rule, rules)))
