"""Pinhole cameras on PyBullet's CPU renderer."""

from __future__ import annotations

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Protocol

import numpy as np

from hwm.geometry.pose import Array, Pose
from hwm.sim.engine import Engine
from hwm.world.scene import WorldState

_NEAR, _FAR = 0.2, 4.0


@dataclass(frozen=True)
class Camera:
    eye: tuple[float, float, float]
    target: tuple[float, float, float]
    field_of_view: float = 44.0  # Vertical, in degrees.
    size: tuple[int, int] = (320, 240)

    @cached_property
    def pose(self) -> Pose:
        """It looks along z, with x to the right and y down."""
        ahead = np.subtract(self.target, self.eye) / math.dist(self.target, self.eye)
        right = np.cross(ahead, (0, 0, 1))
        right /= np.linalg.norm(right)
        return Pose.of(self.eye, np.column_stack([right, np.cross(ahead, right), ahead]))

    @property
    def focal(self) -> float:
        return self.size[1] / 2 / math.tan(math.radians(self.field_of_view) / 2)

    @property
    def principal(self) -> tuple[float, float]:
        # The CPU renderer samples pixel (u, v) at (u, v + 1), not at its centre.
        return self.size[0] / 2, self.size[1] / 2 - 1

    def shows(self, point: Array) -> bool:
        """Whether a point is within the picture."""
        x, y, z = self.pose.local(point)
        return bool(
            z > _NEAR
            and abs(x) * self.focal < z * self.size[0] / 2
            and abs(y) * self.focal < z * self.size[1] / 2
        )

    def render(self, engine: Engine) -> tuple[Array, Array, Array]:
        """Colour, depth in metres, and the engine's body ids."""
        width, height = self.size
        _, _, color, depth, ids = engine.getCameraImage(
            width,
            height,
            engine.computeViewMatrix(self.eye, self.target, (0, 0, 1)),
            engine.computeProjectionMatrixFOV(self.field_of_view, width / height, _NEAR, _FAR),
            lightDirection=(0.5, 0.25, 1.0),
            lightAmbientCoeff=0.55,
            lightDiffuseCoeff=0.5,
            lightSpecularCoeff=0.0,
            renderer=engine.ER_TINY_RENDERER,
        )
        # A build without numpy returns flat tuples.
        buffer = np.asarray(depth, dtype=np.float32).reshape(height, width)
        return (
            np.asarray(color, dtype=np.uint8).reshape(height, width, 4)[:, :, :3].copy(),
            _FAR * _NEAR / (_FAR - (_FAR - _NEAR) * buffer),
            np.asarray(ids, dtype=np.int32).reshape(height, width),
        )


class Painter(Protocol):
    def picture(self, state: WorldState, size: tuple[int, int], camera: Camera) -> Array:
        """An RGB picture of a state, (height, width, 3)."""


SENSORS = (Camera((1.15, 0.75, 1.0), (0.46, 0.04, 0.05)), Camera((0.0, -0.95, 1.0), (0.46, -0.05, 0.05)))
"""Nearly opposite each other, so that between them they see every side of a thing."""

SPECTATOR = Camera((1.38, -0.66, 0.8), (0.42, 0.0, 0.14), 38.0)
