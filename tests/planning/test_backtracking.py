"""The refiner's search, over options that are made up here."""

from dataclasses import replace
from types import SimpleNamespace

import pytest

from hwm.geometry.pose import Pose
from hwm.planning.candidates import alike_grips
from hwm.planning.motion_plan import Rejection
from hwm.planning.query import Query
from hwm.planning.refinement import Refiner, _Choice, _culprits
from hwm.world.subgoal import Placement

CUBE = (0.04, 0.04, 0.04)


class Scripted:
    """Three options for each move. `objection` sees the choices so far, and names what blocks the next move."""

    def __init__(self, objection):
        self.objection, self.asked = objection, []

    def of(self, query):
        self.asked.append(str(query.move))
        if (blockers := self.objection(str(query.move), query.state.travel)) is not None:
            query.rejections.append(Rejection("collision", frozenset(blockers)))
            return
        for choice in range(3):
            end = replace(query.state, travel={**query.state.travel, str(query.move): choice})
            yield SimpleNamespace(move=replace(query.move, spot=Placement(Pose())), end=end)


@pytest.fixture
def refine(desk):
    place = desk(**{name: ("box", CUBE, (0.5, 0.1 * k, 0.02)) for k, name in enumerate("abc")})

    def run(objection, **more):
        options, moves = Scripted(objection), place.moves("on a table", "on b table", "on c table")
        return Refiner(place.scene, options).refine(place.belief, moves, **more), options.asked

    return run


def test_a_place_that_fails_is_tried_with_another_grasp(refine):
    found, _ = refine(
        lambda move, so_far: () if move == "place b on table" and so_far["grasp b"] < 2 else None
    )
    assert found.dead_end is None and found.motion_plans[-1].end.travel["grasp b"] == 2


def test_it_jumps_back_to_the_placement_of_what_is_in_the_way(refine):
    found, asked = refine(
        lambda move, so_far: "a" if move == "grasp c" and not so_far["place a on table"] else None
    )
    chosen = found.motion_plans[-1].end.travel
    assert found.dead_end is None and chosen["place a on table"] == 1
    assert chosen["grasp b"] == chosen["place b on table"] == 0 and asked.count("grasp c") == 2


def test_what_no_earlier_choice_can_help_is_a_dead_end_at_once(refine):
    found, asked = refine(lambda move, _: ["wall"] if move == "grasp c" else None)
    assert found.dead_end.index == 4 and len(found.motion_plans) == 4 and len(asked) == 5


def test_a_horizon_ends_the_search(refine):
    found, asked = refine(lambda move, _: ["wall"] if move == "grasp c" else None, horizon=3)
    assert found.dead_end is None and len(found.motion_plans) == len(asked) == 3


def test_a_grasp_that_has_failed_is_not_tried_again_as_it_was(desk):
    place = desk(a=("box", (0.04, 0.04, 0.04), (0.5, 0, 0.02)))
    moves, hands = place.moves("holding a"), []
    for _ in range(4):
        (motion_plan,) = place.refiner.refine(place.belief, moves).motion_plans
        hands.append(motion_plan.candidate.keyframes[1].gripper)
        place.refiner.options.note_failure(place.belief, motion_plan)
    assert not any(alike_grips(a, b) for k, a in enumerate(hands) for b in hands[:k])


@pytest.mark.parametrize(("cause", "culprits"), [("no-path", {1}), ("unreachable", set())])
def test_with_no_path_the_move_before_may_have_trapped_the_arm(desk, cause, culprits):
    place = desk(
        a=("box", CUBE, (0.5, 0.2, 0.02)),
        b=("box", CUBE, (0.5, -0.2, 0.02)),
        pad=("pad", (0.1, 0.1, 0.002), (0.6, 0, 0.001)),
    )
    moves = place.moves("on a pad", "holding b")
    first, second, last = (_Choice(Query(place.belief, move), iter(())) for move in moves)
    last.query.rejections.append(Rejection(cause))
    assert _culprits(moves, [first, second], last) == culprits
