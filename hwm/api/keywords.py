"""From the keyword arguments of the Python API to `Settings`, with a plain error for each slip."""

from __future__ import annotations

import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from hwm.episode.settings import Settings
from hwm.errors import InputError, did_you_mean
from hwm.symbolic.plan_file import parse_plan, read_plan


def settings_from(keywords: Mapping[str, Any]) -> Settings:
    known = {field.name for field in fields(Settings)}
    for key in keywords.keys() - known:
        hint = did_you_mean(key, known)
        hint = "Give it to hwm.load." if key in ("binding", "scene", "relations") else hint
        raise InputError(f"There is no setting '{key}'.", hint=hint)
    # None stands for the default.
    return Settings(**{k: _plan(v) if k == "plan" else v for k, v in keywords.items() if v is not None})


def _plan(value: Any) -> Any:
    """The plan in a file, a text or a list. `Settings` refuses anything else."""
    if isinstance(value, str) and "(" in value and not os.path.exists(value):
        return parse_plan(value)
    if isinstance(value, str | os.PathLike):
        return read_plan(value)
    return parse_plan("\n".join(map(str, value))) if isinstance(value, Iterable) else value
