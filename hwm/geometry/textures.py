"""Pictures on surfaces: laying one over a shape, drawing one at random, and the colours that a shape shows."""

from __future__ import annotations

import colorsys
import io
import math
from dataclasses import replace

import numpy as np

from hwm.geometry.convex import convex_hull
from hwm.geometry.meshes import as_texture
from hwm.geometry.parts import Color, Mesh, Part
from hwm.geometry.pose import Array
from hwm.geometry.shapes import Shape, Skin, corners_of

SWATCH = 600
"""How many colours stand for the looks of a thing."""
_SIDE = 96  # [px] of a pattern, which is more than a camera shows of a thing.
_ACROSS = np.array(
    [[1, 2], [0, 2], [0, 1]]
)  # The axes that a picture lies along, on the side that faces each axis.


def textured(shape: Shape, png: bytes) -> Shape:
    """What is drawn of a shape that has a picture on each of its six sides. A handle keeps its own colour."""
    from PIL import Image

    image, pieces = Image.open(io.BytesIO(png)), list[tuple[Mesh, Skin]]()
    for mesh, skin in _pieces(shape):
        if skin.color is None or shape.mesh is not None:
            corners = mesh.vertices[mesh.faces] / shape.size + 0.5
            across = _ACROSS[np.abs(mesh.normals()[0]).argmax(axis=1)]
            # At exactly 0 or 1, a renderer may take the picture's other edge.
            uv = np.take_along_axis(corners, across[:, None], axis=2).clip(0.001, 0.999).round(5)
            _, mean, tones = as_texture(image, uv)
            skin = replace(skin, color=mean, texture=png, uv=uv, tones=tones)
        start = pieces[-1][1].stop if pieces else 0
        pieces.append((mesh, replace(skin, start=start, stop=start + len(mesh.faces))))
    return replace(
        shape, mesh=Mesh.joined([mesh for mesh, _ in pieces]), skins=tuple(skin for _, skin in pieces)
    )


def swatch_of(shape: Shape, color: Color) -> Array:
    """Colours from all over a shape on a body of this colour, (N, 3) in 0..1, each for as much of its surface."""
    pieces, rng = _pieces(shape), np.random.default_rng(0)
    areas = [mesh.normals()[1] for mesh, _ in pieces]
    total, colors = sum(each.sum() for each in areas), [np.empty((0, 3))]
    for (_, skin), own in zip(pieces, areas, strict=True):
        count = math.ceil(SWATCH * own.sum() / total)
        if skin.texture is None or skin.uv is None or not count:
            colors.append(np.tile(skin.color or color, (count, 1)))
            continue
        faces, image = rng.choice(len(own), count, p=own / own.sum()), decoded(skin.texture)
        spots = np.einsum("nk,nkd->nd", rng.dirichlet(np.ones(3), count), skin.uv[faces])
        columns, rows = ((spots * (1, -1)) % 1 * image.shape[1::-1]).astype(int).T
        colors.append(image[rows % image.shape[0], columns % image.shape[1]] / 255)
    return np.concatenate(colors)


def random_pattern(rng: np.random.Generator) -> bytes:
    """A PNG of stripes, checks, patches or a label, in two to four colours, with a fine grain."""
    from PIL import Image

    tones = rng.uniform((0, 0.1, 0.3), (1, 0.95, 0.95), (rng.integers(2, 5), 3))
    palette, cells = np.array([colorsys.hsv_to_rgb(*tone) for tone in tones]), rng.integers(3, 8)
    rows, columns = np.indices((_SIDE, _SIDE)) * cells // _SIDE
    patches = rng.integers(len(palette), size=(cells, cells))[rows, columns]
    label = np.where(np.abs(rows - (cells - 1) / 2) < cells / 4, patches, 0)
    pattern = (rows, columns, rows + columns, patches, label)[rng.integers(5)] % len(palette)
    pixels = palette[pattern] * rng.uniform(0.9, 1.0, (_SIDE, _SIDE, 1))
    Image.fromarray((255 * pixels).astype(np.uint8)).save(stream := io.BytesIO(), "PNG")
    return stream.getvalue()


def decoded(png: bytes) -> Array:
    from PIL import Image

    return np.asarray(Image.open(io.BytesIO(png)).convert("RGB"))


def drum(radius: float, height: float, sides: int = 32) -> Mesh:
    """PyBullet shades its own cylinders as if they were balls."""
    angles, here = np.linspace(0, 2 * math.pi, sides, endpoint=False), np.arange(sides)
    ring, after = np.column_stack([np.cos(angles), np.sin(angles), 0 * angles]) * radius, (here + 1) % sides
    vertices = np.vstack([ring - (0, 0, height / 2), ring + (0, 0, height / 2)])
    walls = [(here, after, after + sides), (here, after + sides, here + sides)]
    caps = [(0 * here, after, here), (0 * here + sides, here + sides, after + sides)]
    return Mesh(
        vertices, np.vstack([*map(np.column_stack, walls), *(np.column_stack(c)[1:-1] for c in caps)])
    )


def _pieces(shape: Shape) -> list[tuple[Mesh, Skin]]:
    """Its mesh, or else its parts, as triangles with their looks."""
    return shape.skinned_meshes() or [
        (_triangles(part), Skin(0, 0, part.color, moving=part.moving)) for part in shape.parts
    ]


def _triangles(part: Part) -> Mesh:
    if part.kind == "cylinder":
        return drum(part.size[0] / 2, part.size[2]).moved(part.pose)
    return convex_hull(corners_of([part]))
