"""Where to put the camera so that the action fills the picture and nothing hides it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.cameras import Camera
from hwm.world.scene import Scene, WorldState, bounds

_DISTANCE = 1.5  # [m], unless what is to be shown is larger.
_LEAST_HALF_HEIGHT = 0.14  # [m]: any closer, and the hand fills the picture.
# Azimuth and elevation in degrees, the usual one first.
_VIEWS = ((-35, 28), (35, 28), (-35, 50), (-95, 35), (95, 35), (-125, 45), (125, 45))
_ALONG_SIGHT = np.linspace(0.01, 0.5, 50)[:, None]


def frame(
    scene: Scene,
    states: Sequence[WorldState],
    names: Collection[str],
    hand: bool = True,
    aspect: float = 4 / 3,
    views: Sequence[tuple[float, float]] | None = None,
) -> Camera:
    """Return a camera that shows the named bodies or zones, and with `hand` the hand, in all of the states.

    It looks from the least obstructed of `views`, which are azimuths and elevations in degrees.
    """
    points = [corner for state in states for corner in _corners(scene, state, names)]
    tools = [state.tool(scene) for state in states]
    if hand or not points:
        points += [tool.apply(np.array([0, 0, depth])) for tool in tools for depth in (0.0, -0.08)]
    cloud = np.array(points)
    sights = [_direction(*view) for view in views or _VIEWS]
    sight = min(sights, key=lambda way: _hidden(scene, states[:: 1 + len(states) // 4], names, way, hand))
    centre = (cloud.min(axis=0) + cloud.max(axis=0)) / 2
    distance = max(_DISTANCE, float(np.linalg.norm(np.ptp(cloud, axis=0))))
    for _ in range(2):  # The middle of the cloud is not quite the middle of its picture.
        camera = Camera(tuple(centre + distance * sight), tuple(centre))
        seen = camera.pose.local(cloud)
        flat = seen[:, :2] / np.maximum(seen[:, 2:], 0.3)
        centre = camera.pose.apply(np.array([*(flat.min(axis=0) + flat.max(axis=0)) / 2, 1]) * distance)
    half = max(1.18 * float((np.abs(flat) / (aspect, 1)).max()), _LEAST_HALF_HEIGHT / distance)
    return replace(camera, field_of_view=2 * math.degrees(math.atan(half)))


def project(camera: Camera, point: Array) -> tuple[int, int]:
    """The pixel of a point in the world."""
    x, y, depth = camera.pose.local(point)
    scale = camera.focal / max(depth, 0.01)
    return round(camera.principal[0] + scale * x), round(camera.principal[1] + scale * y)


def _direction(azimuth: float, elevation: float) -> Array:
    around, up = math.radians(azimuth), math.radians(elevation)
    return np.array([math.cos(around) * math.cos(up), math.sin(around) * math.cos(up), math.sin(up)])


def _corners(scene: Scene, state: WorldState, names: Collection[str]) -> Iterable[Array]:
    boxes = [bounds(scene, state, name) for name in _in_sight(scene, state, names)]
    boxes = [(low * (1, 1, 0), high) for low, high in boxes]  # With the tower that it stands on.
    boxes += [
        (zone.pose.position - zone.size / 2, zone.pose.position + zone.size / 2)
        for zone in scene.guardrails.keep_out
        if zone.name in names
    ]
    for low, high in boxes:
        yield from np.stack(np.meshgrid(*zip(low, high, strict=True)), axis=-1).reshape(-1, 3)


def _in_sight(scene: Scene, state: WorldState, names: Collection[str]) -> list[str]:
    return [
        n for n in names if n not in scene.grounds and n in state.poses and state.poses[n].position[2] > -0.05
    ]


def _hidden(
    scene: Scene, states: Sequence[WorldState], names: Collection[str], sight: Array, hand: bool
) -> int:
    """How many lines of sight, to the fingertips or else to the named bodies, run into something else."""
    count = 0
    for state in states:
        aims = [state.tool(scene).position] if hand else []
        for aim in aims or [state.poses[name].position for name in _in_sight(scene, state, names)[:8]]:
            line = aim + _ALONG_SIGHT * sight
            count += any(
                state.shape(scene, name).distance(pose.local(line), state.travel.get(name, 0.0))[0].min() < 0
                for name, pose in state.poses.items()
                if name not in scene.grounds and (name not in names or scene.bodies[name].fixed)
            )
    return count
