"""The one front door for TOML: a file in, a checked model out, or an error with the line and the key."""

from __future__ import annotations

import json
import os
import re
import tomllib
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any, TypeAlias, TypeVar, get_args

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from hwm.errors import InputError, did_you_mean
from hwm.files.text import read_text

FORMAT = 1
MAX_NESTING = 8

Key: TypeAlias = tuple[str | int, ...]
_LISTED = 40  # Choices in a hint: all keys of the largest table.
Number: TypeAlias = Annotated[float, Field(strict=True)]
"""An integer or a float, but neither `true` nor `"0.5"`."""

_WORD = r"""(?:[A-Za-z0-9_-]+|"(?:[^"\\]|\\.)*"|'[^']*')"""
_DOTTED = rf"{_WORD}(?:\s*\.\s*{_WORD}){{0,{MAX_NESTING}}}"
_HEADER = re.compile(rf"\s*(\[\[?)\s*({_DOTTED})\s*\]\]?\s*(?:#.*)?$")
_ASSIGNMENT = re.compile(rf"\s*({_DOTTED})\s*=")
_TOO_DEEP = re.compile(rf"(?m)(?:^[ \t\[]*+|[{{,][ \t]*+)(?:(?>{_WORD})[ \t]*\.[ \t]*){{64}}")
_NESTED = f"values are nested deeper than the limit of {MAX_NESTING}"
_TYPOGRAPHY = str.maketrans("“”„‘’−–\u00a0\u202f\u2009\u3000", '"""\'\'--    ', "\u200b\u00ad")
_EXPECTED = {
    "float_type": "a number",
    "finite_number": "a finite number",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "string_type": "text in quotes",
    "list_type": "a list in [brackets]",
    "dict_type": "a table",
    "model_type": "a table",
}


class Table(BaseModel):
    """A TOML table with fixed keys. A validator raises `ValueError(message, hint)`."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False, frozen=True, strict=True, defer_build=True)


T = TypeVar("T", bound=Table)


@dataclass(frozen=True, eq=False)
class Source:
    """A place in a TOML file, kept so that a later check can still point at it."""

    file: Path
    lines: Mapping[Key, int]
    key: Key = ()

    def at(self, *more: str | int) -> Source:
        """Return the place of a key, or of a list's index, below this one."""
        return Source(self.file, self.lines, (*self.key, *more))

    @property
    def line(self) -> int | None:
        prefixes = (self.key[:length] for length in range(len(self.key), 0, -1))
        return next((self.lines[prefix] for prefix in prefixes if prefix in self.lines), None)

    def error(self, message: str, hint: str | None = None, objects: Iterable[str] = ()) -> InputError:
        """Return an `InputError` that names this place's file, line and key."""
        words = (_short(part) for part in self.key if isinstance(part, str))
        path = ".".join(word if re.fullmatch(r"[\w-]+", word) else f'"{word}"' for word in words)
        message = f"{path}: {message}" if path else message
        return InputError(message, file=self.file, line=self.line, hint=hint, objects=objects)


def read_toml(path: str | os.PathLike[str], kind: str, model: type[T]) -> tuple[T, Source]:
    """Read a `kind` of file ("scene") into `model`. Keys are folded to lower case, as PDDL's names are."""
    file = Path(path)
    text, data = _parse(read_text(file, kind), file, kind)
    source = Source(file, _lines(text))
    data = _folded(data, source)
    version = data.pop("format", FORMAT)
    if type(version) not in (int, float) or version != FORMAT:
        if type(version) is int and version > FORMAT:
            message = f"this {kind} file has format {version}, and this hwm reads format {FORMAT}"
            raise source.at("format").error(message, "Upgrade hwm.")
        raise source.at("format").error(
            f"there is no format {_short(repr(version))}", f"Write format = {FORMAT}."
        )
    try:
        return model.model_validate(data, context=data), source
    except ValidationError as failure:
        # A misspelt key also shows as a missing one, and the misspelling is the news.
        first = min(failure.errors(), key=lambda error: error["type"] != "extra_forbidden")
        raise _explain(first, model, source) from None


def toml_key(name: str) -> str:
    """A name as it is written before `=` or in a heading."""
    return name if re.fullmatch(r"[A-Za-z0-9_-]+", name) else json.dumps(name, ensure_ascii=False)


def fold(name: str) -> str:
    """Return a key as hwm compares it: normalised, stripped and in lower case."""
    return unicodedata.normalize("NFC", name).strip().lower()


def choose(word: str, choices: Iterable[str]) -> str:
    """Return a hint for a wrong `word`: the nearest of `choices`, if one is near, and the list of them."""
    names = list(choices)
    nearest = did_you_mean(word, names)
    listed = (
        f"Choose from: {', '.join(names[:_LISTED])}{' and more' * (len(names) > _LISTED)}." if names else ""
    )
    return f"{nearest} {listed}" if nearest.startswith("Did") else listed


def _parse(text: str, file: Path, kind: str) -> tuple[str, dict[str, Any]]:
    # Text pasted from a chat or a PDF is mended only if it does not parse as it is.
    mended = re.sub(r"(?m)^[ \t]*```\w*[ \t]*$", "", text).translate(_TYPOGRAPHY)
    for attempt in dict.fromkeys((text, mended)):
        if deep := _TOO_DEEP.search(attempt):  # tomllib takes memory by the square of a key's length.
            raise InputError(_NESTED, file=file, line=attempt.count("\n", 0, deep.end()) + 1)
        try:
            return attempt, tomllib.loads(attempt)
        except RecursionError:
            raise InputError(_NESTED, file=file) from None
        except ValueError as error:
            reason = str(error)
    place = re.search(r" \(at (?:line (\d+), column \d+|end of document)\)", reason)
    rows = mended.rstrip().split("\n")
    line = min(int(place[1]), len(rows)) if place and place[1] else len(rows)
    reason = reason[: place.start()] if place else reason
    # An open bracket is noticed only at the next statement.
    if reason in ("Unclosed array", "Invalid value") and (line == len(rows) or "=" in rows[line - 1]):
        opened = [n for n in range(line) if rows[n].count("[") > rows[n].count("]")]
        line = opened[-1] + 1 if opened and reason == "Unclosed array" else line
    row = rows[line - 1].strip()[:500]  # The hints' patterns are slow on a long one.
    message = f"the {kind} file is not valid TOML ({_short(reason.lower())}): {_short(row)}"
    raise InputError(message, file=file, line=line, hint=_syntax_hint(row, reason))


def _syntax_hint(row: str, reason: str) -> str:
    if "twice" in reason or "overwrite" in reason:
        return "Each key and each [table] may appear only once."
    for pattern, hint in (
        (r"\(\s*define\b|;", "This looks like PDDL. In TOML, comments begin with #."),
        (r"\(", 'Put the predicate in quotes: "(sits ?x ?y)" = "on ?x ?y".'),
        (r"[^=]*:|\{", "This looks like YAML or JSON. TOML has [tables] and key = value."),
        (r"\[.*[^\x00-\x7f]|\[[^\]]*\w \w", 'Put an unusual name in quotes: [objects."café"].'),
        (r".*=\s*(True|False|TRUE|FALSE)", "Write true and false in lower case."),
        (r".*=\s*\(", "Write a list in [brackets]."),
        (r".*=\s*\".*\\", "Write a path with forward slashes."),
        (r".*=\s*[A-Za-z#?]", 'Put text in quotes: shape = "box".'),
        (r".*=.*\d", "Write numbers as 0.04, with a leading digit and no unit, and lists as [0.5, 0.1]."),
    ):
        if re.match(pattern, row):
            return hint
    return "TOML has [tables], key = value, and # comments."


def _lines(text: str) -> dict[Key, int]:
    """The line of each table and key. tomllib keeps no positions, but it has vouched for the syntax."""
    lines: dict[Key, int] = {}
    counts: dict[Key, int] = {}
    table: Key = ()
    for number, row in enumerate(text.split("\n"), 1):
        if header := _HEADER.match(row):
            key = table = _key(header[2])
            if header[1] == "[[":
                counts[table] = counts.get(table, -1) + 1
                key = table = (*table, counts[table])
        elif assignment := _ASSIGNMENT.match(row):
            key = (*table, *_key(assignment[1]))
        else:
            continue
        for length in range(1, len(key) + 1):
            lines.setdefault(key[:length], number)
    return lines


def _key(dotted: str) -> Key:
    return tuple(fold(word.strip("\"'")) for word in re.findall(_WORD, dotted))


def _folded(value: Any, source: Source) -> Any:
    """Return parsed TOML with every key in lower case. Keys that then clash are refused."""
    if len(source.key) > MAX_NESTING:
        raise source.error(_NESTED)
    if type(value) is int and value.bit_length() > 64:  # TOML's own limit, which tomllib does not keep.
        raise source.error("this number is too large")
    if isinstance(value, list):
        return [_folded(item, source.at(index)) for index, item in enumerate(value)]
    if not isinstance(value, dict):
        return value
    table: dict[str, Any] = {}
    for key, item in value.items():
        if fold(key) in table:
            raise source.at(fold(key)).error("given twice", "Letter case does not tell names apart.")
        table[fold(key)] = _folded(item, source.at(fold(key)))
    return table


def _explain(error: Any, model: type[Table], source: Source) -> InputError:
    """Turn one of pydantic's validation errors into an `InputError` with the line and a hint."""
    kind, key, value = error["type"], error["loc"], error["input"]
    place = source.at(*key)
    if kind == "extra_forbidden":
        known = [*_table_at(model, key[:-1]).model_fields, *(["format"] if len(key) == 1 else [])]
        hint = choose(key[-1], known)
        if key[-1] == "format":
            hint = "Put format above the first [table]."
        return place.error("unknown key", hint)
    if kind == "missing":
        return place.error("this key is missing", f"Add a line {key[-1]} = ...")
    if kind == "value_error":
        return place.error(*error["ctx"]["error"].args)
    if kind == "list_type" and isinstance(value, dict):
        return place.error("expected a list of tables", f"Write [[{key[-1]}]], with double brackets.")
    expected = f"expected {_EXPECTED[kind]}" if kind in _EXPECTED else error["msg"].lower()
    found = (
        "a table" if isinstance(value, dict) else str(value).lower() if type(value) is bool else repr(value)
    )
    hint = "Leave out the quotes and any unit." if isinstance(value, str) else ""
    if kind in ("dict_type", "model_type"):
        hint = f"Write its keys under a heading such as [{_short('.'.join(map(str, key)))}]."
        hint = f"Name it in the heading: [{key[0]}.NAME]." if len(key) == 2 else hint
    return place.error(f"{expected}, but found {_short(found)}", hint)


def _table_at(model: type[Table], key: Key) -> type[Table]:
    """The model of the table at `key`, in which a field's name is followed by an index or an entry's name."""
    if not key:
        return model
    annotation = model.model_fields[str(key[0])].annotation
    inner = next(_tables(annotation))
    return _table_at(inner, key[1:] if annotation is inner else key[2:])


def _tables(annotation: Any) -> Iterator[type[Table]]:
    for candidate in (annotation, *get_args(annotation)):
        if not get_args(candidate) and isinstance(candidate, type) and issubclass(candidate, Table):
            yield candidate


def _short(text: str) -> str:
    return text if len(text) <= 80 else text[:77] + "..."
