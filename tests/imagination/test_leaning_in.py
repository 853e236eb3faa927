"""Moves that are invented under a roof or beside a wall, where a hand that points down does not fit."""

import math

import numpy as np
import pytest

import hwm
from hwm.data.procedural.puzzle_shop import puzzle_shop
from hwm.imagination.legs import cut

_FETCH = """(:action fetch :parameters (?x ?y) :precondition (and (item ?x) (surface ?y) (idle))
    :effect (and (on ?x ?y) (not (down ?x))))
  (:action lay"""


def brought_to_a_mat(shop, folder):
    """The moves of a run that has one step for all of it, and so leaves open whether the thing is grasped."""
    shop.domain, shop.goal = shop.domain.replace("(:action lay", _FETCH), ["(on thing mat)"]
    shop.add("mat", "surface", shape="pad", size=[0.16, 0.16, 0.002], position=[0.44, 0.05])
    domain, problem = shop.write(folder)
    with problem.with_suffix(".toml").open("a") as scene:
        for side in (1, -1):  # The default cameras do not see under a roof.
            scene.write(f"[[camera]]\nposition = [0, {0.4 * side}, 0.5]\ntarget = [0.5, 0, 0]\n")
    result = hwm.run(hwm.load(domain, problem), timeout=120)
    assert result.success and not result.harm and not result.violations, result.failure
    return [move for step in result.steps for move in step["moves"]]


def test_what_is_too_wide_to_grasp_is_drawn_from_under_a_roof(tmp_path):
    shop = puzzle_shop()
    shop.obstacles["roof"] = {
        "shape": "box",
        "fixed": True,
        "size": [0.2, 0.6, 0.02],
        "position": [0.7, 0, 0.16],
    }
    shop.add("thing", "item down", size=[0.095, 0.1, 0.03], position=[0.66, 0])
    assert brought_to_a_mat(shop, tmp_path) == ["invent a move: on thing mat"]


def test_what_stands_by_the_wall_of_a_shelf_is_moved_only_until_it_can_be_grasped(tmp_path):
    shop = puzzle_shop()
    shop.add("shelf", "", shape="shelf", size=[0.17, 0.29, 0.2], position=[0.68, 0.0])
    shop.add("thing", "item", size=[0.04, 0.04, 0.03], relative_to="shelf", position=[-0.02, 0.105])
    shop.init.append("(in thing shelf)")
    assert brought_to_a_mat(shop, tmp_path)[:2] == ["invent a move: thing can be grasped", "grasp thing"]


@pytest.mark.parametrize(
    ("share", "count", "end"), [(0.2, 1, (1.4, 0, 0)), (0.5, 2, (3, 0.5, 0)), (1, 2, (3, 4, 0))]
)
def test_a_way_is_cut_short_and_not_shrunk(share, count, end):
    legs = cut(np.array([[3.0, 0, 0, 0, 0, 0], [0, 4.0, 0, 0, 0, 0]]), share)
    assert len(legs) == count and math.dist(legs.sum(axis=0)[:3], end) < 1e-6
