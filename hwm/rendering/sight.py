"""What a camera would see of a state: colour, depth, and whose each pixel is."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from hwm.geometry.pose import Pose
from hwm.rendering.raster import draw
from hwm.rendering.surfaces import Surface, body_surfaces, link_solids
from hwm.world.cameras import FAR, Camera
from hwm.world.light import USUAL_LIGHT, Light
from hwm.world.protocols import View
from hwm.world.scene import Scene, WorldState

ROBOT, NOTHING = -1, -2
"""The labels of pixels that show no body."""
_NEAR = 0.02  # [m] from a camera that does not say how near it sees.


class Placed(NamedTuple):
    """A surface in the world, with the label that its pixels get."""

    pose: Pose
    surface: Surface
    label: int


class Lens(NamedTuple):
    """Where a camera is, and how it projects."""

    pose: Pose
    focal: float
    principal: tuple[float, float]
    size: tuple[int, int]
    near: float

    @staticmethod
    def of(camera: Camera | View) -> Lens:
        if isinstance(camera, Camera):
            return Lens(camera.pose, camera.focal, camera.principal, camera.size, camera.near)
        height, width = camera.depth.shape
        return Lens(camera.world_from_camera, camera.focal, camera.principal, (width, height), _NEAR)


def render(scene: Scene, state: WorldState) -> tuple[View, ...]:
    """Return what each of the scene's cameras would see of any state, true or imagined, without noise.

    Masks are indices into `scene.bodies`, with -1 for the robot and the rest. A body with no pose is left out.
    """
    return views_of(scene, state, [Lens.of(state.placed(scene, camera)) for camera in scene.sensors])


def views_of(scene: Scene, state: WorldState, lenses: Iterable[Lens]) -> tuple[View, ...]:
    placed = [*placed_robot(scene, state), *placed_bodies(scene, state)]
    views = (drawn(placed, lens, scene.light) for lens in lenses)
    return tuple(replace(view, masks=np.maximum(labels_of(view), ROBOT)) for view in views)


def placed_robot(
    scene: Scene, state: WorldState, links: Mapping[str, Sequence[Surface]] | None = None
) -> Iterator[Placed]:
    """By default as the simulator's cameras see it."""
    for link, surfaces in (link_solids(scene.robot.urdf) if links is None else links).items():
        pose = state.link_pose(scene, link)
        yield from (Placed(pose, surface, ROBOT) for surface in surfaces)


def placed_bodies(scene: Scene, state: WorldState, names: Collection[str] | None = None) -> Iterator[Placed]:
    """Those that have a pose, by default all. A label is an index into `scene.bodies`."""
    for label, (name, body) in enumerate(scene.bodies.items()):
        if name in state.poses and (names is None or name in names):
            shape, pose = state.shape(scene, name), state.poses[name]
            moved = pose @ shape.joint.motion(state.travel.get(name, 0.0)) if shape.joint else pose
            yield from (
                Placed(moved if moving else pose, each, label) for each, moving in body_surfaces(body, shape)
            )


def drawn(placed: Iterable[Placed], lens: Lens, light: Light = USUAL_LIGHT, far: float = FAR) -> View:
    """Where nothing is, the picture is white, the depth `far`, and the label `NOTHING`."""
    shape = lens.size[::-1]
    color, labels = np.full((*shape, 3), 255, np.uint8), np.full(shape, NOTHING, np.int16)
    nearness = np.full(shape, 1 / far, np.float32)
    optics = float(lens.focal), float(lens.principal[0]), float(lens.principal[1]), float(lens.near)
    red, green, blue = (float(light.diffuse * share) for share in light.color)
    lamp, shading = (
        np.array(light.direction) / np.linalg.norm(light.direction),
        (float(light.ambient), red, green, blue),
    )
    back = lens.pose.inverse().matrix
    for pose, surface, label in placed:
        draw(
            color,
            nearness,
            labels,
            label,
            optics,
            back @ pose.matrix,
            lamp @ pose.rotation,
            shading,
            *surface,
        )
    return View(color, 1 / nearness, labels, lens.pose, lens.focal, lens.principal)


def labels_of(view: View) -> np.ndarray:
    """The masks of a view that was drawn here, which always has some."""
    assert view.masks is not None
    return view.masks
