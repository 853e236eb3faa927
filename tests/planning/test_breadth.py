"""More `--loops` than usual make a search that gave up go on for longer, and fewer change none of them."""

import pytest

from hwm.episode.choices import MAX_LOOPS
from hwm.episode.settings import Settings
from hwm.keyframes.sampler import samplers
from hwm.planning.options import Options
from hwm.planning.refinement import Refiner

CUBE = ("box", (0.04, 0.04, 0.04), (0.5, -0.2, 0.02))
FULL_PAD = {
    "pad": ("pad", (0.06, 0.06, 0.002), (0.5, 0.2, 0.001)),
    "wall": ("box", (0.05, 0.05, 0.05), (0.5, 0.2, 0.027)),
}
SMALL_BIN = {"bin": ("bin", (0.035, 0.035, 0.04), (0.5, 0.2, 0.02))}


def poses_tried(place, fact, loops):
    breadth = Settings(loops=loops).breadth
    options = Options(place.scene, place.skills, place.checker, samplers(place.skills)[:1], breadth=breadth)
    return (
        Refiner(place.scene, options, breadth)
        .refine(place.belief, place.moves(fact), backtracks=1)
        .dead_end.poses_tried
    )


@pytest.mark.parametrize(("things", "fact"), [(FULL_PAD, "on cube pad"), (SMALL_BIN, "in cube bin")])
def test_a_search_for_room_goes_on_for_longer(desk, things, fact):
    place = desk(cube=CUBE, **things)
    short, usual, long = (len(poses_tried(place, fact, loops)) for loops in (1, None, 4))
    assert short == usual < long


def test_no_longer_search_is_offered_where_there_is_none():
    assert "`--loops 6` or more" in Settings(loops=5).breadth.advice
    assert "is the longest search" in Settings(loops=MAX_LOOPS).breadth.advice
