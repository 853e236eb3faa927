"""Finding the files that a URDF names, in ROS packages too, without ROS."""

from __future__ import annotations

import os
import xml.etree.ElementTree as xml
from collections.abc import Collection, Iterator
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from hwm.errors import InputError

SCHEME = "package://"
_SEARCHED = (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share"))


def locate(name: str, beside: Path, others: Collection[str] = ()) -> Path:
    """Return the file that `name`, a path or a package:// URL, means in the file `beside`.

    `others` are all the packages that `beside` refers to. Raises `InputError` if there is no such file.
    """
    folder = beside.resolve().parent
    if not name.startswith(SCHEME):
        choices: Iterator[Path] = iter([folder / name.removeprefix("file://")])
        hint = "Give its path relative to this file."
    else:
        package, _, rest = name.removeprefix(SCHEME).partition("/")
        choices = (each / rest for each in _homes(package, folder, others))
        hint = f"Put the folder '{package}' beside or above this file's, or on ROS_PACKAGE_PATH."
    if (found := next(filter(Path.is_file, choices), None)) is None:
        raise InputError(f"Cannot find {name!r}.", file=beside, hint=hint)
    return found


def package_folders(package: str, folder: Path) -> Iterator[Path]:
    """Yield the folders that may be a ROS package: at, beside or above `folder`, on ROS's paths, or in Python's."""
    for above in (folder, *folder.parents):
        if _name_of(above) == package:
            yield above
        yield from filter(Path.is_dir, [above / package])
    for variable, within in _SEARCHED:
        for place in (Path(each) / within for each in os.environ.get(variable, "").split(os.pathsep) if each):
            yield from (
                each for each in (place, place / package) if _name_of(each) == package and each.is_dir()
            )
    spec = find_spec(package) if package.isidentifier() else None
    yield from map(Path, (spec and spec.submodule_search_locations) or ())


def _homes(package: str, folder: Path, others: Collection[str]) -> Iterator[Path]:
    yield from package_folders(package, folder)
    # A package is often copied under another name. One that is known to be another package is not it.
    for above in (folder, *folder.parents):
        if (above / "package.xml").exists() or above.name in others:
            return
        yield above


def _name_of(folder: Path) -> str:
    with suppress(OSError, xml.ParseError):
        return xml.parse(folder / "package.xml").findtext("name", "").strip()
    return folder.name
