"""Reading a user's text file, however it was saved."""

from __future__ import annotations

import os
import re
from pathlib import Path

import chardet

from hwm.errors import InputError, did_you_mean

MAX_FILE_BYTES = 5_000_000

_ENCODINGS = ("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252", "latin-1")
_CONTROL = re.compile(r"[\x00-\x08\x0e-\x19\x1c-\x1f]")


def read_text(path: str | os.PathLike[str], kind: str) -> str:
    """Return the file's text with "\\n" line ends and no byte-order mark.

    `kind` names the file in messages: "domain" or "domain file".
    """
    name = kind if kind.endswith("file") else f"{kind} file"
    text = decoded(_read_bytes(Path(path), name))
    if text is None or _CONTROL.search(text):
        raise InputError(f"the {name} is not a text file", file=path, hint="Save it as plain text in UTF-8.")
    if text.startswith("{\\rtf"):
        raise InputError(f"the {name} is rich text (RTF)", file=path, hint="Save it as plain text in UTF-8.")
    return normalise_line_ends(text)


def normalise_line_ends(text: str) -> str:
    """Turn every kind of line end into "\\n", and drop byte-order marks and the DOS end-of-file mark."""
    return re.sub(r"\r+\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x1a")


def _read_bytes(path: Path, name: str) -> bytes:
    try:
        if path.is_dir():
            raise InputError(f"this is a folder, not a {name}", file=path, hint="Name a file inside it.")
        with path.open("rb") as stream:
            data = stream.read(MAX_FILE_BYTES + 1)
    except (FileNotFoundError, NotADirectoryError):
        raise InputError(f"the {name} does not exist", file=path, hint=_neighbours(path)) from None
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"the {name} cannot be read: {reason}", file=path) from None
    if len(data) > MAX_FILE_BYTES:
        raise InputError(
            f"the {name} is larger than the limit of {MAX_FILE_BYTES // 10**6} MB",
            file=path,
            hint="Check that this is the right file.",
        )
    return data


def _neighbours(path: Path) -> str:
    try:
        names = [entry.name for entry in path.parent.iterdir() if path.suffix in (entry.suffix, "")]
    except OSError:
        return f"There is no folder {path.parent}."
    return did_you_mean(path.name, names) or "Check the path."


def decoded(data: bytes) -> str | None:
    """The text that some bytes hold, or None if they hold none."""
    # charset-normalizer reads some short UTF-8 files as Windows-1252.
    found = chardet.detect(data, max_bytes=MAX_FILE_BYTES, prefer_superset=True, include_encodings=_ENCODINGS)
    try:
        # It names no encoding for text whose first letters are some format's signature, such as "BM".
        return data.decode(found["encoding"] or "utf-8")
    except UnicodeDecodeError:  # A byte-order mark is taken at its word.
        return None
