"""A geom, as `mujoco_links` describes it, as a convex solid and as triangles."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from hwm.geometry.convex import convex_hull, hull_part
from hwm.geometry.parts import Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import corners_of


def solid_of(geom: Mapping[str, Any]) -> Part:
    """As in MuJoCo, a mesh collides as its convex hull."""
    pose, size = Pose(geom["pose"]), 2 * geom["half"]
    if geom["kind"] in ("box", "cylinder", "sphere"):
        return Part(geom["kind"], size, pose)
    return hull_part(pose.apply(geom["vertices"] if geom["kind"] == "mesh" else _rounded(geom["kind"], size)))


def surface_of(geom: Mapping[str, Any]) -> Mesh:
    if "faces" in geom:
        return Mesh(geom["vertices"], geom["faces"]).moved(Pose(geom["pose"]))
    return convex_hull(corners_of([solid_of(geom)]))


def _rounded(kind: str, size: Array) -> Array:
    ball = corners_of([Part("sphere", np.ones(3))])
    if kind == "ellipsoid":
        return ball * size
    return ball * size[0] + np.sign(ball) * (0, 0, (size[2] - size[0]) / 2)
