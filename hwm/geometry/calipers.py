"""How thin a shape is."""

from __future__ import annotations

from hwm.geometry.shapes import Shape


def least_width(shape: Shape) -> float | None:
    """The least distance between two opposite faces, in [m].

    It is known for a single box, cylinder or ball. For other shapes, which may have a rim or a neck, it is None.
    """
    if len(shape.parts) != 1 or shape.parts[0].mesh is not None:
        return None
    return float(shape.size.min())
