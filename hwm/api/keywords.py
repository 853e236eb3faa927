"""From the keyword arguments of the Python API to `Settings`, with a plain error for each slip."""

from __future__ import annotations

import json
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from hwm.episode.settings import Settings
from hwm.errors import InputError, did_you_mean
from hwm.files.text import read_text
from hwm.symbolic.plan_file import parse_answer, parse_plan
from hwm.symbolic.validation import PlanError

_FILE_NAME = re.compile(r"[^\s(){}\[\]]+(\.\w+|/\w+)|[./~][^\n(){}]*\.\w+")


def settings_from(keywords: Mapping[str, Any]) -> Settings:
    known = {field.name for field in fields(Settings)}
    for key in keywords.keys() - known:
        hint = did_you_mean(key, known)
        hint = "Give it to hwm.load." if key in ("binding", "scene", "relations") else hint
        raise InputError(f"There is no setting '{key}'.", hint=hint)
    # None stands for the default.
    return Settings(**{k: _plan(v) if k == "plan" else v for k, v in keywords.items() if v is not None})


def answer_from(value: Any) -> tuple[Any, PlanError | None]:
    """Read a plan that is to be judged. Return it and None, or an empty plan and why its text is unreadable.

    Text that holds no plan is a fault of the answer, and no error of the caller's.
    """
    text = _text(value)
    return (value, None) if text is None else parse_answer(text)


def _plan(value: Any) -> Any:
    """The plan in a file, a text or a list. `Settings` refuses anything else."""
    text = _text(value)
    return value if text is None else parse_plan(text, os.fspath(value) if _is_file(value) else None)


def _text(value: Any) -> str | None:
    if _is_file(value):
        return read_text(value, "plan")
    if isinstance(value, str) or not isinstance(value, Iterable):
        return value if isinstance(value, str) else None
    items = value if isinstance(value, dict) else list(value)
    if isinstance(items, dict) or any(isinstance(item, dict | list) for item in items):
        return json.dumps(items, default=str)
    return "\n".join(map(str, items))


def _is_file(value: Any) -> bool:
    """Return whether a value is a path, or a string that names a file or looks like a file's name."""
    looks_so = isinstance(value, str) and (os.path.exists(value) or _FILE_NAME.fullmatch(value))
    return bool(looks_so or isinstance(value, os.PathLike))
