"""The colours that LIBERO's things show, from their materials and textures."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from typing import Any

import mujoco
import numpy as np


def swatch(model: Any, bodies: Sequence[int], shown: Collection[int], count: int) -> Any:
    """Colours from all over what is drawn of some bodies, with their textures, (N, 3) in 0..1."""
    is_seen = (
        np.isin(model.geom_bodyid, bodies)
        & np.isin(model.geom_group, list(shown))
        & (model.geom_rgba[:, 3] > 0)
    )
    rng, colors, areas = np.random.default_rng(0), list[Any](), list[float]()
    for number in np.flatnonzero(is_seen).tolist():
        own, area = _colors(model, number, count, rng)
        colors, areas = [*colors, own], [*areas, area]
    return np.concatenate(
        [np.empty((0, 3)), *(x[: round(count * a / sum(areas))] for x, a in zip(colors, areas, strict=True))]
    )


def _colors(model: Any, number: int, count: int, rng: Any) -> tuple[Any, float]:
    """Of points all over a geom, and its area."""
    material, half, spots = model.geom_matid[number], model.geom_aabb[number, 3:], rng.random((count, 2))
    color, area = (
        (model.mat_rgba[material] if material >= 0 else model.geom_rgba[number])[:3],
        8 * half @ np.roll(half, 1),
    )
    if model.geom_type[number] == mujoco.mjtGeom.mjGEOM_MESH:
        mesh = model.geom_dataid[number]
        faces = slice(model.mesh_faceadr[mesh], model.mesh_faceadr[mesh] + model.mesh_facenum[mesh])
        a, b, c = (
            model.mesh_vert[model.mesh_vertadr[mesh] + model.mesh_face[faces]]
            .astype(float)
            .transpose(1, 0, 2)
        )
        areas = np.linalg.norm(np.cross(b - a, c - a), axis=1) / 2
        if (area := areas.sum()) > 0 and model.mesh_texcoordadr[mesh] >= 0:
            chosen = model.mesh_facetexcoord[faces][rng.choice(len(areas), count, p=areas / area)]
            corners = model.mesh_texcoord[model.mesh_texcoordadr[mesh] + chosen]
            spots = np.einsum("nk,nkd->nd", rng.dirichlet(np.ones(3), count), corners) % 1
    if material < 0 or (texture := model.mat_texid[material]) < 0:
        return np.tile(color, (count, 1)), float(area)
    height, width = model.tex_height[texture], model.tex_width[texture]
    pixels = model.tex_rgb[model.tex_adr[texture] :][: 3 * height * width].reshape(height, width, 3)
    columns, rows = (spots * (width - 1, height - 1)).round().astype(int).T
    return pixels[rows, columns] / 255 * color, float(area)
