"""The cap of paint that marks a body's top, where its shape does not show which way up it is.

The cap is all of the surface above a level plane. It reaches down the sides, so it shows when the top is hidden.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from hwm.geometry.convex import convex_hull
from hwm.geometry.parts import Color, Mesh
from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape, Skin, corners_of

# The share of a body's height that the cap covers. With less, that of a ball on its head is out of sight.
_CAP = 1 / 3


def cap_edge(low: Array | float, high: Array | float) -> Array | float:
    """The height at which the cap begins, on a body that reaches from `low` to `high`."""
    return high - _CAP * (high - low)


def marked_surfaces(shape: Shape, color: Color) -> list[tuple[Mesh, Skin]]:
    """What is drawn of a shape whose cap has `color`: meshes in the shape's frame, each with its skin."""
    plain = shape.skinned_meshes()
    if not plain:
        hulls = [(convex_hull(corners_of([part])), part.color) for part in shape.parts]
        plain = [(hull, Skin(0, len(hull.faces), paint)) for hull, paint in hulls]
    edge = float(cap_edge(-shape.size[2] / 2, shape.size[2] / 2))
    return [piece for mesh, skin in plain for piece in _capped(mesh, skin, edge, color)]


def _capped(mesh: Mesh, skin: Skin, edge: float, color: Color) -> list[tuple[Mesh, Skin]]:
    """A mesh that has one skin, cut at the height `edge`: the part below as it was, and the cap in `color`.

    A part with no triangles is left out. The surface itself is not changed, so depth pictures stay the same.
    """
    corners = mesh.vertices[mesh.faces]
    if skin.uv is not None:
        corners = np.concatenate([corners, skin.uv], axis=2)
    heights = corners[..., 2] - edge
    below, above = _clipped(corners, -heights), _clipped(corners, heights)
    rest = replace(skin, start=0, stop=len(below), uv=None if skin.uv is None else below[..., 3:])
    cap = Skin(0, len(above), color, two_sided=skin.two_sided)
    return [(_mesh(triangles), look) for triangles, look in ((below, rest), (above, cap)) if len(triangles)]


def _clipped(corners: Array, depths: Array) -> Array:
    """What is left of triangles, (F, 3, K), where `depths`, given at their corners, are not negative."""
    inside = depths >= 0
    kept = list(corners[inside.all(axis=1)])
    for face in np.flatnonzero((depths > 0).any(axis=1) & ~inside.all(axis=1)):
        points, depth, outline = corners[face], depths[face], []
        for this, following in ((0, 1), (1, 2), (2, 0)):
            if depth[this] >= 0:
                outline.append(points[this])
            if depth[this] * depth[following] < 0:
                share = depth[this] / (depth[this] - depth[following])
                outline.append(points[this] + share * (points[following] - points[this]))
        kept += [np.array([outline[0], outline[k], outline[k + 1]]) for k in range(1, len(outline) - 1)]
    return np.reshape(kept, (-1, *corners.shape[1:]))


def _mesh(triangles: Array) -> Mesh:
    """Corners that coincide become one vertex, so that a curved surface can be shaded smoothly."""
    vertices, faces = np.unique(triangles[..., :3].reshape(-1, 3).round(9), axis=0, return_inverse=True)
    return Mesh(vertices, faces.reshape(-1, 3))
