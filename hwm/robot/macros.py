"""Expanding a xacro file to plain URDF."""

from __future__ import annotations

import contextlib
import io
from collections.abc import Mapping
from pathlib import Path
from unittest.mock import patch

from hwm.errors import InputError
from hwm.files.text import read_text
from hwm.robot.packages import package_folders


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
        patch.object(xacro, "open", lambda name: io.StringIO(read_text(name, "xacro").lstrip()), create=True),
        contextlib.redirect_stderr(io.StringIO()),
    ):
        try:
            return str(xacro.process_file(str(file.resolve()), mappings=dict(arguments)).toxml())
        except InputError:
            raise
        except Exception as error:  # It passes on whatever a macro's expression raises.
            cause = " ".join(str(error).split())
            hint = 'A robot file gives arguments as xacro_args = { name = "value" }.' * ("argument" in cause)
            raise InputError(f"xacro cannot expand this file: {cause}", file=file, hint=hint) from None
