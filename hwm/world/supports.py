"""What rests on, or in, what."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array
from hwm.geometry.shapes import Cavity
from hwm.world.scene import TABLE, Scene, WorldState, bounds, cavity_frame

TOUCH = 0.004  # [m]: estimated bodies this close are taken to touch.
PAD_SLACK = 0.005  # [m] that a thing may overhang a pad and still be on it.
_PAD_CENTRED = 0.01


def touching(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if state.contacts is not None:
        return frozenset((x, y)) in state.contacts
    first, second = state.shape(scene, x), state.shape(scene, y)
    if second.joint is None:
        reach = (np.linalg.norm(first.size) + np.linalg.norm(second.size)) / 2
        if state.poses[x].distance(state.poses[y]) > reach + TOUCH:
            return False
    points = (state.poses[y].inverse() @ state.poses[x]).apply(first.surface)
    if second.joint is None:
        points = points[(np.abs(points) <= second.size / 2 + TOUCH).all(axis=1)]
    points = points[:: 1 + len(points) // 1500]
    return bool(len(points)) and second.distance(points, state.travel.get(y, 0.0))[0].min() <= TOUCH


def on(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    if x == y or state.held == x or (y in scene.movable and _enclosed(scene, state, y, x)):
        return False
    if state.shape(scene, y).flat:
        return _on_pad(scene, state, x, y) or (not scene.bodies[y].paint and _spans(scene, state, x, y))
    return _squarely_on(scene, state, x, y) or (y != TABLE and _carried_by(scene, state, x, y))


def above(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    seen, layer = {x}, [x]
    while layer := [
        z for z in state.poses if z not in seen and any(on(scene, state, each, z) for each in layer)
    ]:
        if y in layer:
            return True
        seen.update(layer)
    return False


def bearing_points(scene: Scene, state: WorldState, x: str, y: str, slope: float = 0.7) -> Array:
    """The points of `x`, in the world, that `y` holds up: it is near, and faces up by at least `slope`."""
    points = state.poses[x].apply(state.shape(scene, x).surface)
    gaps, normals = state.shape(scene, y).distance(state.poses[y].local(points), state.travel.get(y, 0.0))
    return points[(gaps <= TOUCH) & (normals @ state.poses[y].rotation[2] > slope)]


def _carried_by(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Whether `x` is off the table, with its centre of mass between where it bears on `y` and perhaps on others."""
    if (
        not touching(scene, state, x, y)
        or bounds(scene, state, x)[0][2] <= TOUCH
        or inside(scene, state, x, y)
    ):
        return False
    centre = state.poses[x].apply(state.shape(scene, x).center_of_mass)
    own = bearing_points(scene, state, x, y)
    if not len(own) or own[:, 2].min() > centre[2]:  # It hangs.
        return False
    # What could carry it alone shares it with nobody.
    others = (
        bearing_points(scene, state, x, z)
        for z in state.poses
        if z not in (x, y) and touching(scene, state, x, z) and not _carries_alone(scene, state, x, z)
    )
    return _surrounds(np.concatenate([own, *others]), centre)


def _carries_alone(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Points on the sides of `x` do not count. They would carry the edge of `y` on into a narrow gap."""
    shape, pose, points = state.shape(scene, x), state.poses[x], bearing_points(scene, state, x, y)
    under = shape.distance(pose.local(points))[1] @ pose.rotation[2] < -0.3 if len(points) else []
    return _surrounds(points[under], pose.apply(shape.center_of_mass))


def _spans(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return _carried_by(scene, state, x, y) and not _carries_alone(scene, state, x, y)


def _surrounds(points: Array, centre: Array) -> bool:
    angles = np.sort(np.arctan2(points[:, 1] - centre[1], points[:, 0] - centre[0]))
    return len(angles) > 2 and bool(np.diff(angles, append=angles[0] + 2 * np.pi).max() < np.pi)


def _squarely_on(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    below, middle = state.shape(scene, y), state.poses[x].position
    centre = state.poses[y].local(middle)
    if middle[2] <= state.poses[y].position[2]:
        return False
    up = int(np.argmax(np.abs(state.poses[y].rotation[2])))
    across = np.delete(centre, up) / np.delete(below.size / 2, up)
    if (np.linalg.norm(across) if below.round and up == 2 else np.abs(across).max()) > 1:
        return False
    # A mesh or a bowl has no one top face, so whatever lies over its middle will do.
    uneven = below.mesh is not None or (below.cavity is not None and below.joint is None)
    if not uneven and abs(centre[up]) < below.size[up] / 2:
        return False
    if y == TABLE:
        pads = (name for name in state.poses if state.shape(scene, name).flat)
        return bounds(scene, state, x)[0][2] <= TOUCH and not any(
            _on_pad(scene, state, x, name) or inside(scene, state, x, name) for name in pads if name != x
        )
    return touching(scene, state, x, y)


def _on_pad(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    half = state.shape(scene, y).size / 2
    centre = state.poses[y].local(state.poses[x].position)
    if (np.abs(centre[:2]) > half[:2] + PAD_SLACK).any():
        return False
    low, high = bounds(scene, state, x, state.poses[y])
    if abs(low[2] - half[2]) > TOUCH:
        return False
    if (np.maximum(-low, high)[:2] <= half[:2] + PAD_SLACK).all():
        return True
    return bool(np.linalg.norm(centre[:2]) <= _PAD_CENTRED) and not could_fit(scene, state, x, y)


def could_fit(scene: Scene, state: WorldState, x: str, pad: str) -> bool:
    """Whether a thing, the way up that it is, would lie wholly on a pad if it were turned to suit."""
    footprint = np.delete(state.shape(scene, x).size, np.argmax(np.abs(state.poses[x].rotation[2])))
    return bool((np.sort(footprint) <= np.sort(state.shape(scene, pad).size[:2])).all())


def inside(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    return x != y and state.held != x and _enclosed(scene, state, x, y)


def _enclosed(scene: Scene, state: WorldState, x: str, y: str) -> bool:
    """Also in the hand: a bowl does not rest on what is being taken out of it."""
    return any(_in_cavity(scene, state, x, y, cavity) for cavity in state.shape(scene, y).cavities)


def _in_cavity(scene: Scene, state: WorldState, x: str, y: str, cavity: Cavity) -> bool:
    frame = cavity_frame(scene, state, y, cavity)
    centre = frame.local(state.poses[x].position) / (cavity.size / 2)
    if (np.linalg.norm(centre[:2]) if cavity.round else np.abs(centre[:2]).max()) > 1 or centre[2] < -1:
        return False
    if state.shape(scene, y).is_region:
        return bool(centre[2] <= 1)
    return bool(bounds(scene, state, x, frame)[0][2] < cavity.size[2] / 2 - 0.001)


def resting_on(scene: Scene, state: WorldState, y: str) -> list[str]:
    """Whatever rests on or in `y`, even in part."""
    shape, found = state.shape(scene, y), []
    low, high = bounds(scene, state, y)
    for x in scene.movable:
        if (
            x == y
            or x == state.held
            or x not in state.poses
            or (y in scene.movable and _enclosed(scene, state, y, x))
        ):
            continue
        position, reach = state.poses[x].position, max(state.shape(scene, x).size)
        if shape.cavity is not None and inside(scene, state, x, y):
            found.append(x)
        elif position[2] > state.poses[y].position[2] and _within(position, low - reach, high + reach):
            points = state.poses[x].apply(state.shape(scene, x).surface)
            # Something that only stands beside `y` has no point low over it.
            local = state.poses[y].local(points[points[:, 2] <= high[2] + TOUCH])
            inset = shape.size / 2 - 0.002
            inset[np.argmax(np.abs(state.poses[y].rotation[2]))] = np.inf
            over = (np.abs(local) < inset).all(axis=1)
            if shape.round and state.poses[y].tilt < 0.5:
                over &= np.hypot(local[:, 0], local[:, 1]) < inset[0]
            # What stands level on the same floor is at most leant on.
            stands = (
                points[:, 2].min() < low[2] + 2 * TOUCH and np.abs(state.poses[x].rotation[2]).max() > 0.999
            )
            leans = stands and np.abs(state.poses[y].rotation[2]).max() < 0.999
            if over.any() and (shape.flat or (touching(scene, state, x, y) and not leans)):
                found.append(x)
    return found


def _within(point: np.ndarray, low: np.ndarray, high: np.ndarray) -> bool:
    return all(a <= value <= b for a, value, b in zip(low, point, high, strict=True))
