"""Finding the files that a URDF names, in ROS packages too, without ROS."""

from __future__ import annotations

import os
import xml.etree.ElementTree as xml
from collections.abc import Collection, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib.util import find_spec
from itertools import chain
from pathlib import Path

from hwm.errors import InputError

SCHEME = "package://"
_SEARCHED = (("ROS_PACKAGE_PATH", ""), ("AMENT_PREFIX_PATH", "share"))
_DEEPEST = 12  # Folders under one on ROS's path. A link may lead round in a circle.


def locate(name: str, beside: Path, others: Collection[str] = ()) -> Path:
    """Return the file that `name`, a path or a package:// URL, means in the file `beside`.

    `others` are all the packages that `beside` refers to. Raises `InputError` if there is no such file.
    """
    folder = beside.resolve().parent
    if not name.startswith(SCHEME):
        path = folder / name.removeprefix("file://")
        is_absolute = Path(name.removeprefix("file://")).is_absolute()
        choices: Iterator[Path] = chain([path], _moved(path, folder) if is_absolute else ())
    else:
        package, _, rest = name.removeprefix(SCHEME).partition("/")
        choices = (each / rest for each in _homes(package, folder, others))
    if (found := next(filter(Path.is_file, choices), None)) is None:
        raise InputError(f"Cannot find {name!r}.", file=beside, hint=_hint(name, folder))
    return found


def _hint(name: str, folder: Path) -> str:
    """What to say of a file that is not found from `folder`."""
    if not name.startswith(SCHEME):
        return "Give its path relative to this file."
    package, _, rest = name.removeprefix(SCHEME).partition("/")
    if not (homes := list(package_folders(package, folder))):
        return f"Put the folder '{package}' beside or above this file's, or on ROS_PACKAGE_PATH."
    home = next((each for each in homes if (each / "package.xml").is_file()), homes[0])
    return f"The package '{package}' is at {home}, and has no file {rest!r}."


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
            yield from (each for each in _packages_under(place) if not within and _name_of(each) == package)
    spec = find_spec(package) if package.isidentifier() else None
    yield from map(Path, (spec and spec.submodule_search_locations) or ())


@lru_cache(maxsize=16)
def _packages_under(place: Path) -> list[Path]:
    """As ROS crawls a folder: not into a package, a hidden folder, or one that is marked to be passed over."""
    found = []
    for folder, inner, files in os.walk(place, followlinks=True):
        is_passed_over = "CATKIN_IGNORE" in files or len(Path(folder).relative_to(place).parts) > _DEEPEST
        if "package.xml" in files and not is_passed_over:
            found.append(Path(folder))
        is_leaf = is_passed_over or "package.xml" in files
        inner[:] = [] if is_leaf else sorted(name for name in inner if not name.startswith("."))
    return found


def _moved(path: Path, folder: Path) -> Iterator[Path]:
    """Where a file may be here that another machine had at `path`. ROS 2's xacro writes such paths into a URDF."""
    for index in range(len(path.parts) - 2, 0, -1):
        for home in package_folders(path.parts[index], folder):
            if (home / "package.xml").is_file():
                yield home.joinpath(*path.parts[index + 1 :])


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
