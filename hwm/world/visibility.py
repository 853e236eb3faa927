"""What the cameras can see of a state, by lines of sight. The robot, which can step aside, is in none of them."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from hwm.geometry.distance import spread_out
from hwm.geometry.pose import Array
from hwm.world.scene import Scene, WorldState

_POINTS = 40  # That stand for a thing's surface.
_ENOUGH = 3  # Of those, a camera must see. With fewer, there are too few pixels to tell what it is.
_LEAST_STEP = 0.0015  # [m] along a line of sight, which is half of the thinnest wall.
_STEPS = 40  # Along a line through one body. One that only grazes the body takes more, and is taken to pass.
_OFF_THE_POINT = (
    0.002  # [m] at which a line begins, so that what a thing stands on does not block it at once.
)


def hidden_by(scene: Scene, state: WorldState, points: Array, names: Sequence[str]) -> Array:
    """For each camera, point and body, whether the body is in the way. A last column is for out of the picture."""
    hidden = np.zeros((len(scene.sensors), len(points), len(names) + 1), bool)
    for rows, camera in zip(hidden, scene.sensors, strict=True):
        camera = state.placed(scene, camera)
        rows[:, -1] = [not camera.shows(point) for point in points]
        for column, name in enumerate(names):
            rows[:, column] = _blocks(scene, state, name, points, np.array(camera.eye))
    return hidden


def out_of_sight(scene: Scene, state: WorldState, points: Array, names: Sequence[str]) -> Array:
    """For each point, whether no camera sees it past the named bodies."""
    return np.asarray(hidden_by(scene, state, points, names).any(axis=2).all(axis=0))


def visible(scene: Scene, state: WorldState, x: str) -> bool:
    """Whether a camera sees some of `x`."""
    return visible_margin(scene, state, x) < 0


def visible_margin(scene: Scene, state: WorldState, x: str) -> float:
    """How much more of it has to show, as that share of its size. It is negative where it is seen."""
    surface = state.shape(scene, x).surface
    points = state.poses[x].apply(surface[spread_out(surface, _POINTS)])
    others = [name for name in state.poses if name != x and not state.shape(scene, name).is_region]
    seen = (~hidden_by(scene, state, points, others).any(axis=2)).sum(axis=1).max()
    return float((_ENOUGH - 1 / 2 - seen) / _POINTS * state.shape(scene, x).size.max())


def _blocks(scene: Scene, state: WorldState, name: str, points: Array, eye: Array) -> Array:
    """Whether one body is between each point and the eye. Each line advances by its distance from the body."""
    shape, pose, travel = state.shape(scene, name), state.poses[name], state.travel.get(name, 0.0)
    starts, rays = pose.local(points), pose.local(eye) - pose.local(points)
    lengths = np.linalg.norm(rays, axis=1)
    rays /= lengths[:, None]
    along, blocked = np.full(len(points), _OFF_THE_POINT), np.zeros(len(points), bool)
    going = np.arange(len(points))
    for _ in range(_STEPS):
        gaps = shape.distance(starts[going] + along[going, None] * rays[going], travel)[0]
        blocked[going] = gaps < 0
        along[going] += np.maximum(gaps, _LEAST_STEP)
        going = going[(gaps >= 0) & (along[going] < lengths[going])]
        if not len(going):
            break
    return blocked
