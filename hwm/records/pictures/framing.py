"""Where to put the camera so that the action fills the picture and nothing hides it."""

from __future__ import annotations

import math
from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from hwm.geometry.pose import Array
from hwm.records.pictures.painter import BEYOND
from hwm.rendering.sight import Lens, Placed, drawn, labels_of, placed_bodies, placed_robot
from hwm.world.cameras import Camera
from hwm.world.scene import Scene, WorldState, bounds

_DISTANCE = 1.5  # [m], unless what is to be shown is larger.
_LEAST_HALF_HEIGHT = 0.14  # [m]: any closer, and the hand fills the picture.
# Azimuth and elevation in degrees, the usual one first.
_VIEWS = tuple((around, up) for up in (28, 12, 55) for around in (-35, 35, -95, 95, -135, 135, -165, 165, 0))
_ROOM = 2.5  # [m]. What is larger is seen from high up first, over its walls.
_CLEAR = 0.7  # The share of the work that a view must show, for no other to be tried.
_OF_THE_BEST = 0.85  # Otherwise the first is taken that shows this much of what the best does.
_THUMBNAIL = (96, 72)  # [px] in which that is counted.
_STATES = 4


def frame(
    scene: Scene,
    states: Sequence[WorldState],
    names: Collection[str],
    hand: bool = True,
    aspect: float = 4 / 3,
    views: Sequence[tuple[float, float]] | None = None,
    watched: Collection[str] = (),
) -> Camera:
    """Return a camera that shows the named bodies or zones, and with `hand` the hand, in all of the states.

    `views` are azimuths and elevations in degrees. It looks from one in which little hides the `watched` bodies,
    which by default are those of the named that can move.
    """
    points = [corner for state in states for corner in _corners(scene, state, names)]
    tools = [state.tool(scene) for state in states]
    if hand or not points:
        points += [tool.apply(np.array([0, 0, depth])) for tool in tools for depth in (0.0, -0.08)]
    watched = watched or [x for x in names if x in scene.movable] or [x for x in names if x in scene.jointed]
    chosen = [states[round(k)] for k in np.linspace(0, len(states) - 1, min(_STATES, len(states)))]
    stages = [
        ([*placed_robot(scene, x), *placed_bodies(scene, x)], list(placed_bodies(scene, x, watched)))
        for x in chosen
    ]
    shares: dict[Camera, float] = {}
    is_a_room = np.ptp(points, axis=0).max() > _ROOM
    for view in views or (sorted(_VIEWS, key=lambda view: -view[1]) if is_a_room else _VIEWS):
        camera = _facing(np.array(points), _direction(*view), aspect)
        lens = Lens.of(replace(camera, size=_THUMBNAIL))
        shares[camera] = float(np.mean([_share_shown(*stage, lens) for stage in stages]))
        if shares[camera] > _CLEAR:
            return camera
    return next(camera for camera, share in shares.items() if share >= _OF_THE_BEST * max(shares.values()))


def _facing(cloud: Array, sight: Array, aspect: float) -> Camera:
    """A camera in the direction `sight` from some points, which they fill."""
    centre = (cloud.min(axis=0) + cloud.max(axis=0)) / 2
    distance = max(_DISTANCE, float(np.linalg.norm(np.ptp(cloud, axis=0))))
    for _ in range(2):  # The middle of the cloud is not quite the middle of its picture.
        camera = Camera(tuple(centre + distance * sight), tuple(centre))
        seen = camera.pose.local(cloud)
        flat = seen[:, :2] / np.maximum(seen[:, 2:], 0.3)
        centre = camera.pose.apply(np.array([*(flat.min(axis=0) + flat.max(axis=0)) / 2, 1]) * distance)
    half = max(1.18 * float((np.abs(flat) / (aspect, 1)).max()), _LEAST_HALF_HEIGHT / distance)
    return replace(camera, field_of_view=2 * math.degrees(math.atan(half)))


def _share_shown(everything: Sequence[Placed], watched: Sequence[Placed], lens: Lens) -> float:
    """Of the pixels that the watched bodies would have alone."""
    alone = labels_of(drawn(watched, lens, far=BEYOND))
    if not (own := alone >= 0).any():
        return 1.0
    return float((labels_of(drawn(everything, lens, far=BEYOND)) == alone)[own].mean())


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
