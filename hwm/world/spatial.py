"""Directions, nearness, orientations, and what is threaded or hung on what."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.holes import holes_of
from hwm.world.bearing import centre_of_mass, footholds, touching
from hwm.world.scene import Scene, WorldState

DIRECTIONS = {
    "left-of": (0.0, 1.0),
    "right-of": (0.0, -1.0),
    "behind": (1.0, 0.0),
    "in-front-of": (-1.0, 0.0),
}
TILTS = {"upright": 0.0, "lying": math.pi / 2, "upside-down": math.pi}
NEAR = 0.08  # [m] between surfaces.
_TILT_SLACK = math.radians(15)


def towards(way: tuple[float, float], scene: Scene, state: WorldState, x: str, y: str) -> bool:
    dx, dy, _ = state.poses[x].position - state.poses[y].position
    return x != y and state.held != x and bool(dx * way[0] + dy * way[1] > abs(dx * way[1] - dy * way[0]))


def near(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    first, second = state.shape(scene, x), state.shape(scene, y)
    span = (np.linalg.norm(first.size) + np.linalg.norm(second.size)) / 2 * (2 if second.joint else 1)
    if x == y or state.held == x or state.poses[x].distance(state.poses[y]) > span + NEAR:
        return False
    points = (state.poses[y].inverse() @ state.poses[x]).apply(first.surface)
    if second.is_region:
        return bool(np.linalg.norm(np.maximum(np.abs(points) - second.size / 2, 0), axis=1).min() <= NEAR)
    return bool(second.distance(points, state.travel.get(y, 0.0))[0].min() <= NEAR)


def tilted(tilt: float, scene: Scene, state: WorldState, x: str) -> bool:
    return abs(state.poses[x].tilt - tilt) <= _TILT_SLACK


def around(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.held == x:
        return False
    shape, into = state.shape(scene, y), state.poses[y].inverse() @ state.poses[x]
    return any(
        abs((state.poses[x] @ hole.pose).rotation[2, 2]) > 0.5
        and shape.distance(into.apply(hole.points), state.travel.get(y, 0.0))[0].min() <= 0
        for hole in holes_of(state.shape(scene, x))
    )


def hangs(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.held == x or not touching(scene, state, x, y):
        return False
    if any(touching(scene, state, x, other) for other in state.poses if other not in (x, y)):
        return False
    bearing = footholds(scene, state, x, y)
    centre = centre_of_mass(scene, state, x)
    return len(bearing) > 0 and bool(bearing[:, 2].min() > centre[2])
