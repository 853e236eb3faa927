"""Where KinDER is installed, and its scored tasks. Imports nothing heavy."""

from __future__ import annotations

import os
import re
import tomllib
from functools import cache
from pathlib import Path
from typing import Any

from hwm.bridges.environments import checkout_interpreter
from hwm.errors import InputError
from hwm.files.bundled import bundled_folder

SUITE = "kinder"
HINT = "Run `make kinder` in hwm's folder, or set HWM_KINDER to a virtual environment that has KinDER."
REWEIGHED = "-hwm_masses"
"""After the name of a variant, it asks for hwm's own variant of that, in which masses are drawn anew."""
_USUAL_STEPS = (1000, 0)


def names_kinder_task(name: str | os.PathLike[str]) -> bool:
    """Whether it is a name such as `kinder/Tossing3D-o1`, and no file."""
    path = Path(name)
    return str(path.parent).lower() == SUITE and not path.suffix


def interpreter() -> Path:
    """The Python that has KinDER: that of the environment that `HWM_KINDER` names, or else of `make kinder`."""
    named = os.environ.get("HWM_KINDER")
    python = Path(named, "bin/python") if named else checkout_interpreter(SUITE)
    if not python.exists():
        raise InputError(f"KinDER is not set up: there is no {python}.", hint=HINT)
    return python.absolute()


@cache
def scored() -> dict[str, dict[str, Any]]:
    """What `tasks.toml` says of each task, by its name without a variant."""
    return tomllib.loads((bundled_folder("assets") / SUITE / "tasks.toml").read_text(encoding="utf-8"))


def task_of(variant: str) -> str:
    return variant.partition("-")[0]


def step_limit(variant: str) -> int:
    first, each = scored().get(task_of(variant), {}).get("steps", _USUAL_STEPS)
    count = re.match(r"\w+-[a-z](\d+)", variant)
    return int(first + each * (int(count[1]) if count else 0))
