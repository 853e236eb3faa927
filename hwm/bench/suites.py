"""From what a user calls a suite to its problems."""

from __future__ import annotations

import fnmatch
import re
import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from hwm.bridges.kinder import suite as kinder
from hwm.bridges.libero.suites import STEP_LIMITS, locate_task, names_libero_task, suite_files
from hwm.errors import InputError, did_you_mean
from hwm.files.bundled import bundled_folder
from hwm.tasks.catalogue import bundled_problems


@dataclass(frozen=True)
class Case:
    """One problem of a benchmark: its name in the tables, and where it is loaded from."""

    name: str
    source: tuple[str, ...]
    """What loads it: a bundled name, the domain and problem files, or a BDDL file."""

    @property
    def is_native(self) -> bool:
        """Whether it runs in a simulator of its own, as a BDDL task does in LIBERO."""
        return names_libero_task(self.source[0]) or kinder.names_kinder_task(self.source[0])


def named_suites() -> dict[str, list[str]]:
    return tomllib.loads((bundled_folder("assets") / "suites.toml").read_text(encoding="utf-8"))["suites"]


def find_cases(suites: Sequence[str], match: str | None = None, limit: int | None = None) -> list[Case]:
    """Return the problems of some suites, at most `limit` of each.

    `match` is a glob that a problem's name must fit, with or without its domain or folder.
    """
    if limit is not None and limit < 1:
        raise InputError(f"limit cannot be {limit}.", hint="It must be 1 or more.")
    groups = [_expand(suite) for suite in suites]
    chosen = [[case for case in group if match is None or _fits(case.name, match)] for group in groups]
    cases = list(dict.fromkeys(case for group in chosen for case in group[:limit]))
    if not cases:
        names = ", ".join([case.name for group in groups for case in group][:8])
        raise InputError(f"No problem matches '{match}'.", hint=f"The first few are: {names}.")
    counts = Counter(case.name for case in cases)
    return [replace(case, name=case.source[-1]) if counts[case.name] > 1 else case for case in cases]


def case_of(domain: str, problem: str | None) -> Case:
    """Return the case for one task, named as `hwm run` takes it."""
    names = [str(locate_task(domain))] if names_libero_task(domain) else filter(None, (domain, problem))
    source = tuple(str(Path(name).absolute()) if Path(name).is_file() else name for name in names)
    return Case(source[-1], source)


def _fits(name: str, pattern: str) -> bool:
    return any(fnmatch.fnmatchcase(form, pattern.removesuffix(".pddl")) for form in (name, Path(name).name))


def _expand(suite: str) -> list[Case]:
    if (Path(suite) / "domain.pddl").is_file():
        return _from_folder(Path(suite).resolve())
    if suite.lower().rstrip("/") == kinder.SUITE or kinder.names_kinder_task(suite):
        from hwm.bridges.kinder.simulator import names_in

        return [Case(name, (name,)) for name in names_in(suite)]
    if files := _bddl_files(suite):
        return [Case(f"{file.parent.name}/{file.stem}", (str(file),)) for file in map(Path.absolute, files)]
    domains, suites, key = bundled_problems(), named_suites(), suite.lower().rstrip("/")
    names = [f"{domain}/{title}" for domain, titles in domains.items() for title in titles]
    patterns = [entry if "/" in entry else f"{entry}/*" for entry in suites.get(key, [key])]
    if found := [name for pattern in patterns for name in fnmatch.filter(names, pattern)]:
        return [Case(name, (name,)) for name in found]
    if Path(suite).exists():
        hint = "Give a folder with a domain.pddl, and the problems beside it or in problems/; or one of BDDL files."
        raise InputError("this is not a folder with a domain.pddl", file=suite, hint=hint)
    hint = f"{did_you_mean(suite, [*suites, *domains, *names, *STEP_LIMITS])} `hwm list` shows them all."
    raise InputError(f"There is no suite, bundled problem or folder '{suite}'.", hint=hint)


def _bddl_files(suite: str) -> list[Path]:
    if names_libero_task(suite):
        return [locate_task(suite)]
    if own := sorted(file for file in Path(suite).glob("*") if file.suffix.lower() == ".bddl"):
        return own
    return suite_files(key) if (key := suite.lower().rstrip("/")) in STEP_LIMITS else []


def _from_folder(folder: Path) -> list[Case]:
    domain = folder / "domain.pddl"
    files = [f for pattern in ("*.pddl", "problems/*.pddl") for f in folder.glob(pattern) if f != domain]
    if not files:
        raise InputError("there are no problem files here or in problems/", file=folder)
    files.sort(key=lambda f: [p.zfill(12) if p.isdigit() else p for p in re.split(r"(\d+)", f.stem)])
    return [Case(f"{folder.name}/{file.stem}", (str(domain), str(file))) for file in files]
