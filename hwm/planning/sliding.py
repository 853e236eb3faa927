"""Where a thing that no grasp gets at can be slid to, so that one does."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST, FINGER, GRAZE, LEEWAY, LOOSE_MARGIN, MARGIN, STEP
from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import PLENTY, SOME
from hwm.sampling.directions import TURN_STEP, turns
from hwm.sampling.grasp_search import GraspSampler, Hold, is_accessible
from hwm.sampling.ways import Room, nearest_ways_out
from hwm.skills.grasp import Grasp
from hwm.world.relations import RELATIONS, holds
from hwm.world.scene import Belief, Scene, bounds
from hwm.world.subgoal import Move, Placement
from hwm.world.surfaces import floors

_FARTHEST = FARTHEST / 2  # [m]: most of a hand's width, which frees a thing from any wall beside it.
_SHORTEST = FINGER  # [m]. A shorter slide is within the error of making it.
_SIDE_POINTS = PLENTY  # That stand for the thing as it slides.
_SEARCHED = SOME  # Grasps of the search that are tried at each place, beside the usual ones.


def slid_placements(scene: Scene, state: Belief, move: Move) -> Iterator[Placement]:
    """The nearest in each direction, on the same support, the nearest of all first."""
    name, pose = move.subject, state.poses[move.subject]
    floor = bounds(scene, state, name)[0][2]
    surface = pose.apply(state.shape(scene, name).surface)
    sides = surface[surface[:, 2] > floor + 2 * MARGIN]
    if not len(sides):
        return
    sides = sides[spread_out(sides, _SIDE_POINTS)]
    others = Solids(scene, state, [name])
    walls = Solids(scene, state, [name, *floors(scene, state)])
    least = min(GRAZE, walls.gap(sides) - LEEWAY)  # It may go on touching what it touches now.
    grasps = _grasps_in_the_open(scene, state, name)

    def room_at(heading: float, length: float) -> Room:
        shift = _along(heading, length)
        there = replace(state, poses={**state.poses, name: pose.shifted(shift)})
        if walls.gap(sides + shift) < least:
            return Room.BLOCKED
        if not all(holds(RELATIONS, scene, there, fact) for fact in move.effects):
            return Room.BLOCKED
        moved = (hold._replace(hand=hold.hand.shifted(shift)) for hold in grasps)
        # A slide does not end just where it is meant to, so the hand needs room to spare.
        is_free = length > _SHORTEST and any(
            is_accessible(scene.robot, others, hold, LOOSE_MARGIN) for hold in moved
        )
        return Room.FREE if is_free else Room.TIGHT

    headings = (pose.yaw + turns(TURN_STEP)).tolist()  # With its own axes, along which it leaves a row.
    for heading, length in nearest_ways_out(headings, room_at, np.arange(STEP / 2, _FARTHEST, STEP / 2)):
        goal = pose.shifted(_along(heading, length))
        yield Placement(Pose.at((*goal.position[:2], floor), heading), goal=goal)


def _along(heading: float, length: float) -> Array:
    return length * np.array([math.cos(heading), math.sin(heading), 0])


def _grasps_in_the_open(scene: Scene, state: Belief, name: str) -> list[Hold]:
    """The best grasps that the thing would have if nothing stood around it."""
    skill = Grasp()
    alone = replace(state, poses={x: pose for x, pose in state.poses.items() if x in (name, *scene.grounds)})
    frame, _ = skill.anchors(scene, state, Move(skill.name, name))
    searched = GraspSampler(scene, alone, name, frame).search(refine=False)
    return [*GraspSampler(scene, state, name, frame).usual(), *islice(searched, _SEARCHED)]
