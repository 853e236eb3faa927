import functools
import itertools
import random

import networkx
import pytest

from hwm.symbolic.actions import Action
from hwm.symbolic.obstructions import Obstruction
from hwm.symbolic.order import dependency_graph, reorderings, resume
from hwm.symbolic.plan_file import parse_plan as steps
from hwm.symbolic.repair import repair
from hwm.symbolic.validation import validate

PAIRS = steps("(lift b) (put b a) (lift d) (put d c) (lift f) (put f e)")


@pytest.fixture
def pairs(blocks):
    return blocks("abcdef", ["ab", "cd", "ef"])


def after(task, plan):
    return functools.reduce(task.apply, plan, task.init)


def test_every_order_that_the_graph_allows_is_valid(read, courier, planner):
    task = read(*courier)
    plan = planner.solve(task)
    orders = list(itertools.islice(networkx.all_topological_sorts(dependency_graph(task, plan)), 100))
    assert len(orders) > 1
    assert not any(validate(task, [plan[index] for index in order]) for order in orders)


def test_one_hand_makes_the_graph_a_chain(pairs):
    assert sorted(dependency_graph(pairs, PAIRS).edges) == [(index, index + 1) for index in range(5)]


@pytest.mark.parametrize(
    ("world", "done", "expected"),
    [
        (PAIRS[:2], 2, PAIRS[2:]),
        (PAIRS[:2], 3, PAIRS[2:]),  # d fell out of the hand.
        (PAIRS[:2] + PAIRS[4:], 2, PAIRS[2:4]),  # Someone helped.
        (PAIRS[2:4], 4, PAIRS[:2] + PAIRS[4:]),  # Someone took b down.
        (PAIRS[2:5], 5, PAIRS[5:] + PAIRS[:2]),  # The same, while f is in the hand.
        (PAIRS, 3, ()),
        (steps("(lift b) (put b c)"), 2, None),
    ],
)
def test_resuming_skips_and_redoes_steps(world, done, expected, pairs):
    assert resume(pairs, after(pairs, world), PAIRS, done) == expected


def test_resuming_respects_obstructions(blocks):
    task, plan = blocks("abc", ["ba"]), steps("(lift c) (drop c) (lift a) (put a b)")
    blocked = Obstruction(frozenset(plan[2:3]), frozenset(plan[:1]))
    assert resume(task, task.init, plan, 2) == plan[2:]
    assert resume(task, task.init, plan, 2, [blocked]) == plan
    assert resume(task, task.init, plan, 2, [Obstruction(blocked.blocked, frozenset())]) is None


def test_reorderings_are_other_valid_orders(pairs, blocks):
    orders = reorderings(pairs, pairs.init, PAIRS, 3)
    assert len({PAIRS, *orders}) == 4
    assert [order[0] for order in orders[:2]] == [PAIRS[2], PAIRS[4]]
    assert all(sorted(order) == sorted(PAIRS) and not validate(pairs, order) for order in orders)
    tower = blocks("abc", ["abc"])
    assert not reorderings(tower, tower.init, steps("(lift b) (put b a) (lift c) (put c b)"), 3)


def test_one_fault_is_repaired_with_one_edit(shuffled, planner):
    task, rng = shuffled(8), random.Random(0)
    plan = planner.solve(task)
    for at in range(0, len(plan), 3):
        for fault in ((), (Action("fly", ("b0",)),), (rng.choice(list(task.ground_actions())),)):
            repaired = repair(task, plan[:at] + fault + plan[at + 1 :], planner)
            assert not validate(task, repaired)
            assert len(set(plan) - set(repaired)) <= 1


def test_a_valid_plan_is_left_alone_even_if_it_is_long(pairs, planner):
    plan = steps("(lift a) (drop a)") + PAIRS
    assert repair(pairs, plan, planner) == plan


def test_half_a_plan_is_kept_and_finished(shuffled, planner):
    task = shuffled(14)
    half = planner.solve(task)[:20]
    repaired = repair(task, half, planner)
    assert repaired[:20] == half
    assert not validate(task, repaired)


def test_an_unsolvable_task_has_no_repair(blocks, planner):
    assert repair(blocks("ab", ["aba"]), steps("(lift a)"), planner) is None
