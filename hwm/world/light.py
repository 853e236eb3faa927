"""The light that a scene's cameras see by."""

from __future__ import annotations

from dataclasses import dataclass

from hwm.geometry.parts import Color


@dataclass(frozen=True)
class Light:
    """An even white light, and one lamp that is far away."""

    direction: tuple[float, float, float] = (0.5, 0.25, 1.0)
    """Where the lamp's light comes from."""
    color: Color = (1.0, 1.0, 1.0)
    """The lamp's."""
    ambient: float = 0.55
    """The share of its own colour that a surface shows in the shade."""
    diffuse: float = 0.5
    """What the lamp adds to that, on a surface that faces it."""


USUAL_LIGHT = Light()
