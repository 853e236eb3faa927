"""Generated tasks for the studies: towers, and short errands in one small domain with every kind of move."""

from __future__ import annotations

import json
import zlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np

from hwm.files.bundled import bundled_folder
from hwm.files.storage import temporary_folder
from hwm.geometry.catalog import ShapeBuilder
from hwm.symbolic.plan_file import parse_plan
from hwm.symbolic.task import Plan
from hwm.tasks.problem import Problem, load_problem

_DOMAIN = """(define (domain workshop)
  (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (held ?x) (idle) (opened ?x) (lit ?x)
               (small ?x) (large ?x) (surface ?x) (container ?x) (sliding ?x) (switch ?x))
  (:action lift :parameters (?x) :precondition (and (small ?x) (down ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action drop :parameters (?x) :precondition (held ?x) :effect (and (down ?x) (idle) (not (held ?x))))
  (:action put :parameters (?x ?y) :precondition (and (held ?x) (surface ?y))
    :effect (and (on ?x ?y) (idle) (not (held ?x))))
  (:action take :parameters (?x ?y) :precondition (and (small ?x) (on ?x ?y) (idle))
    :effect (and (held ?x) (not (on ?x ?y)) (not (idle))))
  (:action stow :parameters (?x ?y) :precondition (and (held ?x) (container ?y))
    :effect (and (in ?x ?y) (idle) (not (held ?x))))
  (:action slide :parameters (?x ?y) :precondition (and (large ?x) (down ?x) (surface ?y) (idle))
    :effect (and (on ?x ?y) (not (down ?x))))
  (:action pull :parameters (?x) :precondition (and (sliding ?x) (idle)) :effect (opened ?x))
  (:action press :parameters (?x) :precondition (and (switch ?x) (idle)) :effect (lit ?x)))
"""
COMMON_BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(on ?x ?y)" = "on ?x ?y"
"(in ?x ?y)" = "in ?x ?y"
"(held ?x)" = "holding ?x"
"(idle)" = "hand-empty"
"""
"""Of the predicates that say where things are and what the hand holds."""
_BINDING = COMMON_BINDING + '"(opened ?x)" = "open ?x"\n"(lit ?x)" = "pressed ?x"\n'


@dataclass
class Workshop:
    """Builds a generated task, and writes it as PDDL, binding and scene files. `steps` is its intended plan."""

    domain: str = _DOMAIN
    binding: str = _BINDING
    objects: dict[str, dict[str, Any]] = field(default_factory=dict)
    obstacles: dict[str, dict[str, Any]] = field(default_factory=dict)
    keep_out: list[dict[str, Any]] = field(default_factory=list)
    tables: dict[str, dict[str, Any]] = field(default_factory=dict)
    """The scene's other tables, such as `guardrails`."""
    init: list[str] = field(default_factory=lambda: ["(idle)"])
    goal: list[str] = field(default_factory=list)
    steps: list[str] = field(default_factory=list)
    models: dict[str, str | bytes] = field(default_factory=dict)
    bodiless: list[str] = field(default_factory=list)
    """Objects of the PDDL alone, such as hands."""
    robot: str | None = None

    @property
    def plan(self) -> Plan:
        return parse_plan("\n".join(self.steps))

    def add(self, name: str, predicates: str, **keys: Any) -> None:
        """Add an object with its scene `keys`, and make the unary `predicates` ("small down") true of it."""
        self.objects[name] = keys
        self.init += [f"({predicate} {name})" for predicate in predicates.split()]

    def model(self, file: str, text: str) -> dict[str, Any]:
        """Keep a model's file, and return the key that names it."""
        name = f"{zlib.crc32(text.encode()):08x}-{file}"  # Tasks may share a folder.
        self.models[name] = text
        return {"file": name}

    def texture(self, png: bytes) -> dict[str, Any]:
        """The same for a texture."""
        self.models[name := f"{zlib.crc32(png):08x}.png"] = png
        return {"texture": name}

    def load(self, shapes: Mapping[str, ShapeBuilder] | None = None) -> Problem:
        with temporary_folder() as folder:
            return load_problem(*self.write(folder), shapes=shapes)

    def write(self, folder: Path, name: str = "job") -> tuple[Path, Path]:
        """Write all its files into `folder`, and return the paths of the domain and the problem."""
        tables = [(f"[objects.{name}]", keys) for name, keys in (self.objects | self.obstacles).items()]
        tables += [("[[keep_out]]", keys) for keys in self.keep_out]
        tables += [(f"[{head}]", keys) for head, keys in self.tables.items()]
        objects = " ".join([*self.objects, *self.bodiless])
        files = {
            **self.models,
            "domain.pddl": self.domain,
            "binding.toml": self.binding,
            f"{name}.pddl": f"(define (problem job) (:domain workshop) (:objects {objects})\n"
            f"  (:init {' '.join(self.init)})\n  (:goal (and {' '.join(self.goal)})))\n",
            f"{name}.toml": f'robot = "{self.robot}"\n' * bool(self.robot)
            + "".join(
                f"{head}\n" + "".join(f"{key} = {_as_toml(value)}\n" for key, value in keys.items())
                for head, keys in tables
            ),
        }
        for file, content in files.items():
            (folder / file).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / "domain.pddl", folder / f"{name}.pddl"


def _as_toml(value: Any) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(f'{key} = {_as_toml(item)}' for key, item in value.items())} }}"
    return json.dumps(value)


def short_task(rng: np.random.Generator) -> Workshop:
    """Generate a task of one to four steps, with its plan."""
    shop, draw, side = Workshop(), rng.random(), float(rng.choice([-1, 1]))
    if draw < 0.03:
        shop.add("drawer", "sliding", shape="drawer", position=[0.68, 0.0], jitter=[0.02, 0.15])
        shop.goal, shop.steps = ["(opened drawer)"], ["(pull drawer)"]
    elif draw < 0.06:
        shop.add("button", "switch", shape="button", position=[0.5, 0.0], jitter=[0.1, 0.25])
        shop.goal, shop.steps = ["(lit button)"], ["(press button)"]
    elif draw < 0.09:
        dock = rng.uniform(0.13, 0.18)
        shop.add("crate", "large down", size=[0.1, 0.1, 0.05], position=[0.5, 0.1 * side], jitter=0.02)
        shop.add("dock", "surface", shape="pad", size=[dock, dock, 0.002], position=[0.5, -0.1 * side])
        shop.goal, shop.steps = ["(on crate dock)"], ["(slide crate dock)"]
    else:
        for number, x in enumerate([rng.uniform(0.4, 0.6)] if draw < 0.88 else [0.4, 0.6]):
            _add_errand(shop, rng, number, x, side * rng.uniform(0.1, 0.2))
    return shop


def _add_errand(shop: Workshop, rng: np.random.Generator, number: int, x: float, y: float) -> None:
    """Something to carry from (x, y) to a pad, a block or a bin at (x, -y), perhaps past close neighbours."""
    thing, place, is_round = f"thing{number}", f"place{number}", rng.random() < 0.3
    width = rng.uniform(0.025, 0.06)
    length = width if is_round else width * rng.uniform(1, 1.3)
    size = [length, width, rng.uniform(0.025, 0.05) if rng.random() < 0.7 else rng.uniform(0.05, 0.11)]
    shape = "cylinder" if is_round else "box"
    shop.add(thing, "small down", shape=shape, size=size, position=[x, y], yaw_jitter=3.14)
    where: dict[str, Any] = {"position": [x, -y], "yaw_jitter": 0.6}
    draw, room = rng.random(), float(np.exp(rng.uniform(np.log(0.003), np.log(0.08))))
    if draw < 0.4:
        shop.add(place, "surface", shape="pad", size=[length + room, length + room, 0.002], **where)
    elif draw < 0.75:
        top = rng.uniform(0.018, 0.06)
        shop.add(place, "surface down", shape="box", size=[top, top, rng.uniform(0.025, 0.06)], **where)
    else:
        outer = length + 0.022 + room
        shop.add(place, "container", shape="bin", size=[outer, outer, rng.uniform(0.015, 0.03)], **where)
    verb, relation = ("put", "on") if draw < 0.75 else ("stow", "in")
    shop.goal.append(f"({relation} {thing} {place})")
    shop.steps += [f"(lift {thing})", f"({verb} {thing} {place})"]
    for anchor in (thing, place):
        if rng.random() < 0.3:
            away = shop.objects[anchor]["size"][0] / 2 + 0.02 + rng.uniform(0.008, 0.04)
            shop.obstacles[f"by-{anchor}"] = {
                "size": [0.04, 0.04, rng.uniform(0.03, 0.09)],
                "relative_to": anchor,
                "position": [away, 0.0],
            }


def write_tower(folder: Path, count: int) -> tuple[Path, Path]:
    """Write a problem of stacking `count` loose blocks, and return the paths of its domain and of the problem."""
    names = [f"b{k}" for k in range(count)]
    init = [f"(on-table {x})" for x in names] + [f"(clear {x})" for x in names]
    goal = " ".join(f"(on {x} {y})" for x, y in pairwise(names))
    file = folder / f"tower-{count}.pddl"
    file.write_text(
        f"(define (problem tower) (:domain blocks) (:objects {' '.join(names)} - block)\n"
        f"  (:init (hand-empty) {' '.join(init)})\n  (:goal (and {goal})))\n"
    )
    return bundled_folder("domains") / "blocks" / "domain.pddl", file
