"""Dead ends that it is too early to believe in. The agent goes on as far as one of those, and looks again."""

from __future__ import annotations

from collections.abc import Sequence

from hwm.planning.heaps import heap_of
from hwm.planning.motion_plan import Rejection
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
    return _was_shut_in(scene, now, then, name, blockers) or _is_deep_in_a_heap(scene, now, moves, index)


def _was_shut_in(scene: Scene, now: Belief, then: Belief, name: str, blockers: set[str]) -> bool:
    """It may have been seen only through a crack, and so may only seem too near a wall."""
    return any(
        blockers == {holder}
        and is_closed(scene, now, holder)
        and not is_closed(scene, then, holder)
        and inside(scene, now, name, holder)
        for holder in scene.jointed
    )


def _is_deep_in_a_heap(scene: Scene, now: Belief, moves: Sequence[Move], index: int) -> bool:
    """The grasps before it will have stirred what hems it in."""
    heap = heap_of(scene, now, [moves[index], *moves])
    return any(move.takes and move.subject in heap[1:] for move in moves[:index])
