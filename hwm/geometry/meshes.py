"""Reading mesh files: their triangles in metres, how they look, and the files that they refer to."""

from __future__ import annotations

import contextlib
import io
import json
import math
import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any, cast

import numpy as np

from hwm.errors import InputError
from hwm.files.text import decoded, normalise_line_ends
from hwm.geometry.gltf import Compressed, plain_gltf, srgb, unpacked_glb
from hwm.geometry.parts import Color, Mesh
from hwm.geometry.polygons import unfold
from hwm.geometry.pose import Array, Pose
from hwm.geometry.wavefront import TEXTURE_OFFSET, TEXTURE_SCALE, plain_mtl, plain_obj

MAX_BYTES, MAX_FACES = 50_000_000, 500_000
GLTF = (".glb", ".gltf")
_TEXTURE_SIDE, _TONES = 512, 12
_STL_HEADER, _STL_TRIANGLE = 84, 50  # [bytes] in a binary STL.
_UPRIGHT = {
    "Y": Pose.from_angles((0, 0, 0), math.pi / 2, 0, 0),
    "X": Pose.from_angles((0, 0, 0), 0, -math.pi / 2, 0),
}


@dataclass(frozen=True, eq=False)
class Patch:
    """Triangles of one look."""

    mesh: Mesh
    color: Color | None = None
    image: Any = None
    """A texture, as a `PIL.Image`."""
    uv: Array | None = None
    """For each vertex."""


@dataclass(frozen=True, eq=False)
class MeshFile:
    """The content of one mesh file."""

    patches: list[Patch]
    """In the file's own axes."""
    upright: Pose
    """Turns the axis that the format calls up to z."""
    missing: list[str]
    """The materials and textures that it names and that are not there."""


def read_mesh(file: Path) -> Any:
    """One `trimesh.Trimesh` without its looks, or an `InputError` that says what is wrong with the file."""
    return _load(file, _Folder(file), skip_materials=True).to_mesh()


def read_mesh_file(file: Path) -> MeshFile:
    """The same with its looks, and with the pieces that the file keeps apart."""
    folder = _Folder(file)
    scene = _load(file, folder, process=False, split_objects=True, split_groups=True)
    patches: list[Patch] = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        if len(getattr(mesh := scene.geometry[name], "faces", ())):
            faces = np.asarray(mesh.faces)[:, :: 1 if np.linalg.det(matrix) > 0 else -1]
            patches += _patches(Mesh(Pose(matrix).apply(np.asarray(mesh.vertices)), faces), mesh.visual)
    return MeshFile(patches, upright_turn(file), folder.missing)


def companions(file: Path) -> list[Path]:
    """The materials, textures and buffers that a mesh file draws on."""
    folder = _Folder(file)
    with contextlib.suppress(InputError):  # What is only drawn need not be readable.
        _load(file, folder, process=False)
    return folder.found


def is_binary_stl(content: bytes) -> bool:
    """Whether it has as many triangles as its header counts. Many a binary file begins with "solid" too."""
    count = int.from_bytes(content[_STL_HEADER - 4 : _STL_HEADER], "little")
    return len(content) == _STL_HEADER + count * _STL_TRIANGLE


@lru_cache(maxsize=1024)
def as_stl(mesh: Mesh) -> bytes:
    """A binary STL file. Each of an agent's worlds asks for the same hulls."""
    import trimesh

    return trimesh.exchange.stl.export_stl(trimesh.Trimesh(mesh.vertices, mesh.faces, process=False))


def text_of(content: bytes) -> str:
    """The text of a mesh or a material file."""
    if (text := decoded(content)) is None:
        raise ValueError("it is not a text file")
    return normalise_line_ends(text)


def read_image(file: Path) -> Any:
    from PIL import Image

    with Image.open(file) as image:
        return image.convert("RGB")


def as_texture(image: Any, uv: Array) -> tuple[bytes, Color, tuple[Color, ...]]:
    """An image as a PNG of modest size, with the mean and the chief colours of what `uv`, (N, 3, 2), shows."""
    from PIL import Image

    small, stream = image.convert("RGB"), io.BytesIO()
    small.thumbnail((_TEXTURE_SIDE, _TEXTURE_SIDE))
    small.save(stream, "PNG")
    rng = np.random.default_rng(0)
    spots = np.einsum("nk,nkd->nd", rng.dirichlet(np.ones(3), 2000), uv[rng.integers(len(uv), size=2000)])
    columns, rows = ((spots * (1, -1)) % 1 * small.size).astype(int).T
    pixels = np.asarray(small)[rows % small.height, columns % small.width]
    tones = np.unique(np.asarray(Image.fromarray(pixels[None]).quantize(_TONES).convert("RGB"))[0], axis=0)
    return stream.getvalue(), _color(pixels.mean(axis=0)), tuple(map(_color, tones))


class _Folder:
    """Gives trimesh the files that a mesh names, and notes which those are."""

    def __init__(self, file: Path) -> None:
        self.file_name, self._folder = file.name, file.parent
        self.found: list[Path] = []
        self.missing: list[str] = []

    def get(self, name: str) -> bytes:
        from urllib.parse import unquote

        path = Path(unquote(name.strip()).replace("\\", "/").removeprefix("file://"))
        # Exporters often leave a path of the author's own disk.
        for choice in (path.name,) if path.is_absolute() else (path, path.name):
            file = self._folder / choice
            if file.is_file() and file.stat().st_size <= MAX_BYTES:
                self.found.append(file)
                content = file.read_bytes()
                return plain_mtl(text_of(content)).encode() if file.suffix.lower() == ".mtl" else content
        self.missing.append(name.strip())
        raise FileNotFoundError(f"it needs {name.strip()!r}, which is missing")

    __getitem__ = get


def _plain(file: Path, folder: _Folder) -> tuple[bytes, str]:
    """A file's content in a form that trimesh reads right, and that form's name."""
    content, kind = file.read_bytes(), file.suffix.lower().removeprefix(".")
    if kind == "obj":
        return plain_obj(text_of(content)).encode(), kind
    if kind in ("glb", "gltf"):
        document = unpacked_glb(content) if kind == "glb" else json.loads(text_of(content))
        return plain_gltf(document, folder.get).encode(), "gltf"
    if kind == "stl" and not is_binary_stl(content):
        return text_of(content).encode(), kind
    return content, kind


def _load(file: Path, folder: _Folder, **options: Any) -> Any:
    import trimesh

    if not file.is_file():
        raise InputError(
            "There is no such mesh file.", file=file, hint="Paths are relative to the scene file."
        )
    too_large = InputError(
        f"The mesh is over the limit of {MAX_BYTES // 10**6} MB and {MAX_FACES:,} triangles.",
        file=file,
        hint="Decimate it; a few thousand triangles are plenty.",
    )
    if file.stat().st_size > MAX_BYTES:
        raise too_large
    try:
        content, kind = _plain(file, folder)
        scene = trimesh.load_scene(io.BytesIO(content), kind, cast(Any, folder), **options)
        meshes = [mesh for mesh in scene.geometry.values() if len(getattr(mesh, "faces", ()))]
        sound = all(np.isfinite(mesh.vertices[mesh.faces]).all() for mesh in meshes)
        for mesh in meshes if sound and kind in ("ply", "dae") else ():
            unfold(mesh)
        if meshes and sound and meshes[0].units not in (None, "meters", "m"):
            scene.apply_scale(trimesh.units.unit_conversion(meshes[0].units, "meters"))
    except Compressed as method:
        message = f"The mesh is compressed with {method}, which hwm does not read."
        raise InputError(message, file=file, hint="Export it again without compression.") from None
    except Exception as error:  # trimesh's many parsers share no exception type.
        hint = "Export it again as OBJ, STL, PLY, GLB or COLLADA."
        raise InputError(f"The mesh cannot be read: {error}.", file=file, hint=hint) from None
    if sum(len(mesh.faces) for mesh in meshes) > MAX_FACES:
        raise too_large
    if not meshes or not sound or not any(mesh.area > 0 for mesh in meshes):
        raise InputError(
            "The mesh encloses no volume.", file=file, hint="Export a closed, triangulated solid."
        )
    return scene


def upright_turn(file: Path) -> Pose:
    """What turns the axis that a file's format calls up to z."""
    axis = "Y" if file.suffix.lower() in (*GLTF, ".dae") else "Z"
    if file.suffix.lower() == ".dae":  # trimesh does not pass it on.
        named = re.search(rb"<up_axis>\s*([XYZ])_UP", file.read_bytes())
        axis = named[1].decode() if named else axis
    return Pose(_UPRIGHT.get(axis, Pose()).matrix.round())


def _patches(mesh: Mesh, visual: Any) -> Iterator[Patch]:
    if visual.kind == "texture":
        yield replace(_material(mesh, visual.material), uv=_laid(visual.uv, visual.material))
    elif visual.kind in ("vertex", "face"):
        from PIL import Image

        # The renderer has one colour to a mesh, so many become a few.
        image = Image.fromarray(np.ascontiguousarray(visual.face_colors[None, :, :3], dtype=np.uint8))
        colors = np.asarray(image.quantize(2 * _TONES).convert("RGB"))[0]
        for color in np.unique(colors, axis=0):
            yield Patch(mesh.subset((colors == color).all(axis=1)), _color(color))
    else:
        yield Patch(mesh)


def _laid(uv: Array | None, material: Any) -> Array | None:
    """With the scale and the offset that an MTL file gives its picture."""
    options = getattr(material, "kwargs", {})
    scale = np.array([*options.get(TEXTURE_SCALE, ()), 1, 1][:2], dtype=float)
    offset = np.array([*options.get(TEXTURE_OFFSET, ()), 0, 0][:2], dtype=float)
    return None if uv is None else uv * scale + offset


def _material(mesh: Mesh, material: Any) -> Patch:
    if hasattr(material, "baseColorFactor"):
        factor, image = material.baseColorFactor, material.baseColorTexture
        return Patch(mesh, None if factor is None else _color(255 * srgb(factor / 255)), image)
    # For an OBJ with no material, trimesh makes up a grey one, with a blank image.
    named = "kd" in material.kwargs
    image = material.image if material.image is not None and "file_path" in material.image.info else None
    return Patch(mesh, _color(material.diffuse) if named else None, image)


def _color(channels: Array) -> Color:
    red, green, blue = (round(float(value) / 255, 4) for value in channels[:3])
    return red, green, blue
