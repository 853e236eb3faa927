"""The goal of one of KinDER's tasks, as atoms over the names in its scene."""

from __future__ import annotations

import fnmatch
from collections.abc import Mapping
from typing import Any, NamedTuple

from hwm.bridges.kinder.suite import scored, task_of

ROBOT = "robot"


class Aim(NamedTuple):
    """One atom, in KinDER's words. Its place is a region or a fixture, if it has one."""

    word: str
    thing: str
    place: str = ""


def aims_of(variant: str, described: Mapping[str, Any]) -> list[Aim]:
    """Of a goal that any one of its atoms meets, the first is taken."""
    goal = described.get("goal") or scored()[task_of(variant)]["goal"]
    atoms = [atom for atom in goal if not isinstance(atom, str)][: 1 if goal[0] == "or" else None]
    names = [ROBOT, *described["things"]]
    return [
        Aim(word, name, *(each for each in rest if isinstance(each, str)))
        for word, pattern, *rest in atoms
        for name in fnmatch.filter(names, pattern)
    ]
