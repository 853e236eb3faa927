"""Writing files so that a crash, a full disk or another run never leaves half of one."""

from __future__ import annotations

import contextlib
import errno
import json
import re
import secrets
import tempfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from hwm.errors import HwmError, InputError

FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_FREE = "Free some space, or choose another disk with --out."


class OutputError(HwmError):
    """A file could not be written."""

    kind = "output"


@contextlib.contextmanager
def replacing(file: Path) -> Iterator[Path]:
    """Write `file` atomically: yield a temporary path, which is renamed to `file` if the block succeeds."""
    partial = file.with_name(f".partial-{secrets.token_hex(4)}{file.suffix}")
    try:
        file.parent.mkdir(parents=True, exist_ok=True)
        yield partial
        partial.replace(file)
    except OSError as error:
        advice = _FREE if error.errno in FULL else "Choose another --out."
        raise OutputError(f"Cannot write {file}: {error.strerror or error}. {advice}") from None
    finally:
        with contextlib.suppress(OSError):
            partial.unlink()


@contextlib.contextmanager
def temporary_folder(prefix: str = "hwm-") -> Iterator[Path]:
    """Yield a temporary folder, such as for a planner's files.

    An `OSError` in the block becomes an `OutputError`.
    """
    try:
        with tempfile.TemporaryDirectory(prefix=prefix, ignore_cleanup_errors=True) as name:
            yield Path(name)
    except OSError as error:
        raise OutputError(
            f"Cannot use the temporary folder {tempfile.tempdir or 'of this system'}: {error.strerror or error}. "
            "Free some space there, or name another with TMPDIR."
        ) from None


def write_file(file: Path, content: str | bytes) -> None:
    with replacing(file) as partial:
        partial.write_bytes(content.encode(errors="replace") if isinstance(content, str) else content)


def write_json(file: Path, document: Any, indent: int | None = 1) -> None:
    write_file(file, json.dumps(document, indent=indent) + "\n")


def read_json(file: Path, newest_format: int) -> dict[str, Any]:
    """Read one of hwm's own JSON files. Raises `InputError` if it is damaged or later than `newest_format`."""
    try:
        document = json.loads(file.read_bytes())
        newer = document["format"] > newest_format
    except OSError as error:
        raise InputError(f"cannot read this file: {error.strerror}", file=file) from None
    except (ValueError, KeyError, TypeError, RecursionError):
        raise InputError("this file is damaged, or was not written by hwm", file=file) from None
    if newer:
        raise InputError(f"format {document['format']} is from a later hwm", file=file, hint="Upgrade hwm.")
    return document


def check_writable(folder: Path) -> None:
    """Create a folder if need be, and find out before a long job whether it takes a file."""
    probe = folder / f".partial-{secrets.token_hex(4)}"
    try:
        folder.mkdir(parents=True, exist_ok=True)
        try:
            probe.write_bytes(bytes(4096))
        finally:
            probe.unlink(missing_ok=True)
    except OSError as error:
        raise unwritable(folder, error) from None


def unwritable(folder: Path, error: OSError) -> HwmError:
    """Return the error to raise for a folder that cannot be written: a full disk, or else bad input."""
    if error.errno in FULL:
        return OutputError(f"Cannot write to {folder}: {error.strerror}. {_FREE}")
    reason = "It is a file" if isinstance(error, FileExistsError) else error.strerror
    return InputError(
        f"cannot write to this folder: {reason}", file=folder, hint="Choose another with --out."
    )


def file_name(name: str) -> str:
    """Return a user's name in a form that is safe as one component of a path."""
    return re.sub(r"[^A-Za-z0-9_]+", "-", name).strip("-")[:60] or "unnamed"
