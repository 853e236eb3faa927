"""Generated errands: two to six things change places among three to six pieces of furniture, in one or two rooms."""

from __future__ import annotations

from typing import Any

from numpy.random import Generator

from hwm.data.procedural.workshop import COMMON_BINDING, Workshop

_DOMAIN = """(define (domain workshop)
  (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (held ?x) (idle) (thing ?x) (surface ?x) (container ?x))
  (:action lift :parameters (?x) :precondition (and (thing ?x) (down ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action drop :parameters (?x) :precondition (held ?x) :effect (and (down ?x) (idle) (not (held ?x))))
  (:action put :parameters (?x ?y) :precondition (and (held ?x) (surface ?y))
    :effect (and (on ?x ?y) (idle) (not (held ?x))))
  (:action take :parameters (?x ?y) :precondition (and (on ?x ?y) (idle))
    :effect (and (held ?x) (not (on ?x ?y)) (not (idle))))
  (:action stow :parameters (?x ?y) :precondition (and (held ?x) (container ?y))
    :effect (and (in ?x ?y) (idle) (not (held ?x))))
  (:action fetch :parameters (?x ?y) :precondition (and (in ?x ?y) (idle))
    :effect (and (held ?x) (not (in ?x ?y)) (not (idle)))))
"""
_WALL = 0.1  # [m]
_ON_THE_FLOOR = 0.15  # The share of things that start there.


def errand(rng: Generator) -> Workshop:
    """Every thing has to go to another piece of furniture. The domain says nothing of driving."""
    shop = Workshop(_DOMAIN, COMMON_BINDING.replace("table", "floor"))
    has_two_rooms = rng.random() < 1 / 2
    size = rng.uniform((8.5, 5), (10, 6)) if has_two_rooms else rng.uniform((5.5, 5), (7, 6))
    shop.tables["room"] = {"size": size.tolist()}
    if has_two_rooms:
        _add_a_wall(shop, rng, size[1])
    places = [_add_furniture(shop, rng, f"furniture{number}") for number in range(rng.integers(3, 7))]
    for name in (f"thing{number}" for number in range(rng.integers(2, 7))):
        start, goal = (places[index] for index in rng.permutation(len(places))[:2])
        shop.add(name, "thing", **_thing(rng))
        shop.init.append(f"(down {name})" if rng.random() < _ON_THE_FLOOR else start.format(name))
        shop.goal.append(goal.format(name))
    return shop


def _add_a_wall(shop: Workshop, rng: Generator, length: float) -> None:
    """Across the room, with a doorway."""
    x, middle, width = (
        rng.choice([-1, 1]) * rng.uniform(0.9, 1.3),
        rng.uniform(-1.4, 1.4),
        rng.uniform(0.9, 1.2),
    )
    for name, side in (("wall0", -1), ("wall1", 1)):
        near, far = middle + side * width / 2, side * length / 2
        keys = {"size": [_WALL, abs(far - near), 2.0], "position": [x, (near + far) / 2]}
        shop.obstacles[name] = {**keys, "fixed": True, "color": "#e6e3dc"}


def _add_furniture(shop: Workshop, rng: Generator, name: str) -> str:
    """It returns the atom that says that a thing is there, with a gap for its name."""
    kind = str(rng.choice(["table", "counter", "bin", "shelf"], p=[0.4, 0.3, 0.15, 0.15]))
    least, most = {
        "table": ((0.45, 0.6, 0.35), (0.7, 1.2, 0.78)),
        "counter": ((0.35, 0.7, 0.6), (0.5, 1.4, 0.9)),
        "bin": ((0.3, 0.35, 0.08), (0.4, 0.5, 0.2)),
        "shelf": ((0.28, 0.55, 0.38), (0.35, 0.8, 0.45)),
    }[kind]
    keys: dict[str, Any] = {"shape": kind, "size": rng.uniform(least, most).tolist()}
    if kind == "shelf":  # It stands on a plinth.
        plinth = [*keys["size"][:2], rng.uniform(0.3, 0.6)]
        shop.obstacles[f"{name}-plinth"] = {"shape": "counter", "size": plinth}
        keys |= {"relative_to": f"{name}-plinth", "position": [0, 0]}
    is_hollow = kind in ("bin", "shelf")
    shop.add(name, "container" if is_hollow else "surface", **keys)
    return f"({'in' if is_hollow else 'on'} {{}} {name})"


def _thing(rng: Generator) -> dict[str, Any]:
    shape, (width, length, height) = (
        rng.choice(["box", "cylinder", "bottle"]),
        rng.uniform(0.035, (0.06, 0.1, 0.11)),
    )
    if shape == "box":
        return {"size": [width, length, min(height, 2 * width)]}
    return {"shape": str(shape), "size": [width, width, height + 0.06 * (shape == "bottle")]}
