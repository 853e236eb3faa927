"""Where each built-in relation is likely to hold. A proposal is only a guess, to be let down and tested.

Each function gets a state with `x` turned some way, and yields poses of `x`, the likeliest first.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count, islice, product

import numpy as np
from numpy.random import Generator

from hwm.geometry.distance import spread_out
from hwm.geometry.holes import holes_of, rods_of
from hwm.geometry.pose import Pose, Vector, rotation_about
from hwm.world.frames import upright_frame_of
from hwm.world.scene import Scene, WorldState, bounds, cavity_frame
from hwm.world.spatial import under
from hwm.world.surfaces import ground_under, mouth_of, top_of

_AIR = 0.004  # [m] under a proposal.
_GAPS = (0.035, 0.05, 0.02, 0.07)  # [m] beside a neighbour: close by, with room for a finger.
_SIDES = np.arange(4) * math.pi / 2
_SLANTS = np.radians(
    (30, 18, 45)
)  # From the vertical. A steeper one falls back easily, and a flatter one slides.
_NUDGES = 4  # Steps towards what it leans on, each by the gap that is left.
_HAND = 0.15  # [m] that a hand and its wrist need at least, in width and in height.
_JUTS = (0.06, 0.04, 0.025)  # [m] of a thing's middle within a slot. With less, it could tip out.


def standing(scene: Scene, state: WorldState, x: str, place: Vector, floor: float) -> Pose:
    """`x` as it is turned, with the middle of its outline at `place`, just over the height `floor`."""
    low, high = bounds(scene, state, x)
    return state.poses[x].shifted((*(np.asarray(place)[:2] - (low + high)[:2] / 2), floor + _AIR - low[2]))


def balanced(scene: Scene, state: WorldState, x: str, place: Vector, floor: float) -> Pose:
    """The same with its centre of mass there."""
    pose = standing(scene, state, x, place, floor)
    return pose.shifted(
        (*(np.asarray(place)[:2] - pose.apply(state.physical(scene, x).center_of_mass)[:2]), 0)
    )


def on_top(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    if y in scene.grounds:  # Anywhere will do, so other facts or the caller decide.
        return
    shape, (low, high) = state.shape(scene, y), bounds(scene, state, y)
    if shape.flat:
        yield standing(scene, state, x, state.poses[y].position, high[2])
    middles = [
        state.poses[y].apply(c) for c in (*(room.centre for room in shape.cavities[:1]), shape.center_of_mass)
    ]
    for place in (*middles, state.poses[y].position):
        yield balanced(scene, state, x, place, high[2])
    while True:
        yield balanced(scene, state, x, rng.uniform(low, high), high[2])


def over(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """On whatever is highest there."""
    top = max(bounds(scene, state, name)[1][2] for name in state.poses if name != x)
    return (
        pose.shifted((0, 0, top - bounds(scene, state, y)[1][2])) for pose in on_top(scene, state, rng, x, y)
    )


def within(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    inside, jutting = _inside(scene, state, rng, x, y), _jutting_out(scene, state, x, y)
    yield from islice(inside, 2)
    yield from jutting
    yield from inside


def _jutting_out(scene: Scene, state: WorldState, x: str, y: str) -> Iterator[Pose]:
    """With little more than half of it in a slot that is too narrow for the hand, which holds the rest."""
    if (mouth := mouth_of(scene, state, y)) is None:
        return
    frame, room = cavity_frame(scene, state, y), state.shape(scene, y).cavities[0]
    low, high = bounds(scene, state, x, mouth)
    if min(room.size[2], room.size[:2] @ np.abs(frame.rotation.T @ mouth.rotation[:, 1])[:2]) < _HAND:
        aside, ceiling = mouth.local(frame.position)[1], frame.position[2] + room.size[2] / 2
        for depth in (each for each in _JUTS if each < (high - low)[0] / 2):
            place = mouth.apply(np.array([depth, aside, 0]))
            # It is let down from the ceiling, onto the floor or onto what lies there.
            yield standing(scene, state, x, place, ceiling - (high - low)[2] - 2 * _AIR)


def _inside(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    shape = state.shape(scene, y)
    for turn in count() if shape.cavities else ():
        room = shape.cavities[turn % len(shape.cavities)]
        frame, lap = cavity_frame(scene, state, y, room), turn // len(shape.cavities)
        low, high = bounds(scene, state, x, frame)
        play = np.maximum(room.size - (high - low) - 2 * _AIR, 0)[:2] / 2
        # Only its middle need be in a region, which matters where that is hardly larger than the thing.
        if shape.is_region and lap > 1:
            play = np.where(play < room.size[:2] / 4, np.maximum(play, room.size[:2] / 2 - _AIR), play)
        roofed = room.covered or shape.joint is not None
        place = rng.uniform(-play, play) * (lap > roofed) * (0.8 if roofed else 1.0)
        if roofed:  # The hand gets only to its front.
            place[0] = -play[0] + min(play[0], (0.01, 0.0)[lap] if lap < 2 else 0.08 * rng.random() ** 2)
        elif (
            shape.is_region and lap % 3 == 1
        ):  # It may well be a shelf, so the side towards the robot is tried more.
            place = np.clip(place / 2 + frame.local(state.base(scene).position)[:2] / 8, -play, play)
        # A region may have a ceiling or none, and its floor may lie in something.
        level = -1 if roofed or (shape.is_region and lap % 3 < 2) else 1
        there = frame.apply(np.array([*place, level * room.size[2] / 2]))
        yield standing(scene, state, x, there, there[2])


def towards(
    way: tuple[float, float], scene: Scene, state: WorldState, rng: Generator, x: str, y: str
) -> Iterator[Pose]:
    heading = math.atan2(way[1], way[0])
    yield from (_next_to(scene, state, x, y, heading, gap) for gap in _GAPS)
    while True:
        yield _next_to(scene, state, x, y, heading + rng.uniform(-0.55, 0.55), rng.uniform(0.02, 0.18))


def beside(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """First on the side that it comes from."""
    heading = math.atan2(*(state.poses[x].position - state.poses[y].position)[1::-1])
    for turn in count():
        aside = (turn + 1) // 2 * (-1) ** turn * math.pi / 4
        yield _next_to(scene, state, x, y, heading + aside, _GAPS[turn // 8 % 3])


def leaning(scene: Scene, state: WorldState, x: str, y: str) -> Iterator[Pose]:
    """On one end, and tipped with its broad side against a side of `y`. The side towards the robot comes first."""
    shape, frame = state.shape(scene, x), upright_frame_of(scene, state, y)
    thin, _, long = np.eye(3)[np.argsort(shape.size, kind="stable")]
    towards = state.base(scene).position - frame.position
    sides = sorted(
        (frame.yaw + turn for turn in _SIDES),
        key=lambda yaw: -Pose.at((0, 0, 0), yaw).rotation[:, 0] @ towards,
    )
    for yaw, slant, up, face in product(sides, _SLANTS, (1, -1), (1, -1)):
        axes = np.array([face * thin, np.cross(up * long, face * thin), up * long])
        turn = Pose.at((0, 0, 0), yaw).rotation @ rotation_about((0, -slant, 0)) @ axes
        tipped = replace(state, poses={**state.poses, x: Pose.of(state.poses[x].position, turn)})
        pose = _next_to(scene, tipped, x, y, yaw, 0.0).shifted((0, 0, -_AIR))
        surface, other = pose.apply(shape.surface), state.shape(scene, y)
        inwards = -Pose.at((0, 0, 0), yaw).rotation[:, 0]
        for _ in range(_NUDGES):  # What is lower than it is met further in.
            gap = float(other.distance(state.poses[y].local(surface))[0].min()) - _AIR / 4
            pose, surface = pose.shifted(gap * inwards), surface + gap * inwards
        yield pose


def beneath(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """Straight under `y`, and then a little to any side."""
    place, floor = state.poses[y].position, floor_under(scene, state, y, x)
    yield standing(scene, state, x, place, floor)
    while True:
        yield standing(
            scene, state, x, place + rng.uniform(-1, 1, 3) * state.shape(scene, x).size.min() / 2, floor
        )


def floor_under(scene: Scene, state: WorldState, name: str, apart: str) -> float:
    """The height of the highest top that lies under a body's centre, other than that of `apart`."""
    solids = (x for x in state.poses if x != apart and not state.shape(scene, x).is_region)
    tops = [bounds(scene, state, x)[1][2] for x in solids if under(scene, state, x, name)]
    return float(max(tops, default=top_of(scene, state, ground_under(scene, state, name))))


def threaded(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """With a hole of `x` over one of the tips of `y`."""
    points = state.poses[y].apply(state.shape(scene, y).surface)
    top = points[points[:, 2] > points[:, 2].max() - 0.005]
    for hole, seed in product(holes_of(state.shape(scene, x)), top[spread_out(top, 4)]):
        tip = top[np.linalg.norm(top - seed, axis=1) < 2 * hole.radius]
        pose = standing(scene, state, x, seed, top[:, 2].max())
        if abs((there := pose @ hole.pose).rotation[2, 2]) > 0.9:
            yield pose.shifted((*((tip.min(axis=0) + tip.max(axis=0)) / 2 - there.position)[:2], 0))


def hooked(scene: Scene, state: WorldState, rng: Generator, x: str, y: str) -> Iterator[Pose]:
    """With a rod of `y` through a hole of `x`, and the weight of `x` beneath."""
    shape = state.shape(scene, x)
    pairs = product(holes_of(shape), rods_of(state.shape(scene, y)))
    for (hole, rod), along, flip in product(pairs, (0.2, -0.2, 0.0, 0.35, -0.35), (0.0, math.pi)):
        frame = state.poses[y] @ rod.pose
        if rod.radius < hole.radius and abs(frame.rotation[2, 2]) < 0.8:
            frame = frame @ Pose.of((0, 0, along * rod.length), rotation_about((flip, 0, 0)))
            weight, down = hole.pose.local(state.physical(scene, x).center_of_mass), -frame.rotation[2]
            turn = math.atan2(down[1], down[0]) - math.atan2(weight[1], weight[0])
            yield frame @ Pose.at((0, 0, 0), turn) @ hole.pose.inverse()


def _next_to(scene: Scene, state: WorldState, x: str, y: str, heading: float, gap: float) -> Pose:
    """On whatever carries `y`."""
    frame = Pose.at(state.poses[y].position * (1, 1, 0), heading)
    (low, high), (bottom, far) = (bounds(scene, state, name, frame) for name in (x, y))
    place = frame.apply(np.array([far[0] + gap + (high - low)[0] / 2, 0, 0]))
    return standing(
        scene, state, x, place, max(bottom[2], top_of(scene, state, ground_under(scene, state, y)))
    )
