"""Many small things to one place: by the handful, ahead of a blade, and out of a heap."""

import json
from dataclasses import replace

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.geometry import catalog
from hwm.geometry.parts import Part
from hwm.geometry.pose import Pose
from hwm.planning.heaps import heap_of
from hwm.robot.arm import hand_rotation
from hwm.robot.robot_file import load_robot
from hwm.sampling.blades import blades_of
from hwm.world.subgoal import Move

DOMAIN = """(define (domain tidy) (:requirements :typing) (:types bit place tool)
  (:predicates (lying ?x - bit) (held ?x - bit) (free) (at ?x - bit ?p - place) (counted ?x - bit))
  (:action take :parameters (?x - bit) :precondition (and (lying ?x) (free))
    :effect (and (held ?x) (not (lying ?x)) (not (free))))
  (:action put :parameters (?x - bit ?p - place) :precondition (held ?x)
    :effect (and (at ?x ?p) (free) (not (held ?x)) EXTRA)))"""
BINDING = """[predicates]
"(lying ?x)" = "on ?x GROUND"
"(held ?x)" = "holding ?x"
"(free)" = "hand-empty"
"(at ?x ?p)" = "in ?x ?p"
"""


def tidying(folder, places, size, scene, extra="", ground="table", mass=0.005):
    names = [f"b{k}" for k in range(len(places))]
    lying, there = (" ".join(form.format(x) for x in names) for form in ("(lying {})", "(at {} goal)"))
    scene += f"[types.bit]\nsize = {[size] * 3}\nmass = {mass}\n"
    scene += "".join(f"[objects.{x}]\nposition = {at}\n" for x, at in zip(names, places, strict=True))
    objects = f"{' '.join(names)} - bit goal - place {'board - tool' * ('board' in scene)}"
    texts = {
        "domain.pddl": DOMAIN.replace("EXTRA", extra),
        "binding.toml": BINDING.replace("GROUND", ground),
        "problem.pddl": f"""(define (problem p) (:domain tidy) (:objects {objects})
            (:init (free) {lying}) (:goal (and {there})))""",
        "problem.toml": scene,
    }
    for name, text in texts.items():
        (folder / name).write_text(text)
    return hwm.load(folder / "domain.pddl", folder / "problem.pddl")


def grid(x, y, columns, rows, pitch):
    return [[round(x + pitch * i, 3), round(y + pitch * j, 3)] for i in range(columns) for j in range(rows)]


def moves_of(result):
    return [move for step in result.steps for move in step["moves"]]


BIN = '[objects.goal]\nshape = "bin"\nsize = [0.2, 0.2, 0.05]\nposition = [0.5, 0.2]\n'
BEADS = grid(0.45, -0.2, 4, 3, 0.018)


def test_tiny_things_that_lie_close_go_by_the_handful_and_the_terminal_says_so(tmp_path, capsys):
    tidying(tmp_path, BEADS, 0.01, BIN)
    files = [str(tmp_path / name) for name in ("domain.pddl", "problem.pddl")]
    assert main(["run", *files, "--perception", "state", "--out", str(tmp_path / "run")]) == 0
    assert "take 12 things to goal by the handful" in "".join(capsys.readouterr())
    result = json.loads((tmp_path / "run" / "result.json").read_text())
    moves = [move for step in result["steps"] for move in step["moves"]]
    assert set(moves) == {"take 12 things to goal by the handful"} and len(moves) < 12
    assert not result["harm"] and not result["breaches"]


@pytest.mark.parametrize(("extra", "invention"), [("(counted ?x)", True), ("", False)])
def test_they_go_one_by_one_if_an_action_means_more_or_nothing_is_to_be_invented(tmp_path, extra, invention):
    problem = tidying(tmp_path, grid(0.42, -0.25, 4, 3, 0.035), 0.01, BIN, extra, mass=0.02)
    result = hwm.run(problem, perception="state", invention=invention, timeout=120)
    assert result.success and not any("handful" in move for move in moves_of(result)), result.failure


@pytest.mark.parametrize(("size", "mass"), [(0.01, 0.001), (0.016, 0.004), (0.03, 0.002)])
def test_a_thing_of_a_few_grams_stays_in_the_fingers(tmp_path, size, mass):
    result = hwm.run(tidying(tmp_path, [[0.45, -0.2]], size, BIN, mass=mass), perception="state", timeout=120)
    assert result.success and not any(step["troubles"] for step in result.steps), result.failure


def test_a_base_sweeps_things_across_a_floor_and_puts_the_tool_down(tmp_path):
    scene = """robot = "mobile-panda"
        [room]
        size = [5, 4]
        [objects.goal]
        shape = "region"
        size = [0.5, 0.5, 0.1]
        position = [1.0, 0.9]
        [objects.board]
        size = [0.3, 0.02, 0.06]
        mass = 0.1
        position = [0.6, -0.9]
        """
    problem = tidying(tmp_path, grid(0.95, -0.3, 3, 2, 0.07), 0.025, scene, ground="floor")
    result = hwm.run(problem, perception="state", timeout=120)
    assert result.success and not result.breaches, result.failure
    own = [move for move in moves_of(result) if not move.startswith("drive")]
    assert own[0] == "grasp board to sweep with" and own[-1] == "place board on floor"
    assert set(own[1:-1]) == {"sweep 6 things to goal with board"} and len(own[1:-1]) <= 3


def test_the_blades_of_a_broom_are_its_head_however_it_lies():
    head, handle = Part("box", (0.3, 0.02, 0.04)), Part("box", (0.02, 0.02, 0.6), Pose.at((0, 0, 0.32)))
    broom = replace(catalog.box(np.array([0.3, 0.02, 1.24])), parts=(head, handle))
    assert sorted(round(x.middle.rotation[1, 0]) for x in blades_of(broom, Pose())) == [-1, 1]
    (blade,) = blades_of(broom, Pose.of((0, 0, 0), np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0.0]])))
    assert blade.width == pytest.approx(0.3) and blade.middle.rotation[:, 0] == pytest.approx((0, 0, -1))


def test_pads_close_on_a_long_thing_anywhere_along_it():
    gripper, pole = load_robot("panda").gripper, catalog.box(np.array([1.5, 0.02, 0.03]))
    hands = (Pose.at((x, 0, 0)) @ hand_rotation(0.0) for x in np.linspace(-0.7, 0.7, 41))
    assert [gripper.closed_on(pole, hand.inverse(), 0.04)[0] for hand in hands] == pytest.approx([0.02] * 41)


@pytest.mark.parametrize(
    ("places", "count"),
    [
        ([(0.5 + 0.021 * (k % 3), 0.021 * (k // 3), 0.01) for k in range(6)], 6),
        ([(0.5 + 0.06 * (k % 3), 0.06 * (k // 3), 0.01) for k in range(6)], 0),
        ([(0.5, 0, 0.01 + 0.02 * k) for k in range(6)], 0),
    ],
)
def test_a_heap_is_neither_scattered_nor_a_tower(tabletop, places, count):
    scene, state = tabletop(**{f"b{k}": ("box", (0.02,) * 3, at) for k, at in enumerate(places)})
    assert len(heap_of(scene, state, [Move("grasp", f"b{k}", held_after=f"b{k}") for k in range(6)])) == count
