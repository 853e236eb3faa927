"""Ordering the chores that the planner was free to order: a pile from its edge inwards, and near things first.

A vessel is carried before it is filled to its rim. A chore takes one thing up and sets it down.
Nothing is refined here, so it only saves dead ends and driving.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from itertools import count, groupby
from typing import NamedTuple

from hwm.collision.hand import HandCloud
from hwm.collision.solids import Solids
from hwm.collision.tolerances import FINGER, FOREARM, MARGIN
from hwm.geometry.pose import Array
from hwm.planning.agenda import Agenda, actions_of, moves_of
from hwm.sampling.counts import SEVERAL
from hwm.sampling.grasp_search import GraspSampler
from hwm.sampling.ways import GRASP_ROOM
from hwm.symbolic.actions import Action
from hwm.symbolic.task import Plan
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Belief, Scene
from hwm.world.subgoal import Move

_SEARCHES = SEVERAL  # For grasps after the first. Once a pile has been gone so far into, it lies otherwise.


class _Stretch(NamedTuple):
    """The steps from one empty hand to the next."""

    actions: Plan
    thing: str | None
    """What they carry, if they are a chore and that has been seen."""
    target: str | None


def in_a_handy_order(
    scene: Scene, belief: Belief, agenda: Agenda, is_valid: Callable[[Sequence[Action]], bool]
) -> Plan:
    """The agenda's actions. A chore passes only other chores, and only where the plan stays valid."""
    runs = [list(run) for _, run in groupby(_stretches(belief, agenda), lambda each: each.thing is None)]
    here, gone, later = belief.joints[:2], set[str](), iter(range(_SEARCHES))
    for run in (run for run in runs if run[0].thing is not None):
        for at in range(len(run) - 1):
            searches = later if gone else count()
            for chosen in _best_first(scene, belief.without(gone), run[at:], here, searches):
                former = run[at:]
                run[at:] = [chosen, *(each for each in former if each is not chosen)]
                if chosen is former[0] or is_valid(_plan_of(runs)):
                    break
                run[at:] = former
            gone.add(str(run[at].thing))
            if (target := run[at].target) and target in belief.poses.keys() - scene.grounds:
                here = belief.poses[target].position[:2]
    return _plan_of(runs)


def begins_hemmed_in(scene: Scene, belief: Belief, moves: Sequence[Move]) -> bool:
    """Whether they begin by taking a thing that its neighbours leave none of its usual grasps."""
    if not moves or not moves[0].takes or moves[0].subject not in belief.poses.keys() & scene.movable:
        return False
    return _room(scene, belief, moves[0].subject, [x for x in scene.movable if x in belief.poses]) <= MARGIN


def _plan_of(runs: Sequence[Sequence[_Stretch]]) -> Plan:
    return tuple(action for run in runs for stretch in run for action in stretch.actions)


def _stretches(belief: Belief, agenda: Agenda) -> Iterator[_Stretch]:
    first, moved = 0, set[str]()
    for last in range(1, len(agenda) + 1):
        moves = moves_of(agenda[first:last])
        if last == len(agenda) or not moves or moves[-1].held_after is None:
            is_chore = len(moves) == 2 and moves[0].takes and moves[1].releases and not moves[0].hands
            is_there = is_chore and moves[0].subject in belief.poses.keys() - moved
            ends = (moves[0].subject, moves[1].target) if is_there else (None, None)
            yield _Stretch(actions_of(agenda[first:last]), *ends)
            first, moved = last, moved | {move.subject for move in moves}


def _best_first(
    scene: Scene, belief: Belief, left: Sequence[_Stretch], here: Array, searches: Iterator[int]
) -> Iterator[_Stretch]:
    """Those that the others leave the hand room for, then those that have some other grasp, and then the rest.

    Each search for such a grasp uses up one of `searches`.
    """
    names, cramped = [str(each.thing) for each in left], []
    if scene.robot.shared:
        left = sorted(left, key=lambda each: math.dist(belief.poses[str(each.thing)].position[:2], here))
    filling = [each for each in left if each.target in names and _fills(scene, belief, each)]
    for chore in (each for each in left if each not in filling):
        if (room := _room(scene, belief, str(chore.thing), names)) > MARGIN:
            yield chore
        else:
            cramped.append((room, chore))
    blocked = []
    for _, chore in sorted(cramped, key=lambda each: -round(each[0] / MARGIN)):
        if next(searches, None) is None or _sampler(scene, belief, str(chore.thing)).has_a_free_one():
            yield chore
        else:
            blocked.append(chore)
    yield from (*filling, *blocked)


def _fills(scene: Scene, belief: Belief, chore: _Stretch) -> bool:
    """Whether its target has to be held by the rim, and its thing would leave a finger no room inside that."""
    vessel, load = (belief.shape(scene, str(name)) for name in (chore.target, chore.thing))
    if vessel.cavity is None or min(vessel.size[:2]) <= scene.robot.gripper.widest_grasp:
        return False
    return bool((max(vessel.size[:2]) - min(load.size[:2])) / 2 < FINGER + GRASP_ROOM)


def _sampler(scene: Scene, belief: Belief, name: str) -> GraspSampler:
    return GraspSampler(scene, belief, name, upright_frame_of(scene, belief, name))


def _room(scene: Scene, belief: Belief, name: str, others: Sequence[str]) -> float:
    """From all that is loose, for the open hand in a thing's best usual grasp, if one of the others is near."""
    pose, gripper = belief.poses[name], scene.robot.gripper
    if not any(x != name and belief.poses[x].distance(pose) < FOREARM / 2 for x in others):
        return math.inf
    solids = Solids(scene, belief, belief.poses.keys() - scene.movable | {name})
    holds = _sampler(scene, belief, name).usual()
    rooms = (HandCloud.of(gripper, hold.width + GRASP_ROOM).room(solids, [hold.hand]) for hold in holds)
    return max(rooms, default=math.inf)
