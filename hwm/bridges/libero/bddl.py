"""Reading a BDDL file. LIBERO is only ever given what has passed here, since its own reader evaluates text."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from hwm.errors import InputError, did_you_mean
from hwm.files.text import read_text
from hwm.symbolic.parsing import parse_definitions
from hwm.symbolic.syntax import Node

ARITIES = {"on": 2, "in": 2, "open": 1, "close": 1, "turnon": 1, "turnoff": 1}
_SECTIONS = (
    ":domain",
    ":language",
    ":regions",
    ":fixtures",
    ":objects",
    ":obj_of_interest",
    ":init",
    ":goal",
)
_ARENAS = tuple(
    f"libero_{place}_manipulation"
    for place in (
        "tabletop",
        "floor",
        "kitchen_tabletop",
        "living_room_tabletop",
        "study_tabletop",
        "coffee_table",
    )
)
_NUMBERS = {":ranges": 4, ":yaw_rotation": 2, ":rgba": 4}
_NAME = re.compile(r"[a-z_][a-z0-9_]*")
_ANGLE = re.compile(r"(-?)(?:(\d+(?:\.\d*)?)\*)?(?:np\.)?pi(?:/([1-9]\d*(?:\.\d*)?))?")


@dataclass(frozen=True, eq=False)
class Bddl:
    """A LIBERO task file, parsed and checked."""

    file: Path
    text: str
    """The task rewritten in the plain form that LIBERO's reader takes."""
    language: str
    objects: Mapping[str, Node]
    """The syntax node that names each object's kind."""
    fixtures: Mapping[str, Node]
    regions: Mapping[str, str]
    """The target of each region, by the region's full name."""
    init: tuple[Node, ...]
    goal: tuple[Node, ...]


def read_bddl(file: Path) -> Bddl:
    definition, *more = parse_definitions(read_text(file, "BDDL"), str(file), [])
    if more:
        raise more[0].error("there is a second (define ...)", "Give each task a file of its own.")
    title, *rest = definition.tail or [definition]
    if title.head != "problem" or len(title.tail) != 1 or title.tail[0].word not in _ARENAS:
        hint = did_you_mean(title.tail[0].word if title.tail else "", _ARENAS)
        raise title.error(f"expected (problem ARENA), with one of LIBERO's arenas, but found {title}", hint)
    sections: dict[str, Node] = {}
    for node in rest:
        if node.head not in (*_SECTIONS, ":requirements") or node.head in sections:
            what = "is given twice" if node.head in sections else "is no section of a BDDL file"
            raise node.error(f"{node.head or node} {what}", did_you_mean(node.head, _SECTIONS))
        sections[node.head] = node
    if missing := [
        key for key in (":regions", ":fixtures", ":objects", ":init", ":goal") if key not in sections
    ]:
        raise InputError(f"there is no {missing[0]}", file=file, hint="Start from one of LIBERO's own tasks.")
    objects, fixtures = (_typed(sections[key]) for key in (":objects", ":fixtures"))
    regions = dict(map(_region, sections[":regions"].tail))
    names = {*objects, *fixtures, *regions}
    init, goal = (tuple(_atoms(sections[key], names)) for key in (":init", ":goal"))
    if not goal:
        raise sections[":goal"].error("the goal is empty", "Write it as (:goal (And (On bowl_1 plate_1))).")
    placed = {atom.tail[0].word for atom in init if atom.tail[1:]}
    if unplaced := [name for name in objects if name not in placed]:
        raise sections[":init"].error(f"{unplaced[0]} has no place at the start", "Put it On a region.")
    language = " ".join(node.text for node in sections[":language"].tail) if ":language" in sections else ""
    text = (
        f"(define {title.text} (:domain robosuite) (:language task) {sections[':regions'].text}\n"
        f"(:fixtures {_by_kind(fixtures)}) (:objects {_by_kind(objects)}) (:obj_of_interest)\n"
        f"(:init {' '.join(a.text for a in init)}) (:goal (and {' '.join(a.text for a in goal)})))\n"
    )
    return Bddl(file, text, language, objects, fixtures, regions, init, goal)


def _typed(section: Node) -> dict[str, Node]:
    kinds: dict[str, Node] = {}
    waiting: list[Node] = []
    words = iter(section.tail)
    for node in words:
        if node.word != "-":
            waiting.append(node)
            continue
        kind = next(words, node)
        for name in (kind, *waiting):
            if not _NAME.fullmatch(name.word):
                raise name.error(
                    f"'{name}' is not a name", "Use letters, digits and _, as in: bowl_1 - white_bowl."
                )
        kinds |= dict.fromkeys((name.word for name in waiting), kind)
        waiting = []
    if waiting:
        raise waiting[0].error(f"{waiting[0]} has no kind", "Write it as: bowl_1 - white_bowl.")
    return kinds


def _by_kind(things: Mapping[str, Node]) -> str:
    """Return a typed list with each kind named once, since LIBERO keeps only the last line of a kind."""
    kinds = dict.fromkeys(kind.word for kind in things.values())
    return " ".join(f"{' '.join(x for x in things if things[x].word == kind)} - {kind}" for kind in kinds)


def _region(node: Node) -> tuple[str, str]:
    """Check a region, and return its full name and its target.

    Its numbers are rewritten in place as plain ones.
    """
    targets = [
        part.operands(1, "(:target main_table)")[0].word for part in node.tail if part.head == ":target"
    ]
    if len(targets) != 1 or not all(map(_NAME.fullmatch, (node.head, *targets))):
        raise node.error(
            f"expected a region with one :target, but found {node}", "Write (name (:target x) ...)."
        )
    for part in (part for part in node.tail if part.head != ":target"):
        if part.head not in _NUMBERS:
            raise part.error(f"a region has no {part.head or part}", did_you_mean(part.head, _NUMBERS))
        (value,) = part.operands(1, f"({part.head} (...))")
        for row in [value] if part.head == ":rgba" else value.items or [value]:
            if len(row.items) != _NUMBERS[part.head]:
                raise row.error(f"{part.head} takes lists of {_NUMBERS[part.head]} numbers, but has {row}")
            numbers = [_number(item) for item in row.items]
            if part.head == ":ranges" and (numbers[0] > numbers[2] or numbers[1] > numbers[3]):
                raise row.error(f"the range {row} is inside out", "Write (x_min y_min x_max y_max).")
            for item, number in zip(row.items, numbers, strict=True):
                item.word = repr(number)
    return f"{targets[0]}_{node.head}", targets[0]


def _number(node: Node) -> float:
    if angle := _ANGLE.fullmatch(node.word):
        return float(angle[1] + (angle[2] or "1")) * math.pi / float(angle[3] or 1)
    try:
        if math.isfinite(number := float(node.word)):
            return number
    except ValueError:
        pass
    raise node.error(f"'{node}' is not a number", "Write lengths in metres and angles in radians.")


def _atoms(group: Node, names: set[str]) -> Iterator[Node]:
    for node in group.tail:
        if node.head == "and":
            yield from _atoms(node, names)
            continue
        if node.head not in ARITIES:
            hint = "hwm takes And of: On, In, Open, Close, Turnon and Turnoff."
            raise node.error(f"{node} is not one of the facts that hwm can plan for", hint)
        for name in node.operands(
            ARITIES[node.head], f"({node.head} {' '.join('xy'[: ARITIES[node.head]])})"
        ):
            if name.word not in names:
                raise name.error(
                    f"there is no object, fixture or region '{name}'", did_you_mean(name.word, names)
                )
        yield node
