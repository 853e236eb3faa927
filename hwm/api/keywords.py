"""From the keyword arguments of the Python API to `Settings`, with a plain error for each slip."""

from __future__ import annotations

import numbers
import os
from collections.abc import Iterable, Mapping
from dataclasses import fields
from typing import Any

from hwm.episode.settings import Settings
from hwm.errors import InputError, did_you_mean
from hwm.symbolic.plan_file import parse_plan, read_plan
from hwm.symbolic.task import Plan

_METHODS = {"planner": "solve", "predictor": "predict", "controller": "velocity", "perception": "update"}
# By the first word of a field's annotation: what is accepted, its name, and what it becomes.
_PLAIN: dict[str, tuple[Any, str, Any]] = {
    "int": (numbers.Integral, "a whole number", int),
    "float": (numbers.Real, "a number", float),
    "bool": (bool, "True or False", bool),
    "str": (str | os.PathLike, "a name or a path", os.fspath),
}


def settings_from(keywords: Mapping[str, Any]) -> Settings:
    known = {item.name: str(item.type) for item in fields(Settings)}
    for key in keywords.keys() - known.keys():
        hint = did_you_mean(key, known)
        hint = "Give it to hwm.load." if key in ("binding", "scene", "shapes", "relations") else hint
        raise InputError(f"There is no setting '{key}'.", hint=hint)
    # None stands for the default.
    return Settings(**{k: _checked(k, known[k], value) for k, value in keywords.items() if value is not None})


def _checked(key: str, annotation: str, value: Any) -> Any:
    if key in _METHODS and not isinstance(value, str):
        if isinstance(value, type) or not callable(getattr(value, _METHODS[key], None)):
            raise _wrong(key, value, f"a name, or an object (not a class) with a method `{_METHODS[key]}`")
    elif key == "utility" and not callable(value):
        raise _wrong(key, value, "a function from a `Future` to a number")
    elif key == "disturb":
        kinds = tuple(value) if isinstance(value, Iterable) and not isinstance(value, str) else (value,)
        if not all(isinstance(kind, str) for kind in kinds):
            raise _wrong(key, value, "a name, or a list of names")
        return kinds
    elif key == "plan":
        return _plan(value)
    elif (kind := annotation.split()[0]) in _PLAIN:
        accepted, wanted, convert = _PLAIN[kind]
        if not isinstance(value, accepted):
            raise _wrong(key, value, wanted)
        return convert(value)
    return value


def _plan(value: Any) -> Plan:
    if isinstance(value, str) and "(" in value and not os.path.exists(value):
        return parse_plan(value)
    if isinstance(value, str | os.PathLike):
        return read_plan(value)
    if not isinstance(value, Iterable):
        raise _wrong("plan", value, "a file, a plan's text, or a list of steps")
    return parse_plan("\n".join(map(str, value)))


def _wrong(key: str, value: object, wanted: str) -> InputError:
    return InputError(f"{key} cannot be {value!r:.80}.", hint=f"It must be {wanted}.")
