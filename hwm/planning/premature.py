"""Dead ends that it is too early to believe in. The agent goes on as far as one of those, and looks again."""

from __future__ import annotations

from collections.abc import Sequence

from hwm.planning.motion_plan import Rejection
from hwm.sampling.counts import FEW, SEVERAL
from hwm.world.relations import is_closed
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move
from hwm.world.supports import inside


def is_premature(
    scene: Scene,
    now: Belief,
    moves: Sequence[Move],
    index: int,
    then: Belief,
    rejections: Sequence[Rejection],
) -> bool:
    """Of the move of an index, which was refused in the imagined state `then`."""
    name = moves[index].subject
    blockers = {each for rejection in rejections for each in rejection.blockers} - {name}
    if not moves[index].takes:
        return False
    return _was_shut_in(scene, now, then, name, blockers) or _is_deep_in_a_pile(
        scene, now, moves, index, blockers
    )


def _was_shut_in(scene: Scene, now: Belief, then: Belief, name: str, blockers: set[str]) -> bool:
    """It may have been seen only through a crack, and so may only seem too near a wall."""
    return any(
        blockers == {holder}
        and is_closed(scene, now, holder)
        and not is_closed(scene, then, holder)
        and inside(scene, now, name, holder)
        for holder in scene.jointed
    )


def _is_deep_in_a_pile(
    scene: Scene, now: Belief, moves: Sequence[Move], index: int, blockers: set[str]
) -> bool:
    """All that hems it in is to be taken too, and the grasps before it will have stirred them."""
    name, loose = moves[index].subject, blockers.intersection(scene.movable)
    taken = [{move.subject for move in some if move.takes} for some in (moves[:index], moves[index:])]
    if name not in now.poses or len(loose) < FEW or not loose <= taken[1] - taken[0]:
        return False
    reach = SEVERAL * now.shape(scene, name).size.max()
    return any(now.poses[x].distance(now.poses[name]) < reach for x in taken[0] & now.poses.keys())
