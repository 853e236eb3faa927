"""Directions, nearness, orientations, and what is threaded or hung on what. Each test has its margin beside it."""

from __future__ import annotations

import math

import numpy as np

from hwm.geometry.holes import holes_of, rods_of
from hwm.geometry.pose import Pose
from hwm.world.bearing import TOUCH, centre_of_mass, footholds, touching
from hwm.world.margins import FAR, PER_RADIAN, all_of, gap_to, once_let_go, surface_gap
from hwm.world.scene import Scene, WorldState, bounds

DIRECTIONS = {
    "left-of": (0.0, 1.0),
    "right-of": (0.0, -1.0),
    "behind": (1.0, 0.0),
    "in-front-of": (-1.0, 0.0),
}
TILTS = {"upright": 0.0, "lying": math.pi / 2, "upside-down": math.pi}
NEAR = 0.08  # [m] between surfaces.
_TILT_SLACK = math.radians(15)
_LEVEL_SLACK = math.radians(3)
_HOLE_TILT = math.radians(60)  # From the vertical. A ring that is any steeper hangs, and is not around.
_ROD_SLOPE = 0.8  # The vertical part of a rod's direction, above which nothing stays hanging on it.


def towards(way: tuple[float, float], scene: Scene, state: WorldState, x: str, y: str) -> bool:
    dx, dy, _ = state.poses[x].position - state.poses[y].position
    return (
        x != y
        and not state.is_in_a_hand(x)
        and bool(dx * way[0] + dy * way[1] > abs(dx * way[1] - dy * way[0]))
    )


def towards_margin(way: tuple[float, float], scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From the quarter of the plane that opens that way from `y`."""
    dx, dy, _ = state.poses[x].position - state.poses[y].position
    along, across = dx * way[0] + dy * way[1], dx * way[1] - dy * way[0]
    sides = (across - along) / math.sqrt(2), (-across - along) / math.sqrt(2)
    return once_let_go(state, x, all_of(*sides))


def near(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    first, second = state.shape(scene, x), state.shape(scene, y)
    span = (np.linalg.norm(first.size) + np.linalg.norm(second.size)) / 2 * (2 if second.joint else 1)
    if x == y or state.is_in_a_hand(x) or state.poses[x].distance(state.poses[y]) > span + NEAR:
        return False
    return surface_gap(scene, state, x, y) <= NEAR


def near_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    return once_let_go(state, x, surface_gap(scene, state, x, y) - NEAR)


def under(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return x != y and not state.is_in_a_hand(x) and under_margin(scene, state, x, y) <= 0


def under_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From having the centre of `y` over its extents."""
    frame = Pose.at(state.poses[y].position, state.poses[x].yaw)
    low, high = bounds(scene, state, x, frame)
    return once_let_go(state, x, all_of(*np.maximum(low, -high)[:2], high[2]))


def tilted(tilt: float, scene: Scene, state: WorldState, x: str) -> bool:
    return abs(state.poses[x].tilt - tilt) <= _TILT_SLACK


def tilted_margin(tilt: float, scene: Scene, state: WorldState, x: str) -> float:
    return PER_RADIAN * (abs(state.poses[x].tilt - tilt) - _TILT_SLACK)


def level(scene: Scene, state: WorldState, x: str) -> bool:
    return level_margin(scene, state, x) <= 0


def level_margin(scene: Scene, state: WorldState, x: str) -> float:
    """A part of a model, such as a lid or a seesaw's beam, tilts with its joint."""
    pose, joint = state.poses[x], state.shape(scene, x).joint
    if joint is not None and scene.bodies[x].part_of is not None:
        pose = pose @ joint.motion(state.travel.get(x, 0.0))
    return PER_RADIAN * (pose.tilt - _LEVEL_SLACK)


def around(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.is_in_a_hand(x):
        return False
    shape, into = state.shape(scene, y), state.poses[y].inverse() @ state.poses[x]
    return any(
        abs((state.poses[x] @ hole.pose).rotation[2, 2]) > math.cos(_HOLE_TILT)
        and shape.distance(into.apply(hole.points), state.travel.get(y, 0.0))[0].min() <= 0
        for hole in holes_of(state.shape(scene, x))
    )


def around_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From the nearest hole to `y`. Once it is threaded, how far it must rise to come off."""
    pose, top = state.poses[x], bounds(scene, state, y)[1][2]
    margins = [FAR]
    for hole in holes_of(state.shape(scene, x)):
        there, gap = pose @ hole.pose, gap_to(scene, state, pose.apply(hole.points), y)
        tilt = min(there.tilt, math.pi - there.tilt)
        rise = max(top - there.position[2], 0.0)
        # Beside the peg, it first has to get over its tip.
        threading = all_of(gap, rise) if gap > 0 else -rise
        margins.append(
            all_of(threading, PER_RADIAN * (tilt - _HOLE_TILT)) if tilt > _HOLE_TILT else threading
        )
    return once_let_go(state, x, min(margins))


def hangs(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.is_in_a_hand(x) or not touching(scene, state, x, y):
        return False
    if any(touching(scene, state, x, other) for other in state.poses if other not in (x, y)):
        return False
    bearing = footholds(scene, state, x, y)
    centre = centre_of_mass(scene, state, x)
    return len(bearing) > 0 and bool(bearing[:, 2].min() > centre[2])


def hangs_margin(scene: Scene, state: WorldState, x: str, y: str) -> float:
    """From touching `y` with its weight low and, if it has a hole and `y` a rod, from having that through it."""
    pose, weight = state.poses[x], centre_of_mass(scene, state, x)[2]
    contact = surface_gap(scene, state, x, y) - TOUCH
    rods = [(state.poses[y] @ rod.pose, rod.length / 2) for rod in rods_of(state.shape(scene, y))]
    margins = []
    for hole in holes_of(state.shape(scene, x)):
        eye = pose.apply(hole.pose.position)
        for frame, half in rods:
            if abs(frame.rotation[2, 2]) < _ROD_SLOPE:
                *across, along = frame.local(eye)
                past_the_end = abs(along) - half
                margin = all_of(math.hypot(*across) - hole.radius, past_the_end, contact, weight - eye[2])
                margins.append(margin if margin > 0 else past_the_end)
    return once_let_go(
        state, x, min(margins, default=all_of(contact, weight - bounds(scene, state, y)[1][2]))
    )
