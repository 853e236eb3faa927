"""Pictures of a scene for people to look at. What the agent's cameras see is the simulator's to draw."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import replace

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.records.pictures.raster import draw
from hwm.records.pictures.surfaces import Surface, body_surfaces, link_surfaces, outline, pose_marker
from hwm.sim.rendering import LIGHT
from hwm.world.cameras import SPECTATOR, Camera
from hwm.world.scene import Scene, WorldState, Zone

_KEEP_OUT = (0.9, 0.1, 0.1)
_SHADE = 0.27  # The share of the light that a shadow takes.
_BIAS = 0.004  # [m] within which none falls.
_SHADOW_SIDE = 1400  # Pixels of the light's view.


class ScenePainter:
    """Draws states of one scene, with its zones, regions and poses. Where nothing is, a picture is white."""

    def __init__(self, scene: Scene, shadows: bool = False) -> None:
        self._scene, self._shadows = scene, shadows
        self._bodies: dict[tuple[str, Shape], list[tuple[Surface, bool]]] = {}
        self._zones = [outline(zone, _KEEP_OUT) for zone in scene.guardrails.keep_out]
        for name, body in scene.bodies.items():
            if body.shape.is_pose:
                self._zones += pose_marker(scene.fixtures[name], body.shape.size, body.color)
            elif body.shape.is_region:
                self._zones.append(outline(Zone(name, scene.fixtures[name], body.shape.size), body.color))

    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera | None = None) -> Array:
        camera = state.placed(self._scene, camera or SPECTATOR.fitted(self._scene.robot))
        camera = replace(camera, size=size)
        color, nearness = self._view(state, camera)
        return self._shadowed(state, camera, color, nearness) if self._shadows else color

    def _view(self, state: WorldState, camera: Camera) -> tuple[Array, Array]:
        """Colour, and 1 / depth."""
        color = np.full((*camera.size[::-1], 3), 255, np.uint8)
        nearness = np.zeros(camera.size[::-1], np.float32)
        lens, light = (
            (camera.focal, *camera.principal, float(camera.near)),
            np.array(LIGHT) / np.linalg.norm(LIGHT),
        )
        camera_from_world = camera.pose.inverse().matrix
        for pose, surface in self._placed(state):
            draw(color, nearness, lens, camera_from_world @ pose.matrix, light @ pose.rotation, *surface)
        return color, nearness

    def _placed(self, state: WorldState) -> Iterator[tuple[Pose, Surface]]:
        scene = self._scene
        for link, surfaces in link_surfaces(scene.robot.urdf).items():
            pose = state.link_pose(scene, link)
            yield from ((pose, surface) for surface in surfaces)
        for name, body in scene.bodies.items():
            if name not in state.poses:
                continue
            shape, pose = state.shape(scene, name), state.poses[name]
            if (name, shape) not in self._bodies:
                self._bodies[name, shape] = list(body_surfaces(shape, body.color, body.top_color))
            moved = pose @ shape.joint.motion(state.travel.get(name, 0.0)) if shape.joint else pose
            yield from ((moved if moving else pose, each) for each, moving in self._bodies[name, shape])
        yield from ((Pose(), surface) for surface in self._zones)

    def _shadowed(self, state: WorldState, camera: Camera, color: Array, nearness: Array) -> Array:
        x, y, z = np.array(camera.target) + 2.2 * np.array(LIGHT)
        light = Camera((x, y, z), camera.target, 40.0, (_SHADOW_SIDE, _SHADOW_SIDE))
        rows, columns = np.nonzero(nearness)
        rays = np.column_stack(
            [columns - camera.principal[0], rows - camera.principal[1], 0 * rows + camera.focal]
        )
        points = light.pose.local(camera.pose.apply(rays / (camera.focal * nearness[rows, columns, None])))
        pixels = light.principal + light.focal * points[:, :2] / np.maximum(points[:, 2:], 0.1)
        u, v = (pixels.round().astype(int).clip(-1, _SHADOW_SIDE) + 1).T
        nearest = np.pad(self._view(state, light)[1], 1)  # What lies outside the light's view is lit.
        hidden = np.zeros_like(nearness)
        hidden[rows, columns] = (points[:, 2] - _BIAS) * nearest[v, u] > 1
        shade = cv2.GaussianBlur(hidden, (0, 0), max(0.5, camera.size[1] / 400))
        return np.asarray(color * (1 - _SHADE * shade[..., None]), np.uint8)
