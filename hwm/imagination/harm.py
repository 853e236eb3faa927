"""The harm that a rollout foresees: what falls, topples or is moved although no move means it to."""

from __future__ import annotations

import math
from collections.abc import Collection
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from hwm.geometry.pose import Pose
from hwm.geometry.stability import TOPPLED
from hwm.world.keyframe import carried_objects
from hwm.world.relations import support
from hwm.world.scene import Scene, WorldState, bounds
from hwm.world.subgoal import Move
from hwm.world.supports import has_left_the_table, inside, resting_on

_FAR = 0.015  # [m] of a shift or a drop. A run counts harm from 2 cm, and a forecast may be a little off.
_TIPPED = math.radians(3)  # Enough for a long thing to come down on one end.


class ForeseenHarm(NamedTuple):
    """What would happen to one thing."""

    name: str
    kind: Literal["be moved", "be carried off", "slip", "tip", "topple", "fall", "fall off the table"]
    is_grave: bool
    """If not, it is only pushed, or shifts in the container that it lies in. That is borne if every way has it."""

    @property
    def stays_near(self) -> bool:
        return self.kind not in ("be carried off", "fall off the table")

    def __str__(self) -> str:
        return f"{self.name} would {self.kind}"


def meant_to_move(scene: Scene, state: WorldState, move: Move) -> set[str]:
    """What a move handles, and what lies in that or is said to be on it."""
    meant = {move.subject, move.handled, *move.along, *(fact.args[0] for fact in move.effects if fact.args)}
    vessels = [name for name in meant if name in state.poses and state.shape(scene, name).cavity is not None]
    waiting = [x for name in vessels for x in carried_objects(scene, replace(state, held=None), name)]
    while waiting:  # A heap may rise above the rim.
        name = waiting.pop()
        waiting += [] if name in meant else resting_on(scene, state, name)
        meant.add(name)
    return meant


def foreseen_harm(
    scene: Scene, start: WorldState, end: WorldState, meant: Collection[str]
) -> list[ForeseenHarm]:
    """From one state to a later one. What is `meant` to move is harmed only if it leaves the table."""
    moved = [name for name in scene.movable if name in end.poses and end.poses[name] is not start.poses[name]]
    lost = [name for name in moved if has_left_the_table(scene, end, name)]
    found = (_harm_to(scene, start, end, name) for name in moved if name not in meant and name not in lost)
    return [*(ForeseenHarm(name, "fall off the table", True) for name in lost), *filter(None, found)]


def _harm_to(scene: Scene, start: WorldState, end: WorldState, name: str) -> ForeseenHarm | None:
    before, after, shape = start.poses[name], end.poses[name], start.shape(scene, name)
    turn = before.lean(after)
    rise = bounds(scene, end, name)[0][2] - bounds(scene, start, name)[0][2]
    if before.distance(after) <= _FAR and turn <= TOPPLED and rise >= -_FAR:
        has_tipped = turn > _TIPPED and support(scene, start, name) != support(scene, end, name)
        return (
            ForeseenHarm(name, "tip", support(scene, start, name) is not None and _is_flat(before))
            if has_tipped
            else None
        )
    place = support(scene, start, name)
    has_swung = place is not None and end.travel.get(place.args[-1]) != start.travel.get(place.args[-1])
    if has_swung and turn <= TOPPLED and place == support(scene, end, name):
        return None  # It has gone along with a drawer, a turntable or a seesaw.
    stays_in = any(inside(scene, start, name, y) and inside(scene, end, name, y) for y in start.poses)
    if rise > _FAR:
        return ForeseenHarm(name, "be carried off", True)
    if rise < -_FAR:
        return ForeseenHarm(name, "fall", not stays_in)
    has_rolled = shape.round and abs(after.position[2] - before.position[2]) < _FAR / 10
    if turn > TOPPLED and not has_rolled:
        return ForeseenHarm(name, "topple", not stays_in)
    return ForeseenHarm(name, "be moved", False) if before.distance(after) > _FAR else None


def _is_flat(pose: Pose) -> bool:
    """Whether it lies on one of its faces. What is askew already is a part of a heap, and may well shift."""
    return bool(np.abs(pose.rotation[2]).max() > math.cos(_TIPPED))
