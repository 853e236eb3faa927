"""Expanding a xacro file to plain URDF."""

from __future__ import annotations

import contextlib
import io
import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import TypeVar
from unittest.mock import patch
from xml.parsers import expat

from hwm.errors import InputError
from hwm.files.text import read_text
from hwm.files.toml_file import fold, toml_key
from hwm.robot.packages import package_folders

_Error = TypeVar("_Error", bound=Exception)


def declared_arguments(file: Path) -> dict[str, str | None]:
    """Return each `<xacro:arg>` of a file with its default as written, or None if it has none.

    Those of included files count too, where it takes no expansion to know the file. The result is empty for a file
    that is no xacro, or cannot be read.
    """
    declared: dict[str, str | None] = {}
    for name, default in _declarations(file.resolve(), file.resolve().parent, set()):
        if declared.get(name) is None:  # To xacro, the first default holds.
            declared[name] = default
    return declared


def as_settings(arguments: Mapping[str, str | None]) -> list[str]:
    """Return each argument as `xacro_args` would set it, or by its name alone if it has no value."""
    return [
        toml_key(name) + ("" if value is None else f" = {json.dumps(value, ensure_ascii=False)}")
        for name, value in arguments.items()
    ]


def _declarations(file: Path, top: Path, seen: set[Path]) -> Iterator[tuple[str, str | None]]:
    """`top` is the folder of the outermost file, from which packages are sought."""
    seen.add(file)
    for tag, attributes in _elements(file):
        if tag == "xacro:arg" and "name" in attributes:
            yield attributes["name"], attributes.get("default")
        elif tag == "xacro:include":
            name = re.sub(
                r"\$\(find ([\w-]+)\)",
                lambda found: str(next(package_folders(found[1], top), found[0])),
                attributes.get("filename", ""),
            )
            if os.path.isfile(inner := file.parent / name) and inner.resolve() not in seen:
                yield from _declarations(inner.resolve(), top, seen)


def _elements(file: Path) -> list[tuple[str, dict[str, str]]]:
    elements: list[tuple[str, dict[str, str]]] = []
    parser = expat.ParserCreate()  # It keeps the prefix "xacro:", whose namespace has many spellings.
    parser.StartElementHandler = lambda tag, attributes: elements.append((tag, attributes))
    try:
        parser.Parse(read_text(file, "xacro").lstrip(), True)
    except (InputError, expat.ExpatError):
        return []
    return elements


class _NotGiven(KeyError):
    """An argument has no value. xacro wraps this in errors of several kinds."""


class _Arguments(dict[str, str]):
    """xacro's table of arguments. Those that are given match in any case, as a robot file's keys lose theirs."""

    def __init__(self, given: Mapping[str, str]) -> None:
        super().__init__(given)
        self._given = given

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or fold(str(name)) in self._given

    def __missing__(self, name: str) -> str:
        if name not in self:
            raise _NotGiven(name)
        return self._given[fold(name)]


def expanded(file: Path, arguments: Mapping[str, str]) -> str:
    """Return the URDF text that a xacro file expands to with these arguments. It needs no ROS."""
    import xacro
    from xacro import substitution_args

    def find(package: str) -> str:
        if (folder := next(package_folders(package, file.resolve().parent), None)) is None:
            raise LookupError(
                f"there is no package '{package}' beside or above this file, or on ROS_PACKAGE_PATH"
            )
        return str(folder)

    with (
        patch.object(substitution_args, "_eval_find", find),  # Its own `$(find ...)` needs an installed ROS.
        patch.object(
            xacro, "open", lambda name: io.StringIO(read_text(name, "included").lstrip()), create=True
        ),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        try:
            return str(xacro.process_file(str(file.resolve()), mappings=_Arguments(arguments)).toxml())
        except InputError:
            raise
        except Exception as error:  # It passes on whatever a macro's expression raises.
            raise _explained(error, file, arguments) from None


def _explained(error: Exception, file: Path, given: Mapping[str, str]) -> InputError:
    declared = declared_arguments(file)
    listed = f"Its arguments, with their defaults: {', '.join(as_settings(declared))}." if declared else ""
    if (missing := _within(error, _NotGiven)) is None:  # A default may be one that is meant to fail.
        hint = listed and f"A robot file can set xacro_args. {listed}"
        return InputError(f"xacro cannot expand this file: {_cause(error)}", file=file, hint=hint)
    name = missing.args[0]
    default = declared.get(name)  # It is of no use to xacro before its declaration, as in the robot's name.
    value = "VALUE" if default is None or "$" in default else default
    lines = [
        "Write a robot file such as this beside it, and give that as --robot:",
        f"  urdf = {json.dumps(file.name, ensure_ascii=False)}",
        f"  xacro_args = {{ {', '.join(as_settings({**given, name: value}))} }}",
        listed,
    ]
    message = f"This xacro file needs a value for the argument {name!r}."
    return InputError(message, file=file, hint="\n  ".join(filter(None, lines)))


def _within(error: BaseException | None, kind: type[_Error]) -> _Error | None:
    """The error of this kind that xacro has wrapped, if any."""
    while error is not None:
        if isinstance(error, kind):
            return error
        error = error.__context__
    return None


def _cause(error: Exception) -> str:
    if inner := _within(error, InputError):  # Of a file that an expression reads.
        return f"{inner.file}: {inner.message}. {inner.hint or ''}".rstrip()
    # xacro words an error in a `$(...)` as its class, its text, and its text again.
    return re.sub(r"<class '[\w.]+'>: (.+) \1", r"\1", " ".join(str(error).split()))
