"""Pictures from PyBullet's CPU renderer."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from hwm.geometry.pose import Array
from hwm.sim.engine import Engine
from hwm.world.cameras import FAR, Camera
from hwm.world.scene import WorldState

LIGHT = (0.5, 0.25, 1.0)  # Where it comes from.


def render(engine: Engine, camera: Camera) -> tuple[Array, Array, Array]:
    """Return a camera's RGB picture, its depth in [m], and the engine's body id at each pixel."""
    (width, height), near = camera.size, camera.near
    _, _, color, depth, ids = engine.getCameraImage(
        width,
        height,
        engine.computeViewMatrix(camera.eye, camera.target, camera.top),
        engine.computeProjectionMatrixFOV(camera.field_of_view, width / height, near, FAR),
        lightDirection=LIGHT,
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


class Painter(Protocol):
    """Anything that can draw a state for people to look at: hwm's own renderer, or a task's simulator."""

    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera) -> Array:
        """An RGB picture of a state, (height, width, 3)."""
