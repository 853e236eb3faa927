"""Colours for the bodies that have none, chosen so that a camera can tell them apart."""

from __future__ import annotations

import colorsys
from collections.abc import Iterable

import numpy as np

from hwm.geometry.parts import Color
from hwm.geometry.pose import Array
from hwm.tasks.colors import NAMED

_FAVOURITES = ("red", "blue", "green", "yellow", "purple", "cyan", "orange", "magenta", "lime", "teal")
_NEUTRAL = (0.5, 0.5, 0.5)  # The robot, handles and shadows.
_DISTINCT = 0.28
_MARK_APART = (
    0.2  # On the wheel of hue and saturation: enough for a pixel of a mark to be of no other colour.
)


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


def top_colors(colors: Iterable[Color], taken: Iterable[Color]) -> dict[Color, Color]:
    """For each colour of a body, that of the mark on its top. It stands out from `taken` and the other marks.

    It is as near in hue as that allows, and pale, so that a red block is still a red block to people.
    """
    hues = np.repeat(np.arange(48) / 48, 4)
    saturations = np.tile((0.35, 0.5, 0.7, 0.9), 48)
    choices = [colorsys.hsv_to_rgb(hue, s, 0.95) for hue, s in zip(hues, saturations, strict=True)]
    points = _chromaticity(choices)
    gaps = np.linalg.norm(points[:, None] - _chromaticity([_NEUTRAL, *taken]), axis=2).min(axis=1)
    tops = {}
    for color in dict.fromkeys(colors):
        turns = np.abs((hues - colorsys.rgb_to_hsv(*color)[0] + 0.5) % 1 - 0.5)
        distinct = np.flatnonzero(gaps > _MARK_APART)
        best = distinct[np.argmin(turns[distinct])] if len(distinct) else np.argmax(gaps)
        red, green, blue = map(float, choices[best])
        tops[color] = red, green, blue
        gaps = np.minimum(gaps, np.linalg.norm(points - points[best], axis=1))
    return tops


def _chromaticity(colors: list[Color]) -> Array:
    """Points on the wheel of hue and saturation, which shading does not move."""
    hue, saturation, _ = np.array([colorsys.rgb_to_hsv(*color) for color in colors]).T
    return saturation[:, None] * np.column_stack([np.cos(2 * np.pi * hue), np.sin(2 * np.pi * hue)])
