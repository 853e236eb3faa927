"""Moves that are invented under a roof or beside a wall, where a hand that points down does not fit."""

import math

import numpy as np
import pytest

import hwm
from hwm.data.procedural.puzzle_shop import puzzle_shop
from hwm.imagination.legs import cut

SHELF = {"shape": "shelf", "size": [0.17, 0.29, 0.2], "position": [0.68, 0.0], "yaw": 0}


def from_the_shelf(folder, size, position):
    shop = puzzle_shop()
    shop.add("shelf", "", **SHELF)
    shop.add("thing", "item", size=size, relative_to="shelf", position=position)
    shop.add("mat", "surface", shape="pad", size=[0.16, 0.16, 0.002], position=[0.44, 0.05])
    shop.init.append("(in thing shelf)")
    shop.goal = ["(on thing mat)"]
    shop.domain = shop.domain.replace(
        "(:action lay",
        """(:action fetch :parameters (?x ?y ?z) :precondition (and (in ?x ?y) (surface ?z))
             :effect (and (on ?x ?z) (not (in ?x ?y))))
           (:action lay""",
    )
    domain, problem = shop.write(folder)
    with problem.with_suffix(".toml").open("a") as scene:
        for side in (1, -1):  # The default cameras do not see under its roof.
            scene.write(f"[[camera]]\nposition = [0, {0.4 * side}, 0.5]\ntarget = [0.5, 0, 0]\n")
    result = hwm.run(hwm.load(domain, problem), timeout=120)
    assert result.success and not result.harm and not result.violations, result.failure
    return [move for step in result.steps for move in step["moves"]]


def test_what_is_too_wide_to_grasp_is_drawn_out_of_a_shelf(tmp_path):
    assert from_the_shelf(tmp_path, [0.095, 0.1, 0.03], [-0.015, 0]) == ["invent a move: on thing mat"]


def test_what_stands_by_a_wall_is_moved_only_until_it_can_be_grasped(tmp_path):
    moves = from_the_shelf(tmp_path, [0.04, 0.04, 0.03], [-0.02, 0.105])
    assert moves[:2] == ["invent a move: thing can be grasped", "grasp thing"]


@pytest.mark.parametrize(
    ("share", "count", "end"), [(0.2, 1, (1.4, 0, 0)), (0.5, 2, (3, 0.5, 0)), (1, 2, (3, 4, 0))]
)
def test_a_way_is_cut_short_and_not_shrunk(share, count, end):
    legs = cut(np.array([[3.0, 0, 0, 0, 0, 0], [0, 4.0, 0, 0, 0, 0]]), share)
    assert len(legs) == count and math.dist(legs.sum(axis=0)[:3], end) < 1e-6
