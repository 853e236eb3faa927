"""Which bodies a pixel's colour could belong to, whatever the shading."""

from __future__ import annotations

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.scene import Body, Scene

_SHADES = (0.45, 1.1)  # A surface looks this much darker or brighter than its colour, at the extremes.
_FOREIGN = 0.1  # A pixel further than this from a colour, in RGB, is not of that colour.
_TIE = 0.02  # Colours that explain a pixel this nearly as well are left for geometry to choose between.
_BITS = 6


class Paints:
    """Matches pixels to the bodies whose colours they could show. The robot comes last, and may be any grey."""

    def __init__(self, scene: Scene) -> None:
        owned = [(owner, color) for owner, body in enumerate(scene.bodies.values()) for color in body.colors]
        owned += [(len(scene.bodies), (grey,) * 3) for grey in (0.95, 0.42, 0.18)]
        self._firsts = np.unique([owner for owner, _ in owned], return_index=True)[1]
        self._colors = np.array([color for _, color in owned])

    def match(self, colors: Array) -> tuple[Array, Array]:
        """Quantise RGB pixels, (N, 3), into distinct tones.

        Returns each pixel's tone, (N,), and whether each body, and last the robot, can show each tone,
        (tones, bodies + 1).
        """
        red, green, blue = (colors[:, k].astype(np.int32) >> (8 - _BITS) for k in range(3))
        codes = (red << 2 * _BITS) | (green << _BITS) | blue
        table = np.zeros(1 << 3 * _BITS, np.int32)
        table[codes] = 1
        used = np.flatnonzero(table)
        table[used] = np.arange(len(used))
        tones = (((used[:, None] >> (2 * _BITS, _BITS, 0)) & (1 << _BITS) - 1) + 0.5) / (1 << _BITS)
        misses = np.minimum.reduceat(_misses(tones, self._colors), self._firsts, axis=1)
        return table[codes], misses <= np.minimum(misses.min(axis=1, keepdims=True) + _TIE, _FOREIGN)


def shows_mark(body: Body, pixels: Array) -> Array:
    """For pixels of a marked body, (N, 3) in 0..1, whether each has the colour of its top."""
    misses = _misses(pixels, np.array([body.top_color, *body.shape.colors(body.color)]))
    return np.asarray(misses[:, 0] < np.minimum(misses[:, 1:].min(axis=1), _FOREIGN))


def _misses(pixels: Array, colors: Array) -> Array:
    """How far each pixel is from each colour, in RGB, in the light that suits that colour best."""
    shades = (pixels @ colors.T / (np.square(colors).sum(axis=1) + 1e-9)).clip(*_SHADES)
    return np.linalg.norm(pixels[:, None] - (shades[..., None] * colors).clip(0, 1), axis=2)
