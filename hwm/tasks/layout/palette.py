"""Colours for the bodies that have none, chosen so that a camera can tell them apart."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable

import numpy as np

from hwm.geometry.pose import Array
from hwm.geometry.shapes import Color
from hwm.tasks.colors import NAMED

_FAVOURITES = ("red", "blue", "green", "yellow", "purple", "cyan", "orange", "magenta", "lime", "teal")
_NEUTRAL = (0.5, 0.5, 0.5)  # The robot, handles and shadows.
_DISTINCT = 0.28


def distinct_colors(count: int, taken: Iterable[Color]) -> list[Color]:
    """Familiar colours while they stand out from `taken`, then whichever lies farthest from all so far."""
    wheel = [
        colorsys.hsv_to_rgb(hue / 48, saturation, 0.88) for saturation in (0.9, 0.7, 0.5) for hue in range(48)
    ]
    choices = [*(NAMED[name] for name in _FAVOURITES), *wheel]
    points = _chromaticity(choices)
    gaps = np.linalg.norm(points[:, None] - _chromaticity([_NEUTRAL, *taken]), axis=2).min(axis=1)
    colors = []
    for _ in range(count):
        familiar = np.flatnonzero(gaps[: len(_FAVOURITES)] > _DISTINCT)
        best = familiar[0] if len(familiar) else int(np.argmax(gaps))
        colors.append(choices[best])
        gaps = np.minimum(gaps, np.linalg.norm(points - points[best], axis=1))
    return colors


def _chromaticity(colors: list[Color]) -> Array:
    """Points on the wheel of hue and saturation, which shading does not move."""
    hue, saturation, _ = np.array([colorsys.rgb_to_hsv(*color) for color in colors]).T
    return saturation[:, None] * np.column_stack([np.cos(2 * np.pi * hue), np.sin(2 * np.pi * hue)])
