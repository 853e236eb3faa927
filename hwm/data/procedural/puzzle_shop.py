"""The domain of generated tasks that picking and placing do not solve. Its PDDL knows no answer to any."""

from __future__ import annotations

import math
from typing import Any

from numpy.random import Generator

from hwm.data.procedural.workshop import COMMON_BINDING, Workshop

_DOMAIN = """(define (domain workshop) (:requirements :adl)
  (:predicates (down ?x) (on ?x ?y) (in ?x ?y) (held ?x) (idle) (lying ?x)
               (item ?x) (surface ?x) (container ?x) (tall ?x) (broom ?x) (bit ?x))
  (:action lift :parameters (?x) :precondition (and (item ?x) (down ?x) (idle))
    :effect (and (held ?x) (not (down ?x)) (not (idle))))
  (:action take :parameters (?x ?y) :precondition (and (item ?x) (on ?x ?y) (idle))
    :effect (and (held ?x) (not (on ?x ?y)) (not (idle))))
  (:action drop :parameters (?x) :precondition (held ?x) :effect (and (down ?x) (idle) (not (held ?x))))
  (:action put :parameters (?x ?y) :precondition (and (held ?x) (surface ?y))
    :effect (and (on ?x ?y) (idle) (not (held ?x))))
  (:action stow :parameters (?x ?y) :precondition (and (held ?x) (container ?y))
    :effect (and (in ?x ?y) (idle) (not (held ?x))))
  (:action lay :parameters (?x) :precondition (and (tall ?x) (idle)) :effect (lying ?x))
  (:action gather :parameters (?b ?y) :precondition (and (broom ?b) (held ?b) (surface ?y))
    :effect (forall (?x) (when (bit ?x) (and (on ?x ?y) (not (down ?x)))))))
"""
_BINDING = COMMON_BINDING + '"(lying ?x)" = "lying ?x"\n'
WIDE_TABLE = {"size": [2.2, 2.0], "position": [0.6, 0.0]}
"""No edge of it is in reach."""


def puzzle_shop(**tables: dict[str, Any]) -> Workshop:
    return Workshop(_DOMAIN, _BINDING, tables=tables)


def facing(rng: Generator, near: float, far: float, widest: float = 0.4) -> dict[str, Any]:
    """A place in front of the robot, with its x about away from it."""
    bearing, distance = rng.uniform(-widest, widest), rng.uniform(near, far)
    position = [distance * math.cos(bearing), distance * math.sin(bearing)]
    return {"position": position, "yaw": bearing + rng.uniform(-0.2, 0.2)}


def unsure(lightest: float, heaviest: float, smoothest: float, roughest: float) -> dict[str, float]:
    return {"mass.min": lightest, "mass.max": heaviest, "friction.min": smoothest, "friction.max": roughest}
