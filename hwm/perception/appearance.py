"""How well a pixel's colour suits a thing's looks, whatever the shading and the light."""

from __future__ import annotations

from functools import cache, lru_cache

import numpy as np

from hwm.geometry.pose import Array
from hwm.world.scene import Body

PLAUSIBLE = 1.0
"""A patch whose colours score this much on average may be of the thing. A plain thing's own score about 6."""
_UNTOLD = 2.0  # What any colour scores for a thing of whose looks nothing is told.
_FOREIGN = (
    0.05  # The share of a thing's pixels that may have any colour, by a glint, a shadow or its outline.
)
_CELLS = (60, 60, 12)  # Along two axes of hue and saturation, and along brightness.
_SPANS = np.array([(-1.0, 1.0), (-1.3, 0.7), (-2.6, 1.2)])
_BLUR = (1.0, 1.0, 1.0)  # Cells by which noise, and a lamp that is not white, move a colour.
_REACH = 3  # Cells beyond which that blur is nothing.
_SHADES = (0.45, 0.6, 0.8, 1.05)  # How much of its colour a surface shows, from the shade to full light.
_DARK = 0.08  # Added to the sum of the channels, so that the noise of black has no hue.
_BITS = 6  # Of each channel, that are told apart.
_CAP = 0.4  # The share of what shows of a marked thing that is its mark.
_SAME = 0.9  # The overlap of two things' colours from which a camera cannot tell them apart.


class Appearance:
    """A distribution of colours, as the log of how much likelier each is than if all were equally so."""

    def __init__(self, colors: Array, as_seen: bool = False) -> None:
        """`colors` are RGB rows in 0..1: paints, or pixels if they are `as_seen`. With none, any colour will do."""
        self.is_told = bool(len(colors))
        lit = np.concatenate([(shade * colors).clip(0, 1) for shade in ((1.0,) if as_seen else _SHADES)])
        self._shares = _blurred_counts(_cells(lit)).ravel() / max(len(lit), 1)
        self.scores = (
            np.log(self._shares * self._shares.size + _FOREIGN) if self.is_told else self._shares + _UNTOLD
        )
        """For each tone, as `tones_of` numbers them."""

    def resembles(self, other: Appearance) -> bool:
        if not (self.is_told and other.is_told):
            return self.is_told == other.is_told
        return bool(np.sqrt(self._shares * other._shares).sum() > _SAME)


@lru_cache(maxsize=256)
def appearance_of(body: Body) -> Appearance:
    colors = body.looks
    if body.top_color is not None:
        colors = np.vstack([colors, np.tile(body.top_color, (round(len(colors) * _CAP / (1 - _CAP)), 1))])
    return Appearance(colors)


def tones_of(pixels: Array) -> Array:
    """For RGB pixels of 8 bits, (..., 3), what an `Appearance` scores them by."""
    red, green, blue = (pixels[..., k].astype(np.int32) >> (8 - _BITS) for k in range(3))
    return _tones()[(red << 2 * _BITS) | (green << _BITS) | blue]


def _blurred_counts(cells: Array) -> Array:
    """Only the block of cells that the colours reach is blurred. The ground's and the robot's are, at each look."""
    from scipy.ndimage import gaussian_filter

    counts = np.bincount(cells, minlength=np.prod(_CELLS)).reshape(_CELLS).astype(np.float32)
    if len(cells):
        places = np.unravel_index(cells, _CELLS)
        block = tuple(slice(max(0, each.min() - _REACH), each.max() + _REACH + 1) for each in places)
        counts[block] = gaussian_filter(counts[block], _BLUR, radius=_REACH)
    return counts


@cache
def _tones() -> Array:
    return _cells((np.indices((1 << _BITS,) * 3, np.float32).reshape(3, -1).T + 0.5) / (1 << _BITS))


def _cells(colors: Array) -> Array:
    red, green, blue = colors.T
    total = red + green + blue + _DARK
    axes = np.array([(red - green) / total, (red + green - 2 * blue) / total / 3**0.5, np.log(total)])
    shares = (axes - _SPANS[:, :1]) / np.diff(_SPANS)
    return np.asarray(
        np.ravel_multi_index(tuple((shares.T * _CELLS).T.astype(int)), _CELLS, mode="clip"), np.int32
    )
