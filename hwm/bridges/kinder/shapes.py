"""The shapes that KinDER's features stand for."""

from __future__ import annotations

import math
from collections.abc import Mapping

import numpy as np

from hwm.geometry.catalog import box, pad
from hwm.geometry.convex import extents, hull_part, moved_part
from hwm.geometry.parts import Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Cavity, Shape

REGION, RACK = "target_region", "rack"
# Its observations leave these out, in [m].
_PEG, _WALL = np.array([0.02, 0.02, 0.05]), 0.01


def shape_of(name: str, features: Mapping[str, float]) -> tuple[Shape, Pose]:
    """Return the shape of a KinDER object, and the pose of the shape's frame in KinDER's frame of that object."""
    if "triangle_type" in features:
        corners, depth = _triangle(features), features["depth"]
        prism = hull_part(np.array([(*corner, z) for corner in corners for z in (-depth / 2, depth / 2)]))
        return _with_peg(prism, np.append(corners.mean(axis=0), depth / 2))
    size = 2 * np.array([features[f"half_extent_{axis}"] for axis in "xyz"])
    if name.startswith("part"):
        return _with_peg(Part("box", size), size * (0, 0, 0.5))
    # A pad's `on` asks for the whole footprint inside it, as KinDER's goal does.
    return pad(size) if name == REGION else _rack(size) if name == RACK else box(size), Pose()


def _triangle(features: Mapping[str, float]) -> Array:
    a, b = features["side_a"], features["side_b"]
    if features["triangle_type"]:
        return np.array([(0, 0), (a, 0), (0, b)])
    return a * np.array([(-1, -1), (1, -1), (0, 2)]) / (2, 2 * math.sqrt(3))


def _with_peg(plate: Part, top: Array) -> tuple[Shape, Pose]:
    parts = plate, Part("box", _PEG, Pose.at(top + _PEG * (0, 0, 0.5)))
    low, high = extents(parts)
    middle = Pose.at((low + high) / 2)
    return Shape("part", high - low, tuple(moved_part(part, middle.inverse()) for part in parts)), middle


def _rack(size: Array) -> Shape:
    sides = ((2, -1), (0, -1), (0, 1), (1, -1), (1, 1))
    slabs = tuple(
        Part("box", np.where(axis, _WALL, size), Pose.at(axis * sign * (size - _WALL) / 2))
        for axis, sign in ((np.eye(3)[index], sign) for index, sign in sides)
    )
    room = Cavity(np.array([0, 0, _WALL / 2]), size - _WALL * np.array([2, 2, 1]))
    return Shape("bin", size, slabs, room, fixed=True)
