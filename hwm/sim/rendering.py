"""Pictures from PyBullet's CPU renderer."""

from __future__ import annotations

from typing import Protocol

import cv2
import numpy as np

from hwm.geometry.pose import Array
from hwm.sim.engine import Engine
from hwm.world.cameras import FAR, Camera
from hwm.world.scene import WorldState

_LIGHT = (0.5, 0.25, 1.0)  # Where it comes from.
_SHADE, _BIAS = (
    0.27,
    0.004,
)  # The share of the light that a shadow takes, and the [m] within which none falls.


def render(engine: Engine, camera: Camera) -> tuple[Array, Array, Array]:
    """Colour, depth in metres, and the engine's body ids."""
    (width, height), near = camera.size, camera.near
    _, _, color, depth, ids = engine.getCameraImage(
        width,
        height,
        engine.computeViewMatrix(camera.eye, camera.target, camera.top),
        engine.computeProjectionMatrixFOV(camera.field_of_view, width / height, near, FAR),
        lightDirection=_LIGHT,
        lightAmbientCoeff=0.55,
        lightDiffuseCoeff=0.5,
        lightSpecularCoeff=0.0,
        renderer=engine.ER_TINY_RENDERER,
    )
    # A build without numpy returns flat tuples.
    buffer = np.asarray(depth, dtype=np.float32).reshape(height, width)
    return (
        np.asarray(color, dtype=np.uint8).reshape(height, width, 4)[:, :, :3].copy(),
        FAR * near / (FAR - (FAR - near) * buffer),
        np.asarray(ids, dtype=np.int32).reshape(height, width),
    )


def render_with_shadows(engine: Engine, camera: Camera) -> Array:
    """The renderer's own fall wrongly wherever the camera does not look at the origin."""
    color, depth, ids = render(engine, camera)
    x, y, z = np.array(camera.target) + 2.2 * np.array(_LIGHT)
    light = Camera((x, y, z), camera.target, 40.0, (1400, 1400))
    rows, columns = np.indices(depth.shape)
    rays = np.stack(
        [columns - camera.principal[0], rows - camera.principal[1], 0 * rows + camera.focal], axis=-1
    )
    points = light.pose.local(camera.pose.apply((rays * depth[..., None] / camera.focal).reshape(-1, 3)))
    pixels = (
        (light.principal + light.focal * points[:, :2] / np.maximum(points[:, 2:], 0.1)).round().astype(int)
    )
    # With a rim of nothing, what lies outside the light's view is lit.
    nearest, (u, v) = (
        np.pad(render(engine, light)[1], 1, constant_values=np.inf),
        (pixels.clip(-1, 1400) + 1).T,
    )
    hidden = (points[:, 2] > nearest[v, u] + _BIAS).reshape(depth.shape) & (ids >= 0)
    shade = cv2.GaussianBlur(hidden.astype(np.float32), (0, 0), max(0.5, camera.size[1] / 400))
    return np.asarray(color * (1 - _SHADE * shade[..., None]), np.uint8)


class Painter(Protocol):
    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera) -> Array:
        """An RGB picture of a state, (height, width, 3)."""
