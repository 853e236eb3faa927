"""Where LIBERO is installed, and the suites that come with it. Imports nothing heavy."""

from __future__ import annotations

import os
from pathlib import Path

from hwm.bridges.environments import checkout_interpreter
from hwm.errors import InputError, did_you_mean

STEP_LIMITS = {
    "libero_spatial": 220,
    "libero_object": 280,
    "libero_goal": 300,
    "libero_10": 520,
    "libero_90": 400,
}
"""Of the published protocol, for each suite."""
HINT = "Run `make libero` in hwm's folder, or set HWM_LIBERO to a virtual environment that has LIBERO."

_HORIZON = 990  # Steps that robosuite allows, after the idle ones.


def names_libero_task(name: str | os.PathLike[str]) -> bool:
    """Whether it is a BDDL file, or a name such as `libero_goal/turn_on_the_stove`."""
    path = Path(name)
    return path.suffix.lower() == ".bddl" or (str(path.parent).lower() in STEP_LIMITS and not path.suffix)


def interpreter() -> Path:
    """The Python that has LIBERO: that of the environment that `HWM_LIBERO` names, or else of `make libero`."""
    named = os.environ.get("HWM_LIBERO")
    python = Path(named, "bin/python") if named else checkout_interpreter("libero")
    if not python.exists():
        raise InputError(f"LIBERO is not set up: there is no {python}.", hint=HINT)
    return python.absolute()


def package_folder(environment: Path) -> Path:
    if (found := next(environment.glob("lib/python*/site-packages/libero/libero"), None)) is None:
        raise InputError("LIBERO is not installed in this virtual environment", file=environment, hint=HINT)
    return found


def suite_files(suite: str) -> list[Path]:
    return sorted((package_folder(interpreter().parents[1]) / "bddl_files" / suite).glob("*.bddl"))


def locate_task(name: str | os.PathLike[str]) -> Path:
    path = Path(name)
    if path.exists() or (suite := str(path.parent).lower()) not in STEP_LIMITS:
        return path
    files = {file.stem.lower(): file for file in suite_files(suite)}
    if path.stem.lower() not in files:
        raise InputError(f"{suite} has no task '{path.stem}'", hint=did_you_mean(path.stem, files))
    return files[path.stem.lower()]


def step_limit(file: Path) -> int:
    """Return the step limit of the suite whose folder holds the task; a variant such as `libero_goal_swap` counts."""
    folder = file.absolute().parent.name
    return next((n for suite, n in STEP_LIMITS.items() if f"{folder}_".startswith(f"{suite}_")), _HORIZON)
