"""The shapes that a scene file can name, each built from its outer extents.

Drawers, doors and shelves have their front towards -x, so at yaw 0 they face the robot. Their handle sticks out
of the extents by `HANDLE_REACH`.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import replace
from types import MappingProxyType
from typing import Any, TypeAlias

import numpy as np

from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose, Vector, rotation_about
from hwm.geometry.shapes import Cavity, Joint, Shape

ShapeBuilder: TypeAlias = Callable[[Array], Shape]

HANDLE_REACH = 0.07
_HANDLE = (0.03, 0.016, 0.03)
_WALL = 0.006
_TOP, _LEG = 0.03, 0.05  # [m]: the thickness of a table's top, and of its legs.
_STEEL = (0.72, 0.74, 0.77)
_LINING = (0.87, 0.8, 0.68)
_DARK = (0.2, 0.2, 0.22)
_PANEL_DEPTH = 0.06  # A door any deeper is a cupboard.


def _slab(low: Vector, high: Vector, **more: Any) -> Part:
    return Part("box", np.subtract(high, low), Pose.at(np.add(low, high) / 2), **more)


def _disc(diameter: float, bottom: float, top: float, **more: Any) -> Part:
    return Part("cylinder", (diameter, diameter, top - bottom), Pose.at((0, 0, (bottom + top) / 2)), **more)


def _tray(low: Vector, high: Vector, **more: Any) -> tuple[list[Part], Cavity]:
    (a, b, c), (x, y, z) = low, high
    wall = min(_WALL, (x - a) / 4, (y - b) / 4, (z - c) / 2)
    parts = [
        _slab((a + wall, b + wall, c), (x - wall, y - wall, c + wall), **more),
        _slab((a, b, c), (a + wall, y, z), **more),
        _slab((x - wall, b, c), (x, y, z), **more),
        _slab((a + wall, b, c), (x - wall, b + wall, z), **more),
        _slab((a + wall, y - wall, c), (x - wall, y, z), **more),
    ]
    centre = np.add(low, high) / 2 + (0, 0, wall / 2)
    return parts, Cavity(centre, np.subtract(high, low) - (2 * wall, 2 * wall, wall))


def _handle(front: float, y: float, z: float) -> tuple[list[Part], Pose]:
    grip = Pose.at((front - HANDLE_REACH + _HANDLE[0] / 2, y, z))
    stem = _slab((grip.position[0], y - 0.004, z - 0.012), (front, y + 0.004, z), color=_STEEL, moving=True)
    return [Part("box", _HANDLE, grip, _STEEL, moving=True), stem], grip


def box(size: Array) -> Shape:
    return Shape("box", size, (Part("box", size),))


def cylinder(size: Array) -> Shape:
    return Shape("cylinder", size, (Part("cylinder", size),), round=True)


def sphere(size: Array) -> Shape:
    return Shape("sphere", size, (Part("sphere", size),), round=True)


def pad(size: Array) -> Shape:
    return Shape("pad", size, (Part("box", size),), flat=True, fixed=True)


def bottle(size: Array) -> Shape:
    width, height = size[0], size[2]
    parts = (
        _disc(width, -height / 2, 0.14 * height),
        _disc(0.8 * width, 0.14 * height, 0.18 * height),
        _disc(0.62 * width, 0.18 * height, 0.22 * height),
        _disc(0.48 * width, 0.22 * height, height / 2),
    )
    return Shape("bottle", size, parts, round=True)


def bowl(size: Array) -> Shape:
    radius, height = size[0] / 2, size[2]
    wall, staves = min(0.005, radius / 4, height / 3), 12
    foot, bottom, waist = 0.75 * radius, -height / 2, -0.1 * height
    parts = [_disc(2 * foot, bottom, bottom + wall)]
    outer = radius * math.cos(math.pi / staves)  # The staves' corners lie on the circle.
    width = 2 * radius * math.sin(math.pi / staves)
    low, high = np.array([foot - wall, 0, bottom + wall]), np.array([outer - wall / 2, 0, waist])
    flare = Pose.of((low + high) / 2, rotation_about((0, math.atan2(*(high - low)[::2]), 0)))
    rim = Pose.at((outer - wall / 2, 0, (waist + height / 2) / 2))
    for index in range(staves):
        turn = Pose.at((0, 0, 0), 2 * math.pi * index / staves)
        parts.append(Part("box", (wall, width, height / 2 - waist), turn @ rim))
        parts.append(Part("box", (wall, 0.92 * width, math.dist(low, high)), turn @ flare))
    inside = np.array([2 * (radius - wall), 2 * (radius - wall), height - wall])
    return Shape("bowl", size, tuple(parts), Cavity(np.array([0, 0, wall / 2]), inside, True), round=True)


def open_bin(size: Array) -> Shape:
    parts, cavity = _tray(-size / 2, size / 2)
    return Shape("bin", size, tuple(parts), cavity, fixed=True)


def tray(size: Array) -> Shape:
    return replace(open_bin(size), kind="tray", fixed=False)


def _carcass(size: Array, front: float, floor: float) -> list[Part]:
    x, y, z = size / 2
    return [
        _slab((front, -y, -z), (x, y, floor)),
        _slab((front, -y, z - _WALL), (x, y, z)),
        _slab((front, -y, floor), (x, -y + _WALL, z - _WALL)),
        _slab((front, y - _WALL, floor), (x, y, z - _WALL)),
        _slab((x - _WALL, -y + _WALL, floor), (x, y - _WALL, z - _WALL)),
    ]


def drawer(size: Array) -> Shape:
    """A cabinet whose top drawer slides out."""
    x, y, z = size / 2
    floor, gap = max(-z + 0.004, z - 0.11), 0.002
    low = (-x + _WALL, -y + _WALL + gap, floor + gap)
    high = (x - _WALL - gap, y - _WALL - gap, z - _WALL - gap)
    # Low sides let the hand in; the cavity still reaches up to the cabinet's top.
    sides, _ = _tray(low, (*high[:2], low[2] + 0.55 * (high[2] - low[2])), color=_LINING, moving=True)
    front = _slab((-x, -y, floor + gap), (-x + _WALL, y, z - gap), moving=True)
    grip_parts, grip = _handle(-x, 0.0, max((floor + z) / 2, z - 0.04))
    parts = (*_carcass(size, -x + _WALL + 0.001, floor), *sides, front, *grip_parts)
    joint = Joint("slide", np.zeros(3), np.array([-1.0, 0, 0]), 0.85 * size[0], grip, _HANDLE)
    return Shape("drawer", size, parts, replace(_tray(low, high)[1], moving=True), joint, fixed=True)


def door(size: Array) -> Shape:
    """A panel hinged on its +y edge, on a post or, if deep enough, on a cupboard."""
    x, y, z = size / 2
    cavity, thickness = None, min(0.012, size[0])
    if size[0] > _PANEL_DEPTH:
        floor, front = -z + min(0.03, z / 4), -x + thickness + 0.001
        frame = _carcass(size, front, floor)
        low, high = np.array([front, -y + _WALL, floor]), np.array([x - _WALL, y - _WALL, z - _WALL])
        cavity, edge = Cavity((low + high) / 2, high - low), y
    else:
        frame, edge = [_slab((-x, y - 0.012, -z), (x, y, z), color=_DARK)], y - 0.013
    grip_parts, grip = _handle(-x, -y + 0.025, z - 0.025)
    panel = _slab((-x, -y, -z + 0.006), (-x + thickness, edge, z), moving=True)
    joint = Joint("hinge", np.array([-x, edge, 0]), np.array([0, 0, -1.0]), math.radians(100), grip, _HANDLE)
    return Shape("door", size, (*frame, panel, *grip_parts), cavity, joint, fixed=True)


def table(size: Array) -> Shape:
    """A top on four legs."""
    x, y, z = size / 2
    thickness, leg = min(_TOP, z), min(_LEG, x / 2, y / 2)
    corners = [(a * (x - leg), b * (y - leg)) for a in (1, -1) for b in (1, -1)]
    legs = [
        _slab((a - leg / 2, b - leg / 2, -z), (a + leg / 2, b + leg / 2, z - thickness)) for a, b in corners
    ]
    return Shape("table", size, (_slab((-x, -y, z - thickness), (x, y, z)), *legs), fixed=True)


def counter(size: Array) -> Shape:
    return Shape("counter", size, (Part("box", size),), fixed=True)


def shelf(size: Array) -> Shape:
    """One compartment, which is open to the front."""
    x, y, z = size / 2
    floor = -z + min(_TOP, z / 4)
    low, high = np.array([-x, -y + _WALL, floor]), np.array([x - _WALL, y - _WALL, z - _WALL])
    cavity = Cavity((low + high) / 2, high - low, covered=True)
    return Shape("shelf", size, tuple(_carcass(size, -x, floor)), cavity, fixed=True)


def button(size: Array) -> Shape:
    top = size[2] / 2
    travel = min(0.016, 0.8 * size[2])
    housing = _slab(-size / 2, (size[0] / 2, size[1] / 2, top - travel), color=_DARK)
    cap = _disc(0.85 * min(size[:2]), top - travel, top, moving=True)
    joint = Joint("button", np.zeros(3), np.array([0, 0, -1.0]), travel, Pose.at((0, 0, top)))
    return Shape("button", size, (housing, cap), joint=joint, fixed=True)


def region(size: Array) -> Shape:
    return Shape("region", size, (), Cavity(np.zeros(3), size), fixed=True)


def pose(size: Array) -> Shape:
    return Shape("pose", size, (), fixed=True)


SHAPES: Mapping[str, ShapeBuilder] = MappingProxyType(
    {
        "box": box,
        "cylinder": cylinder,
        "sphere": sphere,
        "bottle": bottle,
        "bowl": bowl,
        "pad": pad,
        "bin": open_bin,
        "tray": tray,
        "drawer": drawer,
        "door": door,
        "button": button,
        "region": region,
        "pose": pose,
        "table": table,
        "counter": counter,
        "shelf": shelf,
    }
)
