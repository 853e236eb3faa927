"""The sentence that a policy is given for a BDDL task."""

from __future__ import annotations

import functools
import re

from hwm.bridges.libero.bddl import Bddl, read_bddl
from hwm.bridges.libero.suites import STEP_LIMITS, suite_files

_SCENE = re.compile(r"^[A-Z_]+SCENE\d+_")
_stock = functools.cache(read_bddl)  # The installed files do not change.


def sentence_of(bddl: Bddl) -> str:
    """Return a task's instruction: the benchmark's for one of its tasks, and otherwise the file's `:language`.

    The benchmark makes its sentence from the file's name, which often differs from `:language`. A copy of
    such a task counts as it if either the name or the scene is kept, with the same goal and `:language`.
    """
    files = [file for suite in STEP_LIMITS for file in suite_files(suite)]
    for file in sorted(files, key=lambda file: file.stem != bddl.file.stem):
        stock = _stock(file)
        if _request(stock) == _request(bddl) and (file.stem == bddl.file.stem or stock.text == bddl.text):
            return _SCENE.sub("", file.stem).replace("_", " ")
    return bddl.language


def _request(bddl: Bddl) -> tuple[str, list[str]]:
    return bddl.language, [atom.text for atom in bddl.goal]
