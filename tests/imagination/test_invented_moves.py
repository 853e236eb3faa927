"""Tasks for which no skill was written, from their PDDL to the judge's verdict."""

import json
from pathlib import Path

import numpy as np
import pytest

import hwm
from hwm.cli.app import main
from hwm.data.procedural.puzzle_shop import puzzle_shop
from hwm.lab.procedural.puzzles import UNPRACTISED

CASES = Path(__file__).parents[1] / "cases"


def load(folder, **more):
    return hwm.load(folder / "domain.pddl", folder / "problem.pddl", **more)


def moves_of(result):
    return [move for step in result.steps for move in step["moves"]]


@pytest.mark.parametrize(
    ("problem", "shown"),
    [
        ("card", "card"),
        ("wall", "invent a move: box can be grasped"),
        ("toss", "invent a move: in cube bin"),
        ("rake", "invent a move with rake: cube can be grasped"),
        ("crumbs", "invent a move with broom: on c1 mat"),
        ("balance", "place bar on post"),
        ("cups", "place cup2 out of the way"),
    ],
)
def test_a_bundled_puzzle_is_done_and_its_moves_are_shown(problem, shown):
    result = hwm.run(f"puzzles/{problem}", seed=1, predictor="sampled")
    assert result.success and not result.harm and not result.violations, result.failure
    assert any(shown in move for move in moves_of(result)) and result.timing["rollouts"] > 0


@pytest.mark.parametrize(
    "case",
    [
        *(
            f"physics/{name}"
            for name in ("seesaw", "force-heap", "heap-lifts-with-load", "stick-button", "slim-bow-handle")
        ),
        *(f"physics/hidden-{name}" for name in ("behind-box", "in-wrong-drawer")),
        *(f"verdicts/bystander-{name}" for name in ("carried", "off-table", "toppled")),
    ],
)
def test_a_case_is_done_with_no_harm_and_no_trouble(case):
    result = hwm.run(load(CASES / case), predictor="sampled")
    assert result.success and not result.harm and not result.violations, result.failure
    assert not any(step["troubles"] for step in result.steps)


@pytest.mark.parametrize(
    ("case", "shown"),
    [
        ("physics/hinged-seesaw", "invent a move: on weight beam, level beam"),
        ("unseen/1/pull_the_serving_board", "invent a move by way of board: cup can be grasped"),
        ("unseen/1/keys_under_the_cabinet", "invent a move with ruler: keys can be grasped"),
        ("unseen/1/matchbox_slide", "invent a move: what tray hides can be seen"),
        ("unseen/1/drawer_that_will_not_shut", "place spray out of the way"),
        ("unseen/2/raise_the_webcam", "place tea-box under eye-level"),
        ("unseen/2/diving_board", "place weight on board"),
        ("unseen/2/unblock_the_security_camera", "push carton out of the way"),
        ("unseen/3/dice_from_the_shaker", "pour shaker tray"),
        ("unseen/3/lean_the_ladder", "place ladder near wall"),
        ("unseen/5/false_bottom", "place rose out of the way"),
        ("unseen/5/load_the_dishwasher", "open rack1"),
        ("unseen/5/interlocking_polycubes", "place zed at zed-place"),
    ],
)
def test_each_remedy_gets_past_the_dead_end_that_it_is_for(case, shown):
    result = hwm.run(load(CASES / case), predictor="sampled")
    assert result.success and shown in moves_of(result), result.failure


@pytest.mark.filterwarnings("error::hwm.errors.HwmWarning")  # The doll starts as it is written.
def test_a_hopeless_remedy_leaves_rollouts_for_the_later_ones():
    result = hwm.run(load(CASES / "unseen/2/seesaw_lift"), seed=10000)
    assert result.success and "invent a move with iron: in doll up-high" in moves_of(result), result.failure


def test_a_move_is_invented_for_a_relation_of_ones_own(tmp_path):
    (tmp_path / "domain.pddl").write_text(
        "(define (domain d) (:predicates (low ?x)) (:action lower :parameters (?x) :effect (low ?x)))"
    )
    (tmp_path / "problem.pddl").write_text(
        "(define (problem p) (:domain d) (:objects a) (:init) (:goal (low a)))"
    )
    (tmp_path / "binding.toml").write_text('[predicates]\n"(low ?x)" = "low ?x"')
    (tmp_path / "problem.toml").write_text("[objects.a]\nsize = [0.09, 0.1, 0.2]\nposition = [0.5, 0.1]")
    low = hwm.Relation(1, lambda scene, state, x: state.poses[x].position[2] < 0.06)
    result = hwm.run(load(tmp_path, relations={"low": low}), predictor="sampled")
    assert result.success and moves_of(result) == ["invent a move: low a"]


def test_what_can_only_do_harm_is_refused_with_the_picture(tmp_path):
    folder = CASES / "verdicts" / "bystander-toppled"
    files, out = [str(folder / name) for name in ("domain.pddl", "problem.pddl")], tmp_path / "run"
    assert main(["run", *files, "--predictor", "sampled", "--no-invention", "--out", str(out)]) == 3
    failure = json.loads((out / "result.json").read_text())["failure"]
    assert failure["kind"] == "harm" and "picture would" in failure["message"]
    assert "<img" in (out / "report.html").read_text()


def test_a_box_a_little_wider_than_the_hand_is_pushed_and_never_grasped(tmp_path):
    shop = UNPRACTISED["ledge"](np.random.default_rng(1))
    shop.objects["thing"]["size"] = [0.092, 0.0825, 0.095]
    result = hwm.run(hwm.load(*shop.write(tmp_path)), seed=1, predictor="sampled")
    assert result.success and not result.harm and not any(step["troubles"] for step in result.steps)


def test_a_thing_that_touches_an_obstacle_is_lifted_with_no_invented_move(tmp_path):
    shop = puzzle_shop()
    shop.obstacles["wall"] = {"shape": "box", "fixed": True, "size": [0.04, 0.4, 0.05], "position": [0.6, 0]}
    shop.add("thing", "item down", size=[0.04, 0.13, 0.12], position=[0.5599, 0], yaw=0)
    shop.goal = ["(held thing)"]
    result = hwm.run(hwm.load(*shop.write(tmp_path)), predictor="sampled", invention=False)
    assert result.success and not result.violations, result.failure


def test_a_drawer_is_shut_with_the_stick_that_the_domain_keeps_in_the_hand(tmp_path):
    files = {
        "domain.pddl": """(define (domain d) (:predicates (has ?t) (lies ?t) (shut ?d) (ajar ?d))
          (:action take :parameters (?t) :precondition (lies ?t) :effect (and (has ?t) (not (lies ?t))))
          (:action poke :parameters (?t ?d) :precondition (and (has ?t) (ajar ?d))
            :effect (and (shut ?d) (not (ajar ?d)))))""",
        "problem.pddl": "(define (problem p) (:domain d) (:objects stick box) (:init (lies stick) (ajar box))"
        " (:goal (shut box)))",
        "binding.toml": '[predicates]\n"(has ?t)" = "holding ?t"\n"(lies ?t)" = "on ?t table"\n'
        '"(shut ?d)" = "closed ?d"\n"(ajar ?d)" = "open ?d"',
        "problem.toml": "[objects.stick]\nsize = [0.3, 0.025, 0.025]\nposition = [0.4, -0.25]\n"
        '[objects.box]\nshape = "drawer"\nposition = [0.8, 0.1]',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    result = hwm.run(load(tmp_path))
    assert result.success and "invent a move with stick: closed box" in moves_of(result), result.failure
