"""A shallow dish has no firm grasp. Where no push gets it to its place, it is carried by its lip."""

import math

import numpy as np

import hwm

DOMAIN = """(define (domain dishes) (:predicates (lying ?x) (on ?x ?y))
  (:action put :parameters (?x ?y) :precondition (lying ?x) :effect (and (on ?x ?y) (not (lying ?x)))))"""
BINDING = '[predicates]\n"(lying ?x)" = "on ?x table"\n"(on ?x ?y)" = "on ?x ?y"\n'
PROBLEM = "(define (problem up) (:domain dishes) (:objects dish stand) (:init (lying dish)) (:goal (on dish stand)))"
SCENE = """
[objects.dish]
file = "dish.urdf"
mass = {mass}
position = [0.45, -0.2]
jitter = 0
[objects.stand]
shape = "counter"
size = [0.3, 0.3, 0.08]
position = [0.5, 0.25]
"""
POST = '[objects.{}]\nshape = "box"\nsize = [0.04, 0.04, 0.14]\nposition = [{}, {}]\njitter = 0\n'
WALL, STAVES = 0.005, 16


def dish(radius, slope):
    """A flat floor, and a lip that rises from halfway out."""
    foot, length = radius / 2, radius / 2 / math.cos(slope)
    width, height = 2 * radius * math.tan(math.pi / STAVES), WALL / 2 + length / 2 * math.sin(slope)
    solids = [(f'<cylinder radius="{foot}" length="{WALL}"/>', f"0 0 {WALL / 2}", "0 0 0")]
    for turn in np.linspace(0, math.tau, STAVES, endpoint=False):
        place = f"{1.5 * foot * math.cos(turn)} {1.5 * foot * math.sin(turn)} {height}"
        solids.append((f'<box size="{length} {width} {WALL}"/>', place, f"0 {-slope} {turn}"))
    links = "".join(
        f'<collision><origin xyz="{place}" rpy="{angles}"/><geometry>{solid}</geometry></collision>'
        for solid, place, angles in solids
    )
    return f'<robot name="dish"><link name="dish">{links}</link></robot>'


def task(folder, radius, degrees, mass, posts=()):
    """`posts` are the places of loose things that stand about."""
    names = [f"post{number}" for number in range(len(posts))]
    standing = "".join(POST.format(name, *place) for name, place in zip(names, posts, strict=True))
    files = {
        "domain.pddl": DOMAIN,
        "binding.toml": BINDING,
        "problem.pddl": PROBLEM.replace("dish stand) (:init", f"dish stand {' '.join(names)}) (:init"),
        "problem.toml": SCENE.format(mass=mass) + standing,
        "dish.urdf": dish(radius, math.radians(degrees)),
    }
    for name, text in files.items():
        (folder / name).write_text(text)
    return hwm.load(folder / "domain.pddl", folder / "problem.pddl")


def test_a_plate_is_lifted_onto_a_stand(tmp_path):
    result = hwm.run(task(tmp_path, 0.07, 20, 0.1), predictor="sampled")
    assert result.success and not result.violations, result.failure
    assert "grasp dish by its lip" in result.steps[0]["moves"]


def test_what_stands_beside_its_lip_is_first_set_aside(tmp_path):
    turns = np.linspace(0, math.tau, 6, endpoint=False)
    posts = [(0.45 + 0.104 * math.cos(turn), -0.2 + 0.104 * math.sin(turn)) for turn in turns]
    result = hwm.run(task(tmp_path, 0.07, 20, 0.1, posts), predictor="sampled")
    moves = result.steps[0]["moves"]
    assert result.success and moves[1].endswith("out of the way") and "grasp dish by its lip" in moves, moves
