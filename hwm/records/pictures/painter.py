"""Pictures of a scene for people to look at. What the agent's cameras see is the simulator's to draw."""

from __future__ import annotations

from dataclasses import replace

import cv2
import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.perception.clouds import unproject
from hwm.rendering.sight import NOTHING, Lens, Placed, drawn, labels_of, placed_bodies, placed_robot
from hwm.rendering.surfaces import Surface, link_surfaces, outline, pose_marker
from hwm.world.cameras import SPECTATOR, Camera
from hwm.world.light import USUAL_LIGHT
from hwm.world.protocols import View
from hwm.world.scene import Scene, WorldState, Zone

MARKING = -3
"""The label of zones, regions and poses."""
_KEEP_OUT = (0.9, 0.1, 0.1)
_SHADE = 0.27  # The share of the light that a shadow takes.
_BIAS = 0.004  # [m] within which none falls.
_SHADOW_SIDE = 1400  # Pixels of the light's view.
BEYOND = 100.0  # [m], which is beyond any room.


class ScenePainter:
    """Draws states of one scene, with its zones, regions and poses. Where nothing is, a picture is white."""

    def __init__(self, scene: Scene, shadows: bool = False) -> None:
        self._scene, self._shadows = scene, shadows
        self._markings = [Placed(Pose(), each, MARKING) for own in markings(scene).values() for each in own]

    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera | None = None) -> Array:
        camera = state.placed(self._scene, camera or SPECTATOR.fitted(self._scene.robot))
        view = self.view(state, replace(camera, size=size))
        return self._shadowed(state, camera, view) if self._shadows else view.color

    def view(self, state: WorldState, camera: Camera) -> View:
        """From a camera in the world. Its masks are as `hwm.rendering.sight.drawn` has them."""
        scene = self._scene
        robot = placed_robot(scene, state, link_surfaces(scene.robot.urdf))
        return drawn([*robot, *placed_bodies(scene, state), *self._markings], Lens.of(camera), far=BEYOND)

    def _shadowed(self, state: WorldState, camera: Camera, view: View) -> Array:
        x, y, z = np.array(camera.target) + 2.2 * np.array(USUAL_LIGHT.direction)
        light = Camera((x, y, z), camera.target, 40.0, (_SHADOW_SIDE, _SHADOW_SIDE))
        rows, columns = np.nonzero(labels_of(view) != NOTHING)
        points = light.pose.local(unproject(view, rows, columns))
        pixels = light.principal + light.focal * points[:, :2] / np.maximum(points[:, 2:], 0.1)
        u, v = (pixels.round().astype(int).clip(-1, _SHADOW_SIDE) + 1).T
        # What lies outside the light's view is lit.
        nearest = np.pad(self.view(state, light).depth, 1, constant_values=BEYOND)
        hidden = np.zeros_like(view.depth)
        hidden[rows, columns] = points[:, 2] - _BIAS > nearest[v, u]
        shade = cv2.GaussianBlur(hidden, (0, 0), max(0.5, len(hidden) / 400))
        return np.asarray(view.color * (1 - _SHADE * shade[..., None]), np.uint8)


def markings(scene: Scene) -> dict[str, list[Surface]]:
    """The outlines of the keep-out zones, regions and poses, in the world."""
    found = {zone.name: [outline(zone, _KEEP_OUT)] for zone in scene.guardrails.keep_out}
    for name, body in scene.bodies.items():
        if name in scene.fixtures and body.shape.is_pose:
            found[name] = pose_marker(scene.fixtures[name], body.shape.size, body.color)
        elif name in scene.fixtures and body.shape.is_region:
            found[name] = [outline(Zone(name, scene.fixtures[name], body.shape.size), body.color)]
    return found
