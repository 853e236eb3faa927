"""A move may only have to end a fact, as in "not in the bin". It then has a relation, and no target."""

import pytest

from hwm.world.relations import Fact
from hwm.world.subgoal import Move


@pytest.mark.parametrize(
    "fact",
    [
        Fact("in", ("cube", "bin"), True),
        Fact("on", ("cube", "bin"), True),
        Fact("in", ("cube", "cube")),
        Fact("on", ("cube", "cube")),
    ],
    ids=str,
)
def test_it_is_refined_or_found_to_be_a_dead_end(desk, fact):
    place = desk(
        cube=("box", (0.04, 0.04, 0.04), (0.5, -0.2, 0.02)), bin=("bin", (0.2, 0.2, 0.04), (0.5, 0.2, 0.02))
    )
    move = Move("place", "cube", None, fact.relation, effects=(fact,), held_before="cube")
    refinement = place.refiner.refine(place.belief, [*place.moves("holding cube"), move], backtracks=1)
    assert (refinement.dead_end is None) == fact.negated
    assert str(move) == f"place cube, {fact}"
