"""Pictures from PyBullet's CPU renderer."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from hwm.geometry.pose import Array
from hwm.sim.engine import Engine
from hwm.world.cameras import FAR, Camera
from hwm.world.light import USUAL_LIGHT, Light
from hwm.world.scene import WorldState


def render(engine: Engine, camera: Camera, light: Light = USUAL_LIGHT) -> tuple[Array, Array, Array]:
    """Return a camera's RGB picture, its depth in [m], and the engine's body id at each pixel."""
    (width, height), near = camera.size, camera.near
    _, _, color, depth, ids = engine.getCameraImage(
        width,
        height,
        engine.computeViewMatrix(camera.eye, camera.target, camera.top),
        engine.computeProjectionMatrixFOV(camera.field_of_view, width / height, near, FAR),
        lightDirection=light.direction,
        lightColor=light.color,
        lightAmbientCoeff=light.ambient,
        lightDiffuseCoeff=light.diffuse,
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


class Painter(Protocol):
    """Anything that can draw a state for people to look at: hwm's own renderer, or a task's simulator."""

    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera) -> Array:
        """An RGB picture of a state, (height, width, 3)."""
