"""Crowded but ordinary household tasks: awkward things that start in, and go to, containers and each other."""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping
from typing import Any

from numpy.random import Generator

from hwm.data.procedural.workshop import Workshop
from hwm.geometry.textures import random_pattern

DOMAIN = """(define (domain workshop) (:requirements :strips :negative-preconditions :equality)
  (:predicates (down ?x) (on ?x ?y) (stacked ?x ?y) (in ?x ?y) (clear ?x) (held ?x) (idle) (opened ?x) (shut ?x)
               (thing ?x) (base ?x) (surface ?x) (vessel ?x) (cabinet ?x))
  (:action lift :parameters (?x) :precondition (and (thing ?x) (down ?x) (clear ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action drop :parameters (?x) :precondition (held ?x) :effect (and (down ?x) (idle) (not (held ?x))))
  (:action put :parameters (?x ?y) :precondition (and (held ?x) (surface ?y))
    :effect (and (on ?x ?y) (idle) (not (held ?x))))
  (:action take :parameters (?x ?y) :precondition (and (on ?x ?y) (clear ?x) (idle))
    :effect (and (held ?x) (not (on ?x ?y)) (not (idle))))
  (:action stack :parameters (?x ?y) :precondition (and (held ?x) (base ?y) (clear ?y) (not (= ?x ?y)))
    :effect (and (stacked ?x ?y) (idle) (not (held ?x)) (not (clear ?y))))
  (:action unstack :parameters (?x ?y) :precondition (and (stacked ?x ?y) (clear ?x) (idle))
    :effect (and (held ?x) (clear ?y) (not (stacked ?x ?y)) (not (idle))))
  (:action put-in :parameters (?x ?y) :precondition (and (held ?x) (vessel ?y))
    :effect (and (in ?x ?y) (idle) (not (held ?x))))
  (:action take-out :parameters (?x ?y) :precondition (and (in ?x ?y) (vessel ?y) (clear ?x) (idle))
    :effect (and (held ?x) (not (in ?x ?y)) (not (idle))))
  (:action stow :parameters (?x ?y) :precondition (and (held ?x) (opened ?y))
    :effect (and (in ?x ?y) (idle) (not (held ?x))))
  (:action fetch :parameters (?x ?y) :precondition (and (in ?x ?y) (opened ?y) (clear ?x) (idle))
    :effect (and (held ?x) (not (in ?x ?y)) (not (idle))))
  (:action open :parameters (?x) :precondition (and (cabinet ?x) (shut ?x) (idle))
    :effect (and (opened ?x) (not (shut ?x))))
  (:action close :parameters (?x) :precondition (and (opened ?x) (idle))
    :effect (and (shut ?x) (not (opened ?x)))))
"""
BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(on ?x ?y)" = "on ?x ?y"
"(stacked ?x ?y)" = "on ?x ?y"
"(in ?x ?y)" = "in ?x ?y"
"(clear ?x)" = "clear ?x"
"(held ?x)" = "holding ?x"
"(idle)" = "hand-empty"
"(opened ?x)" = "open ?x"
"(shut ?x)" = "closed ?x"
"""
APART = 0.04  # [m] between neighbours on the table.
_TABLE = "table"
_Keys = dict[str, Any]


def _solid(rng: Generator, narrowest: float, widest: float, lowest: float, tallest: float) -> _Keys:
    x, y, z = rng.uniform((narrowest, narrowest, lowest), (widest, widest, tallest)).round(3).tolist()
    return {"shape": "box", "size": [x, y, z]} if rng.random() < 0.6 else _round("cylinder", x, z)


def _round(shape: str, width: float, height: float) -> _Keys:
    return {"shape": shape, "size": [round(width, 3), round(width, 3), round(height, 3)]}


def _sized(rng: Generator, shape: str, least: tuple[float, ...], most: tuple[float, ...]) -> _Keys:
    return {"shape": shape, "size": rng.uniform(least, most).round(3).tolist()}


def _ball(rng: Generator) -> _Keys:
    width = rng.uniform(0.03, 0.055)
    return _round("sphere", width, width)


def _tall(rng: Generator) -> _Keys:
    keys = _solid(rng, 0.038, 0.05, 0.1, 0.13)
    return keys | {"shape": "bottle"} if keys["shape"] == "cylinder" and rng.random() < 0.5 else keys


THINGS: Mapping[str, Callable[[Generator], _Keys]] = {
    "thin": lambda rng: _solid(rng, 0.04, 0.06, 0.009, 0.014),
    "slim": lambda rng: _sized(rng, "box", (0.035, 0.012, 0.035), (0.055, 0.018, 0.055)),
    "tall": _tall,
    "tiny": lambda rng: _solid(rng, 0.015, 0.02, 0.015, 0.02),
    "wide": lambda rng: _solid(rng, 0.062, 0.07, 0.028, 0.045),
    "heavy": lambda rng: _solid(rng, 0.04, 0.05, 0.035, 0.05) | {"mass": round(rng.uniform(0.6, 1.0), 2)},
    "slippery": lambda rng: _solid(rng, 0.03, 0.048, 0.035, 0.048) | {"friction": 0.3},
    "round": _ball,
}
# Each place's predicates, how many things it takes, and its keys.
_PLACES: Mapping[str, tuple[str, int, Callable[[Generator], _Keys]]] = {
    "bin": ("vessel", 3, lambda rng: _sized(rng, "bin", (0.16, 0.21, 0.035), (0.2, 0.26, 0.055))),
    "bowl": (
        "vessel",
        2,
        lambda rng: (
            _round("bowl", rng.uniform(0.15, 0.19), rng.uniform(0.036, 0.05))
            | {"fixed": bool(rng.random() < 0.6)}
        ),
    ),
    "drawer": ("cabinet", 2, lambda rng: _sized(rng, "drawer", (0.17, 0.24, 0.12), (0.2, 0.29, 0.16))),
    "cupboard": ("cabinet", 2, lambda rng: _sized(rng, "door", (0.14, 0.26, 0.22), (0.16, 0.3, 0.26))),
    "shelf": (
        "surface",
        2,
        lambda rng: _sized(rng, "box", (0.12, 0.2, 0.06), (0.15, 0.26, 0.13)) | {"fixed": True},
    ),
}


def household(rng: Generator) -> Workshop:
    """Generate a task with four to eight things and two or three places. Three to five things have to move."""
    shop = Workshop(DOMAIN, BINDING)
    places = [str(name) for name in rng.choice(list(_PLACES), rng.integers(2, 4), replace=False)]
    for place in places:
        predicates, _, keys = _PLACES[place]
        shop.add(place, predicates, **keys(rng))
        if predicates == "cabinet":
            shop.init.append(f"({'shut' if rng.random() < 0.75 else 'opened'} {place})")
            shop.goal.append(f"(shut {place})")
    kinds = [str(kind) for kind in rng.choice(list(THINGS), rng.integers(4, 9))]
    things = [f"{kind}{number}" for number, kind in enumerate(kinds)]
    for name, kind in zip(things, kinds, strict=True):
        shop.add(name, "thing base" if kind in ("wide", "heavy") else "thing", **THINGS[kind](rng))

    start: dict[str, str] = {}
    for name in things:
        start[name] = _TABLE if rng.random() < 0.5 else _choose(shop, rng, name, start, places)
    movers = [str(name) for name in rng.permutation(things)[: rng.integers(3, 6)]]
    movers += [name for name in things if start[name] in movers and name not in movers]
    end = {name: place for name, place in start.items() if name not in movers}
    for name in movers:
        end[name] = _choose(shop, rng, name, end, places, start[name])
    shop.init += [_atom(name, place) for name, place in start.items()]
    shop.init += [f"(clear {name})" for name in things if name not in start.values()]
    shop.goal += [_atom(name, end[name]) for name in movers]
    _crowd(shop, rng, [name for name in things if start[name] == _TABLE])
    return shop


def textured_household(rng: Generator) -> Workshop:
    """The same with a pattern on each thing, on a table of any pattern, in light that the seed draws."""
    shop = household(rng)
    for name, keys in shop.objects.items():
        if name not in _PLACES:
            keys |= shop.texture(random_pattern(rng))
    shop.tables["table"] = {"texture": "random"}
    shop.tables["light"] = {
        "direction": {"min": [-1, -1, 0.7], "max": [1, 1, 1.5]},
        "color": {"min": "#ffe0c0", "max": "#e0f0ff"},
        "ambient": {"min": 0.4, "max": 0.65},
        "diffuse": {"min": 0.3, "max": 0.55},
    }
    return shop


def _choose(
    shop: Workshop, rng: Generator, name: str, taken: Mapping[str, str], places: list[str], left: str = ""
) -> str:
    """Somewhere that a person would take to have room for it, other than the place that it has `left`."""
    keys, used = shop.objects[name], list(taken.values())
    is_tall, rolls = keys["size"][2] > 0.08, keys["shape"] == "sphere"
    choices = [
        place
        for place in places
        if used.count(place) < _PLACES[place][1]
        and not (place == "drawer" and is_tall)
        and not (place == "shelf" and rolls)
    ]
    choices += [
        base
        for base, under in taken.items()
        if f"(base {base})" in shop.init and base not in used and under in (_TABLE, "shelf") and not rolls
    ][:1]
    return str(rng.choice([place for place in choices if place != left] or [_TABLE]))


def _atom(name: str, place: str) -> str:
    if place == _TABLE:
        return f"(down {name})"
    return f"({'on' if place == 'shelf' else 'in' if place in _PLACES else 'stacked'} {name} {place})"


def _crowd(shop: Workshop, rng: Generator, names: list[str]) -> None:
    """Set up to four things in a square, `APART` from each other. The layout draws where the square is."""
    if len(names) < 2:
        return
    first, *others = names[:4]
    half = {name: [side / 2 for side in shop.objects[name]["size"][:2]] for name in names}
    step = [
        max(half[a][k] + half[b][k] for a in names[:4] for b in names[:4] if a != b) + APART for k in (0, 1)
    ]
    for name, (x, y) in zip(others, ((0, 1), (1, 0), (1, 1)), strict=False):
        position = [round(x * step[0], 4), round(y * step[1], 4)]
        yaw = math.pi * int(rng.integers(2))
        shop.objects[name] |= {"relative_to": first, "position": position, "yaw": yaw}
