"""What a rollout is asked about, and what a move is not to blame for."""

from dataclasses import replace

from hwm.world.subgoal import INVENTED, Move

CUBE = (0.04, 0.04, 0.04)


def test_a_thing_whose_support_is_unseen_does_not_fault_every_stroke(desk):
    place = desk(a=("box", CUBE, (0.45, -0.2, 0.02)), aloft=("box", CUBE, (0.5, 0.4, 0.08)))
    found = place.refiner.refine(place.belief, [Move(INVENTED, "a", purpose="aside")])
    assert found.dead_end is None and not found.motion_plans[0].harm
    assert found.motion_plans[0].end.poses["a"].distance(place.belief.poses["a"]) > 0.02


def test_a_thing_that_falls_only_in_the_imagination_is_still_taken(desk):
    place = desk(aloft=("box", CUBE, (0.5, 0.1, 0.2)))
    found = place.refiner.refine(place.belief, place.moves("holding aloft"))
    assert found.dead_end is None and not found.motion_plans[0].harm


def test_a_motion_is_rolled_out_again_only_if_something_has_moved(desk):
    place = desk(a=("box", CUBE, (0.5, 0.1, 0.02)), b=("box", CUBE, (0.5, 0.3, 0.02)))
    twin, moves, belief = place.checker.collisions.twin, place.moves("holding a"), place.belief
    plans, before = place.refiner.refine(belief, moves).motion_plans, twin.rollouts
    assert (
        place.refiner.refine(replace(belief), moves, hints=plans).motion_plans and twin.rollouts == before > 0
    )
    moved = replace(belief, poses={**belief.poses, "b": belief.poses["b"].shifted((0, -0.01, 0))})
    assert place.refiner.refine(moved, moves, hints=plans).motion_plans and twin.rollouts > before


def test_a_thing_is_set_on_one_whose_low_support_is_unseen(desk):
    place = desk(a=("box", CUBE, (0.45, -0.2, 0.02)), aloft=("box", (0.1, 0.1, 0.02), (0.5, 0.2, 0.03)))
    found = place.refiner.refine(place.belief, place.moves("on a aloft"))
    assert found.dead_end is None and not any(way.harm for way in found.motion_plans)
