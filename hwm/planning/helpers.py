"""The other bodies that an invented move could make use of."""

from __future__ import annotations

from functools import partial

import numpy as np

from hwm.collision.access import can_get_to
from hwm.sampling.counts import FEW
from hwm.skills.grasp import graspable
from hwm.skills.grip import is_too_heavy
from hwm.world.relations import support
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move
from hwm.world.supports import resting_on


def carriers(scene: Scene, state: Belief, move: Move) -> list[str]:
    """What the subject lies on or in, and what that does in turn, as far as they can move."""
    pile = [move.subject]
    while (
        pile[-1] in scene.movable
        and (place := support(scene, state, pile[-1]))
        and place.args[-1] not in pile
    ):
        pile.append(place.args[-1])
    return [name for name in pile[1:] if name in scene.movable or name in scene.jointed]


def neighbours_in_reach(scene: Scene, state: Belief, move: Move) -> list[str]:
    """The nearest few that the arm gets to, of the things that could pass a push on to it from one to the next."""

    def gap(name: str, other: str) -> float:
        (low, high), (other_low, other_high) = (bounds(scene, state, x) for x in (name, other))
        return float(np.linalg.norm(np.maximum(0, np.maximum(low - other_high, other_low - high))))

    spared = {*carriers(scene, state, move), *_involved(move)}
    others, row = (
        [x for x in (*scene.movable, *scene.jointed) if x in state.poses and x not in spared],
        [move.subject],
    )
    for name in row:  # It grows as it is gone through.
        near = (x for x in others if x not in row and gap(name, x) < 2 * _length(scene, state, x))
        row += sorted(near, key=partial(gap, name))
    return [name for name in row[1:] if can_get_to(scene, state, state.poses[name].position[None])][:FEW]


def between(scene: Scene, state: Belief, first: str, last: str) -> list[str]:
    """The loose things that are nearer to each of two bodies than those are to each other."""
    ends = [state.poses[first], state.poses[last]]
    others = (x for x in scene.movable if x in state.poses and x not in (first, last))
    return [
        x for x in others if max(state.poses[x].distance(end) for end in ends) < ends[0].distance(ends[1])
    ]


def tools(scene: Scene, state: Belief, move: Move) -> list[str]:
    """The two longest of the things that can be taken, and would add to the hand more than a finger's length."""
    long = (
        x for x in free_things(scene, state, move) if _length(scene, state, x) > 2 * scene.robot.gripper.palm
    )
    return sorted(long, key=lambda name: -_length(scene, state, name))[:2]


def weights(scene: Scene, state: Belief, move: Move) -> list[str]:
    """The two heaviest of the things that can be taken."""
    return sorted(free_things(scene, state, move), key=lambda name: -state.physical(scene, name).mass)[:2]


def free_things(scene: Scene, state: Belief, move: Move) -> list[str]:
    """Those that can be taken, and that the move is not about."""
    names = (x for x in scene.movable if x in state.poses and x not in _involved(move))
    names = (x for x in names if graspable(state.shape(scene, x), scene.robot.gripper))
    return [x for x in names if not is_too_heavy(scene, state, x) and not resting_on(scene, state, x)]


def _involved(move: Move) -> set[str]:
    return {move.subject, *move.along, *(name for fact in move.effects for name in fact.args)}


def _length(scene: Scene, state: Belief, name: str) -> float:
    return float(state.shape(scene, name).size.max())
