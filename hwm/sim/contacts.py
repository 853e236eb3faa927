"""The engine's points of contact, with every force as it acts on a point's first body."""

from __future__ import annotations

from typing import Any


def pressing_on(engine: Any, body: int) -> list[Any]:
    """The points at which something presses on a body."""
    return [_with_true_friction(point) for point in engine.getContactPoints(body) if point[9] > 0]


def from_the_other_side(point: Any) -> tuple[Any, ...]:
    """A point of contact as its second body has it."""
    flag, a, b, link_a, link_b, on_a, on_b, normal, gap, force, along, way, across, other_way = point
    normal, way, other_way = (tuple(-x for x in each) for each in (normal, way, other_way))
    return flag, b, a, link_b, link_a, on_b, on_a, normal, gap, force, along, way, across, other_way


def _with_true_friction(point: Any) -> Any:
    """To put the body first that was asked for, PyBullet may turn a point's normal round, but never its friction.

    Bullet's own two directions of friction are right-handed with the normal, which tells where that has happened.
    """
    (x, y, z), (a, b, c), (d, e, f) = point[7], point[11], point[13]
    if x * (b * f - c * e) + y * (c * d - a * f) + z * (a * e - b * d) >= 0:
        return point
    return (*point[:11], (-a, -b, -c), point[12], (-d, -e, -f))
