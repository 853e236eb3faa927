"""Generated tasks for the dual Panda: handing over, holding for the other hand, lifting together, and sorting."""

from __future__ import annotations

from typing import Any

from numpy.random import Generator

from hwm.data.procedural.workshop import Workshop

_DOMAIN = """(define (domain workshop)
  (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (holds ?h ?x) (free ?h) (hand ?h) (thing ?x) (serves ?h ?y)
               (vessel ?x) (small ?x))
  (:action lift :parameters (?h ?x) :precondition (and (hand ?h) (thing ?x) (down ?x) (free ?h))
    :effect (and (holds ?h ?x) (not (down ?x)) (not (free ?h))))
  (:action take :parameters (?h ?x ?y) :precondition (and (serves ?h ?y) (on ?x ?y) (free ?h))
    :effect (and (holds ?h ?x) (not (on ?x ?y)) (not (free ?h))))
  (:action put :parameters (?h ?x ?y) :precondition (and (serves ?h ?y) (holds ?h ?x))
    :effect (and (on ?x ?y) (free ?h) (not (holds ?h ?x))))
  (:action pass :parameters (?h ?g ?x) :precondition (and (hand ?g) (holds ?h ?x) (free ?g))
    :effect (and (holds ?g ?x) (free ?h) (not (holds ?h ?x)) (not (free ?g))))
  (:action fill :parameters (?h ?g ?x ?y) :precondition (and (holds ?h ?x) (holds ?g ?y) (vessel ?y) (small ?x))
    :effect (and (in ?x ?y) (free ?h) (not (holds ?h ?x)))))
"""
_BINDING = """[predicates]
"(down ?x)" = "on ?x table"
"(on ?x ?y)" = "on ?x ?y"
"(in ?x ?y)" = "in ?x ?y"
"(holds ?h ?x)" = "holding ?x ?h"
"(free ?h)" = "hand-empty ?h"
"""
_SIDES = {"left": 1.0, "right": -1.0}


def relay(rng: Generator) -> Workshop:
    """One or two things cross the table, between pads that one arm each reaches. Half the domains name the hands."""
    is_named = rng.random() < 1 / 2
    shop = _with_hands() if is_named else _on_the_dual_panda(Workshop())
    for hand, side in _SIDES.items():
        place = [rng.uniform(0.4, 0.52), side * rng.uniform(0.47, 0.54)]
        shop.add(
            f"{hand}-pad",
            "" if is_named else "surface",
            shape="pad",
            size=[0.28, 0.26, 0.002],
            position=place,
        )
        shop.init += [f"(serves {hand} {hand}-pad)"] * is_named
    for name in (f"thing{number}" for number in range(rng.integers(1, 3))):
        start, goal = rng.permutation(list(_SIDES))
        shop.add(name, "thing" if is_named else "small", **_thing(rng))
        shop.init.append(f"(on {name} {start}-pad)")
        shop.goal.append(f"(on {name} {goal}-pad)")
    return shop


def filling(rng: Generator) -> Workshop:
    """One hand holds a vessel while the other drops things in. The domain allows no other way."""
    shop, (holder, filler) = _with_hands(), rng.permutation(list(_SIDES))
    shape, width = str(rng.choice(["bowl", "bin"])), rng.uniform(0.1, 0.14)
    size = [width, width, rng.uniform(0.05, 0.08)]
    shop.add(
        "vessel",
        "vessel thing down",
        shape=shape,
        size=size,
        mass=0.08,
        fixed=False,
        position=_on_the_side(rng, holder),
    )
    shop.add("pad", "", shape="pad", size=[0.2, 0.2, 0.002], position=[0.22, _SIDES[holder] * 0.2])
    shop.init.append(f"(serves {holder} pad)")
    shop.goal.append("(on vessel pad)")
    for name in (f"thing{number}" for number in range(rng.integers(1, 3))):
        place, size = _on_the_side(rng, filler), [rng.uniform(0.025, 0.035)] * 3
        shop.add(name, "small thing down", size=size, mass=0.02, position=place, jitter=0.08, yaw_jitter=3.14)
        shop.goal.append(f"(in {name} vessel)")
    return shop


def lifting(rng: Generator) -> Workshop:
    """A beam that is too heavy for one hand, or a tray that would tip in one, goes onto a stand."""
    shop, length = _on_the_dual_panda(Workshop()), rng.uniform(0.38, 0.55)
    where: dict[str, Any] = {
        "position": [rng.uniform(0.24, 0.3), rng.uniform(-0.06, 0.06)],
        "yaw": rng.uniform(-0.2, 0.2),
    }
    if rng.random() < 1 / 2:
        size = [rng.uniform(0.035, 0.06), length, rng.uniform(0.035, 0.06)]
        shop.add("load", "small down", size=size, mass=rng.uniform(3.6, 5.2), **where)
    else:
        size = [rng.uniform(0.17, 0.22), length, rng.uniform(0.035, 0.055)]
        shop.add("load", "small down container", shape="tray", size=size, mass=rng.uniform(1.0, 3.8), **where)
        for name in (f"thing{number}" for number in range(rng.integers(0, 4))):
            shop.add(name, "", shape="cylinder", size=[0.045, 0.045, rng.uniform(0.04, 0.07)], mass=0.15)
            shop.init.append(f"(in {name} load)")
            shop.goal.append(f"(in {name} load)")
    stand = {
        "size": [0.26, length + 0.06, rng.uniform(0.03, 0.14)],
        "position": [0.61, rng.uniform(-0.05, 0.05)],
    }
    shop.add("stand", "surface", shape="counter", **stand)
    shop.goal.append("(on load stand)")
    return shop


def sorting(rng: Generator) -> Workshop:
    """Eight things go into two bins. One Panda at the origin reaches them all, and so can do it alone."""
    shop = Workshop()
    for number, x in enumerate((0.34, 0.56)):
        shop.add(f"bin{number}", "container", shape="bin", size=[0.19, 0.24, 0.04], position=[x, 0.0])
    spots = [(x, side * y) for x in (0.36, 0.5) for y in (0.26, 0.4) for side in (1, -1)]
    for number, (spot, goal) in enumerate(zip(spots, rng.permutation(8) % 2, strict=True)):
        keys = {
            "shape": str(rng.choice(["box", "cylinder"])),
            "size": [*[rng.uniform(0.03, 0.045)] * 2, 0.04],
        }
        shop.add(f"thing{number}", "small down", position=spot, jitter=0.025, yaw_jitter=3.14, **keys)
        shop.goal.append(f"(in thing{number} bin{goal})")
    return shop


def _with_hands() -> Workshop:
    shop = Workshop(
        _DOMAIN, _BINDING, init=[f"({word} {hand})" for hand in _SIDES for word in ("hand", "free")]
    )
    shop.bodiless += _SIDES
    return _on_the_dual_panda(shop)


def _on_the_dual_panda(shop: Workshop) -> Workshop:
    shop.robot = "dual-panda"
    return shop


def _on_the_side(rng: Generator, hand: str) -> list[float]:
    return [rng.uniform(0.45, 0.55), _SIDES[hand] * rng.uniform(0.42, 0.52)]


def _thing(rng: Generator) -> dict[str, Any]:
    shape, width = str(rng.choice(["baton", "box", "cylinder", "bottle"])), rng.uniform(0.03, 0.05)
    if shape == "baton":
        return {"size": [rng.uniform(0.14, 0.24), width, rng.uniform(0.025, 0.04)]}
    return {"shape": shape, "size": [width, width, rng.uniform(0.04, 0.09) + 0.08 * (shape == "bottle")]}
