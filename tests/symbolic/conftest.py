import random
from pathlib import Path

import pytest

from hwm.symbolic.planner import Planner
from hwm.symbolic.reader import read_task

BLOCKS = """(define (domain stacking)
  (:predicates (on ?x ?y) (down ?x) (top ?x) (idle) (held ?x))
  (:action lift :parameters (?x)
    :precondition (and (top ?x) (down ?x) (idle))
    :effect (and (held ?x) (not (top ?x)) (not (down ?x)) (not (idle))))
  (:action drop :parameters (?x)
    :precondition (held ?x)
    :effect (and (down ?x) (top ?x) (idle) (not (held ?x))))
  (:action take :parameters (?x ?y)
    :precondition (and (top ?x) (on ?x ?y) (idle))
    :effect (and (held ?x) (top ?y) (not (top ?x)) (not (on ?x ?y)) (not (idle))))
  (:action put :parameters (?x ?y)
    :precondition (and (held ?x) (top ?y))
    :effect (and (on ?x ?y) (top ?x) (idle) (not (held ?x)) (not (top ?y)))))
"""

# Quantifiers, conditional effects, equality, negation, a type hierarchy and a constant.
COURIER = """(define (domain courier)
  (:requirements :adl)
  (:types place parcel - object fragile - parcel)
  (:constants depot - place)
  (:predicates (here ?p - place) (lies ?x - parcel ?p - place) (loaded ?x - parcel) (shut ?p - place))
  (:action drive :parameters (?from ?to - place)
    :precondition (and (here ?from) (not (= ?from ?to))
                       (imply (shut ?to) (forall (?x - fragile) (not (loaded ?x)))))
    :effect (and (here ?to) (not (here ?from))
                 (forall (?x - parcel) (when (loaded ?x) (and (lies ?x ?to) (not (lies ?x ?from)))))))
  (:action load :parameters (?x - parcel)
    :precondition (and (not (loaded ?x)) (exists (?p - place) (and (here ?p) (lies ?x ?p))))
    :effect (loaded ?x))
  (:action unload :parameters (?x - parcel) :precondition (loaded ?x) :effect (not (loaded ?x)))
  (:action unlock :parameters (?p - place) :precondition (or (here depot) (here ?p)) :effect (not (shut ?p))))
"""
ROUND = """(define (problem round) (:domain courier)
  (:objects shop home - place book - parcel vase - fragile)
  (:init (here depot) (lies book depot) (lies vase shop) (shut home))
  (:goal (and (here depot) (forall (?x - parcel) (lies ?x home)))))
"""


@pytest.fixture(scope="session")
def planner():
    return Planner()


@pytest.fixture(scope="session")
def forms():
    return Path(__file__).parent / "forms"


@pytest.fixture(scope="session")
def base(forms):
    """The text of the smallest domain and problem."""
    return tuple((forms / "base" / f"{kind}.pddl").read_text() for kind in ("domain", "problem"))


@pytest.fixture(scope="session")
def courier():
    return COURIER, ROUND


@pytest.fixture(scope="session")
def read(tmp_path_factory):
    """Read a task from two texts."""
    folder = tmp_path_factory.mktemp("pddl")

    def read(domain, problem):
        for kind, text in (("domain", domain), ("problem", problem)):
            (folder / f"{kind}.pddl").write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_task(folder / "domain.pddl", folder / "problem.pddl")

    return read


@pytest.fixture(scope="session")
def blocks(read):
    """Make a blocks task from towers, each listed from the bottom up."""

    def stacked(towers):
        return " ".join(f"(on {x} {y})" for tower in towers for y, x in zip(tower, tower[1:], strict=False))

    def blocks(start, goal):
        objects = " ".join(name for tower in start for name in tower)
        ends = " ".join(f"(down {tower[0]}) (top {tower[-1]})" for tower in start)
        return read(
            BLOCKS,
            f"(define (problem p) (:domain stacking) (:objects {objects})"
            f" (:init (idle) {ends} {stacked(start)}) (:goal (and {stacked(goal)})))",
        )

    return blocks


@pytest.fixture(scope="session")
def shuffled(blocks):
    """Make a task that turns two random towers into one."""

    def shuffled(count, seed=0):
        rng, names = random.Random(seed), [f"b{index}" for index in range(count)]
        start = rng.sample(names, count)
        return blocks([start[: count // 2], start[count // 2 :]], [rng.sample(names, count)])

    return shuffled
