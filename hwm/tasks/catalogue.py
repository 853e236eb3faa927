"""Finding a problem's files, bundled or not. Imports nothing heavy, so that `hwm plan` starts fast."""

from __future__ import annotations

import os
import re
from pathlib import Path

from hwm.errors import InputError, did_you_mean
from hwm.files.bundled import bundled_folder


def bundled_problems() -> dict[str, list[str]]:
    """The problems of each bundled domain, with `tower-6` before `tower-12`."""
    domains = sorted(file.parent for file in bundled_folder("domains").glob("*/domain.pddl"))
    return {
        folder.name: sorted((file.stem for file in folder.glob("problems/*.pddl")), key=_natural)
        for folder in domains
    }


def locate_problem(
    domain: str | os.PathLike[str], problem: str | os.PathLike[str] | None = None
) -> tuple[Path, Path]:
    """The domain and problem files for two paths, or for a bundled name such as `blocks/tower-6`.

    A bundled domain's name also goes with a problem file of one's own.
    """
    name = os.fspath(domain).replace("\\", "/").lower().rstrip("/")
    if name.endswith(".bddl"):
        hint = "`hwm run`, `plan`, `imagine`, `check` and `bench` take one."
        raise InputError("this command takes no BDDL task", file=domain, hint=hint)
    if problem is not None:
        if Path(domain).is_file() or name not in bundled_problems():
            return Path(domain), Path(problem)
        if Path(problem).exists() or Path(problem).suffix:
            return bundled_folder("domains") / name / "domain.pddl", Path(problem)
        name = f"{name}/{os.fspath(problem).lower()}"
    elif Path(domain).is_file() or name.endswith(".pddl"):
        message = "a problem file is needed as well" if Path(domain).is_file() else "there is no such file"
        hint = "Give DOMAIN.pddl PROBLEM.pddl, or the name of a bundled problem from `hwm list`."
        raise InputError(message, file=domain, hint=hint)

    bundled = bundled_problems()
    group, _, title = name.partition("/")
    if title in bundled.get(group, ()):
        folder = bundled_folder("domains") / group
        return folder / "domain.pddl", folder / "problems" / f"{title}.pddl"
    if group in bundled and not title:
        choices = ", ".join(f"{group}/{title}" for title in bundled[group])
        raise InputError(f"'{group}' is a domain, not a problem", hint=f"Choose from: {choices}.")
    names = [
        f"{g}/{title}"
        for g, titles in bundled.items()
        for title in titles
        if g == group or group not in bundled
    ]
    hint = f"{did_you_mean(name, names)} `hwm list` shows them all.".strip()
    raise InputError(f"there is no bundled problem '{name}'", hint=hint)


def _natural(name: str) -> list[str]:
    return [part.zfill(9) if part.isdigit() else part for part in re.split(r"(\d+)", name)]
