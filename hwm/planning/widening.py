"""Pulling a drawer further out, where it counts as open and yet leaves the hand too little room."""

from __future__ import annotations

from dataclasses import replace

from hwm.planning.agenda import Agenda, Entry, moves_of, step_of
from hwm.sampling.destination import Destination
from hwm.sampling.footprint import extents
from hwm.sampling.placements import PlacementSampler
from hwm.skills.decomposition import moves_to
from hwm.skills.library import Skills
from hwm.world.breadth import USUAL_BREADTH
from hwm.world.relations import Fact, is_open
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_SHORT = 0.92  # The share of its travel under which it is worth it.


def widened(scene: Scene, skills: Skills, belief: Belief, agenda: Agenda) -> tuple[Agenda, int] | None:
    """The agenda with one more move before the first grasp for such a drawer, and that move's index."""
    moves = moves_of(agenda)
    for index, move in enumerate(moves):
        drawer = move.container
        if (
            index
            and drawer is not None
            and moves[index - 1].takes
            and move.releases
            and belief.travel.get(drawer, 1.0) < _SHORT
            and is_open(scene, belief, drawer)
            and all(earlier.subject != drawer for earlier in moves[:index])
            and _is_cramped(scene, belief, move)
        ):
            step, wider = step_of(agenda, index - 1), moves_to(scene, skills, Fact("open", (drawer,)))
            subgoal, at = agenda[step].subgoal, index - 1 - len(moves_of(agenda[:step]))
            entry = Entry(replace(subgoal, moves=(*subgoal.moves[:at], *wider, *subgoal.moves[at:])))
            return (*agenda[:step], entry, *agenda[step + 1 :]), index - 1
    return None


def _is_cramped(scene: Scene, belief: Belief, move: Move) -> bool:
    """Whether the hand cannot just come down into it. With a wide thing held by the rim, it never can."""
    if move.subject not in belief.poses:
        return False
    if min(extents(scene, belief, move.subject)[:2]) > scene.robot.gripper.widest_grasp:
        return True
    return not PlacementSampler(Destination(scene, belief, move), USUAL_BREADTH).has_room_for_the_hand()
