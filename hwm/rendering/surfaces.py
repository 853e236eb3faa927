"""How bodies, zones and a robot's links look, as triangles to draw."""

from __future__ import annotations

import itertools
import math
import warnings
from collections.abc import Iterator
from functools import lru_cache, partial
from pathlib import Path
from typing import NamedTuple

import numpy as np

from hwm.errors import HwmWarning, InputError
from hwm.geometry.meshes import as_texture, read_mesh_file
from hwm.geometry.parts import Color, Mesh, Part
from hwm.geometry.pose import Array, Pose
from hwm.geometry.shapes import Shape
from hwm.geometry.textures import decoded, drum
from hwm.geometry.top_mark import marked_surfaces
from hwm.robot.mesh_cache import remembered
from hwm.robot.urdf import Urdf, UrdfGeometry
from hwm.world.scene import Body, Zone

_CREASE = math.cos(math.radians(28))  # A corner whose faces lean further than this from their mean is sharp.
_EDGE = 0.003  # [m], of a zone's outline.
_HAIR = 0.0015  # [m], of a pose's marker: about a pixel in a storyboard.
_TICK = 0.015  # [m] by which it points along its x.
_FAINT = 0.55  # The share of its own colour in it. The rest is white.
_UNPAINTED = (0.93, 0.93, 0.93)
_CUBE = Mesh(
    np.array([*itertools.product((-0.5, 0.5), repeat=3)]),
    np.array([*map(int, "013032467475045051237276026064157173")]).reshape(-1, 3),
)


class Surface(NamedTuple):
    """The last arguments of `raster.draw`."""

    vertices: Array
    faces: Array
    normals: Array
    uv: Array
    texture: Array
    two_sided: bool


@lru_cache(maxsize=512)
def body_surfaces(body: Body, shape: Shape) -> list[tuple[Surface, bool]]:
    """Of a body that is taken to have this shape, each with whether the shape's joint carries it."""
    return list(_shape_surfaces(body.drawn if shape is body.shape else shape, body.color, body.top_color))


def _shape_surfaces(shape: Shape, color: Color, top: Color | None) -> Iterator[tuple[Surface, bool]]:
    if shape.mesh is None and top is None:
        for part in shape.parts:
            mesh, smooth = _solid(part).moved(part.pose), part.kind in ("sphere", "cylinder")
            yield _surface(mesh, _normals(mesh, smooth), _pixel(part.color or color)), part.moving
        return
    smooth = shape.mesh is None and shape.round
    for mesh, skin in shape.skinned_meshes() if top is None else marked_surfaces(shape, top):
        textured = skin.texture is not None and skin.uv is not None
        texture = decoded(skin.texture or b"") if textured else _pixel(skin.color or color)
        yield _surface(mesh, _normals(mesh, smooth), texture, skin.uv, skin.two_sided), skin.moving


def pose_marker(pose: Pose, size: Array, color: Color) -> list[Surface]:
    """The faint outline of what is to be at a pose, with a tick along its x, in the world."""
    red, green, blue = (_FAINT * value + 1 - _FAINT for value in color)
    tick = _CUBE.stretched(np.array([_TICK, _HAIR, _HAIR]))
    tick = tick.moved(pose @ Pose.at(((size[0] + _TICK) / 2, 0, _HAIR - size[2] / 2)))
    frame = outline(Zone("", pose, size), (red, green, blue), _HAIR)
    return [frame, _surface(tick, _normals(tick, False), _pixel((red, green, blue)))]


def outline(zone: Zone, color: Color, thickness: float = _EDGE) -> Surface:
    """A zone's edges, in the world."""
    edges = []
    for axis, a, b in itertools.product(range(3), (-1, 1), (-1, 1)):
        edge = _CUBE.stretched(np.where(np.arange(3) == axis, zone.size, thickness))
        edges.append(edge.moved(zone.pose @ Pose.at(np.insert([a, b], axis, 0) * zone.size / 2)))
    return _surface(mesh := Mesh.joined(edges), _normals(mesh, False), _pixel(color))


@lru_cache(maxsize=2)
def link_surfaces(urdf: Urdf) -> dict[str, list[Surface]]:
    """A link with no `<visual>` that can be read shows its `<collision>`."""

    def of(link: str, role: str) -> list[Surface]:
        return [surface for geometry in urdf.geometry(link, role) for surface in _of_geometry(geometry)]

    found = {}
    for link in urdf.links:
        try:
            found[link] = of(link, "visual")
        except InputError as error:
            message = f"{error.file}: {error.message} The <collision> of '{link}' is drawn instead."
            warnings.warn(message, HwmWarning, stacklevel=1)
        found[link] = found.get(link) or of(link, "collision")
    return {link: surfaces for link, surfaces in found.items() if surfaces}


@lru_cache(maxsize=2)
def link_solids(urdf: Urdf) -> dict[str, list[Surface]]:
    """What the simulator's cameras see of each link: its `<collision>`, unpainted."""
    meshes = {link: Mesh.joined(own) for link in urdf.links if (own := urdf.meshes(link))}
    return {x: [_surface(mesh, _normals(mesh, False), _pixel(_UNPAINTED))] for x, mesh in meshes.items()}


def _of_geometry(geometry: UrdfGeometry) -> Iterator[Surface]:
    """A mesh's own texture comes first, then the URDF's colour, then the mesh's own."""
    if geometry.file is None:
        if geometry.size.min() > 0:
            mesh = geometry.triangles()
            yield _surface(mesh, _normals(mesh, geometry.kind != "box"), _pixel(geometry.color or _UNPAINTED))
        return
    arrays = remembered(
        geometry.file, f"looks {geometry.size.tolist()}", partial(_patches, geometry.file, geometry)
    )
    for start in range(0, len(arrays), 5):
        vertices, faces, normals, uv, texture = arrays[start : start + 5]
        if geometry.color is not None and not len(uv):
            texture = _pixel(geometry.color)
        turned = (normals.reshape(-1, 3) @ geometry.pose.rotation.T).reshape(normals.shape)
        yield _surface(Mesh(vertices, faces).moved(geometry.pose), turned, texture, uv)


def _patches(file: Path, geometry: UrdfGeometry) -> list[Array]:
    """The vertices, faces, normals, uv and texture of one patch after another."""
    arrays: list[Array] = []
    for patch in read_mesh_file(file).patches:
        mesh = patch.mesh.moved(geometry.turn).stretched(geometry.size)
        uv, texture = np.empty((0, 3, 2)), _pixel(patch.color or _UNPAINTED)
        if patch.image is not None and patch.uv is not None:
            png, _, tones = as_texture(patch.image, uv := patch.uv[mesh.faces])
            texture = decoded(png) if tones[1:] else _pixel(tones[0])  # The Panda's is only a palette.
        # Files repeat a vertex for each of its normals and places in the texture.
        vertices, renumbered = np.unique(mesh.vertices, axis=0, return_inverse=True)
        mesh = Mesh(vertices, renumbered.ravel()[mesh.faces])
        arrays += _surface(mesh, _normals(mesh, True), texture, uv)[:5]
    return arrays


def _surface(
    mesh: Mesh, normals: Array, texture: Array, uv: Array | None = None, two_sided: bool = False
) -> Surface:
    """Of one type each, so that the kernel is compiled once."""
    uv = np.empty((0, 3, 2)) if uv is None else uv
    kinds = (np.float64, np.int32, np.float32, np.float32, np.uint8)
    arrays = (mesh.vertices, mesh.faces, normals, uv, texture)
    vertices, faces, normals, uv, texture = (
        np.require(a, k, ["C", "W"]) for a, k in zip(arrays, kinds, strict=True)
    )
    return Surface(vertices, faces, normals, uv, texture, bool(two_sided))


def _normals(mesh: Mesh, smooth: bool) -> Array:
    """At each corner of each face."""
    normals, areas = mesh.normals()
    flat = np.repeat(normals[:, None], 3, axis=1)
    if not smooth:
        return flat
    means = np.zeros(mesh.vertices.shape)
    np.add.at(means, mesh.faces, flat * areas[:, None, None])
    means = (means / np.maximum(np.linalg.norm(means, axis=1, keepdims=True), 1e-300))[mesh.faces]
    return np.where((means * flat).sum(axis=2, keepdims=True) > _CREASE, means, flat)


def _solid(part: Part) -> Mesh:
    size = np.asarray(part.size, float)
    if part.mesh is not None:
        return part.mesh
    if part.kind == "box":
        return _CUBE.stretched(size)
    if part.kind == "cylinder":
        return drum(size[0] / 2, size[2])
    return UrdfGeometry("sphere", size, Pose()).triangles()


def _pixel(color: Color) -> Array:
    return np.array([[color]]) * 255
