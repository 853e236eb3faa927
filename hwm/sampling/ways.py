"""The straight ways into and out of a tight place: which directions to try, and how far to go along one.

A way in is a way out, run backwards. Whoever asks says what counts as blocked, tight or free at each step.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum, auto
from functools import partial
from itertools import product
from typing import TypeVar

import numpy as np

from hwm.collision.solids import Solids
from hwm.collision.tolerances import FARTHEST, FINGER, GRAZE, IN_THE_OPEN, PALM_ROOM, STEP
from hwm.geometry.holes import Hole, holes_of, rods_of
from hwm.geometry.pose import Array, Pose
from hwm.sampling.counts import FEW
from hwm.sampling.directions import EIGHTH_TURN, LEANING, STEEP, UP, turns
from hwm.world.keyframe import carried_objects
from hwm.world.scene import Belief, Scene
from hwm.world.surfaces import floors

LEAVING = 0.06
"""How far the hand goes back from what it has let go, or comes down on a thing, in [m]. It clears the fingers."""
GRASP_ROOM = 0.016
"""How much wider than a thing the fingers open as they come, in [m]. The shipped networks learned this."""
WIDTH_DOUBT = FINGER
"""How much wider still they open where a look tells little of the place: for a curved wall or a handle, in [m]."""
SHUT = 0.004
"""The gap between fingers that push, in [m]. They act as one, and yet do not count as squeezing."""
RELAXED = 2 * GRASP_ROOM
"""The gap to which empty fingers open after a push, a press or a slip, in [m], so that they hold nothing."""
FROM_BELOW = LEANING
"""The sine of the most that fingers may point upwards. Beyond it the wrist is under the hand, where floors are."""

_SIDE_APPROACH = 0.09  # [m]. From the side, the hand must clear the whole depth of what it takes.
# The sine of the least slope at which a hand counts as coming from above.
_FROM_ABOVE = math.sqrt(1 - STEEP**2)
_VEER = EIGHTH_TURN  # To either side of the way back, to get past a door or a post behind the hand.
_UNHOOKING = PALM_ROOM  # A hanging thing is raised by it, once or twice, so as not to scrape its rod.
# [m] from a hole's middle, within which a rod is taken to be the one that goes through.
_BESIDE_A_ROD = FEW * STEP
_LENGTHS = np.arange(STEP, FARTHEST, STEP)

_Way = TypeVar("_Way")


class Room(Enum):
    """What a step along a way has come to."""

    BLOCKED = auto()
    """It meets something, so the way ends here."""
    TIGHT = auto()
    """It may pass, but not stop."""
    FREE = auto()


def distance_out(room_at: Callable[[float], Room], lengths: Iterable[float] = _LENGTHS) -> float | None:
    """The first of `lengths` along one way that is free, unless the way is blocked before that."""
    found = nearest_ways_out([room_at], lambda probe, length: probe(length), lengths)
    return next((length for _, length in found), None)


def nearest_ways_out(
    ways: Sequence[_Way], room_at: Callable[[_Way, float], Room], lengths: Iterable[float] = _LENGTHS
) -> Iterator[tuple[_Way, float]]:
    """Each of `ways` that gets free before it is blocked, and at what length. The shortest come first."""
    for length in lengths:
        still_tight = []
        for way in ways:
            room = room_at(way, length)
            if room is Room.FREE:
                yield way, float(length)
            elif room is Room.TIGHT:
                still_tight.append(way)
        if not still_tight:
            return
        ways = still_tight


def way_out(hand: Pose) -> Array:
    """The shift that takes the hand out of a grasp: straight back, until the fingers are clear."""
    approach = hand.rotation[:, 2]
    return -approach * (LEAVING if approach[2] < -_FROM_ABOVE else _SIDE_APPROACH)


def retreats(hand: Pose) -> Iterator[Array]:
    """Directions in which a hand may leave a tight place: back, up, or on the level as from under a ledge."""
    back = -hand.rotation[:, 2]
    yield back
    yield UP
    lean = math.hypot(*back[:2])
    if lean > LEANING:
        level = back * (1, 1, 0) / lean
        yield from (Pose.at((0, 0, 0), turn).apply(level) for turn in (0.0, _VEER, -_VEER))
    else:
        yield from (Pose.at((0, 0, 0), turn).rotation[:, 0] for turn in hand.yaw + turns(EIGHTH_TURN))


def way_off(scene: Scene, belief: Belief, name: str) -> tuple[Array, ...]:
    """The shifts that take a thing off a peg or a hook, in order, each from where it is now.

    There are none if nothing goes through it, or if no straight way frees it.
    """
    shape, pose = belief.shape(scene, name), belief.poses[name]
    if not holes_of(shape):
        return ()
    solids = Solids(scene, belief, [name, *carried_objects(scene, belief, name), *floors(scene, belief)])
    points = pose.apply(shape.surface)
    for hole in _threaded_holes(scene, belief, name, solids):
        opening = pose.apply(hole.points)
        for lift, direction in _ways_off(scene, belief, pose @ hole.pose):
            room_at = partial(_sliding_room, solids, points + lift * UP, opening + lift * UP, direction)
            if (length := distance_out(room_at)) is not None:
                end = lift * UP + length * direction
                return (lift * UP, end) if lift else (end,)
    return ()


def is_threaded(scene: Scene, state: Belief, name: str) -> bool:
    """Whether anything goes through a hole of the thing."""
    if not holes_of(state.shape(scene, name)):
        return False
    return bool(_threaded_holes(scene, state, name, Solids(scene, state, [name])))


def _threaded_holes(scene: Scene, state: Belief, name: str, solids: Solids) -> list[Hole]:
    """The thing's holes that one of `solids` goes through."""
    pose, holes = state.poses[name], holes_of(state.shape(scene, name))
    return [hole for hole in holes if solids.gap(pose.apply(hole.points)) <= 0]


def _ways_off(scene: Scene, belief: Belief, hole: Pose) -> Iterable[tuple[float, Array]]:
    """How far to lift first, and the direction to go in then: up a peg, or along a rod or the hole's own axis."""
    axis = hole.rotation[:, 2]
    if abs(axis[2]) > STEEP:
        return [(0.0, UP)]
    axes = [*_level_rods_at(scene, belief, hole.position), axis]
    directions = [side * each for each in axes for side in (1, -1)]
    return product((_UNHOOKING, 2 * _UNHOOKING), directions)


def _level_rods_at(scene: Scene, belief: Belief, point: Array) -> Iterator[Array]:
    """The axis of each rod that passes close to a point, and is not steep."""
    for name, pose in belief.poses.items():
        for rod in rods_of(belief.shape(scene, name)):
            frame = pose @ rod.pose
            x, y, z = frame.local(point)
            is_close = math.hypot(x, y) < _BESIDE_A_ROD and abs(z) < rod.length / 2
            if is_close and abs(frame.rotation[2, 2]) < STEEP:
                yield frame.rotation[:, 2]


def _sliding_room(solids: Solids, surface: Array, opening: Array, direction: Array, length: float) -> Room:
    """For a thing that may brush what it slides along. However loose, it is not free until its hole is empty."""
    shift = length * direction
    gap = solids.gap(surface + shift, -GRAZE)
    if gap < -GRAZE:
        return Room.BLOCKED
    return Room.FREE if gap > IN_THE_OPEN and solids.gap(opening + shift) > 0 else Room.TIGHT
